//! One figure for two values or periods, with the gap between the two.

use super::outline::{Outline, Placed};
use super::{Outcome, Parser, Problem, require};
use crate::intent::{Condition, Dimension, Grain, Intent, Measure, Operator, Period, SortKey};
use crate::lexicon::Keyword::{Change, Compare, Difference, HowMuch, Share, Trend, YearAgo};

pub(super) struct Sides {
    /// What is measured, then what it is set against.
    conditions: [Condition; 2],
    /// Whether a percentage was asked for, and not an amount.
    in_percent: bool,
}

impl Parser<'_> {
    /// Makes one list of two periods or values that a comparison names far apart.
    pub(super) fn join_compared(&mut self, outline: &mut Outline) -> Outcome<()> {
        if !outline.says(Compare)
            && !outline.says(Difference)
            && !self.says(&[Change, Difference, Compare])
        {
            return Ok(());
        }
        let joined = |first: &Condition, second: &Condition| match (first, second) {
            (Condition::During(at, own), Condition::During(other, rival))
                if at == other && own.grain() == rival.grain() =>
            {
                let apart = Dimension { grain: own.grain(), ..Dimension::plain(at) };
                Some((
                    Condition::Any(vec![first.clone(), second.clone()]),
                    apart.grain.map(|_| apart.clone()),
                ))
            }
            (Condition::OneOf(at, own), Condition::OneOf(other, rivals)) if at == other => Some((
                Condition::OneOf(at.clone(), [&own[..], rivals].concat()),
                Some(Dimension::plain(at)),
            )),
            _ => None,
        };
        let before = outline.filters.len();
        for second in (1..outline.filters.len()).rev() {
            let (earlier, later) = outline.filters.split_at_mut(second);
            let found = earlier
                .iter_mut()
                .find_map(|it| Some((joined(&it.it.condition, &later[0].it.condition)?, it)));
            if let Some(((condition, apart), first)) = found {
                // With no bucket to group by, the two would be added up.
                if apart.is_none()
                    && !outline.words.iter().any(|word| matches!(word.it, Change | Difference))
                {
                    outline.words.push(Placed { at: 0, it: Difference });
                }
                (first.it.condition, first.it.apart) = (condition, apart);
                outline.filters.remove(second);
            }
        }
        // "A against B" of two different columns compares nothing that one query could show.
        require(outline.filters.len() < before || !outline.says(Compare))
    }

    /// Takes the two things that a difference, or a change with no timeline, is between.
    pub(super) fn take_sides(&mut self, outline: &mut Outline) -> Outcome<Option<Sides>> {
        let is_change = outline.says(Change)
            && !outline.says(Trend)
            && outline.dimensions().iter().all(|it| it.grain.is_none());
        let sides = |condition: &Condition| match condition {
            Condition::OneOf(at, values) if values.len() == 2 && outline.says(Difference) => {
                Some([0, 1].map(|side| Condition::OneOf(at.clone(), vec![values[side].clone()])))
            }
            _ => {
                let [earlier, later] = match condition.periods()[..] {
                    [Period { start: Some(start), end: Some(end) }] if outline.says(YearAgo) => [
                        Period::new(Grain::Year.shift(start, -1)?, Grain::Year.shift(end, -1)?),
                        Period::new(start, end),
                    ],
                    ref periods => two_periods(periods, &self.range_ends)?,
                };
                Some(
                    [later, earlier]
                        .map(|it| Condition::During(condition.columns()[0].clone(), it)),
                )
            }
        };
        let found = outline
            .filters
            .iter()
            .enumerate()
            .find_map(|(at, it)| Some((at, sides(&it.it.condition)?)));
        let Some((at, conditions)) = found.filter(|_| is_change || outline.says(Difference)) else {
            return require(!outline.says(Difference)).map(|()| None);
        };
        let in_percent = outline.says(Share) || !outline.says(Difference);
        outline.filters.remove(at);
        if outline.figures.is_empty() && outline.rows.is_none() && outline.subjects.is_empty() {
            outline.words.push(Placed { at: 0, it: HowMuch });
        }
        outline.words.retain(|word| ![Change, Difference, Share, YearAgo].contains(&word.it));
        Ok(Some(Sides { conditions, in_percent }))
    }
}

/// Two named periods, or the two ends of "from 2023 to 2025", in their order.
fn two_periods(periods: &[Period], range_ends: &Option<[Period; 2]>) -> Option<[Period; 2]> {
    match *periods {
        [first, second] => {
            Some(if first.start < second.start { [first, second] } else { [second, first] })
        }
        [_] => *range_ends,
        _ => None,
    }
}

impl Sides {
    pub(super) fn compare(self, intent: &mut Intent) -> Outcome<()> {
        let [measure] = &intent.measures[..] else { return Err(Problem::Unclear) };
        let is_plain = measure.parts().len() == 1
            || matches!(measure, Measure::Ratio { .. } | Measure::Combined { .. });
        require(is_plain && !intent.lists_rows() && intent.thresholds.is_empty())?;
        let [this, base] = self.conditions.map(|it| Measure::Where(Box::new(measure.clone()), it));
        let parts = Box::new([this.clone(), base.clone()]);
        let gap = Measure::Combined { name: None, operator: Operator::Minus, parts };
        let parts = Box::new([gap.clone(), base.clone()]);
        let percent = Measure::Ratio { concept: None, parts, percent: true };
        if let Some(order) = &mut intent.order {
            order.key = SortKey::Measure(if self.in_percent { &percent } else { &gap }.clone());
        }
        intent.measures = vec![this, base, gap];
        intent.measures.extend(self.in_percent.then_some(percent));
        Ok(())
    }
}
