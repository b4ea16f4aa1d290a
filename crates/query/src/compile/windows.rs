//! Lowers the functions that look along the result's rows.

use asktab_protocol::ColumnType;
use asktab_semantic::{Additivity, Operator};
use sqlparser::ast::WindowFrameUnits::{Range, Rows};

use super::scope::{Scope, Term};
use super::sql::{self, Function, Ordering, Sql};
use super::values::{in_units_of, whole_argument};
use super::{Compiler, dates};
use crate::diagnostic::Result;
use crate::{Call, Cause, WindowFunction};

const LONGEST_AVERAGE: i64 = 1_000;

/// The rows of a result, as a window sees them.
#[derive(Debug, Clone, Default)]
pub struct Frame {
    pub keys: Vec<Term>,
    /// No window crosses these.
    pub currencies: Vec<Sql>,
    /// The order to follow where no key runs through time. Empty where the rows have none.
    pub order: Vec<Ordering>,
}

impl Compiler<'_> {
    pub(super) fn window(
        &mut self,
        scope: &mut Scope,
        function: WindowFunction,
        call: &Call,
    ) -> Result<Term> {
        // Taken, since one window cannot hold another.
        let frame = scope.frame.take().ok_or_else(|| Cause::Misplaced.at(call))?;
        let value = self.lower(scope, &call.arguments[0])?;
        let per = self.lower_each(scope, &call.per)?;
        scope.frame = Some(frame.clone());
        let partition =
            Vec::from_iter(per.into_iter().map(|it| it.sql).chain(frame.currencies.clone()));
        match function {
            WindowFunction::Rank => {
                let rank = Function::new("rank", []).over(partition, vec![value.ordering(true)]);
                let ranked = sql::case([(sql::is_filled(value.sql.clone()), rank.clone())], None);
                let sql = if value.column.has_blanks { ranked } else { rank };
                return Ok(Term::derived(sql, ColumnType::Number, &[&value]));
            }
            WindowFunction::Position => {
                let keys = frame.keys.iter().map(|it| it.ordering(false));
                let order = [value.ordering(true)].into_iter().chain(frame.order).chain(keys);
                let sql = Function::new("row_number", []).over(partition, order.collect());
                return Ok(Term::new(sql, ColumnType::Number, false));
            }
            WindowFunction::Prior | WindowFunction::Peak if frame.order.is_empty() => {
                return Err(Cause::NeedsOrder.at(call));
            }
            WindowFunction::Prior => {
                let sql = Function::new("lag", [value.sql.clone()]).over(partition, frame.order);
                return Ok(in_units_of(&value, sql, true));
            }
            WindowFunction::Peak => {
                let highest = Function::new("max", [value.sql.clone()]);
                let sql = highest.framed(partition, frame.order, Some((Rows, None)));
                return Ok(in_units_of(&value, sql, true));
            }
            WindowFunction::Running | WindowFunction::Moving => {}
        }
        let value = super::values::require(value, ColumnType::Number, &call.arguments[0])?;
        let back = match function {
            WindowFunction::Moving => {
                Some(whole_argument(call, 1, 2..=LONGEST_AVERAGE)? as u32 - 1)
            }
            _ => None,
        };
        let over = |name, partition, order, units| {
            Function::new(name, [value.sql.clone()]).framed(partition, order, Some((units, back)))
        };
        let name = if back.is_some() { "avg" } else { "sum" };
        let timeline = frame.keys.iter().find_map(|key| Some((key, dates::grain_of(key)?)));
        let sql = match timeline {
            None if frame.order.is_empty() => return Err(Cause::NeedsOrder.at(call)),
            None => over(name, frame.currencies, frame.order, Rows),
            Some((time, grain)) => {
                let others =
                    frame.keys.iter().filter(|it| *it != time).map(|it| it.sql.clone()).collect();
                let ordinal = dates::ordinal(time, grain);
                let by_period = vec![(ordinal.clone(), false)];
                match back {
                    None => over(name, others, vec![time.ordering(false)], Rows),
                    // A period with no rows has a total of 0, and counts.
                    Some(back) if value.column.additivity == Additivity::Sum => {
                        let first =
                            Function::new("min", [ordinal.clone()]).over(Vec::new(), Vec::new());
                        let passed = sql::arithmetic(ordinal, Operator::Minus, first);
                        let periods = sql::call("least", [passed, sql::int(back)]);
                        let periods = sql::arithmetic(periods, Operator::Plus, sql::int(1));
                        let mean = sql::arithmetic(
                            over("sum", others, by_period, Range),
                            Operator::Divide,
                            periods,
                        );
                        sql::case([(sql::is_filled(time.sql.clone()), mean)], None)
                    }
                    Some(_) => over(name, others, by_period, Range),
                }
            }
        };
        Ok(in_units_of(&value, sql, true))
    }
}
