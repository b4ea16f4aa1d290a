//! Finds the batches in which no row can pass a filter, from their least and greatest values.

use std::ops::RangeInclusive;

use asktab_operators::{has_ordinals, ordinals};
use datafusion::arrow::array::{Array, AsArray};
use datafusion::arrow::datatypes::DataType;
use datafusion::common::Column;
use datafusion::logical_expr::utils::split_conjunction;
use datafusion::logical_expr::{BinaryExpr, Expr, ExprSchemable, Operator};

use super::expressions::Input;

/// A column that a row must have filled, with an ordinal in this range, or with such a code.
pub(super) type Bound = (Column, RangeInclusive<i64>);

impl Input<'_> {
    pub fn bounds(&self, filter: &Expr) -> Vec<Bound> {
        let bound = |test| match self.sole_coded_column(test) {
            Some(column) => self.bound_on_days(test, column),
            None => self.bound_on_values(test),
        };
        split_conjunction(filter).into_iter().filter_map(bound).collect()
    }

    fn bound_on_days(&self, test: &Expr, column: &Column) -> Option<Bound> {
        self.dictionary(column).filter(|it| *it.values().data_type() == DataType::Date32)?;
        let table = self.tabulated(test)?;
        let passes =
            Vec::from_iter(table.results.as_boolean_opt()?.iter().map(|it| it == Some(true)));
        let (false, days) = passes.split_last()? else { return None };
        let ends = days.iter().position(|it| *it).zip(days.iter().rposition(|it| *it))?;
        Some((table.column, ends.0 as i64..=ends.1 as i64))
    }

    fn bound_on_values(&self, test: &Expr) -> Option<Bound> {
        let Expr::BinaryExpr(BinaryExpr { left, op, right }) = test else { return None };
        let (column, value) = (left.try_as_col()?, right.as_literal()?.to_array().ok()?);
        let kind = left.get_type(self.schema).ok().filter(has_ordinals)?;
        let value =
            (kind == *value.data_type() && value.is_valid(0)).then(|| ordinals(&value)[0])?;
        let range = match op {
            Operator::Eq => value..=value,
            Operator::Gt | Operator::GtEq => value..=i64::MAX,
            Operator::Lt | Operator::LtEq => i64::MIN..=value,
            _ => return None,
        };
        Some((column.clone(), range))
    }
}
