//! "Explain this", for a point of a chart over time.

use asktab_protocol::{Catalog, ChartSpec, ResultSet};
use asktab_resolver::inquiry::{Aim, Analysis, Comparison, Formula, Subject};
use asktab_resolver::intent::{Grain, Period};
use chrono::NaiveDate;

use super::days::day;
use crate::Answer;

/// Dates stand for weeks, months, quarters or years where every one of them starts such a period.
fn period_at(rows: &ResultSet, column: usize, row: usize) -> Option<Period> {
    let own = Period::parse(&rows.head[row][column].to_string())?;
    let days: Vec<NaiveDate> = rows.head.iter().filter_map(|it| day(&it[column])).collect();
    let starts_all =
        |grain: &Grain| days.len() > 1 && days.iter().all(|it| grain.floor(*it) == Some(*it));
    match [Grain::Year, Grain::Quarter, Grain::Month, Grain::Week].into_iter().find(starts_all) {
        Some(grain) => Period::bucket(grain, own.start?, 0),
        None => Some(own),
    }
}

/// The analysis of how `figure` came to its value in `row`, from the period before.
pub fn point_analysis(
    answer: &Answer,
    spec: &ChartSpec,
    figure: &str,
    row: usize,
    catalog: &Catalog,
) -> Option<Analysis> {
    let rows = answer.drawn()?;
    let period = period_at(rows, rows.columns.iter().position(|it| it.name == spec.x)?, row)?;
    let from_query = || {
        let others = &asktab_chart::keys(spec, rows, row)[1..];
        let source = asktab_sql::check(&rows.sql, &[], catalog)
            .ok()?
            .figure_source(&spec.x, figure, others)?;
        let formula = Formula {
            table: &source.table,
            name: figure,
            // A column as it is has one row for each date, which is its own average.
            measure: &if source.formula.contains('(') {
                source.formula
            } else {
                format!("avg({})", source.formula)
            },
            condition: source.condition.as_deref(),
            clock: Some(&source.date_column),
            dimension: None,
        };
        Some(Subject { name: figure.to_owned(), ..formula.subject(catalog, answer.language).ok()? })
    };
    let from_intent = || {
        let intent = answer.intent.as_ref().filter(|it| it.measures.len() == 1)?;
        Subject::of_timeline(intent, catalog, answer.language)
    };
    let subject = match &answer.analysis {
        Some(analysis) => analysis.subject.clone(),
        None => from_intent().or_else(from_query)?,
    };
    Some(Analysis {
        subject,
        aim: Aim::Explain(Comparison { period: Some(period), ..Comparison::default() }),
    })
}
