//! `ORDER BY`. A key is looked at only among the rows that tie on those before it, and rows that tie
//! on all stay in their order.

use std::sync::Arc;

use datafusion::arrow::array::{
    ArrayRef, BooleanArray, DynComparator, RecordBatch, UInt32Array, make_comparator,
};
use datafusion::arrow::buffer::{BooleanBuffer, NullBuffer, ScalarBuffer};
use datafusion::arrow::compute::{SortOptions, concat, filter_record_batch, take};
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::sorts::sort::SortExec;
use futures::{FutureExt, StreamExt, TryStreamExt, stream};

use crate::operator::{Rows, Start, batch_of, bytes_of, evaluate, in_batches, reservation};
use crate::ordinals::{has_ordinals, ordinals};

/// Under a limit, the rows in hand are cut back once they are twice it and this many more.
const SPARE_ROWS: usize = 4096;

pub(crate) fn start(step: &SortExec) -> Option<Start> {
    let kind = step.expr().first().expr.data_type(&step.schema()).ok()?;
    let step = (has_ordinals(&kind) && step.fetch() != Some(0)).then(|| Arc::new(step.clone()))?;
    Some(Box::new(move |part, context| run(step.clone(), part, context).boxed()))
}

async fn run(step: Arc<SortExec>, part: usize, context: Arc<TaskContext>) -> Result<Rows> {
    let (memory, schema) = (reservation(&context), step.schema());
    let wanted = step.fetch().unwrap_or(usize::MAX);
    let options = Vec::from_iter(step.expr().iter().map(|it| it.options));
    let (mut held, mut worst) = (Held::default(), i64::MAX);
    let mut input = step.input().execute(part, context)?;
    while let Some(mut batch) = input.try_next().await? {
        if step.fetch().is_some() {
            let first = evaluate(&*step.expr().first().expr, &batch)?;
            batch = contenders(&batch, &Ordinals::new(&first, options[0]), wanted, &mut worst)?;
        }
        if batch.num_rows() == 0 {
            continue;
        }
        let keys = step.expr().iter().map(|it| evaluate(&*it.expr, &batch));
        let columns = keys.chain(batch.columns().iter().cloned().map(Ok));
        held.push(columns.collect::<Result<_>>()?);
        // The rows, their copy in one piece, and their entries.
        memory.try_resize(2 * held.bytes + size_of::<Entry>() * held.rows)?;
        if held.rows > wanted.saturating_mul(2).saturating_add(SPARE_ROWS) {
            let (columns, order) = std::mem::take(&mut held).sorted(&options, wanted)?;
            held.push(taken(&columns, &order)?);
            worst = worst.min(Ordinals::new(&held.pieces[0][0], options[0]).roughly()[wanted - 1]);
        }
    }
    if held.rows == 0 {
        return Ok(stream::empty().boxed());
    }
    let (mut columns, order) = held.sorted(&options, wanted)?;
    columns.drain(..options.len());
    Ok(in_batches(order.len(), memory, move |start, length| {
        batch_of(&schema, taken(&columns, &order.slice(start, length))?, length)
    }))
}

fn taken(columns: &[ArrayRef], rows: &UInt32Array) -> Result<Vec<ArrayRef>> {
    columns.iter().map(|it| Ok(take(it, rows, None)?)).collect()
}

/// The rows that may be among the `wanted` first, going by one key. None past `worst` can be.
fn contenders(
    batch: &RecordBatch,
    key: &Ordinals,
    wanted: usize,
    worst: &mut i64,
) -> Result<RecordBatch> {
    let keys = key.roughly();
    let mut better = Vec::from_iter(keys.iter().copied().filter(|it| it <= worst));
    if better.is_empty() {
        return Ok(batch.slice(0, 0));
    } else if better.len() >= wanted {
        *worst = *better.select_nth_unstable(wanted - 1).1;
    }
    let kept = BooleanBuffer::collect_bool(keys.len(), |at| keys[at] <= *worst);
    Ok(filter_record_batch(batch, &BooleanArray::new(kept, None))?)
}

/// Each piece has the keys, and then the columns.
#[derive(Default)]
struct Held {
    pieces: Vec<Vec<ArrayRef>>,
    rows: usize,
    bytes: usize,
}

impl Held {
    fn push(&mut self, piece: Vec<ArrayRef>) {
        self.rows += piece[0].len();
        self.bytes += bytes_of(&piece);
        self.pieces.push(piece);
    }

