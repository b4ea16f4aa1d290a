//! Turns everyday questions into requests, with no model.
//!
//! 1. `scan` proposes every meaning of every stretch of the question, from the language's pack
//!    (`lexicon`), the tables' names (`schema`) and the cell values that the caller found.
//! 2. `grammar` reads each cheap sequence of meanings into an [`Intent`], or rejects it.
//! 3. [`resolve`] ranks the readings. One best reading is the answer and a tie is a question back.
//!    A word with no meaning, or one that no rule uses, declines the question.
//! 4. `request` puts the intent into the query language.

mod assist;
pub mod closing;
mod findings;
mod grammar;
pub mod inquiry;
pub mod intent;
mod lexicon;
mod mentions;
pub mod outline;
mod phrasebook;
mod plan;
mod prediction;
mod readings;
mod request;
mod resolve;
mod scan;
mod schema;
pub mod texts;
mod units;
mod wording;

use asktab_protocol::{NamedMeasure, Table};

pub use assist::{
    Mark, chart_follow_up, complete_name, language_of_headers, mark_words, near_questions,
    suggestions,
};
pub use findings::{dated_model, semantic_model};
pub use intent::Intent;
pub use lexicon::{KnownPhrase, known_phrases};
pub use mentions::{Meant, Mention, MentionFinder};
pub use plan::Plan;
pub use prediction::predicted;
pub use resolve::{
    Clarification, Context, Decline, LONGEST_QUESTION, Resolution, language_of, refers_back,
    resolve,
};
pub use schema::{same_truth, truth};
pub use wording::{describe_result, name_nth, name_period, say};

/// Reads the word lists, which the first table or question would otherwise wait for.
pub fn prepare() {
    lexicon::Pack::all();
    std::sync::LazyLock::force(&lexicon::CONCEPTS);
    std::sync::LazyLock::force(&closing::cues::BOOK);
    asktab_text::senses(&[]);
}

/// Why a profile's measure cannot be worked out on this table, if it cannot.
pub fn measure_fault(measure: &NamedMeasure, table: &Table) -> Option<String> {
    schema::formula::read(measure, table).err()
}

/// Whether a table or a key of this name is of things that happen on a day, such as orders.
pub fn names_events(name: &str) -> bool {
    let name = schema::Name::new(name);
    ["receipt", "sale", "visit", "booking", "shipment", "trip", "payment"]
        .iter()
        .any(|it| name.is(it))
}
