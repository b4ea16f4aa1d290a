//! The different values of a column.
//!
//! Each loop over a chunk is a function that is not inlined, since a browser optimises a WASM
//! function only between its calls.

use asktab_protocol::ColumnStats;
use datafusion::common::{HashMap, HashSet};

/// Counting stops past this many different values, which also bounds the value index.
pub(crate) const MAX_DISTINCT: usize = 200_000;
/// A column with this many values is given room for all at once, and is never rehashed again.
const MANY_DISTINCT: usize = 1 << 14;
const MOST_SLOT_BITS: u32 = 13;

fn stats(distinct: usize, unique: bool) -> ColumnStats {
    let distinct = (distinct <= MAX_DISTINCT).then_some(distinct as u64);
    ColumnStats { distinct, unique, ..ColumnStats::default() }
}

/// How often each text occurs.
pub(crate) struct Counts<'a> {
    pub values: Vec<(&'a str, u64)>,
}

impl<'a> Counts<'a> {
    pub fn of(mut chunks: impl Iterator<Item = impl Iterator<Item = Option<&'a str>>>) -> Self {
        let mut counts = HashMap::new();
        chunks.try_for_each(|chunk| take_texts(&mut counts, chunk));
        Self { values: counts.into_iter().collect() }
    }

    pub fn texts(&self) -> impl ExactSizeIterator<Item = &'a str> + Clone {
        self.values.iter().map(|it| it.0)
    }

    pub fn stats(&self) -> ColumnStats {
        stats(self.values.len(), self.values.iter().all(|it| it.1 == 1))
    }
}

#[inline(never)]
fn take_texts<'a>(
    counts: &mut HashMap<&'a str, u64>,
    texts: impl Iterator<Item = Option<&'a str>>,
) -> Option<()> {
    texts.flatten().try_for_each(|text| {
        *counts.entry(text).or_insert(0) += 1;
        if counts.len() == MANY_DISTINCT {
            counts.reserve(MAX_DISTINCT - MANY_DISTINCT + 1);
        }
        (counts.len() <= MAX_DISTINCT).then_some(())
    })
}

/// Whether figures repeat, and how many differ. They are given by their bits.
pub(crate) fn count_figures(
    mut chunks: impl Iterator<Item = impl Iterator<Item = u64>>,
    rows: usize,
) -> ColumnStats {
    let slots = (4 * rows.min(1 << MOST_SLOT_BITS)).next_power_of_two().min(1 << MOST_SLOT_BITS);
    let mut figures = Figures { met: HashSet::new(), recent: vec![None; slots], unique: true };
    chunks.try_for_each(|chunk| figures.take(chunk));
    stats(figures.met.len(), figures.unique)
}

struct Figures {
    met: HashSet<u64>,
    /// Finds most repeats at a fraction of the set's cost.
    recent: Vec<Option<u64>>,
    unique: bool,
}

impl Figures {
    #[inline(never)]
    fn take(&mut self, mut figures: impl Iterator<Item = u64>) -> Option<()> {
        let mask = self.recent.len() - 1;
        figures.try_for_each(|bits| {
            let slot = (bits.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - MOST_SLOT_BITS)) as usize;
            if self.recent[slot & mask].replace(bits) == Some(bits) || !self.met.insert(bits) {
                self.unique = false;
            } else if self.met.len() == MANY_DISTINCT {
                self.met.reserve(MAX_DISTINCT - MANY_DISTINCT + 1);
            }
            (self.met.len() <= MAX_DISTINCT).then_some(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_that_share_slots_are_counted_once_each() {
        let count = |rows: u64, period: u64| {
            let figures: Vec<u64> = (0..rows).map(|at| at % period * 7_919).collect();
            let found = count_figures(figures.chunks(999).map(|it| it.iter().copied()), 100);
            (found.distinct, found.unique)
        };
        assert_eq!(count(60_000, 20_011), (Some(20_011), false));
        assert_eq!(count(200_000, 200_000), (Some(200_000), true));
        assert_eq!(count(200_001, 200_001), (None, true));
        assert_eq!(count(0, 1), (Some(0), true));
    }
}
