//! Readings that would repeat, add or miss rows by starting from the wrong one of linked tables.

use asktab_protocol::Table;

use super::{Node, Outcome, Parser, Problem, require};
use crate::intent::{Aggregate, Bound, Comparator, Condition, Intent, Measure};
use crate::schema::path;
use crate::wording::dimension_name;

impl<'a> Parser<'a> {
    /// A figure of another table would be counted once for each row that looks it up.
    pub(super) fn check_joins(&self, intent: &Intent) -> Outcome<()> {
        let repeats = |measure: &Measure| match measure {
            Measure::Of(Aggregate::Minimum | Aggregate::Maximum, _) => false,
            Measure::Of(..) | Measure::Correlation(..) => {
                !measure.columns().iter().any(|it| self.scope.owns(it))
            }
            _ => false,
        };
        if intent.all_measures().flat_map(Measure::parts).any(repeats) {
            Err(Problem::NoJoin)
        } else {
            Ok(())
        }
    }

    pub(super) fn check_links(&mut self, intent: &Intent) -> Outcome<()> {
        if !self.source.contains(&Node::Table(self.scope.table)) {
            // Tables linked one to one look each other up, and the named one says which rows count.
            let catalog = self.scope.schema.catalog;
            let leads_here = |it: &Table| path(catalog, &it.name, &intent.table).is_some();
            require(!self.first_table().is_some_and(leads_here))?;
            // "Shops with no staff" is about shops, and not about a table between the two.
            let is_unlinked = |it: &Condition| matches!(it, Condition::Unlinked(_));
            require(
                !intent.filters.iter().any(is_unlinked)
                    || intent.dimensions.iter().all(|it| self.scope.owns(&it.column)),
            )?;
        }
        self.check_empty_groups(intent)
    }

    pub(super) fn first_table(&self) -> Option<&'a Table> {
        self.source.iter().find_map(|node| match node {
            Node::Table(table) => Some(*table),
            _ => None,
        })
    }

    /// A customer with no orders has fewer than five, but makes no group among the orders.
    fn check_empty_groups(&mut self, intent: &Intent) -> Outcome<()> {
        let catalog = self.scope.schema.catalog;
        let distinct = |at| catalog.column(at).and_then(|it| it.stats.distinct);
        let Some(partial) = intent.dimensions.iter().find(|it| {
            let links = path(catalog, &intent.table, &it.column.table).unwrap_or_default();
            self.scope.field(&it.column).is_some_and(|it| it.names_rows())
                && links.iter().any(|link| distinct(&link.from) < distinct(&link.to))
        }) else {
            return Ok(());
        };
        let drops_zero =
            |(measure, bound): &(Measure, Bound)| !measure.is_total() || !admits_zero(bound);
        require(intent.thresholds.is_empty() || intent.thresholds.iter().any(drops_zero))?;
        let order = intent.order.as_ref().filter(|it| !it.descending && it.limit.is_some());
        if order.and_then(|it| it.measure()).is_some_and(Measure::is_total) {
            self.assume("only_present", &[&dimension_name(partial, self.setting.pack)]);
        }
        Ok(())
    }
}

fn admits_zero(bound: &Bound) -> bool {
    match *bound {
        Bound::Number(Comparator::Less, number) => number > 0.0,
        Bound::Number(Comparator::AtMost, number) => number >= 0.0,
        Bound::Number(Comparator::Equal, number) => number == 0.0,
        Bound::Between(low, high) => (low..=high).contains(&0.0),
        Bound::Average(comparator) => matches!(comparator, Comparator::Less | Comparator::AtMost),
        _ => false,
    }
}
