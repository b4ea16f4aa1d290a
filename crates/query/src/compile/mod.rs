//! The compiler. It alone writes an aggregate or a join, so no feature can go round the model's rules.
//!
//! Each select of a query is a `stage`. `definitions` writes out the profile's names in it, and
//! `figures` reduces its figures to plain aggregates. `blocks` computes those that read the same rows
//! in one `SELECT`, and `side_by_side` combines those. `values` lowers what is left, in a `Scope`.

mod aggregates;
mod blocks;
mod conditions;
mod currency;
mod dates;
mod definitions;
mod earlier;
mod exclusions;
mod figures;
mod levels;
mod lists;
mod month_names;
mod names;
mod order;
mod pairing;
mod parts;
mod scope;
mod side_by_side;
pub mod sql;
mod stage;
mod subqueries;
mod values;
mod windows;

use std::sync::Arc;

use asktab_protocol::table_name;
use asktab_semantic::{Additivity, ColumnModel, Hop, Role, SemanticModel, Several, TableModel};
use chrono::NaiveDate;
use sqlparser::ast;

pub(crate) use self::names::fans_out;
pub use self::pairing::Pairing;
pub use self::parts::{compile_test, explicit, result_columns, rows_behind};
use self::scope::{Scope, Term};
use self::sql::Select;
use self::stage::{Input, Stage};
use crate::diagnostic::Result;
use crate::{Cause, Expr, Note, Output, Query, SetOperator, Step};

/// How many parts of SQL may be built in all. A subquery is built again for each block.
const MOST_WORK: usize = 100_000;

/// The name under which a query reads the result of some SQL.
pub const RESULT: &str = "#result";

type Table = Arc<TableModel>;

#[derive(Debug, Clone, PartialEq)]
pub struct Compiled {
    pub tree: ast::Query,
    /// One for each column of the result.
    pub units: Vec<Option<String>>,
    /// How many of the first columns name a group, where it is grouped.
    pub keys: Option<usize>,
    /// Whether its rows are in several currencies, and so cannot be compared.
    pub has_currencies: bool,
    pub notes: Vec<Note>,
    pub columns: Vec<ResultColumn>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ResultColumn {
    /// As the query's last select has it, or would have it where the compiler added it.
    pub output: Output,
    /// Its name in the result, and what its values mean.
    pub model: ColumnModel,
    /// Whether it gives the currency of each row's amounts.
    pub is_currency: bool,
}

impl Compiled {
    /// Defines the table [`RESULT`]. It comes first, so that its names and the compiler's cannot meet.
    pub fn with_result(mut self, rows: &asktab_sql::CheckedQuery) -> Self {
        let later = self.tree.with.take().map(|it| it.cte_tables).unwrap_or_default();
        let mut tree = sql::with(vec![(RESULT.to_owned(), rows.tree().clone())], self.tree);
        tree.with.iter_mut().for_each(|it| it.cte_tables.extend(later.clone()));
        Self { tree, ..self }
    }

    /// With no more than so many rows, and unlike `first`, with no promise of which.
    pub fn limited(mut self, count: Option<u32>) -> Self {
        self.tree.limit_clause = self.tree.limit_clause.or(count.map(|it| sql::limit(it, 0)));
        self
    }

    /// For the guard, which checks it as it does any other.
    pub fn sql(&self) -> String {
        asktab_sql::print(&self.tree, false)
    }

