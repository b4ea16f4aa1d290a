//! Takes the periods out of what the rest of an inquiry asks, and leaves one plain measure.

use asktab_protocol::ColumnRef;

use super::cues::Cued;
use super::{Aim, Comparison, Reach};
use crate::intent::{Condition, Dimension, Grain, Intent, Measure, Period, Shape};
use crate::lexicon::Cue;

const UNFIT: &str = "deep.not_analysable";

#[derive(Default)]
struct Times {
    periods: Vec<Period>,
    clock: Option<ColumnRef>,
    on_year: bool,
}

impl Times {
    /// Gives whether the condition was about periods.
    fn take(&mut self, condition: &Condition) -> bool {
        let found = condition.periods();
        if !found.is_empty() {
            self.clock = Some(condition.columns()[0].clone());
        }
        self.periods.extend(&found);
        !found.is_empty()
    }

    /// The measure that a comparison of periods is made of.
    fn plain(&mut self, measure: &Measure) -> Measure {
        match measure {
            Measure::Where(of, condition) if self.take(condition) => self.plain(of),
            Measure::Change { of, on_year } => {
                self.on_year |= on_year;
                self.plain(of)
            }
            Measure::Combined { parts, .. } | Measure::Ratio { parts, .. } => {
                let known = self.periods.len();
                let [left, right] = parts.each_ref().map(|it| self.plain(it));
                if left == right && self.periods.len() > known { left } else { measure.clone() }
            }
            other => other.clone(),
        }
    }
}

/// Gives the intent with no periods, the column that they were in, and the aim. An error is a template.
pub(super) fn separate(
    mut intent: Intent,
    cued: &Cued,
) -> Result<(Intent, Option<ColumnRef>, Aim), &'static str> {
    let mut times = Times::default();
    // "Why were there fewer receipts" reads as a list of them, and means their number.
    if let (Shape::Rows | Shape::Groups, [counted @ Dimension { grain: None, .. }], []) =
        (intent.shape, &intent.dimensions[..], &intent.measures[..])
    {
        intent = Intent {
            shape: Shape::Groups,
            measures: vec![Measure::Distinct(counted.clone())],
            dimensions: Vec::new(),
            ..intent
        };
    }
    intent.measures = intent.measures.iter().map(|it| times.plain(it)).collect();
    intent.measures.dedup();
    intent.filters.retain(|it| !times.take(it));
    let timeline = intent.timeline().cloned();
    intent.dimensions.retain(|it| Some(it) != timeline.as_ref());
    // "Why is Oral lower than Taraz" is about no change in time.
    let is_set_apart = |column: &ColumnRef| {
        intent.filters.iter().any(|it| matches!(it, Condition::OneOf(own, _) if own == column))
    };
    let has_odd_breakdown = intent
        .dimensions
        .iter()
        .any(|it| it.grain.is_some() || it.band.is_some() || is_set_apart(&it.column));
    if intent.shape != Shape::Groups
        || intent.measures.len() != 1
        || intent.order.is_some()
        || !intent.thresholds.is_empty()
        || has_odd_breakdown
    {
        return Err(UNFIT);
    }
    let Times { mut periods, clock, on_year } = times;
    periods.sort_by_key(|it| it.start);
    periods.dedup();
    let grain = timeline.as_ref().and_then(|it| it.grain);
    let aim = match (cued.kind, &periods[..]) {
        (Cue::Forecast, _) if !intent.dimensions.is_empty() => return Err("deep.one_series"),
        (Cue::Forecast, []) => {
            Aim::Forecast { grain, reach: cued.ahead.map(|(count, unit)| Reach::Next(count, unit)) }
        }
        (Cue::Forecast, [first, ..]) if cued.ahead.is_none() => {
            let through = Period { start: first.start, end: periods[periods.len() - 1].end };
            Aim::Forecast { grain, reach: Some(Reach::Through(through)) }
        }
        (Cue::Unusual, [] | [_]) => Aim::Anomalies { period: periods.first().copied(), grain },
        (Cue::Why, [] | [_] | [_, _]) => {
            let year_before = |period: Period| {
                Grain::Year
                    .shift(period.start?, -1)
                    .and_then(|it| Period::bucket(Grain::Year, it, 0))
            };
            // "March against last year" means last year's March.
            let is_on_year =
                matches!(periods[..], [base, period] if Some(base) == year_before(period));
            let on_year = on_year || is_on_year;
            let (base, period) = match periods[..] {
                [_, period] if is_on_year => (None, Some(period)),
                [base] if cued.names_base => {
                    (Some(base), base.grain().and_then(|it| Period::bucket(it, base.start?, 1)))
                }
                [base, period] => (Some(base), Some(period)),
                [range]
                    if cued.is_range
                        && let Some((first, last)) = ends_of(range) =>
                {
                    (Some(first), Some(last))
                }
                _ => (None, periods.first().copied()),
            };
            Aim::Explain(Comparison { period, base, grain, on_year, premise: cued.premise })
        }
        _ => return Err(UNFIT),
    };
    Ok((intent, clock.or(timeline.map(|it| it.column)), aim))
}

/// "From 2024 to 2026" compares its first year with its last. So do two quarters or two months.
fn ends_of(range: Period) -> Option<(Period, Period)> {
    let ends = |grain: Grain| {
        let (first, last) =
            (Period::bucket(grain, range.start?, 0)?, Period::bucket(grain, range.last_day()?, 0)?);
        (range.is_aligned(grain)
            && first != last
            && (grain == Grain::Year || first.end == last.start))
            .then_some((first, last))
    };
    [Grain::Year, Grain::Quarter, Grain::Month].into_iter().find_map(ends)
}
