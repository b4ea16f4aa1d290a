//! The model settings as the person typed them, and as they are kept in the browser.

use std::time::Duration;

use asktab_analyst::Options;
use asktab_llm::{Endpoint, Level, ModelSettings, Provider};
use serde::{Deserialize, Serialize};

use crate::browser::{set_setting, setting};

/// The number is the format's version.
const STORAGE_KEY: &str = "asktab.model.1";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub provider: Option<Provider>,
    pub endpoint: String,
    pub model: String,
    /// Stored only where `keeps_key` is set.
    pub key: String,
    pub keeps_key: bool,
    pub level: Option<Level>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allowed_words: Vec<String>,
    pub context_tokens: Option<usize>,
    pub timeout_seconds: Option<u32>,
    pub candidates: Option<u32>,
    pub self_check: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<u32>,
}

impl Preferences {
    pub fn stored() -> Self {
        setting(STORAGE_KEY).and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
    }

    pub fn store(&self) {
        let key = if self.keeps_key { self.key.clone() } else { String::new() };
        set_setting(STORAGE_KEY, &serde_json::json!(Self { key, ..self.clone() }).to_string());
    }

    /// Starts afresh, so that one provider's key and level never go to another.
    pub fn for_provider(provider: Option<Provider>) -> Self {
        let endpoint = provider.and_then(Provider::usual_endpoint).unwrap_or_default().to_owned();
        Self { provider, endpoint, ..Self::default() }
    }

    /// The key, the level and the allowed words were given to one origin, and stay behind.
    pub fn set_endpoint(&mut self, endpoint: String) {
        if Endpoint::changes_origin(&self.endpoint, &endpoint) {
            self.key.clear();
            self.keeps_key = false;
            self.level = None;
            self.allowed_words.clear();
        }
        self.endpoint = endpoint;
    }

    pub fn settings(&self) -> Result<Option<ModelSettings>, String> {
        let Some(provider) = self.provider else { return Ok(None) };
        let usual = ModelSettings::new(provider, self.endpoint.parse()?, self.model.trim());
        let timeout =
            self.timeout_seconds.map(|seconds| Duration::from_secs(seconds.max(1).into()));
        Ok(Some(ModelSettings {
            key: (!self.key.trim().is_empty()).then(|| self.key.parse()).transpose()?,
            level: self.level,
            allowed_words: self.allowed_words.clone(),
            context_tokens: self.context_tokens,
            timeout: timeout.unwrap_or(usual.timeout),
            ..usual
        }))
    }

    pub fn options(&self) -> Options {
        Options {
            candidates: self.candidates.unwrap_or(1),
            self_check: self.self_check,
            steps: self.steps.unwrap_or(Options::default().steps),
            ..Options::default()
        }
    }
}
