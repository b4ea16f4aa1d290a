//! Sums the two periods by their dimensions, and searches the sums for drivers one after another.

use std::collections::HashMap;

use asktab_protocol::Value;
use asktab_query::{Elapsed, Expr, RowFunction, Select, When};
use asktab_semantic::{Comparator, Grain};
use asktab_stats::drivers::{Cell, Cube, Gauge, Measure, Moments, Tally, clearest, stratifiers};
use chrono::NaiveDate;

use super::analysis::Segment;
use super::metric::Metric;
use super::periods::Pair;
use super::query_context::{QueryContext, Stop, number};
use crate::Database;

const MOST_DRIVERS: usize = 4;
/// The most combinations of values that one query sums by.
const MOST_CELLS: u64 = 5_000;
const MANY_VALUES: u64 = 200;
/// With no more rows than this, one query takes every dimension.
const FEW_ROWS: f64 = 20_000.0;

pub(super) struct Search {
    /// In the order in which they were found, each with its impact.
    pub found: Vec<(Segment, f64)>,
    /// The dimension that prices go by.
    pub goods: Option<String>,
}

/// True on every other day, or in every other year.
fn is_odd(metric: &Metric) -> Expr {
    let origin = Expr::Period(When::Fixed(Grain::Day, NaiveDate::default()));
    let step = match metric.is_yearly {
        true => metric.clock.clone(),
        false => {
            Expr::call(RowFunction::Elapsed(Elapsed::Days), vec![origin, metric.bucket(Grain::Day)])
        }
    };
    Expr::compare(step.clone(), Comparator::Greater, step.band(2.0))
}

/// Numbers the values of all dimensions.
#[derive(Default)]
struct Dictionary {
    numbers: HashMap<Option<String>, u32>,
    values: HashMap<(usize, u32), Value>,
}

impl Dictionary {
    fn number(&mut self, dimension: usize, value: &Value) -> u32 {
        let next = self.numbers.len() as u32;
        let number =
            *self.numbers.entry((*value != Value::Null).then(|| value.to_string())).or_insert(next);
        self.values.entry((dimension, number)).or_insert_with(|| value.clone());
        number
    }
}

/// Groups of dimensions that between them have every one, and as many pairs as fit.
fn packed(varieties: &[u64], most: u64) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for first in 0..varieties.len() {
        if groups.iter().all(|group| !group.contains(&first)) {
            // A value with few rows has too few for a pair, and each partner multiplies the cells.
            let (mut cells, most) = (
                varieties[first],
                if groups.is_empty() || varieties[first] <= MANY_VALUES { most } else { 0 },
            );
            let fits = |other: &usize| {
                let has_room = *other != first && cells.saturating_mul(varieties[*other]) <= most;
                cells = cells.saturating_mul(if has_room { varieties[*other] } else { 1 });
                has_room
            };
            groups.push((0..varieties.len()).filter(fits).chain([first]).collect());
        }
    }
    groups
}

