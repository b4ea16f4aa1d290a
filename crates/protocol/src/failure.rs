use serde::{Deserialize, Serialize};

/// Why a request failed. The message is for the person and may quote cells; the kind never does.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// A result was computed again, and is no longer the one on the screen.
    pub fn changed() -> Self {
        Self::new(FailureKind::Expired, "The query now gives other rows. Ask again to see them.")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// A file could not be read.
    File,
    /// The guard refused the query.
    Refused,
    /// A column is neither grouped nor aggregated.
    Ungrouped,
    /// An operator or function was given types that it does not take.
    Types,
    /// The query could not be planned for another reason.
    Plan,
    /// A value could not be converted to a number or a date.
    Conversion,
    /// A whole number grew too large.
    Overflow,
    /// The query needs more memory or work than allowed.
    TooLarge,
    /// The query failed for another reason while it ran.
    Run,
    /// The engine no longer holds the result; running its SQL again brings it back.
    Expired,
    Cancelled,
    /// A database's server cannot be reached, or lets no one in.
    Unreachable,
    /// The engine stopped, or could not start.
    Crashed,
}

impl FailureKind {
    /// Whether the fault is not the query's, so that no other query would do better now.
    pub fn is_passing(self) -> bool {
        matches!(self, Self::Cancelled | Self::Unreachable | Self::Crashed)
    }
}
