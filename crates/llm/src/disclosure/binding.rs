//! Takes cell values out of text and SQL, and leaves placeholders that are filled in locally.

use std::collections::BTreeSet;

use asktab_protocol::{Catalog, ColumnRef, Failure, Request, Response, Value, ValueMatch};
use asktab_sql::{quote_name, quote_text};

use super::Exchange;
use super::schema::is_listed;
use crate::Level;

pub(super) struct Bindings<'a, D> {
    level: Level,
    catalog: &'a Catalog,
    database: &'a D,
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
        Self { level, catalog, database, slots: Vec::new() }
    }

    /// Gives `text` with a placeholder for each stretch that names a cell.
    pub async fn say(&mut self, text: &str) -> Result<String, Failure> {
        let mut found =
            match (self.database)(Request::MatchValues { text: text.to_owned() }).await? {
                Response::Matches(found) => found,
                _ => Vec::new(),
            };
        found.retain(|it| text.get(it.span.clone()).is_some_and(|words| !self.is_name(words)));
        found.sort_by_key(|it| (it.span.start, std::cmp::Reverse(it.span.end), !it.exact));
        let (mut said, mut end) = (String::new(), 0);
        for same_words in found.chunk_by(|a, b| a.span == b.span) {
            let span = &same_words[0].span;
            if span.end <= end {
                continue;
            }
            said += &as_typed(&text[end..span.start.max(end)]);
            said += &format!("${}", self.bind_all(same_words));
            end = span.end;
        }
        Ok(said + &as_typed(&text[end..]))
    }

    /// Gives an earlier answer as the level allows, or `None` where its tables are gone.
    pub async fn retell(&mut self, exchange: &Exchange) -> Result<Option<String>, Failure> {
        let catalog = self.catalog;
        let Ok(query) = asktab_sql::check(&exchange.sql, &[], catalog) else { return Ok(None) };
        let question = self.say(&exchange.question).await?;
        // Numbers that the person typed are in the question already. Placeholders' are not theirs.
        let pieces = question.split(|c: char| !c.is_ascii_digit() && c != '$' && c != '.');
        let typed: Vec<&str> = pieces.map(|piece| piece.trim_end_matches('.')).collect();
        let sql = query.masked(catalog, &typed, &mut |value| format!("${}", self.bind(value) + 1));
        Ok(Some(format!("Q: {question}\nSQL: {sql}")))
    }

    /// Words that are also a header are taken as the header, which is sent anyway.
    fn is_name(&self, words: &str) -> bool {
        let words = asktab_text::fold(words);
        self.catalog.tables.iter().any(|table| {
            let mut names = table.columns.iter().map(|column| &column.name).chain([&table.name]);
            names.any(|name| asktab_text::fold(name) == words)
        })
    }

    fn bind(&mut self, value: Value) -> usize {
        self.slots.iter().position(|slot| slot.value == value).unwrap_or_else(|| {
            self.slots.push(Slot { value, columns: BTreeSet::new(), instead_of: None });
            self.slots.len() - 1
        })
    }

    /// Binds every value that the same words name, and gives the number of the best.
    fn bind_all(&mut self, found: &[ValueMatch]) -> usize {
        let best = self.bind(found[0].value.as_str().into());
        for ValueMatch { column, value, .. } in found.iter().take(6) {
            let slot = self.bind(value.as_str().into());
            self.slots[slot].columns.insert(column.clone());
            self.slots[slot].instead_of = (slot != best).then_some(best + 1);
        }
        best + 1
    }

    pub fn columns(&self) -> Vec<&ColumnRef> {
        self.slots.iter().flat_map(|slot| &slot.columns).collect()
    }

    pub fn legend(&self) -> String {
        let lines = self.slots.iter().enumerate().map(|(index, slot)| {
            let name =
                |at: &ColumnRef| format!("{}.{}", quote_name(&at.table), quote_name(&at.column));
            let columns: Vec<String> = slot.columns.iter().map(name).collect();
            let mut line = match columns.is_empty() {
                true => format!("${} is a value from an earlier query", index + 1),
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
            line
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

/// Keeps an amount such as `$100` from being read as a placeholder.
fn as_typed(text: &str) -> String {
    text.replace('$', "$ ")
}
