//! Sums the two periods by their dimensions, and searches the sums for drivers one after another.

use std::collections::HashMap;

use asktab_protocol::Value;
use asktab_resolver::inquiry::Subject;
use asktab_resolver::inquiry::columns::{BOTTOM, DATE, REVENUE, TOP, UNITS};
use asktab_sql::{literal, quote_name};
use asktab_stats::drivers::{Cell, Cube, Gauge, Measure, Moments, Tally, clearest, stratifiers};

use super::bench::{Bench, Stop, during, number, summable};
use super::periods::Pair;
use crate::Database;

const MOST_DRIVERS: usize = 4;
/// The most combinations of values that one query sums by.
const MOST_CELLS: u64 = 5_000;
const MANY_VALUES: u64 = 200;
/// With no more rows than this, one query takes every dimension.
const FEW_ROWS: f64 = 20_000.0;

pub(super) type Segment = Vec<(String, Value)>;

pub(super) struct Search {
    /// In the order in which they were found, each with its impact.
    pub found: Vec<(Segment, f64)>,
    /// The dimension that prices go by.
    pub goods: Option<String>,
}

pub(super) fn within(segment: &[(String, Value)]) -> String {
    let test = |(column, value): &(String, Value)| match value {
        Value::Null => format!("{} IS NULL", quote_name(column)),
        _ => format!("{} = {}", quote_name(column), literal(value)),
    };
    segment.iter().map(test).collect::<Vec<_>>().join(" AND ")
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

impl<D: Database> Bench<'_, D> {
    pub(super) async fn search(
        &self,
        subject: &Subject,
        pair: Pair,
        row_count: f64,
    ) -> Result<Search, Stop> {
        let varieties: Vec<u64> = subject.dimensions.iter().map(|it| self.variety(it)).collect();
        let mut groups =
            packed(&varieties, if row_count <= FEW_ROWS { u64::MAX } else { MOST_CELLS });
        groups.iter_mut().for_each(|group| group.sort_unstable());
        let (mut dictionary, mut cubes, mut found) =
            (Dictionary::default(), Vec::new(), Vec::new());
        for group in groups {
            cubes.push(self.cube(subject, pair, group, &found, &mut dictionary).await?);
        }
        let Some(totals) = cubes.first().map(Cube::totals) else {
            return Ok(Search { found, goods: None });
        };
        let measure =
            Measure { is_ratio: subject.bottom.is_some(), has_cost: subject.has_cost, totals };
        let goods = stratifiers(&cubes, Gauge::UnitPrice)
            .into_iter()
            .next()
            .map(|it| subject.dimensions[it].clone());
        while let Some(driver) = clearest(&cubes, &measure) {
            let named = |key: &(usize, u32)| {
                (subject.dimensions[key.0].clone(), dictionary.values[key].clone())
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
                            .cube(subject, pair, cube.dimensions.clone(), &found, &mut dictionary)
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
        subject: &Subject,
        pair: Pair,
        dimensions: Vec<usize>,
        taken: &[(Segment, f64)],
        dictionary: &mut Dictionary,
    ) -> Result<Cube, Stop> {
        let amount = if subject.has_cost { REVENUE } else { TOP };
        let own = if subject.bottom.is_some() {
            format!("{TOP} / {BOTTOM}")
        } else {
            format!("CAST({TOP} AS DOUBLE)")
        };
        let gauges = Gauge::ALL.map(|gauge| match gauge {
            Gauge::Size => Some(format!("ln({})", if subject.has_cost { REVENUE } else { &own })),
            Gauge::UnitPrice => subject.has_units.then(|| format!("ln({amount} / {UNITS})")),
            Gauge::CostShare => subject.has_cost.then(|| format!("ln(1 - {TOP} / {REVENUE})")),
            Gauge::Plain => (!subject.has_cost).then(|| own.clone()),
        });
        let named = || {
            gauges
                .iter()
                .zip(1..)
                .filter_map(|(expr, n)| Some((expr.as_ref()?, format!("\"#gauge {n}\""))))
        };
        let per_row: String = named().map(|(expr, name)| format!(", {expr} AS {name}")).collect();
        let moments: String =
            named().map(|(_, it)| format!(", count({it}), sum({it}), sum({it} * {it})")).collect();
        let keys: String =
            dimensions.iter().map(|it| quote_name(&subject.dimensions[*it]) + ", ").collect();
        let bottom =
            if subject.bottom.is_some() { format!("sum({BOTTOM})") } else { "0".to_owned() };
        let is_in = |(at, (segment, _)): (usize, &(Segment, f64))| {
            format!(
                " AND ({}){}",
                within(segment),
                if at + 1 < taken.len() { " IS NOT TRUE" } else { "" }
            )
        };
        let others: String = taken.iter().enumerate().map(is_in).collect();
        let later = during(pair.period);
        let rows = summable(subject, &pair.either(), &later);
        let sql = format!(
            "SELECT {keys}\"#later\", \"#odd\", count(*), sum({TOP}) AS figure, {bottom} AS per, sum({amount}) AS amount{moments} \
             FROM (SELECT *, {later} AS \"#later\", ({DATE} - DATE '0001-01-01') % 2 = 1 AS \"#odd\"{per_row} FROM {rows} WHERE TRUE{others}) \
             GROUP BY {keys}\"#later\", \"#odd\""
        );
        let cell = |row: &Vec<Value>| {
            let (keys, rest) = row.split_at(dimensions.len());
            let mut sums = rest[2..].iter().map(number);
            let mut next = || sums.next().unwrap_or(0.0);
            let (rows, top, bottom, amount) = (next(), next(), next(), next());
            let moments = |expr: &Option<String>| {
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
        let cells = self.run_whole(sql).await?.head.iter().map(cell).collect();
        Ok(Cube { dimensions, cells })
    }
}
