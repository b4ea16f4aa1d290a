//! Which security a question is about, and what the news calls it.

use asktab_protocol::{Language, Likeness, SearchTerm};
use asktab_text::{fold, words};

use super::Request;
use crate::Context;
use crate::outline::Quotes;

const TICKERS: &str = include_str!("../../packs/tickers.txt");

#[derive(Debug, Clone, PartialEq)]
pub struct Security {
    pub table: String,
    pub quotes: Quotes,
    pub name: String,
    /// Whether the question names it, or else it is the only one.
    pub is_named: bool,
    /// What a headline about it holds, where that is known.
    pub mention: Option<SearchTerm>,
}

/// The ticker and its names, given any of them.
pub(super) fn listed_names(folded: &str) -> Option<Vec<&'static str>> {
    let lines =
        TICKERS.lines().filter(|it| !it.starts_with('#')).map(|it| Vec::from_iter(it.split(' ')));
    lines
        .into_iter()
        .find(|names| names.iter().any(|it| it.len() == folded.len() && fold(it) == folded))
}

fn mention(name: &str) -> Option<SearchTerm> {
    let token = words(name).into_iter().next()?.folded;
    // The index holds Chinese in pairs of characters.
    let first_token = |name: &str| words(name).into_iter().take(2).map(|it| it.folded).collect();
    let synonyms = listed_names(&token).unwrap_or_default().into_iter().map(first_token).collect();
    Some(SearchTerm { token, synonyms, weight: 1.0, is_required: true })
}

/// Whether a word of a table's name may be a ticker or a company, and not "prices" or "daily".
fn is_name(part: &str) -> bool {
    let typed = words(part);
    let is_common = !asktab_text::senses(&typed).is_empty()
        || !crate::schema::concepts_named(&typed).is_empty()
        || Language::ALL.into_iter().any(|it| !super::cues::cues_in(&typed, it).is_empty());
    listed_names(&fold(part)).is_some()
        || (part.chars().count() > 1 && part.starts_with(char::is_alphabetic) && !is_common)
}

/// Each that the request names, or failing that the only one there is.
pub fn named_security(request: &Request, context: &Context) -> Vec<Security> {
    let is_typed = |name: &str| {
        let names = listed_names(&fold(name)).unwrap_or_default();
        names.into_iter().chain([name]).any(|it| request.names(it))
    };
    let (mut all, mut has_others) = (Vec::new(), false);
    for table in &context.catalog.tables {
        let Some(quotes) = Quotes::of(table) else { continue };
        let security = |name: &str, is_named, mention| Security {
            table: table.name.clone(),
            quotes: quotes.clone(),
            name: name.to_owned(),
            is_named,
            mention,
        };
        match &quotes.security {
            Some(column) => {
                has_others = true;
                let found = context.matches.iter().filter(|it| {
                    it.column.table == table.name
                        && it.column.column == *column
                        && it.likeness != Likeness::Misspelt
                });
                all.extend(found.map(|it| security(&it.value, true, mention(&it.value))));
            }
            None => {
                let mut parts = table.name.split(|it: char| !it.is_alphanumeric());
                let typed = parts.find(|part| is_name(part) && is_typed(part));
                let name = typed.or_else(|| {
                    table
                        .name
                        .split(|it: char| !it.is_alphanumeric())
                        .find(|it| listed_names(&fold(it)).is_some())
                });
                all.push(security(
                    name.unwrap_or(&table.name),
                    typed.is_some(),
                    name.and_then(mention),
                ));
            }
        }
    }
    // A ticker that is not loaded must not be answered with the one that is.
    let names_another = request.words.iter().any(|it| listed_names(&it.folded).is_some());
    if all.len() > 1 || has_others || names_another {
        all.retain(|it| it.is_named);
    }
    all.dedup();
    all
}
