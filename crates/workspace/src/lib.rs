//! What outlives a tab: links, saved work, and the file that a workspace is exported to.
//!
//! These formats are released. Each carries a version, and `tests/fixtures` holds one of every
//! version. All of them may come from a stranger, so reading one checks it.

mod answer;
mod archive;
mod link;
mod mapping;
mod merge;
mod saved;

pub use answer::{read_answer, write_answer};
pub use archive::{ARCHIVE_LEAD_BYTES, Archive, index_range};
pub use link::{Findings, LinkError, Permalink};
pub use mapping::{Mapping, StandIn, can_stand_in};
pub use saved::{Entry, FileId, Origin, TableRecipe, Workspace};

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

/// The one version of each format so far.
const VERSION: u64 = 1;

#[derive(serde::Serialize)]
struct Versioned<T> {
    version: u64,
    #[serde(flatten)]
    content: T,
}

fn to_json(content: impl serde::Serialize) -> String {
    serde_json::to_string(&Versioned { version: VERSION, content })
        .expect("saved work is plain data")
}

/// Reads the version first, since a newer one may have any shape.
fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> Result<T, Unreadable> {
    #[derive(serde::Deserialize)]
    struct Stamp {
        version: u64,
    }
    let damaged = |error: serde_json::Error| Unreadable::Damaged(error.to_string());
    match serde_json::from_str(json).map_err(damaged)? {
        Stamp { version: VERSION } => serde_json::from_str(json).map_err(damaged),
        Stamp { version } => Err(Unreadable::Newer(version)),
    }
}
