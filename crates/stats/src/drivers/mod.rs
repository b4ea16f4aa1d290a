//! Finds the segment that departs most clearly from the general change between two periods.
//!
//! Every value of a dimension, and of a pair of them, is tested against all other rows, so a segment
//! that is merely large scores nothing. Several gauges are tested, since a price cut that is lost in
//! the noise of a sum is plain in the price. Of the segments that pass, the one that accounts for
//! most of its gauge's variance is taken, with a penalty for being one of many.

mod contrast;

use std::collections::HashMap;

use distrs::Normal;

pub use self::contrast::stratifiers;
use self::contrast::{Contrast, Side, contrasts};

/// The chance of naming any segment where there is only noise.
const FALSE_ALARMS: f64 = 0.012;
/// A segment must account for this much of the change, and this much of the level.
const LEAST_OF_CHANGE: f64 = 0.1;
const LEAST_OF_LEVEL: f64 = 0.004;
const PAIR_PENALTY: f64 = 3.0;

/// A figure of each row, whose mean is compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gauge {
    /// The logarithm of its amount: of its revenue where it has a cost, and of a ratio's own value.
    Size,
    /// The logarithm of its amount for one unit.
    UnitPrice,
    /// The logarithm of its cost over its revenue.
    CostShare,
    /// Its own value. This stands in for `Size` where many rows are zero or negative.
    Plain,
}

impl Gauge {
    pub const ALL: [Self; 4] = [Self::Size, Self::UnitPrice, Self::CostShare, Self::Plain];
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Moments {
    pub count: f64,
    pub sum: f64,
    pub squares: f64,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    pub rows: f64,
    /// The measure is `top`, or `top / bottom`.
    pub top: f64,
    pub bottom: f64,
    /// The revenue where the measure has a cost, and otherwise `top`.
    pub amount: f64,
    /// In the order of [`Gauge::ALL`], and empty for those that do not apply.
    pub gauges: [Moments; 4],
}

#[derive(Debug, Clone)]
pub struct Cell {
    /// A number for its value of each of the cube's dimensions.
    pub keys: Vec<u32>,
    pub is_later: bool,
    /// Every other day. Comparing these halves shows what noise alone looks like.
    pub is_odd: bool,
    pub tally: Tally,
}

/// The rows of both periods, summed by some of the dimensions.
#[derive(Debug, Clone)]
pub struct Cube {
    pub dimensions: Vec<usize>,
    pub cells: Vec<Cell>,
}

#[derive(Debug, Clone, Copy)]
pub struct Measure {
    pub is_ratio: bool,
    pub has_cost: bool,
    /// The sums of all rows in the earlier and the later period.
    pub totals: [Tally; 2],
}

#[derive(Debug, Clone, PartialEq)]
pub struct Driver {
    /// Dimensions with their values.
    pub segment: Vec<(usize, u32)>,
    /// What the measure gained, against a world where the segment had followed the rest.
    pub impact: f64,
}

impl Moments {
    fn add(&mut self, other: &Self) {
        (self.count, self.sum, self.squares) =
            (self.count + other.count, self.sum + other.sum, self.squares + other.squares);
    }
}

impl Tally {
    fn negated(&self) -> Self {
        let gauges =
            self.gauges.map(|it| Moments { count: -it.count, sum: -it.sum, squares: -it.squares });
        Self {
            rows: -self.rows,
            top: -self.top,
            bottom: -self.bottom,
            amount: -self.amount,
            gauges,
        }
    }

    fn add(&mut self, other: &Self) {
        self.rows += other.rows;
        self.top += other.top;
        self.bottom += other.bottom;
        self.amount += other.amount;
        self.gauges.iter_mut().zip(&other.gauges).for_each(|(own, other)| own.add(other));
    }
}

impl Cube {
    pub fn totals(&self) -> [Tally; 2] {
        let mut totals = [Tally::default(); 2];
        self.cells.iter().for_each(|cell| totals[usize::from(cell.is_later)].add(&cell.tally));
        totals
    }

    fn place(&self, dimension: usize) -> Option<usize> {
        self.dimensions.iter().position(|own| *own == dimension)
    }

    /// Takes out some of its rows, summed by the same dimensions.
    pub fn subtract(&mut self, part: &Self) {
        let taken: HashMap<_, _> = part
            .cells
            .iter()
            .map(|it| ((&it.keys[..], it.is_later, it.is_odd), it.tally.negated()))
            .collect();
        for cell in &mut self.cells {
            if let Some(tally) = taken.get(&(&cell.keys[..], cell.is_later, cell.is_odd)).copied() {
                cell.tally.add(&tally);
            }
        }
        self.cells.retain(|cell| cell.tally.rows > 0.0);
    }

    fn has_all(&self, dimensions: &[usize]) -> bool {
        dimensions.iter().all(|it| self.dimensions.contains(it))
    }

    /// Takes a segment's rows out, and gives whether it has the dimensions to do so.
    pub fn remove(&mut self, segment: &[(usize, u32)]) -> bool {
        let places: Option<Vec<_>> = segment
            .iter()
            .map(|(dimension, value)| Some((self.place(*dimension)?, *value)))
            .collect();
        let Some(places) = places else { return false };
        self.cells.retain(|cell| places.iter().any(|(place, value)| cell.keys[*place] != *value));
        true
    }
}

impl Measure {
    fn value(&self, top: f64, bottom: f64) -> f64 {
        if self.is_ratio { top / bottom } else { top }
    }

    pub fn change(&self) -> f64 {
        let [before, after] = self.totals.map(|it| self.value(it.top, it.bottom));
        after - before
    }

