//! Words: how they are folded, stemmed and compared, the index from words to cell values, and
//! figures as each language writes them.

mod fold;
mod format;
mod index;
mod sound;
mod stem;
mod words;

pub use fold::fold;
pub use format::{format_number, format_value};
pub use index::ValueIndex;
pub use sound::transliterates;
pub use words::{Word, words};
