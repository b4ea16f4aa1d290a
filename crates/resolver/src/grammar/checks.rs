//! The last line against a wrong number: intents that parse, but would mislead.

use super::outline::Outline;
use super::{Outcome, Parser, Problem, require};
use crate::intent::{Bound, Comparator, Condition, Grain, Intent, Measure, Quantity, Shape};
use crate::schema::{Field, Role, path};

/// With more, a question has more likely been misread than meant.
const MOST_DIMENSIONS: usize = 4;

impl Parser<'_> {
    pub(super) fn check(&self, intent: &Intent) -> Outcome<()> {
        self.check_joins(intent)?;
        check_filters(&intent.filters)?;
        intent.filters.iter().try_for_each(|filter| self.check_test(filter))?;
        let order = intent.order.as_ref();
        let has_groups = !intent.dimensions.is_empty() && !intent.lists_rows();
        require(intent.lists_rows() || intent.dimensions.len() <= MOST_DIMENSIONS)?;
        require(
            intent.shape == Shape::WholeRows
                || !intent.measures.is_empty()
                || !intent.dimensions.is_empty(),
        )?;
        for (_, bound) in &intent.thresholds {
            require(has_groups)?;
            match bound {
                Bound::Average(_) => require(order.is_none_or(|it| it.limit.is_none()))?,
                Bound::Quantity(..) => return Err(Problem::Unclear),
                _ => {}
            }
        }
        intent.all_measures().try_for_each(|measure| match measure {
            // One distinct store in each store.
            Measure::AveragePer(of, per) if **of == Measure::Rows && self.names_rows(per) => {
                Err(Problem::Unclear)
            }
            Measure::Distinct(it) | Measure::AveragePer(_, it) => {
                require(!intent.dimensions.contains(it))
            }
            Measure::Share { of, within } => {
                let is_part = |it| {
                    of.is_additive()
                        && intent.dimensions.len() == 2
                        && intent.dimensions.contains(it)
                        && order
                            .is_none_or(|order| order.limit.is_none() || order.within.contains(it))
                };
                require(
                    has_groups
                        && within.as_ref().is_none_or(is_part)
                        && intent.thresholds.is_empty(),
                )
            }
            Measure::Running(of) => {
                require(of.is_additive() && intent.timeline().is_some() && order.is_none())
            }
            Measure::Change { on_year, .. } => check_change(intent, *on_year),
            _ => Ok(()),
        })
    }

    fn check_test(&self, condition: &Condition) -> Outcome<()> {
        match condition {
            Condition::Compare(_, Bound::Number(Comparator::Equal | Comparator::Unequal, _)) => {
                Ok(())
            }
            // One key is not greater than another, so the number was meant for something else.
            Condition::Compare(Quantity::Column(at), _) => {
                let is_ordered =
                    |it: &Field| it.name.mentions("calendar") || it.name.mentions("year");
                require(
                    self.scope
                        .field(at)
                        .is_none_or(|it| it.role != Role::Identifier || is_ordered(it)),
                )
            }
            Condition::During(at, period) => {
                let data = self.scope.field(at).and_then(Field::coverage);
                let is_ahead = |day: Option<_>| day.is_some_and(|it| it > self.setting.today);
                // Rows that are dated ahead, such as bookings, do tell what will be.
                let is_forecast = data.is_some_and(|data| {
                    is_ahead(period.start) && !period.overlaps(data)
                        || self.setting.speaks_of_future
                            && is_ahead(period.last_day())
                            && !is_ahead(data.last_day())
                });
                if is_forecast && !self.setting.looks_ahead { Err(Problem::Future) } else { Ok(()) }
            }
            Condition::Not(condition) => self.check_test(condition),
            Condition::Any(all) => all.iter().try_for_each(|it| self.check_test(it)),
            _ => Ok(()),
        }
    }

    /// "Receipts without tea" are not the receipts that have a row of something else.
    pub(super) fn check_denials(&self, outline: &Outline, intent: &Intent) -> Outcome<()> {
        let counted =
            intent.all_measures().flat_map(Measure::parts).filter_map(|measure| match measure {
                Measure::Distinct(dimension) => Some(dimension),
                _ => None,
            });
        let lists = intent.measures.is_empty() && !intent.lists_rows();
        let mut things = counted.chain(intent.dimensions.iter().filter(|_| lists));
        let denied: Vec<_> = outline
            .filters
            .iter()
            .filter(|it| it.it.denied)
            .flat_map(|it| it.it.condition.columns())
            .collect();
        // Nor are "authors without crime books" the authors of the other books.
        if let Some(subject) = self.first_table().filter(|_| lists || intent.lists_rows()) {
            let catalog = self.scope.schema.catalog;
            require(denied.iter().all(|it| path(catalog, &subject.name, &it.table).is_some()))?;
        }
        require(things.all(|thing| {
            // A row of a looked-up table has one value of each of its columns.
            let is_own = |column: &&asktab_protocol::ColumnRef| {
                **column == thing.column
                    || (column.table == thing.column.table
                        && self.scope.field(&thing.column).is_some_and(|it| it.column.stats.unique))
            };
            denied.iter().all(is_own)
        }))
    }
}

/// Two values or periods of one column, named apart, cannot both hold of a row.
fn check_filters(filters: &[Condition]) -> Outcome<()> {
    let is_open =
        |it: &Condition| it.periods().iter().any(|it| it.start.is_none() || it.end.is_none());
    let picks = |it: &&Condition| {
        matches!(it, Condition::OneOf(..)) || (!it.periods().is_empty() && !is_open(it))
    };
    let limit = |wanted: [Comparator; 2]| {
        filters.iter().filter_map(move |it| match it {
            Condition::Compare(tested, Bound::Number(test, number)) if wanted.contains(test) => {
                Some((tested, number))
            }
            _ => None,
        })
    };
    for (tested, floor) in limit([Comparator::Greater, Comparator::AtLeast]) {
        require(
            limit([Comparator::Less, Comparator::AtMost])
                .all(|(other, ceiling)| other != tested || floor <= ceiling),
        )?;
    }
    let columns: Vec<_> = filters.iter().filter(picks).map(|it| it.columns()[0]).collect();
    require((1..columns.len()).all(|at| !columns[..at].contains(&columns[at])))
}

fn check_change(intent: &Intent, on_year: bool) -> Outcome<()> {
    let timeline = intent.timeline().ok_or(Problem::NoDates)?;
    let grain = timeline.grain.ok_or(Problem::NoDates)?;
    let mut on_time = intent.filters.iter().filter(|it| it.columns().contains(&&timeline.column));
    let keeps_whole_periods = |filter: &Condition| match filter {
        Condition::Not(blank) => matches!(**blank, Condition::Blank(_)),
        _ => !filter.periods().is_empty() && filter.periods().iter().all(|it| it.is_aligned(grain)),
    };
    require(on_time.all(keeps_whole_periods))?;
    require(
        intent.order.as_ref().is_none_or(|it| matches!(it.measure(), Some(Measure::Change { .. }))),
    )?;
    require(intent.dimensions.iter().filter(|it| it.grain.is_some()).count() == 1)?;
    require(intent.thresholds.is_empty() && !(on_year && grain == Grain::Week))
}
