//! Words: how they are folded, stemmed, translated and compared, the index from words to cell
//! values, and figures as each language writes them.

mod dictionary;
mod fold;
mod format;
mod index;
mod loose;
mod ordinary;
mod parts;
mod prose;
mod roots;
mod sound;
mod spelling;
mod stem;
mod terms;
mod tokens;
mod words;

pub use dictionary::{Glossary, LONGEST_TERM, Sense, is_country, senses};
pub use fold::{fold, is_cyrillic};
pub use format::{format_number, format_value};
pub use index::ValueIndex;
pub use ordinary::{Usage, usage};
pub use parts::PartSearch;
pub use prose::{DOCUMENT_HEAD_BYTES, SQLITE_SIGNATURE, is_document, word_count};
pub use roots::words_with_roots;
pub use sound::transliterates;
pub use spelling::spellings;
pub use terms::{Gloss, Mention, Term, terms};
pub use tokens::each_token;
pub use words::{Word, is_ideograph, is_slip, split_at_capitals, words};
