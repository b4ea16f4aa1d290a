//! Which days the data covers, and a measure as an evenly spaced series over them.

use std::collections::BTreeMap;

use asktab_protocol::{ResultSet, Value};
use asktab_query::{Expr, RowFunction, Select};
use asktab_semantic::{Aggregate, Grain, Period};
use chrono::{Datelike, NaiveDate};

use super::metric::Metric;
use super::query_context::{QueryContext, Stop, number};
use crate::Database;

/// Dates such as 1900-01-01 and 9999-12-31 stand for "none", and lie this far from any real one.
const LONGEST_GAP_DAYS: i64 = 3_700;

#[derive(Clone)]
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

/// The first day of a date, or of a month, a quarter or a year as it is shown.
pub(crate) fn day(cell: &Value) -> Option<NaiveDate> {
    Period::parse(&cell.to_string())?.start
}

impl Coverage {
    pub fn period(&self) -> Period {
        Period::new(self.first, self.end)
    }

    /// As if the data had only these days.
    pub fn within(&self, period: Period) -> Self {
        let Period { start, end } = self.period().intersection(period);
        Self { first: start.unwrap_or(self.first), end: end.unwrap_or(self.end), ..self.clone() }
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

impl<D: Database> QueryContext<'_, D> {
    pub async fn coverage(&self, metric: &Metric) -> Result<Coverage, Stop> {
        // The rows that do not count still show which days the data covers.
        let counted = metric.filter.iter().cloned().fold(Expr::count_rows(), Expr::among);
        let days = Select::of([Expr::count_rows().named("rows"), counted.named("counted")]);
        let days = days.group_by([metric.bucket(Grain::Day).named("day")]);
        let result = self.run(&days.on_table(&metric.table)).await?;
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
            _ if metric.is_yearly => Grain::Year,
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
        metric: &Metric,
        grain: Grain,
        buckets: &[NaiveDate],
        dimension: Option<&Expr>,
    ) -> Result<(ResultSet, Vec<(Value, Series)>), Stop> {
        let span = Period {
            start: buckets.first().copied(),
            end: buckets.last().and_then(|it| grain.shift(*it, 1)),
        };
        let top = &metric.figure.top;
        let size = if top.is_distinct { Expr::number(1.0) } else { top.size() };
        let figures = [
            metric.figure.whole().named("figure"),
            Expr::count_rows().named("rows"),
            size.apply(RowFunction::Abs).apply(Aggregate::Maximum).named("largest"),
        ];
        let select = Select::of(figures).group_by([metric.bucket(grain).named("period")]);
        let result = self
            .run(&metric.query(select.group_by(dimension.cloned()), [metric.during(span)]))
            .await?;
        let none = if metric.figure.bottom.is_some() { f64::NAN } else { 0.0 };
        let zeros = vec![0.0; buckets.len()];
        let empty =
            Series { values: vec![none; buckets.len()], rows: zeros.clone(), largest: zeros };
        let mut all = Vec::from_iter(dimension.is_none().then(|| (Value::Null, empty.clone())));
        for row in &result.head {
            let Some(at) = day(&row[0]).and_then(|it| buckets.binary_search(&it).ok()) else {
                continue;
            };
            let value = dimension.map_or(&Value::Null, |_| &row[1]);
            let place = all.iter().position(|(own, _)| own == value).unwrap_or_else(|| {
                all.push((value.clone(), empty.clone()));
                all.len() - 1
            });
            let series = &mut all[place].1;
            let figures = &row[1 + usize::from(dimension.is_some())..];
            (series.values[at], series.rows[at], series.largest[at]) =
                (figures[0].as_f64().unwrap_or(none), number(&figures[1]), number(&figures[2]));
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
