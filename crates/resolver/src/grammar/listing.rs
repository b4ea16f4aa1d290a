//! Questions that ask for rows, and not for figures about them.

use super::outline::{Outline, Placed};
use super::{Node, Outcome, Parser, Problem, penalty};
use crate::intent::{
    Condition, Dimension, Grain, Intent, Measure, Order, Quantity, Shape, SortKey,
};
use crate::lexicon::Keyword::*;
use crate::schema::{Figure, Role};
use asktab_protocol::ChartKind;

impl<'a> Parser<'a> {
    pub(super) fn wants_rows(&self, outline: &Outline) -> bool {
        let Some(operands) =
            outline.figures.iter().map(|it| it.it.bare()).collect::<Option<Vec<_>>>()
        else {
            return false;
        };
        let only_levels = operands.iter().all(|operand| !operand.role.is_amount());
        let picks_row = self.picks_row(outline);
        let is_scatter = outline.chart == Some(ChartKind::Scatter)
            || (outline.says(Versus)
                && (self.scope.schema.label_of(self.scope.table).is_some()
                    || !operands.iter().all(|it| it.role.is_amount())));
        let sorts = outline.sort_key.is_some() || outline.yardstick.is_some();
        let tests_rows =
            self.source.iter().any(|it| it.number().is_some() || it.figure().is_some());
        match (&outline.subjects[..], &operands[..]) {
            _ if is_scatter => !operands.is_empty(),
            _ if !outline.groups.is_empty() => {
                outline.groups.iter().all(|(it, _)| self.names_rows(it)) && !operands.is_empty()
            }
            ([], []) => outline.rows.is_some() || outline.says(List) || tests_rows,
            ([], _) => {
                picks_row
                    || outline.says(List)
                    || outline.says(Each)
                    || (outline.rows.is_some() && (only_levels || sorts))
            }
            (subjects, _) => {
                subjects.iter().any(|it| self.names_rows(&it.it))
                    || (picks_row && !operands.is_empty())
            }
        }
    }

    /// Makes a listing show its rows as the table has them.
    pub(super) fn refine_listing(&self, outline: &Outline, intent: &mut Intent) {
        if self.lists_cells(outline, intent) {
            intent.shape = Shape::Rows;
        }
        if intent.shape != Shape::Rows {
            return;
        }
        if !self.source.contains(&Node::Unit(Grain::Day)) {
            let key = match &mut intent.order {
                Some(Order { key: SortKey::Dimension(key), within, .. }) if within.is_empty() => {
                    Some(key)
                }
                _ => None,
            };
            for dimension in intent.dimensions.iter_mut().chain(key) {
                dimension.grain.take_if(|grain| *grain == Grain::Day);
            }
        }
        // "Employee" may be `employee_id`, which alone tells the reader nothing.
        if let [only] = &intent.dimensions[..]
            && self.names_rows(only)
            && self.role(&only.column) == Some(Role::Identifier)
            && let Some(label) = self.scope.schema.label_of(self.scope.table)
            && label.name.mentions("name")
        {
            intent.dimensions.insert(0, Dimension::plain(&label.at));
        }
    }

    /// "The city and grade of employees" has a row for each employee, with repeats. One column
    /// that mostly repeats is still listed as its different values.
    fn lists_cells(&self, outline: &Outline, intent: &Intent) -> bool {
        let is_plain = intent.shape == Shape::Groups
            && intent.measures.is_empty()
            && intent.thresholds.is_empty()
            && outline.groups.is_empty()
            && !self.source.contains(&Node::Key(Distinct));
        let follows_columns = |rows| outline.subjects.iter().all(|it| it.at < rows);
        let mostly_differs = |it: &Dimension| {
            self.scope.owns(&it.column)
                && self.scope.field(&it.column).is_some_and(|it| it.variety() >= 0.5)
        };
        let own_columns = intent.dimensions.iter().filter(|it| self.scope.owns(&it.column)).count();
        let asks_which =
            matches!(self.source[..], [Node::Key(Which), Node::Column(_), Node::Table(_), ..])
                && !self.source.contains(&Node::Key(Equal))
                && self.setting.pack.head_first;
        let is_of_rows = outline.rows.is_some_and(follows_columns)
            && !asks_which
            && (own_columns > 1 || intent.dimensions.iter().any(mostly_differs));
        is_plain && !outline.subjects.is_empty() && (is_of_rows || self.picks_row(outline))
    }

    pub(super) fn picks_row(&self, outline: &Outline) -> bool {
        outline.filters.iter().any(|filter| {
            let Condition::OneOf(at, _) = &filter.it.condition else { return false };
            self.names_rows(&Dimension::plain(at))
        })
    }

    pub(super) fn list_rows(&mut self, outline: &Outline, intent: &mut Intent) -> Outcome<()> {
        let cell =
            |figure: &Placed<Figure>| figure.it.bare().map(|it| Measure::Cell(it.quantity.clone()));
        intent.measures =
            outline.figures.iter().map(cell).collect::<Option<_>>().ok_or(Problem::Unclear)?;
        intent.dimensions = outline.dimensions();
        intent.shape = Shape::Rows;
        let ranks = !outline.extremes.is_empty() || outline.yardstick.is_some();
        if outline.subjects.is_empty()
            && outline.chart != Some(ChartKind::Scatter)
            && !outline.says(Versus)
        {
            match self.scope.schema.label_of(self.scope.table).map(|it| Dimension::plain(&it.at)) {
                Some(label) if intent.dimensions.contains(&label) => {}
                Some(label) if !intent.measures.is_empty() => intent.dimensions.push(label),
                _ if intent.measures.is_empty() || ranks => intent.shape = Shape::WholeRows,
                _ => {}
            }
        }
        if intent.shape == Shape::WholeRows {
            intent.dimensions.clear();
            intent.measures.retain(
                |it| !matches!(it, Measure::Cell(Quantity::Column(at)) if self.scope.owns(at)),
            );
            let is_plain = !ranks && !outline.says(List) && outline.sort_key.is_none();
            self.penalty += penalty::NO_MEASURE * i32::from(is_plain);
        }
        Ok(())
    }
}
