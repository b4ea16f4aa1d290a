//! Reads a question against each table, and ranks the readings.

use asktab_protocol::{Catalog, Language, ValueMatch};
use chrono::NaiveDate;

use crate::grammar::{self, Node, Problem, Reading, Setting};
use crate::lexicon::Pack;
use crate::scan::{Edge, Lattice, Question};
use crate::schema::{Schema, Scope};
use crate::wording::listed;
use crate::{Intent, Plan};

/// In characters. A longer question is declined unread.
pub const LONGEST_QUESTION: usize = 400;
const MOST_CHOICES: usize = 6;
/// Breaks a tie between tables in favour of the one that was last asked about.
const OTHER_TABLE_COST: i32 = 1;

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
    /// Their readings differ.
    pub choices: Vec<Plan>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decline {
    pub text: String,
    /// As they were typed. None where the words are known but do not fit together.
    pub unknown_words: Vec<String>,
}

pub fn language_of(question: &str, context: &Context) -> Language {
    Question::new(opening(question), context.matches).pack.language
}

/// As much of a text as a question may hold.
pub(crate) fn opening(text: &str) -> &str {
    text.char_indices().nth(LONGEST_QUESTION).map_or(text, |(end, _)| &text[..end])
}

pub fn resolve(text: &str, context: &Context) -> Resolution {
    let mut question = Question::new(opening(text), context.matches);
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
    match best_readings(&question, &scopes, context) {
        Err(problem) => return decline(explain(&problem, pack), Vec::new()),
        Ok(readings) => {
            for mut reading in readings {
                reading.assumptions.extend(mended.iter().map(|(_, note)| note.clone()));
                if choices.len() < MOST_CHOICES
                    && choices.iter().all(|it| it.intent != reading.intent)
                {
                    choices.push(Plan::new(reading, &schema, pack));
                }
            }
        }
    }
    if choices.len() == 1 {
        return Resolution::Understood(choices.remove(0));
    }
    tell_apart(&mut choices, context.catalog);
    Resolution::Ambiguous(Clarification { text: pack.say("which_reading", &[]), choices })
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

/// The readings that share the lowest cost, or else the most telling reason why there is none.
fn best_readings(
    question: &Question,
    scopes: &[Scope],
    context: &Context,
) -> Result<Vec<Reading>, Problem> {
    let mut readings = Vec::new();
    let mut failures = Vec::new();
    for scope in scopes {
        let lattice = Lattice::new(question, scope, context.matches);
        let is_plural = |edge: &&Edge| {
            let head = if question.pack.head_first { edge.atoms.start } else { edge.atoms.end - 1 };
            question.pack.looks_plural(&question.atoms[head])
        };
        let plurals: Vec<_> =
            lattice.edges.iter().filter(is_plural).flat_map(|it| it.nodes.clone()).collect();
        let Context { today, previous, .. } = *context;
        let setting = Setting { scope, pack: question.pack, today, previous, plurals: &plurals };
        let moved =
            OTHER_TABLE_COST * i32::from(previous.is_some_and(|it| it.table != scope.table.name));
        for path in lattice.paths() {
            let nodes: Vec<_> = path.edges.iter().flat_map(|edge| edge.nodes.clone()).collect();
            for outcome in grammar::read(&nodes, setting) {
                match outcome {
                    Ok(mut reading) => {
                        reading
                            .assumptions
                            .extend(path.edges.iter().filter_map(|it| guess(it, question)));
                        readings.push((path.cost + reading.penalty + moved, reading));
                    }
                    Err(problem) => failures.push((std::cmp::Reverse(path.cost), problem)),
                }
            }
        }
    }
    let Some(lowest) = readings.iter().map(|(cost, _)| *cost).min() else {
        // With no failure, no one table can reach everything that was named.
        let otherwise = if scopes.len() > 1 { Problem::NoJoin } else { Problem::Unclear };
        return Err(failures.into_iter().max().map_or(otherwise, |(_, problem)| problem));
    };
    Ok(readings.into_iter().filter(|(cost, _)| *cost == lowest).map(|(_, it)| it).collect())
}

fn guess(edge: &Edge, question: &Question) -> Option<String> {
    let meant = match &edge.nodes[..] {
        [Node::Column(field)] => field.at.column.clone(),
        [Node::Values(it)] => it.values[0].to_string(),
        _ => return None,
    };
    let typed = question.typed(edge.atoms.clone());
    edge.is_guess.then(|| question.pack.say("taken_as", &[typed, &meant]))
}

/// Readings name neither the column of a date nor the table of a column. Where two choices differ
/// only in that, each gets the columns that are its own.
fn tell_apart(choices: &mut [Plan], catalog: &Catalog) {
    let before = choices.to_vec();
    for choice in choices {
        let twins = || {
            before.iter().filter(|it| it.reading == choice.reading && it.intent != choice.intent)
        };
        let mut own = choice.intent.columns();
        own.retain(|column| twins().any(|twin| !twin.intent.columns().contains(column)));
        own.dedup();
        let name = |it: &asktab_protocol::ColumnRef| {
            if catalog.tables.len() > 1 {
                format!("{}: {}", it.table, it.column)
            } else {
                it.column.clone()
            }
        };
        if !own.is_empty() {
            choice.reading = format!(
                "{} ({})",
                choice.reading,
                own.into_iter().map(name).collect::<Vec<_>>().join(", ")
            );
        }
    }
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
