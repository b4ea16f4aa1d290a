//! Shares, running totals and changes: measures that set one group against others.

use asktab_protocol::ChartKind;

use super::outline::{Outline, Placed};
use super::{Outcome, Parser, Problem, require};
use crate::intent::{Condition, Grain, Intent, Measure, Order, Period, SortKey};
use crate::lexicon::Keyword::*;
use crate::schema::Role;

/// A trend over no more days than this is shown by day.
const LONGEST_DAILY_TREND: i64 = 62;

impl Parser<'_> {
    /// Adds the breakdown in time that "trend", "running" and "growth" imply.
    pub(super) fn supply_timeline(&mut self, outline: &mut Outline) -> Outcome<()> {
        let has_timeline = outline.dimensions().iter().any(|it| it.grain.is_some());
        // "累计销售额是多少" asks for one figure.
        if !has_timeline && (outline.says(HowMuch) || !outline.extremes.is_empty()) {
            outline.words.retain(|word| word.it != Running);
        }
        let is_bare_line = outline.chart == Some(ChartKind::Line)
            && outline.dimensions().is_empty()
            && outline.figures.len() == 1;
        let wants_timeline = [Trend, Running, Change].iter().any(|word| outline.says(*word));
        if has_timeline || !(wants_timeline || is_bare_line) {
            return Ok(());
        }
        let clock = self.clock().ok_or(Problem::NoDates)?;
        let periods: Vec<_> =
            outline.filters.iter().flat_map(|it| it.it.condition.periods()).collect();
        let days = |period: Period| Some((period.end? - period.start?).num_days());
        let is_short = periods
            .first()
            .copied()
            .or(clock.coverage())
            .and_then(days)
            .is_some_and(|it| it <= LONGEST_DAILY_TREND);
        let grain = match periods[..] {
            _ if clock.role == Role::Year => Grain::Year,
            [period, ..] if outline.says(Change) && !outline.says(Trend) => {
                let mut grains = [Grain::Year, Grain::Month].into_iter();
                period
                    .grain()
                    .or(grains.find(|it| period.is_aligned(*it)))
                    .ok_or(Problem::Unclear)?
            }
            // "Which store grew most" does not say since when.
            [] if outline.says(Change) && !outline.extremes.is_empty() => {
                return Err(Problem::Unclear);
            }
            [] if outline.says(YearAgo) => Grain::Year,
            _ if is_short => Grain::Day,
            _ => Grain::Month,
        };
        let timeline = self.bucket(clock, grain).ok_or(Problem::NoDates)?;
        outline.groups.insert(0, (timeline, Each));
        Ok(())
    }

    pub(super) fn transform(&mut self, outline: &Outline, intent: &mut Intent) -> Outcome<()> {
        // "margin in percent".
        let is_percent = matches!(intent.measures[..], [Measure::Ratio { percent: true, .. }]);
        let words: Vec<_> =
            [Share, Running, Change].into_iter().filter(|it| outline.says(*it)).collect();
        let word = match words[..] {
            [] => return Ok(()),
            [Share] if is_percent => return Ok(()),
            [word] => word,
            [Share, Change] => Change,
            _ => return Err(Problem::Unclear),
        };
        let [measure] = &intent.measures[..] else { return Err(Problem::Unclear) };
        require(!intent.lists_rows() && intent.thresholds.is_empty())?;
        let of = Box::new(measure.clone());
        let transformed = match word {
            Running => Measure::Running(of),
            Change => {
                drop_base_period(intent, outline.says(YearAgo))?;
                Measure::Change { of, on_year: outline.says(YearAgo) }
            }
            _ => self.share(outline, intent, of)?,
        };
        if let Some(Order { key, .. }) = &mut intent.order {
            *key = SortKey::Measure(transformed.clone());
        }
        if word != Change {
            intent.measures.clear();
        }
        intent.measures.push(transformed);
        Ok(())
    }

    /// Tells the part from the whole: in "share of card payments in 2025" the card is the part.
    fn share(
        &mut self,
        outline: &Outline,
        intent: &mut Intent,
        of: Box<Measure>,
    ) -> Outcome<Measure> {
        require(of.is_total())?;
        let is_period = |condition: &Condition| !condition.periods().is_empty();
        let is_grouped = |condition: &Condition| {
            intent
                .dimensions
                .iter()
                .any(|it| it.grain.is_none() && condition.columns() == [&it.column])
        };
        let share_at = outline.place_of(Share).unwrap_or_default();
        let is_beside = |condition: &Condition| {
            let beside = |it: &Placed<super::node::Filter>| {
                let is_after_rows = outline.rows == Some(share_at + 1) && it.at == share_at + 2;
                (it.at.abs_diff(share_at) == 1 || is_after_rows) && it.it.condition == *condition
            };
            outline.filters.iter().any(beside)
        };
        let mut parts: Vec<_> =
            (0..intent.filters.len()).filter(|&at| !is_period(&intent.filters[at])).collect();
        // "share of Astana and Almaty" is of all cities, which the filter would hide.
        require(!parts.iter().any(|&at| is_grouped(&intent.filters[at])))?;
        let part = if intent.dimensions.is_empty() {
            if parts.is_empty() && intent.filters.len() == 1 {
                parts.push(0);
            }
            Some(self.forks.pick(parts).ok_or(Problem::Unclear)?)
        } else if let Some(&at) = parts.iter().find(|&&at| is_beside(&intent.filters[at])) {
            Some(at)
        } else {
            self.forks.pick([None].into_iter().chain(parts.into_iter().map(Some))).flatten()
        };
        if let Some(at) = part {
            return Ok(Measure::ShareWhere(of, intent.filters.remove(at)));
        }
        let within = match &intent.dimensions[..] {
            [_] => None,
            [_, _] if let Some(timeline) = intent.timeline() => Some(timeline.clone()),
            [first, second] => {
                self.forks.pick([Some(first), Some(second), None]).flatten().cloned()
            }
            _ => return Err(Problem::Unclear),
        };
        Ok(Measure::Share { of, within })
    }
}

/// In "growth from 2024 to 2025" the first period is only the base of the second.
fn drop_base_period(intent: &mut Intent, on_year: bool) -> Outcome<()> {
    let grain = intent.timeline().and_then(|it| it.grain).ok_or(Problem::NoDates)?;
    for filter in &mut intent.filters {
        let mut periods = filter.periods();
        periods.sort_by_key(|period| period.start);
        let (start, end) = match periods[..] {
            [] => continue,
            [Period { start: Some(start), end: Some(end) }] if periods[0].grain().is_none() => {
                if grain.shift(start, 2) != Some(end) || on_year {
                    continue;
                }
                (grain.shift(start, 1), Some(end))
            }
            [_] => continue,
            [base, period] if base.end == period.start && !on_year => (period.start, period.end),
            _ => return Err(Problem::Unclear),
        };
        *filter = Condition::During(filter.columns()[0].clone(), Period { start, end });
    }
    Ok(())
}
