//! Boosted trees, on the outcome itself or on what another model leaves of it. A margin is log-odds.

use forust_ml::objective::ObjectiveType;
use forust_ml::sampler::SampleMethod;
use forust_ml::{GradientBooster, Matrix};

use crate::Values;

/// With fewer rows, trees are shallower and learn more slowly.
const MANY_ROWS: usize = 2_000;
/// Bounds one row's pull where the model is all but sure, and wrong.
const LEAST_VARIANCE: f64 = 0.01;

pub(crate) fn chance(margin: f64) -> f64 {
    1.0 / (1.0 + (-margin).exp())
}

pub(crate) struct Model<'a> {
    /// `None` with no column to learn from.
    booster: Option<GradientBooster>,
    encoders: Vec<Box<dyn Fn(usize) -> f64 + 'a>>,
}

impl<'a> Model<'a> {
    pub fn of_outcome(columns: &[&'a Values], rows: &[usize], outcome: &[f64]) -> Self {
        let common = GradientBooster::default().set_nbins(64).set_l2(5.0);
        let booster = match rows.len() < MANY_ROWS {
            true => (common.set_iterations(100).set_learning_rate(0.05).set_max_depth(3))
                .set_min_leaf_weight(1.5)
                .set_subsample(0.7)
                .set_sample_method(SampleMethod::Random),
            false => (common.set_iterations(60).set_learning_rate(0.15).set_max_depth(4))
                .set_min_leaf_weight(5.0)
                .set_gamma(1.0),
        };
        Self::fitted(booster, columns, rows, outcome, |row| (outcome[row], 1.0))
    }

    /// The library takes no starting margin, so this is a Newton step from it: weighted least squares.
    pub fn of_error(
        columns: &[&'a Values],
        rows: &[usize],
        outcome: &[f64],
        margin: &[f64],
    ) -> Self {
        let from_nothing = GradientBooster::default()
            .set_objective_type(ObjectiveType::SquaredLoss)
            .set_initialize_base_score(false)
            .set_base_score(0.0);
        let depth = if rows.len() < MANY_ROWS { 1 } else { 3 };
        let booster = (from_nothing.set_iterations(10).set_learning_rate(0.3).set_max_depth(depth))
            .set_min_leaf_weight(2.0)
            .set_l2(2.0)
            .set_gamma(1.0)
            .set_nbins(32);
        Self::fitted(booster, columns, rows, outcome, |row| {
            let expected = chance(margin[row]);
            let variance = (expected * (1.0 - expected)).max(LEAST_VARIANCE);
            ((outcome[row] - expected) / variance, variance)
        })
    }

    fn fitted(
        booster: GradientBooster,
        columns: &[&'a Values],
        rows: &[usize],
        outcome: &[f64],
        aim: impl Fn(usize) -> (f64, f64),
    ) -> Self {
        let mut model = Self {
            booster: None,
            encoders: columns.iter().map(|it| it.encoder(rows, outcome)).collect(),
        };
        let (aims, weights): (Vec<f64>, Vec<f64>) = rows.iter().map(|it| aim(*it)).unzip();
        if !columns.is_empty() && aims.iter().any(|it| *it != aims[0]) {
            let mut booster = booster.set_parallel(false);
            let fit = booster.fit(
                &Matrix::new(&model.cells(rows), rows.len(), columns.len()),
                &aims,
                &weights,
                None,
            );
            model.booster = fit.ok().map(|()| booster);
        }
        model
    }

    /// A column at a time.
    pub fn cells(&self, rows: &[usize]) -> Vec<f64> {
        self.encoders.iter().flat_map(|encode| rows.iter().map(|it| encode(*it))).collect()
    }

    pub fn margins_of(&self, cells: &[f64], rows: usize) -> Vec<f64> {
        let predict = |it: &GradientBooster| {
            it.predict(&Matrix::new(cells, rows, self.encoders.len()), false)
        };
        self.booster.as_ref().map_or_else(|| vec![0.0; rows], predict)
    }

    pub fn margins(&self, rows: &[usize]) -> Vec<f64> {
        self.margins_of(&self.cells(rows), rows.len())
    }
}

/// Adds to `margin` the multiple of `step` that fits the rows best, if any does, and a constant.
pub(crate) fn advanced(margin: &[f64], step: &[f64], rows: &[usize], outcome: &[f64]) -> Vec<f64> {
    let middle = rows.iter().map(|it| step[*it]).sum::<f64>() / rows.len() as f64;
    let (mut level, mut slope) = (0.0, 0.0_f64);
    for _ in 0..8 {
        let ([mut pull, mut turn], [mut weight, mut mixed, mut spread]) =
            ([0.0; 2], [1e-6, 0.0, 1e-6]);
        for &row in rows {
            let own = step[row] - middle;
            let expected = chance(margin[row] + level + slope * own);
            let (error, variance) = (outcome[row] - expected, expected * (1.0 - expected));
            (pull, turn) = (pull + error, turn + error * own);
            (weight, mixed, spread) =
                (weight + variance, mixed + variance * own, spread + variance * own * own);
        }
        let wanted = (weight * turn - mixed * pull) / (weight * spread - mixed * mixed);
        let taken = (slope + wanted.clamp(-0.5, 0.5)).clamp(0.0, 3.0) - slope;
        slope += taken;
        level += ((pull - mixed * taken) / weight).clamp(-2.0, 2.0);
    }
    margin.iter().zip(step).map(|(old, own)| old + level + slope * (own - middle)).collect()
}

/// Minus twice the log-likelihood, so that a difference is on the scale of chi-squared.
pub(crate) fn deviance(margin: &[f64], rows: &[usize], outcome: &[f64]) -> f64 {
    let given = |row: &usize| chance(margin[*row] * (2.0 * outcome[*row] - 1.0)).max(1e-12);
    -2.0 * rows.iter().map(|it| given(it).ln()).sum::<f64>()
}
