//! Fragments that change the previous question: "and by city?", "only 2025".

use super::outline::Outline;
use super::{Outcome, Parser, Problem, require};
use crate::intent::{Aggregate, Condition, Intent, Measure, Order, Shape, SortKey};
use crate::lexicon::Keyword::*;
use crate::schema::Figure::Bare;

impl Outline {
    pub(super) fn is_follow_up(&self) -> bool {
        let measures = !self.figures.is_empty() || self.hint.is_some() || self.says(Count);
        let asks = [Who, Where, When, List].iter().any(|word| self.says(*word));
        let ranks_itself = self.extremes.iter().any(|extreme| extreme.it.by.is_some());
        let is_fragment =
            !measures && !asks && !ranks_itself && self.subjects.is_empty() && self.rows.is_none();
        // "And which store leads by profit?" is a whole question.
        let ranks = !self.extremes.is_empty() && !self.subjects.is_empty();
        let is_whole = (measures && ranks) || ranks_itself || asks;
        is_fragment || (self.says(FollowUp) && !is_whole)
    }
}

impl Parser<'_> {
    pub(super) fn follow_up(&mut self, previous: &Intent, mut outline: Outline) -> Outcome<Intent> {
        require(previous.table == self.scope.table.name && previous.shape != Shape::GroupCount)?;
        // Their inner conditions are out of a new filter's reach.
        let compares = previous.measures.iter().any(|it| matches!(it, Measure::Where(..)));
        let is_inner = |it: &Condition| matches!(it, Condition::Among(..));
        require(
            !compares
                && !previous
                    .filters
                    .iter()
                    .any(|it| is_inner(it) || is_inner(&it.clone().negated())),
        )?;
        require(previous.columns().iter().all(|column| self.scope.field(column).is_some()))?;
        require(![Not, Both, Difference, Compare, Fall].iter().any(|word| outline.says(*word)))?;
        let mut intent = previous.clone();
        self.change_filters(&mut outline, &mut intent)?;
        if outline.says(Trend) || intent.timeline().is_none() {
            self.supply_timeline(&mut outline)?;
        }
        let dimensions = outline.dimensions();
        if !dimensions.is_empty() {
            let ranks_within = intent.order.as_ref().is_some_and(|order| !order.within.is_empty());
            require(!intent.lists_rows() && intent.thresholds.is_empty() && !ranks_within)?;
            intent.order.take_if(|order| {
                matches!(order.key, SortKey::Dimension(_))
                    || dimensions.iter().any(|it| it.grain.is_some()) && outline.subjects.is_empty()
            });
            intent.dimensions = dimensions;
        }
        self.change_measures(&outline, &mut intent)?;
        self.change_ranking(&outline, &mut intent)?;
        self.transform(&outline, &mut intent)?;
        if outline.sort_key.is_some() || outline.says(Ascending) || outline.says(Descending) {
            intent.order.take_if(|order| order.limit.is_none());
            self.sort(&outline, &mut intent)?;
        }
        self.check_denials(&outline, &intent)?;
        require(
            intent != *previous
                || outline.chart.is_some()
                || !outline.filters.is_empty()
                || !outline.groups.is_empty(),
        )?;
        self.assume("continues", &[]);
        Ok(intent)
    }

    /// A new value or period takes the place of the old one; an exception adds to it.
    fn change_filters(&mut self, outline: &mut Outline, intent: &mut Intent) -> Outcome<()> {
        let mut added = Vec::new();
        for filter in outline.filters.iter().map(|placed| &placed.it) {
            let condition = &filter.condition;
            let columns = condition.columns();
            let replaces = |old: &Condition| {
                !matches!(condition, Condition::Not(_))
                    && old.columns()[0] == columns[0]
                    && old.periods().is_empty() == condition.periods().is_empty()
            };
            if let [Measure::ShareWhere(_, part)] = &mut intent.measures[..]
                && replaces(part)
            {
                require(intent.order.is_none() && filter.apart.is_none())?;
                *part = condition.clone();
                continue;
            }
            // Narrowing a breakdown into shares would make what is left a hundred percent.
            let has_shares = intent.measures.iter().any(|it| matches!(it, Measure::Share { .. }));
            require(
                !has_shares
                    || !intent
                        .dimensions
                        .iter()
                        .any(|it| it.grain.is_none() && columns == [&it.column]),
            )?;
            intent.filters.retain(|old| !replaces(old));
            added.push(condition.clone());
            if let Some(apart) =
                filter.apart.as_ref().filter(|_| !intent.lists_rows() && intent.order.is_none())
                && !intent.dimensions.iter().any(|it| it.column == apart.column)
            {
                intent.dimensions.push(apart.clone());
            }
        }
        intent.filters.extend(added);
        for (figure, bound) in std::mem::take(&mut outline.comparisons) {
            let measure = match figure {
                Bare(it)
                    if intent.dimensions.is_empty()
                        || !intent.measures.contains(&it.sum())
                        || !self.forks.either() =>
                {
                    intent.filters.retain(|old| match old {
                        Condition::Compare(tested, _) => *tested != it.quantity,
                        _ => true,
                    });
                    intent.filters.push(Condition::Compare(it.quantity, bound));
                    continue;
                }
                figure => self.settle(&figure)?,
            };
            intent.thresholds.retain(|(old, _)| *old != measure);
            intent.thresholds.push((measure, bound));
        }
        Ok(())
    }

    fn change_measures(&mut self, outline: &Outline, intent: &mut Intent) -> Outcome<()> {
        let mut measures = Vec::new();
        let old = intent.measures.first();
        for figure in outline.figures.iter().map(|placed| &placed.it) {
            measures.push(match (figure, &outline.aggregates[..], old) {
                (Bare(it), [aggregate], _) => self.aggregated(*aggregate, it)?,
                (Bare(it), [], Some(Measure::Of(aggregate, _)))
                    if *aggregate != Aggregate::Sum
                        && !(it.role.is_amount() && self.forks.either()) =>
                {
                    self.aggregated(*aggregate, it)?
                }
                (_, [], _) => self.settle(figure)?,
                _ => return Err(Problem::Unclear),
            });
        }
        if outline.figures.is_empty() {
            for &aggregate in &outline.aggregates {
                let Some(Measure::Of(_, quantity)) = old else { return Err(Problem::Unclear) };
                require(aggregate != Aggregate::Sum || self.is_amount(quantity))?;
                measures.push(Measure::Of(aggregate, quantity.clone()));
            }
            measures
                .extend(outline.hint.iter().filter(|it| it.role.is_amount()).map(|it| it.sum()));
        }
        if outline.says(Count) && outline.hint.is_none() {
            measures.push(Measure::Rows);
        }
        require(outline.rows.is_none())?;
        let Some(first) = measures.first().cloned() else { return Ok(()) };
        let is_plain = |it: &Measure| it.parts().len() == 1 || matches!(it, Measure::Ratio { .. });
        require(!intent.lists_rows() && intent.measures.iter().all(is_plain))?;
        if let Some(Order { key: key @ SortKey::Measure(_), .. }) = &mut intent.order {
            *key = SortKey::Measure(first);
        }
        intent.measures = measures;
        Ok(())
    }

    fn change_ranking(&mut self, outline: &Outline, intent: &mut Intent) -> Outcome<()> {
        let extreme = match &outline.extremes[..] {
            [] => return require(outline.limit.is_none()),
            [extreme] => &extreme.it,
            _ => return Err(Problem::Unclear),
        };
        let limit = extreme.limit.or(outline.limit);
        match (&mut intent.order, &mut intent.measures[..]) {
            (Some(order @ Order { limit: Some(_), .. }), _) => {
                order.descending = extreme.descending;
                order.limit = limit.or(order.limit);
            }
            (_, [Measure::Of(aggregate @ (Aggregate::Minimum | Aggregate::Maximum), _)])
                if limit.is_none() =>
            {
                *aggregate = extreme.aggregate();
            }
            (order, [first, ..]) if !intent.dimensions.is_empty() => {
                let (key, descending) = (SortKey::Measure(first.clone()), extreme.descending);
                *order =
                    Some(Order { key, descending, limit: limit.or(Some(1)), within: Vec::new() });
            }
            _ => return Err(Problem::Unclear),
        }
        Ok(())
    }
}
