//! Ranks passages by BM25. It holds their words and places, and never their text.

mod index;
mod rank;
mod stem;
mod thesaurus;

pub use index::Index;
pub use rank::{Hit, Shelf, rank};
