//! A table as a job sees it, with columns added or rows left out. The grammar's own SQL then reads it
//! under the table's name.

use asktab_protocol::{
    Catalog, Column, ColumnRef, ColumnStats, ColumnType, Distribution, Rollup, Table, Value,
};
use chrono::{Datelike, NaiveDate};

use super::cues::Asked;
use crate::grammar::Reading;
use crate::inquiry::subject::usual_clock;
use crate::intent::{Aggregate, Intent, Measure, Period, Quantity};
use crate::lexicon::Pack;
use crate::schema::{Figure, Name, Role, Schema, Scope};
use crate::sql::{identifier, string};
use crate::{Context, Plan};

#[derive(Debug, Clone)]
pub struct View {
    /// With the table as it is seen, and those that it can look up.
    pub catalog: Catalog,
    /// `None` while it is the table itself.
    sql: Option<String>,
    pub notes: Vec<String>,
    /// A column of months' names, whose year had to be assumed.
    pub month_names: Option<String>,
    /// A column that names each row's fiscal year or quarter.
    pub fiscal_periods: Option<String>,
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
        Self {
            catalog: Catalog { tables, links, documents: Vec::new() },
            sql: None,
            notes: Vec::new(),
            month_names: None,
            fiscal_periods: None,
        }
    }

    pub fn of_query(table: Table, sql: String) -> Self {
        Self {
            catalog: Catalog { tables: vec![table], ..Catalog::default() },
            sql: Some(sql),
            notes: Vec::new(),
            month_names: None,
            fiscal_periods: None,
        }
    }

    /// With a column of months as dates, where it has no other dates. Those with no year get `year`.
    pub fn dated(table: &Table, asked: &Asked, year: Option<i32>) -> Self {
        let Context { catalog, today, .. } = *asked.context;
        let mut view = Self::plain(table, catalog);
        let has_dates = table.columns.iter().any(|it| it.kind.is_temporal());
        let Some(column) =
            table.columns.iter().find(|it| !has_dates && !it.stats.months.is_empty())
        else {
            return view;
        };
        let (months, assumed) = (&column.stats.months, year.unwrap_or(today.year()));
        let years = table
            .columns
            .iter()
            .find(|it| it.stats.whole && Name::new(&it.name).is("year"))
            .filter(|_| months.iter().all(|it| it.1.is_none()));
        let day = |year: Option<i32>, month: u32| {
            NaiveDate::from_ymd_opt(year.unwrap_or(assumed), month, 1).unwrap_or_default()
        };
        let own_years = years.map_or([None; 2], |it| {
            [&it.stats.min, &it.stats.max].map(|it| it.as_f64().map(|it| it as i32))
        });
        let days = Vec::from_iter(
            months.iter().flat_map(|it| own_years.map(|year| day(it.1.or(year), it.2))),
        );
        let arm = |(text, year, month): &(String, Option<i32>, u32)| match years {
            Some(years) => format!(
                " WHEN {} THEN make_date({}, {month}, 1)",
                string(text),
                identifier(&years.name)
            ),
            None => format!(" WHEN {} THEN DATE '{}'", string(text), day(*year, *month)),
        };
        let sql = format!(
            "CASE {}{} END",
            identifier(&column.name),
            String::from_iter(months.iter().map(arm))
        );
        let ends = [days.iter().min(), days.iter().max()].map(|it| it.copied().unwrap_or_default());
        let mut name = column.name.clone();
        if years.is_none() && months.iter().any(|it| it.1.is_none()) {
            view.notes.push(asked.tell(
                "{0} names no year, so its months were taken as those of {1}.",
                &[&table.name, &assumed.to_string()],
            ));
            view.month_names = Some(std::mem::replace(&mut name, view.free_name("Date")));
        }
        view.set(vec![(months_column(&name, ends), sql)]);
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

    /// What stands after `FROM`.
    pub fn source(&self) -> String {
        self.sql.as_ref().map_or_else(|| identifier(&self.table().name), |sql| format!("({sql})"))
    }

    pub fn replace(&mut self, sql: String) {
        self.sql = Some(sql);
    }

    /// Adds columns, or replaces those of their names. `joins` may follow the table, which is called `t`.
    pub fn set_with(&mut self, changed: Vec<(Column, String)>, joins: &str) {
        let (source, columns) = (self.source(), &mut self.catalog.tables[0].columns);
        let mut shown =
            Vec::from_iter(columns.iter().map(|it| format!("t.{}", identifier(&it.name))));
        for (column, sql) in changed {
            let place =
                columns.iter().position(|it| it.name == column.name).unwrap_or(columns.len());
            shown.resize(shown.len().max(place + 1), String::new());
            columns.resize(shown.len(), Column::default());
            (shown[place], columns[place]) =
                (format!("{sql} AS {}", identifier(&column.name)), column);
        }
        self.sql = Some(format!("SELECT {} FROM {source} AS t{joins}", shown.join(", ")));
    }

    pub fn set(&mut self, changed: Vec<(Column, String)>) {
        self.set_with(changed, "");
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

    /// `sql` reads the table by its name, and starts with `SELECT`.
    pub fn around(&self, sql: &str) -> String {
        self.sql.as_ref().map_or(sql.to_owned(), |own| {
            format!("WITH {} AS ({own})\n{sql}", identifier(&self.table().name))
        })
    }

    /// With the SQL still to be put [`View::around`].
    pub fn bare_plan(&self, intent: Intent, pack: &Pack) -> Plan {
        Plan::new(
            Reading { intent, chart: None, assumptions: self.notes.clone(), penalty: 0 },
            &Schema::new(&self.catalog),
            pack,
        )
    }

    pub fn plan(&self, intent: Intent, pack: &Pack) -> Plan {
        let mut plan = self.bare_plan(intent, pack);
        (plan.sql, plan.chart_sql) =
            (self.around(&plan.sql), plan.chart_sql.as_deref().map(|it| self.around(it)));
        plan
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

/// The first day of each month from one to another.
pub fn months_column(name: &str, [first, last]: [NaiveDate; 2]) -> Column {
    let count = 12 * (last.year() - first.year()) + last.month() as i32 - first.month() as i32 + 1;
    let [min, max] = [first, last].map(|it| Value::Text(it.to_string()));
    Column {
        name: name.to_owned(),
        kind: ColumnType::Date,
        stats: ColumnStats { min, max, distinct: Some(count as u64), ..ColumnStats::default() },
        ..Column::default()
    }
}
