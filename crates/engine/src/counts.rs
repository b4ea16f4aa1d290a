//! How often each value of a column occurs.

use std::hash::Hash;

use asktab_protocol::ColumnStats;
use datafusion::common::HashMap;

/// Counting stops past this many different values, which also bounds the value index.
const MAX_DISTINCT: usize = 200_000;
/// A column with this many values is given room for all at once, and is never rehashed again.
const MANY_DISTINCT: usize = 1 << 14;
const MOST_SLOT_BITS: u32 = 13;

/// Equal only for equal values, and far cheaper to compare than text is in WASM.
type Print = (u64, u64, u8);

pub(crate) trait Countable: Copy + Hash + Eq {
    fn print(self) -> Option<Print>;
}

impl Countable for u64 {
    fn print(self) -> Option<Print> {
        Some((self, 0, 0))
    }
}

impl Countable for &str {
    /// Up to 16 bytes, the two ends and the length are the whole text.
    #[inline]
    fn print(self) -> Option<Print> {
        let bytes = self.as_bytes();
        let (head, tail) = match bytes.len() {
            17.. => return None,
            8.. => (
                u64::from_le_bytes(*bytes.first_chunk()?),
                u64::from_le_bytes(*bytes.last_chunk()?),
            ),
            4.. => (
                u32::from_le_bytes(*bytes.first_chunk()?).into(),
                u32::from_le_bytes(*bytes.last_chunk()?).into(),
            ),
            _ => (bytes.iter().fold(0, |all, byte| all << 8 | u64::from(*byte)), 0),
        };
        Some((head, tail, bytes.len() as u8))
    }
}

pub(crate) struct Counts<T> {
    pub values: HashMap<T, u64>,
    complete: bool,
}

impl<T: Countable> Counts<T> {
    /// Takes the items a chunk at a time, which keeps the inner loop plain.
    pub fn of(chunks: impl Iterator<Item = impl Iterator<Item = Option<T>>>) -> Self {
        let mut counts = Self { values: HashMap::new(), complete: true };
        // Repeats of a recent value are tallied here, and reach the map when its slot is taken.
        let mut recent = Vec::new();
        for chunk in chunks {
            if recent.is_empty() {
                let slots = (4 * chunk.size_hint().0).clamp(1, 1 << MOST_SLOT_BITS);
                recent.resize(slots.next_power_of_two(), None);
            }
            counts.take(chunk, &mut recent);
            if !counts.complete {
                break;
            }
        }
        for (_, item, repeats) in recent.into_iter().flatten() {
            counts.add(item, repeats);
        }
        counts
    }

    /// Not inlined, since a browser optimises a WASM function only between its calls.
    #[inline(never)]
    fn take(
        &mut self,
        items: impl Iterator<Item = Option<T>>,
        recent: &mut [Option<(Print, T, u64)>],
    ) {
        let mask = recent.len() - 1;
        for item in items.flatten() {
            if let Some(print) = item.print().filter(|_| self.values.len() < MANY_DISTINCT) {
                match &mut recent[slot(print) & mask] {
                    Some((held, _, repeats)) if *held == print => {
                        *repeats += 1;
                        continue;
                    }
                    place => {
                        if let Some((_, old, repeats @ 1..)) = place.replace((print, item, 0)) {
                            self.add(old, repeats);
                        }
                    }
                }
            }
            self.add(item, 1);
            if self.values.len() > MAX_DISTINCT {
                self.complete = false;
                return;
            }
        }
    }

    fn add(&mut self, item: T, count: u64) {
        *self.values.entry(item).or_insert(0) += count;
        if self.values.len() == MANY_DISTINCT {
            self.values.reserve(MAX_DISTINCT - MANY_DISTINCT + 1);
        }
    }

    pub fn stats(&self) -> ColumnStats {
        ColumnStats {
            distinct: self.complete.then_some(self.values.len() as u64),
            unique: self.values.values().all(|count| *count == 1),
            ..ColumnStats::default()
        }
    }
}

fn slot((head, tail, _): Print) -> usize {
    const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
    let mixed = (head.wrapping_mul(GOLDEN) ^ tail.rotate_left(32)).wrapping_mul(GOLDEN);
    (mixed >> (64 - MOST_SLOT_BITS)) as usize
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn counts_agree_with_a_plain_map() {
        // Texts of every length that differ in one place, and enough of them to share slots.
        let text =
            |at: usize| format!("{}{}{}", "a".repeat(at % 11), at * at % 7919, "a".repeat(at % 7));
        let texts: Vec<_> =
            (0..60_000).map(|at| text(at % 20_011)).chain(["".into(), "\0".into()]).collect();
        for size in [5, 8192] {
            let mut expected = BTreeMap::new();
            texts.iter().for_each(|it| *expected.entry(it.as_str()).or_insert(0) += 1);
            let counts =
                Counts::of(texts.chunks(size).map(|it| it.iter().map(|it| Some(it.as_str()))));
            assert_eq!(counts.values.into_iter().collect::<BTreeMap<_, u64>>(), expected);
        }
    }
}
