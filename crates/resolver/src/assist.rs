//! Help while a question is typed: suggestions, completions and marked words.

use std::cmp::Reverse;
use std::ops::Range;

use asktab_protocol::{Catalog, ChartKind, Language, Table};
use asktab_text::{fold, words};
use chrono::NaiveDate;

use crate::grammar::{Node, chart_kind};
use crate::lexicon::{Keyword, Meaning, Pack};
use crate::resolve::{opening, scopes};
use crate::scan::{Lattice, Question, is_sign};
use crate::schema::{Field, Name, Role, Schema};
use crate::wording::capitalised;
use crate::{Context, Resolution, language_of, resolve};

const MOST_SUGGESTIONS: usize = 6;
const HEADERS_ASKED: usize = 40;
const MOST_NEAR: usize = 3;
const MOST_COMPLETIONS: usize = 8;
/// A breakdown into more groups than this makes a poor first question.
const MOST_GROUPS: u64 = 60;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// A column, a table or a derived measure.
    Name,
    /// A cell value, a number or a date.
    Value,
    Keyword,
    Unknown,
}

/// The byte range of each word of the question, with what it is taken for.
pub fn mark_words(question: &str, context: &Context) -> Vec<(Range<usize>, Mark)> {
    let question = Question::new(opening(question), context.matches, context.catalog);
    let schema = Schema::new(context.catalog);
    let scopes = scopes(&schema);
    let lattices: Vec<_> =
        scopes.iter().map(|it| Lattice::new(&question, it, context.matches)).collect();
    (question.atoms.iter().enumerate())
        .filter(|(_, atom)| !is_sign(atom))
        .map(|(at, atom)| {
            let meanings = lattices.iter().flat_map(|lattice| lattice.meanings_at(at));
            let likeliest = meanings.min_by_key(|edge| (Reverse(edge.atoms.len()), edge.cost));
            let mark = likeliest.map_or(Mark::Unknown, |edge| match edge.nodes[..] {
                [Node::Column(_) | Node::Table(_) | Node::Figure(_)] => Mark::Name,
                [] | [_, Node::Key(_), ..] | [Node::Key(_) | Node::Unit(_) | Node::Hint(_), ..] => {
                    Mark::Keyword
                }
                _ => Mark::Value,
            });
            (atom.span.clone(), mark)
        })
        .collect()
}

/// The names of columns and tables that start with `prefix`, then those with a word that does.
pub fn complete_name(prefix: &str, catalog: &Catalog) -> Vec<String> {
    let prefix = fold(prefix.trim_start());
    let columns = catalog.tables.iter().flat_map(|table| &table.columns);
    let names = columns.flat_map(|column| [&column.name].into_iter().chain(&column.synonyms));
    let mut found: Vec<_> = (names.chain(catalog.tables.iter().map(|table| &table.name)))
        .filter_map(|name| {
            let folded = fold(name);
            let starts_word = |at: &usize| !folded[..*at].ends_with(char::is_alphanumeric);
            let at = folded.match_indices(&prefix).map(|(at, _)| at).find(starts_word)?;
            (!prefix.is_empty()).then_some((at > 0, name))
        })
        .collect();
    found.sort_by_key(|(is_later_word, _)| *is_later_word);
    let mut completions = Vec::new();
    for (_, name) in found {
        if completions.len() < MOST_COMPLETIONS && !completions.contains(name) {
            completions.push(name.clone());
        }
    }
    completions
}

/// The kind of chart, if the question asks for nothing but that: "as a pie chart".
pub fn chart_follow_up(question: &str) -> Option<ChartKind> {
    let question =
        Question::new(Some(question).filter(|it| opening(it) == *it)?, &[], &Catalog::default());
    let mut unused: Vec<_> =
        (0..question.atoms.len()).filter(|&at| !is_sign(&question.atoms[at])).collect();
    let mut kinds = Vec::new();
    for (atoms, entry) in question.phrases() {
        match entry.meanings[..] {
            []
            | [
                Meaning::Keyword(
                    Keyword::And
                    | Keyword::FollowUp
                    | Keyword::This
                    | Keyword::Pronoun
                    | Keyword::Plot,
                ),
            ] => {}
            [Meaning::Keyword(word)] if let Some(kind) = chart_kind(word) => kinds.push(kind),
            _ => continue,
        }
        unused.retain(|at| !atoms.contains(at));
    }
    kinds.dedup();
    (unused.is_empty() && kinds.len() == 1).then(|| kinds[0])
}

