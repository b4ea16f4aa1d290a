//! Settles a question as one plan, a question back or a refusal.

use asktab_protocol::{Catalog, Language, ValueMatch};
use chrono::NaiveDate;

use crate::grammar::Problem;
use crate::lexicon::Pack;
use crate::readings::{Best, best_readings};
use crate::scan::{Lattice, Question};
use crate::schema::{Schema, Scope};
use crate::wording::listed;
use crate::{Intent, Plan};

/// In characters. A longer question is declined unread.
pub const LONGEST_QUESTION: usize = 400;
const MOST_CHOICES: usize = 6;

#[derive(Debug, Clone, Copy)]
pub struct Context<'a> {
    pub catalog: &'a Catalog,
    /// What `ValueIndex::find` gives for the question.
    pub matches: &'a [ValueMatch],
    pub today: NaiveDate,
    /// The last question that was understood, for follow-ups.
    pub previous: Option<&'a Intent>,
}

#[derive(Debug, Clone, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "there is one for each question")]
pub enum Resolution {
    Understood(Plan),
    Ambiguous(Clarification),
    Declined(Decline),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Clarification {
    pub text: String,
    pub choices: Vec<Plan>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decline {
    pub text: String,
    /// As they were typed. None where the words are known but do not fit together.
    pub unknown_words: Vec<String>,
}

/// Whether the question has a word such as "their" or "what about".
pub fn refers_back(question: &str, language: Language) -> bool {
    Pack::of(language).refers_back(&asktab_text::words(opening(question)))
}

pub fn language_of(question: &str, context: &Context) -> Language {
    Question::new(opening(question), context.matches, context.catalog).pack.language
}

/// As much of a text as a question may hold.
pub(crate) fn opening(text: &str) -> &str {
    text.char_indices().nth(LONGEST_QUESTION).map_or(text, |(end, _)| &text[..end])
}

pub fn resolve(text: &str, context: &Context) -> Resolution {
    settle(text, Question::new(opening(text), context.matches, context.catalog), context)
}

pub(crate) fn settle(text: &str, mut question: Question, context: &Context) -> Resolution {
    let pack = question.pack;
    let decline = |text, unknown_words| Resolution::Declined(Decline { text, unknown_words });
    if question.text.len() < text.len() {
        return decline(pack.say("too_long", &[&LONGEST_QUESTION.to_string()]), Vec::new());
    }
    if context.catalog.tables.is_empty() {
        return decline(pack.say("no_tables", &[]), Vec::new());
    }
    let schema = Schema::new(context.catalog);
    let scopes = scopes(&schema);
    let (mut mended, mut unknown) = (Vec::new(), Vec::new());
    for at in unknown_atoms(&question, &scopes, context.matches) {
        let typed = question.typed(at..at + 1);
        match question.mend(at, &schema) {
            Some(meant) => mended.push((at, pack.say("taken_as", &[typed, &meant]))),
            None => unknown.push(at),
        }
    }
    if !mended.is_empty() {
        unknown = unknown_atoms(&question, &scopes, context.matches);
    }
    if !unknown.is_empty() {
        let words = question.as_words(&unknown);
        let quoted: Vec<_> = words.iter().map(|word| pack.say("quoted", &[word])).collect();
        return decline(pack.say("unknown_words", &[&listed(&quoted, "and", pack)]), words);
    }
    let mut choices = Vec::<Plan>::new();
    let Best { readings, is_doubtful } = match best_readings(&question, &scopes, context) {
        Ok(best) => best,
        Err(problem) => return decline(explain(&problem, pack), Vec::new()),
    };
    for mut reading in readings {
        reading.assumptions.extend(mended.iter().map(|(_, note)| note.clone()));
        let plan = Plan::new(reading, &schema, pack);
        if choices.len() < MOST_CHOICES && choices.iter().all(|it| it.request != plan.request) {
            choices.push(plan);
        }
    }
    if choices.len() == 1 && !is_doubtful {
        return Resolution::Understood(choices.remove(0));
    }
    let text = pack.say(if choices.len() == 1 { "is_this_it" } else { "which_reading" }, &[]);
    Resolution::Ambiguous(Clarification { text, choices })
}

pub(crate) fn scopes<'a>(schema: &'a Schema<'a>) -> Vec<Scope<'a>> {
    schema.catalog.tables.iter().map(|table| Scope::new(schema, table)).collect()
}

fn unknown_atoms(question: &Question, scopes: &[Scope], matches: &[ValueMatch]) -> Vec<usize> {
    let mut unknown: Vec<_> = (0..question.atoms.len()).collect();
    for scope in scopes {
        let lattice = Lattice::new(question, scope, matches);
        unknown.retain(|&at| lattice.meanings_at(at).next().is_none());
    }
    unknown
}

fn explain(problem: &Problem, pack: &Pack) -> String {
    match problem {
        Problem::Unclear => pack.say("unclear", &[]),
        Problem::NoMeasure => pack.say("no_measure", &[]),
        Problem::NoJoin => pack.say("no_join", &[]),
        Problem::NoDates => pack.say("no_dates", &[]),
        Problem::NoSuchDate => pack.say("no_such_date", &[]),
        Problem::Future => pack.say("future", &[]),
        Problem::NotSummable(name) => pack.say("not_summable", &[name]),
    }
}