    /// Its first column as a formula on one table's rows, if that is all that it takes.
    pub fn formula(&self) -> Option<String> {
        let ast::SetExpr::Select(select) = &*self.tree.body else { return None };
        let (ast::SelectItem::UnnamedExpr(value)
        | ast::SelectItem::ExprWithAlias { expr: value, .. }) = select.projection.first()?
        else {
            return None;
        };
        let is_alone = self.tree.with.is_none() && select.from.iter().all(|it| it.joins.is_empty());
        (is_alone && self.keys.is_none()).then(|| value.to_string())
    }
}

/// `today` is what periods such as `last month` are counted from.
pub fn compile(query: &Query, model: &SemanticModel, today: NaiveDate) -> Result<Compiled> {
    compile_with_names(query, model, today, &[], |_| Vec::new())
}

/// The same, with the result's first columns named by `names`, and the days of the week shown as
/// `weekdays`, from Monday. A name that repeats is numbered.
pub fn compile_with_names(
    query: &Query,
    model: &SemanticModel,
    today: NaiveDate,
    weekdays: &[String],
    names: impl FnOnce(&[ResultColumn]) -> Vec<String>,
) -> Result<Compiled> {
    let mut compiler = Compiler::new(model, today);
    let mut stage = compiler.query(query, None, true)?;
    let names = names(&stage.columns());
    stage.rename(&names);
    Ok(compiler.finish(stage, weekdays))
}

/// The route by which a name is read from a table.
pub(crate) fn route_to(model: &SemanticModel, root: &Table, name: &Expr) -> Option<Vec<Hop>> {
    Compiler::new(model, NaiveDate::default()).route_of(root, name).ok()
}

struct Compiler<'a> {
    model: &'a SemanticModel,
    today: NaiveDate,
    /// The `WITH` tables so far.
    defined: Vec<(String, ast::Query)>,
    notes: Vec<Note>,
    work: usize,
    /// Whether the query in hand gives a value that rows are compared with.
    is_yardstick: bool,
}

impl<'a> Compiler<'a> {
    fn new(model: &'a SemanticModel, today: NaiveDate) -> Self {
        Self { model, today, defined: Vec::new(), notes: Vec::new(), work: 0, is_yardstick: false }
    }

    fn finish(mut self, stage: Stage, weekdays: &[String]) -> Compiled {
        let columns = stage.columns();
        let Stage { mut select, outputs, keys, currency, .. } = stage;
        let is_named = |it: &Term| it.is_weekday && !weekdays.is_empty();
        let sortable = outputs.iter().filter(|it| !is_named(it));
        select.order_by_names(sortable.map(|it| (&it.sql, it.column.name.as_str())));
        let label = |it: &Term| match is_named(it) {
            true => dates::weekday_name(it, weekdays),
            false => dates::label(it),
        };
        let shown = outputs.iter().map(|it| (label(it), it.column.name.clone()));
        Compiled {
            tree: self.whole(select.finish(shown.collect())),
            units: outputs.into_iter().map(|it| it.column.unit).collect(),
            keys: keys.map(|it| it.len()),
            has_currencies: currency.is_some(),
            notes: self.notes,
            columns,
        }
    }

    /// `enclosing` is the table that the query around this one reads.
    fn query(&mut self, query: &Query, enclosing: Option<&Table>, is_shown: bool) -> Result<Stage> {
        let table = query.table.as_deref().map(|it| self.table(it)).transpose()?;
        let input = Input { table, enclosing: enclosing.cloned() };
        let mut stage = self.stage(&query.select, &input, is_shown && query.steps.is_empty())?;
        for (nth, step) in query.steps.iter().enumerate() {
            let table = self.keep(stage);
            stage = match step {
                Step::Then(select) => {
                    let input = Input { table: Some(table), enclosing: None };
                    self.stage(select, &input, is_shown && nth + 1 == query.steps.len())?
                }
                Step::Combine(operator, other) => {
                    let mut other = self.query(other, enclosing, false)?;
                    // A blank has no type of its own.
                    for (term, column) in other.outputs.iter_mut().zip(&table.columns) {
                        if term.sql == sql::null() {
                            (term.column.kind, term.column.grain) = (column.kind, column.grain);
                        }
                    }
                    let other = self.keep(other);
                    self.combine(&table, *operator, &other).ok_or(Cause::UnlikeSides.at(step))?
                }
            };
        }
        Ok(stage)
    }

