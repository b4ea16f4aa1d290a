//! Types columns and builds their arrays in the same reading.
//!
//! Arrays are built in formats guessed beforehand, while evidence is gathered from every cell. The
//! arrays are good only if the evidence then chooses the same formats.

mod builder;
mod chosen;
mod evidence;
mod format;
pub mod hint;

use std::collections::BTreeMap;

use arrow_array::ArrayRef;
use asktab_protocol::TypeChoice;

pub use self::builder::Builder;
pub use self::evidence::Evidence;
use self::format::Locale;
pub use self::format::{Choice, Format};
use crate::body::Sums;
use crate::layout::Layout;
use crate::limits::MIB;
use crate::row::Row;

const BATCH_ROWS: usize = 8192;
const BATCH_CELLS: usize = 1 << 20;
const BATCH_TEXT_BYTES: usize = 16 * MIB;

pub struct Columns {
    /// It grows past the builders when a row is longer than any before.
    pub evidence: Vec<Evidence>,
    pub builders: Vec<Builder>,
    /// Each has one array for each builder.
    pub batches: Vec<Vec<ArrayRef>>,
    rows: u64,
    open_rows: usize,
    open_bytes: usize,
    stored_bytes: u64,
}

impl Columns {
    /// With no formats, it gathers evidence only.
    pub fn new(width: usize, formats: &[Format]) -> Self {
        Self {
            evidence: vec![Evidence::default(); width.max(formats.len())],
            builders: formats.iter().copied().map(Builder::new).collect(),
            batches: Vec::new(),
            rows: 0,
            open_rows: 0,
            open_bytes: 0,
            stored_bytes: 0,
        }
    }

    pub fn push(&mut self, row: &Row) {
        if row.len() > self.evidence.len() {
            self.evidence.resize_with(row.extent().max(self.evidence.len()), Evidence::default);
        }
        let is_ascii = row.is_ascii();
        // One very long row must not slow down every row after it.
        let width = row.len().max(self.builders.len());
        for (at, evidence) in self.evidence.iter_mut().enumerate().take(width) {
            let text = row.cell(at);
            let cell = evidence.observe(text, row.line, row.is_number(at));
            if let Some(builder) = self.builders.get_mut(at) {
                builder.push(&cell, text, row.line, is_ascii);
            }
        }
        self.rows += 1;
        self.open_rows += 1;
        self.open_bytes += row.bytes();
        if self.open_rows == BATCH_ROWS
            || self.open_rows * self.builders.len() >= BATCH_CELLS
            || self.open_bytes >= BATCH_TEXT_BYTES
        {
            self.close_batch();
        }
    }

    pub fn close_batch(&mut self) {
        if self.open_rows > 0 {
            let arrays: Vec<_> = self.builders.iter_mut().map(Builder::take_array).collect();
            let bytes = arrays.iter().map(|array| array.get_array_memory_size() as u64);
            self.stored_bytes += bytes.sum::<u64>();
            self.batches.push(arrays);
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
        Sums { rows: self.rows, columns: self.evidence.iter().map(|it| it.numbers.sums).collect() }
    }

    pub fn choose(
        &self,
        layout: &Layout,
        suggests_decimal_comma: bool,
        types: &BTreeMap<usize, TypeChoice>,
    ) -> Vec<Choice> {
        let locale = Locale::of(&self.evidence, suggests_decimal_comma);
        let choose = |(at, evidence)| match types.get(&at) {
            Some(chosen) => chosen::apply(*chosen, evidence),
            None => format::choose(layout.name(at), evidence, &locale),
        };
        self.evidence.iter().enumerate().map(choose).collect()
    }
}
