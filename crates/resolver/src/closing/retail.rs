//! Reads requests for ABC classes, and for growth in the stores that traded throughout.

use asktab_finance::option;
use asktab_protocol::{ColumnRef, Table};
use asktab_query::{Expr, Task};

use super::cues::{Asked, Cue};
use super::slots::Slots;
use super::view::View;
use super::{Closing, Outcome, switch};
use crate::intent::Dimension;
use crate::lexicon::{ConceptRole, Pack};
use crate::schema::Role;

/// The table's column for the first of these concepts that it has, or else for anything of that role.
pub fn column_for(view: &View, concepts: &[&str], role: ConceptRole) -> Option<ColumnRef> {
    view.inspect(|scope| {
        let labels =
            || scope.fields.iter().filter(|it| matches!(it.role, Role::Label | Role::Identifier));
        let named = concepts.iter().find_map(|concept| {
            labels().filter(|it| it.name.is(concept)).min_by_key(|it| {
                (!scope.owns(&it.at), it.name.mentions("id") != (role == ConceptRole::Person))
            })
        });
        named
            .or_else(|| labels().find(|it| it.has_concept_role(role)))
            .or_else(|| {
                labels().find(|it| role == ConceptRole::Person && it.name.mentions(concepts[0]))
            })
            .map(|it| it.at.clone())
    })
}

pub fn sales<'a>(asked: &Asked<'a>, fits: impl Fn(&View) -> bool) -> Option<&'a Table> {
    let mut tables = super::working_tables(asked.context.catalog);
    tables.retain(|it| fits(&View::dated(it, asked, None)));
    let largest = tables.iter().map(|it| it.row_count).max();
    super::chosen(asked, tables, |it| *it, |it| Some(it.row_count) == largest)
}

pub fn abc(mut asked: Asked) -> Option<Outcome> {
    let letter = |typed: &str| {
        ["AА", "BВБ", "CС"].iter().position(|it| typed.chars().count() == 1 && it.contains(typed))
    };
    asked.take(&[Cue::Abc]);
    let rest = asked.rest();
    let letters = Vec::from_iter(
        asktab_text::words(&rest)
            .into_iter()
            .filter_map(|it| Some((letter(&rest[it.span.clone()])?, it.span))),
    );
    if !asked.has(Cue::Abc) {
        return None;
    }
    let table = sales(&asked, |it| it.usual_figure().is_some() || Slots::names_figure(&asked, it))?;
    let mut cuts = Vec::from_iter(asked.numbers().into_iter().filter(|it| {
        (5..=100).contains(&it.0) && rest[it.1.end..].trim_start().starts_with(['%', '％', '/'])
            || rest[..it.1.start].ends_with('/') && it.0 < 100
    }));
    // A letter with its share beside it explains the classes, and asks for none.
    let shares_part = |span: &std::ops::Range<usize>, marks: &str| {
        cuts.iter().any(|it| {
            let gap = &rest[span.end.min(it.1.end)..span.start.max(it.1.start)];
            !gap.contains(|it| marks.contains(it)) && gap.chars().count() < 45
        })
    };
    let is_rest = |span| letters.len() >= 3 && shares_part(span, "?？()（）.。:：");
    let classes = Vec::from_iter(
        letters
            .iter()
            .filter(|it| {
                !(shares_part(&it.1, ",，;；?？()（）.。:：") || it.0 == 2 && is_rest(&it.1))
            })
            .filter(|_| letters.len() < 3 || !cuts.is_empty())
            .map(|it| ["A", "B", "C"][it.0]),
    );
    let explained = cuts.first().zip(cuts.last()).map(|(first, last)| {
        let (before, after) = (&rest[..first.1.start], &rest[last.1.end..]);
        let bracketed = before.rfind(['(', '（']).zip(after.find([')', '）']));
        let (start, length) = bracketed.unwrap_or((
            before.rfind([',', '，', ':', '.']).unwrap_or(first.1.start),
            after.find(char::is_alphanumeric).unwrap_or(after.len()),
        ));
        // "…, and the rest C" ends the explanation.
        let named =
            letters.last().filter(|it| it.0 == 2 && is_rest(&it.1)).map_or(0, |it| it.1.end);
        start..named.max(last.1.end + length)
    });
    asked.taken.extend(letters.iter().map(|it| it.1.clone()).chain(explained));
    cuts.retain(|it| it.0 < 100);
    let limits = match Vec::from_iter(cuts.iter().map(|it| it.0))[..] {
        [] | [80] | [95] => None,
        [a, b, ..] if b > a => Some([a, b]),
        [a, b, ..] if a + b < 100 => Some([a, a + b]),
        _ => {
            return Some(Outcome {
                read: Err(Pack::of(asked.language).say("unclear", &[])),
                yields: false,
            });
        }
    };
    // "Which categories are in class C" ranks a column.
    let is_header = |span: &std::ops::Range<usize>| {
        let is_lettered =
            letters.iter().any(|it| it.1.end == span.start || it.1.start == span.end + 1);
        !is_lettered
            && table.columns.iter().filter(|it| it.kind == asktab_protocol::ColumnType::Text).any(
                |column| {
                    asked
                        .text
                        .match_indices(&column.name)
                        .any(|(at, name)| at <= span.start && span.end <= at + name.len())
                },
            )
    };
    asked.cues = Vec::from_iter(
        asked.cues.iter().filter(|it| it.0 != Cue::Class || !is_header(&it.1)).cloned(),
    );
    let by_class = asked.has(Cue::Class) && classes.is_empty();
    asked.take(&[Cue::Class]);
    Some(Outcome { read: classify(&asked, table, limits, &classes, by_class), yields: false })
}

