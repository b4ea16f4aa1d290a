//! The different values of a text column, each with a code.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::builder::{ArrayBuilder, StringBuilder};
use hashbrown::HashTable;

use crate::limits::{MAX_CODED_BYTES, MAX_CODES};

#[derive(Default)]
pub struct Vocabulary {
    entries: HashTable<Entry>,
    values: Values,
}

struct Values(StringBuilder);

impl Default for Values {
    fn default() -> Self {
        Self(StringBuilder::with_capacity(0, 0))
    }
}

impl Values {
    fn get(&self, code: u32) -> &[u8] {
        let (offsets, at) = (self.0.offsets_slice(), code as usize);
        &self.0.values_slice()[offsets[at] as usize..offsets[at + 1] as usize]
    }
}

#[derive(Clone, Copy)]
pub struct Entry {
    ends: Ends,
    pub code: u32,
    /// Whether a cell that reads just so is plain text: no blank, figure or date.
    pub is_word: bool,
}

/// Up to 16 bytes these are the whole text, and WASM compares them far faster than it does bytes.
#[derive(Clone, Copy, PartialEq)]
#[repr(Rust, packed(2))]
struct Ends {
    head: u64,
    tail: u64,
    /// No coded text is as long as the greatest.
    length: u16,
}

impl Ends {
    #[inline]
    fn of(bytes: &[u8]) -> Self {
        let (head, tail) = if let Some((head, tail)) = bytes.first_chunk().zip(bytes.last_chunk()) {
            (u64::from_le_bytes(*head), u64::from_le_bytes(*tail))
        } else if let Some((head, tail)) = bytes.first_chunk().zip(bytes.last_chunk()) {
            (u32::from_le_bytes(*head).into(), u32::from_le_bytes(*tail).into())
        } else {
            (bytes.iter().fold(0, |all, byte| all << 8 | u64::from(*byte)), 0)
        };
        Self { head, tail, length: bytes.len().min(u16::MAX.into()) as u16 }
    }
}

/// With the ends, these cover every byte.
#[inline]
fn middle(bytes: &[u8]) -> &[[u8; 8]] {
    bytes.get(8..bytes.len().saturating_sub(1)).unwrap_or_default().as_chunks().0
}

#[inline]
fn hash(ends: Ends, bytes: &[u8]) -> u64 {
    let mix = |state: u64, word: u64| {
        let product = (state ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        product ^ (product >> 32)
    };
    let start = mix(mix(ends.length.into(), ends.head), ends.tail);
    mix(middle(bytes).iter().fold(start, |state, word| mix(state, u64::from_le_bytes(*word))), 0)
}

impl Vocabulary {
    #[inline]
    pub fn find(&self, text: &str) -> Option<&Entry> {
        let (bytes, ends) = (text.as_bytes(), Ends::of(text.as_bytes()));
        let has_middle = |entry: &Entry| {
            let mut pairs = middle(bytes).iter().zip(middle(self.values.get(entry.code)));
            pairs.all(|(a, b)| u64::from_le_bytes(*a) == u64::from_le_bytes(*b))
        };
        self.entries
            .find(hash(ends, bytes), |it| it.ends == ends && (ends.length <= 16 || has_middle(it)))
    }

    /// `None` where the text is too long, or one more than `most`.
    pub fn code(&mut self, text: &str, is_word: bool, most: usize) -> Option<u32> {
        if let Some(entry) = self.find(text) {
            return Some(entry.code);
        }
        if self.entries.len() >= most.min(MAX_CODES) || text.len() > MAX_CODED_BYTES {
            return None;
        }
        let (ends, code) = (Ends::of(text.as_bytes()), self.values.0.len() as u32);
        self.values.0.append_value(text);
        let rehash = |entry: &Entry| hash(entry.ends, self.values.get(entry.code));
        self.entries.insert_unique(
            hash(ends, text.as_bytes()),
            Entry { ends, code, is_word },
            rehash,
        );
        Some(code)
    }

    pub fn bytes(&self) -> usize {
        self.values.0.values_slice().len() + self.entries.allocation_size()
    }

    /// The values in the order of their codes.
    pub fn into_values(mut self) -> ArrayRef {
        Arc::new(self.values.0.finish())
    }
}
