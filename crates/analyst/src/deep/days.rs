//! Which days the data covers, and a measure as an evenly spaced series over them.

use std::collections::BTreeMap;

use asktab_protocol::{ResultSet, Value};
use asktab_resolver::inquiry::Subject;
use asktab_resolver::inquiry::columns::{BOTTOM, COUNTS, DATE, TOP};
use asktab_resolver::intent::{Grain, Period};
use asktab_sql::quote_name;
use chrono::{Datelike, NaiveDate};

use super::bench::{Bench, Stop, during, number, scale, summable};
use crate::Database;

/// Dates such as 1900-01-01 and 9999-12-31 stand for "none", and lie this far from any real one.
const LONGEST_GAP_DAYS: i64 = 3_700;

pub(crate) struct Coverage {
    pub first: NaiveDate,
    /// The day after the last.
    pub end: NaiveDate,
    /// The finest that the dates tell apart: monthly figures are all dated on one day of the month.
    pub grain: Grain,
    /// Of all rows, whatever the filters.
    rows: f64,
    /// The rows that pass the filters, on each day.
    counted: BTreeMap<NaiveDate, f64>,
}

pub(crate) fn day(cell: &Value) -> Option<NaiveDate> {
    cell.as_str()?.get(..10)?.parse().ok()
}

impl Coverage {
    pub fn period(&self) -> Period {
        Period::new(self.first, self.end)
    }

    pub fn rows_in(&self, period: Period) -> f64 {
        let (start, end) =
            (period.start.unwrap_or(NaiveDate::MIN), period.end.unwrap_or(NaiveDate::MAX));
        self.counted.range(start..end.max(start)).map(|(_, rows)| rows).sum()
    }

    /// Whether so many days could have no row by chance, or as a weekend.
    pub fn could_be_empty(&self, days: i64) -> bool {
        days as f64 * self.rows / ((self.end - self.first).num_days() as f64) < 3.0
    }

    /// The buckets that the data covers whole.
    pub fn whole(&self, grain: Grain) -> Vec<NaiveDate> {
        let slack = |start: NaiveDate, end: NaiveDate| {
            let missing =
                (self.first - start).num_days().max(0) + (end - self.end).num_days().max(0);
            missing * 14 <= (end - start).num_days()
                || (missing * 3 <= (end - start).num_days() && self.could_be_empty(missing))
        };
        let starts = std::iter::successors(grain.floor(self.first), |it| grain.shift(*it, 1))
            .take_while(|it| *it < self.end);
        starts
            .filter(|start| grain.shift(*start, 1).is_some_and(|end| slack(*start, end)))
            .collect()
    }

    /// The share of those buckets that have rows which count.
    pub fn density(&self, grain: Grain) -> f64 {
        let buckets = self.whole(grain);
        let is_filled = |start: &&NaiveDate| {
            Period::bucket(grain, **start, 0).is_some_and(|it| self.rows_in(it) > 0.0)
        };
        buckets.iter().filter(is_filled).count() as f64 / buckets.len().max(1) as f64
    }
}

/// One value for each bucket, a NaN where a ratio has no rows.
#[derive(Clone)]
pub(crate) struct Series {
    pub values: Vec<f64>,
    pub rows: Vec<f64>,
    /// The largest size of one row's figure.
    pub largest: Vec<f64>,
}

impl Series {
    /// A weekday that never has a row is no day of business, and its zeros would pass for calm.
    pub fn skip_closed_weekdays(&mut self) {
        for weekday in 0..7 {
            if self.rows.iter().skip(weekday).step_by(7).all(|rows| *rows == 0.0) {
                self.values.iter_mut().skip(weekday).step_by(7).for_each(|value| *value = f64::NAN);
            }
        }
    }
}

