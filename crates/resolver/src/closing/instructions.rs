//! "Remove duplicates", and the other instructions that add a step to a table.

use std::ops::Range;

use asktab_protocol::{Column, ColumnType, Likeness, Step, Table};

use super::cues::{Asked, Cue};
use super::slots::Slots;
use super::view::View;
use super::{Closing, Outcome};
use crate::sql::identifier;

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

fn formula(asked: &Asked, table: &Table) -> Option<Step> {
    let (head, typed) =
        asked.text.split_once(['=', '＝']).filter(|it| !it.0.ends_with(['<', '>', '!']))?;
    let cue = asked.spans(Cue::Adding).filter(|it| it.end <= head.len()).map(|it| it.end).max();
    let name = head[cue.unwrap_or(0)..]
        .trim_matches(|it: char| !it.is_alphanumeric() && it != '%' && it != ')');
    let computes = typed.contains(['+', '-', '*', '/', '×', '−', '÷', '(']);
    if name.is_empty()
        || (cue.is_none()
            && (!computes || table.column(name).is_some() || asktab_text::words(name).len() > 4))
    {
        return None;
    }
    // Kazakh puts its verb last.
    let end = asked
        .spans(Cue::Adding)
        .map(|it| it.start)
        .filter(|it| *it > head.len())
        .min()
        .unwrap_or(asked.text.len());
    let typed = asked.text[asked.text.len() - typed.len()..end]
        .trim()
        .trim_end_matches(['.', '。'])
        .replace('×', "*")
        .replace('−', "-")
        .replace('÷', "/");
    // A header with spaces is quoted for the person.
    let (mut formula, mut rest, mut reads) = (String::new(), typed.as_str(), false);
    while let Some(letter) = rest.chars().next() {
        let starts = |it: &&Column| {
            rest.get(..it.name.len())
                .is_some_and(|own| own.to_lowercase() == it.name.to_lowercase())
                && !rest[it.name.len()..].starts_with(char::is_alphanumeric)
        };
        let column = table
            .columns
            .iter()
            .filter(starts)
            .max_by_key(|it| it.name.len())
            .filter(|_| !formula.ends_with(char::is_alphanumeric));
        let length = match column {
            _ if let Some(close) =
                rest[letter.len_utf8()..].find(letter).filter(|_| "\"'".contains(letter)) =>
            {
                close + 2
            }
            Some(column) => column.name.len(),
            None => letter.len_utf8(),
        };
        reads |= column.is_some() || letter == '"';
        formula += &column.map_or(rest[..length].to_owned(), |it| identifier(&it.name));
        rest = &rest[length..];
    }
    (reads || cue.is_some()).then(|| Step::Formula { name: name.to_owned(), formula })
}

fn rules(asked: &Asked, table: &Table) -> Option<Step> {
    let (text, mut texts) = (asked.text, quoted(asked.text));
    let (cue, arrow) = (
        asked.spans(Cue::Containing).next()?,
        ["→", "->", "=>"].iter().find_map(|it| text.find(it).map(|at| at..at + it.len())),
    );
    let then = arrow.or(asked.spans(Cue::Then).find(|it| it.start >= cue.end).cloned())?;
    texts.retain(|it| table.column(it.0).is_none());
    let last_cue = asked.spans(Cue::Then).map(|it| it.end).max().unwrap_or(0).max(then.end);
    let bare = |text: &str| text.trim_matches(|it: char| !it.is_alphanumeric()).to_owned();
    let rules = match &texts[..] {
        [] => vec![(bare(&text[cue.end..then.start]), bare(&text[last_cue..]))],
        [(words, span)] if span.end <= then.start => {
            vec![((*words).to_owned(), bare(&text[last_cue..]))]
        }
        pairs
            if pairs.len() % 2 == 0
                && asked.spans(Cue::Then).count().max(text.matches(['→', '>']).count())
                    >= pairs.len() / 2 =>
        {
            pairs.chunks(2).map(|it| (it[0].0.to_owned(), it[1].0.to_owned())).collect()
        }
        [words @ .., (category, _)] => {
            words.iter().map(|it| (it.0.to_owned(), (*category).to_owned())).collect()
        }
    };
    let mut before = asked.clone();
    before.taken.push(cue.start..text.len());
    let wordiest = table
        .columns
        .iter()
        .filter(|it| it.kind == ColumnType::Text && !it.stats.unique || it.stats.is_prose)
        .max_by_key(|it| it.stats.distinct);
    let column = text_column(&before, table).or(wordiest.map(|it| it.name.clone()))?;
    let name = table
        .columns
        .iter()
        .find(|it| crate::schema::Name::new(&it.name).is("category") && it.name != column)
        .map_or_else(|| asked.tell("Category", &[]), |it| it.name.clone());
    Some(Step::Rules { column, name, rules })
}

fn merge(asked: &Asked, table: &Table) -> Option<Step> {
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

fn split(asked: &Asked, table: &Table) -> Option<Step> {
    let worded = [(Cue::Comma, ","), (Cue::Space, " "), (Cue::Dash, "-"), (Cue::Slash, "/")]
        .into_iter()
        .find(|it| asked.has(it.0))
        .map(|it| it.1);
    let separator = quoted(asked.text)
        .into_iter()
        .map(|it| it.0)
        .find(|it| !it.contains(char::is_alphanumeric))
        .or(worded)?;
    Some(Step::Split { column: text_column(asked, table)?, separator: separator.to_owned() })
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
    if !asked.has_any(&[Deduplicating, Removing, Merging, Splitting, Containing])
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
    // A question that the grammar can answer changes no table.
    let yields = !matches!(step, Step::Deduplicate { .. });
    Some(Outcome {
        read: Ok(Closing::Step { table: table.name.clone(), step, language: asked.language }),
        yields,
    })
}