    /// `None` tests the number of rows.
    fn gauges(&self) -> Vec<Option<Gauge>> {
        let count = |gauge: Gauge| {
            self.totals.iter().map(|it| it.gauges[gauge as usize].count).sum::<f64>()
        };
        let is_positive = count(Gauge::Size) >= 0.95 * count(Gauge::Plain);
        let applies =
            |gauge: &Gauge| count(*gauge) > 0.0 && !(*gauge == Gauge::Plain && is_positive);
        [None].into_iter().chain(Gauge::ALL.into_iter().filter(applies).map(Some)).collect()
    }

    fn impact(&self, gauge: Option<Gauge>, found: &Contrast) -> f64 {
        let ([before, after], gap) = (&found.tallies, found.test.own - found.test.others);
        let gained = 1.0 - (-gap).exp();
        let (top, bottom) = match gauge {
            None => {
                let like = if after.rows >= 0.2 * before.rows { after } else { before };
                let extra = (after.rows - before.rows * found.test.others.exp()) / like.rows;
                (like.top * extra, like.bottom * extra)
            }
            Some(Gauge::Size) => {
                (after.top * gained, if self.has_cost { after.bottom * gained } else { 0.0 })
            }
            Some(Gauge::UnitPrice) => (after.amount * gained, after.bottom * gained),
            Some(Gauge::CostShare) => ((after.top - after.amount) * gained, 0.0),
            Some(Gauge::Plain) => {
                (gap * if self.is_ratio { after.bottom } else { after.rows }, 0.0)
            }
        };
        let all = &self.totals[1];
        self.value(all.top, all.bottom) - self.value(all.top - top, all.bottom - bottom)
    }

    fn matters(&self, impact: f64) -> bool {
        let level = self.value(self.totals[0].top, self.totals[0].bottom).abs();
        impact.is_finite()
            && impact.abs() >= (LEAST_OF_CHANGE * self.change().abs()).max(LEAST_OF_LEVEL * level)
    }
}

/// Each dimension and each pair that some cube has, with the first cube that has it.
fn groupings(cubes: &[Cube]) -> Vec<(&Cube, Vec<usize>)> {
    let mut found: Vec<(&Cube, Vec<usize>)> = Vec::new();
    for cube in cubes {
        for &first in &cube.dimensions {
            let pairs = cube
                .dimensions
                .iter()
                .filter(|second| first < **second)
                .map(|second| vec![first, *second]);
            for grouping in pairs.chain([vec![first]]) {
                if found.iter().all(|(_, known)| *known != grouping) {
                    found.push((cube, grouping));
                }
            }
        }
    }
    found
}

/// How much wider than theory says the scores of `placebos` are. Rows that come in clusters widen
/// them, and a table with one row for each day and segment narrows them.
fn dispersion(placebos: &[&Contrast], prior: f64, weight: f64) -> f64 {
    (placebos.iter().map(|it| it.test.score).sum::<f64>() + weight * prior)
        / (placebos.len() as f64 + weight)
}

pub fn clearest(cubes: &[Cube], measure: &Measure) -> Option<Driver> {
    let (groupings, gauges) = (groupings(cubes), measure.gauges());
    let mut best: Option<(f64, Driver)> = None;
    for &gauge in &gauges {
        let strata = gauge.map(|gauge| stratifiers(cubes, gauge)).unwrap_or_default();
        let test = |side| -> Vec<Vec<Contrast>> {
            let each = groupings.iter().map(|(first, grouping)| {
                let fullest =
                    cubes.iter().find(|cube| cube.has_all(grouping) && cube.has_all(&strata));
                contrasts(fullest.unwrap_or(first), grouping, &strata, gauge, side)
            });
            each.collect()
        };
        let (real, placebos) = (test(Side::Period), test(Side::Half));
        // One variance for all, or a pair would beat its own dimension by having finer strata.
        let variance = real.iter().flatten().map(|it| it.test.variance).fold(f64::MAX, f64::min);
        let overall = dispersion(&Vec::from_iter(placebos.iter().flatten()), 1.0, 3.0);
        for (found, placebos) in real.iter().zip(&placebos).filter(|(found, _)| !found.is_empty()) {
            let width = found[0].segment.len();
            let rivals =
                real.iter().flatten().filter(|it| it.segment.len() == width).count() * gauges.len();
            let needed = Normal::ppf(FALSE_ALARMS / 4.0 / rivals as f64, 0.0, 1.0).powi(2);
            // A few placebos often look narrow by chance, so only a clear narrowing counts.
            let trusted = |variance: f64| variance.max((variance / 0.36).min(1.0));
            let noise = trusted(dispersion(&Vec::from_iter(placebos), overall, 12.0).max(overall));
            let penalty = 2.0 * (found.len() as f64).ln() + PAIR_PENALTY * (width - 1) as f64;
            for contrast in found.iter().filter(|it| it.test.score / noise > needed) {
                // Of two values each is the other's contrast, and the one that moved is meant.
                let has_moved = contrast.test.own.abs() >= contrast.test.others.abs();
                let score = contrast.test.explained / variance / trusted(overall)
                    * if has_moved { 1.0 } else { 0.97 }
                    - penalty;
                let impact = measure.impact(gauge, contrast);
                if measure.matters(impact) && best.as_ref().is_none_or(|(top, _)| score > *top) {
                    best = Some((score, Driver { segment: contrast.segment.clone(), impact }));
                }
            }
        }
    }
    best.map(|(_, driver)| driver)
}
