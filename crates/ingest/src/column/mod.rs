//! Types columns and builds their arrays in the same reading.
//!
//! Arrays are built in formats guessed beforehand, while evidence is gathered from every cell. The
//! arrays are good only if the evidence then chooses the same formats.

mod builder;
mod chosen;
mod chunks;
mod dates;
mod evidence;
mod format;
pub mod hint;
mod period;
mod texts;
mod vocabulary;

use std::collections::BTreeMap;
use std::ops::Range;

use asktab_protocol::TypeChoice;

pub use self::builder::Builder;
pub use self::evidence::Evidence;
use self::format::Locale;
pub use self::format::{Choice, Format, Source};
pub use self::texts::Texts;
use crate::batch::Batch;
use crate::body::Sums;
use crate::layout::Layout;
use crate::limits::MIB;
use crate::row::Row;
use crate::survey::Trail;

const BATCH_ROWS: usize = 8192;
const BATCH_CELLS: usize = 1 << 20;
const BATCH_TEXT_BYTES: usize = 16 * MIB;
/// As many as stay in the processor's nearest cache.
pub const CACHED_ROWS: usize = 64;

pub struct Columns {
    /// It grows past the builders when a row is longer than any before.
    pub evidence: Vec<Evidence>,
    pub builders: Vec<Builder>,
    /// Gets each row, if it is there.
    pub copies: Option<Vec<Row>>,
    /// If it is there, it gets each row's line, and only the last batch is kept.
    pub trail: Option<Trail>,
    rows: u64,
    batch_rows: usize,
    open_rows: usize,
    open_bytes: usize,
    stored_bytes: u64,
}

impl Columns {
    /// With no formats, it gathers evidence only.
    pub fn new(width: usize, formats: &[Format]) -> Self {
        Self {
            evidence: vec![Evidence::default(); width.max(formats.len())],
            builders: formats.iter().map(|format| Builder::new(*format, formats.len())).collect(),
            copies: None,
            trail: None,
            rows: 0,
            batch_rows: BATCH_ROWS.min(BATCH_CELLS.div_ceil(formats.len().max(1))),
            open_rows: 0,
            open_bytes: 0,
            stored_bytes: 0,
        }
    }

    pub fn push(&mut self, row: &Row) {
        if row.len() > self.evidence.len() {
            self.evidence.resize_with(row.extent().max(self.evidence.len()), Evidence::default);
        }
        let (built, unbuilt) = self.evidence.split_at_mut(self.builders.len());
        for (at, (evidence, builder)) in built.iter_mut().zip(&mut self.builders).enumerate() {
            push_cell(evidence, builder, row.cell(at), row.line, row.is_number(at));
        }
        // One very long row must not slow down every row after it.
        for (at, evidence) in (built.len()..row.len()).zip(unbuilt) {
            evidence.observe(row.cell(at), row.line, row.is_number(at));
        }
        if let Some(copies) = &mut self.copies {
            copies.push(row.clone());
        }
        if let Some(trail) = &mut self.trail {
            trail.keep(row.follows, row.line..=row.line);
        }
        self.count(1, row.bytes());
    }

    /// Whether rows of this width may come by `push_rows` or `push_batch`.
    pub fn takes(&self, width: usize) -> bool {
        self.copies.is_none() && self.builders.len() == width
    }

    pub fn push_rows(&mut self, mut rows: &[Row]) {
        while !rows.is_empty() {
            let room = CACHED_ROWS.min(self.batch_rows - self.open_rows);
            let part = rows.split_off(..rows.len().min(room)).unwrap_or_default();
            let columns = self.evidence.iter_mut().zip(&mut self.builders);
            for (at, (evidence, builder)) in columns.enumerate() {
                push_column(evidence, builder, part, at);
            }
            if let Some(trail) = &mut self.trail {
                part.iter().for_each(|row| trail.keep(row.follows, row.line..=row.line));
            }
            self.count(part.len(), part.iter().map(Row::bytes).sum());
        }
    }

    pub fn push_batch(&mut self, batch: &Batch, mut rows: Range<usize>) {
        let mut buffer = String::new();
        while !rows.is_empty() {
            let part = rows.start..rows.end.min(rows.start + self.batch_rows - self.open_rows);
            let columns =
                self.evidence.iter_mut().zip(&mut self.builders).zip(batch.columns.iter());
            for ((evidence, builder), cells) in columns {
                for (at, line) in part.clone().zip(batch.line(part.start)..) {
                    if let Some(cell) = cells.value(at)
                        && builder.push_stored(&cell, line)
                    {
                        evidence.observe_stored(&cell, line);
                    } else {
                        let text = cells.text(at, &mut buffer);
                        push_cell(evidence, builder, text, line, cells.are_numbers);
                    }
                }
            }
            if let Some(trail) = &mut self.trail {
                let first = batch.line(part.start);
                trail.keep(first - 1, first..=batch.line(part.end - 1));
            }
            self.count(part.len(), batch.columns.iter().map(|it| it.bytes(&part)).sum());
            rows.start = part.end;
        }
    }

    #[inline]
    fn count(&mut self, rows: usize, bytes: usize) {
        self.rows += rows as u64;
        self.open_rows += rows;
        self.open_bytes += bytes;
        if self.open_rows == self.batch_rows || self.open_bytes >= BATCH_TEXT_BYTES {
            self.close_batch();
        }
    }

    pub fn close_batch(&mut self) {
        if self.open_rows > 0 {
            if self.trail.is_some() {
                self.builders.iter_mut().for_each(Builder::drop_chunks);
            }
            self.builders.iter_mut().for_each(Builder::close_chunk);
            self.stored_bytes = self.builders.iter().map(Builder::bytes).sum();
        }
        (self.open_rows, self.open_bytes) = (0, 0);
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    pub fn stored_bytes(&self) -> u64 {
        self.stored_bytes
    }

    pub fn sums(&self) -> Sums {
        let sums = |(at, evidence): (usize, &Evidence)| {
            let hours = self.builders.get(at).and_then(|builder| builder.hours);
            hours.map_or(evidence.numbers.sums, |hours| [hours; 2])
        };
        Sums { rows: self.rows, columns: self.evidence.iter().enumerate().map(sums).collect() }
    }

    pub fn choose(
        &self,
        layout: &Layout,
        source: &Source,
        types: &BTreeMap<usize, TypeChoice>,
    ) -> Vec<Choice> {
        let locale = Locale::of(&self.evidence, layout, source.suggests_decimal_comma);
        let choose = |(at, evidence)| match types.get(&at) {
            Some(chosen) => chosen::apply(*chosen, layout.name(at), evidence, source),
            None => format::choose(layout.name(at), evidence, &locale, source),
        };
        self.evidence.iter().enumerate().map(choose).collect()
    }
}

/// Within one column, the processor looks up several texts at once. It is not inlined, since a
/// browser optimises a function only for its later calls.
#[inline(never)]
fn push_column(evidence: &mut Evidence, builder: &mut Builder, rows: &[Row], at: usize) {
    for row in rows {
        push_cell(evidence, builder, row.cell(at), row.line, row.is_number(at));
    }
}

#[inline(always)]
fn push_cell(
    evidence: &mut Evidence,
    builder: &mut Builder,
    text: &str,
    line: u64,
    is_number: bool,
) {
    if builder.push_repeat(text) {
        evidence.observe_repeat(text, line);
    } else if builder.takes_numbers()
        && let Some(number) = evidence.observe_plain(text, line, is_number)
    {
        builder.push_number(&number, text, line);
    } else {
        let cell = evidence.observe(text, line, is_number);
        builder.push(&cell, text, line);
    }
}
