//! Numbers that come and go, parted at a rank, as a median over a window needs them.

use std::cmp::Ordering;
use std::collections::BTreeMap;

#[derive(Debug, Clone, Copy)]
struct Number(f64);

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

#[derive(Debug, Default)]
struct Side {
    repeats: BTreeMap<Number, usize>,
    len: usize,
}

impl Side {
    fn insert(&mut self, number: Number) {
        *self.repeats.entry(number).or_default() += 1;
        self.len += 1;
    }

    fn remove(&mut self, number: Number) -> Option<Number> {
        match self.repeats.get_mut(&number)? {
            1 => drop(self.repeats.remove(&number)),
            more => *more -= 1,
        }
        self.len -= 1;
        Some(number)
    }
}

/// No number of `lower` is above one of `upper`.
#[derive(Debug, Default)]
pub(super) struct Ranked {
    lower: Side,
    upper: Side,
}

impl Ranked {
    pub fn len(&self) -> usize {
        self.lower.len + self.upper.len
    }

    fn highest_lower(&self) -> Option<Number> {
        self.lower.repeats.keys().next_back().copied()
    }

    fn lowest_upper(&self) -> Option<Number> {
        self.upper.repeats.keys().next().copied()
    }

    pub fn contains(&self, value: f64) -> bool {
        [&self.lower, &self.upper].iter().any(|it| it.repeats.contains_key(&Number(value)))
    }

    pub fn insert(&mut self, value: f64) {
        let is_lower = Some(Number(value)) <= self.highest_lower();
        if is_lower { &mut self.lower } else { &mut self.upper }.insert(Number(value));
    }

    pub fn remove(&mut self, value: f64) {
        self.lower.remove(Number(value)).or_else(|| self.upper.remove(Number(value)));
    }

    /// The number at this place from 0, and the next. It takes a step for each place that the parting moves.
    pub fn at(&mut self, place: usize) -> Option<(f64, Option<f64>)> {
        while self.lower.len > place + 1 {
            self.upper.insert(self.lower.remove(self.highest_lower()?)?);
        }
        while self.lower.len < place + 1 {
            self.lower.insert(self.upper.remove(self.lowest_upper()?)?);
        }
        Some((self.highest_lower()?.0, self.lowest_upper().map(|it| it.0)))
    }
}
