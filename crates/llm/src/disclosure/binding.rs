//! Takes cell values out of text and SQL, and leaves placeholders that are filled in locally.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use asktab_protocol::{
    Catalog, ColumnRef, Failure, FailureKind, Request, Response, Value, ValueMatch,
};
use asktab_sql::{Refusal, quote_name, quote_text};

use super::Exchange;
use super::figures::{self, Figure};
use super::prompt::tokens;
use super::schema::{is_listed, names_of, one_line};
use crate::Level;

/// The value index reads only the start of a text, so a long one is searched in overlapping parts.
const SEARCHED_WORDS: usize = 190;
const OVERLAP_WORDS: usize = 30;
/// Typed in lower case, these are grammar, and not the codes of Indiana, Oregon or Austria.
const SMALL_WORDS: &[&str] = &[
    "a", "all", "and", "are", "as", "at", "be", "by", "do", "for", "in", "is", "it", "me", "my",
    "of", "on", "or", "per", "the", "to", "а", "в", "и", "к", "на", "о", "по", "с", "у",
];

pub(super) struct Bindings<'a, D> {
    level: Level,
    catalog: &'a Catalog,
    database: &'a D,
    /// Folded.
    names: BTreeSet<String>,
    slots: Vec<Slot>,
}

struct Slot {
    value: Value,
    columns: BTreeSet<ColumnRef>,
    /// The placeholder that stands in the text, where this is another value for the same words.
    instead_of: Option<usize>,
}

impl<'a, D: AsyncFn(Request) -> Result<Response, Failure>> Bindings<'a, D> {
    pub fn new(level: Level, catalog: &'a Catalog, database: &'a D) -> Self {
        let names = names_of(catalog).map(|name| asktab_text::fold(name)).collect();
        Self { level, catalog, database, names, slots: Vec::new() }
    }

    /// Gives a question with a placeholder for each cell that it names, and each telling figure.
    pub async fn say(&mut self, question: &str) -> Result<String, Failure> {
        self.replace(question, figures::telling(question)).await
    }

    /// The same for a rule or a description. It was not written for a model, so no figure stays.
    pub async fn quote(&mut self, text: &str) -> Result<String, Failure> {
        self.replace(text, figures::all(text)).await
    }

    async fn replace(&mut self, text: &str, mut figures: Vec<Figure>) -> Result<String, Failure> {
        if self.level == Level::Samples {
            figures.clear();
        }
        let found = self.named_values(text).await?;
        let named = found.chunk_by(|a, b| a.span == b.span).map(|same| (&same[0].span, Ok(same)));
        let written = figures.iter().map(|figure| (&figure.span, Err(&figure.value)));
        let mut stretches: Vec<_> = named.chain(written).collect();
        stretches.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
        let (mut said, mut end) = (String::new(), 0);
        for (span, meaning) in stretches {
            if span.end <= end {
                continue;
            }
            let slot = match meaning {
                Ok(values) => self.bind_all(values),
                Err(value) => self.bind(value.clone().unwrap_or(text[span.clone()].into())),
            };
            said += &as_typed(&text[end..span.start.max(end)]);
            said += &format!("${}", slot + 1);
            end = span.end;
            // Chinese has no spaces, and `$1` before `2025` would be `$12025`.
            said.extend(text[end..].starts_with(char::is_alphanumeric).then_some(' '));
        }
        Ok(said + &as_typed(&text[end..]))
    }

    /// In the order of the text, and the best first among those for the same words.
    async fn named_values(&self, text: &str) -> Result<Vec<ValueMatch>, Failure> {
        let words = asktab_text::words(text);
        let mut found = Vec::new();
        for first in (0..words.len()).step_by(SEARCHED_WORDS - OVERLAP_WORDS) {
            let start = first.checked_sub(1).map_or(0, |before| words[before].span.end);
            let end = words.get(first + SEARCHED_WORDS).map_or(text.len(), |it| it.span.start);
            let request = Request::MatchValues { text: text[start..end].to_owned() };
            let Response::Matches(matches) = (self.database)(request).await? else {
                return Err(Failure::new(
                    FailureKind::Crashed,
                    "The values could not be searched.",
                ));
            };
            let moved = |it: ValueMatch| ValueMatch {
                span: it.span.start + start..it.span.end + start,
                ..it
            };
            found.extend(matches.into_iter().map(moved));
        }
        found.retain(|it| {
            let typed = &text[it.span.clone()];
            // A guess at a value would change the question behind the person's back.
            !it.likeness.is_guess()
                && !self.is_name(typed)
                && (typed == it.value || !SMALL_WORDS.contains(&typed))
        });
        found.sort_by_key(|it| (it.span.start, Reverse(it.span.end), it.likeness));
        Ok(found)
    }

