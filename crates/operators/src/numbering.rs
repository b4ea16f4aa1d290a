//! Numbers different keys from 0, in the order in which they first come.

use datafusion::arrow::array::Array;
use datafusion::common::HashMap;

use crate::ordinals::ordinals;

const EMPTY: u32 = u32::MAX;
/// The array may have this many slots, and more for each row, up to the most.
const FREE_SLOTS: usize = 1 << 16;
const SLOTS_FOR_ROW: usize = 16;
const MOST_SLOTS: usize = 1 << 23;

/// Keys that lie close together index an array, and any others are hashed.
#[derive(Default)]
pub(crate) struct Numbering {
    first: i64,
    slots: Vec<u32>,
    far: HashMap<i64, u32>,
    blank: Option<u32>,
    /// By their numbers.
    keys: Vec<i64>,
    rows: usize,
}

impl Numbering {
    pub fn count(&self) -> usize {
        self.keys.len()
    }

    pub fn bytes(&self) -> usize {
        4 * self.slots.capacity() + 8 * self.keys.capacity() + self.far.allocation_size()
    }

    /// Blanks share one number.
    pub fn number(&mut self, column: &dyn Array) -> Vec<usize> {
        let keys = ordinals(column);
        let Some(nulls) = column.nulls().filter(|it| it.null_count() > 0) else {
            return self.number_keys(&keys);
        };
        self.rows += keys.len();
        let number = |(key, is_filled): (&i64, bool)| match is_filled {
            true => self.number_key(*key),
            false => self.number_blank(),
        };
        keys.iter().zip(nulls).map(number).collect()
    }

    fn number_keys(&mut self, keys: &[i64]) -> Vec<usize> {
        self.rows += keys.len();
        keys.iter().map(|key| self.number_key(*key)).collect()
    }

    #[inline(always)]
    pub fn find(&self, key: i64) -> Option<u32> {
        match self.place(key).map(|at| self.slots[at]) {
            Some(number) if number != EMPTY => Some(number),
            _ if self.far.is_empty() => None,
            _ => self.far.get(&key).copied(),
        }
    }

    #[inline(always)]
    fn place(&self, key: i64) -> Option<usize> {
        let place = key.wrapping_sub(self.first) as u64;
        (place < self.slots.len() as u64).then_some(place as usize)
    }

    #[inline(always)]
    fn number_key(&mut self, key: i64) -> usize {
        match self.place(key).map(|at| self.slots[at]) {
            Some(number) if number != EMPTY => number as usize,
            _ => self.number_unplaced(key) as usize,
        }
    }

    fn number_blank(&mut self) -> usize {
        if self.blank.is_none() {
            self.blank = Some(self.keys.len() as u32);
            self.keys.push(0);
        }
        self.blank.unwrap_or_default() as usize
    }

    #[inline(never)]
    fn number_unplaced(&mut self, key: i64) -> u32 {
        let next = self.keys.len() as u32;
        let number = match self.place(key).or_else(|| self.reach(key)) {
            // It may have been hashed before the array reached it.
            Some(at) => {
                self.slots[at] = self.find(key).unwrap_or(next);
                self.slots[at]
            }
            None => *self.far.entry(key).or_insert(next),
        };
        if number == next {
            self.keys.push(key);
        }
        number
    }

    /// Grows the array to take in `key`, if it may. It at least doubles, so that growth stays linear.
    fn reach(&mut self, key: i64) -> Option<usize> {
        let length = self.slots.len();
        if length == 0 {
            self.first = key;
        }
        let is_before = key < self.first;
        let lacking = match is_before {
            true => self.first.abs_diff(key),
            false => self.first.abs_diff(key) - length.saturating_sub(1) as u64,
        };
        let more = usize::try_from(lacking).ok()?.max(length).max(1);
        let most = FREE_SLOTS.saturating_add(self.rows.saturating_mul(SLOTS_FOR_ROW));
        length.checked_add(more).filter(|it| *it <= most.min(MOST_SLOTS))?;
        if is_before {
            self.first = self.first.checked_sub(more as i64)?;
        }
        self.slots.resize(length + more, EMPTY);
        if is_before {
            self.slots.rotate_right(more);
        }
        self.place(key)
    }
}

/// Numbers pairs of numbers, each as one key with the second in its low bits.
#[derive(Default)]
pub(crate) struct Pairs {
    pub numbering: Numbering,
    bits: u32,
}

impl Pairs {
    /// Each of `seconds` is below `count`.
    pub fn number(&mut self, firsts: &[usize], seconds: &[usize], count: usize) -> Vec<usize> {
        let (old, bits) = (self.bits, count.next_power_of_two().ilog2());
        if bits > old {
            let Numbering { keys, rows, .. } = std::mem::take(&mut self.numbering);
            let widen = |key: &i64| (key >> old) << bits | key & ((1 << old) - 1);
            self.numbering.rows = rows - keys.len();
            self.numbering.number_keys(&Vec::from_iter(keys.iter().map(widen)));
            self.bits = bits;
        }
        let key = |(first, second): (&usize, &usize)| (*first as i64) << bits | *second as i64;
        self.numbering.number_keys(&Vec::from_iter(firsts.iter().zip(seconds).map(key)))
    }
}

#[cfg(test)]
mod tests {
    use datafusion::arrow::array::Int64Array;

    use super::*;

    fn in_order_of_coming<T: PartialEq>(keys: &[T]) -> Vec<usize> {
        let mut met = Vec::new();
        let number = |key| {
            met.iter().position(|it| *it == key).unwrap_or_else(|| {
                met.push(key);
                met.len() - 1
            })
        };
        keys.iter().map(number).collect()
    }

    #[test]
    fn a_key_keeps_its_number_when_the_array_grows_to_reach_it() {
        let far = [90_000, -70_000, i64::MAX, i64::MIN, 1 << 40].map(Some);
        let near = (0..9_000).map(|at| (at % 11 > 0).then_some(at * 7_919 % 600 - 300));
        let keys =
            Vec::from_iter([Some(0)].into_iter().chain(far).chain(near).chain(far).chain(far));
        for keys in [keys.clone(), keys.into_iter().rev().skip(1).collect()] {
            let mut numbering = Numbering::default();
            let numbers =
                keys.chunks(50).flat_map(|it| numbering.number(&Int64Array::from_iter(it)));
            assert_eq!(Vec::from_iter(numbers), in_order_of_coming(&keys));
        }
    }

    #[test]
    fn a_pair_keeps_its_number_when_its_second_needs_more_bits() {
        let all = Vec::from_iter((0..3_000).map(|at| (at % 7, at * 31 % (1 + at / 20))));
        let (mut pairs, mut count) = (Pairs::default(), 0);
        let numbers = all.chunks(40).flat_map(|some| {
            let (firsts, seconds): (Vec<_>, Vec<_>) = some.iter().copied().unzip();
            count = seconds.iter().fold(count, |count, it| count.max(it + 1));
            pairs.number(&firsts, &seconds, count)
        });
        assert_eq!(Vec::from_iter(numbers), in_order_of_coming(&all));
    }
}