impl<D: Database> Bench<'_, D> {
    pub async fn coverage(&self, subject: &Subject) -> Result<Coverage, Stop> {
        let rows = &subject.rows;
        let sql = format!(
            "SELECT {DATE}, count(*), count(*) FILTER (WHERE {COUNTS}) AS counted FROM ({rows}) GROUP BY 1 ORDER BY 1"
        );
        let result = self.run_whole(sql).await?;
        let all: Vec<_> = result
            .head
            .iter()
            .filter_map(|row| Some((day(&row[0])?, number(&row[1]), number(&row[2]))))
            .collect();
        let runs = all.chunk_by(|a, b| (b.0 - a.0).num_days() < LONGEST_GAP_DAYS);
        let days = runs.max_by_key(|run| run.len()).unwrap_or_default();
        let (Some(&(first, ..)), Some(&(last, ..))) = (days.first(), days.last()) else {
            return Err(Stop::Lacks(self.word("no_dates", &[])));
        };
        let step =
            days.windows(2).map(|pair| (pair[1].0 - pair[0].0).num_days()).min().unwrap_or(1);
        let is_weekly = days.iter().all(|it| it.0.weekday() == first.weekday());
        let grain = match step {
            365.. => Grain::Year,
            89.. => Grain::Quarter,
            28.. => Grain::Month,
            7.. if is_weekly => Grain::Week,
            _ => Grain::Day,
        };
        let end = Period::bucket(grain, last, 0).and_then(|it| it.end).unwrap_or(last);
        let (rows, counted) =
            (days.iter().map(|it| it.1).sum(), days.iter().map(|it| (it.0, it.2)).collect());
        let coverage =
            Coverage { first: grain.floor(first).unwrap_or(first), end, grain, rows, counted };
        if coverage.rows_in(coverage.period()) == 0.0 {
            return Err(Stop::Lacks(self.word("no_rows", &[])));
        }
        Ok(coverage)
    }

    /// The series over `buckets`: one for each value of `dimension`, or one in all.
    pub async fn series(
        &self,
        subject: &Subject,
        grain: Grain,
        buckets: &[NaiveDate],
        dimension: Option<&str>,
    ) -> Result<(ResultSet, Vec<(Value, Series)>), Stop> {
        let bucket = if grain == Grain::Day {
            DATE.to_owned()
        } else {
            format!("date_trunc('{}', {DATE})", grain.name())
        };
        let span = Period {
            start: buckets.first().copied(),
            end: buckets.last().and_then(|it| grain.shift(*it, 1)),
        };
        let figure = match subject.bottom {
            None => format!("sum({TOP})"),
            Some(_) => format!("{} * sum({TOP}) / sum({BOTTOM})", scale(subject)),
        };
        let (split, keys) =
            dimension.map_or((String::new(), "1"), |it| (format!(", {}", quote_name(it)), "1, 5"));
        let rows = summable(subject, &during(span), &bucket);
        let sql = format!(
            "SELECT {bucket} AS period, {figure} AS figure, count(*), max(abs({TOP})) AS largest{split} FROM {rows} GROUP BY {keys} ORDER BY {keys}"
        );
        let result = self.run_whole(sql).await?;
        let none = if subject.bottom.is_some() { f64::NAN } else { 0.0 };
        let zeros = vec![0.0; buckets.len()];
        let empty =
            Series { values: vec![none; buckets.len()], rows: zeros.clone(), largest: zeros };
        let mut all = Vec::from_iter(dimension.is_none().then(|| (Value::Null, empty.clone())));
        for row in &result.head {
            let Some(at) = day(&row[0]).and_then(|it| buckets.binary_search(&it).ok()) else {
                continue;
            };
            let value = row.get(4).unwrap_or(&Value::Null);
            let place = all.iter().position(|(own, _)| own == value).unwrap_or_else(|| {
                all.push((value.clone(), empty.clone()));
                all.len() - 1
            });
            let series = &mut all[place].1;
            (series.values[at], series.rows[at], series.largest[at]) =
                (row[1].as_f64().unwrap_or(none), number(&row[2]), number(&row[3]));
        }
        Ok((result, all))
    }

    pub fn too_short<T>(&self, grain: Grain, has: usize, needs: usize) -> Result<T, Stop> {
        self.lacks(
            "short_history",
            &[&self.word(grain.name(), &[]), &has.to_string(), &needs.to_string()],
        )
    }
}
