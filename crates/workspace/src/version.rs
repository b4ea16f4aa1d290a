//! JSON that says which version of its format it is in.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Why saved work cannot be opened.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("It was saved by a newer Asktab (format {0}). Reload the page to update.")]
    Newer(u64),
    #[error("It is cut off. Copy or export it again.")]
    CutOff,
    #[error("It is not an Asktab workspace.")]
    Foreign,
    #[error("It is damaged: {0}")]
    Damaged(String),
}

pub(crate) fn to_json(version: u64, content: impl Serialize) -> String {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u64,
        #[serde(flatten)]
        content: T,
    }
    serde_json::to_string(&Versioned { version, content }).expect("saved work is plain data")
}

/// Reads the version alone, since a newer one may have any shape.
pub(crate) fn version_of(json: &str, latest: u64) -> Result<u64, Unreadable> {
    #[derive(Deserialize)]
    struct Stamp {
        version: u64,
    }
    let Stamp { version } = parse(json)?;
    (1..=latest).contains(&version).then_some(version).ok_or(Unreadable::Newer(version))
}

pub(crate) fn parse<T: DeserializeOwned>(json: &str) -> Result<T, Unreadable> {
    serde_json::from_str(json).map_err(|error| Unreadable::Damaged(error.to_string()))
}
