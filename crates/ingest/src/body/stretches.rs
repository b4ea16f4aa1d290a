//! Hands stretches of plain data on to the columns at once, and any other row to `Body::push`.
//!
//! Neither entry is inlined into the loop over a whole file, which a browser never gets to optimise.

use std::ops::Range;

use super::{Body, totals};
use crate::batch::Batch;
use crate::row::Row;

impl Body<'_> {
    #[inline(never)]
    pub fn push_rows(&mut self, mut rows: &[Row]) {
        let (width, is_taken) = (self.layout.width, self.columns.takes(self.layout.width));
        while !rows.is_empty() {
            let is_plain = |row: &&Row| is_taken && row.len() == width && self.keeps_at_once(row);
            let (plain, rest) = rows.split_at(rows.iter().take_while(is_plain).count());
            if !plain.is_empty() {
                self.report.grand_total = None;
                self.columns.push_rows(plain);
            }
            let Some((other, rest)) = rest.split_first() else { break };
            self.push(other);
            rows = rest;
        }
    }

    /// A batch still has its empty rows.
    #[inline(never)]
    pub fn push_batch(&mut self, batch: &Batch) {
        let (mut row, mut start) = (Row::default(), batch.rows.start);
        let is_taken = self.columns.takes(batch.columns.len());
        for at in batch.rows.clone() {
            batch.write_sketch(at, &mut row);
            row.gap = self.gap;
            if is_taken && self.keeps_at_once(&row) {
                continue;
            }
            self.keep_batch(batch, start..at);
            start = at + 1;
            batch.write_row(at, &mut row);
            if row.is_empty() {
                self.gap += 1;
            } else {
                row.gap = std::mem::take(&mut self.gap);
                self.push(&row);
            }
        }
        self.keep_batch(batch, start..batch.rows.end);
    }

    /// Whether `push` would only add the row to the columns.
    #[inline]
    fn keeps_at_once(&self, row: &Row) -> bool {
        row.gap == 0
            && self.held.is_empty()
            && self.breakdown.is_empty()
            && self.report.second_table.is_none()
            && self.report.orders.is_empty()
            && !row.cell(0).is_empty()
            && !self.restates_header(row)
            && !self.repeats_header(row)
            && !self.is_doubtful(row)
            && !totals::starts_breakdown(row.cell(0))
    }

    fn keep_batch(&mut self, batch: &Batch, rows: Range<usize>) {
        if !rows.is_empty() {
            self.report.grand_total = None;
            self.columns.push_batch(batch, rows);
        }
    }
}
