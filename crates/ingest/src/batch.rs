//! Rows that come a column at a time, as Parquet and Arrow have them.

use std::ops::Range;
use std::sync::Arc;

use crate::formats::arrays::Cells;
use crate::row::Row;

/// As far as a total's label or the end of a footnote is looked for, and one more.
const SKETCHED_COLUMNS: usize = 4;

#[derive(Clone, Default)]
pub struct Batch {
    pub columns: Arc<[Cells]>,
    /// The places in each column that belong to it.
    pub rows: Range<usize>,
    /// The line of the columns' first cells.
    pub first_line: u64,
}

impl Batch {
    pub fn line(&self, at: usize) -> u64 {
        self.first_line + at as u64
    }

    pub fn write_row(&self, at: usize, row: &mut Row) {
        row.reset(self.line(at), "");
        // An empty row ends a survey's stretch of data, since a few columns do not show that it is one.
        row.follows = row.line - 1;
        let mut buffer = String::new();
        for cells in self.columns.iter() {
            row.push_typed(cells.text(at, &mut buffer), cells.are_numbers);
        }
    }

    /// The row's first cells, with a digit for each number or date, and then a blank. Whatever sets
    /// the row apart from plain data sets this apart too.
    #[inline]
    pub fn write_sketch(&self, at: usize, row: &mut Row) {
        row.reset(self.line(at), "");
        self.columns.iter().take(SKETCHED_COLUMNS).for_each(|cells| row.push(cells.sketch(at)));
        row.pad_to(row.len() + 1);
    }

    /// The line of the first row with more text than this.
    pub fn line_longer_than(&self, bytes: usize) -> Option<u64> {
        let exceeds = |rows: Range<usize>| {
            self.columns.iter().map(|cells| cells.bytes(&rows)).sum::<usize>() > bytes
        };
        let mut rows = exceeds(self.rows.clone()).then(|| self.rows.clone())?;
        rows.find(|at| exceeds(*at..at + 1)).map(|at| self.line(at))
    }
}
