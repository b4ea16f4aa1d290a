use serde_json::{Value, json};
use url::Url;

use super::{Chat, Complaint, Form, Listed, Wire, items};
use crate::{Completion, ModelError, ModelSettings};

pub(super) struct OpenAi;

impl Wire for OpenAi {
    fn chat(&self, chat: &Chat) -> (Url, Value) {
        let mut body = json!({
            "model": chat.settings.model,
            "messages": chat.messages(),
            "stream": true,
            "stream_options": {"include_usage": true},
        });
        // Small local models ramble without it. No length is set, since thinking counts against that.
        if chat.settings.endpoint.is_loopback() && chat.takes_temperature {
            body["temperature"] = chat.temperature().into();
        }
        match chat.form {
            Form::Schema => {
                let schema = json!({"name": "reply", "strict": true, "schema": chat.prompt.form()});
                body["response_format"] = json!({"type": "json_schema", "json_schema": schema});
            }
            Form::AnyJson => body["response_format"] = json!({"type": "json_object"}),
            Form::Free => {}
        }
        (chat.settings.endpoint.join(&["chat", "completions"]), body)
    }

    /// Reasoning comes in fields of its own, which are left out.
    fn absorb(&self, event: &Value, reply: &mut Completion) -> Result<bool, ModelError> {
        let choice = &event["choices"][0];
        let content = choice["delta"]["content"].as_str().or(choice["message"]["content"].as_str());
        reply.text.push_str(content.unwrap_or_default());
        reply.count(&event["usage"]["prompt_tokens"], &event["usage"]["completion_tokens"]);
        match choice["finish_reason"].as_str() {
            Some("length") => Err(ModelError::TooLong),
            Some(reason @ ("content_filter" | "sensitive")) => {
                Err(ModelError::Blocked(reason.into()))
            }
            Some(reason @ ("error" | "network_error" | "abort")) => {
                Err(ModelError::Interrupted(format!("Its reason: {reason}.")))
            }
            reason => Ok(reason.is_some_and(|reason| !reason.is_empty()) || event["done"] == true),
        }
    }

    fn models_url(&self, settings: &ModelSettings, _page: Option<&str>) -> Url {
        settings.endpoint.join(&["models"])
    }

    fn models(&self, listing: &Value) -> Option<(Vec<Listed>, Option<String>)> {
        let names = items(listing.get("data")?).filter_map(|model| model["id"].as_str());
        Some((
            names
                .map(|name| Listed {
                    name: name.to_owned(),
                    embeds: name.contains("embed"),
                    ..Listed::default()
                })
                .collect(),
            None,
        ))
    }

    fn embed(&self, settings: &ModelSettings, model: &str, texts: &[&str]) -> Option<(Url, Value)> {
        Some((settings.endpoint.join(&["embeddings"]), json!({"model": model, "input": texts})))
    }

    fn vectors<'a>(&self, reply: &'a Value) -> Vec<&'a Value> {
        let mut all = Vec::from_iter(items(&reply["data"]));
        all.sort_by_key(|it| it["index"].as_u64());
        all.into_iter().map(|it| &it["embedding"]).collect()
    }

    fn own_error(&self, complaint: &Complaint) -> Option<ModelError> {
        let is = |name: &str| complaint.error["code"] == name || complaint.error["type"] == name;
        let is_daily = ["per-day", "per day"].iter().any(|words| complaint.detail.contains(words));
        match complaint.status {
            _ if is("insufficient_quota") => Some(ModelError::NoCredit(complaint.detail.clone())),
            _ if is("context_length_exceeded") => Some(ModelError::ContextExceeded),
            429 if is_daily => Some(ModelError::DailyQuota),
            _ => None,
        }
    }
}
