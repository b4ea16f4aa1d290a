//! Which segment, or which single row, an anomaly comes from.

use std::ops::Range;

use asktab_protocol::Value;
use asktab_stats::anomalies::{Anomaly, Scan};

use super::days::Series;

/// One row that is this many times the largest of a busy step was likely mistyped.
const SLIP: f64 = 7.0;

pub(super) struct Scanned {
    /// A column with its value, or `None` for the whole.
    pub segment: Option<(String, Value)>,
    pub series: Series,
    pub scan: Scan,
}

impl Scanned {
    /// The actual and the expected: sums over a stretch, and otherwise averages.
    pub fn figures(&self, anomaly: &Anomaly, is_ratio: bool) -> (f64, f64) {
        let total = |values: &[f64], span: Range<usize>| {
            let known: Vec<f64> =
                values[span].iter().copied().filter(|it| it.is_finite()).collect();
            known.iter().sum::<f64>()
                / if is_ratio || anomaly.is_shift { known.len().max(1) as f64 } else { 1.0 }
        };
        let (span, actual) = (anomaly.span.clone(), &self.series.values);
        let expected = match anomaly.is_shift {
            true => total(actual, span.start.saturating_sub(span.len())..span.start),
            false => total(&self.scan.expected, span.clone()),
        };
        (total(actual, span), expected)
    }

    pub fn is_slip(&self, anomaly: &Anomaly, excess: f64) -> bool {
        let mut sizes = self.series.largest.clone();
        sizes.sort_by(f64::total_cmp);
        let largest = self.series.largest[anomaly.span.clone()].iter().copied().fold(0.0, f64::max);
        !anomaly.is_shift
            && largest > SLIP * sizes[sizes.len() * 3 / 4]
            && largest > 0.6 * excess.abs()
    }
}

fn overlap(a: &Anomaly, b: &Anomaly) -> bool {
    let is_near = match a.is_shift || b.is_shift {
        true => a.span.start.abs_diff(b.span.start) <= a.span.len().max(b.span.len()) / 2,
        false => a.span.start <= b.span.end && b.span.start <= a.span.end,
    };
    is_near && a.score * b.score > 0.0
}

/// Each anomaly once, with the series that shows it best: the whole, unless one segment has most of it.
pub(super) fn attributed(all: &[Scanned], is_ratio: bool) -> Vec<(Anomaly, &Scanned)> {
    let (whole, segments) = (&all[0], &all[1..]);
    let behind = |anomaly: &Anomaly| {
        let (actual, expected) = whole.figures(anomaly, is_ratio);
        let explains = |it: &&Scanned| {
            let (own, usual) = it.figures(anomaly, is_ratio);
            let (part, weight) = ((own - usual) / (actual - expected), usual / expected);
            let stands_out = if is_ratio { part > 1.8 } else { part > 0.6 && part > weight + 0.3 };
            stands_out && it.scan.departure(anomaly) * anomaly.score.signum() > 2.5
        };
        let clarity = |it: &Scanned| it.scan.departure(anomaly).abs();
        segments.iter().filter(explains).max_by(|a, b| clarity(a).total_cmp(&clarity(b)))
    };
    let mut found: Vec<_> =
        whole.scan.anomalies.iter().map(|it| (it.clone(), behind(it).unwrap_or(whole))).collect();
    let filled = |it: &Scanned| it.series.rows.iter().filter(|rows| **rows > 0.0).count();
    let dense = segments.iter().filter(|it| filled(it) * 10 >= filled(whole) * 9);
    let mut own: Vec<_> = dense
        .flat_map(|it| it.scan.anomalies.iter().map(move |anomaly| (anomaly.clone(), it)))
        .collect();
    own.sort_by(|a, b| b.0.score.abs().total_cmp(&a.0.score.abs()));
    for candidate in own {
        if !found.iter().any(|(known, _)| overlap(known, &candidate.0)) {
            found.push(candidate);
        }
    }
    found
}
