//! A filter's tests, and the bounds that they set, by which whole batches are passed over.

use std::ops::RangeInclusive;
use std::sync::Arc;

use asktab_operators::{has_ordinals, ordinals};
use datafusion::arrow::array::{Array, ArrayRef, AsArray, BooleanArray};
use datafusion::arrow::compute::{and, prep_null_mask_filter};
use datafusion::arrow::datatypes::DataType;
use datafusion::common::Column;
use datafusion::error::Result;
use datafusion::logical_expr::utils::{split_conjunction, split_conjunction_owned};
use datafusion::logical_expr::{BinaryExpr, Expr, ExprSchemable, Operator};

use super::expressions::Input;
use super::lookup::{call_with, is_lookup};

/// A column that a row must have filled, with an ordinal in this range, or with such a code.
pub(super) type Bound = (Column, RangeInclusive<i64>);

/// Whether it is cheaper to put to every row than to pick the rows that are left. It cannot fail.
fn is_cheap(test: &Expr) -> bool {
    let is_leaf = |it: &Expr| matches!(it, Expr::Column(_) | Expr::Literal(..));
    match test {
        Expr::BinaryExpr(it) => it.op.swap().is_some() && is_leaf(&it.left) && is_leaf(&it.right),
        Expr::IsNull(it) | Expr::IsNotNull(it) => is_leaf(it),
        other => is_lookup(other),
    }
}

impl Input<'_> {
    /// The cheap tests come first, as one function. DataFusion would pick rows between each two, and
    /// analyse their ranges at every rule, which takes longer than many queries do.
    pub fn filter(&self, filter: Expr) -> Result<Expr> {
        let tests = split_conjunction_owned(self.values(filter)?).into_iter();
        let (mut cheap, mut others): (Vec<_>, Vec<_>) = tests.partition(is_cheap);
        if cheap.is_empty() {
            cheap.push(others.remove(0));
        }
        let all = call_with(cheap, DataType::Boolean, false, |tests| {
            // A bare NULL has a type of its own.
            let mut passed = tests.iter().map(|it| {
                it.as_boolean_opt().cloned().unwrap_or_else(|| BooleanArray::new_null(it.len()))
            });
            let first = passed.next().expect("there is one at least");
            let all = passed.try_fold(first, |all, it| and(&all, &it))?;
            Ok(Arc::new(if all.null_count() > 0 { prep_null_mask_filter(&all) } else { all })
                as ArrayRef)
        });
        Ok(others.into_iter().fold(all, Expr::and))
    }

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
