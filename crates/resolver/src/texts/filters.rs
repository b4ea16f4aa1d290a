//! The stretches of a request that filter a table's rows: "in July 2020", "rated under 3".
//!
//! A stretch is resolved as a question of its own, about a made-up figure. So a search knows every
//! filter that the grammar does, and the words that are left over are what it looks for.

use std::ops::Range;

use asktab_protocol::{Catalog, Column, ColumnType, Language, Rollup, Table, ValueMatch};
use asktab_query::Expr;

use super::Request;
use crate::grammar::Node;
use crate::intent::{Bound, Condition, Intent, Period, Shape};
use crate::lexicon::Pack;
use crate::request::Translator;
use crate::resolve::settle;
use crate::scan::{Lattice, Question};
use crate::schema::{Schema, Scope};
use crate::{Context, Resolution, wording};

const MADE_UP_FIGURE: &str = "zzq";
/// In words, or Chinese characters.
const LONGEST_STRETCH: usize = 14;
const MOST_TRIES: usize = 40;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct RowFilter {
    pub test: Option<Expr>,
    /// In words, a condition each.
    pub readings: Vec<String>,
    /// The bytes of the request that it came from.
    pub spans: Vec<Range<usize>>,
    /// The latest unbroken period that it keeps.
    pub period: Option<Period>,
}

pub(crate) struct Stretch {
    pub span: Range<usize>,
    pub conditions: Vec<Condition>,
    /// Whether they are rival periods, such as the July of each year.
    pub is_ambiguous: bool,
}

/// The longest first. Each word of one has a meaning whose nodes are all `is_part`.
pub(crate) fn stretches(
    text: &str,
    language: Language,
    table: &Table,
    context: &Context,
    is_part: fn(&Node) -> bool,
) -> Vec<Stretch> {
    let mut own = table.clone();
    own.columns.retain(|it| !it.stats.is_prose);
    own.columns.push(Column {
        name: MADE_UP_FIGURE.to_owned(),
        kind: ColumnType::Number,
        rollup: Some(Rollup::Sum),
        ..Column::default()
    });
    let catalog = Catalog { tables: vec![own], ..Catalog::default() };
    let is_own = |it: &&ValueMatch| catalog.column(&it.column).is_some() && !it.likeness.is_guess();
    let matches: Vec<ValueMatch> = context.matches.iter().filter(is_own).cloned().collect();
    let (schema, pack) = (Schema::new(&catalog), Pack::of(language));
    let (scope, question) =
        (Scope::new(&schema, &catalog.tables[0]), Question::in_pack(text, pack));
    let lattice = Lattice::new(&question, &scope, &matches);
    let has = |at: usize, test: fn(&Node) -> bool| {
        lattice.meanings_at(at).any(|it| it.nodes.iter().any(test))
    };
    let known: Vec<bool> = (0..question.atoms.len())
        .map(|at| lattice.meanings_at(at).any(|it| it.nodes.iter().all(is_part)))
        .collect();
    let stretches = (1..=LONGEST_STRETCH)
        .rev()
        .flat_map(|length| (length..=known.len()).map(move |end| end - length..end));
    let likely = stretches.filter(|atoms| {
        known[atoms.clone()].iter().all(|it| *it) && atoms.clone().any(|at| has(at, can_filter))
    });

    let (mut found, mut tries) = (Vec::<Stretch>::new(), 0);
    for atoms in likely {
        let span = question.atoms[atoms.start].span.start..question.atoms[atoms.end - 1].span.end;
        if tries == MOST_TRIES
            || found.iter().any(|it| it.span.start < span.end && span.start < it.span.end)
        {
            continue;
        }
        tries += 1;
        // The words keep their places. After "under 2", the figure would be read as its unit.
        let (stretch, width) = (&text[span.clone()], span.start);
        let ahead =
            (width > MADE_UP_FIGURE.len()).then(|| format!("{MADE_UP_FIGURE:width$}{stretch}"));
        let mut texts =
            [format!("{:width$}{stretch} {MADE_UP_FIGURE}", "")].into_iter().chain(ahead);
        let inside: Vec<ValueMatch> = matches
            .iter()
            .filter(|it| span.start <= it.span.start && it.span.end <= span.end)
            .cloned()
            .collect();
        let alone =
            Context { catalog: &catalog, matches: &inside, today: context.today, previous: None };
        let read = |text: &String| {
            settle(text, Question { looks_ahead: true, ..Question::in_pack(text, pack) }, &alone)
        };
        if let Some((conditions, is_ambiguous)) = texts.find_map(|it| conditions(read(&it))) {
            found.push(Stretch { span, conditions, is_ambiguous });
        }
    }
    found
}

