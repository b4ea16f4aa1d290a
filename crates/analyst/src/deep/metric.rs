//! A subject as the analyses work on it, with the dimensions, revenue and units that its table has.

use asktab_protocol::{Catalog, ColumnType, Field, Value};
use asktab_query::{Expr, GroupFunction, Name, Note, Query, RESULT, RowFunction, Select};
use asktab_resolver::outline::Aspects;
use asktab_semantic::{Grain, Period, Role};

use super::analysis::{Definition, Fold, Listed, Subject};
use super::figure::{Figure, Total};
use super::query_context::{QueryContext, Stop};
use super::request::Reader;
use crate::Database;
use crate::tables::{Tables, several_currencies};

/// The search tries every pair of them.
const MOST_DIMENSIONS: usize = 8;
/// Taken for a column whose values were not counted.
const USUAL_VARIETY: u64 = 30;

#[derive(Debug, Clone)]
pub(crate) struct Metric {
    pub subject: Subject,
    pub name: String,
    pub unit: Option<String>,
    pub table: String,
    pub clock: Expr,
    /// Whether the clock is a column of years, as numbers.
    pub is_yearly: bool,
    pub figure: Figure,
    /// What a row must meet to count, also by the model's rules.
    pub filter: Vec<Expr>,
    pub dimensions: Vec<Dimension>,
    /// Whether the subject chose them.
    pub names_dimensions: bool,
    /// A row's revenue, where the top is a profit.
    pub revenue: Option<Expr>,
    pub units: Option<Expr>,
    /// The rules that were applied.
    pub notes: Vec<Note>,
}

#[derive(Debug, Clone)]
pub(crate) struct Dimension {
    pub name: String,
    pub column: Expr,
    /// How many values it has.
    pub variety: u64,
}

impl Metric {
    /// The select over the rows that count and that pass `tests`.
    pub fn query(&self, select: Select, tests: impl IntoIterator<Item = Expr>) -> Query {
        select.keep(self.filter.iter().cloned().chain(tests)).on_table(&self.table)
    }

    pub fn during(&self, period: Period) -> Expr {
        self.clock.clone().in_period(period)
    }

    pub fn bucket(&self, grain: Grain) -> Expr {
        if self.is_yearly { self.clock.clone() } else { self.clock.clone().bucket(grain) }
    }

    pub fn dimension(&self, name: &str) -> Expr {
        let known = self.dimensions.iter().find(|it| it.name == name);
        known.map_or_else(|| Expr::column(name), |it| it.column.clone())
    }

    pub fn within(&self, segment: &[(String, Value)]) -> Expr {
        let tests = segment.iter().map(|(name, value)| self.dimension(name).holds(value));
        Expr::all(tests).unwrap_or(Expr::Literal(Value::Bool(true)))
    }

    /// The total in a form whose segments add up. A thing that is counted once on each `side` of the
    /// rows that pass `test` is shared out evenly among its rows there.
    pub fn additive(&self, total: &Total, test: &Expr, side: &Expr) -> Total {
        if !total.is_distinct {
            return total.clone();
        }
        let rows = Select::of([Expr::count_rows()]).group_by([total.each.clone(), side.clone()]);
        let rows = self.query(rows, [test.clone(), total.each.clone().filled()]);
        let each = Expr::number(1.0) / Expr::Lookup(Box::new(rows));
        Total { whole: each.clone().sum(), each, is_distinct: false }
    }
}

/// The tests by which the compiler left rows out. A query that has them gives no figure with all rows.
pub(crate) fn kept_rows(notes: &[Note]) -> impl Iterator<Item = Expr> {
    notes.iter().filter_map(|note| {
        let Note::LeftOut { column, values } = note else { return None };
        Some(
            Expr::column(column)
                .one_of(values.iter().cloned().map(Expr::Literal).collect())
                .negated(),
        )
    })
}

/// Without what two spellings of one amount may differ in.
fn plain(expr: &Expr) -> Expr {
    match expr {
        Expr::Name(name) => Expr::column(&name.name),
        Expr::Call(call) if call.function == RowFunction::Fill.into() => plain(&call.arguments[0]),
        _ => {
            let mut expr = expr.clone();
            expr.parts_mut().into_iter().for_each(|it| *it = plain(it));
            expr
        }
    }
}

fn dimensions(names: &[Name], table: &str, catalog: &Catalog) -> Vec<Dimension> {
    let mut all = Vec::<Dimension>::new();
    for name in names.iter().take(MOST_DIMENSIONS) {
        let own = catalog.table(name.path.last().map_or(table, String::as_str));
        let column = own.into_iter().chain(&catalog.tables).find_map(|it| it.column(&name.name));
        all.push(Dimension {
            name: asktab_protocol::table_name(&name.name, all.iter().map(|it| it.name.as_str())),
            column: Expr::Name(name.clone()),
            variety: column.and_then(|it| it.stats.distinct).unwrap_or(USUAL_VARIETY),
        });
    }
    all
}

impl Listed {
    fn query(&self) -> Query {
        let total = |fold, name| match fold {
            Fold::Sum => Expr::column(name).sum(),
            Fold::Distinct => Expr::column(name).apply(GroupFunction::Count),
        };
        let top = total(self.top, "#figure");
        let figure = match self.bottom.map(|it| total(it, "#per")) {
            Some(bottom) if self.percent => Expr::call(RowFunction::Percent, vec![top, bottom]),
            Some(bottom) => top / bottom,
            None => top,
        };
        let keys = ["#date"].into_iter().chain(self.dimensions.iter().map(String::as_str));
        let select = Select::of([figure]).group_by(keys.map(Expr::column));
        select.keep([Expr::column("#counts")]).on_table(RESULT)
    }
}

