//! Decides whether the table has a header, and what the rows next to it add.

use super::groups::{has_repeats, joined_names, lowest_names};
use super::shape::Shape;
use crate::cell::{Cell, unit};
use crate::notes::quote_row;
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
    /// The row of groups whose names became part of the columns'.
    pub groups: Option<Row>,
    pub notes: Vec<String>,
}

/// What a row below the first one is to the header.
enum Role {
    /// Dashes, as under a Markdown header.
    Rule,
    /// Names under the groups above.
    Names,
    Units,
    /// Labels that add nothing, such as one ticker under every name.
    Labels,
    /// The name of the first column, which pandas writes on a row of its own.
    IndexName,
}

impl Header {
    /// `rows` begin at the table's start, and `shape` describes those below the first.
    pub fn read(above: Option<&Row>, rows: &[Row], shape: &Shape) -> Self {
        let first = &rows[0];
        if !is_header(rows, shape) {
            let note = format!(
                "Line {} looks like data, so the file is taken to have no header, \
                 and the columns are numbered.",
                first.line
            );
            return Self { notes: vec![note], ..Self::default() };
        }
        let groups = above.filter(|above| holds_groups(above, first));
        let mut header = Self { height: 1, takes_row_above: groups.is_some(), ..Self::default() };
        let mut levels: Vec<_> = groups.into_iter().chain([first]).collect();
        let mut index_name = None;
        while header.height <= MAX_EXTRA_ROWS
            && let [row, below @ ..] = &rows[header.height..]
            && let Some(role) = role(row, below, &levels, header.height > 1, shape)
        {
            match role {
                Role::Rule => {}
                Role::Names => levels.push(row),
                Role::Units => {
                    header.units = units(row, shape);
                    header.note(row, "was read as the columns' units");
                }
                Role::Labels => header.note(row, "was left out as a second header row"),
                Role::IndexName => index_name = Some(row.cell(0)),
            }
            header.height += 1;
        }
        header.name_columns(&levels);
        if let Some(name) = index_name {
            name.clone_into(&mut header.names[0]);
        }
        if levels.len() == 1 && resembles_data(rows, shape) {
            header.note(first, "was taken as the header, though it resembles the rows below");
        }
        header
    }

    /// Groups become part of the names only where the names alone would repeat.
    fn name_columns(&mut self, levels: &[&Row]) {
        self.names = lowest_names(levels);
        let Some((last, groups)) = levels.split_last() else { return };
        if !groups.is_empty() && has_repeats(self.names.iter().map(String::as_str)) {
            self.names = joined_names(levels);
            self.groups = Some(groups[0].clone());
            let line = last.line;
            self.notes.push(format!("The names on line {line} were joined with those above them."));
        } else {
            for row in groups {
                self.note(row, "groups the columns, and names only those with no name below it");
            }
        }
    }

    fn note(&mut self, row: &Row, what: &str) {
        self.notes.push(format!("Line {} {what}: {}.", row.line, quote_row(row)));
    }
}

/// `None` for the first row of data.
fn role(row: &Row, below: &[Row], levels: &[&Row], is_tall: bool, shape: &Shape) -> Option<Role> {
    let is_rule = |cell: &str| cell.len() >= 3 && cell.bytes().all(|byte| b"-=:".contains(&byte));
    if row.filled().all(|(_, cell)| is_rule(cell)) {
        return Some(Role::Rule);
    }
    let is_dash = |cell: &str| matches!(cell, "-" | "–" | "—" | "(-)" | "[-]");
    if row.len() > 1 && row.filled().all(|(_, cell)| is_dash(cell)) {
        return Some(Role::Labels);
    }
    // Official forms number their columns, the ones for text included.
    let is_numbering = row.cells().zip(1..).all(|(cell, number)| cell.parse() == Ok(number));
    if is_numbering && row.len() >= 3 && !below.is_empty() && shape.has_text(row) {
        return Some(Role::Labels);
    }
    let upper = levels.last()?;
    // Merged cells leave gaps or repeats. The first name may be missing in any header.
    let fills_gaps = row.filled().any(|(at, _)| at > 0 && upper.cell(at).is_empty());
    let is_under_groups = fills_gaps || has_repeats(upper.cells());
    let fit = shape.fit(row);
    let is_periods = is_under_groups && shape.has_years_above_amounts(row) && fit.values > 1;
    let is_labels = fit.is_labels() || is_periods;
    if !is_labels || row.gap > 0 || below.is_empty() || recurs(row, below, shape) {
        return None;
    }
    let typed = || row.filled().filter(|&(at, _)| shape.is_typed(at)).map(|(_, cell)| cell);
    let is_unit = |cell: &str| cell.starts_with(['(', '[']) || unit::any(cell).is_some();
    let are_alike = typed().all(|cell| Some(cell) == typed().next());
    if row.extent() == 1 {
        is_tall.then_some(Role::IndexName)
    } else if typed().all(|cell| is_unit(cell) || cell == "-") {
        Some(Role::Units)
    } else if is_under_groups && (fills_gaps || !are_alike) && row.filled().count() > 1 {
        Some(Role::Names)
    } else if shape.has_text(row) {
        describes_columns(row, upper, below, shape).then_some(Role::Labels)
    } else if are_alike || has_repeats(typed()) {
        Some(Role::Labels)
    } else {
        Some(Role::Units)
    }
}

