//! The different values of a column, as the places of an axis, a legend or a set of panels.

use std::cmp::Ordering;
use std::collections::HashMap;

use asktab_protocol::Value;

use super::{Caption, Frame};
use crate::column::Column;

/// Which values stay where there are too many.
#[derive(Clone, Copy)]
pub(super) enum Keep<'a> {
    First(usize),
    Largest(usize, Column<'a>),
}

pub(super) struct Levels<'a> {
    pub values: Vec<&'a Value>,
    pub labels: Vec<String>,
    /// Each row's place, or `None` where its value was left out.
    pub places: Vec<Option<usize>>,
    pub caption: Option<Caption>,
}

impl<'a> Levels<'a> {
    /// In the order of the values where `sorted`, and otherwise of their first rows.
    pub fn new(
        column: Column<'a>,
        rows: &[usize],
        sorted: bool,
        keep: Keep,
        frame: &Frame,
    ) -> Self {
        let mut seen = HashMap::new();
        let mut groups: Vec<(&Value, Vec<usize>)> = Vec::new();
        for &row in rows {
            let cell = column.cell(row);
            let group =
                *seen.entry((*cell == Value::Null, cell.to_string())).or_insert_with(|| {
                    groups.push((cell, Vec::new()));
                    groups.len() - 1
                });
            groups[group].1.push(row);
        }
        if sorted {
            groups.sort_by(|a, b| compare(a.0, b.0));
        }
        let (total, name) = (groups.len(), column.name());
        let caption = match keep {
            Keep::First(shown) if total > shown => {
                groups.truncate(shown);
                Some(Caption::FirstValues { column: name, shown, total })
            }
            Keep::Largest(shown, figure) if total > shown => {
                let weight = |rows: &[usize]| -> f64 {
                    rows.iter().filter_map(|row| figure.cell(*row).as_f64()).map(f64::abs).sum()
                };
                let mut ranked: Vec<_> = groups
                    .into_iter()
                    .enumerate()
                    .map(|(at, it)| (weight(&it.1), at, it))
                    .collect();
                ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
                ranked.truncate(shown);
                ranked.sort_by_key(|(_, at, _)| *at);
                groups = ranked.into_iter().map(|(.., group)| group).collect();
                Some(Caption::LargestValues { column: name, shown, total })
            }
            _ => None,
        };
        let mut places = vec![None; column.cells().count()];
        for (place, (_, rows)) in groups.iter().enumerate() {
            rows.iter().for_each(|row| places[*row] = Some(place));
        }
        let values: Vec<&Value> = groups.into_iter().map(|(value, _)| value).collect();
        let label = |value: &&Value| match value {
            Value::Null => frame.blank.to_owned(),
            // Years and codes take no separator.
            Value::Int(whole) => whole.to_string(),
            other => printable(&(frame.write)(other, column.field().kind)),
        };
        Self { labels: values.iter().map(label).collect(), values, places, caption }
    }

    /// Those of `rows` that have the value at `place`.
    pub fn rows_at(&self, place: usize, rows: &[usize]) -> Vec<usize> {
        rows.iter().copied().filter(|row| self.places[*row] == Some(place)).collect()
    }

    /// For each place, the one of `rows` that stands there.
    pub fn spread(&self, rows: &[usize]) -> Vec<Option<usize>> {
        let mut spread = vec![None; self.values.len()];
        for &row in rows {
            self.places[row].inspect(|place| spread[*place] = Some(row));
        }
        spread
    }
}

/// Blanks come last.
fn compare(a: &Value, b: &Value) -> Ordering {
    let number = |value: &Value| value.as_f64().unwrap_or(0.0);
    ((*a == Value::Null).cmp(&(*b == Value::Null)))
        .then(number(a).total_cmp(&number(b)))
        .then_with(|| a.as_str().cmp(&b.as_str()))
}

/// A line break would push a label into its neighbour, and XML has no control characters.
pub(super) fn printable(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() || letter == '\u{fffe}' || letter == '\u{ffff}',
        " ",
    )
}
