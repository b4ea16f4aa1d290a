//! A table as a job's question speaks of it, with columns that the job works out from its own.

use asktab_protocol::{
    Catalog, Column, ColumnRef, ColumnStats, ColumnType, Distribution, Rollup, Table,
};
use asktab_query::{Expr, Query, Request, Task};
use chrono::Datelike;

use super::Job;
use super::cues::Asked;
use crate::findings::month_names;
use crate::inquiry::subject::usual_clock;
use crate::intent::{Aggregate, Intent, Measure, Period, Quantity};
use crate::lexicon::Pack;
use crate::request::Translator;
use crate::schema::{Figure, Role, Schema, Scope};
use crate::wording;

#[derive(Debug, Clone, Default)]
pub struct View {
    /// With the table as it is seen, and those that it can look up.
    pub catalog: Catalog,
    /// What each column that the table does not have stands for.
    pub derived: Vec<(ColumnRef, Expr)>,
    pub notes: Vec<String>,
    /// A column of months' names, whose year had to be assumed.
    pub month_names: Option<String>,
}

pub fn top_values(column: &Column) -> &[(String, u64)] {
    if let Distribution::Top(top) = &column.stats.distribution { top } else { &[] }
}

pub fn sum_of(at: ColumnRef) -> Measure {
    Measure::Of(Aggregate::Sum, Quantity::Column(at))
}

impl View {
    pub fn plain(table: &Table, catalog: &Catalog) -> Self {
        let is_reached = |it: &&Table| {
            it.name != table.name
                && table.months_of.as_ref() != Some(&it.name)
                && crate::schema::path(catalog, &table.name, &it.name).is_some()
        };
        let tables = Vec::from_iter(
            [table].into_iter().chain(catalog.tables.iter().filter(is_reached)).cloned(),
        );
        let is_kept = |at: &ColumnRef| tables.iter().any(|it| it.name == at.table);
        let links = catalog
            .links
            .iter()
            .filter(|it| is_kept(&it.from) && is_kept(&it.to) && it.to.table != table.name)
            .cloned()
            .collect();
        Self { catalog: Catalog { tables, links, documents: Vec::new() }, ..Self::default() }
    }

    /// With a column of months as dates, where it has no other dates. Those with no year get `year`.
    pub fn dated(table: &Table, asked: &Asked, year: Option<i32>) -> Self {
        let mut view = Self::plain(table, asked.context.catalog);
        let Some(months) = month_names(table, year.unwrap_or(asked.context.today.year())) else {
            return view;
        };
        view.month_names = months.assumed_year.map(|_| months.names.clone());
        let name = if view.month_names.is_some() { view.free_name("Date") } else { months.names };
        let dates = Expr::column(&months.dates.name);
        view.set(Column { name, ..months.dates }, dates);
        view
    }

    pub fn table(&self) -> &Table {
        &self.catalog.tables[0]
    }

    pub fn at(&self, column: &str) -> ColumnRef {
        ColumnRef::new(&self.table().name, column)
    }

    pub fn holds_labels(&self, at: &ColumnRef) -> bool {
        self.catalog
            .column(at)
            .is_some_and(|it| !it.kind.is_temporal() && Some(&it.name) != self.month_names.as_ref())
    }

    pub fn free_name(&self, wanted: &str) -> String {
        asktab_protocol::table_name(wanted, self.table().columns.iter().map(|it| it.name.as_str()))
    }

    /// Adds a column, or replaces the one of its name.
    pub fn set(&mut self, column: Column, value: Expr) {
        let at = self.at(&column.name);
        self.derived.retain(|it| it.0 != at);
        self.derived.push((at, value));
        let columns = &mut self.catalog.tables[0].columns;
        match columns.iter_mut().find(|it| it.name == column.name) {
            Some(own) => *own = column,
            None => columns.push(column),
        }
    }

    pub fn translator(&self) -> Translator<'_> {
        Translator { catalog: &self.catalog, table: &self.table().name, derived: &self.derived }
    }

    pub fn inspect<T>(&self, look: impl FnOnce(&Scope) -> T) -> T {
        let schema = Schema::new(&self.catalog);
        look(&Scope::new(&schema, self.table()))
    }

    /// Its own column of dates, and the days that those span.
    pub fn clock(&self) -> Option<(ColumnRef, Period)> {
        self.inspect(|scope| {
            let field = scope.field(usual_clock(scope)?).filter(|it| it.role == Role::Moment)?;
            Some((field.at.clone(), field.coverage()?))
        })
    }

    /// The figure that a question means when it names none.
    pub fn usual_figure(&self) -> Option<Quantity> {
        self.inspect(|scope| {
            let named = ["revenue", "amount"].into_iter().find_map(|it| {
                scope.figure(it).as_ref().and_then(Figure::bare).map(|it| it.quantity.clone())
            });
            let sole = |test: &dyn Fn(Role) -> bool| {
                let mut fields =
                    scope.fields.iter().filter(|it| scope.owns(&it.at) && test(it.role));
                fields
                    .next()
                    .filter(|_| fields.next().is_none())
                    .map(|it| Quantity::Column(it.at.clone()))
            };
            named
                .or_else(|| sole(&|it| it == Role::Money))
                .or_else(|| sole(&|it| it.is_measure() && it != Role::Rate))
        })
    }

    /// The job that the intent itself answers.
    pub fn job(&self, intent: &Intent, asked: &Asked) -> Job {
        self.task(Task::Answer, intent, asked, |_| {})
    }

    /// `complete` adds to the intent's query what only the task reads.
    pub fn task(
        &self,
        task: Task,
        intent: &Intent,
        asked: &Asked,
        complete: impl FnOnce(&mut Query),
    ) -> Job {
        let pack = Pack::of(asked.language);
        let mut query = self.translator().query(intent, pack);
        complete(&mut query);
        let formulas = wording::assumptions(intent, &Schema::new(&self.catalog), pack);
        let assumptions = [&self.notes[..], &formulas].concat();
        Job { request: Request { task, query }, language: asked.language, assumptions }
    }
}

pub fn figure_column(name: &str, unit: Option<String>) -> Column {
    Column {
        name: name.to_owned(),
        kind: ColumnType::Number,
        unit,
        rollup: Some(Rollup::Sum),
        ..Column::default()
    }
}

pub fn label_column(name: &str) -> Column {
    Column {
        name: name.to_owned(),
        stats: ColumnStats { distinct: Some(2), ..ColumnStats::default() },
        ..Column::default()
    }
}
