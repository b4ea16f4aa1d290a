//! llama.cpp, as a server or inside the tab: OpenAI's format, with a grammar that holds the reply.

use serde_json::Value;
use url::Url;

use super::openai::OpenAi;
use super::{Chat, Complaint, Form, Listed, Wire, grammar};
use crate::{Completion, ModelError, ModelSettings};

/// The type of an error that comes from a model inside the tab. `public/device.js` has it too.
const DEVICE_ERROR: &str = "device_error";

pub(super) struct LlamaCpp;

impl Wire for LlamaCpp {
    fn chat(&self, chat: &Chat) -> (Url, Value) {
        let grammar = chat.prompt.vocabulary().map(grammar::of_reply);
        let form = if grammar.is_some() { Form::Free } else { chat.form };
        let (url, mut body) = OpenAi.chat(&Chat { form, ..*chat });
        body["temperature"] = chat.temperature().into();
        body["max_tokens"] = crate::disclosure::REPLY_TOKENS.into();
        // Reading a prompt can take minutes, and these events tell that from a silence.
        body["return_progress"] = true.into();
        if let Some(grammar) = grammar {
            body["grammar"] = grammar.into();
        }
        (url, body)
    }

    fn absorb(&self, event: &Value, reply: &mut Completion) -> Result<bool, ModelError> {
        OpenAi.absorb(event, reply)
    }

    fn models_url(&self, settings: &ModelSettings, page: Option<&str>) -> Url {
        OpenAi.models_url(settings, page)
    }

    fn models(&self, listing: &Value) -> Option<(Vec<Listed>, Option<String>)> {
        OpenAi.models(listing)
    }

    fn own_error(&self, complaint: &Complaint) -> Option<ModelError> {
        (complaint.error["type"] == DEVICE_ERROR)
            .then(|| ModelError::Device(complaint.detail.clone()))
    }
}
