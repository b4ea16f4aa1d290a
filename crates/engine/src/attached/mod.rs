//! Tables whose rows stay outside the engine: in a large file, or on a server.
//!
//! A query on them passes the same guard and planner as any other. A [`Store`] then runs the plan.

mod blanked;
mod profiling;
mod whole;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use asktab_protocol::{
    Column, ColumnType, Elsewhere, Failure, FailureKind, Link, Place, Profiled, Table,
};
use asktab_sql::CheckedQuery;
use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::{Field, SchemaRef};
use datafusion::datasource::{MemTable, TableProvider};
use datafusion::error::Result;
use datafusion::execution::SessionState;
use datafusion::logical_expr::LogicalPlan;

use self::profiling::Profile;
use crate::tables::Batches;
use crate::{Engine, cells, failure, size};

/// A tab attaches nothing, and this keeps the code out of its download.
pub(crate) const CAN_ATTACH: bool = !cfg!(target_family = "wasm");

/// Ends the running query, from any thread. It is never lowered again.
#[derive(Debug, Clone, Default)]
pub struct Stop(pub Arc<AtomicBool>);

impl Stop {
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn check(&self) -> Result<(), Failure> {
        match self.0.load(Ordering::Relaxed) {
            true => Err(Failure::new(FailureKind::Cancelled, "Cancelled.")),
            false => Ok(()),
        }
    }
}

pub struct Job<'a> {
    /// With every conversion a cast, and not optimised.
    pub plan: LogicalPlan,
    pub state: &'a SessionState,
    pub stop: &'a Stop,
}

pub type Sink<'a> = dyn FnMut(RecordBatch) -> Result<(), Failure> + 'a;

pub struct Done {
    pub schema: SchemaRef,
    /// What a server was sent.
    pub sql: Option<String>,
}

pub trait Store: Send + Sync {
    /// Gives the result's rows to `sink`, and stops at its first failure.
    fn run(&self, job: Job, sink: &mut Sink) -> Result<Done, Failure>;

    /// Counts the stored values that a query is given as blanks, such as NaN, for those of a table's
    /// columns that can hold any. A file's are known from the start.
    fn count_blanked(
        &self,
        _table: &str,
        _columns: &[usize],
        _most_rows: Option<usize>,
        _stop: &Stop,
    ) -> Result<Vec<(usize, u64)>, Failure> {
        Ok(Vec::new())
    }
}

pub struct Attachment {
    table: Table,
    place: Place,
    rows: Arc<dyn TableProvider>,
    store: Arc<dyn Store>,
    /// Only of a file, since a server's rows change.
    profile: OnceLock<Profile>,
}

/// A column of an attached table, before anything is known of its cells.
pub fn listed_column(field: &Field) -> Column {
    let kind = cells::column_type(field.data_type());
    let unit = asktab_ingest::unit_of_header(field.name()).filter(|_| kind == ColumnType::Number);
    Column { name: field.name().clone(), kind, unit: unit.map(Into::into), ..Column::default() }
}

impl Attachment {
    /// `table` has the columns of `rows`, each marked as unique where a key declares it so.
    pub fn new(
        table: Table,
        place: Place,
        rows: Arc<dyn TableProvider>,
        store: Arc<dyn Store>,
    ) -> Self {
        let table = Table { place: Some(place.clone()), profiled: Profiled::NotYet, ..table };
        Self { table, place, rows, store, profile: OnceLock::new() }
    }

    pub fn table(&self) -> &Table {
        &self.table
    }
}

#[derive(Clone, Default)]
pub(crate) struct Attached {
    tables: BTreeMap<String, Arc<Attachment>>,
    /// The foreign keys that a server declares.
    links: Vec<Link>,
    /// The tables and places of the columns that were looked through for values such as NaN.
    looked_through: BTreeSet<(String, usize)>,
}

impl Attached {
    pub fn remove(&mut self, name: &str) {
        if CAN_ATTACH {
            self.tables.remove(name);
            self.links.retain(|it| it.from.table != name && it.to.table != name);
        }
    }
}