/// The language that most headers are in.
pub fn language_of_headers(catalog: &Catalog) -> Language {
    let columns = catalog.tables.iter().flat_map(|table| &table.columns).take(HEADERS_ASKED);
    let languages: Vec<_> = columns.map(|column| Name::new(&column.name).language()).collect();
    // Many Kazakh and Indonesian headers look Russian or English, and few the other way round.
    let votes = |language: &Language| {
        let weight = if matches!(language, Language::English | Language::Russian) { 1 } else { 2 };
        Reverse(weight * languages.iter().filter(|it| *it == language).count())
    };
    Language::ALL.into_iter().min_by_key(votes).unwrap_or_default()
}

/// Questions about this data, each of which the resolver understands.
pub fn suggestions(catalog: &Catalog, language: Language) -> Vec<String> {
    let schema = Schema::new(catalog);
    let mut tables: Vec<_> = catalog.tables.iter().collect();
    tables.sort_by_key(|table| Reverse(table.row_count));
    let context = Context { catalog, matches: &[], today: NaiveDate::default(), previous: None };
    let mut found = Vec::new();
    for question in
        tables.into_iter().take(3).flat_map(|it| candidates(&schema, it, Pack::of(language)))
    {
        let is_wanted = found.len() < MOST_SUGGESTIONS && !found.contains(&question);
        if is_wanted && matches!(resolve(&question, &context), Resolution::Understood(_)) {
            found.push(question);
        }
    }
    found
}

/// Suggestions in place of a declined question, those that share a word with it first.
pub fn near_questions(question: &str, context: &Context) -> Vec<String> {
    let typed = words(opening(question));
    let mut near = suggestions(context.catalog, language_of(question, context));
    near.sort_by_cached_key(|other| {
        Reverse(words(other).iter().filter(|word| typed.iter().any(|it| it.agrees(word))).count())
    });
    near.truncate(MOST_NEAR);
    near
}

fn candidates(schema: &Schema, table: &Table, pack: &Pack) -> Vec<String> {
    let fields = || schema.fields_of(&table.name);
    let amount = fields()
        .filter(|it| it.role.is_amount())
        .min_by_key(|it| (!it.name.is("revenue"), it.role != Role::Money));
    let level = fields().find(|it| it.role.is_measure() && !it.role.is_amount()).or(amount);
    let size =
        |field: &Field| field.column.stats.distinct.filter(|it| (2..=MOST_GROUPS).contains(it));
    let mut groups: Vec<_> = fields()
        .filter(|it| it.role == Role::Label && size(it).is_some() && !it.names_rows())
        .collect();
    groups.sort_by_key(|field| size(field));
    let [few, some, many] =
        [groups.first(), groups.get(groups.len() * 3 / 4), groups.last()].map(|it| it.copied());
    let middling = groups.get(groups.len() / 2).copied();
    let ask = |template, measure: Option<&Field>, group: Option<&Field>| {
        Some(capitalised(&pack.say(template, &[&measure?.at.column, &group?.at.column])))
    };
    [
        ask("ask_by_month", amount, amount),
        ask("ask_highest", amount, some),
        ask("ask_top", amount, many.filter(|it| size(it) > Some(5))),
        ask("ask_share", amount, middling),
        ask("ask_average", level, middling),
        ask("ask_by", amount, few),
        ask("ask_count_by", few, few),
        ask("ask_total", amount, amount),
        Some(pack.say("ask_count", &[&table.name])),
    ]
    .into_iter()
    .flatten()
    .collect()
}
