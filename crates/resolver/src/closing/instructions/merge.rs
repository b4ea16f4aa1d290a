//! "Merge "Acme Ltd" and "ACME" into "Acme"", or the spellings of a column.

use std::ops::Range;

use asktab_protocol::{Likeness, Step, Table};

use super::{quoted, text_column};
use crate::closing::cues::{Asked, Cue};

pub fn merge(asked: &Asked, table: &Table) -> Option<Step> {
    let own = || {
        asked
            .context
            .matches
            .iter()
            .filter(|it| it.column.table == table.name && it.likeness == Likeness::Exact)
    };
    let mut named = quoted(asked.text);
    named.retain(|it| table.column(it.0).is_none());
    if named.is_empty() {
        let is_whole = |span: &Range<usize>| {
            own().all(|it| {
                it.span == *span || !(it.span.start <= span.start && span.end <= it.span.end)
            })
        };
        named.extend(
            own()
                .filter(|it| is_whole(&it.span))
                .map(|it| (&asked.text[it.span.clone()], it.span.clone())),
        );
        named.sort_by_key(|it| it.1.start);
        named.dedup();
    }
    let held = own()
        .max_by_key(|found| own().filter(|it| it.column == found.column).count())
        .map(|it| it.column.column.clone());
    let mut rest = asked.clone();
    rest.taken.extend(named.iter().map(|it| it.1.clone()));
    let column = held.or_else(|| text_column(&rest, table))?;
    let follows_into = |span: &Range<usize>| {
        asked.spans(Cue::Into).any(|it| {
            asked
                .text
                .get(it.end..span.start)
                .or(asked
                    .text
                    .get(span.end..it.start)
                    .filter(|_| asked.language == asktab_protocol::Language::Kazakh))
                .is_some_and(|gap| asktab_text::words(gap).len() <= 1)
        })
    };
    let is_plain = |it: &&(&str, Range<usize>)| {
        it.0.contains(char::is_lowercase) && it.0.starts_with(char::is_uppercase)
    };
    let into = named
        .iter()
        .rfind(|it| follows_into(&it.1))
        .or(named.iter().find(is_plain))
        .or(named.first());
    match into.filter(|_| named.len() > 1) {
        Some(into) => Some(Step::Merge {
            column,
            values: named.iter().map(|it| it.0.to_owned()).filter(|it| it != into.0).collect(),
            into: into.0.to_owned(),
        }),
        None => asked.has(Cue::Spellings).then_some(Step::Spellings { column }),
    }
}
