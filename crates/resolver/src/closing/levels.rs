//! Balances and stocks: whose they are, and the questions that ask for their last value.

use std::ops::Range;

use asktab_protocol::{Column, ColumnType, Table};
use asktab_text::words;

use super::Outcome;
use super::cues::{Asked, BOOK, Cue};
use super::money::currency_column;
use super::slots::Slots;
use super::statement::{Statement, is_level, take_exclusion};
use super::view::{View, sum_of, top_values};
use crate::intent::Dimension;
use crate::schema::Name;

const HOLDERS: [&str; 6] = ["product", "warehouse", "store", "customer", "supplier", "id"];

/// The columns that say whose level a row gives. `None` where each row is a thing of its own.
pub fn holders(table: &Table) -> Option<Vec<&Column>> {
    let is_label = |it: &&Column| {
        (it.kind == ColumnType::Text || Name::new(&it.name).head() == Some("id"))
            && !it.stats.is_prose
            && it.stats.months.is_empty()
    };
    let labels = || table.columns.iter().filter(is_label);
    let is_account = |it: &&Column| {
        BOOK.is_in(Cue::Account, &it.name)
            && it.stats.distinct.is_some_and(|count| 3 * count <= table.row_count)
    };
    if Statement::of(table).is_some() {
        return Some(labels().filter(is_account).chain(currency_column(table)).collect());
    }
    let is_own = |it: &&Column| it.stats.unique && table.row_count > 1;
    let moves = table.columns.iter().any(|it| {
        [Cue::Incoming, Cue::Outgoing].iter().any(|cue| {
            BOOK.is_whole(*cue, &it.name)
                || top_values(it).iter().any(|it| BOOK.is_whole(*cue, &it.0))
        })
    });
    let is_state = |it: &&Column| Name::new(&it.name).is("status") || it.stats.blanks > 0;
    match moves {
        true => Some(
            labels()
                .filter(|it| {
                    !is_own(it)
                        && (is_account(it)
                            || currency_column(table).is_some_and(|own| own.name == it.name)
                            || HOLDERS.iter().any(|concept| Name::new(&it.name).mentions(concept)))
                })
                .collect(),
        ),
        false => {
            labels().all(|it| !is_own(&it)).then(|| labels().filter(|it| !is_state(it)).collect())
        }
    }
}

pub fn levels(mut asked: Asked) -> Option<Outcome> {
    let tables = asked
        .context
        .catalog
        .tables
        .iter()
        .filter(|it| asked.has(Cue::Level) && holders(it).is_some());
    let found = Vec::from_iter(tables.filter(|it| it.columns.iter().any(is_level)));
    let table = super::chosen(&asked, found, |it| *it, |_| false)?;
    let view = View::dated(table, &asked, None);
    let (clock, _) = view.clock()?;
    if Statement::of(table).is_some() {
        take_exclusion(&mut asked);
    }
    let (columns, names) = (
        Vec::from_iter(table.columns.iter().filter(|it| is_level(it))),
        Slots::of_own(&asked, &view).figures,
    );
    let is_named = |it: &&&Column| {
        names.iter().any(|name| name.columns().iter().any(|at| at.column == it.name))
    };
    let level = match (&columns[..], &Vec::from_iter(columns.iter().filter(is_named))[..]) {
        ([only], _) | (_, &[only]) => &only.name,
        _ => return None,
    };
    // "Last" before a period belongs to it.
    let timed = Slots::of_own(&asked, &view).periods;
    let wants_one_figure = only_says_how_to_count(&asked, &view);
    asked.take(&[Cue::Level, Cue::Ending]);
    let own = words(level);
    let repeats = words(asked.text).into_iter().filter(|it| {
        !it.is_ideograph() && it.folded.chars().count() > 3 && own.iter().any(|own| own.agrees(it))
    });
    asked.taken.extend(repeats.map(|it| it.span));
    let mut slots = Slots::of_own(&asked, &view);
    if slots.periods != timed
        || slots.wants_percent
        || slots.says_change
        || slots.figures.iter().any(|it| {
            it.columns().iter().any(|at| at.column != *level && is_apart(table, &at.column))
        })
    {
        return None;
    }
    slots.figures.clear();
    // "January and February" asks for the level at the end of each.
    if let [first, _, ..] = slots.periods[..]
        && slots.dimensions.iter().all(|it| it.grain.is_none())
    {
        let grain =
            first.grain().filter(|it| slots.periods.iter().all(|own| own.grain() == Some(*it)))?;
        slots.dimensions.insert(0, Dimension { column: clock, grain: Some(grain), band: None });
    }
    if wants_one_figure {
        slots.drop_breakdown();
    }
    // The grammar would read "latest" as a ranking by date.
    let says_total = (slots.says_total && !slots.counts) || asked.has(Cue::Overall);
    let is_last_total = says_total && says_last(&asked).next().is_some();
    let intent = slots.intent(&asked, &view, vec![sum_of(view.at(level))]);
    let job = intent.map(|it| view.job(&it, &asked).into());
    // The analysis of a "why" gives its own reason for declining.
    if job.is_err() && asked.has(Cue::Explain) {
        return None;
    }
    let is_sure = asked.has(Cue::Ending) || is_last_total || wants_one_figure;
    Some(Outcome { yields: job.is_err() || !is_sure, read: job })
}

/// Where the question says "latest" or "current", as against naming the level.
fn says_last(asked: &Asked) -> impl Iterator<Item = usize> {
    let is_name = |text: &str| BOOK.is_in(Cue::Stock, text);
    asked
        .spans(Cue::Level)
        .filter(move |it| !is_name(&asked.text[(*it).clone()]))
        .map(|it| it.start)
}

/// "Taking each product's last balance, what is the total stock?": one clause has "each" beside "last",
/// and the other asks for a total with no breakdown.
fn only_says_how_to_count(asked: &Asked, view: &View) -> bool {
    let Some(comma) = asked.text.find([',', '，']) else { return false };
    let clauses = [0..comma, comma..asked.text.len()];
    let without = |clause: &Range<usize>| {
        let mut rest = asked.clone();
        rest.take(&[Cue::Level]);
        rest.taken.push(clause.clone());
        Slots::of_own(&rest, view)
    };
    let holders = holders(view.table()).unwrap_or_default();
    let is_holder = |it: &Dimension| holders.iter().any(|own| own.name == it.column.column);
    [[0, 1], [1, 0]].map(|it| it.map(|at| &clauses[at])).into_iter().any(|[method, question]| {
        let has = |cue| asked.spans(cue).any(|it| question.contains(&it.start));
        let (how, what) = (without(question), without(method));
        says_last(asked).any(|at| method.contains(&at))
            && !how.dimensions.is_empty()
            && how.dimensions.iter().all(is_holder)
            && how.extreme.is_none()
            && has(Cue::Level)
            && (what.says_total || has(Cue::Overall))
            && what.dimensions.is_empty()
            && what.eaches == 0
    })
}

/// "How much money" may be taken for a statement's amounts, and still asks for its balance.
fn is_apart(table: &Table, column: &str) -> bool {
    Statement::of(table).is_none_or(|it| it.amounts.iter().all(|it| it.name != column))
}
