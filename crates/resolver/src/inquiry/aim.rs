//! Takes the periods out of what the rest of an inquiry asks, and leaves one plain measure.

use asktab_protocol::ColumnRef;

use super::cues::Cued;
use crate::intent::{Condition, Dimension, Grain, Intent, Measure, Period, Shape};
use crate::lexicon::Cue;

const UNFIT: &str = "deep.not_analysable";

#[derive(Default)]
pub(super) struct Times {
    pub periods: Vec<Period>,
    pub clock: Option<ColumnRef>,
    pub grain: Option<Grain>,
    pub on_year: bool,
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

/// Gives the intent with no periods, and what it said of time. An error is a template.
pub(super) fn separate(mut intent: Intent, cued: &Cued) -> Result<(Intent, Times), &'static str> {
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
    times.periods.sort_by_key(|it| it.start);
    times.periods.dedup();
    times.grain = timeline.as_ref().and_then(|it| it.grain);
    times.clock = times.clock.or(timeline.map(|it| it.column));
    match (cued.kind, &times.periods[..]) {
        (Cue::Forecast, [_, ..]) if cued.ahead.is_some() => return Err(UNFIT),
        (Cue::Why, &[base]) if cued.names_base => {
            times.periods.extend(base.grain().and_then(|it| Period::bucket(it, base.start?, 1)));
        }
        (Cue::Why, &[range])
            if cued.is_range
                && let Some(ends) = ends_of(range) =>
        {
            times.periods = <[Period; 2]>::from(ends).into();
        }
        (Cue::Forecast, _) | (Cue::Unusual, [] | [_]) | (Cue::Why, [] | [_] | [_, _]) => {}
        _ => return Err(UNFIT),
    }
    Ok((intent, times))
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
