//! Readings that would repeat, add or miss rows by starting from the wrong one of linked tables.

use asktab_protocol::Table;

use super::outline::{Outline, Placed};
use super::{Node, Outcome, Parser, Problem, require};
use crate::intent::{
    Aggregate, Bound, Comparator, Condition, Dimension, Intent, Measure, Quantity, Shape,
};
use crate::lexicon::Keyword::{All, And, Comma, Each, List, Which};
use crate::schema::{Figure, Operand, Role, path};
use crate::wording::dimension_name;

impl<'a> Parser<'a> {
    /// A figure of another table would be counted once for each row that looks it up.
    pub(super) fn check_joins(&self, intent: &Intent) -> Outcome<()> {
        let repeats = |measure: &Measure| match measure {
            Measure::Of(Aggregate::Minimum | Aggregate::Maximum, _) => false,
            Measure::Of(..) | Measure::Correlation(..) => {
                !measure.columns().iter().any(|it| it.table == intent.table)
            }
            _ => false,
        };
        let is_out_of_reach = intent.columns().iter().any(|it| self.scope.field(it).is_none());
        if is_out_of_reach || intent.all_measures().flat_map(Measure::parts).any(repeats) {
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
            // Keys alone do not make a listing be about the table that holds them.
            let mut own = intent.columns().into_iter().filter(|it| self.scope.owns(it)).peekable();
            let is_only_keys = own.peek().is_some()
                && own.all(|at| catalog.links.iter().any(|link| link.from == *at));
            require(!(is_only_keys && intent.measures.is_empty() && self.first_table().is_some()))?;
        }
        for filter in &intent.filters {
            // "Shops with no staff" is about shops, and not about a table between the two.
            if let Condition::Unlinked(link) = filter {
                let is_subject = self.first_table().is_some_and(|it| it.name == link.to.table);
                let shows_own = intent.dimensions.iter().all(|it| self.scope.owns(&it.column));
                require(is_subject || shows_own)?;
                // In "no orders in May" the month is that of the orders.
                require(self.clock.is_none())?;
            }
        }
        // Beside a column that never repeats, every count is one.
        let is_key = |at| {
            self.scope.owns(at)
                && self
                    .scope
                    .field(at)
                    .is_some_and(|it| it.role == Role::Identifier && it.column.stats.unique)
        };
        let counts =
            intent.all_measures().any(|it| matches!(it, Measure::Rows | Measure::Distinct(_)));
        let compares = intent.dimensions.len() > 1 || picks_groups(intent);
        require(!(counts && compares && intent.dimensions.iter().any(|it| is_key(&it.column))))?;
        self.check_empty_groups(intent)
    }

    /// In "the name and capacity of the stadium with the most concerts" the capacity is only shown.
    pub(super) fn show_attributes(&mut self, outline: &mut Outline) {
        let owners: Vec<_> = outline.subjects.iter().map(|it| it.it.column.table.clone()).collect();
        let (has_yardstick, keys): (_, Vec<_>) =
            (outline.yardstick.is_some(), outline.extremes.iter().map(|it| it.at).collect());
        let is_settled = |it: &Placed<Figure>| it.it.bare().is_none();
        let has_key = outline.figures.iter().any(|it| {
            is_settled(it)
                || it
                    .it
                    .bare()
                    .is_some_and(|it| it.quantity.columns().iter().any(|it| self.scope.owns(it)))
        });
        if has_yardstick || !outline.aggregates.is_empty() || !(keys.is_empty() || has_key) {
            return;
        }
        outline.figures.retain(|Placed { at, it }| {
            let Some(Operand { quantity: Quantity::Column(column), .. }) = it.bare() else {
                return true;
            };
            let is_shown = !self.scope.owns(column)
                && owners.contains(&column.table)
                && !keys.contains(&at.wrapping_sub(1));
            outline
                .subjects
                .extend(is_shown.then(|| Placed { at: *at, it: Dimension::plain(column) }));
            !is_shown
        });
    }

    /// "The city of the publisher with the most books" ranks publishers, and only shows the city.
    pub(super) fn group_by_owner(&mut self, intent: &mut Intent) {
        let is_unique =
            |it: &Dimension| self.scope.field(&it.column).is_some_and(|it| it.names_rows());
        if intent.shape != Shape::Groups
            || !picks_groups(intent)
            || intent.dimensions.iter().any(is_unique)
        {
            return;
        }
        let start = self.source.iter().position(|it| *it != Node::Key(Which)).unwrap_or_default();
        let is_shown =
            |it: &&Node| matches!(it, Node::Column(_) | Node::Key(And | Comma | All | Each | List));
        let shown: Vec<_> = self.source[start..].iter().take_while(is_shown).collect();
        let last = shown.iter().rfind(|it| matches!(it, Node::Column(_)));
        let (Some(Node::Column(field)), Some(noun @ Node::Table(table))) =
            (last, self.source.get(start + shown.len()))
        else {
            return;
        };
        let is_shown = intent.dimensions.iter().any(|it| it.column == field.at);
        let Some(key) =
            self.scope.key_of(table).filter(|_| is_shown && field.at.table == table.name)
        else {
            return;
        };
        // "Which category of products sells most" does rank categories.
        let means_owner = match (start > 0, self.setting.plurals.contains(noun)) {
            _ if shown.len() > 2 => true,
            (true, true) => false,
            (false, false) => true,
            _ => self.forks.either(),
        };
        if means_owner {
            let label = self.scope.schema.label_of(table).filter(|it| it.column.stats.unique);
            intent.dimensions.insert(0, Dimension::plain(label.map_or(key, |it| &it.at)));
        }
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

fn picks_groups(intent: &Intent) -> bool {
    !intent.thresholds.is_empty() || intent.order.as_ref().is_some_and(|it| it.limit.is_some())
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
