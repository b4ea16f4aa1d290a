//! The rows that a deep analysis works on: each with its date, its dimensions and its part of the measure.

use asktab_protocol::{Catalog, ColumnRef, ColumnType};

use super::{Writer, identifier};
use crate::inquiry::{Part, columns};
use crate::intent::{Aggregate, Dimension, Intent, Measure, Operator, Quantity};
use crate::lexicon::Pack;

pub struct Extras<'a> {
    pub clock: &'a ColumnRef,
    /// With the names that they get.
    pub dimensions: &'a [(ColumnRef, String)],
    pub revenue: Option<&'a Quantity>,
    pub units: Option<&'a Quantity>,
    /// A condition in SQL, besides the intent's own.
    pub condition: Option<&'a str>,
}

/// Gives the query, how its top and bottom are totalled, and whether their ratio is a percentage.
/// `None` where the intent's one measure cannot be put together from single rows, as a median cannot.
pub fn subject_rows(
    intent: &Intent,
    extras: &Extras,
    catalog: &Catalog,
    pack: &Pack,
) -> Option<(String, Part, Option<Part>, bool)> {
    let mut whole = intent.clone();
    let read = extras.dimensions.iter().map(|(at, _)| at).chain([extras.clock]);
    whole.dimensions = read.map(Dimension::plain).collect();
    whole
        .measures
        .extend(extras.revenue.into_iter().chain(extras.units).cloned().map(Measure::Cell));
    let writer = Writer::new(&whole, catalog, pack);
    let (top, bottom, percent) = match intent.measures.first()? {
        Measure::Of(Aggregate::Average, quantity) => {
            ((writer.quantity(quantity), Part::Sum), Some(("1".to_owned(), Part::Sum)), false)
        }
        Measure::Ratio { parts, percent, .. } => {
            (writer.part(&parts[0])?, Some(writer.part(&parts[1])?), *percent)
        }
        Measure::Combined { operator: Operator::Divide, parts, .. }
            if writer.part(&parts[1]).is_some() =>
        {
            (writer.part(&parts[0])?, writer.part(&parts[1]), false)
        }
        Measure::AveragePer(of, per) if of.is_additive() => {
            (writer.part(of)?, Some((writer.dimension(per), Part::Distinct)), false)
        }
        Measure::ShareWhere(of, condition) => (
            writer.part(&Measure::Where(of.clone(), condition.clone()))?,
            Some(writer.part(of)?),
            true,
        ),
        other => (writer.part(other)?, None, false),
    };
    let mut tests: Vec<String> = intent.filters.iter().map(|it| writer.condition(it)).collect();
    tests.extend(extras.condition.map(|it| format!("({it})")));
    let filled = [&top].into_iter().chain(&bottom).filter(|(expr, _)| expr != "1");
    tests.extend(filled.map(|(expr, _)| format!("({expr}) IS NOT NULL")));

    let clock = writer.column(extras.clock);
    let date = match catalog.column(extras.clock)?.kind {
        ColumnType::Number => format!("make_date(CAST({clock} AS INT), 1, 1)"),
        ColumnType::Datetime => format!("CAST({clock} AS DATE)"),
        _ => clock,
    };
    let own = [
        (Some(date), columns::DATE),
        (
            Some(if tests.is_empty() { "TRUE".to_owned() } else { tests.join(" AND ") }),
            columns::COUNTS,
        ),
        (Some(top.0), columns::TOP),
        (bottom.as_ref().map(|it| it.0.clone()), columns::BOTTOM),
        (extras.revenue.map(|it| writer.quantity(it)), columns::REVENUE),
        (extras.units.map(|it| writer.quantity(it)), columns::UNITS),
    ];
    let own = own.into_iter().filter_map(|(expr, name)| Some(format!("{} AS {name}", expr?)));
    let dimensions = extras.dimensions.iter().map(|(at, name)| match writer.column(at) {
        column if column == identifier(name) => column,
        column => format!("{column} AS {}", identifier(name)),
    });
    let sql = format!(
        "SELECT {} {}",
        own.chain(dimensions).collect::<Vec<_>>().join(", "),
        writer.source(&[]).join(" ")
    );
    Some((sql, top.1, bottom.map(|it| it.1), percent))
}

impl Writer<'_> {
    /// What one row brings to a total.
    fn part(&self, measure: &Measure) -> Option<(String, Part)> {
        let summed = |part: &Measure| self.part(part).filter(|it| it.1 == Part::Sum).map(|it| it.0);
        let expr = match measure {
            Measure::Distinct(counted) => return Some((self.dimension(counted), Part::Distinct)),
            Measure::Rows => "1".to_owned(),
            Measure::Of(Aggregate::Sum, quantity) => self.quantity(quantity),
            Measure::Where(of, condition) => {
                format!("CASE WHEN {} THEN {} ELSE 0 END", self.condition(condition), summed(of)?)
            }
            Measure::Combined { operator, parts, .. } => match (operator, &**parts) {
                (Operator::Plus | Operator::Minus, [left, right]) => {
                    format!(
                        "coalesce({}, 0) {} coalesce({}, 0)",
                        summed(left)?,
                        operator.symbol(),
                        summed(right)?
                    )
                }
                (Operator::Times, [Measure::Cell(Quantity::Constant(factor)), total])
                | (_, [total, Measure::Cell(Quantity::Constant(factor))]) => {
                    format!("({}) {} {factor}", summed(total)?, operator.symbol())
                }
                _ => return None,
            },
            _ => return None,
        };
        Some((expr, Part::Sum))
    }
}