impl Engine {
    /// Lists tables without reading a row of them. Their names must be free.
    pub fn attach(&mut self, attachments: Vec<Attachment>, links: Vec<Link>) {
        for attachment in attachments {
            let none = Batches { schema: attachment.rows.schema(), batches: Vec::new() };
            self.tables.put(attachment.table.clone(), none);
            self.attached.tables.insert(attachment.table.name.clone(), Arc::new(attachment));
        }
        self.attached.links.extend(links);
        self.settle_links();
    }

    /// Another engine with the same tables, for one page. It shares their rows, and nothing that changes.
    pub fn fork(&self) -> Self {
        let mut fork = Self {
            tables: self.tables.fork(),
            texts: self.texts.fork(),
            attached: self.attached.clone(),
            ..Self::default()
        };
        for table in self.catalog().tables.iter().filter(|it| it.place.is_none()) {
            fork.tables.amend(&table.name, |it| it.place = Some(Place::Companion));
        }
        fork
    }

    /// A declared key outranks a found one. And a column that is unique in a table's first rows
    /// alone is no key, since a join on it might count rows twice.
    fn settle_links(&mut self) {
        let Attached { tables, links, .. } = &self.attached;
        let is_sure = |link: &Link| {
            let is_whole = |it: &Table| it.profiled == Profiled::Whole;
            let declared = || tables.get(&link.to.table)?.table.column(&link.to.column);
            self.catalog().table(&link.to.table).is_some_and(is_whole)
                || declared().is_some_and(|it| it.stats.unique)
        };
        let found = self.catalog().links.iter().filter(|it| is_sure(it));
        let found = found.filter(|it| links.iter().all(|own| own.from != it.from));
        self.tables.set_links(links.iter().chain(found).cloned().collect());
    }

    /// Gives `None` for a query that reads no attached table.
    pub(crate) fn compute_outside(
        &mut self,
        query: &CheckedQuery,
    ) -> Result<Option<(Batches, Elsewhere)>, Failure> {
        let attachment = |name: &str| self.attached.tables.get(name);
        let Some(first) = query.needs().iter().find_map(|it| attachment(&it.table)) else {
            return Ok(None);
        };
        let server = |name: &str| {
            attachment(name).map(|it| &it.place).filter(|it| matches!(it, Place::Server { .. }))
        };
        let own = &first.table.name;
        if let Some(other) = query.needs().iter().find(|it| server(&it.table) != server(own)) {
            let message = format!(
                "“{own}” and “{}” are in different places, and a query runs in one. Keep what you need of the server's table as a table, and ask about that.",
                other.table
            );
            return Err(Failure::new(FailureKind::Refused, message));
        }
        let rows_of = |name: &str| match attachment(name) {
            Some(attached) => Some(Ok(attached.rows.clone())),
            None => self.tables.get(name).map(decoded),
        };
        let plan = self.session.analysed(query, &rows_of).map_err(failure::explain)?;
        self.stop.check()?;

        let (mut batches, mut bytes) = (Vec::new(), 0);
        let job = Job { plan, state: self.session.state(), stop: &self.stop };
        let Done { schema, sql } = first.store.run(job, &mut |batch| {
            bytes += size::bytes_of(&batch);
            batches.push(batch);
            match bytes > size::RESULT_ALLOWANCE_BYTES {
                true => Err(failure::explain(size::too_many_rows())),
                false => Ok(()),
            }
        })?;
        Ok(Some((Batches { schema, batches }, Elsewhere { place: first.place.clone(), sql })))
    }
}

/// A held table beside a large file, which a store reads without its codes.
fn decoded(held: &Batches) -> Result<Arc<dyn TableProvider>> {
    let schema = held.value_schema();
    let batches = held.batches.iter().map(|batch| {
        let columns = batch.columns().iter().map(cells::decoded).collect::<Result<_, _>>()?;
        RecordBatch::try_new(schema.clone(), columns)
    });
    let batches = batches.collect::<Result<_, _>>()?;
    Ok(Arc::new(MemTable::try_new(schema, vec![batches])?))
}
