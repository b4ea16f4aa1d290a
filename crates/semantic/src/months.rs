//! Tables whose only dates are the names of months, such as a budget's `Jan` or `March 2026`.

use asktab_protocol::{Column, ColumnStats, ColumnType, Table, Value, table_name};
use chrono::{Datelike, NaiveDate};

/// How such a table gets a column of dates, each the first day of its month.
#[derive(Debug, Clone, PartialEq)]
pub struct MonthNames {
    /// The column of dates, which the file does not have.
    pub dates: Column,
    /// The column of names.
    pub names: String,
    /// Each name with its month.
    pub months: Vec<(String, NaiveDate)>,
    /// The column that gives each row's year, in place of the year in `months`.
    pub years: Option<String>,
    /// The year that was taken, where the table names none.
    pub assumed_year: Option<i32>,
}

impl MonthNames {
    /// `years` is the table's column of years, if it has one. `assumed` serves where nothing names a year.
    pub fn of(table: &Table, years: Option<&Column>, assumed: i32) -> Option<Self> {
        if table.columns.iter().any(|it| it.kind.is_temporal()) {
            return None;
        }
        let column = table.columns.iter().find(|it| !it.stats.months.is_empty())?;
        let named = &column.stats.months;
        let years = years.filter(|_| named.iter().all(|it| it.1.is_none()));
        let day = |(_, own, month): &(String, Option<i32>, u32), year: Option<f64>| {
            NaiveDate::from_ymd_opt(own.or(year.map(|it| it as i32)).unwrap_or(assumed), *month, 1)
        };
        let ends = years.map_or([None; 2], |it| [it.stats.min.as_f64(), it.stats.max.as_f64()]);
        let days = || named.iter().flat_map(|it| ends.map(|year| day(it, year))).flatten();
        let taken = table.columns.iter().map(|it| it.name.as_str());
        let name = table_name(&format!("{} date", column.name), taken);
        let mut dates = months_column(&name, [days().min()?, days().max()?]);
        dates.stats.blanks = column.stats.blanks + years.map_or(0, |it| it.stats.blanks);
        let lacks_year = years.is_none() && named.iter().any(|it| it.1.is_none());
        Some(Self {
            dates,
            names: column.name.clone(),
            months: named.iter().filter_map(|it| Some((it.0.clone(), day(it, None)?))).collect(),
            years: years.map(|it| it.name.clone()),
            assumed_year: lacks_year.then_some(assumed),
        })
    }
}

/// A column with the first day of each month from one to another.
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
