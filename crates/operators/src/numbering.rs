//! Numbers different keys from 0, in the order in which they first come.

use datafusion::arrow::array::{Array, AsArray};
use datafusion::arrow::buffer::NullBuffer;
use datafusion::arrow::datatypes::UInt32Type;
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
        let nulls = column.nulls().filter(|it| it.null_count() > 0);
        match column.as_primitive_opt::<UInt32Type>() {
            // Codes are the usual keys, and need no copy.
            Some(codes) => self.number_keys(codes.values(), nulls),
            None => self.number_keys(&ordinals(column), nulls),
        }
    }

    /// The first pass only reads, and so is tight. The second is for the keys that it did not find.
    fn number_keys<T: Copy + Into<i64>>(
        &mut self,
        keys: &[T],
        nulls: Option<&NullBuffer>,
    ) -> Vec<usize> {
        self.rows += keys.len();
        let (first, slots, mut highest) = (self.first, &self.slots[..], 0);
        let mut numbers = vec![0; keys.len()];
        for (number, key) in numbers.iter_mut().zip(keys) {
            let found = place(first, slots, (*key).into()).map_or(EMPTY, |at| slots[at]);
            (*number, highest) = (found as usize, highest.max(found));
        }
        if let Some(nulls) = nulls {
            (!nulls.inner()).set_indices().for_each(|at| numbers[at] = EMPTY as usize);
        } else if highest != EMPTY {
            return numbers;
        }
        for (at, number) in numbers.iter_mut().enumerate().filter(|it| *it.1 == EMPTY as usize) {
            *number = match nulls.is_some_and(|it| it.is_null(at)) {
                true => self.number_blank(),
                false => self.find(keys[at].into()).unwrap_or_else(|| self.add(keys[at].into())),
            } as usize;
        }
        numbers
    }

    #[inline(always)]
    pub fn find(&self, key: i64) -> Option<u32> {
        match self.place(key) {
            Some(at) => Some(self.slots[at]).filter(|it| *it != EMPTY),
            None => self.far.get(&key).copied(),
        }
    }

    #[inline(always)]
    fn place(&self, key: i64) -> Option<usize> {
        place(self.first, &self.slots, key)
    }

    fn number_blank(&mut self) -> u32 {
        *self.blank.get_or_insert_with(|| {
            self.keys.push(0);
            self.keys.len() as u32 - 1
        })
    }

    fn add(&mut self, key: i64) -> u32 {
        let number = self.keys.len() as u32;
        match self.place(key).or_else(|| self.reach(key)) {
            Some(at) => self.slots[at] = number,
            None => drop(self.far.insert(key, number)),
        }
        self.keys.push(key);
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
        let Self { first, slots, far, .. } = self;
        far.retain(|key, number| {
            place(*first, slots, *key).map(|at| slots[at] = *number).is_none()
        });
        self.place(key)
    }
}

#[inline(always)]
fn place(first: i64, slots: &[u32], key: i64) -> Option<usize> {
    let place = key.wrapping_sub(first) as u64;
    (place < slots.len() as u64).then_some(place as usize)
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
            self.numbering.number_keys(&Vec::from_iter(keys.iter().map(widen)), None);
            self.bits = bits;
        }
        let key = |(first, second): (&usize, &usize)| (*first as i64) << bits | *second as i64;
        self.numbering.number_keys(&Vec::from_iter(firsts.iter().zip(seconds).map(key)), None)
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
