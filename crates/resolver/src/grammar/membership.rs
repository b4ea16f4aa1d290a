//! Things that are picked by all of their rows: "has both", "has no", "has any".

use asktab_protocol::ColumnRef;

use super::outline::Outline;
use super::{Node, Outcome, Parser, Problem, penalty, require};
use crate::intent::{Bound, Comparator, Condition, Dimension, Intent, Measure, Shape};
use crate::lexicon::ConceptRole;
use crate::lexicon::Keyword::{Both, Compare, Not};
use crate::schema::Figure::Settled;
use crate::schema::path;

impl Parser<'_> {
    /// "Customers who bought both tea and coffee" have two of the two products.
    pub(super) fn require_both(&mut self, outline: &mut Outline) -> Outcome<()> {
        let picks_things = match &outline.figures[..] {
            [] => !outline.subjects.is_empty(),
            [only] => matches!(only.it, Settled(Measure::Distinct(_))),
            _ => false,
        };
        // Of one buyer or one receipt, "tea and coffee" can only mean both.
        let is_basket = |it: &Dimension| {
            self.scope.field(&it.column).is_some_and(|it| {
                !it.names_rows()
                    && (it.name.is("receipt") || it.has_concept_role(ConceptRole::Person))
            }) || self.scope.schema.catalog.table(&it.column.table).is_some_and(|it| {
                it.name != self.scope.table.name && self.is_person(&Node::Table(it))
            })
        };
        let lists_goods = outline
            .filters
            .iter()
            .any(|it| it.it.apart.is_some() && self.is_about_goods(&it.it.condition));
        let counts_baskets = outline.figures.iter().all(
            |it| matches!(&it.it, Settled(Measure::Distinct(it)) if is_basket(it) && self.sells()),
        );
        let is_implied = lists_goods
            && counts_baskets
            && outline.extremes.is_empty()
            && !self.source.contains(&Node::Key(Compare))
            && outline.subjects.iter().all(|it| is_basket(&it.it));
        if !(outline.says(Both) || is_implied) || !picks_things {
            return require(
                !outline.says(Both) || !outline.figures.is_empty() || outline.hint.is_some(),
            );
        }
        let listed = outline.filters.iter_mut().find(|filter| filter.it.apart.is_some());
        let listed = &mut listed.ok_or(Problem::Unclear)?.it;
        let count = match &listed.condition {
            Condition::OneOf(_, values) => values.len(),
            condition => condition.periods().len(),
        };
        let kinds = Measure::Distinct(listed.apart.take().ok_or(Problem::Unclear)?);
        outline.comparisons.push((Settled(kinds), Bound::Number(Comparator::Equal, count as f64)));
        Ok(())
    }

    /// Restates a question about things that have, or lack, certain rows of this table.
    pub(super) fn by_membership(
        &mut self,
        outline: &Outline,
        intent: &Intent,
    ) -> Outcome<Option<Intent>> {
        let is_restated = self.check_joins(intent).is_err();
        let lacks = outline.says(Not)
            || self.check_denials(outline, intent).is_err()
            || (is_restated && outline.filters.iter().any(|it| it.it.denied));
        if !lacks && !is_restated {
            return Ok(None);
        }
        let failure = if lacks { Problem::Unclear } else { Problem::NoJoin };
        self.penalty += penalty::RESTATED;
        self.restate(outline, intent, lacks).map(Some).ok_or(failure)
    }

    fn restate(&self, outline: &Outline, intent: &Intent, lacks: bool) -> Option<Intent> {
        let catalog = self.scope.schema.catalog;
        let mut outer = Intent { filters: Vec::new(), ..intent.clone() };
        let shown: Vec<ColumnRef> = outer.columns().into_iter().cloned().collect();
        let first = shown.first()?;
        let counts_rows =
            intent.all_measures().flat_map(Measure::parts).any(|it| *it == Measure::Rows);
        if counts_rows
            || intent.shape == Shape::WholeRows
            || shown.iter().any(|it| it.table != first.table)
        {
            return None;
        }
        let links = path(catalog, &intent.table, &first.table)?;
        let (key, pointer) = match links.last() {
            Some(link) => (&link.to, &link.from),
            // Those that no row points at are in the other table.
            None if catalog.links.iter().any(|link| link.from == *first) => return None,
            None => (lacks && shown.iter().all(|it| it == first)).then_some((first, first))?,
        };
        let denied: Vec<_> =
            outline.filters.iter().filter(|it| it.it.denied).map(|it| &it.it.condition).collect();
        let mut inner = vec![Condition::Blank(pointer.clone()).negated()];
        let mut turned = usize::from(outline.says(Not));
        for filter in intent.filters.iter().cloned() {
            let is_of_thing =
                |at: &&ColumnRef| if links.is_empty() { *at == key } else { at.table == key.table };
            if filter.columns().iter().all(is_of_thing) {
                outer.filters.push(filter);
            } else if lacks && denied.contains(&&filter) {
                turned += 1;
                inner.push(filter.negated());
            } else if lacks && !outline.says(Not) && filter.periods().is_empty() {
                // "bought tea but not coffee".
                let has = self.among(key, pointer, vec![filter]);
                outer.filters.push(has);
            } else {
                inner.push(filter);
            }
        }
        let is_named = self.source.contains(&Node::Table(self.scope.table)) || outline.says(Not);
        let is_telling = inner.len() > 1 || (is_named && !links.is_empty());
        if !is_telling || inner.iter().any(|it| matches!(it, Condition::Unlinked(_))) {
            return None;
        }
        let has = self.among(key, pointer, inner);
        outer.filters.push(if lacks { has.negated() } else { has });
        outer.table.clone_from(&first.table);
        (turned == usize::from(lacks)).then_some(outer)
    }

    fn among(&self, key: &ColumnRef, pointer: &ColumnRef, filters: Vec<Condition>) -> Condition {
        let (table, dimensions) = (self.scope.table.name.clone(), vec![Dimension::plain(pointer)]);
        let listed = Intent { table, shape: Shape::Rows, dimensions, filters, ..Intent::default() };
        Condition::Among(key.clone(), Box::new(listed))
    }
}