impl<D: Database> QueryContext<'_, D> {
    /// Has the context read a stored listing in place of the tables, if the subject is one.
    pub async fn open(&mut self, subject: &Subject) -> Result<(), Stop> {
        if let Definition::Query { .. } = subject.definition {
            return Ok(());
        }
        let listing = |columns: &[Field]| {
            Tables::of_result(&subject.rows, columns, &self.catalog, self.voice())
        };
        let names =
            asktab_sql::check(&subject.rows, &[], &self.catalog).map(|it| it.columns().to_vec());
        let untyped =
            names.into_iter().flatten().map(|name| Field { name, kind: ColumnType::Text });
        let no_rows = Select::of([Expr::Row(Vec::new())]).keep([Expr::Literal(Value::Bool(false))]);
        let sql = listing(&Vec::from_iter(untyped))?.compile(&no_rows.on_table(RESULT))?.sql();
        let typed = self.database.run(asktab_protocol::Query::new(sql)).await?.columns;
        self.tables = listing(&typed)?;
        Ok(())
    }
}

impl Reader<'_> {
    pub fn metric(&self, subject: &Subject) -> Result<Metric, Stop> {
        Ok(match &subject.definition {
            Definition::Query { query } => self.with_aspects(self.checked(subject, query)?),
            Definition::Listed(listed) => Metric {
                revenue: listed.has_cost.then(|| Expr::column("#revenue")),
                units: listed.has_units.then(|| Expr::column("#units")),
                ..self.checked(subject, &listed.query())?
            },
        })
    }

    /// An analysis adds up all the rows of each period, so it can neither split currencies nor take
    /// last values.
    fn checked(&self, subject: &Subject, query: &Query) -> Result<Metric, Stop> {
        let Select { items, by, filter, .. } = &query.select;
        let name = |key: &Expr| if let Expr::Name(name) = key { Some(name.clone()) } else { None };
        let keys = by.iter().map(|it| name(&it.expr)).collect::<Option<Vec<_>>>();
        let (Some(table), [item], Some([clock, named @ ..])) =
            (&query.table, &items[..], keys.as_deref())
        else {
            return Err(self.unfit());
        };
        let figure = Figure::of(&item.expr).ok_or_else(|| self.unfit())?;
        let whole = Select::of([item.expr.clone()]).keep(filter.clone()).on_table(table);
        let compiled = self.tables.compile(&whole)?;
        for note in &compiled.notes {
            let refusal = match note {
                Note::SplitByCurrency => several_currencies(table, self.voice),
                Note::LastValue { column } => self
                    .voice
                    .tell("{0} is not added up over time. Ask about its average.", &[column]),
                // The top would count each thing once, and the bottom each of its rows.
                Note::CountedOnce { .. }
                    if figure.bottom.as_ref().is_some_and(|it| !it.is_distinct) =>
                {
                    return Err(self.unfit());
                }
                _ => continue,
            };
            return Err(Stop::Lacks(refusal));
        }
        let clock = Expr::Name(clock.clone());
        let by_day = Select::of([clock.clone().bucket(Grain::Day)]).on_table(table);
        let tests = filter.iter().chain(&figure.tests).cloned().chain(kept_rows(&compiled.notes));
        Ok(Metric {
            subject: subject.clone(),
            name: subject.name.clone(),
            unit: subject.unit.clone().or(compiled.units.first().cloned().flatten()),
            table: table.clone(),
            is_yearly: self.tables.compile(&by_day).is_err(),
            clock,
            filter: tests.collect(),
            figure,
            dimensions: dimensions(named, table, self.catalog),
            names_dimensions: !named.is_empty(),
            revenue: None,
            units: None,
            notes: compiled.notes,
        })
    }

    fn with_aspects(&self, mut metric: Metric) -> Metric {
        let Some(table) = self.catalog.table(&metric.table) else { return metric };
        let Aspects { categories, revenue, profit, units, .. } = Aspects::of(table, self.catalog);
        if !metric.names_dimensions {
            metric.dimensions = dimensions(&categories, &table.name, self.catalog);
        }
        let Figure { top, bottom, .. } = &metric.figure;
        let is = |total: &Total, amount: &Option<Expr>| {
            // It may be a profile's measure.
            let named = Select::of(amount.clone()).on_table(&table.name);
            let amount =
                asktab_query::explicit(&named, &self.tables.model).map(|it| it.select.items);
            amount
                .iter()
                .flatten()
                .any(|it| !total.is_distinct && plain(&it.expr) == plain(&total.each))
        };
        let has_cost = is(top, &profit) && bottom.as_ref().is_none_or(|it| is(it, &revenue));
        let is_money = |part: &&Expr| {
            let Expr::Name(Name { path, name }) = part else { return false };
            let owner = self.tables.model.table(path.last().unwrap_or(&table.name));
            owner.and_then(|it| it.column(name)).is_some_and(|it| it.role == Role::Money)
        };
        let is_takings = metric.figure.is_sum()
            && matches!(&top.whole, Expr::Call(call) if call.filter.is_none())
            && (is(top, &revenue) || top.each.walk().iter().any(is_money));
        let adds_up = |amount: &Expr| {
            let total = metric.query(Select::of([amount.clone().sum()]), []);
            self.tables.compile(&total).is_ok_and(|it| it.notes.is_empty())
        };
        let revenue = revenue.filter(|it| has_cost && adds_up(it));
        let units = units.filter(|it| (revenue.is_some() || is_takings) && adds_up(it));
        Metric { revenue, units, ..metric }
    }
}
