//! A join that finds at most one row for each of the other side's, whose columns then pass uncopied.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, BooleanArray, RecordBatch, UInt32Array};
use datafusion::arrow::buffer::{BooleanBuffer, NullBuffer};
use datafusion::arrow::compute::{FilterBuilder, concat_batches, filter_record_batch, take};
use datafusion::arrow::datatypes::UInt32Type;
use datafusion::common::{JoinSide, JoinType, NullEquality};
use datafusion::datasource::memory::MemorySourceConfig;
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::physical_plan::execution_plan::replace_children_if_necessary;
use datafusion::physical_plan::joins::HashJoinExec;
use datafusion::physical_plan::{ExecutionPlan, ExecutionPlanProperties};
use futures::{FutureExt, StreamExt, TryStreamExt};

use crate::numbering::Numbering;
use crate::operator::{Rows, Start, batch_of, bytes_of, evaluate, reservation};
use crate::ordinals::{has_ordinals, ordinals};

pub(crate) fn start(plan: &Arc<dyn ExecutionPlan>) -> Option<Start> {
    let step: &HashJoinExec = plan.downcast_ref()?;
    let [(left, right)] = step.on() else { return None };
    let kind = left.data_type(&step.left.schema()).ok()?;
    let fits = has_ordinals(&kind)
        && kind == right.data_type(&step.right.schema()).ok()?
        && matches!((step.join_type, &step.filter), (JoinType::Inner, _) | (JoinType::Right, None))
        && step.null_equality == NullEquality::NullEqualsNothing
        && step.fetch().is_none()
        && step.children().iter().all(|it| it.output_partitioning().partition_count() == 1);
    let plan = fits.then(|| plan.clone())?;
    Some(Box::new(move |_, context| run(plan.clone(), context).boxed()))
}

fn as_join(plan: &Arc<dyn ExecutionPlan>) -> &HashJoinExec {
    plan.downcast_ref().expect("it was one when it was replaced")
}

async fn run(plan: Arc<dyn ExecutionPlan>, context: Arc<TaskContext>) -> Result<Rows> {
    let (step, memory) = (as_join(&plan), reservation(&context));
    let mut input = step.left.execute(0, context.clone())?;
    let (mut batches, mut numbering, mut rows, mut bytes) =
        (Vec::new(), Numbering::default(), 0, 0);
    while let Some(batch) = input.try_next().await? {
        if numbering.count() == rows {
            numbering.number(&evaluate(&*step.on[0].0, &batch)?);
        }
        (rows, bytes) = (rows + batch.num_rows(), bytes + bytes_of(batch.columns()));
        memory.try_resize(bytes + numbering.bytes())?;
        batches.push(batch);
    }
    // A key repeats, so DataFusion's own step goes on from the rows that were read.
    if numbering.count() < rows {
        let left = MemorySourceConfig::try_new_exec(&[batches], step.left.schema(), None)?;
        let own = replace_children_if_necessary(plan.clone(), vec![left, step.right.clone()])?;
        return Ok(own.execute(0, context)?.boxed());
    }
    let (left, right) =
        (concat_batches(&step.left.schema(), &batches)?, step.right.execute(0, context)?);
    let joined = right.map(move |right| {
        let _held = &memory;
        join(as_join(&plan), &left, &numbering, right?)
    });
    Ok(joined.boxed())
}

/// Each of the left side's keys has the number of its row.
fn join(
    step: &HashJoinExec,
    left: &RecordBatch,
    numbering: &Numbering,
    mut right: RecordBatch,
) -> Result<RecordBatch> {
    let mut rows = find(numbering, &evaluate(&*step.on[0].1, &right)?);
    if let Some(found) = rows.nulls().filter(|_| step.join_type == JoinType::Inner) {
        (rows, right) = kept(&rows, &right, &BooleanArray::new(found.inner().clone(), None))?;
    }
    if let Some(filter) = step.filter.as_ref().filter(|_| !rows.is_empty()) {
        let columns = filter.column_indices().iter().map(|it| match it.side {
            JoinSide::Left => Ok(take(left.column(it.index), &rows, None)?),
            _ => Ok(right.column(it.index).clone()),
        });
        let pairs = batch_of(filter.schema(), columns.collect::<Result<_>>()?, rows.len())?;
        (rows, right) =
            kept(&rows, &right, evaluate(&**filter.expression(), &pairs)?.as_boolean())?;
    }
    let column = |at: usize| match at.checked_sub(left.num_columns()) {
        Some(at) => Ok(right.column(at).clone()),
        None => Ok(take(left.column(at), &rows, None)?),
    };
    let columns: Result<_> = match &step.projection {
        Some(places) => places.iter().copied().map(column).collect(),
        None => (0..left.num_columns() + right.num_columns()).map(column).collect(),
    };
    batch_of(&step.schema(), columns?, rows.len())
}

fn find(numbering: &Numbering, keys: &ArrayRef) -> UInt32Array {
    const ABSENT: u32 = u32::MAX;
    let row = |key: &i64| numbering.find(*key).unwrap_or(ABSENT);
    let mut rows = Vec::from_iter(ordinals(keys).iter().map(row));
    let found = NullBuffer::new(BooleanBuffer::collect_bool(rows.len(), |at| rows[at] != ABSENT));
    let found = NullBuffer::union(Some(&found), keys.nulls()).filter(|it| it.null_count() > 0);
    if found.is_some() {
        rows.iter_mut().for_each(|it| *it = if *it == ABSENT { 0 } else { *it });
    }
    UInt32Array::new(rows.into(), found)
}

fn kept(
    rows: &UInt32Array,
    right: &RecordBatch,
    passes: &BooleanArray,
) -> Result<(UInt32Array, RecordBatch)> {
    let rows = FilterBuilder::new(passes).build().filter(rows)?;
    let rows = UInt32Array::new(rows.as_primitive::<UInt32Type>().values().clone(), None);
    Ok((rows, filter_record_batch(right, passes)?))
}
