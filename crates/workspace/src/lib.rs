//! A person's work: tables that keep their identity through every change, the answers that are bound
//! to them, and the formats in which they outlive a tab.
//!
//! The formats are released. Each carries a version, and `tests/fixtures` holds one of every
//! version. All of them may come from a stranger, so reading one checks it.

mod answer;
mod archive;
mod bindings;
mod board_link;
mod bound_answer;
mod fragment;
mod id;
mod import;
mod link;
mod mapping;
mod merge;
mod migration;
mod recipe;
mod saved;
mod scope;
mod tables;
mod version;

pub use answer::{read_answer, write_answer};
pub use archive::{ARCHIVE_LEAD_BYTES, Archive, index_range};
pub use bindings::Bindings;
pub use board_link::{BoardLink, SharedTile};
pub use bound_answer::BoundAnswer;
pub use fragment::LinkError;
pub use id::{FileId, TableId};
pub use import::Import;
pub use link::{Findings, Permalink};
pub use mapping::{Mapping, StandIn, can_stand_in};
pub use recipe::{Origin, TableRecipe};
pub use saved::{Entry, Workspace};
pub use scope::Scoped;
pub use tables::{Change, ChangeKind, Dropped, Edit, Edited, Loader, NewerFile, Tables};
pub use version::Unreadable;
