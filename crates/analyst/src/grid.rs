//! The queries behind the grid: its rows, their totals, a column's values, and a corrected cell.

use asktab_board::{Filters, Planner};
use asktab_protocol::{
    Catalog, ColumnRef, ColumnType, Failure, FailureKind, Field, Language, ResultSet, Step, Value,
};
use asktab_query::{Expr, GroupFunction, Query, RESULT, RowFunction, Select, SortKey, When};
use asktab_semantic::{Additivity, Grain, Period};
use chrono::NaiveDate;

use crate::Database;
use crate::tables::Tables;
use crate::voice::Voice;

const MOST_TOTALS: usize = 40;
const MOST_VALUES: u32 = 100;

#[derive(Debug, Clone, PartialEq)]
pub enum GridSource {
    Table(String),
    Result(ResultSet),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct GridView {
    pub filters: Filters,
    /// A column, and whether it descends.
    pub sort: Option<(String, bool)>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Totals {
    pub rows: u64,
    /// Of the columns that add up, by their names.
    pub sums: Vec<(String, Value)>,
    /// Why a sum is not simply that of the cells.
    pub notes: Vec<String>,
}

pub struct Grid {
    table: String,
    /// That of a result, which alone keeps its order.
    own_sql: Option<String>,
    tables: Tables,
    catalog: Catalog,
    language: Language,
}

impl Grid {
    /// `catalog` has the profile laid over it.
    pub fn new(
        source: &GridSource,
        catalog: Catalog,
        today: NaiveDate,
        language: Language,
    ) -> Result<Self, Failure> {
        let voice = Voice(language);
        let (table, own_sql, tables) = match source {
            GridSource::Table(name) => (name.clone(), None, Tables::loaded(&catalog, today, voice)),
            GridSource::Result(ResultSet { sql, columns, .. }) => (
                RESULT.to_owned(),
                Some(sql.clone()),
                Tables::of_result(sql, columns, &catalog, voice)?,
            ),
        };
        Ok(Self { table, own_sql, tables, catalog, language })
    }

    pub fn column(&self, name: &str) -> ColumnRef {
        ColumnRef::new(&self.table, name)
    }

    pub fn table(&self) -> &str {
        &self.table
    }

    pub fn planner(&self) -> Planner<'_> {
        let Self { catalog, tables, language, .. } = self;
        Planner { catalog, model: &tables.model, today: tables.today, language: *language }
    }

    fn query(&self, select: Select, filters: &Filters) -> Result<Query, Failure> {
        let narrowed = self.planner().narrowed(&select.on_table(&self.table).into(), filters);
        match narrowed.unreached.first().map(|it| self.planner().label(it)) {
            Some(it) => Err(refusal(Voice(self.language).tell("Not filtered by {0}.", &[&it]))),
            None => Ok(narrowed.request.query),
        }
    }

    /// The first of many rows are found much sooner than all are sorted.
    pub fn rows(&self, view: &GridView, limit: Option<u32>) -> Result<String, Failure> {
        if let Some(sql) = self.own_sql.clone().filter(|_| *view == GridView::default()) {
            return Ok(sql);
        }
        let sort =
            view.sort.iter().map(|it| SortKey { expr: Expr::column(&it.0), descending: it.1 });
        let select = Select { sort: sort.collect(), ..Select::of([Expr::Row(Vec::new())]) };
        Ok(self.tables.compile(&self.query(select, &view.filters)?)?.limited(limit).sql())
    }

    pub async fn totals(
        &self,
        database: &impl Database,
        filters: &Filters,
    ) -> Result<Totals, Failure> {
        let count = Expr::count_rows().apply(GroupFunction::AllRows);
        let run = async |query: &Query| {
            let compiled = self.tables.compile(query)?;
            Ok::<_, Failure>((
                database.run(asktab_protocol::Query::new(compiled.sql())).await?,
                compiled,
            ))
        };
        let (counted, _) = run(&self.query(Select::of([count]), filters)?).await?;
        let rows = counted.head.first().and_then(|it| it[0].as_f64()).unwrap_or_default() as u64;
        let columns = self.tables.model.table(&self.table).into_iter().flat_map(|it| &it.columns);
        let amounts =
            columns.filter(|it| it.additivity == Additivity::Sum && it.currency.is_none());
        let names = Vec::from_iter(amounts.map(|it| it.name.clone()).take(MOST_TOTALS));
        if names.is_empty() {
            return Ok(Totals { rows, ..Totals::default() });
        }
        let sums = Select::of(names.iter().map(|it| Expr::column(it).sum()));
        let (mut sums, compiled) = run(&self.query(sums, filters)?).await?;
        let notes =
            compiled.notes.iter().map(|it| asktab_wording::note(it, self.language)).collect();
        Ok(Totals {
            rows,
            sums: names.into_iter().zip(sums.head.pop().unwrap_or_default()).collect(),
            notes,
        })
    }

    /// The commonest values that hold `letters`, with their counts, among the rows that the other filters keep.
    pub fn values(
        &self,
        column: &Field,
        letters: &str,
        filters: &Filters,
    ) -> Result<String, Failure> {
        let (mut others, own) = (filters.clone(), Expr::column(&column.name));
        others.clear_column(&self.column(&column.name));
        let count = Expr::count_rows().apply(GroupFunction::AllRows);
        let holds = (!letters.is_empty() && column.kind == ColumnType::Text)
            .then(|| Expr::call(RowFunction::Contains, vec![own.clone(), Expr::literal(letters)]));
        let select = Select::of([count.clone()]).group_by([own]).keep(holds).sort_down(count);
        Ok(self.tables.compile(&self.query(select.first(MOST_VALUES), &others)?)?.sql())
    }

    /// A step names no row, so it finds this one by its key, or else by all of its cells.
    pub async fn correction(
        &self,
        database: &impl Database,
        row: &[Value],
        column: usize,
        text: &str,
    ) -> Result<Step, Failure> {
        let (voice, plain) = (Voice(self.language), Tables::without_rules(&self.catalog));
        let columns = self.catalog.table(&self.table).map_or(&[][..], |it| &it.columns);
        let number = || text.replace(',', ".").parse().ok().filter(|it: &f64| it.is_finite());
        let (name, new) = match columns.get(column).map(|it| (&it.name, it.kind)) {
            Some((name, ColumnType::Text)) => (name, Expr::literal(text)),
            // "1,250" would be a thousand to some and one and a quarter to others.
            Some((name, ColumnType::Number))
                if let Some(it) = number().filter(|_| !is_grouped(text)) =>
            {
                (name, Expr::number(it))
            }
            _ => {
                return Err(refusal(
                    voice
                        .tell("Only text, and numbers such as 1250.5, can be corrected here.", &[]),
                ));
            }
        };
        let key = self.tables.model.table(&self.table).and_then(|it| it.key.as_ref());
        let cells = columns
            .iter()
            .zip(row)
            .filter(|it| key.is_none_or(|key| [key, name].contains(&&it.0.name)));
        let tests = cells.map(|(column, cell)| {
            let (own, day) = (
                Expr::column(&column.name),
                cell.as_str().and_then(|it| Period::parse(it.get(..10)?)?.start),
            );
            match day.filter(|_| column.kind.is_temporal()) {
                Some(day) => own.one_of(vec![Expr::Period(When::Fixed(Grain::Day, day))]),
                None => own.holds(cell),
            }
        });
        let test = Expr::all(tests);
        let alike = Select::of([Expr::count_rows()]).keep(test.clone()).on_table(&self.table);
        let alike = database.run(asktab_protocol::Query::new(plain.compile(&alike)?.sql())).await?;
        let changed = test
            .filter(|_| alike.head == [[Value::Int(1)]])
            .map(|it| it.choose(new, Expr::column(name)));
        let changed =
            changed.map(|it| plain.compile(&Select::of([it]).on_table(&self.table))).transpose()?;
        match changed.and_then(|it| it.formula()) {
            Some(formula) => Ok(Step::Formula { name: name.clone(), formula }),
            None => Err(refusal(voice.tell(
                "Nothing tells this row from another, so it cannot be corrected alone.",
                &[],
            ))),
        }
    }
}

fn is_grouped(number: &str) -> bool {
    number.split_once(',').is_some_and(|it| it.1.len() == 3)
}

fn refusal(text: String) -> Failure {
    Failure::new(FailureKind::Refused, text)
}
