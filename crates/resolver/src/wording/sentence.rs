//! The answer as a sentence. Every figure in it is a cell of the result.

use asktab_protocol::{ColumnType, Language, ResultSet, Row, Value};
use asktab_text::{format_number, format_value};

use super::{capitalised, listed};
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
    Teller { result, pack: Pack::of(language), labels }.summary()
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
    /// How many columns say what a row is about. The rest are its figures.
    labels: usize,
}

impl Teller<'_> {
    fn cell(&self, row: &Row, at: usize) -> String {
        let (Some(value), Some(field)) = (row.get(at), self.result.columns.get(at)) else {
            return String::new();
        };
        match value {
            Value::Null => {
                self.pack.say(if at < self.labels { "blank_label" } else { "no_value" }, &[])
            }
            Value::Int(_) | Value::Float(_) if is_code(self.result, at) => value.to_string(),
            _ => format_value(value, field.kind, self.pack.language),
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

    fn summary(&self) -> String {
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
            _ if let Some(extremes) = self.extremes() => extremes,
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
