//! How a question was read, part by part.

use asktab_protocol::{ColumnType, Value};
use asktab_text::{format_number, format_value};
use chrono::{Datelike, NaiveDate};

use super::listed;
use crate::intent::{
    Aggregate, Bound, Comparator, Condition, Dimension, Grain, Intent, Measure, Operator, Order,
    Period, Quantity, Shape, SortKey, TextTest,
};
use crate::lexicon::Pack;

/// "sum of Revenue, City is Astana, March 2026".
pub fn reading(intent: &Intent, names_table: bool, pack: &Pack) -> String {
    let dimensions: Vec<_> = intent.dimensions.iter().map(|it| dimension_name(it, pack)).collect();
    let measures: Vec<_> = intent.measures.iter().map(|it| measure_name(it, pack)).collect();
    let all = |names: &[String]| listed(names, "and", pack);
    let mut parts = vec![match intent.shape {
        Shape::WholeRows => pack.say("all_rows", &[]),
        Shape::GroupCount => pack.say("group_count", &[&all(&dimensions)]),
        Shape::Groups if !dimensions.is_empty() && !measures.is_empty() => {
            pack.say("by", &[&all(&measures), &all(&dimensions)])
        }
        Shape::Groups | Shape::Rows => all(&[dimensions, measures].concat()),
    }];
    parts.extend(conditions(intent, pack));
    parts.extend(intent.order.iter().map(|order| order_name(order, pack)));
    parts.extend(names_table.then(|| pack.say("in_table", &[&intent.table])));
    parts.join(", ")
}

pub fn conditions(intent: &Intent, pack: &Pack) -> Vec<String> {
    let thresholds =
        intent.thresholds.iter().map(|(it, bound)| bounded(&measure_name(it, pack), bound, pack));
    intent.filters.iter().map(|it| condition_name(it, pack)).chain(thresholds).collect()
}

pub fn dimension_name(dimension: &Dimension, pack: &Pack) -> String {
    let column = &dimension.column.column;
    match (dimension.grain, dimension.band) {
        (Some(grain), _) => pack.say(grain.name(), &[]),
        (None, Some(width)) => pack.say("bands", &[column, &format_number(width, pack.language)]),
        (None, None) => column.clone(),
    }
}

pub fn quantity_name(quantity: &Quantity, pack: &Pack) -> String {
    match quantity {
        Quantity::Column(at) => at.column.clone(),
        Quantity::Constant(number) => number.to_string(),
        Quantity::Derived { concept: Some(concept), .. } => pack.concept_name(concept).to_owned(),
        Quantity::Derived { operator, parts, .. } => {
            format!("({})", formula(*operator, parts, pack))
        }
    }
}

pub(super) fn formula(operator: Operator, parts: &[Quantity; 2], pack: &Pack) -> String {
    let [left, right] = parts.each_ref().map(|part| quantity_name(part, pack));
    format!("{left} {} {right}", sign(operator))
}

fn sign(operator: Operator) -> &'static str {
    match operator {
        Operator::Minus => "−",
        Operator::Times => "×",
        Operator::Plus | Operator::Divide => operator.symbol(),
    }
}

pub(super) fn combination(operator: Operator, parts: &[Measure; 2], pack: &Pack) -> String {
    let [left, right] = parts.each_ref().map(|part| match part {
        Measure::Combined { name: None, .. } => format!("({})", measure_name(part, pack)),
        _ => measure_name(part, pack),
    });
    format!("{left} {} {right}", sign(operator))
}

