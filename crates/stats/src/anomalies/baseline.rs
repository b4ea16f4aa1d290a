//! What a series would be with nothing unusual in it.

use std::ops::Range;

use super::Rhythm;
use crate::robust::{mean, median, quantiles, spread};

/// A scale on which noise is about as large upwards as downwards.
#[derive(Clone, Copy)]
pub(super) enum Scale {
    Plain,
    Root,
    /// With what is added first, so that zero has a place.
    Log(f64),
}

impl Scale {
    pub fn suiting(values: &[f64], rhythm: Rhythm) -> Self {
        let usual = median(values.iter().copied());
        if usual <= 0.0 || values.iter().any(|it| *it < 0.0) {
            return Self::Plain;
        }
        let skew = |scale: &Self| {
            let scaled: Vec<f64> = values.iter().map(|it| scale.apply(*it)).collect();
            let expected = fit(&scaled, rhythm, &[], &[]).expected;
            let [low, middle, high] =
                quantiles(scaled.iter().zip(expected).map(|(a, b)| a - b), [0.05, 0.5, 0.95]);
            // The middle one is the safest, so another must be clearly better.
            ((high + low - 2.0 * middle) / (high - low)).abs()
                + if let Self::Root = scale { 0.0 } else { 0.03 }
        };
        let scales = [Self::Root, Self::Plain, Self::Log(0.05 * usual)];
        let choices =
            scales.iter().take(if values.len() < 60 { 1 } else { 3 }).map(|it| (skew(it), *it));
        choices
            .min_by(|a, b| a.0.abs().total_cmp(&b.0.abs()))
            .map_or(Self::Root, |(_, scale)| scale)
    }

    pub fn apply(self, value: f64) -> f64 {
        match self {
            Self::Plain => value,
            Self::Root => value.sqrt(),
            Self::Log(added) => (value + added).ln(),
        }
    }

    pub fn undo(self, value: f64) -> f64 {
        match self {
            Self::Plain => value,
            Self::Root => value.max(0.0).powi(2),
            Self::Log(added) => (value.exp() - added).max(0.0),
        }
    }
}

pub(super) struct Fit {
    pub expected: Vec<f64>,
    /// The values less their season and their overall slope.
    pub levels: Vec<f64>,
}

/// A step is expected from its neighbours alone, none of them across a break or `ignored`.
pub(super) fn fit(
    values: &[f64],
    rhythm: Rhythm,
    breaks: &[usize],
    ignored: &[Range<usize>],
) -> Fit {
    let Rhythm { season, reach, .. } = rhythm;
    let lag = if values.len() >= 2 * season { reach.div_ceil(season) * season } else { reach };
    let slope =
        median(values.iter().zip(values.iter().skip(lag)).map(|(a, b)| (b - a) / lag as f64));
    let mut flat: Vec<f64> =
        values.iter().zip(0..).map(|(value, at)| value - slope * f64::from(at)).collect();
    ignored.iter().for_each(|span| flat[span.clone()].fill(f64::NAN));
    let trend = |series: &[f64]| -> Vec<f64> {
        let around = |at: usize| {
            let start = breaks.iter().copied().filter(|it| *it <= at).max().unwrap_or(0);
            let end = breaks.iter().copied().filter(|it| *it > at).min().unwrap_or(series.len());
            let others = |reach: usize| {
                (start.max(at.saturating_sub(reach))..end.min(at + reach + 1))
                    .filter(move |it| *it != at)
                    .map(|it| series[it])
            };
            let has_enough = others(reach).filter(|it| it.is_finite()).count() >= reach.min(5);
            median(others(if has_enough { reach } else { series.len() }))
        };
        (0..series.len()).map(around).collect()
    };
    let mut seasons = vec![0.0; values.len()];
    if season > 1 && values.len() >= 4 * season {
        let gaps: Vec<f64> =
            flat.iter().zip(trend(&flat)).map(|(value, trend)| value - trend).collect();
        let typical = |at: usize| {
            median(
                (at % season..values.len())
                    .step_by(season)
                    .filter(|it| *it != at)
                    .map(|it| gaps[it]),
            )
        };
        // With many seasons, a step's own part in its season's median no longer counts.
        let shared: Option<Vec<f64>> =
            (values.len() > 20 * season).then(|| (0..season).map(typical).collect());
        seasons = (0..values.len())
            .map(|at| shared.as_ref().map_or_else(|| typical(at), |it| it[at % season]))
            .collect();
    }
    let regular = |at: usize| seasons[at] + slope * at as f64;
    let level =
        trend(&Vec::from_iter(flat.iter().zip(&seasons).map(|(value, season)| value - season)));
    Fit {
        expected: (0..values.len()).map(|at| level[at] + regular(at)).collect(),
        levels: (0..values.len()).map(|at| values[at] - regular(at)).collect(),
    }
}

/// The steps at which a new level starts and holds, each with its score.
pub(super) fn shifts(levels: &[f64], reach: usize, threshold: f64) -> Vec<(usize, f64)> {
    let side = (2 * reach).min(levels.len() / 3);
    if side < 4 {
        return Vec::new();
    }
    let level = |span: Range<usize>| median(levels[span].iter().copied());
    let jump = |at: usize, side: usize| level(at..at + side) - level(at - side..at);
    let places = side..=levels.len() - side;
    let jumps: Vec<f64> = places.clone().map(|at| jump(at, side)).collect();
    let noise = spread(&Vec::from_iter(levels.windows(2).map(|it| it[1] - it[0]))) / 2_f64.sqrt();
    let least = 0.002 * median(levels.iter().map(|it| it.abs()));
    // A slow wave makes jumps everywhere, and only one beyond those is a shift.
    let waves = if levels.len() >= 8 * side { 0.8 * spread(&jumps) } else { 0.0 };
    let error =
        (1.25 * noise * (2.0 / side as f64).sqrt()).max(waves).max(least).max(f64::MIN_POSITIVE);
    let mut ranked: Vec<(usize, f64)> =
        places.zip(jumps).filter(|(_, jump)| jump.abs() > threshold * error).collect();
    ranked.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let mut found: Vec<(usize, f64)> = Vec::new();
    for (near, size) in ranked {
        // Medians are alike all around a shift. Its place is where two levels fit best.
        let (before, after) = (level(near - side..near), level(near..near + side));
        let misfit = |at: &usize| -> f64 {
            let gaps = (near - side..near + side)
                .map(|it| (levels[it] - if it < *at { before } else { after }).abs());
            gaps.filter(|it| it.is_finite()).map(|it| it.min(1.5 * size.abs())).sum()
        };
        let at = (near - side / 2..near + side / 2)
            .min_by(|a, b| misfit(a).total_cmp(&misfit(b)))
            .unwrap_or(near);
        let half = side / 2;
        let is_sudden = mean(&[jump(at, half), jump(at, half.div_ceil(2))]) / size > 0.65;
        // A stretch that ends soon is an outlier, on whichever side it lies.
        let far = |span: Range<usize>, own: f64| (level(span) - own).abs() < 0.5 * size.abs();
        let holds = far((at + half).min(levels.len() - half)..(at + side).min(levels.len()), after)
            && far(at.saturating_sub(side)..(at - half).max(half), before);
        if is_sudden && holds && found.iter().all(|(other, _)| other.abs_diff(at) > half + 1) {
            found.push((at, size / error));
        }
    }
    found.sort_by_key(|(at, _)| *at);
    found
}
