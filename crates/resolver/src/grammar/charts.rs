//! What the wording of a chart request says about its axes and its kind.

use asktab_protocol::ChartKind;

use super::Node::{self, *};
use super::{Outcome, Parser, Step, require};
use crate::intent::{Intent, Measure, Shape};
use crate::lexicon::Keyword::*;
use crate::schema::Role;

impl<'a> Parser<'a> {
    /// The breakdown in "revenue vs city", "average weight over year" and "average price for
    /// different brands".
    pub(super) fn loose_axis(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let [figure, Key(link @ (Versus | Greater | Distinct)), axis, after @ ..] = nodes else {
            return None;
        };
        let aggregates =
            self.source.iter().any(|it| matches!(it, Key(Average | Median | Sum | Total)));
        let is_axis = match axis {
            Unit(_) => *link != Distinct || aggregates,
            Column(axis) => match axis.role {
                Role::Label | Role::Year | Role::Identifier => *link != Distinct || aggregates,
                Role::Number => {
                    *link != Greater && (aggregates || *link == Distinct) && axis.is_discrete()
                }
                _ => false,
            },
            _ => false,
        };
        let is_measured = figure.figure().is_some() || (*figure == Key(Count) && *link == Versus);
        let is_narrowed = matches!(
            after.first(),
            Some(Values(_) | Number(_) | Year(_) | Month(_) | Key(Ago | ToDate))
        );
        (is_axis && is_measured && !is_narrowed)
            .then(|| Step::Replace(2, vec![figure.clone(), Key(By)]))
    }

    pub(super) fn chart(
        &self,
        asked: Option<ChartKind>,
        intent: &Intent,
    ) -> Outcome<Option<ChartKind>> {
        // One figure makes no chart, so the breakdown was left unsaid.
        let is_correlation = matches!(intent.measures[..], [Measure::Correlation(..)]);
        let is_drawable = is_correlation
            || intent.lists_rows()
            || !(intent.dimensions.is_empty() || intent.measures.is_empty());
        require(
            is_drawable
                || !self.asks_for_chart()
                || (asked.is_some()
                    && intent.measures.len() > 1
                    && !self.source.iter().any(|it| matches!(it, Column(it) if it.holds_kinds()))),
        )?;
        let is_points = intent.lists_rows() || is_correlation || intent.measures.len() > 1;
        require(asked != Some(ChartKind::Scatter) || is_points)?;
        // Two figures for each row are points; anything else that is drawn is grouped.
        require(
            !(intent.lists_rows()
                && intent.order.is_none()
                && intent.filters.is_empty()
                && self.asks_for_chart())
                || intent.measures.len() == 2,
        )?;
        let compares = self.source.iter().any(|it| matches!(it, Key(Versus | Compare | Plot)));
        let names_rows = intent
            .filters
            .iter()
            .flat_map(|it| it.columns())
            .any(|at| self.scope.field(at).is_some_and(|it| it.names_rows()));
        let is_year = |at| {
            self.scope.field(at).is_some_and(|it| it.role == Role::Identifier && it.name.is("year"))
        };
        let implied = match (intent.shape, &intent.dimensions[..], intent.measures.len()) {
            _ if intent.order.is_some() => None,
            (Shape::Rows, _, 2) if compares && !names_rows => Some(ChartKind::Scatter),
            // Years of two digits do not look like time in a result.
            (Shape::Groups, all, 1..) if all.iter().any(|it| is_year(&it.column)) => {
                Some(ChartKind::Line)
            }
            _ => None,
        };
        Ok(asked.or(implied))
    }
}