pub fn measure_name(measure: &Measure, pack: &Pack) -> String {
    // "share of Revenue" reads better than "share of sum of Revenue".
    let short = |measure: &Measure| match measure {
        Measure::Of(Aggregate::Sum, quantity) => quantity_name(quantity, pack),
        _ => measure_name(measure, pack),
    };
    match measure {
        Measure::Cell(quantity) => quantity_name(quantity, pack),
        Measure::Rows => pack.say("rows", &[]),
        Measure::Distinct(dimension) => pack.say("distinct", &[&dimension_name(dimension, pack)]),
        Measure::Of(aggregate, quantity) => {
            let (template, rank) = match *aggregate {
                Aggregate::Sum => ("sum", 0),
                Aggregate::Average => ("average", 0),
                Aggregate::Median => ("median", 0),
                Aggregate::Minimum => ("minimum", 0),
                Aggregate::Maximum => ("maximum", 0),
                Aggregate::Deviation => ("deviation", 0),
                Aggregate::Percentile(rank) => ("percentile", rank),
            };
            pack.say(template, &[&quantity_name(quantity, pack), &rank.to_string()])
        }
        Measure::Correlation(left, right) => {
            pack.say("correlation", &[&quantity_name(left, pack), &quantity_name(right, pack)])
        }
        Measure::Ratio { concept: Some(concept), .. } => pack.concept_name(concept).to_owned(),
        Measure::Ratio { parts, percent: true, .. } if let Measure::Where(of, _) = &parts[1] => {
            pack.say("change", &[&short(of)])
        }
        Measure::Combined { name: Some(name), .. } => name.clone(),
        Measure::Combined { parts, .. } if matches!(parts[0], Measure::Where(..)) => {
            pack.say("difference", &[])
        }
        Measure::Combined { operator, parts, .. } => combination(*operator, parts, pack),
        Measure::Where(of, condition) => {
            format!("{} ({})", short(of), condition_name(condition, pack))
        }
        Measure::Ratio { parts, .. } => format!("{} / {}", short(&parts[0]), short(&parts[1])),
        Measure::AveragePer(of, per) => {
            pack.say("average_per", &[&short(of), &dimension_name(per, pack)])
        }
        Measure::Share { of, within: None } => pack.say("share", &[&short(of)]),
        Measure::Share { of, within: Some(within) } => {
            pack.say("share_within", &[&short(of), &dimension_name(within, pack)])
        }
        Measure::ShareWhere(of, part) => {
            pack.say("share_where", &[&short(of), &condition_name(part, pack)])
        }
        Measure::Running(of) => pack.say("running", &[&short(of)]),
        Measure::Change { of, on_year } => {
            pack.say(if *on_year { "change_on_year" } else { "change" }, &[&short(of)])
        }
    }
}

fn condition_name(condition: &Condition, pack: &Pack) -> String {
    let either = |values: &[Value]| {
        let values: Vec<_> =
            values.iter().map(|it| format_value(it, ColumnType::Text, pack.language)).collect();
        listed(&values, "or", pack)
    };
    match condition {
        Condition::OneOf(at, values) => pack.say("is", &[&at.column, &either(values)]),
        Condition::Compare(quantity, bound) => bounded(&quantity_name(quantity, pack), bound, pack),
        Condition::Text(at, test, text) => {
            let template = match test {
                TextTest::Contains => "contains",
                TextTest::StartsWith => "starts_with",
                TextTest::EndsWith => "ends_with",
            };
            pack.say(template, &[&at.column, &pack.say("quoted", &[text])])
        }
        Condition::Blank(at) => pack.say("blank", &[&at.column]),
        Condition::During(_, period) => period_name(*period, pack),
        Condition::Weekdays(_, days) => {
            let days: Vec<_> =
                days.iter().map(|day| pack.nth("weekdays", *day).to_owned()).collect();
            listed(&days, "or", pack)
        }
        Condition::Hours(_, from, to) => {
            let [from, to] = [from, to].map(|it| format!("{:02}:{:02}", it / 60, it % 60));
            format!("{from}–{to}")
        }
        Condition::Among(_, listed) => pack.say("linked", &[&linked_rows(listed, pack)]),
        Condition::InSet(set) => set.column.clone(),
        Condition::Unlinked(link) => pack.say("unlinked", &[&link.from.table]),
        Condition::Any(all) => {
            listed(&all.iter().map(|it| condition_name(it, pack)).collect::<Vec<_>>(), "or", pack)
        }
        Condition::Not(denied) => match &**denied {
            Condition::OneOf(at, values) => pack.say("is_not", &[&at.column, &either(values)]),
            Condition::Blank(at) => pack.say("not_blank", &[&at.column]),
            Condition::Among(_, listed) => pack.say("unlinked", &[&linked_rows(listed, pack)]),
            _ => pack.say("not", &[&condition_name(denied, pack)]),
        },
    }
}

