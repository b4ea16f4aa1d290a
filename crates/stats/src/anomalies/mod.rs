//! Outliers and level shifts in an evenly spaced series, against its trend and seasons.

mod baseline;

use std::ops::Range;

use self::baseline::{Scale, fit, shifts};
use crate::robust::{mean, median, quantiles};

pub const LEAST_POINTS: usize = 12;
/// The lengths of the stretches that are tried, since a fortnight can be plain where no day of it is.
const STRETCHES: [usize; 4] = [1, 3, 7, 14];

#[derive(Debug, Clone, Copy)]
pub struct Rhythm {
    /// The steps of a season that is taken out, such as 7 days. 1 for none.
    pub season: usize,
    /// The steps of a year. What happens again a year away is seasonal too.
    pub year: usize,
    /// How many steps on each side make the trend.
    pub reach: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Anomaly {
    /// For a shift, the steps that show its new level.
    pub span: Range<usize>,
    pub is_shift: bool,
    /// In standard deviations, with its sign.
    pub score: f64,
}

pub struct Scan {
    pub expected: Vec<f64>,
    /// In the order of time.
    pub anomalies: Vec<Anomaly>,
    /// Each step's distance from what was expected, in standard deviations.
    scores: Vec<f64>,
    /// The series with its season and slope taken out, in the same units.
    levels: Vec<f64>,
    reach: usize,
}

/// A gap in `values` is a NaN. `threshold` is in standard deviations.
pub fn scan(values: &[f64], rhythm: Rhythm, threshold: f64) -> Scan {
    let scale = Scale::suiting(values, rhythm);
    let scaled: Vec<f64> = values.iter().map(|it| scale.apply(*it)).collect();
    let rough = fit(&scaled, rhythm, &[], &[]);
    let steps = shifts(&rough.levels, rhythm.reach, threshold + 0.5);
    let breaks: Vec<usize> = steps.iter().map(|(at, _)| *at).collect();
    // Fitted once more without what the first look finds, which drags a median a little.
    let look = |ignored: &[Range<usize>]| {
        let fitted = fit(&scaled, rhythm, &breaks, ignored);
        let (scores, noise) = standardised(&scaled, &fitted.expected);
        (outliers(&scores, rhythm.reach, threshold), fitted, scores, noise)
    };
    let first: Vec<_> = look(&[]).0.into_iter().map(|it| it.span).collect();
    let (mut anomalies, fitted, scores, noise) = look(&first);
    let ends = breaks.iter().skip(1).copied().chain([values.len()]);
    let shifted = steps.iter().zip(ends).map(|(&(at, score), end)| Anomaly {
        span: at..end.min(at + 2 * rhythm.reach),
        is_shift: true,
        score,
    });
    anomalies.extend(shifted);
    anomalies.sort_by_key(|it| it.span.start);
    let mut scan = Scan {
        expected: fitted.expected.iter().map(|it| scale.undo(*it)).collect(),
        anomalies: Vec::new(),
        scores,
        levels: fitted.levels.iter().map(|it| it / noise).collect(),
        reach: rhythm.reach,
    };
    anomalies.retain(|it| !scan.recurs(it, rhythm.year));
    scan.anomalies = anomalies;
    scan
}

impl Scan {
    /// How far this series departs where `anomaly` lies, which may have been found in another.
    pub fn departure(&self, anomaly: &Anomaly) -> f64 {
        self.departure_at(anomaly.span.start, anomaly).unwrap_or(0.0)
    }

    fn departure_at(&self, start: usize, like: &Anomaly) -> Option<f64> {
        let length = like.span.len();
        if like.is_shift {
            let level = |span: Range<usize>| Some(median(self.levels.get(span)?.iter().copied()));
            let side = length.min(self.reach);
            return Some(
                (level(start..start + side)? - level(start.checked_sub(side)?..start)?)
                    * (side as f64 / 3.0).sqrt(),
            );
        }
        Some(mean(self.scores.get(start..start + length)?) * (length as f64).sqrt())
    }

    fn recurs(&self, anomaly: &Anomaly, year: usize) -> bool {
        let (start, own) = (anomaly.span.start, self.departure(anomaly));
        // A day comes round by its date or by its weekday.
        let lags = [year, year - usize::from(year > 300)];
        let others =
            lags.into_iter().flat_map(|lag| [start.checked_sub(lag), Some(start + lag)]).flatten();
        others
            .filter_map(|at| self.departure_at(at, anomaly))
            .any(|other| other / own > 0.55 && other.abs() > 2.5)
    }
}

/// Each side has its own deviation, since sums of a few rows are lopsided. Also gives their mean.
fn standardised(values: &[f64], expected: &[f64]) -> (Vec<f64>, f64) {
    let gaps: Vec<f64> =
        values.iter().zip(expected).map(|(value, expected)| value - expected).collect();
    let [low, middle, high] = quantiles(gaps.iter().copied(), [0.1, 0.5, 0.9]);
    let both = (high - low) / 2.563;
    // In a series with no noise, a change in the last digit is still no anomaly.
    let least =
        (0.002 * median(expected.iter().map(|it| it.abs()))).max(0.9 * both).max(f64::MIN_POSITIVE);
    let score = |gap: &f64| {
        let side = if *gap > middle { high - middle } else { middle - low };
        if gap.is_nan() { 0.0 } else { (gap - middle) / (side / 1.2816).max(least) }
    };
    (gaps.iter().map(score).collect(), both.max(least))
}

fn outliers(scores: &[f64], reach: usize, threshold: f64) -> Vec<Anomaly> {
    let mut found: Vec<Anomaly> = Vec::new();
    for length in STRETCHES
        .into_iter()
        .filter(|length| *length == 1 || (*length <= reach && scores.len() >= 8 * length))
    {
        // One wild step must not make a stretch of its quiet neighbours.
        let cap = if length == 1 { f64::MAX } else { 0.7 * threshold };
        let sums: Vec<f64> = scores
            .windows(length)
            .map(|it| it.iter().map(|it| it.clamp(-cap, cap)).sum::<f64>() / (length as f64).sqrt())
            .collect();
        // Neighbouring steps move together in some series, and their sums then spread wider.
        let noise = crate::robust::spread(&sums).max(1.0);
        let passing = sums.iter().enumerate().filter(|(_, sum)| sum.abs() / noise > threshold);
        found.extend(passing.map(|(at, sum)| Anomaly {
            span: at..at + length,
            is_shift: false,
            score: sum / noise,
        }));
    }
    found.sort_by_key(|it| it.span.start);
    let mut joined: Vec<Anomaly> = Vec::new();
    for next in found {
        match joined
            .iter_mut()
            .rfind(|it| it.span.end >= next.span.start && it.score * next.score > 0.0)
        {
            Some(last) => last.span.end = last.span.end.max(next.span.end),
            None => joined.push(next),
        }
    }
    joined.iter().map(|it| core_of(it, scores)).collect()
}

/// The part of a stretch that departs most for its length.
fn core_of(rough: &Anomaly, scores: &[f64]) -> Anomaly {
    let mut best = Anomaly { score: 0.0, ..rough.clone() };
    for start in rough.span.clone() {
        let mut sum = 0.0;
        for end in start + 1..=rough.span.end {
            sum += scores[end - 1];
            let score = sum / ((end - start) as f64).sqrt();
            if score * rough.score.signum() > best.score.abs() {
                best = Anomaly { span: start..end, is_shift: false, score };
            }
        }
    }
    best
}
