//! The answer as a sentence. Every figure in it is a cell of the result.

use asktab_protocol::{ColumnType, Language, ResultSet, Row, Value};
use asktab_text::{format_number, format_value};

use super::names::conditions;
use super::{capitalised, listed, measure_name};
use crate::intent::{Dimension, Intent, Measure, Order, Shape};
use crate::lexicon::Pack;
use crate::schema::Name;

/// More names or figures than this are left to the table.
const MOST_NAMED: usize = 8;

/// A sentence for the result of any query.
pub fn describe_result(result: &ResultSet, language: Language) -> String {
    let is_figure =
        |at: &usize| result.columns[*at].kind == ColumnType::Number && !is_code(result, *at);
    let width = result.columns.len();
    let first_figure = (0..width).find(is_figure).unwrap_or(width);
    let is_breakdown = first_figure <= 2
        && width <= first_figure + 3
        && (first_figure..width).all(|at| is_figure(&at));
    let labels = if is_breakdown { first_figure } else { width };
    Teller { result, pack: Pack::of(language), units: &[], dimensions: &[], labels }.summary(true)
}

/// A sentence for a written query's result, whose first `keys` columns name a group. It names the
/// highest and the lowest only where the rows are alike, and are all the groups.
pub fn describe_groups(
    result: &ResultSet,
    units: &[Option<String>],
    keys: Option<usize>,
    are_comparable: bool,
    language: Language,
) -> String {
    let labels = keys.unwrap_or(result.columns.len());
    let teller = Teller { result, pack: Pack::of(language), units, dimensions: &[], labels };
    match are_comparable || result.head.len() < 2 || labels == result.columns.len() {
        true => teller.summary(true),
        false => teller.each_apart(),
    }
}

pub fn sentence(
    intent: &Intent,
    units: &[Option<String>],
    result: &ResultSet,
    has_unlike_rows: bool,
    pack: &Pack,
) -> String {
    let labels = match intent.shape {
        Shape::GroupCount => 0,
        Shape::WholeRows => result.columns.len(),
        Shape::Groups | Shape::Rows => intent.dimensions.len().min(result.columns.len()),
    };
    let teller = Teller {
        result,
        pack,
        units,
        dimensions: &intent.dimensions[..intent.dimensions.len().min(labels)],
        labels,
    };
    let conditions = conditions(intent, pack).join(", ");
    // An aggregate of no rows is one row of blanks.
    let is_empty = result
        .head
        .iter()
        .all(|row| labels == 0 && !intent.lists_rows() && row.iter().all(|it| *it == Value::Null));
    if is_empty && !conditions.is_empty() {
        return pack.say("no_rows_where", &[&conditions]);
    }
    if has_unlike_rows && result.head.len() > 1 {
        return teller.each_apart();
    }
    if let Some(winner) = intent.order.as_ref().and_then(|order| teller.winner(intent, order)) {
        return winner;
    }
    if let ([row], 0, false) = (&result.head[..], labels, conditions.is_empty()) {
        return pack.say("figure_where", &[&teller.figures(row), &conditions]);
    }
    teller.summary(intent.order.as_ref().is_none_or(|order| order.limit.is_none()))
}

/// Years and ids are written without separators.
fn is_code(result: &ResultSet, at: usize) -> bool {
    matches!(Name::new(&result.columns[at].name).head(), Some("year" | "id"))
        && result
            .head
            .iter()
            .all(|row| row.get(at).and_then(Value::as_f64).is_none_or(|it| it.fract() == 0.0))
}

struct Teller<'a> {
    result: &'a ResultSet,
    pack: &'a Pack,
    units: &'a [Option<String>],
    dimensions: &'a [Dimension],
    /// How many columns say what a row is about. The rest are its figures.
    labels: usize,
}

