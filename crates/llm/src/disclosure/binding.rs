//! Puts placeholders, which are filled in locally, in place of a text's hidden words and a query's
//! values.

use std::collections::BTreeSet;
use std::ops::Range;

use asktab_protocol::{
    Catalog, Column, ColumnRef, Failure, Request, Response, Table, Value, ValueMatch,
};
use asktab_sql::{Refusal, quote_name, quote_text};
use asktab_text::{Word, words};

use super::prompt::tokens;
use super::schema::{is_listed, one_line};
use super::{Exchange, Kept, Material};
use crate::masking::{Explained, Meaning, moment_length};
use crate::{Level, Masked, Masker};

/// Of one stretch of a text.
const MOST_READINGS: usize = 6;

pub(super) struct Bindings<'a> {
    level: Level,
    catalog: &'a Catalog,
    /// What the person lets through.
    allowed: Vec<Vec<Word>>,
    slots: Vec<Slot>,
}

struct Slot {
    value: Value,
    fit: Fit,
    columns: BTreeSet<ColumnRef>,
    /// The placeholder that stands in the text, where this is another value for the same words.
    instead_of: Option<usize>,
}

/// What a placeholder's value is to the cells of its columns.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Alike,
    Part,
    Whole,
}

/// Kazakh says "from" and "to" by an ending. One form stands for each case, since the others follow the value's last sound.
fn case_ending(typed: &str, value: &str) -> Option<&'static str> {
    const CASES: [(&str, [&str; 6]); 3] = [
        ("-дан", ["дан", "ден", "тан", "тен", "нан", "нен"]),
        ("-ға", ["ға", "ге", "қа", "ке", "на", "не"]),
        ("-да", ["да", "де", "та", "те", "нда", "нде"]),
    ];
    let added = typed.chars().count().checked_sub(value.chars().count())?;
    let is_added = |ending: &&str| ending.chars().count() <= added && typed.ends_with(ending);
    CASES.iter().find(|it| it.1.iter().any(is_added)).map(|it| it.0)
}

impl<'a> Bindings<'a> {
    pub fn new(level: Level, material: &Material<'a>) -> Self {
        let allowed = material.allowed_words.iter().map(|it| words(it));
        let allowed = allowed.filter(|it| !it.is_empty()).collect();
        Self { level, catalog: material.catalog, allowed, slots: Vec::new() }
    }

    /// Gives a text with its placeholders, and those of its hidden words that name no cell.
    pub fn say(&mut self, explained: &Explained) -> (String, Vec<Kept>) {
        self.say_but(explained, &[])
    }

    /// The same for a profile's text. A synonym or a measure's name that the question shows is shown
    /// here too, or it could not explain the question.
    pub fn quote(&mut self, explained: &Explained, said_question: &str) -> String {
        let tables = self.catalog.tables.iter();
        let synonyms = tables.clone().flat_map(|it| &it.columns).flat_map(|it| &it.synonyms);
        let names = synonyms.chain(tables.flat_map(|it| &it.measures).map(|it| &it.name));
        let names = names.filter(|it| explained.masked.text().starts_with(it.as_str()));
        let asked = words(said_question);
        let is_shown = |word: &Word| {
            word.folded.contains(char::is_alphabetic) && asked.iter().any(|it| it.agrees(word))
        };
        let shown = names.flat_map(|it| words(it)).filter(is_shown).map(|it| vec![it]);
        self.say_but(explained, &Vec::from_iter(shown)).0
    }

    fn say_but(&mut self, explained: &Explained, shown: &[Vec<Word>]) -> (String, Vec<Kept>) {
        let text = explained.masked.text();
        let (mut said, mut kept, mut end) = (String::new(), Vec::new(), 0);
        for whole in explained.masked.hidden() {
            let meaning = explained.meaning(whole);
            let is_cell = matches!(meaning, Meaning::Cells(_));
            let shown = shown.iter().filter(|_| !is_cell);
            let Some(rest) = not_allowed(text, whole, self.allowed.iter().chain(shown)) else {
                continue;
            };
            let (span, meaning) = match meaning {
                Meaning::Text(_) => (rest.clone(), explained.meaning(&rest)),
                _ => (whole.clone(), meaning),
            };
            let typed = &text[span.clone()];
            let mut keep = |taken_as: Option<&str>| {
                let taken_as = taken_as.filter(|it| *it != typed).map(str::to_owned);
                kept.push(Kept { typed: typed.to_owned(), taken_as });
            };
            let slot = match meaning {
                Meaning::Cells(found) => self.bind_all(&found),
                _ if self.level == Level::Samples => continue,
                Meaning::Figure(value) => self.bind(value),
                Meaning::Guess(value, columns) => {
                    keep(Some(value));
                    self.bind_in(value, Fit::Whole, columns)
                }
                Meaning::Part(part, columns) => {
                    keep(Some(part));
                    self.bind_in(part, Fit::Part, columns)
                }
                Meaning::Text(columns) => {
                    keep(None);
                    self.bind_in(typed, Fit::Alike, columns)
                }
            };
            said += &as_typed(&text[end..span.start]);
            said += &format!("${}", slot + 1);
            said.extend(self.slots[slot].value.as_str().and_then(|it| case_ending(typed, it)));
            end = span.end;
            // Chinese has no spaces, and `$1` before `2025` would be `$12025`.
            said.extend(text[end..].starts_with(char::is_alphanumeric).then_some(' '));
        }
        (said + &as_typed(&text[end..]), kept)
    }

