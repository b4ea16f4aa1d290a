//! Sorts the rows below the header into data and the rest: totals, footnotes, repeated headers.
//!
//! What a doubtful row is depends on whether data follows it, so a few are held back.

mod footnote;
mod reordered;
mod report;
mod stretches;
mod totals;

use std::collections::VecDeque;

pub use self::reordered::Orders;
pub use self::report::Report;
pub use self::totals::{Label, Sums, label as total_label, label_of as total_label_of};
use crate::cell::{Cell, UNCALCULATED};
use crate::column::Columns;
use crate::layout::Layout;
use crate::row::Row;

const MAX_HELD_ROWS: usize = 50;
const MAX_GROUPS: usize = 64;

pub struct Body<'a> {
    layout: &'a Layout,
    columns: Columns,
    held: VecDeque<Row>,
    /// Whether a first row labelled as a total is known to be data.
    keeps_leading_total: bool,
    leading_total: Option<Row>,
    /// The rows from an "Of which" under the total, until it is known whether they restate it.
    breakdown: Vec<Row>,
    /// The sums where each of the latest groups of rows began. A subtotal may cover several.
    group_starts: Vec<Sums>,
    /// The line of the title over a second table.
    second_title: Option<u64>,
    /// The first column of numbers or dates. A digit there shows at once that a row is no header.
    first_typed: usize,
    /// How many empty rows the batches so far end with.
    gap: u64,
    report: Report,
}

impl<'a> Body<'a> {
    pub fn new(layout: &'a Layout, columns: Columns, keeps_leading_total: bool) -> Self {
        Self {
            layout,
            columns,
            held: VecDeque::new(),
            keeps_leading_total,
            leading_total: None,
            breakdown: Vec::new(),
            group_starts: vec![Sums::default()],
            second_title: None,
            first_typed: layout.shape.typed().next().unwrap_or(0),
            gap: 0,
            report: Report::default(),
        }
    }

    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    pub fn push(&mut self, row: &Row) {
        if self.restates_header(row) && self.report.second_table.is_none() {
            let is_repeat = self.repeats_header(row);
            if is_repeat || !self.report.orders.is_empty() || !self.starts_second_table(row) {
                self.report.orders.start(row, self.layout);
                if !is_repeat {
                    return self.report.other_headers.add_row(row);
                }
            }
            return self.push_arranged(row);
        }
        match self.report.orders.arrange(row) {
            Some(row) => self.push_arranged(&row),
            None => self.push_arranged(row),
        }
    }

    #[inline]
    fn restates_header(&self, row: &Row) -> bool {
        !starts_with_digit(row.cell(self.first_typed)) && self.layout.is_restated_by(row)
    }

    fn push_arranged(&mut self, row: &Row) {
        if self.breakdown.is_empty() && !self.opens_breakdown(row) {
            return self.sort(row);
        }
        self.breakdown.push(row.clone());
        if self.report.grand_total.as_ref().is_some_and(|total| total.filled().eq(row.filled())) {
            self.breakdown.drain(..).for_each(|row| self.report.restated.add_row(&row));
        } else if self.breakdown.len() > MAX_HELD_ROWS {
            self.keep_breakdown();
        }
    }

    fn opens_breakdown(&mut self, row: &Row) -> bool {
        if self.held.is_empty() || !totals::starts_breakdown(row.cell(0)) {
            return false;
        }
        self.release(0);
        self.report.grand_total.is_some()
    }

    fn keep_breakdown(&mut self) {
        std::mem::take(&mut self.breakdown).iter().for_each(|row| self.sort(row));
    }

    fn sort(&mut self, row: &Row) {
        if let Some((header, rows)) = &mut self.report.second_table {
            *rows += 1;
            if has_figures(row) {
                self.report.next_table = self.second_title.or(Some(header.line));
            }
        } else if self.repeats_header(row) {
            self.report.repeated_headers.add_line(row.line);
        } else if self.starts_second_table(row) {
            self.second_title = self
                .held
                .pop_back_if(|it| it.gap > 0 && it.filled().count() == 1 && row.gap == 0)
                .map(|it| it.line);
            self.report.second_table = Some((row.clone(), 1));
        } else if self.is_doubtful(row) {
            self.release(MAX_HELD_ROWS);
            self.held.push_back(row.clone());
        } else {
            self.release(0);
            self.keep(row);
        }
    }

