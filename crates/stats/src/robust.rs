//! Summaries that a few wild values do not move.

/// The values at these shares of the way up. Of no values, zeros.
pub fn quantiles<const N: usize>(
    values: impl IntoIterator<Item = f64>,
    shares: [f64; N],
) -> [f64; N] {
    let mut sorted: Vec<f64> = values.into_iter().filter(|it| it.is_finite()).collect();
    sorted.sort_by(f64::total_cmp);
    shares.map(|share| {
        let place = share * sorted.len().saturating_sub(1) as f64;
        let at = |place: f64| sorted.get(place as usize).copied().unwrap_or(0.0);
        at(place.floor()) + place.fract() * (at(place.ceil()) - at(place.floor()))
    })
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantiles(values, [0.5])[0]
}

/// A standard deviation, from the median distance to the median.
pub fn spread(values: &[f64]) -> f64 {
    let middle = median(values.iter().copied());
    1.4826 * median(values.iter().map(|it| (it - middle).abs()))
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}
