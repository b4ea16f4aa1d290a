//! The rows that were left out or are in doubt, and the notes on them.

use super::Orders;
use crate::limits::MOST_LABELLED_ROWS;
use crate::notes::{Examples, counted, quote_row};
use crate::row::Row;

#[derive(Default)]
pub struct Report {
    /// The totals row of the whole table, whose figures the notes compare with the sums.
    pub grand_total: Option<Row>,
    /// Whether the first row was left out as a total, and turned out not to be one.
    pub lost_first_row: bool,
    /// Each heading, with the number of rows above it.
    pub sections: Vec<(u64, String)>,
    pub orders: Orders,
    /// The totals that were left out, where the table's rows are copied too.
    pub total_rows: Vec<Row>,
    pub(super) other_headers: Examples,
    pub(super) headings: Examples,
    pub(super) totals: Examples,
    pub(super) kept_totals: Examples,
    pub(super) breakdowns: Examples,
    pub(super) restated: Examples,
    pub(super) footnotes: Examples,
    pub(super) repeated_headers: Examples,
    pub(super) short: Examples,
    pub(super) long: Examples,
    pub(super) empty_rows: u64,
    /// Its header, and how many rows it has with that.
    pub(super) second_table: Option<(Row, u64)>,
    /// Where that starts, with its title, if it has rows.
    pub next_table: Option<u64>,
}

impl Report {
    pub(super) fn add_heading(&mut self, rows_above: u64, row: &Row) {
        self.headings.add_row(row);
        if self.headings.count <= MOST_LABELLED_ROWS as u64 {
            self.sections.push((rows_above, row.cell(0).to_owned()));
        }
    }

    pub fn has_subtotals(&self) -> bool {
        self.totals.count > 1
    }

    pub fn repeats_header(&self) -> bool {
        self.repeated_headers.count > 0
    }

    pub fn notes(&self) -> Vec<String> {
        let listed = [
            (&self.totals, "Totals rows were left out, so that nothing counts twice"),
            (
                &self.kept_totals,
                "Rows that are named like totals but do not add up the rows above were kept, \
                 so sums may count some values twice",
            ),
            (&self.breakdowns, "Sums may count twice the rows that break down another row"),
            (&self.restated, "Rows that split the total another way were left out"),
            (&self.headings, "Lines that hold only a heading are no rows of the table"),
            (&self.footnotes, "Lines below the table were left out"),
            (&self.repeated_headers, "Repeats of the header were left out"),
            (&self.other_headers, "The columns under a later header were matched by name"),
            (&self.short, "Rows with too few cells may be cut off, and were filled with blanks"),
            (
                &self.long,
                "Rows with too many cells were given extra columns; if a cell holds the \
                 separator without quotation marks, the cells after it are in the wrong columns",
            ),
        ];
        let mut notes: Vec<_> = listed.iter().filter_map(|(rows, what)| rows.note(what)).collect();
        if self.empty_rows > 0 {
            notes.push(format!(
                "Skipped {} inside the table.",
                counted(self.empty_rows, "empty row")
            ));
        }
        if let Some((header, _)) = self.second_table.as_ref().filter(|_| self.next_table.is_some())
        {
            notes.push(format!(
                "Line {} starts another table, {}, which is no part of this one.",
                header.line,
                quote_row(header)
            ));
        } else if let Some((header, rows)) = &self.second_table {
            notes.push(format!(
                "Line {} starts another table or a note, {}, which was left out ({}). \
                 Save it as a file of its own to use it.",
                header.line,
                quote_row(header),
                counted(*rows, "line")
            ));
        }
        notes
    }
}
