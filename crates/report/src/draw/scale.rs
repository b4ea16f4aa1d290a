//! An axis of figures, with round ticks.

use std::ops::Range;

pub struct Scale {
    pub ticks: Vec<f64>,
}

impl Scale {
    pub fn over(values: impl Iterator<Item = f64>) -> Self {
        let (low, high) =
            values.fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it)));
        let (low, high) = if low <= high { (low, high) } else { (0.0, 0.0) };
        // Ticks are written with few digits, and must not all read the same.
        let rough = (high - low).max(high.abs() / 20.0).max(1e-9) / 4.0;
        let power = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .into_iter()
            .map(|it| it * power)
            .find(|it| *it >= 0.8 * rough)
            .unwrap_or(10.0 * power);
        let first = (low / step).floor();
        let count = ((high / step).ceil() - first).max(1.0) as u32;
        Self { ticks: (0..=count).map(|nth| (first + f64::from(nth)) * step).collect() }
    }

    pub fn place(&self, value: f64, span: &Range<f64>) -> f64 {
        let (low, high) = (self.ticks[0], self.ticks[self.ticks.len() - 1]);
        span.start + (span.end - span.start) * (value - low) / (high - low)
    }
}
