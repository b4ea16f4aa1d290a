//! A step of a plan whose rows come from a function.

use std::fmt::{self, Formatter};
use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, RecordBatch, RecordBatchOptions};
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::common::internal_err;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::error::Result;
use datafusion::execution::memory_pool::{MemoryConsumer, MemoryReservation};
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::{DisplayAs, DisplayFormatType, ExecutionPlan, PlanProperties};
use futures::future::BoxFuture;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};

/// As DataFusion's own steps give them, which the bounds on text count on.
const BATCH_ROWS: usize = 8192;

pub(crate) type Rows = BoxStream<'static, Result<RecordBatch>>;
/// Gives the rows of one partition.
pub(crate) type Start =
    Box<dyn Fn(usize, Arc<TaskContext>) -> BoxFuture<'static, Result<Rows>> + Send + Sync>;

pub(crate) struct Operator {
    pub replaced: Arc<dyn ExecutionPlan>,
    pub start: Start,
}

impl fmt::Debug for Operator {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl DisplayAs for Operator {
    fn fmt_as(&self, _: DisplayFormatType, out: &mut Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl ExecutionPlan for Operator {
    fn name(&self) -> &str {
        self.replaced.name()
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        self.replaced.properties()
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        Vec::new()
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(
        self: Arc<Self>,
        _: Vec<Arc<dyn ExecutionPlan>>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        internal_err!("a specialised step is final")
    }

    fn execute(&self, part: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let rows = stream::once((self.start)(part, context)).try_flatten();
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema(), rows)))
    }
}

pub(crate) fn reservation(context: &TaskContext) -> MemoryReservation {
    MemoryConsumer::new("operator").register(context.memory_pool())
}

/// Counts only the part of a shared buffer that the array uses.
pub fn used_bytes(array: &dyn Array) -> usize {
    array.to_data().get_slice_memory_size().unwrap_or_else(|_| array.get_array_memory_size())
}

pub(crate) fn bytes_of(columns: &[ArrayRef]) -> usize {
    columns.iter().map(|it| used_bytes(it)).sum()
}

pub(crate) fn evaluate(expr: &dyn PhysicalExpr, batch: &RecordBatch) -> Result<ArrayRef> {
    expr.evaluate(batch)?.into_array_of_size(batch.num_rows())
}

/// There may be no column, as for `count(*)`, and still be rows.
pub fn batch_of(schema: &SchemaRef, columns: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch> {
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    Ok(RecordBatch::try_new_with_options(schema.clone(), columns, &options)?)
}

/// So many rows, each batch of them made from its start and its length when it is wanted.
pub(crate) fn in_batches(
    rows: usize,
    memory: MemoryReservation,
    make: impl Fn(usize, usize) -> Result<RecordBatch> + Send + 'static,
) -> Rows {
    let batch = move |start| {
        let _held = &memory;
        make(start, BATCH_ROWS.min(rows - start))
    };
    stream::iter((0..rows).step_by(BATCH_ROWS).map(batch)).boxed()
}
