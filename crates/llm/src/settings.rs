//! The choice of a model, and the bounds that a site's host puts on it.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::{Host, Url};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Ollama,
    Gemini,
    Anthropic,
    /// Any server that speaks OpenAI's chat completions.
    OpenAi,
    #[serde(rename = "llama-cpp")]
    LlamaCpp,
    /// llama.cpp inside the tab.
    Device,
}

impl Provider {
    pub const ALL: [Self; 6] =
        [Self::Device, Self::Ollama, Self::LlamaCpp, Self::Gemini, Self::Anthropic, Self::OpenAi];

    pub fn id(self) -> &'static str {
        match self {
            Self::Ollama => "ollama",
            Self::Gemini => "gemini",
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
            Self::LlamaCpp => "llama-cpp",
            Self::Device => "device",
        }
    }

    /// Whether a model of its can be known to run on this computer. Any other may be a proxy.
    pub fn can_be_local(self) -> bool {
        matches!(self, Self::Ollama | Self::Device)
    }

    /// No server is the usual one among the OpenAI-compatible, so none is assumed.
    pub fn usual_endpoint(self) -> Option<&'static str> {
        match self {
            Self::Ollama => Some("http://localhost:11434"),
            Self::Gemini => Some("https://generativelanguage.googleapis.com"),
            Self::Anthropic => Some("https://api.anthropic.com"),
            Self::OpenAi => None,
            Self::LlamaCpp => Some("http://localhost:8080/v1"),
            // Its requests have a server's form, and go to no address.
            Self::Device => Some("http://localhost"),
        }
    }
}

/// How much of the data a model may see. Each level adds to the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Schema,
    Summaries,
    Samples,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Schema, Self::Summaries, Self::Samples];

    pub fn id(self) -> &'static str {
        match self {
            Self::Schema => "schema",
            Self::Summaries => "summaries",
            Self::Samples => "samples",
        }
    }
}

/// A provider's base address. It holds no password or query, so it is safe to show and to store.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Endpoint(Url);

impl FromStr for Endpoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let url = Url::parse(text.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or("The endpoint must be an address that starts with http:// or https://.")?;
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
            return Err(
                "The endpoint must hold no password and no ?query. Give the key apart.".into()
            );
        }
        // The origin goes into a Content-Security-Policy, where these would widen it.
        if url.host_str().is_none_or(|host| host.contains(['*', ';', ',', '\'', '"'])) {
            return Err("The endpoint's host is not a plain host name.".into());
        }
        Ok(Self(url))
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

impl Endpoint {
    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    /// Whether two addresses, as they are typed, lead to different origins. All that are no
    /// addresses yet count as one.
    pub fn changes_origin(before: &str, after: &str) -> bool {
        let origin = |text: &str| text.parse().ok().as_ref().map(Self::origin);
        origin(before) != origin(after)
    }

    /// Whether others on the network could read what is sent there.
    pub fn is_in_clear(&self) -> bool {
        self.0.scheme() == "http" && !self.is_loopback()
    }

    pub fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }

    /// Appends path segments, each escaped. A first one that the endpoint ends with is not doubled.
    pub(crate) fn join(&self, segments: &[&str]) -> Url {
        let mut url = self.0.clone();
        let last = self.0.path().trim_end_matches('/').rsplit('/').next();
        let given = usize::from(segments.len() > 1 && last == segments.first().copied());
        url.set_fragment(None);
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(&segments[given..]);
        }
        url
    }
}

/// Cannot be printed or serialised, so it cannot slip into a link, an export or a log.
#[derive(Clone, PartialEq, Eq)]
pub struct ApiKey(String);

impl FromStr for ApiKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let key = text.trim();
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(
                "The key holds a space or a character that no key has. Copy it again.".into()
            );
        }
        Ok(Self(key.to_owned()))
    }
}

impl fmt::Debug for ApiKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("ApiKey(hidden)")
    }
}

impl ApiKey {
    pub(crate) fn reveal(&self) -> &str {
        &self.0
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ModelSettings {
    pub provider: Provider,
    pub endpoint: Endpoint,
    pub model: String,
    pub key: Option<ApiKey>,
    /// `None` is `samples` for a model that Ollama or the tab runs on this computer, and otherwise `schema`.
    pub level: Option<Level>,
    /// Words that are sent as they are, though they may be cells.
    pub allowed_words: Vec<String>,
    /// `None` is a cautious size for the provider.
    pub context_tokens: Option<usize>,
    /// The longest silence before or within a reply.
    pub timeout: Duration,
}

impl ModelSettings {
    pub const USUAL_TIMEOUT: Duration = Duration::from_secs(120);

    pub fn new(provider: Provider, endpoint: Endpoint, model: impl Into<String>) -> Self {
        let (model, timeout) = (model.into(), Self::USUAL_TIMEOUT);
        Self {
            provider,
            endpoint,
            model,
            key: None,
            level: None,
            allowed_words: Vec::new(),
            context_tokens: None,
            timeout,
        }
    }

    pub fn context(&self) -> usize {
        self.context_tokens.unwrap_or(match self.provider {
            Provider::Ollama => 8_192,
            Provider::Gemini | Provider::Anthropic => 100_000,
            // Ollama's own /v1 has this context, and cuts a longer prompt without a word.
            Provider::OpenAi if self.endpoint.is_loopback() => 4_096,
            Provider::OpenAi => 32_000,
            Provider::LlamaCpp | Provider::Device => 4_096,
        })
    }
}

/// The site's `config.json`. No setting overrides it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HostPolicy {
    pub remote_models: bool,
    pub max_disclosure: Level,
    /// Whether the page may fetch a model's weights from a hub.
    pub model_downloads: bool,
}

impl HostPolicy {
    /// Stands in for a file that cannot be read, since its host may have meant to forbid.
    pub const STRICTEST: Self =
        Self { remote_models: false, max_disclosure: Level::Schema, model_downloads: false };
}

impl Default for HostPolicy {
    fn default() -> Self {
        Self { remote_models: true, max_disclosure: Level::Samples, model_downloads: true }
    }
}
