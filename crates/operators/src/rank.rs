//! `row_number`, `rank` and `dense_rank` over sorted rows, with no state kept for each partition.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, Int64Array, RecordBatch, UInt64Array};
use datafusion::arrow::buffer::BooleanBuffer;
use datafusion::arrow::compute::concat;
use datafusion::arrow::compute::kernels::cmp::distinct;
use datafusion::arrow::datatypes::{DataType, SchemaRef};
use datafusion::error::Result;
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_plan::windows::{
    BoundedWindowAggExec, StandardWindowExpr, WindowExpr, WindowUDFExpr,
};
use datafusion::physical_plan::{ExecutionPlan, InputOrderMode};
use futures::{FutureExt, StreamExt, future};

use crate::operator::{Start, batch_of, evaluate};
use crate::ordinals::{has_ordinals, ordinals};

pub(crate) fn start(step: &BoundedWindowAggExec) -> Option<Start> {
    let (input, schema) = (step.input().clone(), step.schema());
    let rankings = step.window_expr().iter().map(|it| Ranking::new(&**it, &schema));
    let rankings: Vec<_> = rankings.collect::<Option<_>>()?;
    (step.input_order_mode == InputOrderMode::Sorted).then_some(())?;
    Some(Box::new(move |part, context| {
        let (mut rankings, schema) = (rankings.clone(), schema.clone());
        let extend = move |batch: Result<RecordBatch>| {
            let batch = batch?;
            let ranks = rankings.iter_mut().map(|it| it.ranks(&batch));
            let columns = batch.columns().iter().cloned().map(Ok).chain(ranks);
            batch_of(&schema, columns.collect::<Result<_>>()?, batch.num_rows())
        };
        future::ready(input.execute(part, context).map(|it| it.map(extend).boxed())).boxed()
    }))
}

#[derive(Clone, Copy, PartialEq)]
enum Function {
    RowNumber,
    Rank,
    DenseRank,
}

#[derive(Clone)]
struct Ranking {
    function: Function,
    partition: Vec<Key>,
    order: Vec<Key>,
    /// Of the latest row, within its partition.
    row: u64,
    rank: u64,
}

impl Ranking {
    fn new(window: &dyn WindowExpr, schema: &SchemaRef) -> Option<Self> {
        let call = window.as_any().downcast_ref::<StandardWindowExpr>()?.get_standard_func_expr();
        let function = match call.as_any().downcast_ref::<WindowUDFExpr>()?.fun().name() {
            "row_number" => Function::RowNumber,
            "rank" => Function::Rank,
            "dense_rank" => Function::DenseRank,
            _ => return None,
        };
        let key = |expr: &Arc<dyn PhysicalExpr>| {
            let kind = expr.data_type(schema).ok()?;
            (has_ordinals(&kind) || kind == DataType::Utf8)
                .then(|| Key { expr: expr.clone(), last: None })
        };
        let partition = window.partition_by().iter().map(key).collect::<Option<_>>()?;
        let order = window.order_by().iter().filter(|_| function != Function::RowNumber);
        let order = order.map(|it| key(&it.expr)).collect::<Option<_>>()?;
        Some(Self { function, partition, order, row: 0, rank: 0 })
    }

    fn ranks(&mut self, batch: &RecordBatch) -> Result<ArrayRef> {
        let rows = batch.num_rows() as u64;
        if rows == 0 || (self.function == Function::RowNumber && self.partition.is_empty()) {
            self.row += rows;
            return Ok(Arc::new(UInt64Array::from(Vec::from_iter(
                self.row - rows + 1..self.row + 1,
            ))));
        }
        let (starts, steps) =
            (changes(&mut self.partition, batch)?, changes(&mut self.order, batch)?);
        let rank = |(is_start, is_step): (bool, bool)| {
            self.row = if is_start { 1 } else { self.row + 1 };
            self.rank = match self.function {
                _ if self.row == 1 => 1,
                Function::RowNumber => self.row,
                Function::Rank if is_step => self.row,
                _ => self.rank + u64::from(is_step),
            };
            self.rank
        };
        Ok(Arc::new(UInt64Array::from(Vec::from_iter(starts.iter().zip(&steps).map(rank)))))
    }
}

#[derive(Clone)]
struct Key {
    expr: Arc<dyn PhysicalExpr>,
    /// Its value in the last row of the batch before.
    last: Option<ArrayRef>,
}

/// For each row, whether a key differs from that of the row before.
fn changes(keys: &mut [Key], batch: &RecordBatch) -> Result<BooleanBuffer> {
    let rows = batch.num_rows();
    keys.iter_mut().try_fold(BooleanBuffer::new_unset(rows), |changed, key| {
        let own = evaluate(&*key.expr, batch)?;
        let last = key.last.replace(own.slice(rows - 1, 1)).unwrap_or_else(|| own.slice(0, 1));
        let before = concat(&[&last, &own.slice(0, rows - 1)])?;
        let differs = match own.data_type() {
            // Arrow tells -0 from 0.
            DataType::Float64 => {
                let plain = |it: &ArrayRef| Int64Array::new(ordinals(it), it.nulls().cloned());
                distinct(&plain(&own), &plain(&before))?
            }
            _ => distinct(&own, &before)?,
        };
        Ok(&changed | differs.values())
    })
}