    pub fn finish(mut self) -> (Columns, Report) {
        self.keep_breakdown();
        let mut set_off = false;
        while let Some(row) = self.held.pop_front() {
            set_off |= row.gap > 0 && self.report.empty_rows == 0 && self.columns.rows() > 0;
            if self.is_closing_total(&row) {
                self.leave_out_total(&row);
                set_off = true;
            } else if footnote::is_possible(&row, self.layout)
                && footnote::is_footnote(&row, self.layout, set_off)
                && self.columns.rows() > 0
            {
                self.report.footnotes.add_row(&row);
                set_off = true;
            } else {
                self.sort_inner(&row);
                set_off = false;
            }
        }
        if let Some(row) = self.leading_total.take() {
            // A firm named Total would stand where the other rows have their names.
            let is_total = self.columns.sums().are_stated_by(&row, totals::label(&row))
                || (row.extent() > self.layout.width && row.cell(0).is_empty());
            self.report.lost_first_row = !is_total;
            self.leave_out_total(&row);
        }
        (self.columns, self.report)
    }

    fn repeats_header(&self, row: &Row) -> bool {
        self.layout.width > 1
            && self
                .layout
                .header_rows
                .iter()
                .any(|header| opens_alike(header, row) && header.filled().eq(row.filled()))
    }

    fn starts_second_table(&self, row: &Row) -> bool {
        if row.gap > 0 && self.columns.rows() > 0 && self.layout.is_regrouped_by(row) {
            return true;
        }
        let is_set_off = row.gap > 0 || self.held.back().is_some_and(|title| title.gap > 0);
        if !is_set_off || self.report.empty_rows > 0 || self.columns.rows() == 0 {
            return false;
        }
        let is_words = row.filled().all(|(_, cell)| Cell::of(cell).is_text());
        let labels_needed = if row.extent() == self.layout.width { 2 } else { 1 };
        is_words && row.filled().count() > 1 && self.layout.shape.fit(row).labels >= labels_needed
    }

    fn is_doubtful(&self, row: &Row) -> bool {
        let may_be_unlabelled_total = row.cell(0).is_empty() && !self.layout.name(0).is_empty();
        may_be_unlabelled_total
            || self.opens_with_stray_word(row)
            || footnote::is_possible(row, self.layout)
            || totals::label(row).is_some()
    }

    #[inline]
    fn opens_with_stray_word(&self, row: &Row) -> bool {
        self.first_typed == 0
            && !starts_with_digit(row.cell(0))
            && self.layout.shape.is_typed(0)
            && row.cells().any(str::is_empty)
            && Cell::of(row.cell(0)).is_text()
    }

    /// A total's word in place of a date is no name.
    fn is_total_among_dates(&self, row: &Row) -> bool {
        let is_label =
            |(at, cell)| self.layout.shape.holds_dates(at) && totals::label_of(cell).is_some();
        row.filled().next().is_some_and(is_label) && has_figures(row) && self.columns.rows() > 0
    }

    /// Sorts the oldest held rows, now known to stand inside the table, until `left` remain.
    fn release(&mut self, left: usize) {
        while self.held.len() > left
            && let Some(row) = self.held.pop_front()
        {
            self.sort_inner(&row);
        }
    }

    fn sort_inner(&mut self, row: &Row) {
        let Some(label) = totals::label(row) else {
            return match self.is_heading(row) {
                true => self.report.add_heading(self.columns.rows(), row),
                false if self.is_unnamed_subtotal(row) => self.leave_out_total(row),
                false => self.keep(row),
            };
        };
        let is_first = self.columns.rows() == 0 && self.leading_total.is_none();
        if is_first && label == Label::Exact && !self.keeps_leading_total {
            self.leading_total = Some(row.clone());
        } else if self.adds_up(row, Some(label)) || self.is_total_among_dates(row) {
            self.leave_out_total(row);
        } else {
            let is_suspect = label == Label::Exact || text_cells(row) == 1;
            if is_suspect && has_figures(row) {
                self.report.kept_totals.add_row(row);
            }
            self.keep(row);
        }
    }

