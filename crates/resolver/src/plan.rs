//! A question that was understood.

use asktab_protocol::Language;
use asktab_query::{Request, Task};

use crate::grammar::Reading;
use crate::intent::Intent;
use crate::lexicon::Pack;
use crate::schema::Schema;
use crate::{request, wording};

#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    pub request: Request,
    /// What a follow-up builds on.
    pub intent: Intent,
    pub language: Language,
    /// What was assumed of its words, and the formulas that they stand for.
    pub assumptions: Vec<String>,
}

impl Plan {
    pub(crate) fn new(reading: Reading, schema: &Schema, pack: &Pack) -> Self {
        let Reading { intent, chart, assumptions: assumed, .. } = reading;
        let mut assumptions = Vec::new();
        for note in assumed.into_iter().chain(wording::assumptions(&intent, schema, pack)) {
            if !assumptions.contains(&note) {
                assumptions.push(note);
            }
        }
        let (task, query) =
            (chart.map_or(Task::Answer, Task::Chart), request::query(&intent, schema, pack));
        Self { request: Request { task, query }, intent, language: pack.language, assumptions }
    }
}
