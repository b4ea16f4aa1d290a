//! Finds the header among a file's first rows.

mod groups;
mod header;
pub mod names;
mod shape;
mod start;

use std::collections::HashSet;

use asktab_protocol::HeaderChoice;

use self::header::{Header, restates};
pub use self::shape::Shape;
pub use self::start::MAX_TITLE_ROWS;
use crate::cell::{Cell, unit};
use crate::notes::Examples;
use crate::row::Row;

#[derive(Debug)]
pub struct Layout {
    /// They may be empty or repeat, and rows may be longer.
    names: Vec<String>,
    units: Vec<Option<String>>,
    /// The header as the file has it, which paged exports repeat.
    pub header_rows: Vec<Row>,
    /// The row above the names, where it tells them apart.
    pub groups: Option<Row>,
    /// How many of the filled rows come before the data.
    pub rows_above: usize,
    /// How many cells a row should have.
    pub width: usize,
    pub shape: Shape,
    pub notes: Vec<String>,
}

impl Layout {
    /// `rows` are the first filled rows. There is no layout without any.
    pub fn find(rows: &[Row]) -> Option<Self> {
        rows.first()?;
        let start = start::find(rows);
        let (above, table) = rows.split_at(start);
        // The columns may change places under a later header.
        let is_reordered =
            |row: &Row| restates(&table[0], row) && !row.filled().eq(table[0].filled());
        let reordered = table.iter().skip(2).position(is_reordered);
        let table = &table[..reordered.map_or(table.len(), |at| at + 2)];
        let below_first = if table.len() > 1 { &table[1..] } else { table };
        let header = Header::read(above.last(), table, &Shape::of(below_first));
        let mut titles = Examples::default();
        for row in &above[..start - usize::from(header.takes_row_above)] {
            titles.add_row(row);
        }
        let (header_rows, data) = table.split_at(header.height);
        let mut notes = Vec::from_iter(titles.note("Lines above the table were left out"));
        notes.extend(header.notes);
        let mut names: Vec<_> = header.names.iter().map(|name| names::tidy(name)).collect();
        if lacks_row_names(header_rows, data) {
            names.insert(0, String::new());
            notes.push(
                "The header is one cell short, so each row's first cell was taken as its name."
                    .into(),
            );
        }
        let named = names.iter().rposition(|name| !name.is_empty()).map(|last| last + 1);
        Some(Self {
            width: named.unwrap_or(table[0].len()),
            names,
            units: header.units,
            header_rows: header_rows.to_vec(),
            groups: header.groups,
            rows_above: start + header.height,
            shape: Shape::of(data),
            notes,
        })
    }

    /// For a format that names its columns itself.
    pub fn named(names: &[String], rows: &[Row]) -> Self {
        Self {
            names: names.iter().map(|name| names::tidy(name)).collect(),
            units: Vec::new(),
            header_rows: Vec::new(),
            groups: None,
            rows_above: 0,
            width: names.len(),
            shape: Shape::of(rows),
            notes: Vec::new(),
        }
    }

    /// With the header where the person says. There is none if that line is not among `rows`.
    pub fn chosen(rows: &[Row], header: HeaderChoice) -> Option<Self> {
        let HeaderChoice::Line(line) = header else {
            return Some(Self { width: rows.first()?.len(), ..Self::named(&[], rows) });
        };
        let at = rows.iter().position(|row| row.line == line)?;
        let names: Vec<String> = rows[at].cells().take(rows[at].extent()).map(Into::into).collect();
        let mut titles = Examples::default();
        rows[..at].iter().for_each(|row| titles.add_row(row));
        Some(Self {
            header_rows: vec![rows[at].clone()],
            rows_above: at + 1,
            notes: Vec::from_iter(titles.note("Lines above the table were left out")),
            ..Self::named(&names, &rows[at + 1..])
        })
    }

    /// Whether the row is the header again, perhaps with columns moved, added or dropped.
    #[inline]
    pub fn is_restated_by(&self, row: &Row) -> bool {
        let Some(header) = self.header_rows.first() else { return false };
        // Among text alone, a row of data may share words with the header.
        let is_whole = || row.filled().all(|(_, cell)| header.cells().any(|name| name == cell));
        restates(header, row) && (self.shape.fit(row).is_labels() || is_whole())
    }

    /// Whether the row has other words in just the places of the groups above the names.
    pub fn is_regrouped_by(&self, row: &Row) -> bool {
        self.groups.as_ref().is_some_and(|groups| {
            groups.filled().map(|it| it.0).eq(row.filled().map(|it| it.0))
                && !groups.filled().eq(row.filled())
                && row.filled().all(|(_, cell)| Cell::of(cell).is_text())
        })
    }

    /// Empty for a column without a header.
    pub fn name(&self, column: usize) -> &str {
        self.names.get(column).map_or("", String::as_str)
    }

    /// The unit that the header gives.
    pub fn unit(&self, column: usize) -> Option<&str> {
        let below_name = self.units.get(column).and_then(Option::as_deref);
        below_name.or_else(|| unit::of_header(self.name(column)))
    }
}

/// R writes a name before each row, and nothing for it in the header.
fn lacks_row_names(header_rows: &[Row], data: &[Row]) -> bool {
    let [header] = header_rows else { return false };
    let mut seen = HashSet::new();
    let is_named = |row: &Row| row.len() == header.len() + 1 && !row.cell(0).is_empty();
    // With `id` or `name` in the header, the extra cell is more likely the last.
    let first = header.cell(0).to_lowercase();
    let names_the_first = ["id", "no", "n", "#", "№", "name", "key"].contains(&first.as_str());
    let is_numbered = |(row, number): (&Row, u64)| row.cell(0).parse() == Ok(number);
    let labels_values = |row: &Row| {
        Cell::of(row.cell(0)).is_text() && row.cells().skip(1).all(|cell| !Cell::of(cell).is_text())
    };
    data.len() > 1
        && header.len() > 2
        && !names_the_first
        && data.iter().all(|row| is_named(row) && seen.insert(row.cell(0)))
        && data.iter().any(|row| row.extent() == row.len())
        && (data.iter().zip(1..).all(is_numbered) || data.iter().all(labels_values))
}
