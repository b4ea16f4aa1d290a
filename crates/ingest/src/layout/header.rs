//! Decides whether the table has a header, and what the rows next to it add.

use std::collections::HashSet;

use super::shape::Shape;
use crate::cell::Cell;
use crate::notes::{quote, quote_row};
use crate::row::Row;

const MAX_EXTRA_ROWS: usize = 3;
const LONGEST_UNIT: usize = 12;

#[derive(Debug, Default)]
pub struct Header {
    /// They may be empty or repeat.
    pub names: Vec<String>,
    pub units: Vec<Option<String>>,
    /// How many rows it takes from the start of the table.
    pub height: usize,
    /// Whether it also takes the row above the start.
    pub takes_row_above: bool,
    pub notes: Vec<String>,
}

impl Header {
    /// `rows` begin at the table's start, and `shape` describes all but the first of them.
    pub fn read(above: Option<&Row>, rows: &[Row], shape: &Shape) -> Self {
        let first = &rows[0];
        let mut header = Self::default();
        if !is_header(rows, shape) {
            header.notes.push(format!(
                "Line {} looks like data, so the file is taken to have no header, \
                 and the columns are numbered.",
                first.line
            ));
            return header;
        }
        header.names = first.cells().take(first.extent()).map(str::to_owned).collect();
        header.height = 1;
        if looks_like_its_column(rows, shape) {
            header.notes.push(format!(
                "Line {} was taken as the header, though it resembles the rows below: {}. \
                 If it is data, add a header above it.",
                first.line,
                quote_row(first)
            ));
        }
        if let Some(groups) = above.filter(|above| holds_groups(above, first)) {
            header.takes_row_above = true;
            header.names = groups.cells().map(str::to_owned).collect();
            header.refine(first);
        }
        for (at, row) in rows.iter().enumerate().skip(1).take(MAX_EXTRA_ROWS) {
            if !header.absorb(row, &rows[at + 1..], shape) {
                break;
            }
            header.height += 1;
        }
        header
    }

    /// Takes a row below the header if it belongs to it.
    fn absorb(&mut self, row: &Row, below: &[Row], shape: &Shape) -> bool {
        let is_rule = |cell: &str| cell.len() >= 3 && cell.bytes().all(|b| b"-=:".contains(&b));
        if row.filled().all(|(_, cell)| is_rule(cell)) {
            return true;
        }
        let fit = shape.fit(row);
        let is_periods = self.has_groups() && shape.has_years_above_amounts(row);
        let is_labels = fit.is_labels() || (is_periods && !shape.has_text(row));
        if !is_labels || row.gap > 0 || below.is_empty() || recurs(row, below, shape) {
            return false;
        }
        let is_bracketed = |(_, cell): (usize, &str)| cell.starts_with(['(', '[']);
        let is_units = row.filled().filter(|&(at, _)| shape.is_typed(at)).all(|(at, cell)| {
            is_bracketed((at, cell)) || crate::cell::unit::any(cell).is_some() || cell == "-"
        });
        if row.extent() == 1 && self.height > 1 {
            // pandas writes the name of the index on a row of its own.
            self.names[0] = row.cell(0).to_owned();
        } else if row.extent() == 1 {
            return false;
        } else if self.has_groups() && !is_units && (fit.labels > 1 || self.is_completed_by(row)) {
            self.refine(row);
        } else if is_units || !shape.has_text(row) {
            self.set_aside(row, shape, is_units);
        } else {
            return false;
        }
        true
    }

    /// Merged cells leave gaps or repeats. The first name may be missing in any header.
    fn has_groups(&self) -> bool {
        self.names.iter().skip(1).any(String::is_empty) || has_repeats(&self.names)
    }

    fn is_completed_by(&self, row: &Row) -> bool {
        self.names.iter().enumerate().all(|(at, name)| name.is_empty() <= !row.cell(at).is_empty())
    }

