//! Who is answered. Any site that the person visits can send requests to loopback, and so can any
//! other user of the computer.

use anyhow::{Result, anyhow};
use axum::http::HeaderMap;
use subtle::ConstantTimeEq;

use super::field;

pub struct Gate {
    port: u16,
    token: String,
}

impl Gate {
    pub fn new(port: u16) -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| anyhow!("No token could be made: {error}"))?;
        Ok(Self { port, token: format!("{:032x}", u128::from_le_bytes(bytes)) })
    }

    pub fn url_of(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{path}?token={}", self.port, self.token)
    }

    /// Another host is a name that a site has pointed at loopback. Another origin is that site itself.
    pub fn is_for_us(&self, headers: &HeaderMap) -> bool {
        let is_own = |host: &&str| {
            ["127.0.0.1", "localhost"].iter().any(|it| **host == format!("{it}:{}", self.port))
        };
        field(headers, "host").filter(is_own).is_some_and(|host| {
            field(headers, "origin")
                .is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
        })
    }

    pub fn has_token(&self, headers: &HeaderMap) -> bool {
        let given = field(headers, "authorization").and_then(|it| it.strip_prefix("Bearer "));
        given.is_some_and(|it| self.is_token(it))
    }

    pub fn is_token(&self, given: &str) -> bool {
        given.as_bytes().ct_eq(self.token.as_bytes()).into()
    }
}
