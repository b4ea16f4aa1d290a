//! The providers' wire formats.

pub(crate) mod anthropic;
mod gemini;
mod grammar;
mod llama_cpp;
mod ollama;
mod openai;
mod stream;

use std::time::Duration;

use serde_json::Value;
use url::Url;

pub(crate) use self::stream::Events;
use crate::{Completion, ModelError, ModelSettings, Prompt, Provider};

/// How firmly the reply's form is asked for. Servers that lack one form get the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Schema,
    AnyJson,
    Free,
}

pub(crate) struct Chat<'a> {
    pub settings: &'a ModelSettings,
    pub prompt: &'a Prompt,
    pub form: Form,
    /// 0 asks for the likeliest reply, and any other number for a sampled one.
    pub variant: u32,
    /// Until the server refuses one, as a reasoning model behind a proxy does.
    pub takes_temperature: bool,
}

impl Chat<'_> {
    fn temperature(&self) -> f64 {
        if self.variant == 0 { 0.0 } else { 0.7 }
    }

    /// The messages as Ollama and OpenAI both take them.
    fn messages(&self) -> Vec<Value> {
        let turns = self
            .prompt
            .turns()
            .map(|(is_model, text)| (if is_model { "assistant" } else { "user" }, text));
        let all = std::iter::once(("system", self.prompt.system())).chain(turns);
        all.map(|(role, content)| serde_json::json!({"role": role, "content": content})).collect()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Listed {
    pub name: String,
    /// Whether Ollama passes this model's prompts on to another computer.
    pub is_relayed: bool,
    pub embeds: bool,
    /// Whether the list says that it cannot chat.
    pub is_mute: bool,
}

/// An error reply, or an error within a stream (whose status is then 200).
pub(crate) struct Complaint<'a> {
    pub status: u16,
    pub error: &'a Value,
    pub detail: String,
    pub delay: Option<Duration>,
    pub model: &'a str,
    pub origin: Option<String>,
}

pub(crate) trait Wire {
    fn chat(&self, chat: &Chat) -> (Url, Value);

    /// Adds one event to the reply. Gives whether the reply is now whole.
    fn absorb(&self, event: &Value, reply: &mut Completion) -> Result<bool, ModelError>;

    fn models_url(&self, settings: &ModelSettings, page: Option<&str>) -> Url;

    /// Gives the models and the token of the next page.
    fn models(&self, listing: &Value) -> Option<(Vec<Listed>, Option<String>)>;

    /// `None` for a provider that has no embeddings.
    fn embed(&self, _: &ModelSettings, _model: &str, _texts: &[&str]) -> Option<(Url, Value)> {
        None
    }

    /// A vector for each text, in their order.
    fn vectors<'a>(&self, _reply: &'a Value) -> Vec<&'a Value> {
        Vec::new()
    }

    /// The meaning of an error that is this provider's own.
    fn own_error(&self, complaint: &Complaint) -> Option<ModelError>;
}

pub(crate) fn of(provider: Provider) -> &'static dyn Wire {
    match provider {
        Provider::Ollama => &ollama::Ollama,
        Provider::Anthropic => &anthropic::Anthropic,
        Provider::Gemini => &gemini::Gemini,
        Provider::OpenAi => &openai::OpenAi,
        Provider::LlamaCpp | Provider::Device => &llama_cpp::LlamaCpp,
    }
}

/// Gives an error's status, which within a stream is in its body, and its words.
pub(crate) fn read_error<'a>(status: u16, reply: &'a Value, raw: &'a str) -> (u16, &'a str) {
    let error = &reply["error"];
    let said = [error, &error["message"], &reply["message"]].into_iter().find_map(Value::as_str);
    let plain = Some(raw.trim()).filter(|raw| !raw.starts_with('<'));
    let code = error["code"].as_u64().filter(|code| status == 200 && (400..600).contains(code));
    (code.map_or(status, |code| code as u16), said.or(plain).unwrap_or_default())
}

pub(crate) fn explain(wire: &dyn Wire, complaint: Complaint) -> ModelError {
    if let Some(error) = wire.own_error(&complaint) {
        return error;
    }
    let Complaint { status, detail, delay, model, .. } = complaint;
    let lower = detail.to_lowercase();
    let overflows = ["context length", "context size", "context window", "input token count"];
    match status {
        _ if overflows.iter().any(|phrase| lower.contains(phrase)) => ModelError::ContextExceeded,
        200 => ModelError::Interrupted(detail),
        401 => ModelError::BadKey(detail),
        402 => ModelError::NoCredit(detail),
        403 => ModelError::Forbidden(detail),
        404 => ModelError::UnknownModel { model: model.to_owned(), detail },
        413 => ModelError::ContextExceeded,
        429 => ModelError::RateLimited { delay, detail },
        408 | 500.. => ModelError::Busy { status, delay, detail },
        300..=399 => ModelError::Rejected {
            status,
            detail: "It redirects elsewhere; give the final address as the endpoint.".to_owned(),
        },
        _ => ModelError::Rejected { status, detail },
    }
}

/// Whether an error says that the server lacks the [`Form`] that was asked for.
pub(crate) fn is_about_form(detail: &str) -> bool {
    let words = [
        "response_format",
        "json_object",
        "schema",
        "json mode",
        "structured output",
        "output_config",
        "output format",
    ];
    words.iter().any(|word| detail.to_lowercase().contains(word))
}

pub(crate) fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().trim_end_matches('s').parse().ok()?).ok()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
