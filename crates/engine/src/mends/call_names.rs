//! DataFusion names a call by its text without casts and brackets, and then cannot hold both
//! `sum(x)` and `sum(CAST(x AS BIGINT))`. Naming such arguments in full keeps the calls apart.

use datafusion::common::tree_node::TreeNode;
use datafusion::error::Result;
use datafusion::logical_expr::Expr;
use datafusion::logical_expr::planner::{
    ExprPlanner, PlannerResult, RawAggregateExpr, RawWindowExpr,
};

#[derive(Debug)]
pub(crate) struct CallNames;

impl ExprPlanner for CallNames {
    fn plan_aggregate(&self, mut raw: RawAggregateExpr) -> Result<PlannerResult<RawAggregateExpr>> {
        name_in_full(raw.args.first_mut()).map(|()| PlannerResult::Original(raw))
    }

    fn plan_window(&self, mut raw: RawWindowExpr) -> Result<PlannerResult<RawWindowExpr>> {
        name_in_full(raw.args.first_mut()).map(|()| PlannerResult::Original(raw))
    }
}

fn name_in_full(argument: Option<&mut Expr>) -> Result<()> {
    let Some(argument) = argument else { return Ok(()) };
    let is_abridged =
        |part: &Expr| Ok(matches!(part, Expr::Cast(_) | Expr::TryCast(_) | Expr::BinaryExpr(_)));
    if argument.exists(is_abridged)? && argument.any_column_refs() {
        let name = argument.to_string();
        *argument = std::mem::take(argument).alias(name);
    }
    Ok(())
}
