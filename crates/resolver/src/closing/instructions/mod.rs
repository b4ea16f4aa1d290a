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

const CLAUSE_MARKS: [char; 6] = [',', ';', '，', '；', '。', '\n'];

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

fn formula(asked: &Asked, table: &Table) -> Option<Step> {
    let computes = |text: &str| text.contains(['+', '-', '*', '/', '×', '−', '÷', '(']);
    let listed =
        || asked.text.split_once([':', '：']).filter(|it| asked.has(Cue::Adding) && computes(it.1));
    let (head, typed) = asked
        .text
        .split_once(['=', '＝'])
        .or_else(listed)
        .filter(|it| !it.0.ends_with(['<', '>', '!']))?;
    let cue = asked.spans(Cue::Adding).filter(|it| it.end <= head.len()).map(|it| it.end).max();
    let last = head.rsplit([':', '：']).next().unwrap_or(head);
    let name = &match last.len() < head.len() {
        true => bare(asked, head.len() - last.len()..head.len(), &[]),
        false => new_name(asked, head.len()),
    };
    if name.is_empty()
        || (cue.is_none()
            && (!computes(typed)
                || table.column(name).is_some()
                || asktab_text::words(name).len() > 4))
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

/// Each quoted text with the category after the next "then", where categories have no quotes.
fn spoken_rules(
    asked: &Asked,
    texts: &[(&str, Range<usize>)],
    thens: &[Range<usize>],
    end: usize,
) -> Option<Vec<(String, String)>> {
    let rule = |(words, span): &(&str, Range<usize>)| {
        let then = thens.iter().filter(|it| it.start >= span.end).min_by_key(|it| it.start)?;
        let next = texts.iter().map(|it| it.1.start).find(|it| *it > then.start).unwrap_or(end);
        let between = asked.text.get(then.end..next)?;
        let length = between.find(CLAUSE_MARKS).or((next == end).then_some(between.len()))?;
        let category = bare(asked, then.end..then.end + length, &[Cue::Then, Cue::Naming]);
        (!category.is_empty()).then(|| ((*words).to_owned(), category))
    };
    texts.iter().map(rule).collect()
}

fn rules(asked: &Asked, table: &Table) -> Option<Step> {
    let (text, cue) = (asked.text, asked.spans(Cue::Containing).next()?);
    let head = text[..cue.start].find([':', '：']).filter(|_| asked.has(Cue::Adding));
    let rest = asked.spans(Cue::Otherwise).filter(|it| it.start > cue.end).last();
    let end = rest.map_or(text.len(), |it| it.start);
    let otherwise = rest.map(|it| bare(asked, it.end..text.len(), &[Cue::Then, Cue::Naming]));
    let mut texts = quoted(&text[..end]);
    texts.retain(|it| table.column(it.0).is_none() && head.is_none_or(|end| it.1.start > end));
    let arrows = ["→", "->", "=>"]
        .iter()
        .flat_map(|it| text.match_indices(it))
        .map(|(at, it)| at..at + it.len());
    let mut thens = Vec::from_iter(arrows.chain(asked.spans(Cue::Then).cloned()));
    thens.retain(|it| {
        it.start >= cue.start && it.end <= end && texts.iter().all(|own| !own.1.contains(&it.start))
    });
    let then = thens.iter().min_by_key(|it| it.start)?;
    let rules = match &texts[..] {
        [] if asked.spans(Cue::Containing).count() == 1 && cue.end <= then.start => {
            vec![(bare(asked, cue.end..then.start, &[]), bare(asked, then.end..end, &[Cue::Then]))]
        }
        [] => return None,
        all if let Some(rules) = spoken_rules(asked, all, &thens, end) => rules,
        pairs
            if pairs.len() % 2 == 0
                && asked.spans(Cue::Containing).count().max(text.matches(['→', '>']).count())
                    >= pairs.len() / 2 =>
        {
            pairs.chunks(2).map(|it| (it[0].0.to_owned(), it[1].0.to_owned())).collect()
        }
        [words @ .., (category, _)] if words.iter().all(|it| it.1.end <= then.start) => {
            words.iter().map(|it| (it.0.to_owned(), (*category).to_owned())).collect()
        }
        pairs if pairs.len() % 2 == 0 => {
            pairs.chunks(2).map(|it| (it[0].0.to_owned(), it[1].0.to_owned())).collect()
        }
        _ => return None,
    };
    let mut before = asked.clone();
    before.taken.extend([0..head.unwrap_or(0), cue.start..text.len()]);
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
    let named = head
        .map(|end| new_name(asked, end))
        .filter(|it| (1..=4).contains(&asktab_text::words(it).len()) && *it != column);
    Some(Step::Rules {
        column,
        name: named.unwrap_or(name),
        rules,
        otherwise: otherwise.filter(|it| !it.is_empty()),
    })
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
    // Kazakh names the parts after the separator's postposition.
    let behind =
        ["бойынша", "арқылы"].iter().filter_map(|it| Some(asked.text.find(it)? + it.len()));
    let into = behind.chain(asked.spans(Cue::Into).map(|it| it.end)).find_map(|start| {
        let end = asked.text[start..]
            .find(['.', '。', ';', '('])
            .map_or(asked.text.len(), |it| start + it);
        let ends = asked.spans(Cue::Splitting).chain(asked.spans(Cue::Naming)).map(|it| it.start);
        let end = ends.filter(|it| *it > start + 1).fold(end, usize::min);
        let listed = bare(asked, start..end, &[Cue::Adding, Cue::Naming]);
        let parts = [" and ", " и ", " және ", " dan ", "和", "与", "、"]
            .iter()
            .fold(listed, |all, it| all.replace(it, ","));
        let names = Vec::from_iter(
            parts
                .split([',', '，'])
                .map(|it| it.trim_matches(|it: char| !it.is_alphanumeric()).to_owned()),
        );
        let is_name = |it: &String| {
            (1..=if it.contains(asktab_text::is_ideograph) { 6 } else { 2 })
                .contains(&asktab_text::words(it).len())
        };
        (names.len() > 1 && names.iter().all(is_name)).then_some((names, start..end))
    });
    let (mut names, span) = into.unwrap_or_default();
    let is_new = |it: &&str| it.contains(char::is_alphanumeric) && table.column(it).is_none();
    let marked = Vec::from_iter(
        quoted(asked.text).into_iter().map(|it| it.0).filter(is_new).map(str::to_owned),
    );
    if marked.len() > 1 {
        names = marked;
    }
    let column = text_column(&Asked { taken: vec![span], ..asked.clone() }, table)?;
    Some(Step::Split { column, separator: separator.to_owned(), names })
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
    // A question that the grammar can answer changes no table.
    let yields = !matches!(step, Step::Deduplicate { .. });
    Some(Outcome {
        read: Ok(Closing::Step { table: table.name.clone(), step, language: asked.language }),
        yields,
    })
}
