//! "Explain this", for a point of a chart over time.

use asktab_protocol::{Catalog, ChartSpec, ResultSet};
use asktab_query::{Expr, Query, Select, formula_from_sql};
use asktab_semantic::{Aggregate, Grain, Period, SemanticModel};
use chrono::NaiveDate;

use super::analysis::{Aim, Analysis, Comparison};
use super::days::day;
use super::request::Reader;
use crate::Answer;
use crate::drill::Grouped;
use crate::tables::Tables;
use crate::voice::Voice;

/// Dates stand for weeks, months, quarters or years where every one of them starts such a period.
fn period_at(rows: &ResultSet, column: usize, row: usize) -> Option<Period> {
    let own = Period::parse(&rows.head[row][column].to_string())?;
    let days: Vec<NaiveDate> = rows
        .head
        .iter()
        .filter(|_| own.grain() == Some(Grain::Day))
        .filter_map(|it| day(&it[column]))
        .collect();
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
    today: NaiveDate,
) -> Option<Analysis> {
    let rows = answer.drawn()?;
    let period = period_at(rows, rows.columns.iter().position(|it| it.name == spec.x)?, row)?;
    let aim = Aim::Explain(Comparison { period: Some(period), ..Comparison::default() });
    if let Some(analysis) = &answer.analysis {
        return Some(Analysis { subject: analysis.subject.clone(), aim });
    }
    let tables = Tables::loaded(catalog, today, Voice(answer.language));
    let series = match Grouped::of(answer, &tables.model) {
        Some(grouped) => of_query(&grouped, spec, figure, row, &tables.model)?,
        None => of_sql(rows, spec, figure, row, catalog, &tables.model)?,
    };
    let reader = Reader { catalog, tables: &tables, voice: Voice(answer.language) };
    Some(Analysis { subject: reader.subject(&series, None).ok()?.0, aim })
}

/// The one series that the point is in.
fn of_query(
    grouped: &Grouped,
    spec: &ChartSpec,
    figure: &str,
    row: usize,
    model: &SemanticModel,
) -> Option<Query> {
    let expr = |name: &str| Some(grouped.columns[grouped.place(name)?].clone());
    let keys = grouped.keys(&asktab_chart::keys(spec, grouped.rows, row)[1..])?;
    let tests = keys.iter().map(|(place, value)| grouped.columns[*place].clone().holds(value));
    let Query { table, select, .. } = asktab_query::explicit(grouped.query, model).ok()?;
    let series = Select::of([expr(figure)?.named(figure)]).group_by([expr(&spec.x)?]);
    Some(series.keep(select.filter).keep(tests).on_table(&table?))
}

fn of_sql(
    rows: &ResultSet,
    spec: &ChartSpec,
    figure: &str,
    row: usize,
    catalog: &Catalog,
    model: &SemanticModel,
) -> Option<Query> {
    let others = &asktab_chart::keys(spec, rows, row)[1..];
    let source =
        asktab_sql::check(&rows.sql, &[], catalog).ok()?.figure_source(&spec.x, figure, others)?;
    let converted = |sql: &str| formula_from_sql(sql, &source.table, model);
    let filter = source.condition.as_deref().map(converted).transpose().ok()?;
    // A column as it is has one row for each date, which is its own average.
    let shown = converted(&source.formula).ok()?;
    let shown = if shown.aggregates() { shown } else { shown.apply(Aggregate::Average) };
    let select = Select::of([shown.named(figure)]);
    Some(select.group_by([Expr::column(&source.date_column)]).keep(filter).on_table(&source.table))
}