    fn combine(&mut self, left: &Table, operator: SetOperator, right: &Table) -> Option<Stage> {
        let mut pairs = left.columns.iter().zip(&right.columns);
        if left.columns.len() != right.columns.len()
            || !pairs.all(|(left, right)| values::are_alike(left.kind, right.kind))
        {
            return None;
        }
        let whole = |table: &Table| {
            let scope = Scope::of_rows(table.clone());
            let columns = scope.own_columns().into_iter().map(|it| (it.sql, it.column.name));
            scope.select.clone().finish(columns.collect())
        };
        let name = self.define("combined", sql::combined(whole(left), operator, whole(right)));
        let mut table = TableModel { name, ..TableModel::clone(left) };
        for (own, other) in table.columns.iter_mut().zip(&right.columns) {
            own.has_blanks |= other.has_blanks;
            own.unit = own.unit.take().or(other.unit.clone());
            own.grain = own.grain.filter(|it| Some(*it) == other.grain);
        }
        let mut scope = Scope::of_rows(Arc::new(table));
        let outputs = scope.own_columns();
        scope.select.order = outputs.iter().map(|it| (it.sql.clone(), false)).collect();
        Some(Stage::of_rows(scope.select, outputs))
    }

    /// Makes a stage's result a table for what follows.
    fn keep(&mut self, stage: Stage) -> Table {
        let Stage { mut select, mut outputs, currency, mut exclusions, .. } = stage;
        select.forget_idle_order();
        let shown = outputs.iter().map(|it| (it.sql.clone(), it.column.name.clone()));
        let name = self.define("step", select.finish(shown.collect()));
        let names = Vec::from_iter(outputs.iter().map(|it| it.column.name.clone()));
        // A rule holds on only where the columns that it reads are still there.
        for Term { column, .. } in &mut outputs {
            column.currency = column.currency.take().and(currency.map(|at| names[at].clone()));
            column.once_per = column.once_per.take().filter(|it| names.contains(it));
            column.several.take_if(|it| matches!(it, Several::Beside(_)));
            (column.coverage, column.is_unique) = (None, false);
            match &column.additivity {
                Additivity::LastOverTime { clock, entities }
                    if entities.iter().chain([clock]).all(|it| names.contains(it)) => {}
                Additivity::LastOverTime { .. } | Additivity::Ratio(..) => {
                    (column.additivity, column.role) = (Additivity::Never, Role::Rate);
                }
                Additivity::Sum | Additivity::Never => {}
            }
        }
        exclusions.retain(|it| names.contains(&it.column));
        let columns = outputs.into_iter().map(|it| it.column).collect();
        Arc::new(TableModel { name, columns, exclusions, ..TableModel::default() })
    }

    /// Gives the name of a `WITH` table that holds this query's rows.
    fn define(&mut self, wanted: &str, query: ast::Query) -> String {
        if let Some((name, _)) = self.defined.iter().find(|it| it.1 == query) {
            return name.clone();
        }
        let tables = self.model.tables.iter().map(|it| it.name.as_str());
        let name = table_name(wanted, tables.chain(self.defined.iter().map(|it| it.0.as_str())));
        self.defined.push((name.clone(), query));
        name
    }

    /// Makes `select` a `WITH` table with the terms as its columns, and points them at those.
    /// Gives its name.
    fn store<'t>(
        &mut self,
        wanted: &str,
        select: Select,
        terms: impl IntoIterator<Item = &'t mut Term>,
    ) -> String {
        let (mut shown, mut placed) = (Vec::<(ast::Expr, String)>::new(), Vec::new());
        for term in terms {
            let known = shown.iter().position(|it| it.0 == term.sql);
            let place = known.unwrap_or(shown.len());
            if known.is_none() {
                let own = Some(term.column.name.as_str()).filter(|it| !it.is_empty());
                let name = table_name(own.unwrap_or("value"), shown.iter().map(|it| it.1.as_str()));
                shown.push((term.sql.clone(), name));
            }
            placed.push((term, shown[place].1.clone()));
        }
        let table = self.define(wanted, select.finish(shown));
        placed.into_iter().for_each(|(term, name)| term.sql = sql::column(&table, &name));
        table
    }

    fn note(&mut self, note: Note) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn spend(&mut self, work: usize, on: &Expr) -> Result<()> {
        self.work += work;
        if self.work > MOST_WORK { Err(Cause::TooLarge.at(on)) } else { Ok(()) }
    }
}
