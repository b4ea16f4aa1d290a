//! After `WHERE abs(a) = a`, DataFusion takes either side for the other. It then writes one sort
//! key in two ways, and refuses its own plan. It learns nothing from `(abs(a) = a) IS TRUE`.

use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::logical_expr::utils::{conjunction, split_conjunction_owned};
use datafusion::logical_expr::{BinaryExpr, Expr, LogicalPlan, Operator, lit};

/// For a plan that is optimised, so that its joins have found their keys.
pub(crate) fn hide_equalities(plan: LogicalPlan) -> Result<LogicalPlan> {
    let hidden = plan.transform_up_with_subqueries(|mut step| {
        let LogicalPlan::Filter(filter) = &mut step else { return Ok(Transformed::no(step)) };
        let tests = split_conjunction_owned(std::mem::take(&mut filter.predicate)).into_iter();
        let tests = tests.map(|test| if equates_columns(&test) { test.is_true() } else { test });
        filter.predicate = conjunction(tests).unwrap_or(lit(true));
        Ok(Transformed::yes(step))
    });
    Ok(hidden?.data)
}

fn equates_columns(test: &Expr) -> bool {
    matches!(test, Expr::BinaryExpr(BinaryExpr { left, op: Operator::Eq, right })
        if left.any_column_refs() && right.any_column_refs())
}
