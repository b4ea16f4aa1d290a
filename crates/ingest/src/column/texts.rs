//! Builds a text column: as codes into a list of its values while those repeat and are short, and
//! otherwise in full.

use std::sync::Arc;

use arrow_array::builder::{ArrayBuilder, StringBuilder, UInt32Builder};
use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, DictionaryArray, StringArray, UInt32Array};

use super::chunks::{Chunks, take_figures};
use super::vocabulary::Vocabulary;
use crate::limits::FREE_CODES;

/// The columns of a table share this many codes, which bounds the memory that finding them takes.
const CODES_IN_TABLE: usize = 1 << 23;
/// Where the rows are not kept, codes only spare a repeated word its reading.
const CODES_OF_DROPPED: usize = 1 << 14;

#[derive(Default)]
pub struct Texts {
    most_codes: usize,
    closed_rows: usize,
    open: Open,
    closed: Chunks,
}

enum Open {
    Coded(Vocabulary, UInt32Builder),
    Full(StringBuilder),
}

impl Default for Open {
    fn default() -> Self {
        Self::Coded(Vocabulary::default(), UInt32Builder::with_capacity(0))
    }
}

impl Texts {
    pub fn new(table_width: usize) -> Self {
        Self { most_codes: CODES_IN_TABLE / table_width.max(1), ..Self::default() }
    }

    /// Takes a cell that repeats an earlier word, and so needs no reading. Gives whether it did.
    #[inline]
    pub fn push_repeat(&mut self, text: &str) -> bool {
        let Open::Coded(vocabulary, codes) = &mut self.open else { return false };
        let known = vocabulary.find(text).filter(|entry| entry.is_word);
        known.map(|entry| codes.append_value(entry.code)).is_some()
    }

    #[inline]
    pub fn push(&mut self, text: Option<&str>, is_word: bool) {
        match (&mut self.open, text) {
            (Open::Full(values), text) => values.append_option(text),
            (Open::Coded(_, codes), None) => codes.append_null(),
            (Open::Coded(vocabulary, codes), Some(text)) => {
                // Past the free codes, one row in ten must repeat a value.
                let earned = FREE_CODES.max((self.closed_rows + codes.len()) / 10 * 9);
                match vocabulary.code(text, is_word, self.most_codes.min(earned)) {
                    Some(code) => codes.append_value(code),
                    None => self.write_out(text),
                }
            }
        }
    }

    /// Gives up the codes, for a `next` text that can have none.
    #[cold]
    fn write_out(&mut self, next: &str) {
        let mut full = StringBuilder::new();
        let Open::Coded(vocabulary, codes) = &mut self.open else { return };
        let values = std::mem::take(vocabulary).into_values();
        let value = |code: Option<u32>| Some(values.as_string::<i32>().value(code? as usize));
        for chunk in std::mem::take(&mut self.closed).arrays {
            let codes: &UInt32Array = chunk.as_primitive();
            self.closed.push(codes.iter().map(value).collect::<StringArray>());
        }
        full.extend(codes.finish().iter().map(value));
        full.append_value(next);
        self.open = Open::Full(full);
    }

    pub fn close_chunk(&mut self) {
        match &mut self.open {
            Open::Coded(_, codes) => {
                self.closed_rows += codes.len();
                self.closed.push(take_figures(codes));
            }
            Open::Full(values) => {
                let next =
                    StringBuilder::with_capacity(values.len(), values.values_slice().len() / 8 * 9);
                self.closed.push(std::mem::replace(values, next).finish());
            }
        }
    }

    pub fn drop_chunks(&mut self) {
        self.most_codes = self.most_codes.min(CODES_OF_DROPPED);
        self.closed = Chunks::default();
    }

    pub fn bytes(&self) -> u64 {
        match &self.open {
            Open::Coded(vocabulary, _) => self.closed.bytes + vocabulary.bytes() as u64,
            Open::Full(_) => self.closed.bytes,
        }
    }

    /// The closed chunks. Coded ones share one list of values.
    pub fn finish(self) -> Vec<ArrayRef> {
        let Open::Coded(vocabulary, _) = self.open else { return self.closed.arrays };
        let values = vocabulary.into_values();
        let coded = |chunk: ArrayRef| -> ArrayRef {
            let codes: &UInt32Array = chunk.as_primitive();
            Arc::new(DictionaryArray::new(codes.clone(), values.clone()))
        };
        self.closed.arrays.into_iter().map(coded).collect()
    }
}
