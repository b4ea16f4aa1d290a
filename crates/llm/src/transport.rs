//! The boundary where bytes leave: what may be sent, and what a sender must do.

use std::time::Duration;

use futures::stream::LocalBoxStream;
use serde::Serialize;

use crate::wire::anthropic;
use crate::{ApiKey, Endpoint, Level, Provider};

/// A request. Only this crate can make one, and its body comes only from a [`crate::Prompt`] or
/// from texts to embed.
#[derive(Debug, Clone)]
pub struct Outbound {
    pub(crate) provider: Provider,
    pub(crate) endpoint: Endpoint,
    pub(crate) key: Option<ApiKey>,
    pub(crate) url: String,
    pub(crate) body: Option<String>,
    pub(crate) level: Option<Level>,
    pub(crate) names: Vec<String>,
    pub(crate) is_remote: bool,
}

impl Outbound {
    pub fn provider(&self) -> Provider {
        self.provider
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// A request with a body is a POST, and one without is a GET.
    pub fn body(&self) -> Option<&str> {
        self.body.as_deref()
    }

    pub fn headers(&self) -> Vec<(&'static str, String)> {
        self.headers_with(self.key.as_ref().map(ApiKey::reveal))
    }

    /// The names of the tables and columns in the body.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the body may leave this computer.
    pub fn is_remote(&self) -> bool {
        self.is_remote
    }

    /// The request exactly as it is sent, but for the key.
    pub fn ledger_entry(&self) -> LedgerEntry {
        LedgerEntry {
            method: if self.body.is_some() { "POST" } else { "GET" },
            url: self.url.clone(),
            headers: self.headers_with(self.key.as_ref().map(|_| "[your key]")),
            body: self.body.clone(),
            level: self.level,
        }
    }

    /// Cleans a reply, since some providers repeat a bad key in their error.
    pub fn without_key(&self, text: &str) -> String {
        // Local servers take a dummy such as `x`, which is no secret and is part of many words.
        let key = self.key.as_ref().filter(|key| key.reveal().len() >= 8);
        key.map_or_else(|| text.to_owned(), |key| text.replace(key.reveal(), "[your key]"))
    }

    fn headers_with(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let json = self.body.as_ref().map(|_| ("content-type", "application/json".to_owned()));
        let key = key.map(|key| match self.provider {
            Provider::Gemini => ("x-goog-api-key", key.to_owned()),
            Provider::Anthropic => ("x-api-key", key.to_owned()),
            _ => ("authorization", format!("Bearer {key}")),
        });
        let own = anthropic::HEADERS.iter().filter(|_| self.provider == Provider::Anthropic);
        json.into_iter().chain(key).chain(own.map(|it| (it.0, it.1.to_owned()))).collect()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct LedgerEntry {
    pub method: &'static str,
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: Option<String>,
    /// `None` for a request that says nothing of the data, such as the list of models.
    pub level: Option<Level>,
}

pub struct Incoming {
    pub status: u16,
    pub retry_after: Option<String>,
    /// Dropping it ends the request.
    pub body: LocalBoxStream<'static, Result<Vec<u8>, String>>,
}

/// Sends requests. It follows no redirect, which would carry a prompt to an address not chosen.
#[expect(async_fn_in_trait, reason = "the futures need not be Send")]
pub trait Transport {
    /// Asks the person, where that is due. No time-out runs meanwhile.
    async fn approve(&self, _request: &Outbound) -> bool {
        true
    }

    /// The error says why no reply came.
    async fn send(&self, request: &Outbound) -> Result<Incoming, String>;

    async fn sleep(&self, duration: Duration);

    /// The origin of the page, where requests come from one and CORS applies.
    fn page_origin(&self) -> Option<String> {
        None
    }
}
