//! Dimensions, measures and conditions as SQL expressions.

use asktab_protocol::{ColumnRef, ColumnType, Value};
use chrono::{Datelike, NaiveDate};

use super::{Writer, identifier};
use crate::intent::{
    Aggregate, Bound, Condition, Dimension, Grain, Measure, Operator, Period, Quantity, TextTest,
};

pub fn string(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

fn literal(value: &Value) -> String {
    match value {
        Value::Text(text) => string(text),
        Value::Null => "NULL".to_owned(),
        Value::Bool(_) => value.to_string().to_uppercase(),
        Value::Int(_) | Value::Float(_) => value.to_string(),
    }
}

pub(super) fn during(
    moment: &str,
    period: Period,
    literal: impl Fn(NaiveDate) -> String,
) -> String {
    let ends = [(">=", period.start), ("<", period.end)].into_iter();
    let tests = ends.filter_map(|(sign, date)| Some(format!("{moment} {sign} {}", literal(date?))));
    tests.collect::<Vec<_>>().join(" AND ")
}

pub fn date(date: NaiveDate) -> String {
    format!("DATE '{date}'")
}

impl Writer<'_> {
    pub(super) fn column(&self, at: &ColumnRef) -> String {
        if self.joins.is_empty() { identifier(&at.column) } else { qualified(at) }
    }

    /// A looked-up column is blank where its key is.
    pub(super) fn may_be_blank(&self, at: &ColumnRef) -> bool {
        at.table != self.intent.table
            || self.catalog.column(at).is_none_or(|it| it.stats.blanks > 0)
    }

    pub(super) fn dimension(&self, dimension: &Dimension) -> String {
        let column = self.column(&dimension.column);
        match dimension.grain {
            // Rounded, since 0.3 / 0.1 is a little under 3.
            None if let Some(width) = dimension.band.filter(|it| it.fract() != 0.0) => {
                format!("round(floor(round({column} / {width}, 9)) * {width}, 9)")
            }
            None if let Some(width) = dimension.band => {
                format!("floor({column} / {width}) * {width}")
            }
            None => column,
            Some(Grain::Hour) => format!("date_part('hour', {column})"),
            Some(Grain::Day) => format!("CAST({column} AS DATE)"),
            Some(Grain::Week) => format!("CAST(date_trunc('week', {column}) AS DATE)"),
            Some(Grain::Month) => format!("to_char({column}, '%Y-%m')"),
            Some(Grain::Year) => format!("date_part('year', {column})"),
            Some(Grain::Quarter) => {
                let label = format!(
                    "concat(date_part('year', {column}), '-Q', date_part('quarter', {column}))"
                );
                if self.may_be_blank(&dimension.column) {
                    format!("CASE WHEN {column} IS NOT NULL THEN {label} END")
                } else {
                    label
                }
            }
            Some(Grain::Weekday) => {
                let name = |day| {
                    format!("WHEN {} THEN {}", day % 7, string(self.pack.nth("weekdays", day)))
                };
                format!(
                    "CASE date_part('dow', {column}) {} END",
                    (1..=7).map(name).collect::<Vec<_>>().join(" ")
                )
            }
        }
    }

    pub(super) fn quantity(&self, quantity: &Quantity) -> String {
        match quantity {
            Quantity::Column(at) => self.column(at),
            Quantity::Constant(number) => number.to_string(),
            Quantity::Derived { operator, parts, .. } => {
                let [left, right] = parts.each_ref().map(|part| match part {
                    Quantity::Derived { operator: Operator::Times, .. }
                        if *operator != Operator::Divide =>
                    {
                        self.quantity(part)
                    }
                    Quantity::Derived { .. } => format!("({})", self.quantity(part)),
                    _ => self.quantity(part),
                });
                format!("{left} {} {right}", operator.symbol())
            }
        }
    }

    pub(super) fn measure(&self, measure: &Measure) -> String {
        self.measure_where(measure, &[])
    }

    /// The measure over only the rows that pass `tests`.
    fn measure_where(&self, measure: &Measure, tests: &[String]) -> String {
        let filter = if tests.is_empty() {
            String::new()
        } else {
            format!(" FILTER (WHERE {})", tests.join(" AND "))
        };
        // Both sides of a ratio must come from the same rows.
        let without_blanks = || {
            let mut tests = tests.to_vec();
            for at in measure.columns().into_iter().filter(|it| self.may_be_blank(it)) {
                let test = format!("{} IS NOT NULL", self.column(at));
                if !tests.contains(&test) {
                    tests.push(test);
                }
            }
            tests
        };
        match measure {
            Measure::Cell(quantity) => self.quantity(quantity),
            Measure::Rows => format!("count(*){filter}"),
            Measure::Distinct(it) => format!("count(DISTINCT {}){filter}", self.dimension(it)),
            Measure::Of(aggregate, quantity) => {
                call(*aggregate, &self.quantity(quantity)) + &filter
            }
            Measure::Correlation(left, right) => {
                format!("corr({}, {}){filter}", self.quantity(left), self.quantity(right))
            }
            Measure::Ratio { parts, percent, .. } => {
                let [top, bottom] =
                    parts.each_ref().map(|it| self.measure_where(it, &without_blanks()));
                format!("{}{top} / {bottom}", if *percent { "100.0 * " } else { "" })
            }
            Measure::Combined { operator, parts, .. } => {
                let [left, right] = parts.each_ref().map(|it| self.measure_where(it, tests));
                format!("({left} {} {right})", operator.symbol())
            }
            Measure::Where(of, condition) => {
                let part = self.measure_where(of, &[tests, &[self.condition(condition)]].concat());
                match **of {
                    Measure::Of(Aggregate::Sum, _) => format!("coalesce({part}, 0)"),
                    Measure::Ratio { .. } | Measure::AveragePer(..) => format!("({part})"),
                    _ => part,
                }
            }
            Measure::AveragePer(total, per) => {
                let tests = without_blanks();
                let units = self.measure_where(&Measure::Distinct(per.clone()), &tests);
                let total = self.measure_where(total, &tests);
                match measure.parts()[1] {
                    // A customer counts once on each day that they come.
                    Measure::Distinct(counted) => {
                        let counted = self.dimension(counted);
                        let pair = format!("concat({}, '|', {counted})", self.dimension(per));
                        format!("{} / {units}", total.replacen(&counted, &pair, 1))
                    }
                    _ => format!("{total} / {units}"),
                }
            }
            Measure::Share { of, within } => {
                let part = self.measure(of);
                if of.is_additive() {
                    format!("100.0 * {part} / sum({part}) OVER ({})", self.partition(within.iter()))
                } else {
                    // Distinct counts overlap, so the groups' sum is not the whole.
                    format!(
                        "100.0 * {part} / (SELECT {part} {})",
                        self.source(&self.intent.filters).join(" ")
                    )
                }
            }
            Measure::ShareWhere(of, condition) => {
                let part = self.measure_where(of, &[self.condition(condition)]);
                let part = if matches!(**of, Measure::Of(..)) {
                    format!("coalesce({part}, 0)")
                } else {
                    part
                };
                format!("100.0 * {part} / {}", self.measure(of))
            }
            Measure::Running(of) => {
                let timeline = self.intent.timeline();
                let others = self
                    .partition(self.intent.dimensions.iter().filter(|it| Some(*it) != timeline));
                let time = timeline.map(|it| self.dimension(it)).unwrap_or_default();
                format!(
                    "sum({}) OVER ({})",
                    self.measure(of),
                    format!("{others} ORDER BY {time}").trim_start()
                )
            }
            // It takes a query of its own, in `change`.
            Measure::Change { of, .. } => self.measure(of),
        }
    }

    pub(super) fn partition<'d>(&self, dimensions: impl Iterator<Item = &'d Dimension>) -> String {
        let keys: Vec<_> = dimensions.map(|it| self.dimension(it)).collect();
        if keys.is_empty() { String::new() } else { format!("PARTITION BY {}", keys.join(", ")) }
    }

    /// Safe to join with `AND`.
    pub(super) fn condition(&self, condition: &Condition) -> String {
        match condition {
            Condition::OneOf(at, values) => self.one_of(at, values, "=", "IN"),
            Condition::Compare(quantity, bound) => {
                let tested = self.quantity(quantity);
                let table =
                    quantity.columns().first().map(|it| it.table.clone()).unwrap_or_default();
                let own = quantity.columns().iter().all(|it| it.table == table);
                let source = if own {
                    format!("FROM {}", identifier(&table))
                } else {
                    self.source(&[]).join(" ")
                };
                self.bounded(&tested, bound, &format!("(SELECT avg({tested}) {source})"))
            }
            Condition::Text(at, test, text) => {
                let (column, text) =
                    (format!("lower({})", self.column(at)), string(&text.to_lowercase()));
                match test {
                    TextTest::Contains => format!("strpos({column}, {text}) > 0"),
                    TextTest::StartsWith => format!("starts_with({column}, {text})"),
                    TextTest::EndsWith => format!("ends_with({column}, {text})"),
                }
            }
            Condition::Blank(at) => format!("{} IS NULL", self.column(at)),
            Condition::During(at, period) => match self.catalog.column(at).map(|it| it.kind) {
                Some(ColumnType::Number) => {
                    during(&self.column(at), *period, |it| it.year().to_string())
                }
                _ => during(&self.column(at), *period, date),
            },
            Condition::Weekdays(at, days) => {
                let days: Vec<_> = days.iter().map(|day| (day % 7).to_string()).collect();
                format!("date_part('dow', {}) IN ({})", self.column(at), days.join(", "))
            }
            Condition::Hours(at, from, to) => {
                let column = self.column(at);
                let minute =
                    format!("date_part('hour', {column}) * 60 + date_part('minute', {column})");
                format!(
                    "({minute} >= {from} {} {minute} < {to})",
                    if from < to { "AND" } else { "OR" }
                )
            }
            Condition::Among(at, listed) => {
                format!("{} IN ({})", self.column(at), self.inner(listed))
            }
            Condition::Unlinked(link) => {
                let (other, from, to) =
                    (identifier(&link.from.table), qualified(&link.from), qualified(&link.to));
                format!("NOT EXISTS (SELECT 1 FROM {other} WHERE {from} = {to})")
            }
            Condition::Any(all) => {
                format!(
                    "({})",
                    all.iter().map(|it| self.condition(it)).collect::<Vec<_>>().join(" OR ")
                )
            }
            Condition::Not(denied) => match &**denied {
                Condition::Blank(at) => format!("{} IS NOT NULL", self.column(at)),
                Condition::Among(at, listed) => {
                    format!("{} NOT IN ({})", self.column(at), self.inner(listed))
                }
                // To a person, a blank city is not Astana.
                _ if denied.columns().iter().any(|it| self.may_be_blank(it)) => {
                    format!("({}) IS NOT TRUE", self.condition(denied))
                }
                Condition::OneOf(at, values) => self.one_of(at, values, "<>", "NOT IN"),
                _ => format!("NOT ({})", self.condition(denied)),
            },
        }
    }

    fn one_of(&self, at: &ColumnRef, values: &[Value], for_one: &str, for_many: &str) -> String {
        let (column, list) =
            (self.column(at), values.iter().map(literal).collect::<Vec<_>>().join(", "));
        if values.len() == 1 {
            format!("{column} {for_one} {list}")
        } else {
            format!("{column} {for_many} ({list})")
        }
    }

    pub(super) fn bounded(&self, tested: &str, bound: &Bound, average: &str) -> String {
        match bound {
            Bound::Number(comparator, number) => {
                format!("{tested} {} {number}", comparator.symbol())
            }
            Bound::Between(low, high) => format!("{tested} BETWEEN {low} AND {high}"),
            Bound::Average(comparator) => format!("{tested} {} {average}", comparator.symbol()),
            Bound::Quantity(comparator, other) => {
                format!("{tested} {} {}", comparator.symbol(), self.quantity(other))
            }
        }
    }
}

pub(super) fn qualified(at: &ColumnRef) -> String {
    format!("{}.{}", identifier(&at.table), identifier(&at.column))
}

fn call(aggregate: Aggregate, argument: &str) -> String {
    let function = match aggregate {
        Aggregate::Sum => "sum",
        Aggregate::Average => "avg",
        Aggregate::Median => "median",
        Aggregate::Minimum => "min",
        Aggregate::Maximum => "max",
        Aggregate::Deviation => "stddev",
        Aggregate::Percentile(rank) => {
            return format!(
                "percentile_cont({}) WITHIN GROUP (ORDER BY {argument})",
                f64::from(rank) / 100.0
            );
        }
    };
    format!("{function}({argument})")
}
