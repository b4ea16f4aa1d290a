//! The statistics that a large table's first rows cannot give, since an answer may rest on them.

use asktab_protocol::{
    Column, ColumnStats, ColumnType, Distribution, Failure, Query, Row, Table, Value,
};
use asktab_sql::quote_name;

use super::profiling::Profile;
use crate::counts::Counts;
use crate::{Engine, profile, results};

/// Of all columns together.
const MOST_VALUES: usize = 200_000;
const MOST_COUNTED_COLUMNS: usize = 24;
/// A column of numbers or dates with more values in the first rows is taken to have very many.
const FEW_FIGURES: u64 = 1_000;
/// PostgreSQL gives 1,664 columns at most, and each of these takes three.
const COLUMNS_AT_ONCE: usize = 200;

impl Engine {
    pub(super) fn complete(&mut self, profile: &mut Profile) -> Result<(), Failure> {
        let Profile { table, values, .. } = profile;
        let seen = table.row_count;
        let has_few = |it: &Column| {
            let most = if it.kind == ColumnType::Text { seen / 5 } else { FEW_FIGURES };
            it.stats.distinct.is_some_and(|count| count <= most)
        };
        let mut counted = Vec::from_iter(0..table.columns.len());
        counted.retain(|at| has_few(&table.columns[*at]));
        counted.sort_by_key(|at| table.columns[*at].kind != ColumnType::Text);
        counted.truncate(MOST_COUNTED_COLUMNS);

        self.measure(table)?;
        let groups = self.count_values(table, &mut counted)?;
        for (nth, at) in counted.iter().enumerate() {
            let Column { name, kind, stats, .. } = &mut table.columns[*at];
            let own = groups.iter().filter(|row| row[nth] != Value::Null);
            let own = Vec::from_iter(own.map(|row| (row[nth].to_string(), count(row.last()))));
            let counts = Counts { values: own.iter().map(|(text, n)| (&**text, *n)).collect() };
            let found = profile::categories(&counts);
            (stats.distinct, stats.unique) = (found.distinct, found.unique);
            if matches!(kind, ColumnType::Text | ColumnType::Boolean) {
                stats.distribution = found.distribution;
                stats.months = profile::months(&counts).unwrap_or_default();
            }
            if *kind == ColumnType::Text {
                let mut texts = Vec::from_iter(own.iter().map(|it| it.0.clone()));
                texts.sort_unstable();
                values.push((name.clone(), texts));
            }
        }
        let is_partly_known = |it: &&Column| {
            it.kind == ColumnType::Text && it.stats.distinct.is_none() && !it.stats.is_prose
        };
        let partly = table.columns.iter().filter(is_partly_known);
        let partly = Vec::from_iter(partly.map(|it| format!("“{}”", it.name))).join(", ");
        if !partly.is_empty() {
            table.notes.push(format!(
                "A question can name only those values of {partly} that are in the first {seen} rows. SQL finds them all."
            ));
        }
        Ok(())
    }

    /// Counts the rows and the blanks, and finds the ranges.
    fn measure(&mut self, table: &mut Table) -> Result<(), Failure> {
        let has_range = |it: &Column| it.kind == ColumnType::Number || it.kind.is_temporal();
        for columns in table.columns.chunks_mut(COLUMNS_AT_ONCE) {
            let mut calls = vec!["count(*)".to_owned()];
            for column in &*columns {
                let names =
                    if has_range(column) { &["count", "min", "max"][..] } else { &["count"] };
                calls.extend(names.iter().map(|it| format!("{it}({})", quote_name(&column.name))));
            }
            let sql = format!("SELECT {} FROM {}", calls.join(", "), quote_name(&table.name));
            let mut figures = self.rows_of(sql)?.concat().into_iter();
            table.row_count = count(figures.next().as_ref());
            for column in columns {
                let blanks = table.row_count - count(figures.next().as_ref());
                let first = std::mem::take(&mut column.stats);
                column.stats = ColumnStats { blanks, distinct: None, months: Vec::new(), ..first };
                if has_range(column) {
                    column.stats.min = figures.next().unwrap_or_default();
                    column.stats.max = figures.next().unwrap_or_default();
                    column.stats.distribution = Distribution::default();
                }
            }
        }
        Ok(())
    }

    /// Gives a row for each value of each column, with its count last. A column that turns out to
    /// have too many is taken off the list.
    fn count_values(
        &mut self,
        table: &Table,
        columns: &mut Vec<usize>,
    ) -> Result<Vec<Row>, Failure> {
        while !columns.is_empty() {
            let names =
                Vec::from_iter(columns.iter().map(|at| quote_name(&table.columns[*at].name)));
            let rows = self.rows_of(format!(
                "SELECT {}, count(*) FROM {} GROUP BY GROUPING SETS (({})) LIMIT {MOST_VALUES}",
                names.join(", "),
                quote_name(&table.name),
                names.join("), ("),
            ))?;
            if rows.len() < MOST_VALUES {
                return Ok(rows);
            }
            let variety = |nth: &usize| rows.iter().filter(|row| row[*nth] != Value::Null).count();
            columns.remove((0..columns.len()).max_by_key(variety).unwrap_or_default());
        }
        Ok(Vec::new())
    }

    fn rows_of(&mut self, sql: String) -> Result<Vec<Row>, Failure> {
        let (_, rows) = self.compute(&Query::new(sql))?;
        results::slice(&rows, 0, rows.row_count())
    }
}

fn count(cell: Option<&Value>) -> u64 {
    cell.and_then(Value::as_f64).unwrap_or_default() as u64
}
