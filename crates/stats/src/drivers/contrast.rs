//! How each segment of one grouping changed, against how all other rows did.

use std::collections::BTreeMap;

use super::{Cell, Cube, Gauge, Moments, Tally};

/// Half of the harmonic mean of the rows on the two sides: five on each give this.
const LEAST_WEIGHT: f64 = 2.5;
/// Fixed prices have no variance at all, and rounding must not pass for a signal.
const LEAST_VARIANCE: f64 = 1e-6;

/// What tells a row's side of the comparison.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Period,
    Half,
}

pub(super) struct Contrast {
    pub segment: Vec<(usize, u32)>,
    pub tallies: [Tally; 2],
    pub test: Test,
}

pub(super) struct Test {
    /// The change in the gauge's mean, or in the logarithm of the number of rows.
    pub own: f64,
    pub others: f64,
    /// The sum of squares that it accounts for, which ranks it against other segments.
    pub explained: f64,
    /// The variance of a row within this grouping's strata.
    pub variance: f64,
    /// The square of its z-score, by its own variance where that is the larger.
    pub score: f64,
}

/// Differences of means within strata, weighted by their precision.
#[derive(Clone, Copy, Default)]
struct Shift {
    weight: f64,
    weighted: f64,
    /// Squared distances from the strata's means, and their degrees of freedom.
    scatter: f64,
    freedom: f64,
}

impl Shift {
    /// `growth` is what the later mean would be for each unit of the earlier, had nothing happened.
    fn add(&mut self, [before, after]: [Moments; 2], growth: f64) {
        for side in [before, after].iter().filter(|side| side.count > 0.0) {
            self.scatter += (side.squares - side.sum * side.sum / side.count).max(0.0);
            self.freedom += side.count - 1.0;
        }
        if before.count > 0.0 && after.count > 0.0 {
            let weight = before.count * after.count / (before.count + after.count);
            self.weight += weight;
            self.weighted +=
                weight * (after.sum / after.count - growth * before.sum / before.count);
        }
    }

    fn variance(&self) -> f64 {
        (self.scatter / self.freedom.max(1.0)).max(LEAST_VARIANCE)
    }
}

/// By the values of up to two dimensions, and within those of up to two more.
fn sums(
    cube: &Cube,
    side: Side,
    grouping: &[usize],
    strata: &[usize],
) -> BTreeMap<[u32; 4], [Tally; 2]> {
    let places = [grouping.first(), grouping.get(1), strata.first(), strata.get(1)]
        .map(|it| cube.place(*it?));
    let key = |cell: &Cell| places.map(|place| place.map_or(0, |it| cell.keys[it]));
    let mut sums = BTreeMap::<_, [Tally; 2]>::new();
    for cell in &cube.cells {
        let is_second = if let Side::Period = side { cell.is_later } else { cell.is_odd };
        sums.entry(key(cell)).or_default()[usize::from(is_second)].add(&cell.tally);
    }
    sums
}

/// Up to two dimensions that tell most about a gauge, as the product does about the price, the more
/// telling first. Comparing within their values takes that much noise out.
pub fn stratifiers(cubes: &[Cube], gauge: Gauge) -> Vec<usize> {
    let left_over = |strata: &[usize]| {
        let cube = cubes.iter().find(|cube| cube.has_all(strata))?;
        let mut all = Shift::default();
        for sides in sums(cube, Side::Period, &[], strata).values() {
            all.add(sides.map(|it| it.gauges[gauge as usize]), 1.0);
        }
        // Strata that are seen on one side only are lost to the comparison.
        Some(all.variance() / all.weight)
    };
    let mut strata = Vec::new();
    for _ in 0..2 {
        let each = cubes
            .iter()
            .flat_map(|cube| &cube.dimensions)
            .filter_map(|it| Some((left_over(&[&strata[..], &[*it]].concat())?, *it)));
        let best = each
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|(least, _)| Some(*least / 0.85) < left_over(&strata));
        strata.extend(best.map(|(_, dimension)| dimension));
    }
    strata
}

pub(super) fn contrasts(
    cube: &Cube,
    grouping: &[usize],
    strata: &[usize],
    gauge: Option<Gauge>,
    side: Side,
) -> Vec<Contrast> {
    let cells = sums(cube, side, grouping, strata);
    let mut totals = [Tally::default(); 2];
    cells.values().for_each(|sides| (0..2).for_each(|it| totals[it].add(&sides[it])));
    let growth = if gauge == Some(Gauge::Plain) { general_growth(&totals) } else { 1.0 };

    let (mut segments, mut all) =
        (BTreeMap::<[u32; 2], ([Tally; 2], Shift)>::new(), Shift::default());
    for ([first, second, ..], sides) in cells {
        let (tallies, shift) = segments.entry([first, second]).or_default();
        (0..2).for_each(|it| tallies[it].add(&sides[it]));
        if let Some(moments) = gauge.map(|gauge| sides.map(|it| it.gauges[gauge as usize])) {
            shift.add(moments, growth);
            all.add(moments, growth);
        }
    }
    let contrast = |(values, (tallies, shift)): ([u32; 2], ([Tally; 2], Shift))| {
        let test = match gauge {
            None => of_counts(tallies.map(|it| it.rows), totals.map(|it| it.rows))?,
            Some(_) => of_means(&shift, &all)?,
        };
        Some(Contrast { segment: grouping.iter().copied().zip(values).collect(), tallies, test })
    };
    segments.into_iter().filter_map(contrast).collect()
}

/// When all grows by a fifth, large values gain most, and that is no departure.
fn general_growth(totals: &[Tally; 2]) -> f64 {
    let means = totals
        .map(|it| it.gauges[Gauge::Plain as usize])
        .map(|it| (it.sum / it.count, it.squares / it.count));
    let is_clear_of_zero = means.iter().all(|(mean, squares)| mean * mean > 0.03 * squares);
    Some(means[1].0 / means[0].0).filter(|growth| is_clear_of_zero && *growth > 0.0).unwrap_or(1.0)
}

fn of_means(shift: &Shift, all: &Shift) -> Option<Test> {
    let rest = all.weight - shift.weight;
    if shift.weight.min(rest) < LEAST_WEIGHT || all.freedom < 20.0 {
        return None;
    }
    let (own, others) = (shift.weighted / shift.weight, (all.weighted - shift.weighted) / rest);
    let score = |own_variance: f64, variance: f64| {
        (own - others).powi(2) / (own_variance / shift.weight + variance / rest)
    };
    let variance = all.variance();
    Some(Test {
        own,
        others,
        explained: score(1.0, 1.0),
        variance,
        score: score(variance.max(shift.variance()), variance),
    })
}

/// The likelihood ratio of the two-by-two table, which holds for small counts too.
fn of_counts(own: [f64; 2], all: [f64; 2]) -> Option<Test> {
    let others = [all[0] - own[0], all[1] - own[1]];
    if others[0].min(others[1]) < 5.0 || own[0] + own[1] < 10.0 {
        return None;
    }
    let part = |counts: [f64; 2], side: usize| {
        let expected = (counts[0] + counts[1]) * all[side] / (all[0] + all[1]);
        if counts[side] > 0.0 { 2.0 * counts[side] * (counts[side] / expected).ln() } else { 0.0 }
    };
    let score = part(own, 0) + part(own, 1) + part(others, 0) + part(others, 1);
    let growth = |[before, after]: [f64; 2]| ((after + 0.5) / (before + 0.5)).ln();
    Some(Test { own: growth(own), others: growth(others), explained: score, variance: 1.0, score })
}
