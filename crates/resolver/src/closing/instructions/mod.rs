//! "Remove duplicates", and the other instructions that add a step to a table.

mod formula;
mod merge;
mod rules;
mod split;

use std::ops::Range;

use asktab_protocol::{Column, ColumnType, Step, Table};

use self::formula::formula;
use self::merge::merge;
use self::rules::rules;
use self::split::split;
use super::cues::{Asked, Cue};
use super::slots::Slots;
use super::view::View;
use super::{Closing, Outcome};

const QUOTES: [(char, char); 6] =
    [('"', '"'), ('«', '»'), ('“', '”'), ('「', '」'), ('‘', '’'), ('\'', '\'')];

/// Each quoted text, with the bytes of it and its marks.
fn quoted(text: &str) -> Vec<(&str, Range<usize>)> {
    let (mut found, mut from) = (Vec::new(), 0);
    for (at, letter) in text.char_indices() {
        let is_apostrophe = letter == '\'' && text[..at].ends_with(char::is_alphanumeric);
        let Some((_, close)) =
            QUOTES.iter().find(|it| it.0 == letter && at >= from && !is_apostrophe)
        else {
            continue;
        };
        let start = at + letter.len_utf8();
        if let Some(length) = text[start..].find(*close) {
            from = start + length + close.len_utf8();
            found.push((&text[start..start + length], at..from));
        }
    }
    found
}

/// The columns that the instruction names, in its order.
fn named_columns<'a>(asked: &Asked, table: &'a Table) -> Vec<&'a Column> {
    let (rest, view) = (asked.rest().to_lowercase(), View::plain(table, asked.context.catalog));
    let mut whole = Vec::from_iter(table.columns.iter().filter_map(|it| {
        Some((rest.find(&it.name.to_lowercase()).filter(|_| it.name.chars().count() > 1)?, it))
    }));
    whole.sort_by_key(|it| it.0);
    let loose = Slots::read(asked, &view, &|_| None).dimensions;
    let mut named = Vec::from_iter(whole.into_iter().map(|it| it.1));
    named.extend(
        table
            .columns
            .iter()
            .filter(|own| {
                named.is_empty()
                    && loose.iter().any(|it| it.grain.is_none() && it.column == view.at(&own.name))
            })
            .collect::<Vec<_>>(),
    );
    named
}

fn text_column(asked: &Asked, table: &Table) -> Option<String> {
    named_columns(asked, table)
        .into_iter()
        .find(|it| it.kind == ColumnType::Text)
        .map(|it| it.name.clone())
}

/// The words within `span`, less those of these cues and the marks around them.
fn bare(asked: &Asked, span: Range<usize>, cues: &[Cue]) -> String {
    let mut own = Asked { taken: vec![0..span.start, span.end..asked.text.len()], ..asked.clone() };
    own.take(cues);
    own.rest().trim_matches(|it: char| !it.is_alphanumeric() && it != '%' && it != ')').to_owned()
}

/// What the instruction calls its new column, before `end`.
fn new_name(asked: &Asked, end: usize) -> String {
    match quoted(&asked.text[..end]).first() {
        Some((name, _)) => (*name).to_owned(),
        None => bare(asked, 0..end, &[Cue::Adding, Cue::Naming]),
    }
}

fn step(asked: &Asked, table: &Table) -> Option<Step> {
    if asked.has(Cue::Deduplicating) || (asked.has(Cue::Duplicates) && asked.has(Cue::Removing)) {
        let mut rest = asked.clone();
        rest.take(&[Cue::Duplicates, Cue::Removing, Cue::Deduplicating]);
        // "Duplicate orders" are whole rows, and "duplicates by Order No" names a key.
        let keys = table.columns.iter().filter(|it| {
            asktab_text::words(&it.name).len() > 1
                || asked.text.contains(&it.name) && !it.name.contains(asktab_text::is_ideograph)
        });
        let keys = keys.filter(|it| rest.rest().to_lowercase().contains(&it.name.to_lowercase()));
        let slots = Slots::of_own(&rest, &View::plain(table, asked.context.catalog));
        return (!slots.says_total && !asked.has(Cue::HowMany) && slots.filters.is_empty())
            .then(|| Step::Deduplicate { columns: keys.map(|it| it.name.clone()).collect() });
    }
    (rules(asked, table))
        .or_else(|| formula(asked, table))
        .or_else(|| asked.has(Cue::Merging).then(|| merge(asked, table))?)
        .or_else(|| asked.has(Cue::Splitting).then(|| split(asked, table))?)
}

pub fn instruction(asked: Asked) -> Option<Outcome> {
    use Cue::{Containing, Deduplicating, Merging, Removing, Splitting};
    if !asked.has_any(&[Deduplicating, Removing, Merging, Splitting, Containing, Cue::Adding])
        && !asked.text.contains(['=', '＝'])
    {
        return None;
    }
    let tables = asked.context.catalog.tables.iter().filter(|it| it.months_of.is_none());
    let steps = Vec::from_iter(tables.filter_map(|it| Some((it, step(&asked, it)?))));
    let (last, is_any) = (asked.context.previous.map(|it| &it.table), !steps.is_empty());
    let Some((table, step)) =
        super::chosen(&asked, steps, |it| it.0, |it| Some(&it.0.name) == last)
    else {
        return is_any.then(|| Outcome {
            read: Err(asked.tell("Name the table to change.", &[])),
            yields: true,
        });
    };
    // A question that the grammar can answer changes no table, unless it is plainly an order.
    let asks_no_figure = || {
        let slots = Slots::of_own(&asked, &View::plain(table, asked.context.catalog));
        slots.figures.is_empty() && !slots.counts
    };
    let opens_with = |cue| asked.spans(cue).any(|it| it.start == 0);
    let is_order = match &step {
        Step::Deduplicate { .. } => true,
        Step::Merge { .. } => opens_with(Merging) && asked.has(Cue::Into) && asks_no_figure(),
        Step::Split { separator, .. } => {
            quoted(asked.text).iter().any(|it| it.0 == separator) && asks_no_figure()
        }
        _ => false,
    };
    Some(Outcome {
        read: Ok(Closing::Step { table: table.name.clone(), step, language: asked.language }),
        yields: !is_order,
    })
}