    /// Gives the pieces joined, and the first rows in order.
    fn sorted(
        self,
        options: &[SortOptions],
        wanted: usize,
    ) -> Result<(Vec<ArrayRef>, UInt32Array)> {
        let joined = |at: usize| concat(&Vec::from_iter(self.pieces.iter().map(|it| &*it[at])));
        let columns = (0..self.pieces[0].len()).map(joined).collect::<Result<Vec<_>, _>>()?;
        let keys = columns.iter().zip(options).map(|(column, options)| Key::new(column, *options));
        let mut entries = Vec::from_iter((0..self.rows).map(|row| row as Entry));
        sort(&mut entries, &keys.collect::<Result<Vec<_>>>()?, wanted);
        let order = Vec::from_iter(entries.iter().take(wanted).map(|it| row_of(*it) as u32));
        Ok((columns, order.into()))
    }
}

/// From its high bits down: the place of blanks, a key's ordinal, and the row.
type Entry = u128;

fn row_of(entry: Entry) -> usize {
    entry as u32 as usize
}

fn ties(a: &Entry, b: &Entry) -> bool {
    a >> 32 == b >> 32
}

struct Ordinals {
    values: ScalarBuffer<i64>,
    nulls: Option<NullBuffer>,
    nulls_first: bool,
    /// All ones, to turn the order round.
    flip: i64,
}

impl Ordinals {
    fn new(column: &ArrayRef, SortOptions { descending, nulls_first }: SortOptions) -> Self {
        let nulls = column.nulls().filter(|it| it.null_count() > 0).cloned();
        Self { values: ordinals(column), nulls, nulls_first, flip: -i64::from(descending) }
    }

    /// In their order, but that a blank ties with the very least or greatest number.
    fn roughly(&self) -> Vec<i64> {
        let mut keys = Vec::from_iter(self.values.iter().map(|it| it ^ self.flip));
        let blank = if self.nulls_first { i64::MIN } else { i64::MAX };
        if let Some(nulls) = &self.nulls {
            (!nulls.inner()).set_indices().for_each(|at| keys[at] = blank);
        }
        keys
    }

    #[inline(always)]
    fn entry(&self, row: usize) -> Entry {
        let key = match self.nulls.as_ref().is_some_and(|it| it.is_null(row)) {
            true if self.nulls_first => 0,
            true => 2 << 64,
            false => 1 << 64 | Entry::from((self.values[row] ^ self.flip ^ i64::MIN) as u64),
        };
        key << 32 | row as Entry
    }
}

enum Key {
    Ordinals(Ordinals),
    Compared(DynComparator),
}

impl Key {
    fn new(column: &ArrayRef, options: SortOptions) -> Result<Self> {
        Ok(match has_ordinals(column.data_type()) {
            true => Self::Ordinals(Ordinals::new(column, options)),
            false => Self::Compared(make_comparator(column, column, options)?),
        })
    }
}

/// Puts at least the `wanted` first in order. The entries come in the order of their rows.
fn sort(mut entries: &mut [Entry], keys: &[Key], mut wanted: usize) {
    let Some((key, later)) = keys.split_first().filter(|_| entries.len() > 1) else { return };
    match key {
        Key::Ordinals(key) => {
            entries.iter_mut().for_each(|it| *it = key.entry(row_of(*it)));
            entries = first_with_ties(entries, wanted);
            entries.sort_unstable();
        }
        Key::Compared(compare) => {
            entries.sort_by(|a, b| compare(row_of(*a), row_of(*b)));
            let (mut rank, mut before) = (0, row_of(entries[0]));
            for entry in entries.iter_mut() {
                rank += Entry::from(compare(before, row_of(*entry)).is_ne());
                before = row_of(*entry);
                *entry = rank << 32 | before as Entry;
            }
        }
    }
    for run in entries.chunk_by_mut(ties).take_while(|_| !later.is_empty()) {
        if run.len() > 1 {
            sort(run, later, wanted);
        }
        let Some(left @ 1..) = wanted.checked_sub(run.len()) else { return };
        wanted = left;
    }
}

fn first_with_ties(entries: &mut [Entry], wanted: usize) -> &mut [Entry] {
    if wanted >= entries.len() {
        return entries;
    }
    let (last, mut end) = (*entries.select_nth_unstable(wanted - 1).1, wanted);
    for at in wanted..entries.len() {
        if ties(&entries[at], &last) {
            entries.swap(at, end);
            end += 1;
        }
    }
    &mut entries[..end]
}
