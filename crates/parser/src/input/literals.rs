//! The items that a question's numbers and dates could stand for.

use std::ops::Range;

use asktab_query::{Expr, Request, When};
use asktab_resolver::{Meant, Mention};
use asktab_semantic::{Grain, Period};
use asktab_sql::quote_text;
use chrono::{Datelike, NaiveDate};

use super::{Input, Tables, Target};

/// A longer list of numbers is no question.
const MOST_ITEMS: usize = 40;

/// A period of some year: its grain, and the month and the day on which it starts.
type YearPart = (Grain, u32, u32);

pub(super) fn add(
    input: &mut Input,
    tables: &Tables,
    mentions: &[Mention],
    last: Option<&Request>,
) {
    let limit = input.items.len() + MOST_ITEMS;
    let years = years(tables, mentions, last);
    for Mention { span, meaning } in mentions {
        if input.items.len() >= limit {
            break;
        }
        match *meaning {
            Meant::Number(number) => add_number(input, tables, number, span, "number"),
            Meant::Year(year) => add_number(input, tables, year.into(), span, "year"),
            Meant::Ordinal(place) => add_number(input, tables, place.into(), span, "ordinal"),
            Meant::Percent(number) => {
                add_number(input, tables, number, span, "percent");
                add_number(input, tables, (number * 1e6).round() / 1e8, span, "fraction");
            }
            Meant::Time(minutes) => {
                let time = quote_text(&format!("{:02}:{:02}", minutes / 60, minutes % 60));
                add_literal(input, time, span, "time");
                add_number(input, tables, (minutes / 60).into(), span, "hour");
            }
            _ => {}
        }
        for part in year_parts(meaning, mentions) {
            add_periods(input, tables, part, span, &years);
        }
    }
}

fn add_literal(input: &mut Input, text: String, span: &Range<usize>, kind: &str) -> usize {
    let place = input.add(Target::Literal(text), "", "literal");
    input.mark(place, format!("literal {kind}"));
    input.link(place, span, "spells");
    place
}

fn add_number(input: &mut Input, tables: &Tables, number: f64, span: &Range<usize>, kind: &str) {
    let place = add_literal(input, Expr::number(number).to_string(), span, kind);
    let columns = input.items.iter().enumerate().filter_map(|(column, item)| {
        let Target::Column { at, .. } = &item.target else { return None };
        let stats = &tables.catalog.column(at)?.stats;
        (stats.min.as_f64()?..=stats.max.as_f64()?).contains(&number).then_some(column)
    });
    for column in Vec::from_iter(columns) {
        input.relate(place, column, "in range of");
    }
}

fn says(mentions: &[Mention], keyword: &str) -> bool {
    mentions.iter().any(|it| matches!(&it.meaning, Meant::Keyword(name) if name == keyword))
}

fn year_parts(meaning: &Meant, all: &[Mention]) -> Vec<YearPart> {
    let place = match *meaning {
        Meant::Month(month) => return vec![(Grain::Month, month, 1)],
        Meant::Day(month, day) => return vec![(Grain::Day, month, day)],
        Meant::Ordinal(place @ 1..=31) => place,
        Meant::Number(number) if (1.0..=31.0).contains(&number) => number as u32,
        _ => return Vec::new(),
    };
    let mut parts = Vec::new();
    if place <= 4 && says(all, "quarter") {
        parts.push((Grain::Quarter, 3 * place - 2, 1));
    }
    if place <= 2 && says(all, "Half") {
        parts.extend([(Grain::Month, 6 * place - 5, 1), (Grain::Month, 6 * place, 1)]);
    }
    // The 1 of "from 1 to 15 March".
    let dated = all.iter().filter_map(|it| match it.meaning {
        Meant::Day(month, _) => Some((Grain::Day, month, place)),
        _ => None,
    });
    parts.extend(dated.take(1));
    parts
}

/// The years that a month or a quarter could be in, each with why and perhaps where it is said.
fn years(
    tables: &Tables,
    mentions: &[Mention],
    last: Option<&Request>,
) -> Vec<(i32, &'static str, Option<Range<usize>>)> {
    let mut years = Vec::from_iter(mentions.iter().filter_map(|it| match it.meaning {
        Meant::Year(year) => Some((year, "said", Some(it.span.clone()))),
        _ => None,
    }));
    let this = tables.today.year();
    if says(mentions, "year") || says(mentions, "YearAgo") {
        years.extend([(this, "this", None), (this - 1, "last", None)]);
    }
    if says(mentions, "Next") {
        years.push((this + 1, "next", None));
    }
    let filter = last.and_then(|it| it.query.select.filter.as_ref());
    let earlier = filter.into_iter().flat_map(Expr::walk).filter_map(|it| match it {
        Expr::Period(When::Fixed(_, start)) => Some((start.year(), "earlier", None)),
        _ => None,
    });
    years.extend(earlier.take(2));
    years
}

fn add_periods(
    input: &mut Input,
    tables: &Tables,
    (grain, month, day): YearPart,
    span: &Range<usize>,
    years: &[(i32, &str, Option<Range<usize>>)],
) {
    let start = |year| NaiveDate::from_ymd_opt(year, month, day);
    let dates = tables.model.tables.iter().filter_map(|it| it.column(it.main_date.as_ref()?));
    let end = dates.filter_map(|it| it.coverage.and_then(Period::last_day)).max();
    let end = end.unwrap_or(tables.today).min(tables.today);
    let latest = end.year() - i32::from(start(end.year()).is_some_and(|it| it > end));
    let is_said = years.iter().any(|it| it.2.is_some());
    let usual = [(latest, "latest", None), (latest + 1, "coming", None)];
    for (year, why, said) in years.iter().chain(usual.iter().filter(|_| !is_said)) {
        let Some(start) = start(*year) else { continue };
        let place = add_literal(input, When::Fixed(grain, start).to_string(), span, grain.name());
        input.mark(place, format!("in year {why}"));
        said.iter().for_each(|span| input.link(place, span, "in year"));
    }
}
