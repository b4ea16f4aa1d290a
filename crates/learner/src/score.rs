//! A quick look at one column: score tests of the remaining error over its bins.

use asktab_protocol::Score;

use crate::Values;
use crate::trees::chance;

/// A group settles the outcome if this much of it has one class, and it holds this much of that class.
const PURE: f64 = 0.98;
const TELLING_SHARE: f64 = 0.3;
const SETTLING_AUC: f64 = 0.95;
/// Keeps a few surprising rows from passing for a finding.
const DAMPING: f64 = 1.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub rows: f64,
    pub yes: f64,
    error: f64,
    variance: f64,
}

impl Tally {
    fn plus(self, other: Self, sign: f64) -> Self {
        Self {
            rows: self.rows + sign * other.rows,
            yes: self.yes + sign * other.yes,
            error: self.error + sign * other.error,
            variance: self.variance + sign * other.variance,
        }
    }

    fn explained(self) -> f64 {
        self.error.powi(2) / (self.variance + DAMPING)
    }

    pub fn rate(self) -> f64 {
        self.yes / self.rows.max(1.0)
    }
}

pub(crate) fn total(tallies: &[Tally]) -> Tally {
    tallies.iter().fold(Tally::default(), |sum, it| sum.plus(*it, 1.0))
}

pub(crate) fn tallies(bins: &[Vec<usize>], outcome: &[f64], margin: &[f64]) -> Vec<Tally> {
    let of_row = |row: &usize| {
        let (yes, expected) = (outcome[*row], chance(margin[*row]));
        Tally { rows: 1.0, yes, error: yes - expected, variance: expected * (1.0 - expected) }
    };
    let of_bin = |bin: &Vec<usize>| {
        bin.iter().map(of_row).fold(Tally::default(), |sum, it| sum.plus(it, 1.0))
    };
    let mut tallies = Vec::from_iter(bins.iter().map(of_bin));
    let all = total(&tallies);
    tallies.iter_mut().for_each(|it| it.error -= all.error * it.variance / all.variance.max(1e-9));
    tallies
}

pub(crate) fn score(values: &Values, rows: &[usize], outcome: &[f64], margin: &[f64]) -> Score {
    let bins = tallies(&values.bins(rows), outcome, margin);
    let (all, blank, filled) = (total(&bins), bins[0], &bins[1..]);
    let is_ordered = matches!(values, Values::Numbers(_));
    let mut by_rate = bins.clone();
    by_rate.sort_by(|a, b| a.rate().total_cmp(&b.rate()));
    let (strength, alone, singled) = match is_ordered {
        true => {
            let ordered = |flip: bool| {
                let mut order = filled.to_vec();
                if flip {
                    order.reverse();
                }
                auc(&[&[blank], &order[..]].concat()).max(auc(&[&order[..], &[blank]].concat()))
            };
            let commonest = filled.iter().copied().max_by(|a, b| a.rows.total_cmp(&b.rows));
            // Equal numbers share a bin, so only a bin far above the usual size is one value.
            let one_value = commonest.filter(|it| it.rows > 0.2 * all.rows);
            (
                ordered_strength(&bins),
                ordered(false).max(ordered(true)),
                Vec::from_iter(one_value.into_iter().chain([blank])),
            )
        }
        false => (any_shape(&bins), auc(&by_rate), bins.clone()),
    };
    let halves = |part: &Tally| [*part, all.plus(*part, -1.0)];
    let settles = singled.iter().map(halves).any(|it| {
        (auc(&it) - 0.5).abs() >= SETTLING_AUC - 0.5 || it.iter().any(|half| is_pure(&[*half], all))
    }) || (!is_ordered && is_pure(&bins, all));
    Score { strength, alone, settles, varies: bins.iter().filter(|it| it.rows > 0.0).count() > 1 }
}

/// Of bins from the lowest prediction to the highest.
fn auc(bins: &[Tally]) -> f64 {
    let (mut below, mut pairs) = (0.0, 0.0);
    for bin in bins {
        pairs += bin.yes * (below + (bin.rows - bin.yes) / 2.0);
        below += bin.rows - bin.yes;
    }
    let all = below * total(bins).yes;
    if all > 0.0 { pairs / all } else { 0.5 }
}

/// Rows that all have the usual outcome are common enough, so a class that is most of the rows does not count.
fn is_pure(bins: &[Tally], all: Tally) -> bool {
    let classes: [fn(&Tally) -> f64; 2] = [|it| it.yes, |it| it.rows - it.yes];
    classes.into_iter().filter(|count| count(&all) <= 0.6 * all.rows).any(|count| {
        let pure: f64 = bins.iter().filter(|it| count(it) >= PURE * it.rows).map(count).sum();
        pure >= (TELLING_SHARE * count(&all)).max(10.0)
    })
}

/// Chi-squared, less what its degrees of freedom would give by chance.
fn any_shape(bins: &[Tally]) -> f64 {
    let spare = (bins.iter().filter(|it| it.rows > 0.0).count() as f64 - 2.0).max(0.0);
    bins.iter().map(|it| it.explained()).sum::<f64>() - spare - 2.5 * spare.sqrt()
}

/// The strongest of a trend in the ranks, a step, and any shape, each less its share of chance.
pub(crate) fn ordered_strength(bins: &[Tally]) -> f64 {
    let (all, filled) = (total(bins), &bins[1..]);
    let cut = |part: Tally| part.explained() + all.plus(part, -1.0).explained();
    let starts = (1..=filled.len()).map(|end| total(&filled[..end]));
    let step = starts.map(|it| cut(it).max(cut(it.plus(bins[0], 1.0)))).fold(0.0, f64::max);
    let coarse =
        Vec::from_iter(filled.chunks(filled.len().div_ceil(8).max(1)).map(total).chain([bins[0]]));
    let smooth = trend(filled).powi(2) + (cut(bins[0]) - 2.0).max(0.0);
    smooth.max(step - 1.5 * (filled.len().max(2) as f64 - 1.0).ln()).max(any_shape(&coarse))
}

/// In standard errors, and positive where the outcome rises with the bins.
pub(crate) fn trend(bins: &[Tally]) -> f64 {
    let all = total(bins);
    let ranks = Vec::from_iter(bins.iter().scan(0.0, |before, it| {
        *before += it.rows;
        Some((*before - it.rows / 2.0) / all.rows)
    }));
    let sum = |term: &dyn Fn(&Tally, f64) -> f64| {
        bins.iter().zip(&ranks).map(|(it, rank)| term(it, *rank)).sum::<f64>()
    };
    let middle = sum(&|it, rank| it.variance * rank) / all.variance.max(1e-9);
    sum(&|it, rank| it.error * (rank - middle))
        / (sum(&|it, rank| it.variance * (rank - middle).powi(2)) + DAMPING / 12.0).sqrt()
}
