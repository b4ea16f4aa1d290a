//! The order of an answer that keeps all its rows.

use super::outline::Outline;
use super::{Outcome, Parser, Problem, require};
use crate::intent::{Aggregate, Intent, Measure, Order, Shape, SortKey};
use crate::lexicon::Keyword::*;
use crate::schema::Figure::Bare;

impl<'a> Parser<'a> {
    pub(super) fn sort(&mut self, outline: &Outline, intent: &mut Intent) -> Outcome<()> {
        let direction =
            [(Ascending, false), (Descending, true)].into_iter().find(|it| outline.says(it.0));
        let direction = direction.map(|(_, descending)| descending);
        if let Some(order) = &intent.order {
            return require(
                outline.sort_key.is_none() && direction.is_none_or(|it| it == order.descending),
            );
        }
        let yardstick = outline.yardstick.and_then(|at| intent.measures.get(at));
        // "revenue by quantity" breaks nothing down and sorts nothing.
        require(
            outline.yardstick.is_none() || !outline.subjects.is_empty() || intent.lists_rows(),
        )?;
        let key = match &outline.sort_key {
            Some(Err(dimension)) => {
                require(intent.lists_rows() || intent.dimensions.contains(dimension))?;
                SortKey::Dimension(dimension.clone())
            }
            Some(Ok(Bare(operand))) if intent.lists_rows() => {
                SortKey::Measure(Measure::Cell(operand.quantity.clone()))
            }
            Some(Ok(figure)) => {
                require(!intent.lists_rows())?;
                let is_of = |it: &&Measure| {
                    figure.bare().is_some_and(|bare| it.quantities() == [&bare.quantity])
                };
                let shown = intent.measures.iter().find(is_of).cloned();
                let measure = shown.map_or_else(|| self.settle(figure), Ok)?;
                if !intent.measures.contains(&measure) {
                    intent.measures.push(measure.clone());
                }
                SortKey::Measure(measure)
            }
            None if direction.is_none()
                && (outline.yardstick.is_none()
                    || self.asks_for_chart() && !intent.lists_rows()) =>
            {
                return Ok(());
            }
            // "acceleration by horsepower" sorts nothing.
            None if direction.is_none()
                && intent.lists_rows()
                && intent.measures.len() == 2
                && !outline.says(List) =>
            {
                return Err(Problem::Unclear);
            }
            None => match (yardstick.or(intent.measures.first()), intent.dimensions.first()) {
                (Some(measure), _) => SortKey::Measure(measure.clone()),
                (None, Some(dimension)) => SortKey::Dimension(dimension.clone()),
                (None, None) => return Err(Problem::Unclear),
            },
        };
        require(
            intent.shape != Shape::GroupCount
                && (intent.lists_rows() || !intent.dimensions.is_empty()),
        )?;
        let descending = direction.unwrap_or(match &key {
            SortKey::Measure(
                Measure::Cell(quantity) | Measure::Of(Aggregate::Minimum, quantity),
            ) => self.is_amount(quantity) || outline.yardstick.is_some(),
            SortKey::Measure(_) => true,
            SortKey::Dimension(_) => false,
        });
        intent.order = Some(Order { key, descending, limit: None, within: Vec::new() });
        Ok(())
    }
}
