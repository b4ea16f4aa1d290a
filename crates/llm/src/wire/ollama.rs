use serde_json::{Value, json};
use url::Url;

use super::{Chat, Complaint, Form, Listed, Wire, items};
use crate::disclosure::REPLY_TOKENS;
use crate::{Completion, ModelError, ModelSettings};

pub(super) struct Ollama;

impl Wire for Ollama {
    fn chat(&self, chat: &Chat) -> (Url, Value) {
        let mut body = json!({
            "model": chat.settings.model,
            "messages": chat.messages(),
            "stream": true,
            "think": false,
            // Without these two, Ollama drops the start of a long prompt and says nothing.
            "truncate": false,
            "shift": false,
            "options": {
                "num_ctx": chat.settings.context(),
                "num_predict": REPLY_TOKENS,
                "temperature": chat.temperature(),
                "seed": chat.variant,
            },
        });
        // It cannot stop thinking, and with a format it returns nothing when told to.
        if chat.settings.model.contains("gpt-oss") {
            body["think"] = "low".into();
            body["options"]["num_predict"] =
                (chat.settings.context() - chat.prompt.tokens()).into();
        }
        match chat.form {
            Form::Schema => body["format"] = chat.prompt.form(),
            Form::AnyJson => body["format"] = "json".into(),
            Form::Free => {}
        }
        (chat.settings.endpoint.join(&["api", "chat"]), body)
    }

    fn absorb(&self, event: &Value, reply: &mut Completion) -> Result<bool, ModelError> {
        reply.text.push_str(event["message"]["content"].as_str().unwrap_or_default());
        reply.count(&event["prompt_eval_count"], &event["eval_count"]);
        if event["done_reason"] == "length" {
            return Err(ModelError::TooLong);
        }
        Ok(event["done"] == true)
    }

    fn models_url(&self, settings: &ModelSettings, _page: Option<&str>) -> Url {
        settings.endpoint.join(&["api", "tags"])
    }

    fn models(&self, listing: &Value) -> Option<(Vec<Listed>, Option<String>)> {
        let listed = items(listing.get("models")?).filter_map(|model| {
            let is_relayed = model["remote_host"].as_str().is_some_and(|host| !host.is_empty());
            let name = model["name"].as_str()?.to_owned();
            // The list states no capabilities, but its embedding models are BERTs or say what they are.
            let family = model["details"]["family"].as_str().unwrap_or_default();
            Some(Listed {
                embeds: name.contains("embed") || family.contains("bert"),
                name,
                is_relayed,
                is_mute: false,
            })
        });
        Some((listed.collect(), None))
    }

    fn embed(&self, settings: &ModelSettings, model: &str, texts: &[&str]) -> Option<(Url, Value)> {
        Some((settings.endpoint.join(&["api", "embed"]), json!({"model": model, "input": texts})))
    }

    fn vectors<'a>(&self, reply: &'a Value) -> Vec<&'a Value> {
        items(&reply["embeddings"]).collect()
    }

    fn own_error(&self, complaint: &Complaint) -> Option<ModelError> {
        match complaint.status {
            403 if complaint.detail.is_empty() => {
                Some(ModelError::OriginRefused(complaint.origin.clone()))
            }
            404 if complaint.error.is_string() => {
                Some(ModelError::NotPulled(complaint.model.to_owned()))
            }
            _ => None,
        }
    }
}
