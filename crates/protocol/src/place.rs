//! Tables that the companion serves, and that the page has no file for.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    /// Read whole into the companion's memory.
    Companion,
    /// A file of this name, which each query reads again.
    File(String),
    #[serde(untagged)]
    Server {
        /// Such as "MariaDB db.example:3306/shop". It never holds a user or a password.
        #[serde(rename = "server")]
        name: String,
        /// Whether the connection has TLS.
        #[serde(rename = "encrypted")]
        is_encrypted: bool,
    },
}

impl Place {
    /// Whether the rows stay outside the engine, and come in no fixed order.
    pub fn is_outside(&self) -> bool {
        *self != Self::Companion
    }
}

/// How much of a table its statistics are from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Profiled {
    #[default]
    Whole,
    /// Counts, ranges and categories are of all rows, and the rest is of this many.
    FirstRows(u64),
    /// It has no statistics, and its row count may be a server's estimate.
    NotYet,
    /// The same for good. A note on the table says why.
    Failed,
}

impl Profiled {
    pub fn is_known(self) -> bool {
        matches!(self, Self::Whole | Self::FirstRows(_))
    }
}

/// Where a query ran, if not on tables in memory.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Elsewhere {
    pub place: Place,
    /// What a server was sent.
    pub sql: Option<String>,
}
