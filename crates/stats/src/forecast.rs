//! Forecasts an evenly spaced series. Its intervals come from its own errors on the past.
//!
//! The season is taken out, exponential smoothing carries the rest forward, and the season is put
//! back. A model's own intervals would be too narrow, as they take its season for certain.

use augurs_core::{Fit, Predict};
use augurs_ets::AutoETS;
use distrs::StudentsT;

use crate::robust::{mean, median};

const LEAST_TO_FIT: usize = 7;
const LEAST_TRIALS: usize = 5;
const MOST_TRIALS: usize = 16;
/// Older steps say little of the next ones, and only slow the fitting.
const MOST_STEPS: usize = 400;

#[derive(Debug, PartialEq)]
pub struct Forecast {
    /// The forecast of each step, with the ends of its 80% interval.
    pub steps: Vec<[f64; 3]>,
    /// Errors in the back-test, as shares of the actual values.
    pub error: f64,
    pub naive_error: f64,
    /// Whether the naive forecast repeated the season before, and not the last value.
    pub is_naive_seasonal: bool,
}

/// How much history a forecast of so many steps needs.
pub fn least_history(horizon: usize) -> usize {
    (LEAST_TO_FIT + LEAST_TRIALS).max(2 * horizon)
}

/// `season` is its length in steps, or 1.
pub fn forecast(history: &[f64], season: usize, horizon: usize) -> Option<Forecast> {
    // Squares of such sizes would be infinite.
    let is_ordinary = history.iter().all(|it| it.abs() < 1e100);
    if horizon == 0 || history.len() < least_history(horizon) || !is_ordinary {
        return None;
    }
    let history = &history[history.len().saturating_sub(MOST_STEPS.max(3 * horizon))..];
    // Where all is positive, seasons and errors grow with the level.
    let is_positive = history.iter().all(|it| *it > 0.0);
    let scaled: Vec<f64> =
        history.iter().map(|it| if is_positive { it.ln() } else { *it }).collect();
    let floor = if history.iter().all(|it| *it >= 0.0) { 0.0 } else { f64::MIN };
    let unscaled = |value: f64| if is_positive { value.exp() } else { value.max(floor) };

    let length = history.len();
    let has_season = season > 1 && length >= season + 2 + LEAST_TRIALS;
    let first =
        (length / 2).max(if has_season { season + 2 } else { LEAST_TO_FIT }).max(LEAST_TO_FIT);
    let mut stride = (length - first).div_ceil(MOST_TRIALS);
    stride += usize::from(season > 1 && stride.is_multiple_of(season));
    let origins: Vec<usize> = (first..length).rev().step_by(stride).collect();
    let trials = |season: usize| -> Vec<Trial> {
        let from = |origin: &usize| {
            let ahead = project(&scaled[..*origin], season, horizon.min(length - origin));
            Vec::from_iter(ahead.into_iter().enumerate().map(|(step, value)| Trial {
                origin: *origin,
                step,
                value,
            }))
        };
        origins.iter().flat_map(from).collect()
    };
    let miss = |trial: &Trial| scaled[trial.origin + trial.step] - trial.value;
    let candidates = [Some(1), has_season.then_some(season)].into_iter().flatten().map(|season| {
        let trials = trials(season);
        (trials.iter().map(|it| miss(it).abs()).sum::<f64>(), season, trials)
    });
    let (_, chosen, trials) = candidates.min_by(|a, b| a.0.total_cmp(&b.0))?;

    let (at_once, growth) =
        error_growth(&Vec::from_iter(trials.iter().map(|it| (it.step as f64, miss(it).powi(2)))));
    let reach = StudentsT::ppf(0.9, (origins.len() + horizon.min(stride * origins.len())) as u32);
    let steps = project(&scaled, chosen, horizon).into_iter().zip(0..).map(|(value, step)| {
        let variance = at_once + growth * f64::from(step);
        // Undoing the logarithm gives the median. Forecasts are added up, so they must be means.
        let lift = if is_positive { (variance / 2.0).min(0.5) } else { 0.0 };
        [value + lift, value - reach * variance.sqrt(), value + reach * variance.sqrt()]
            .map(unscaled)
    });
    let lag = if has_season { season } else { 1 };
    let off = |guess: &dyn Fn(&Trial) -> f64| {
        let actual = |it: &Trial| history[it.origin + it.step];
        let total = trials.iter().map(|it| actual(it).abs()).sum::<f64>();
        trials.iter().map(|it| (guess(it) - actual(it)).abs()).sum::<f64>()
            / total.max(f64::MIN_POSITIVE)
    };
    Some(Forecast {
        steps: steps.collect(),
        error: off(&|it| unscaled(it.value)),
        naive_error: off(&|it| history[it.origin - lag + it.step % lag]),
        is_naive_seasonal: has_season,
    })
}

/// What was forecast, `step` steps past the first, from the history before `origin`.
struct Trial {
    origin: usize,
    step: usize,
    value: f64,
}

/// The variance of the first step's error, and what each further step adds to it.
fn error_growth(errors: &[(f64, f64)]) -> (f64, f64) {
    let (steps, squares): (Vec<f64>, Vec<f64>) = errors.iter().copied().unzip();
    let (step, square) = (mean(&steps), mean(&squares));
    let moment = errors.iter().map(|(own, it)| (own - step) * (it - square)).sum::<f64>();
    let slope = moment / steps.iter().map(|it| (it - step).powi(2)).sum::<f64>().max(1.0);
    // No faster than a random walk's, whose variance is the number of steps times the first one's.
    let growth = slope.clamp(0.0, square / (step + 1.0));
    (square - growth * step, growth)
}

fn project(values: &[f64], season: usize, horizon: usize) -> Vec<f64> {
    let seasons = seasons(values, season);
    let rest: Vec<f64> =
        values.iter().enumerate().map(|(at, value)| value - seasons[at % season]).collect();
    // The fitting's tolerances are absolute, so it is given values of an ordinary size.
    let middle = mean(&rest);
    let size = mean(&Vec::from_iter(rest.iter().map(|it| (it - middle).abs()))).max(1e-9);
    let standard: Vec<f64> = rest.iter().map(|it| 10.0 + (it - middle) / size).collect();
    let smoothed = AutoETS::new(1, "AZN")
        .ok()
        .and_then(|search| search.fit(&standard).ok()?.predict(horizon, None).ok());
    // A series with no noise has no likelihood to fit.
    let smoothed =
        smoothed.map(|it| it.point).filter(|it| it.iter().all(|value| value.is_finite()));
    let ahead = smoothed.unwrap_or_else(|| vec![standard[standard.len() - 1]; horizon]);
    ahead
        .into_iter()
        .enumerate()
        .map(|(step, value)| {
            middle + (value - 10.0) * size + seasons[(values.len() + step) % season]
        })
        .collect()
}

/// What each place in the season adds. The slope is judged from one season to the next, so that
/// little more than one season is enough.
fn seasons(values: &[f64], season: usize) -> Vec<f64> {
    if season == 1 {
        return vec![0.0];
    }
    let slope = median(values.iter().zip(&values[season..]).map(|(a, b)| (b - a) / season as f64));
    let flat: Vec<f64> =
        values.iter().zip(0..).map(|(value, at)| value - slope * f64::from(at)).collect();
    let gap = |at: usize| {
        let start = at.saturating_sub(season / 2).min(flat.len() - season);
        flat[at] - mean(&flat[start..start + season])
    };
    (0..season).map(|place| median((place..flat.len()).step_by(season).map(gap))).collect()
}
