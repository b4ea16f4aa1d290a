//! A request and its result in words: the reading, the headers, the answer's sentence, and what the
//! compiler has to say.
//!
//! It knows no SQL, and nothing of how the question was read. The words are in `messages/`, one file
//! for each language.

mod calendar;
mod calls;
mod cells;
mod conditions;
mod diagnostics;
mod expressions;
mod headers;
mod messages;
mod nouns;
mod reading;
mod scope;
mod sentence;

use asktab_protocol::Language;
use asktab_semantic::SemanticModel;
use chrono::NaiveDate;

pub use calendar::period_name;
pub use diagnostics::{diagnostic, note};
pub use reading::{Part, PartKind, Reading};

/// Words requests about these tables: see [`reading`](Self::reading), [`compile`](Self::compile) and
/// [`sentence`](Self::sentence).
#[derive(Debug, Clone, Copy)]
pub struct Wording<'a> {
    model: &'a SemanticModel,
    today: NaiveDate,
    language: Language,
}

impl<'a> Wording<'a> {
    /// `today` is what periods such as `last month` are counted from.
    pub fn new(model: &'a SemanticModel, today: NaiveDate, language: Language) -> Self {
        Self { model, today, language }
    }
}
