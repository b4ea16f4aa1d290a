//! `ceil(-0.5)` is -0. DataFusion compares and groups it as 0, but sorts it before 0, which parts
//! rows that tie. Adding 0 makes it 0.

use datafusion::arrow::datatypes::DataType;
use datafusion::common::DFSchema;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, ExprSchemable, LogicalPlan, lit};

use super::conversions::rewrite;

pub(crate) fn mend_sort_keys(plan: LogicalPlan) -> Result<LogicalPlan> {
    let plan = rewrite(plan, |expr, schema| {
        let Expr::WindowFunction(call) = expr else { return Ok(false) };
        let order = call.params.order_by.iter_mut().map(|key| &mut key.expr);
        add_zero(call.params.partition_by.iter_mut().chain(order), schema)
    })?;
    let sorted = plan.transform_up_with_subqueries(|mut step| {
        let LogicalPlan::Sort(sort) = &mut step else { return Ok(Transformed::no(step)) };
        // Ties in the last key come in any order.
        let keys = sort.expr.iter_mut().rev().skip(1).map(|key| &mut key.expr);
        let changed = add_zero(keys, sort.input.schema())?;
        Ok(Transformed::new_transformed(step, changed))
    });
    Ok(sorted?.data)
}

fn add_zero<'a>(keys: impl Iterator<Item = &'a mut Expr>, schema: &DFSchema) -> Result<bool> {
    let mut changed = false;
    for key in keys {
        if key.get_type(schema)? == DataType::Float64 {
            *key = std::mem::take(key) + lit(0.0);
            changed = true;
        }
    }
    Ok(changed)
}
