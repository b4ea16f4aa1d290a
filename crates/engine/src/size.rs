//! Bounds on the work and memory of a query, so that it fails with a message and not a crash.

use datafusion::arrow::array::{Array, AsArray, RecordBatch};
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::error::{DataFusionError, Result};
use datafusion::logical_expr::{Expr, LogicalPlan};

use crate::tables::Tables;

/// For sorts, joins and groups. A buffer doubles before it is counted, and in WASM none can reach 2 GiB.
pub(crate) const WORKING_BYTES: usize = if usize::BITS == 32 { 1 << 30 } else { usize::MAX >> 31 };
/// A result may take this much more than the loaded tables.
pub(crate) const RESULT_ALLOWANCE_BYTES: usize = 256 << 20;
/// Pairs of rows in a join with no equality to go by.
const MAX_PAIRS: f64 = 1e9;
/// For the text made from one batch of rows.
pub(crate) const MAX_TEXT_BYTES: u64 = 64 << 20;

pub(crate) fn check_text(bytes: u64) -> Result<()> {
    if bytes > MAX_TEXT_BYTES { Err(too_much_text()) } else { Ok(()) }
}

pub(crate) fn too_much_text() -> DataFusionError {
    too_large("The query builds text that is too large to hold.")
}

pub(crate) fn too_many_rows() -> DataFusionError {
    too_large("The result is too large to hold. Check the join, or add a filter or a LIMIT.")
}

pub(crate) fn too_large(why: impl Into<String>) -> DataFusionError {
    DataFusionError::ResourcesExhausted(format!("{}{}", crate::failure::OURS, why.into()))
}

/// Counts only the part of a shared buffer that the batch uses, and no dictionary.
pub(crate) fn bytes_of(batch: &RecordBatch) -> usize {
    let used = |array: &dyn Array| {
        asktab_operators::used_bytes(array.as_any_dictionary_opt().map_or(array, |it| it.keys()))
    };
    batch.columns().iter().map(|array| used(array).max(array.len())).sum()
}

pub(crate) fn check_plan(plan: &LogicalPlan, tables: &Tables) -> Result<()> {
    plan.apply_with_subqueries(|step| {
        step.apply_expressions(|expr| expr.apply(check_constant))?;
        if let LogicalPlan::Join(join) = step
            && join.on.is_empty()
            && let Some(pairs) = rows(&join.left, tables).zip(rows(&join.right, tables))
            && pairs.0 * pairs.1 > MAX_PAIRS
        {
            return Err(too_large(format!(
                "This join pairs each of {} rows with each of {}, which is too many. Join on a \
                 column that the tables share.",
                pairs.0, pairs.1
            )));
        }
        Ok(TreeNodeRecursion::Continue)
    })
    .map(drop)
}

/// A constant is copied to each row, so none may be longer than a query could spell out.
fn check_constant(expr: &Expr) -> Result<TreeNodeRecursion> {
    match expr.as_literal().and_then(|value| value.try_as_str()?) {
        Some(text) if text.len() > asktab_sql::limits::MAX_BYTES => Err(too_much_text()),
        _ => Ok(TreeNodeRecursion::Continue),
    }
}

/// The number of rows that a step gives, where that is known before it runs.
fn rows(plan: &LogicalPlan, tables: &Tables) -> Option<f64> {
    match plan {
        LogicalPlan::TableScan(scan) if scan.fetch.is_none() => {
            Some(tables.get(scan.table_name.table())?.row_count() as f64)
        }
        LogicalPlan::Values(values) => Some(values.values.len() as f64),
        LogicalPlan::Join(join) if join.on.is_empty() && join.filter.is_none() => {
            Some(rows(&join.left, tables)? * rows(&join.right, tables)?)
        }
        LogicalPlan::Union(union) => union.inputs.iter().map(|input| rows(input, tables)).sum(),
        LogicalPlan::Projection(_) | LogicalPlan::SubqueryAlias(_) | LogicalPlan::Window(_) => {
            rows(plan.inputs().first()?, tables)
        }
        _ => None,
    }
}