    /// Gives an earlier answer as the level allows, or `None` where its tables are gone or it is
    /// longer than `room`.
    pub async fn retell(
        &mut self,
        exchange: &Exchange,
        masker: &Masker<'_, impl AsyncFn(Request) -> Result<Response, Failure>>,
        known: &[Masked],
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
            false => one_line(&self.say(&masker.exchange(exchange, known).await?).0),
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

    /// The rule that leaves a column's voided rows out, if it has any.
    pub fn voids(&mut self, table: &Table, column: &Column) -> Option<String> {
        let at = ColumnRef::new(&table.name, &column.name);
        let slots = column.voids.iter().map(|it| self.bind_in(it, Fit::Whole, vec![at.clone()]));
        let slots = Vec::from_iter(slots.map(|it| format!("${}", it + 1)));
        let name = format!("{}.{}", quote_name(&at.table), quote_name(&at.column));
        (!slots.is_empty()).then(|| one_line(&format!(
            "Rule: amounts of money leave out rows where {name} is {}, unless the question is about those rows",
            slots.join(" or ")
        )))
    }

    fn bind(&mut self, value: Value) -> usize {
        self.slots.iter().position(|slot| slot.value == value).unwrap_or_else(|| {
            let columns = BTreeSet::new();
            self.slots.push(Slot { value, fit: Fit::Alike, columns, instead_of: None });
            self.slots.len() - 1
        })
    }

    fn bind_in(&mut self, text: &str, fit: Fit, columns: Vec<ColumnRef>) -> usize {
        let place = self.bind(text.into());
        let slot = &mut self.slots[place];
        if fit > slot.fit {
            (slot.fit, slot.columns) = (fit, BTreeSet::new());
        }
        if fit == slot.fit {
            let is_shown = |at: &ColumnRef| self.catalog.column(at).is_some();
            slot.columns.extend(columns.into_iter().filter(is_shown).take(MOST_READINGS));
        }
        place
    }

    /// Binds every value that the same words name, and gives the place of the best.
    fn bind_all(&mut self, found: &[&ValueMatch]) -> usize {
        let best = self.bind(found[0].value.as_str().into());
        for ValueMatch { column, value, .. } in found.iter().take(MOST_READINGS) {
            let slot = self.bind_in(value, Fit::Whole, vec![column.clone()]);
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
            let columns = Vec::from_iter(slot.columns.iter().map(name)).join(" and ");
            let own = format!("${}", index + 1);
            let mut line = match slot.fit {
                _ if columns.is_empty() => format!("{own} is a {}", kind_of(&slot.value)),
                Fit::Whole => format!("{own} is a value of {columns}"),
                Fit::Part => format!("{own} is part of values of {columns}: use LIKE '%{own}%'"),
                Fit::Alike => format!("{own} is a text, perhaps meant as a value of {columns}"),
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

/// What is left of a stretch without the allowed words at its ends. `None` if it has no others.
fn not_allowed<'w>(
    text: &str,
    span: &Range<usize>,
    allowed: impl Iterator<Item = &'w Vec<Word>>,
) -> Option<Range<usize>> {
    let typed = words(text);
    let mut is_allowed = vec![false; typed.len()];
    for phrase in allowed {
        for (start, run) in typed.windows(phrase.len()).enumerate() {
            if run.iter().zip(phrase).all(|(a, b)| a.folded == b.folded) {
                is_allowed[start..start + phrase.len()].fill(true);
            }
        }
    }
    let touches =
        |(word, _): &(&Word, bool)| word.span.start < span.end && span.start < word.span.end;
    let own = Vec::from_iter(typed.iter().zip(is_allowed).filter(touches));
    if own.iter().all(|(_, is_allowed)| !is_allowed) {
        return Some(span.clone());
    }
    let (first, last) = (own.iter().find(|it| !it.1)?, own.iter().rfind(|it| !it.1)?);
    Some(first.0.span.start.max(span.start)..last.0.span.end.min(span.end))
}

fn kind_of(value: &Value) -> &'static str {
    match value.as_str() {
        None => "number",
        Some(text) if moment_length(text) == Some(text.len()) => "date",
        Some(_) => "text",
    }
}

/// Keeps an amount such as `$100` from being read as a placeholder.
fn as_typed(text: &str) -> String {
    text.replace('$', "$ ")
}
