//! "If Description contains "uber" then Transport".

use std::ops::Range;

use asktab_protocol::{ColumnType, Step, Table};

use super::{bare, new_name, quoted, text_column};
use crate::closing::cues::{Asked, Cue};

const CLAUSE_MARKS: [char; 6] = [',', ';', '，', '；', '。', '\n'];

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

/// "Contains DHL or UPS then Shipping", as often as "contains" is said.
fn unquoted_rules(
    asked: &Asked,
    thens: &[Range<usize>],
    end: usize,
) -> Option<Vec<(String, String)>> {
    let (cues, mut rules) = (Vec::from_iter(asked.spans(Cue::Containing)), Vec::new());
    for (nth, cue) in cues.iter().enumerate() {
        let next = cues.get(nth + 1).map_or(end, |it| it.start);
        let then = thens
            .iter()
            .filter(|it| (cue.end..next).contains(&it.start))
            .min_by_key(|it| it.start)?;
        let after = asked.text.get(then.end..next)?;
        let length = after.find(CLAUSE_MARKS).or((next == end).then_some(after.len()))?;
        // A second rule that does not repeat "contains" would be lost.
        if thens.iter().any(|it| (then.end + length..next).contains(&it.start)) {
            return None;
        }
        let category = bare(asked, then.end..then.end + length, &[Cue::Then]);
        let eithers =
            asked.spans(Cue::Either).filter(|it| (cue.end..then.start).contains(&it.start));
        let mut start = cue.end;
        for gap in eithers.chain([then]) {
            let listed = bare(asked, start..gap.start.max(start), &[]);
            rules.extend(
                listed
                    .split([',', '、'])
                    .map(str::trim)
                    .filter(|it| !it.is_empty())
                    .map(|it| (it.to_owned(), category.clone())),
            );
            start = gap.end;
        }
    }
    Some(rules)
}

pub fn rules(asked: &Asked, table: &Table) -> Option<Step> {
    let (text, cue) = (asked.text, asked.spans(Cue::Containing).next()?);
    let head = text[..cue.start].find([':', '：']).filter(|_| asked.has(Cue::Adding));
    let rest = asked.spans(Cue::Otherwise).filter(|it| it.start > cue.end).last();
    let end = rest.map_or(text.len(), |it| it.start);
    let otherwise = rest.map(|it| bare(asked, it.end..text.len(), &[Cue::Then, Cue::Naming]));
    let mut texts = quoted(&text[..end]);
    texts.retain(|it| table.column(it.0).is_none() && head.is_none_or(|end| it.1.start > end));
    let arrows = ["→", "->", "=>", "—", "–", " - ", " = "]
        .iter()
        .flat_map(|it| text.match_indices(it))
        .map(|(at, it)| at..at + it.len());
    let mut thens = Vec::from_iter(arrows.chain(asked.spans(Cue::Then).cloned()));
    thens.retain(|it| {
        it.start >= cue.start && it.end <= end && texts.iter().all(|own| !own.1.contains(&it.start))
    });
    let then = thens.iter().min_by_key(|it| it.start)?;
    let rules = match &texts[..] {
        [] => unquoted_rules(asked, &thens, end)?,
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