impl<D: Database> QueryContext<'_, D> {
    pub(super) async fn search(
        &self,
        metric: &Metric,
        pair: Pair,
        row_count: f64,
    ) -> Result<Search, Stop> {
        let varieties: Vec<u64> = metric.dimensions.iter().map(|it| it.variety).collect();
        let mut groups =
            packed(&varieties, if row_count <= FEW_ROWS { u64::MAX } else { MOST_CELLS });
        groups.iter_mut().for_each(|group| group.sort_unstable());
        let (mut dictionary, mut cubes, mut found) =
            (Dictionary::default(), Vec::new(), Vec::new());
        for group in groups {
            cubes.push(self.cube(metric, pair, group, &found, &mut dictionary).await?);
        }
        let Some(totals) = cubes.first().map(Cube::totals) else {
            return Ok(Search { found, goods: None });
        };
        let measure = Measure {
            is_ratio: metric.figure.bottom.is_some(),
            has_cost: metric.revenue.is_some(),
            totals,
        };
        let goods = stratifiers(&cubes, Gauge::UnitPrice)
            .into_iter()
            .next()
            .map(|it| metric.dimensions[it].name.clone());
        while let Some(driver) = clearest(&cubes, &measure) {
            let named = |key: &(usize, u32)| {
                (metric.dimensions[key.0].name.clone(), dictionary.values[key].clone())
            };
            found.push((driver.segment.iter().map(named).collect(), driver.impact));
            if found.len() == MOST_DRIVERS {
                break;
            }
            // What is left is searched afresh, since a driver colours every segment that it overlaps.
            for cube in &mut cubes {
                if !cube.remove(&driver.segment) {
                    cube.subtract(
                        &self
                            .cube(metric, pair, cube.dimensions.clone(), &found, &mut dictionary)
                            .await?,
                    );
                }
            }
        }
        Ok(Search { found, goods })
    }

    /// Of all rows or, where segments are `taken`, of those that only the last of them has.
    async fn cube(
        &self,
        metric: &Metric,
        pair: Pair,
        dimensions: Vec<usize>,
        taken: &[(Segment, f64)],
        dictionary: &mut Dictionary,
    ) -> Result<Cube, Stop> {
        let (either, later) = (pair.either(metric), metric.during(pair.period));
        let top = metric.additive(&metric.figure.top, &either, &later);
        let bottom = metric.figure.bottom.as_ref().map(|it| metric.additive(it, &either, &later));
        let own = bottom.as_ref().map_or(top.size(), |it| top.size() / it.size());
        let ln = |value: Expr| value.apply(RowFunction::Ln);
        let amount = metric.revenue.clone().unwrap_or(top.size());
        let gauges = Gauge::ALL.map(|gauge| match gauge {
            Gauge::Size => Some(ln(metric.revenue.clone().unwrap_or(own.clone()))),
            Gauge::UnitPrice => metric.units.clone().map(|units| ln(amount.clone() / units)),
            Gauge::CostShare => {
                metric.revenue.clone().map(|it| ln(Expr::number(1.0) - top.size() / it))
            }
            Gauge::Plain => metric.revenue.is_none().then(|| own.clone()),
        });
        let totals = [
            Expr::count_rows().named("rows"),
            top.whole.clone().named("figure"),
            bottom.map_or(Expr::number(0.0), |it| it.whole).named("per"),
            metric.revenue.clone().map_or(top.whole, Expr::sum).named("amount"),
        ];
        let moments = gauges.iter().flatten().zip(1..).flat_map(|(gauge, nth): (_, u32)| {
            [
                gauge.clone().count_filled().named(format!("count {nth}")),
                gauge.clone().sum().named(format!("sum {nth}")),
                (gauge.clone() * gauge.clone()).sum().named(format!("squares {nth}")),
            ]
        });
        let select = Select::of(totals.into_iter().chain(moments))
            .group_by(dimensions.iter().map(|it| metric.dimensions[*it].column.clone()))
            .group_by([later.named("later"), is_odd(metric).named("odd")]);
        let own_rows = taken.iter().enumerate().map(|(at, (segment, _))| {
            let test = metric.within(segment);
            if at + 1 < taken.len() { test.negated() } else { test }
        });
        let query = metric.query(select, [either].into_iter().chain(own_rows));
        let cell = |row: &Vec<Value>| {
            let (keys, rest) = row.split_at(dimensions.len());
            let mut sums = rest[2..].iter().map(number);
            let mut next = || sums.next().unwrap_or(0.0);
            let (rows, top, bottom, amount) = (next(), next(), next(), next());
            let moments = |expr: &Option<Expr>| {
                expr.as_ref()
                    .map(|_| Moments { count: next(), sum: next(), squares: next() })
                    .unwrap_or_default()
            };
            Cell {
                keys: dimensions
                    .iter()
                    .zip(keys)
                    .map(|(dimension, value)| dictionary.number(*dimension, value))
                    .collect(),
                is_later: rest[0] == Value::Bool(true),
                is_odd: rest[1] == Value::Bool(true),
                tally: Tally { rows, top, bottom, amount, gauges: gauges.each_ref().map(moments) },
            }
        };
        let cells = self.run(&query).await?.head.iter().map(cell).collect();
        Ok(Cube { dimensions, cells })
    }
}