impl Teller<'_> {
    /// Tells a few rows each by itself, and compares none.
    fn each_apart(&self) -> String {
        let rows = &self.result.head;
        let told = rows.iter().map(|row| format!("{} — {}.", self.label(row), self.figures(row)));
        if rows.len() <= MOST_NAMED / 2 {
            Vec::from_iter(told).join(" ")
        } else {
            self.summary(false)
        }
    }

    fn cell(&self, row: &Row, at: usize) -> String {
        let (Some(value), Some(field)) = (row.get(at), self.result.columns.get(at)) else {
            return String::new();
        };
        let text = match value {
            Value::Null => {
                return self
                    .pack
                    .say(if at < self.labels { "blank_label" } else { "no_value" }, &[]);
            }
            _ if let Some(width) = self.dimensions.get(at).and_then(|it| it.band)
                && let Some(start) = value.as_f64() =>
            {
                [start, start + width].map(|it| format_number(it, self.pack.language)).join("–")
            }
            Value::Int(_) | Value::Float(_) if is_code(self.result, at) => value.to_string(),
            _ => format_value(value, field.kind, self.pack.language),
        };
        match self.units.get(at).and_then(Option::as_deref) {
            Some("%") => format!("{text}%"),
            Some(unit) => format!("{text}\u{a0}{unit}"),
            None => text,
        }
    }

    fn label(&self, row: &Row) -> String {
        (0..self.labels).map(|at| self.cell(row, at)).collect::<Vec<_>>().join(" / ")
    }

    fn figures(&self, row: &Row) -> String {
        let figure = |at: usize| {
            self.pack.say("figure", &[&self.result.columns[at].name, &self.cell(row, at)])
        };
        capitalised(
            &(self.labels..self.result.columns.len()).map(figure).collect::<Vec<_>>().join("; "),
        )
    }

    fn winner(&self, intent: &Intent, order: &Order) -> Option<String> {
        let (key, first) = (order.measure()?, self.result.head.first()?);
        if order.limit.is_none() || !order.within.is_empty() {
            return None;
        }
        let name = measure_name(key, self.pack);
        let pick = |down, up| if order.descending { down } else { up };
        if intent.shape == Shape::WholeRows || self.labels == 0 {
            let at = self
                .result
                .columns
                .iter()
                .position(|it| it.name.to_lowercase() == name.to_lowercase())?;
            return Some(
                self.pack.say(pick("is_highest", "is_lowest"), &[&name, &self.cell(first, at)]),
            );
        }
        let at =
            self.labels + intent.measures.iter().position(|measure: &Measure| measure == key)?;
        let best = first.get(at).filter(|value| **value != Value::Null)?;
        let tied: Vec<_> =
            self.result.head.iter().take_while(|row| row.get(at) == Some(best)).collect();
        let mut names: Vec<_> = tied.iter().take(MOST_NAMED).map(|row| self.label(row)).collect();
        names.extend((tied.len() > MOST_NAMED).then(|| "…".to_owned()));
        let template = if tied.len() == 1 {
            pick("has_highest", "has_lowest")
        } else {
            pick("tie_highest", "tie_lowest")
        };
        let parts =
            [&listed(&names, "and", self.pack), &name, &self.cell(first, at), &capitalised(&name)];
        Some(self.pack.say(template, &parts.map(String::as_str)))
    }

    /// `is_whole` is false for a top few, whose last is not the lowest of all.
    fn summary(&self, is_whole: bool) -> String {
        let (result, pack) = (self.result, self.pack);
        let width = result.columns.len();
        let is_short = result.is_complete() && result.head.len() <= MOST_NAMED;
        match &result.head[..] {
            _ if result.row_count == 0 => pack.say("no_rows", &[]),
            [row] if is_short && self.labels == 0 && width <= MOST_NAMED => {
                format!("{}.", self.figures(row))
            }
            [row] if is_short && self.labels < width && width <= MOST_NAMED => {
                format!("{} — {}.", self.label(row), self.figures(row))
            }
            rows if is_short && width == 1 && self.labels == 1 => {
                let names: Vec<_> = rows.iter().map(|row| self.label(row)).collect();
                format!("{}: {}.", result.columns[0].name, listed(&names, "and", pack))
            }
            _ if is_whole && let Some(extremes) = self.extremes() => extremes,
            _ if result.row_count == 1 => pack.say("one_row", &[]),
            _ => pack.say("row_count", &[&format_number(result.row_count as f64, pack.language)]),
        }
    }

    fn extremes(&self) -> Option<String> {
        let at = self.labels;
        let name =
            &self.result.columns.get(at).filter(|_| at > 0 && self.result.is_complete())?.name;
        let figures =
            || self.result.head.iter().filter_map(|row| Some((row.get(at)?.as_f64()?, row)));
        let high = figures().min_by(|a, b| b.0.total_cmp(&a.0))?;
        let low = figures().min_by(|a, b| a.0.total_cmp(&b.0))?;
        let parts = [
            capitalised(name),
            self.label(high.1),
            self.cell(high.1, at),
            self.label(low.1),
            self.cell(low.1, at),
        ];
        (high.0 > low.0).then(|| self.pack.say("extremes", &parts.each_ref().map(String::as_str)))
    }
}
