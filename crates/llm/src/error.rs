use std::time::Duration;

use crate::Provider;

/// What went wrong with a model, and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    #[error("No reply came from {endpoint} ({cause}). {}", reach_advice(*provider, origin.as_deref()))]
    Unreachable { provider: Provider, endpoint: String, origin: Option<String>, cause: String },
    #[error("Ollama refused the request. {}", origins_advice(.0.as_deref().unwrap_or("this origin")))]
    OriginRefused(Option<String>),
    #[error("The provider did not accept the key. Check that it is whole and still valid. {0}")]
    BadKey(String),
    #[error("The key has no permission for this model. {0}")]
    Forbidden(String),
    #[error("The provider does not serve your region on this plan. {0}")]
    Region(String),
    #[error("The model is not on this Ollama. Run: ollama pull {0}")]
    NotPulled(String),
    #[error(
        "The endpoint has no model \"{model}\". Check the address, or choose from its list. {detail}"
    )]
    UnknownModel { model: String, detail: String },
    #[error("No model is chosen. Choose one from the provider's list.")]
    NoModel,
    #[error("The daily quota for this model is spent. Try tomorrow, or choose another model.")]
    DailyQuota,
    #[error("This model has no free tier. Choose another model, or turn billing on for the key.")]
    NoFreeTier,
    #[error("The account has no credit left. {0}")]
    NoCredit(String),
    #[error("The provider is limiting requests. Try again {}. {detail}", when(*delay))]
    RateLimited { delay: Option<Duration>, detail: String },
    #[error("The provider is busy or failing (status {status}). Try again {}. {detail}", when(*delay))]
    Busy { status: u16, delay: Option<Duration>, detail: String },
    #[error(
        "The question and the tables' columns do not fit the model's context. Set a larger \
             context, or ask more briefly."
    )]
    ContextExceeded,
    #[error("The provider rejected the request (status {status}). {detail}")]
    Rejected { status: u16, detail: String },
    #[error("The model failed in the middle of its reply. {0}")]
    Interrupted(String),
    #[error("The model on this device stopped. {0}")]
    Device(String),
    #[error("The provider blocked the request or its reply ({0}). Try other words.")]
    Blocked(String),
    #[error("The model reached its length limit before it finished its reply.")]
    TooLong,
    #[error("The model's reply was empty.")]
    Empty,
    #[error("The model's reply was cut off before its end.")]
    CutOff,
    #[error(
        "The endpoint's reply is not in the provider's format. Check the address and the provider."
    )]
    NotThisProvider,
    #[error("The model was silent or still writing after {} s. Try a smaller model, or a longer time-out.", .0.as_secs())]
    TimedOut(Duration),
    #[error("This site allows only models that run on this computer.")]
    RemoteForbidden,
    #[error("The request was not sent.")]
    Withheld,
}

impl ModelError {
    /// Whether the connection works and only this reply was bad, so that another try may do.
    pub fn is_bad_reply(&self) -> bool {
        matches!(self, Self::TooLong | Self::CutOff)
    }
}

fn when(delay: Option<Duration>) -> String {
    delay.map_or("later".to_owned(), |delay| format!("in {:.0} s", delay.as_secs_f64().ceil()))
}

fn origins_advice(origin: &str) -> String {
    format!("Set OLLAMA_ORIGINS={origin} in Ollama's environment, and restart it.")
}

/// A browser reports a stopped server, a CORS refusal and a denied permission alike.
fn reach_advice(provider: Provider, origin: Option<&str>) -> String {
    match (provider, origin) {
        (Provider::Ollama, None) => {
            "Start Ollama with `ollama serve`, or check the endpoint.".into()
        }
        (Provider::Ollama, Some(origin)) => format!(
            "Check that Ollama is running. If it is: {} Allow local network access if the browser \
             asks; Safari does not let an https page reach Ollama.",
            origins_advice(origin)
        ),
        (Provider::OpenAi | Provider::LlamaCpp, Some(origin)) => format!(
            "Check that the server is running and allows requests from {origin} (CORS; LM Studio \
             needs --cors)."
        ),
        _ => "Check the endpoint and the connection.".into(),
    }
}
