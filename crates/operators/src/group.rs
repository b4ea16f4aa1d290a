//! `GROUP BY`, with DataFusion's own aggregates.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray, RecordBatch, UInt32Array};
use datafusion::arrow::compute::{concat, take};
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::logical_expr::{EmitTo, GroupsAccumulator};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::aggregates::{AggregateExec, AggregateMode};
use futures::{FutureExt, StreamExt, TryStreamExt, stream};

use crate::numbering::{Numbering, Pairs};
use crate::operator::{Rows, Start, batch_of, bytes_of, evaluate, in_batches, reservation};
use crate::ordinals::has_ordinals;

pub(crate) fn start(step: &AggregateExec) -> Option<Start> {
    let (keys, figures, input) = (step.group_expr(), step.aggr_expr(), step.input().schema());
    let fits = *step.mode() == AggregateMode::Single
        && !keys.has_grouping_set()
        && !keys.expr().is_empty()
        && keys.expr().iter().all(|it| it.0.data_type(&input).is_ok_and(|it| has_ordinals(&it)))
        && figures.iter().all(|it| it.groups_accumulator_supported() && it.order_bys().is_empty())
        // DataFusion's own step stops reading once it has enough groups.
        && !(figures.is_empty() && step.limit_options().is_some());
    let step = fits.then(|| Arc::new(step.clone()))?;
    Some(Box::new(move |part, context| run(step.clone(), part, context).boxed()))
}

async fn run(step: Arc<AggregateExec>, part: usize, context: Arc<TaskContext>) -> Result<Rows> {
    let (memory, mut groups) = (reservation(&context), Groups::new(&step));
    let figures = step.aggr_expr().iter().zip(step.filter_expr()).map(|(it, filter)| {
        let totals = it.create_groups_accumulator()?;
        Ok(Figure { arguments: it.expressions(), filter: filter.clone(), totals })
    });
    let mut figures = figures.collect::<Result<Vec<_>>>()?;
    let mut input = step.input().execute(part, context)?;
    while let Some(batch) = input.try_next().await? {
        let numbers = groups.number(&batch)?;
        figures.iter_mut().try_for_each(|it| it.add(&batch, &numbers, groups.count))?;
        let totals: usize = figures.iter().map(|it| it.totals.size()).sum();
        memory.try_resize(groups.bytes() + totals)?;
    }
    if groups.count == 0 {
        return Ok(stream::empty().boxed());
    }
    let keys =
        groups.keys.iter().map(|it| Ok(concat(&Vec::from_iter(it.values.iter().map(|it| &**it)))?));
    let totals = figures.iter_mut().map(|it| it.totals.evaluate(EmitTo::All));
    let all = batch_of(&step.schema(), keys.chain(totals).collect::<Result<_>>()?, groups.count)?;
    Ok(in_batches(groups.count, memory, move |start, length| Ok(all.slice(start, length))))
}

struct Key {
    expr: Arc<dyn PhysicalExpr>,
    own: Numbering,
    /// Its numbers with those of the keys before it.
    with_earlier: Pairs,
    /// One for each group.
    values: Vec<ArrayRef>,
}

struct Groups {
    keys: Vec<Key>,
    count: usize,
    value_bytes: usize,
}

impl Groups {
    fn new(step: &AggregateExec) -> Self {
        let keys = step.group_expr().input_exprs().into_iter().map(|expr| {
            let (own, with_earlier, values) = Default::default();
            Key { expr, own, with_earlier, values }
        });
        Self { keys: keys.collect(), count: 0, value_bytes: 0 }
    }

    fn bytes(&self) -> usize {
        let numberings =
            self.keys.iter().map(|it| it.own.bytes() + it.with_earlier.numbering.bytes());
        self.value_bytes + numberings.sum::<usize>()
    }

    /// Each row's group.
    fn number(&mut self, batch: &RecordBatch) -> Result<Vec<usize>> {
        let columns = self.keys.iter().map(|it| evaluate(&*it.expr, batch));
        let columns = columns.collect::<Result<Vec<_>>>()?;
        let mut numbers = self.keys[0].own.number(&columns[0]);
        let mut count = self.keys[0].own.count();
        for (key, column) in self.keys.iter_mut().zip(&columns).skip(1) {
            let own = key.own.number(column);
            numbers = key.with_earlier.number(&numbers, &own, key.own.count());
            count = key.with_earlier.numbering.count();
        }
        if count > self.count {
            let mut firsts = Vec::with_capacity(count - self.count);
            for (row, number) in numbers.iter().enumerate() {
                if *number == self.count + firsts.len() {
                    firsts.push(row as u32);
                }
            }
            let firsts = UInt32Array::from(firsts);
            for (key, column) in self.keys.iter_mut().zip(&columns) {
                key.values.push(take(column, &firsts, None)?);
                self.value_bytes += bytes_of(&key.values[key.values.len() - 1..]);
            }
            self.count = count;
        }
        Ok(numbers)
    }
}

struct Figure {
    arguments: Vec<Arc<dyn PhysicalExpr>>,
    filter: Option<Arc<dyn PhysicalExpr>>,
    totals: Box<dyn GroupsAccumulator>,
}

impl Figure {
    fn add(&mut self, batch: &RecordBatch, groups: &[usize], count: usize) -> Result<()> {
        let filter = self.filter.as_ref().map(|it| evaluate(&**it, batch)).transpose()?;
        let filter = filter.as_ref().map(AsArray::as_boolean);
        // An argument may fail on just the rows that the filter leaves out. A bare one cannot.
        let argument = |it: &Arc<dyn PhysicalExpr>| match filter {
            Some(kept) if !it.children().is_empty() => {
                it.evaluate_selection(batch, kept)?.into_array_of_size(batch.num_rows())
            }
            _ => evaluate(&**it, batch),
        };
        let arguments = self.arguments.iter().map(argument).collect::<Result<Vec<_>>>()?;
        self.totals.update_batch(&arguments, groups, filter, count)
    }
}