fn linked_rows(listed: &Intent, pack: &Pack) -> String {
    let is_key_test = |it: &Condition| it.columns() == [&listed.dimensions[0].column];
    let tests: Vec<_> = listed
        .filters
        .iter()
        .filter(|it| !is_key_test(it))
        .map(|it| condition_name(it, pack))
        .collect();
    if tests.is_empty() {
        listed.table.clone()
    } else {
        format!("{} ({})", listed.table, tests.join(", "))
    }
}

fn bounded(tested: &str, bound: &Bound, pack: &Pack) -> String {
    // In full: the reading must show the very number that is compared with.
    let number = |it: f64| {
        if (it * 100.0).fract() == 0.0 { format_number(it, pack.language) } else { it.to_string() }
    };
    let (comparator, other) = match bound {
        Bound::Between(low, high) => {
            return pack.say("between", &[tested, &number(*low), &number(*high)]);
        }
        Bound::Number(comparator, it) => (comparator, number(*it)),
        Bound::Average(comparator) => (comparator, pack.say("overall_average", &[])),
        Bound::Quantity(comparator, it) => (comparator, quantity_name(it, pack)),
    };
    let sign = match comparator {
        Comparator::Unequal => "≠",
        Comparator::AtLeast => "≥",
        Comparator::AtMost => "≤",
        _ => comparator.symbol(),
    };
    format!("{tested} {sign} {other}")
}

pub(super) fn day_name(date: NaiveDate, pack: &Pack) -> String {
    format_value(&Value::Text(date.to_string()), ColumnType::Date, pack.language)
}

pub(super) fn period_name(period: Period, pack: &Pack) -> String {
    let [first, last] = [period.start, period.last_day()].map(|it| it.map(|it| day_name(it, pack)));
    match (period.grain().zip(period.start), first, last) {
        (Some((Grain::Year, start)), ..) => start.year().to_string(),
        (Some((Grain::Quarter, start)), ..) => pack
            .say("quarter_of", &[&(start.month0() / 3 + 1).to_string(), &start.year().to_string()]),
        (Some((Grain::Month, start)), ..) => {
            pack.say("month_of", &[pack.nth("months", start.month()), &start.year().to_string()])
        }
        (Some((Grain::Day, _)), Some(day), _) => day,
        _ if let Some((start, end)) = period.start.zip(period.end)
            && period.is_aligned(Grain::Year) =>
        {
            pack.say("from_to", &[&start.year().to_string(), &(end.year() - 1).to_string()])
        }
        (_, Some(first), Some(last)) => pack.say("from_to", &[&first, &last]),
        (_, Some(first), None) => pack.say("since", &[&first]),
        (_, None, last) => pack.say("until", &[&last.unwrap_or_default()]),
    }
}

fn order_name(order: &Order, pack: &Pack) -> String {
    let key = match &order.key {
        SortKey::Measure(measure) => measure_name(measure, pack),
        SortKey::Dimension(dimension) => dimension_name(dimension, pack),
    };
    let (down, up) = match order.limit {
        None => ("descending", "ascending"),
        Some(1) => ("highest", "lowest"),
        Some(_) => ("top", "bottom"),
    };
    let limit = order.limit.unwrap_or_default().to_string();
    let name = pack.say(if order.descending { down } else { up }, &[&key, &limit]);
    let within: Vec<_> = order.within.iter().map(|it| dimension_name(it, pack)).collect();
    if within.is_empty() {
        name
    } else {
        pack.say("within", &[&name, &listed(&within, "and", pack)])
    }
}