    /// Gives an earlier answer as the level allows, or `None` where its tables are gone or it is
    /// longer than `room`.
    pub async fn retell(
        &mut self,
        exchange: &Exchange,
        room: usize,
    ) -> Result<Option<String>, Failure> {
        let catalog = self.catalog;
        let Ok(query) = asktab_sql::check(&exchange.sql, &[], catalog) else { return Ok(None) };
        let bound_before = self.slots.len();
        // SQL typed in place of a question holds cells in forms that no search would find.
        let is_sql = exchange.question.is_empty()
            || matches!(
                asktab_sql::check(&exchange.question, &[], catalog),
                Ok(_) | Err(Refusal::UnknownTable { .. })
            );
        let question = match is_sql {
            true => "(the person's own query)".to_owned(),
            false => one_line(&self.say(&exchange.question).await?),
        };
        // Numbers that the person typed are in the question already. Placeholders' are not theirs.
        let pieces = question.split(|c: char| !c.is_ascii_digit() && c != '$' && c != '.');
        let typed: Vec<&str> = pieces.map(|piece| piece.trim_end_matches('.')).collect();
        let sql = query.masked(catalog, &typed, &mut |value| format!("${}", self.bind(value) + 1));
        let told = format!("Q: {question}\nSQL: {sql}");
        let legend = self.legend_from(bound_before);
        if tokens(&told) + tokens(&legend) > room {
            self.slots.truncate(bound_before);
            return Ok(None);
        }
        Ok(Some(told))
    }

    /// Words that are also a header are taken as the header, which is sent anyway.
    fn is_name(&self, words: &str) -> bool {
        self.names.contains(&asktab_text::fold(words))
    }

    fn bind(&mut self, value: Value) -> usize {
        self.slots.iter().position(|slot| slot.value == value).unwrap_or_else(|| {
            self.slots.push(Slot { value, columns: BTreeSet::new(), instead_of: None });
            self.slots.len() - 1
        })
    }

    /// Binds every value that the same words name, and gives the place of the best.
    fn bind_all(&mut self, found: &[ValueMatch]) -> usize {
        let best = self.bind(found[0].value.as_str().into());
        for ValueMatch { column, value, .. } in found.iter().take(6) {
            let slot = self.bind(value.as_str().into());
            self.slots[slot].columns.insert(column.clone());
            self.slots[slot].instead_of = (slot != best).then_some(best + 1);
        }
        best
    }

    pub fn columns(&self) -> Vec<&ColumnRef> {
        self.slots.iter().flat_map(|slot| &slot.columns).collect()
    }

    pub fn legend(&self) -> String {
        self.legend_from(0)
    }

    fn legend_from(&self, first: usize) -> String {
        let lines = self.slots.iter().enumerate().skip(first).map(|(index, slot)| {
            let name =
                |at: &ColumnRef| format!("{}.{}", quote_name(&at.table), quote_name(&at.column));
            let columns: Vec<String> = slot.columns.iter().map(name).collect();
            let mut line = match columns.is_empty() {
                true => format!("${} is a {}", index + 1, kind_of(&slot.value)),
                false => format!("${} is a value of {}", index + 1, columns.join(" and ")),
            };
            if self.may_show(slot) {
                line += &format!(
                    ": {}",
                    slot.value.as_str().map_or(slot.value.to_string(), quote_text)
                );
            }
            if let Some(other) = slot.instead_of {
                line += &format!(" (the words at ${other} may mean this instead)");
            }
            one_line(&line)
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    fn may_show(&self, slot: &Slot) -> bool {
        match self.level {
            Level::Schema => false,
            Level::Summaries => {
                slot.value.as_str().is_some_and(|text| is_listed(self.catalog, text))
            }
            Level::Samples => true,
        }
    }

    pub fn into_values(self) -> Vec<Value> {
        self.slots.into_iter().map(|slot| slot.value).collect()
    }
}

fn kind_of(value: &Value) -> &'static str {
    match value.as_str() {
        None => "number",
        Some(text) if figures::moment_length(text) == Some(text.len()) => "date",
        Some(_) => "text",
    }
}

/// Keeps an amount such as `$100` from being read as a placeholder.
fn as_typed(text: &str) -> String {
    text.replace('$', "$ ")
}
