use serde_json::{Value, json};
use url::Url;

use super::{Chat, Complaint, Form, Listed, Wire, items};
use crate::{Completion, ModelError, ModelSettings};

/// The second lets a page read the reply. The key is the person's own, so none is exposed by it.
pub(crate) const HEADERS: [(&str, &str); 2] =
    [("anthropic-version", "2023-06-01"), ("anthropic-dangerous-direct-browser-access", "true")];
/// The API wants a limit, and thinking counts against it.
const REPLY_TOKENS: u32 = 8_192;

pub(super) struct Anthropic;

impl Wire for Anthropic {
    fn chat(&self, chat: &Chat) -> (Url, Value) {
        let mut body = json!({
            "model": chat.settings.model,
            "system": chat.prompt.system(),
            "messages": chat.messages()[1..],
            "max_tokens": REPLY_TOKENS,
            "stream": true,
        });
        if chat.form == Form::Schema {
            body["output_config"]["format"] =
                json!({"type": "json_schema", "schema": chat.prompt.form()});
        }
        (chat.settings.endpoint.join(&["v1", "messages"]), body)
    }

    /// Thinking comes in a field of its own, which is left out.
    fn absorb(&self, event: &Value, reply: &mut Completion) -> Result<bool, ModelError> {
        reply.text.push_str(event["delta"]["text"].as_str().unwrap_or_default());
        reply.count(&event["message"]["usage"]["input_tokens"], &event["usage"]["output_tokens"]);
        match event["delta"]["stop_reason"].as_str() {
            None => Ok(false),
            Some("end_turn" | "stop_sequence") => Ok(true),
            Some("max_tokens") => Err(ModelError::TooLong),
            Some("model_context_window_exceeded") => Err(ModelError::ContextExceeded),
            Some(reason @ "refusal") => Err(ModelError::Blocked(reason.to_owned())),
            Some(reason) => Err(ModelError::Interrupted(format!("Its reason: {reason}."))),
        }
    }

    fn models_url(&self, settings: &ModelSettings, page: Option<&str>) -> Url {
        let mut url = settings.endpoint.join(&["v1", "models"]);
        url.query_pairs_mut()
            .append_pair("limit", "1000")
            .extend_pairs(page.map(|it| ("after_id", it)));
        url
    }

    fn models(&self, listing: &Value) -> Option<(Vec<Listed>, Option<String>)> {
        let names = items(listing.get("data")?).filter_map(|model| model["id"].as_str());
        let listed = names.map(|name| Listed { name: name.to_owned(), ..Listed::default() });
        let next = listing["last_id"].as_str().filter(|_| listing["has_more"] == true);
        Some((listed.collect(), next.map(str::to_owned)))
    }

    fn own_error(&self, complaint: &Complaint) -> Option<ModelError> {
        let Complaint { delay, detail, error, .. } = complaint;
        match error["type"].as_str()? {
            // It may also come within a stream, under status 200.
            "overloaded_error" => {
                Some(ModelError::Busy { status: 529, delay: *delay, detail: detail.clone() })
            }
            _ if detail.contains("credit balance") => Some(ModelError::NoCredit(detail.clone())),
            _ => detail.contains("prompt is too long").then_some(ModelError::ContextExceeded),
        }
    }
}