    /// Takes names from `row`, and keeps the present ones as their groups where they are needed.
    fn refine(&mut self, row: &Row) {
        self.names.resize(self.names.len().max(row.extent()), String::new());
        let lower: Vec<_> = row.cells().collect();
        let needs_groups = has_repeats(&lower) || self.height > 1 || self.takes_row_above;
        let upper = quote(
            &self
                .names
                .iter()
                .filter(|name| !name.is_empty())
                .cloned()
                .collect::<Vec<_>>()
                .join(", "),
        );
        let mut group = String::new();
        for (at, name) in self.names.iter_mut().enumerate() {
            if !name.is_empty() {
                group.clone_from(name);
            }
            match row.cell(at) {
                "" => group.clear(),
                cell if needs_groups && group != cell => *name = format!("{group} {cell}"),
                cell => *name = cell.to_owned(),
            }
        }
        self.notes.push(if needs_groups {
            format!("The names on line {} were joined with the group names above them.", row.line)
        } else {
            format!(
                "The names are on line {}. The groups above them were left out: {upper}.",
                row.line
            )
        });
    }

    fn set_aside(&mut self, row: &Row, shape: &Shape, is_units: bool) {
        let labels: Vec<_> = row.filled().map(|(_, cell)| cell).collect();
        // One label under every name, such as a ticker, is no unit.
        let are_units = is_units || labels.iter().any(|&label| label != labels[0]);
        if are_units && self.units.is_empty() {
            let unit = |(at, cell): (usize, &str)| {
                let cell = cell.trim_matches(['(', ')', '[', ']']);
                let is_unit = Cell::of(cell).is_text() && cell.chars().count() <= LONGEST_UNIT;
                (is_unit && shape.is_typed(at)).then(|| cell.to_owned())
            };
            self.units = row.cells().enumerate().map(unit).collect();
        }
        let role = if are_units { "the columns' units" } else { "a second header row" };
        self.notes.push(format!("Line {} was read as {role}: {}.", row.line, quote_row(row)));
    }
}

/// Text alone gives no sign either way, and is taken as a header, as most files have one.
fn is_header(rows: &[Row], shape: &Shape) -> bool {
    let first = &rows[0];
    let fit = shape.fit(first);
    let is_numbered = counts_up(first) && rows.get(1).is_some_and(|row| !counts_up(row));
    fit.labels > 0 || fit.values == 0 || shape.has_years_above_amounts(first) || is_numbered
}

/// Whether the row ends in at least three numbers that count from 0 or 1, as months do.
fn counts_up(row: &Row) -> bool {
    let numbers = row.cells().skip_while(|cell| cell.is_empty() || Cell::of(cell).is_text());
    let numbers: Vec<_> = numbers.map(|cell| cell.parse::<usize>().ok()).collect();
    let counts_from = |first| numbers.iter().zip(first..).all(|(&n, index)| n == Some(index));
    numbers.len() >= 3 && (counts_from(0) || (counts_from(1) && numbers.len() < row.len()))
}

fn looks_like_its_column(rows: &[Row], shape: &Shape) -> bool {
    let (first, fit) = (&rows[0], shape.fit(&rows[0]));
    let is_repeated = |(at, cell): (usize, &str)| {
        rows[1..].iter().any(|row| row.cell(at) == cell && !row.cells().eq(first.cells()))
    };
    if fit.labels == 0 && fit.values == 0 {
        return first.filled().any(is_repeated);
    }
    let is_run_of_years = fit.values > 1 && shape.has_years_above_amounts(first);
    fit.values > 0 && !is_run_of_years
}

/// Whether a sparse row above the header is needed to tell its names apart.
fn holds_groups(above: &Row, header: &Row) -> bool {
    let names: Vec<_> = header.cells().collect();
    let names_a_gap = above.filled().any(|(at, _)| at > 0 && header.cell(at).is_empty());
    header.gap == 0
        && above.extent() > 1
        && above.len() >= header.extent()
        && (has_repeats(&names) || names_a_gap)
}

/// A word that turns up again in its column is a stray value, and no label.
fn recurs(row: &Row, below: &[Row], shape: &Shape) -> bool {
    let mut labels =
        row.filled().filter(|&(at, cell)| shape.is_typed(at) && Cell::of(cell).is_text());
    labels.any(|(at, cell)| below.iter().skip(MAX_EXTRA_ROWS).any(|other| other.cell(at) == cell))
}

fn has_repeats(names: &[impl AsRef<str>]) -> bool {
    let mut seen = HashSet::new();
    !names.iter().map(AsRef::as_ref).filter(|name| !name.is_empty()).all(|name| seen.insert(name))
}
