//! Ranks the readings of a question over all tables, and weighs how sure the best is.

use asktab_protocol::{ColumnRef, Language};

use crate::Context;
use crate::grammar::{self, Node, Problem, Reading, Setting};
use crate::intent::Shape;
use crate::lexicon::Cue;
use crate::lexicon::Keyword::{By, Each, Per};
use crate::scan::{Edge, Lattice, Path, Question, cost};
use crate::schema::Scope;

/// Breaks a tie between tables in favour of the one that was last asked about.
const OTHER_TABLE_COST: i32 = 1;
/// A reading with this much doubt is shown for the person to confirm. Past it, a third of the
/// answers to the public questions were wrong.
const MOST_DOUBT: i32 = 12;

pub struct Best {
    pub readings: Vec<Reading>,
    pub is_doubtful: bool,
}

/// Where a future tense or a word for a forecast starts.
fn future_words(question: &Question) -> Vec<usize> {
    let is_future = |at: &usize| {
        let mut cues = question.pack.cues_at(&question.atoms[*at..]);
        cues.any(|it| matches!(it.0, Cue::Forecast | Cue::Will))
    };
    (0..question.atoms.len()).filter(is_future).collect()
}

/// A column or a value called "Forecast" is no word of the future.
fn speaks_of_future(path: &Path, future_words: &[usize]) -> bool {
    let is_data = |it: &Node| matches!(it, Node::Column(_) | Node::Values(_) | Node::Table(_));
    let names = || path.edges.iter().filter(|it| it.nodes.iter().any(is_data));
    future_words.iter().any(|at| names().all(|it| !it.atoms.contains(at)))
}

/// The readings that share the lowest cost, or else the most telling reason why there is none.
pub fn best_readings(
    question: &Question,
    scopes: &[Scope],
    context: &Context,
) -> Result<Best, Problem> {
    let mut readings = Vec::new();
    let mut failures = Vec::new();
    let mut plainest = i32::MAX;
    let has_money = scopes.iter().any(|it| it.figure("amount").is_some());
    let future = future_words(question);
    for scope in scopes {
        let lattice = Lattice::new(question, scope, context.matches);
        let is_plural = |edge: &&Edge| {
            let head = if question.pack.head_first { edge.atoms.start } else { edge.atoms.end - 1 };
            question.pack.looks_plural(&question.atoms[head])
        };
        let plurals: Vec<_> =
            lattice.edges.iter().filter(is_plural).flat_map(|it| it.nodes.clone()).collect();
        let Context { today, previous, .. } = *context;
        let setting = Setting {
            scope,
            pack: question.pack,
            looks_ahead: question.looks_ahead,
            speaks_of_future: false,
            today,
            previous,
            plurals: &plurals,
        };
        let moved =
            OTHER_TABLE_COST * i32::from(previous.is_some_and(|it| it.table != scope.table.name));
        let is_foreign_schema = scopes.len() > 1
            && !has_money
            && scope.schema.name_of(scope.table).language() != question.pack.language;
        for path in lattice.paths().into_iter().filter(keeps_its_objects) {
            plainest = plainest.min(path.cost);
            let nodes: Vec<_> = path.edges.iter().flat_map(|edge| edge.nodes.clone()).collect();
            let setting = Setting { speaks_of_future: speaks_of_future(&path, &future), ..setting };
            for outcome in grammar::read(&nodes, setting) {
                match outcome {
                    Ok(mut reading) => {
                        reading
                            .assumptions
                            .extend(path.edges.iter().filter_map(|it| guess(it, question)));
                        readings.push((
                            path.cost + reading.penalty + moved,
                            path.cost
                                + doubt(&path, &reading, question.pack.language, is_foreign_schema),
                            reading,
                        ));
                    }
                    Err(problem) => failures.push((std::cmp::Reverse(path.cost), problem)),
                }
            }
        }
    }
    let Some(lowest) = readings.iter().map(|it| it.0).min() else {
        // With no failure, no one table can reach everything that was named.
        let otherwise = if scopes.len() > 1 { Problem::NoJoin } else { Problem::Unclear };
        return Err(failures.into_iter().max().map_or(otherwise, |(_, problem)| problem));
    };
    readings.retain(|it| it.0 == lowest);
    // The plainest way to take the words may have failed, and what is left be far-fetched.
    let is_doubtful = readings.iter().all(|it| it.1 - plainest >= MOST_DOUBT);
    Ok(Best { readings: readings.into_iter().map(|it| it.2).collect(), is_doubtful })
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

/// A word that says nothing elsewhere says something after "by".
fn keeps_its_objects(path: &Path) -> bool {
    !path.edges.windows(2).any(|pair| {
        matches!(pair[0].nodes[..], [Node::Key(By | Each | Per)])
            && pair[1].nodes.is_empty()
            && pair[1].cost == cost::WEAK
    })
}

/// Each guessed word and each joined table is a chance to be wrong, and together they are more.
/// Several tables in another language, and not about money, are known only through a dictionary,
/// so a word has more things to be mistaken for.
fn doubt(path: &Path, reading: &Reading, language: Language, is_foreign_schema: bool) -> i32 {
    let intent = &reading.intent;
    let mut joined: Vec<_> = intent
        .columns()
        .into_iter()
        .map(|ColumnRef { table, .. }| table)
        .filter(|it| **it != intent.table)
        .collect();
    joined.sort();
    joined.dedup();
    let count = |test: &dyn Fn(&&&Edge) -> bool| path.edges.iter().filter(test).count() as i32;
    let translated = count(&|it| {
        matches!(it.nodes[..], [Node::Column(field)] if field.name.language() != language)
            && it.cost >= cost::CONCEPT
            && !it.is_guess
    });
    let (guessed, skipped) = (count(&|it| it.is_guess), count(&|it| it.cost == cost::WEAK));
    // A figure that was only guessed at is seldom what rows are to be grouped by.
    let groups_by_guess = count(&|it| {
        it.is_guess
            && intent.shape == Shape::Groups
            && matches!(it.nodes[..], [Node::Column(field)] if field.role.is_measure() && field.name.head().is_some() && intent.dimensions.iter().any(|it| it.column == field.at))
    });
    reading.penalty.clamp(0, 4)
        + 8 * groups_by_guess
        + 4 * guessed
        + i32::from(is_foreign_schema) * (2 + 3 * translated + 4 * skipped + 2 * guessed)
        + joined.len() as i32 * (2 + 4 * translated)
}
