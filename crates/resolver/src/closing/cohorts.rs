//! Customers by the month of their first purchase, and how many of them buy again.

use asktab_protocol::{ChartKind, Table};
use chrono::Datelike;

use super::cues::{Asked, Cue};
use super::retail::{column_for, custom, sales};
use super::slots::Slots;
use super::view::View;
use super::{Closing, Outcome};
use crate::intent::{Dimension, Grain, Intent, Measure, Period};
use crate::lexicon::{ConceptRole, Pack};
use crate::schema::Name;
use crate::sql::{date_literal, identifier, summed};
use crate::wording::name_period;

const CUSTOMERS: [&str; 4] = ["customer", "guest", "party", "people"];

pub fn cohorts(mut asked: Asked) -> Option<Outcome> {
    // "When was the first order?" is about no customers.
    let is_of_customers = || CUSTOMERS.iter().any(|it| Name::new(asked.text).mentions(it));
    let is_named = asked.has(Cue::Cohort)
        || asked.spans(Cue::Retention).any(|it| it.len() > 8)
        || asked.has(Cue::Debut) && (asked.has(Cue::Retention) || is_of_customers());
    let table = is_named.then(|| {
        sales(&asked, |it| {
            it.clock().is_some() && column_for(it, &CUSTOMERS, ConceptRole::Person).is_some()
        })
    })??;
    let spoken = asked.clone();
    asked.take(&[Cue::Cohort, Cue::Debut, Cue::Retention, Cue::Following]);
    Some(Outcome {
        read: job(&spoken, asked, table),
        yields: !spoken.has_any(&[Cue::Retention, Cue::Cohort, Cue::Debut]),
    })
}

fn job(spoken: &Asked, mut asked: Asked, table: &Table) -> Result<Closing, String> {
    let (view, pack) = (View::dated(table, &asked, None), Pack::of(asked.language));
    let unclear = || pack.say("unclear", &[]);
    let (customer, (clock, data)) =
        column_for(&view, &CUSTOMERS, ConceptRole::Person).zip(view.clock()).ok_or_else(unclear)?;
    let dated = Slots::of_own(&asked, &view).dated;
    // "Month 1" and "after 3 months" count from the cohort's own month.
    let offset = asked
        .numbers()
        .into_iter()
        .find(|it| it.0 <= 60 && dated.iter().all(|span| !span.contains(&it.1.start)));
    asked.taken.extend(offset.iter().map(|it| it.1.clone()));
    let mut slots = Slots::allowing_change(&asked, &view);
    slots.check(&asked)?;
    slots.dimensions.retain(|it| it.grain != Some(Grain::Month) && it.column != customer);
    if !slots.dimensions.is_empty() || slots.extreme.is_some() || !slots.figures.is_empty() {
        return Err(unclear());
    }
    slots.filters.retain(|it| it.periods().is_empty());
    let by_month = Dimension { grain: Some(Grain::Month), ..Dimension::plain(&clock) };
    let intent = Intent {
        table: table.name.clone(),
        dimensions: vec![Dimension::plain(&customer), by_month],
        measures: vec![Measure::Rows],
        filters: slots.filters.clone(),
        ..Intent::default()
    };
    let active =
        summed(&intent, &["who", "active", "lines"].map(String::from), &view.catalog, pack);
    let joined = format!(
        "SELECT who, active, min(active) OVER (PARTITION BY who) AS joined FROM ({active}) AS t WHERE who IS NOT NULL AND active IS NOT NULL"
    );
    let during = |column: &str, it: &Period| {
        Vec::from_iter(
            [(">=", it.start), ("<", it.end)]
                .into_iter()
                .filter_map(|(sign, day)| Some(format!("{column} {sign} {}", date_literal(day?)))),
        )
        .join(" AND ")
    };
    let months_on = "12 * (date_part('year', active) - date_part('year', joined)) + date_part('month', active) - date_part('month', joined)";
    let [cohort, size, back, retention, later] = [
        asked.tell("Cohort", &[]),
        asked.tell("Customers", &[]),
        asked.tell("Came back", &[]),
        asked.tell("Retention", &[]),
        asked.tell("Months later", &[]),
    ]
    .map(|it| identifier(&it));
    let (label, mut periods) =
        (format!("to_char(joined, '%Y-%m') AS {cohort}"), slots.periods.clone());
    if periods.iter().any(|it| !it.is_aligned(Grain::Month)) || periods.len() > 2 {
        return Err(unclear());
    }
    periods.sort_by_key(|it| it.start);
    let chosen = periods.first().map_or("TRUE".to_owned(), |it| during("joined", it));
    let offset = offset.map(|it| it.0).or(spoken.has(Cue::Following).then_some(1));
    let returns = periods
        .get(1)
        .map(|it| during("active", it))
        .or(offset.map(|it| format!("{months_on} = {it}")));
    let percent = Some("%".to_owned());
    let (sql, labels, units, chart) = match returns {
        Some(returns) => {
            // A cohort that is too young has not failed to come back.
            let last = data.last_day().map_or(0, |it| 12 * it.year() + it.month() as i32);
            let is_old = offset.filter(|_| periods.len() < 2).map(|it| {
                format!(
                    " AND 12 * date_part('year', joined) + date_part('month', joined) <= {}",
                    last - it as i32
                )
            });
            let came = format!("count(DISTINCT CASE WHEN {returns} THEN who END)");
            let figures = format!(
                "100 * {came} / count(DISTINCT who) AS {retention}, {came} AS {back}, count(DISTINCT who) AS {size}"
            );
            (
                format!(
                    "SELECT {label}, {figures} FROM ({joined}) AS t WHERE {chosen}{} GROUP BY 1 ORDER BY 1",
                    is_old.unwrap_or_default()
                ),
                1,
                vec![None, percent, None, None],
                ChartKind::Bar,
            )
        }
        None if spoken.has(Cue::Retention) => {
            let cells = format!(
                "SELECT {label}, {months_on} AS {later}, to_char(active, '%Y-%m') AS month, count(*) AS {size} FROM ({joined}) AS t WHERE {chosen} GROUP BY 1, 2, 3"
            );
            let shares =
                format!("100 * {size} / max({size}) OVER (PARTITION BY {cohort}) AS {retention}");
            (
                format!(
                    "SELECT {cohort}, {later}, {shares}, {size}, month AS {} FROM ({cells}) AS t ORDER BY 1, 2",
                    identifier(&crate::wording::capitalised(&pack.say("month", &[])))
                ),
                2,
                vec![None, None, percent, None, None],
                ChartKind::Heatmap,
            )
        }
        None => (
            format!(
                "SELECT {label}, count(DISTINCT who) AS {size} FROM ({joined}) AS t WHERE {chosen} GROUP BY 1 ORDER BY 1"
            ),
            1,
            vec![None, None],
            ChartKind::Bar,
        ),
    };
    let mut parts =
        vec![asked.tell(
            "cohorts of {0} by the month of the first {1}",
            &[&customer.column, &clock.column],
        )];
    parts.extend(periods.first().map(|it| name_period(*it, asked.language)));
    parts.extend(
        periods
            .get(1)
            .map(|it| asked.tell("back in {0}", &[&name_period(*it, asked.language)]))
            .or(offset.map(|it| asked.tell("back in month {0} after it", &[&it.to_string()]))),
    );
    let mut job = custom(&view, &asked, intent, labels, &sql, parts.join(", "));
    (job.plan.units, job.plan.chart) = (units, Some(chart));
    job.plan.assumptions.push(asked.tell("A first purchase is the first in this table, so its first month also holds earlier customers.", &[]));
    Ok(job.into())
}