fn classify(
    asked: &Asked,
    table: &Table,
    limits: Option<[u32; 2]>,
    classes: &[&str],
    may_be_by_class: bool,
) -> Result<Closing, String> {
    let view = View::dated(table, asked, None);
    let mut slots = Slots::of_own(asked, &view);
    if slots.dimensions.is_empty() {
        slots.dimensions.extend(
            column_for(&view, &["product", "ware", "name"], ConceptRole::Goods)
                .as_ref()
                .map(Dimension::plain),
        );
    }
    let ([_], None) = (&slots.dimensions[..], slots.extreme) else {
        return Err(asked.tell("Name the one thing to rank, such as products or customers.", &[]));
    };
    let intent = slots.intent(asked, &view, vec![slots.total(asked, &view)?])?;
    let counts = asked.has(Cue::HowMany);
    let sums_up = counts
        || (!slots.asks_which
            && (slots.wants_percent && !classes.is_empty()
                || may_be_by_class && slots.eaches > 0 && !slots.each_is_dimension));
    let limits = limits.into_iter().flatten().zip(option::LIMITS);
    let options = limits
        .map(|(limit, name)| Expr::number(limit.into()).named(name))
        .chain(classes.iter().map(|it| Expr::literal(*it).named(option::CLASS)))
        .chain(sums_up.then(|| switch(option::SIZES)));
    Ok(view.task(Task::Abc, &intent, asked, |it| it.select.items.extend(options)).into())
}

pub fn like_for_like(mut asked: Asked) -> Option<Outcome> {
    let table = asked
        .has(Cue::LikeForLike)
        .then(|| sales(&asked, |it| it.clock().is_some() && it.usual_figure().is_some()))??;
    asked.take(&[Cue::LikeForLike, Cue::Matched]);
    Some(Outcome { read: compare(&asked, table), yields: false })
}

fn compare(asked: &Asked, table: &Table) -> Result<Closing, String> {
    let view = View::dated(table, asked, None);
    let mut slots = Slots::allowing_change(asked, &view);
    let sole = view
        .inspect(|scope| {
            Vec::from_iter(crate::inquiry::subject::telling_columns(scope).into_iter().cloned())
        })
        .into_iter()
        .next()
        .filter(|_| {
            table
                .columns
                .iter()
                .filter(|it| {
                    it.kind == asktab_protocol::ColumnType::Text && it.stats.months.is_empty()
                })
                .count()
                == 1
        });
    let store = column_for(&view, &["store"], ConceptRole::Goods)
        .filter(|it| view.inspect(|scope| scope.field(it).is_some_and(|it| it.name.is("store"))))
        .or(sole);
    let store = store.ok_or_else(|| asked.tell("Like for like needs a column of stores.", &[]))?;
    // "Only the stores that were open" breaks nothing down.
    slots.dimensions.retain(|it| {
        it.grain.is_none()
            && (it.column != store
                || slots.extreme.is_some()
                || (slots.each_is_dimension || slots.asks_which) && !asked.has(Cue::Overall))
    });
    let mut intent = slots.intent(asked, &view, vec![slots.total(asked, &view)?])?;
    intent.dimensions.insert(0, Dimension::plain(&store));
    Ok(view.task(Task::LikeForLike, &intent, asked, |_| {}).into())
}