    /// Any word in place of the date, with no other, beside the sums of the rows above.
    fn is_unnamed_subtotal(&self, row: &Row) -> bool {
        self.opens_with_stray_word(row)
            && self.layout.shape.holds_dates(0)
            && self.columns.rows() > 1
            && text_cells(row) == 1
            && (0..self.layout.width).any(|at| !self.layout.shape.is_typed(at))
            && self.adds_up(row, Some(Label::Partial))
    }

    /// Words that open a group, alone in a column of dates or numbers. A column of text can hold them, and
    /// its headings are found later.
    fn is_heading(&self, row: &Row) -> bool {
        let opens_group = row.gap > 0
            || self.group_starts.last().is_some_and(|it| it.rows == self.columns.rows());
        opens_group
            && self.layout.width > 2
            && row.extent() == 1
            && self.layout.shape.fit(row).is_labels()
            && Cell::of(row.cell(0)).is_text()
    }

    fn is_closing_total(&self, row: &Row) -> bool {
        let Some((at, first)) = row.filled().next() else { return false };
        let is_plain = text_cells(row) == 1 || self.layout.shape.is_typed(at);
        // Where Total has been an ordinary value, it is one in the last row too.
        let is_labelled = totals::label_of(first) == Some(Label::Exact)
            && self.report.kept_totals.count == 0
            && is_plain;
        let is_unlabelled = at > 0 && text_cells(row) == 0 && self.held.is_empty();
        // Whatever its word, it lacks the date or number that each row opens with.
        let lacks_key = self.layout.shape.is_typed(0)
            && (at > 0 || self.opens_with_stray_word(row))
            && text_cells(row) == 1
            && !self.held.iter().any(has_figures);
        (is_labelled && has_figures(row) && self.columns.rows() > 0)
            || ((is_unlabelled || lacks_key) && self.adds_up(row, None))
    }

    fn adds_up(&self, row: &Row, label: Option<Label>) -> bool {
        let sums = self.columns.sums();
        // Any row with words of its own may happen to repeat the figures of the one above.
        let is_repeat = self.group_starts.last().is_some_and(|it| sums.rows - it.rows == 1)
            && text_cells(row) > 1
            && label != Some(Label::Exact);
        !is_repeat && (sums.are_stated_by(row, label) || self.is_subtotal(&sums, row, label))
    }

    fn is_subtotal(&self, sums: &Sums, row: &Row, label: Option<Label>) -> bool {
        self.group_starts
            .iter()
            .rev()
            .filter(|it| it.rows > 0)
            .any(|it| sums.since(it).are_stated_by(row, label))
    }

    fn leave_out_total(&mut self, row: &Row) {
        let sums = self.columns.sums();
        self.report.grand_total =
            (!self.is_subtotal(&sums, row, totals::label(row))).then(|| row.clone());
        self.report.totals.add_row(row);
        if self.columns.copies.is_some() {
            self.report.total_rows.push(row.clone());
        }
        if self.group_starts.len() == MAX_GROUPS {
            self.group_starts.remove(0);
        }
        self.group_starts.push(sums);
    }

    fn keep(&mut self, row: &Row) {
        if self.columns.rows() > 0 {
            self.report.empty_rows += row.gap;
        }
        self.report.grand_total = None;
        if totals::starts_breakdown(row.cell(0)) {
            self.report.breakdowns.add_row(row);
        }
        let full_length = self.layout.header_rows.first().map_or(0, Row::len);
        if row.len() < self.layout.width {
            self.report.short.add_line(row.line);
        } else if row.len() > full_length.max(self.layout.width) && row.extent() > self.layout.width
        {
            self.report.long.add_line(row.line);
        }
        self.columns.push(row);
    }
}

/// Compares in place, which spares every row a call.
fn opens_alike(header: &Row, row: &Row) -> bool {
    header.cell(0).bytes().eq(row.cell(0).bytes())
}

#[inline]
fn starts_with_digit(cell: &str) -> bool {
    cell.as_bytes().first().is_some_and(u8::is_ascii_digit)
}

fn text_cells(row: &Row) -> usize {
    row.cells()
        .filter(|cell| Cell::of(cell).is_text() && totals::readings(cell) == [None; 2])
        .count()
}

/// A formula with no saved result stands for a figure.
fn has_figures(row: &Row) -> bool {
    row.cells().any(|cell| totals::readings(cell) != [None; 2] || cell == UNCALCULATED)
}