/// Whether the row words the names again, as a survey's questions or a translation do. A row of
/// data may have a stray word or two, but hardly its own for each column of numbers and dates.
fn describes_columns(row: &Row, names: &Row, below: &[Row], shape: &Shape) -> bool {
    let typed = Vec::from_iter(row.filled().filter(|&(at, _)| shape.is_typed(at)));
    let letters = |cell: &str| cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let echoes = |&(at, cell): &(usize, &str)| {
        let name = letters(names.cell(at));
        name.chars().count() > 2 && letters(cell).contains(&name)
    };
    let has_date = typed.iter().any(|&(at, _)| shape.holds_dates(at));
    let is_worded = |row: &Row| typed.iter().any(|&(at, _)| Cell::of(row.cell(at)).is_text());
    typed.iter().all(|(_, cell)| Cell::of(cell).is_text())
        && !has_repeats(typed.iter().map(|it| it.1))
        && (typed.len() > 2 || (typed.len() == 2 && has_date) || typed.iter().any(echoes))
        && 10 * below.iter().skip(MAX_EXTRA_ROWS).filter(|row| is_worded(row)).count() < below.len()
}

/// Whether `row` heads another export of the table: most of its cells are names from `header`.
#[inline]
pub fn restates(header: &Row, row: &Row) -> bool {
    let is_known = |cell: &str| !cell.is_empty() && header.cells().any(|name| name == cell);
    if !is_known(row.cell(0)) && !is_known(row.cell(1)) {
        return false;
    }
    let known = row.cells().filter(|cell| is_known(cell)).count();
    known > 1
        && 2 * known > row.filled().count()
        && row.filled().all(|(_, cell)| Cell::of(cell).is_text())
        && !has_repeats(row.cells())
        && !has_repeats(header.cells())
}

fn units(row: &Row, shape: &Shape) -> Vec<Option<String>> {
    let unit = |(at, cell): (usize, &str)| {
        let cell = cell.trim_matches(['(', ')', '[', ']']);
        let is_unit = Cell::of(cell).is_text() && cell.chars().count() <= LONGEST_UNIT;
        (is_unit && shape.is_typed(at)).then(|| cell.to_owned())
    };
    row.cells().enumerate().map(unit).collect()
}

/// Text alone gives no sign either way, and is taken as a header, as most files have one.
fn is_header(rows: &[Row], shape: &Shape) -> bool {
    let first = &rows[0];
    let fit = shape.fit(first);
    let is_numbered = counts_up(first) && rows.get(1).is_some_and(|row| !counts_up(row));
    fit.labels > 0 || fit.values == 0 || shape.has_years_above_amounts(first) || is_numbered
}

/// Whether the row counts from 0 as a data frame's columns do, or from 1 after a label.
fn counts_up(row: &Row) -> bool {
    let numbers = row.cells().skip_while(|cell| cell.is_empty() || Cell::of(cell).is_text());
    let numbers: Vec<_> = numbers.map(|cell| cell.parse::<usize>().ok()).collect();
    let counts_from = |first| numbers.iter().zip(first..).all(|(&n, index)| n == Some(index));
    numbers.len() >= 3 && (counts_from(0) || (counts_from(1) && numbers.len() < row.len()))
}

fn resembles_data(rows: &[Row], shape: &Shape) -> bool {
    let (first, fit) = (&rows[0], shape.fit(&rows[0]));
    let is_repeated = |(at, cell): (usize, &str)| {
        rows[1..].iter().any(|row| row.cell(at) == cell && !row.cells().eq(first.cells()))
    };
    if fit.labels == 0 && fit.values == 0 {
        return first.filled().any(is_repeated);
    }
    let years: Vec<u32> = first.cells().filter_map(|cell| cell.parse().ok()).collect();
    let is_run = years.len() > 1 && years.windows(2).all(|pair| pair[0].abs_diff(pair[1]) == 1);
    fit.values > 0 && !is_run
}

/// Whether a sparse row above the header is needed to name its columns or tell them apart.
fn holds_groups(above: &Row, header: &Row) -> bool {
    let names_a_gap = above.filled().any(|(at, _)| at > 0 && header.cell(at).is_empty());
    let spans_header = header.gap == 0 && above.extent() > 1 && above.len() >= header.extent();
    spans_header && (has_repeats(header.cells()) || names_a_gap)
}

/// A word that turns up again in its column is a stray value, and no label.
fn recurs(row: &Row, below: &[Row], shape: &Shape) -> bool {
    let is_label = |&(at, cell): &(usize, &str)| shape.is_typed(at) && Cell::of(cell).is_text();
    let data = || below.iter().filter(|other| !other.cells().eq(row.cells()));
    row.filled().filter(is_label).any(|(at, cell)| data().any(|other| other.cell(at) == cell))
}
