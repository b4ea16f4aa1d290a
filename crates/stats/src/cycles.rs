//! Whether the phases of a cycle, such as the days of the week, differ by more than chance.

/// Of the standard normal distribution: one time in 200.
const THRESHOLD: f64 = 2.58;
/// With very many values, a difference too small to matter is still no chance.
const LEAST_SHARE_EXPLAINED: f64 = 0.02;

/// The values that fall in one phase.
pub struct Phase {
    pub count: f64,
    pub sum: f64,
    pub squares: f64,
}

/// One-way analysis of variance, with Paulson's normal approximation of the F distribution.
pub fn is_rhythm(phases: &[Phase]) -> bool {
    let filled = || phases.iter().filter(|it| it.count > 0.0);
    let total = |part: fn(&Phase) -> f64| filled().map(part).sum::<f64>();
    let (groups, count, fitted) =
        (total(|_| 1.0), total(|it| it.count), total(|it| it.sum * it.sum / it.count));
    let squares = total(|it| it.squares);
    let (between, within) =
        (fitted - total(|it| it.sum).powi(2) / count, (squares - fitted).max(0.0));
    let [first, second] = [groups - 1.0, count - groups];
    if first < 1.0
        || second < groups / 2.0
        || between <= 1e-12 * squares
        || between < LEAST_SHARE_EXPLAINED * (between + within)
    {
        return false;
    }
    let root = (between / first / (within / second)).min(1e12).cbrt();
    let [a, b] = [first, second].map(|freedom| 2.0 / (9.0 * freedom));
    ((1.0 - b) * root - (1.0 - a)) / (b * root * root + a).sqrt() > THRESHOLD
}