pub fn row_filter(request: &Request, table: &Table, context: &Context) -> RowFilter {
    let found = stretches(&request.text, request.language, table, context, |_| true);
    let spans = found.iter().map(|it| it.span.clone()).collect();
    let (filters, pack) = (
        Vec::from_iter(found.into_iter().flat_map(|it| it.conditions)),
        Pack::of(request.language),
    );
    let mut periods: Vec<Period> = filters.iter().flat_map(Condition::periods).collect();
    periods.sort_by_key(|it| it.start);
    let joined =
        |a: Period, b: Period| if a.end == b.start { Period { start: a.start, ..b } } else { b };
    let intent =
        Intent { table: table.name.clone(), filters: either_period(filters), ..Intent::default() };
    RowFilter {
        test: Translator::new(context.catalog, &table.name).all(&intent.filters),
        readings: wording::conditions(&intent, pack),
        spans,
        period: periods.into_iter().reduce(joined),
    }
}

fn can_filter(node: &Node) -> bool {
    use Node::*;
    matches!(
        node,
        Values(_)
            | Number(_)
            | Year(_)
            | Month(_)
            | Day(..)
            | Unit(_)
            | Weekdays(..)
            | Spot(_)
            | Periods(..)
            | Filter(_)
    )
}

/// "In July" with several Julys is any of them.
fn conditions(resolution: Resolution) -> Option<(Vec<Condition>, bool)> {
    let intents: Vec<Intent> = match resolution {
        Resolution::Understood(plan) => vec![plan.intent],
        Resolution::Ambiguous(asked) => asked.choices.into_iter().map(|it| it.intent).collect(),
        Resolution::Declined(_) => return None,
    };
    let only_filters = |it: &Intent| {
        let is_apart = |column| it.filters.iter().any(|filter| filter.columns().contains(&column));
        it.shape == Shape::Groups
            && it.order.is_none()
            && it.thresholds.is_empty()
            && matches!(&it.measures[..], [only] if only.is_additive())
            && it.dimensions.iter().all(|it| is_apart(&it.column))
            && !it.filters.is_empty()
            && it.filters.iter().all(tests_one_row)
    };
    let is_one = intents.len() == 1
        || intents.iter().all(|it| matches!(&it.filters[..], [Condition::During(..)]));
    (is_one && intents.iter().all(only_filters))
        .then(|| (intents.iter().flat_map(|it| it.filters.clone()).collect(), intents.len() > 1))
}

fn tests_one_row(condition: &Condition) -> bool {
    match condition {
        Condition::Among(..)
        | Condition::Unlinked(_)
        | Condition::Compare(_, Bound::Average(_)) => false,
        Condition::Not(inner) => tests_one_row(inner),
        Condition::Any(all) => all.iter().all(tests_one_row),
        _ => condition.columns().iter().all(|it| it.column != MADE_UP_FIGURE),
    }
}

/// No row is in two periods at once, so several mean any of them.
fn either_period(filters: Vec<Condition>) -> Vec<Condition> {
    let (mut periods, mut rest): (Vec<_>, Vec<_>) =
        filters.into_iter().partition(|it| !it.periods().is_empty());
    periods.dedup();
    rest.extend(if periods.len() > 1 { Some(Condition::Any(periods)) } else { periods.pop() });
    rest
}
