//! The tools that a model can call. A new one is a function here and an entry in [`registry`].

use std::collections::BTreeMap;

use asktab_llm::ToolCard;
use asktab_protocol::{ColumnType, Failure, FailureKind, Language, Query, Table, Value};
use asktab_query::{Expr, Select, formula_from_sql};
use asktab_semantic::{Aggregate, Grain, Period};
use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::DeepStep;
use super::analysis::{Aim, Analysis, Comparison, Reach, Subject};
use super::query_context::{Outcome, QueryContext, Stop};
use crate::{Answer, Database, doubts};

pub(super) const RUN: &str = "run_analysis";
pub(super) const FINISH: &str = "finish";

pub(super) struct Arguments<'a> {
    pub given: &'a BTreeMap<String, String>,
    /// The values of `$1`, `$2` and so on.
    pub parameters: &'a [Value],
}

type Function<D> =
    for<'a> fn(&'a QueryContext<'a, D>, &'a Arguments<'a>) -> LocalBoxFuture<'a, Outcome>;

pub(super) struct Tool<D> {
    pub card: ToolCard,
    pub run: Function<D>,
}

pub(super) fn registry<D: Database>() -> [Tool<D>; 7] {
    let tool = |name, purpose, example, run: Function<D>| Tool {
        card: ToolCard { name, purpose, example },
        run,
    };
    [
        tool(
            RUN,
            "Runs one SELECT.",
            r#"{"sql": "SELECT \"City\", sum(\"Revenue\") FROM \"sales\" GROUP BY 1"}"#,
            |it, with| run_analysis(it, with).boxed_local(),
        ),
        tool(
            "describe_column",
            "Gives a column's range or commonest values.",
            r#"{"table": "sales", "column": "City"}"#,
            |it, with| describe_column(it, with).boxed_local(),
        ),
        tool(
            "compare_periods",
            "Compares a measure in two periods, by one column.",
            r#"{"table": "sales", "measure": "sum(\"Revenue\")", "period": "2026", "base": "2025", "column": "City", "where": ""}"#,
            |it, with| {
                analysis(it, with, |with| Ok(Aim::Compare(with.comparison()?))).boxed_local()
            },
        ),
        tool(
            "explain_change",
            "Finds the segments behind a change.",
            r#"{"table": "sales", "measure": "sum(\"Revenue\")", "period": "2026-03", "base": "", "where": "\"City\" = $1"}"#,
            |it, with| {
                analysis(it, with, |with| Ok(Aim::Explain(with.comparison()?))).boxed_local()
            },
        ),
        tool(
            "find_anomalies",
            "Finds outliers and level shifts over time.",
            r#"{"table": "sales", "measure": "count(*)", "period": "", "where": ""}"#,
            |it, with| {
                analysis(it, with, |with| {
                    Ok(Aim::Anomalies { period: with.period("period")?, grain: None })
                })
                .boxed_local()
            },
        ),
        tool(
            "forecast",
            "Forecasts a measure.",
            r#"{"table": "sales", "measure": "sum(\"Revenue\")", "ahead": "3 months", "where": ""}"#,
            |it, with| {
                analysis(it, with, |with| Ok(Aim::Forecast { grain: None, reach: with.reach()? }))
                    .boxed_local()
            },
        ),
        // The loop itself reads this one's text.
        tool(
            FINISH,
            "Gives the answer.",
            r#"{"text": "{r1.1.1} changed most, by {r1.1.4}."}"#,
            |_, _| async { Ok(Vec::new()) }.boxed_local(),
        ),
    ]
}

/// The call that the fixed plan makes.
pub(super) fn planned(analysis: &Analysis, language: Language) -> DeepStep {
    let (tool, period, base) = match &analysis.aim {
        Aim::Explain(it) => ("explain_change", it.period, it.base),
        Aim::Compare(it) => ("compare_periods", it.period, it.base),
        Aim::Effects { base, period, .. } => ("explain_change", Some(*period), Some(*base)),
        Aim::Anomalies { period, .. } => ("find_anomalies", *period, None),
        Aim::Forecast { .. } => ("forecast", None, None),
    };
    let named =
        |period: Option<Period>| period.map(|it| asktab_resolver::name_period(it, language));
    let given = [
        ("measure", Some(analysis.subject.name.clone())),
        ("period", named(period)),
        ("base", named(base)),
    ];
    let arguments =
        given.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect();
    DeepStep { tool: tool.to_owned(), arguments, ..DeepStep::default() }
}

impl Arguments<'_> {
    fn get(&self, name: &str) -> Option<&str> {
        self.given.get(name).map(String::as_str)
    }

    fn table<'b, D>(&self, context: &'b QueryContext<D>) -> Result<&'b Table, Stop> {
        let tables = &context.catalog.tables;
        let named = self.get("table").and_then(|name| {
            tables.iter().find(|it| it.name.to_lowercase() == name.trim_matches('"').to_lowercase())
        });
        named
            .or(tables.first().filter(|_| tables.len() == 1))
            .ok_or(Stop::Misuse("\"table\" names no listed table."))
    }

    fn period(&self, name: &str) -> Result<Option<Period>, Stop> {
        // A whole date in the question became a placeholder.
        let filled = |end: &str| {
            let value = end
                .trim()
                .strip_prefix('$')
                .and_then(|it| self.parameters.get(it.parse::<usize>().ok()?.checked_sub(1)?));
            value.map_or(end.to_owned(), Value::to_string)
        };
        let read = |text: &str| {
            Period::parse(&text.split("..").map(filled).collect::<Vec<_>>().join(".."))
        };
        self.get(name)
            .map(|it| {
                read(it).ok_or(Stop::Misuse("A period is not written as 2026, 2026-Q1 or 2026-03."))
            })
            .transpose()
    }

    fn comparison(&self) -> Result<Comparison, Stop> {
        Ok(Comparison {
            period: self.period("period")?,
            base: self.period("base")?,
            ..Comparison::default()
        })
    }

    fn reach(&self) -> Result<Option<Reach>, Stop> {
        let read = |text: &str| {
            let (count, unit) = text.split_once(' ')?;
            let grains = [Grain::Day, Grain::Week, Grain::Month, Grain::Quarter, Grain::Year];
            Some(Reach::Next(
                count.parse().ok()?,
                grains.into_iter().find(|it| unit.starts_with(it.name()))?,
            ))
        };
        self.get("ahead")
            .map(|it| {
                read(it).ok_or(Stop::Misuse("\"ahead\" is not a number of days, weeks or months."))
            })
            .transpose()
    }

    fn subject<D: Database>(&self, context: &QueryContext<D>) -> Result<Subject, Stop> {
        let measure = self.get("measure").ok_or(Stop::Misuse("\"measure\" is missing."))?;
        let unfit = || {
            Stop::Misuse(
                "\"measure\" is not a sum, count, average or ratio of the table's columns, \"column\" is none of them, or the table has no dates. A balance or a stock cannot be summed, nor can amounts in several currencies unless \"where\" picks one.",
            )
        };
        let table = self.table(context)?;
        let converted = |sql: &str| {
            let checked = asktab_sql::formula(sql, self.parameters, table, None).ok()?;
            formula_from_sql(&checked.sql, &table.name, &context.tables.model).ok()
        };
        let figure = converted(measure).ok_or_else(unfit)?;
        let figure = if figure.aggregates() { figure } else { figure.sum() };
        let plain = "\"where\" is not a plain SQL condition on the table's columns.";
        let filter = self.get("where").map(|it| converted(it).ok_or(Stop::Misuse(plain)));
        let select = Select::of([figure.named(measure.replace('"', ""))])
            .group_by(self.get("column").map(|it| Expr::column(it.trim_matches('"'))));
        context
            .reader()
            .subject(&select.on_table(&table.name), filter.transpose()?)
            .map(|it| it.0)
            .map_err(|_| unfit())
    }
}

async fn analysis<D: Database>(
    context: &QueryContext<'_, D>,
    with: &Arguments<'_>,
    aim: fn(&Arguments) -> Result<Aim, Stop>,
) -> Outcome {
    context.analyse(&Analysis { subject: with.subject(context)?, aim: aim(with)? }).await
}

async fn run_analysis<D: Database>(context: &QueryContext<'_, D>, with: &Arguments<'_>) -> Outcome {
    let sql = with.get("sql").ok_or(Stop::Misuse("\"sql\" is missing."))?;
    let checked = asktab_sql::check(sql, with.parameters, &context.catalog)
        .map_err(|it| Failure::new(FailureKind::Refused, it.to_string()))?;
    if !checked.shape(&context.catalog).reads_table {
        return Err(Stop::Misuse("That query reads no table."));
    }
    let result =
        context.run_sql(Query { sql: sql.to_owned(), parameters: with.parameters.into() }).await?;
    let answer = doubts::review(
        Answer::showing(result, None, context.language),
        "",
        context.database,
        &context.catalog,
    )
    .await?;
    match answer.result {
        Some(_) => Ok(vec![context.found(answer, "those of your query")]),
        None => Err(Stop::Lacks(answer.text)),
    }
}

async fn describe_column<D: Database>(
    context: &QueryContext<'_, D>,
    with: &Arguments<'_>,
) -> Outcome {
    let table = with.table(context)?;
    let column = with
        .get("column")
        .and_then(|it| table.column(it.trim_matches('"')))
        .ok_or(Stop::Misuse("\"column\" names no column of the table."))?;
    let own = || Expr::column(&column.name);
    let (select, legend) = match column.kind {
        ColumnType::Text | ColumnType::Boolean => (
            Select::of([Expr::count_rows()])
                .group_by([own()])
                .sort_down(Expr::count_rows())
                .first(10),
            "1 value, commonest first, 2 its rows",
        ),
        _ => (
            Select::of([
                own().apply(Aggregate::Minimum),
                own().apply(Aggregate::Maximum),
                own().count_filled(),
            ]),
            "1 minimum, 2 maximum, 3 filled rows, after the currency where there are several",
        ),
    };
    let sql = context.tables.compile(&select.on_table(&table.name))?.sql();
    let result = context.run_sql(Query::new(sql)).await?;
    Ok(vec![context.found(Answer::showing(result, None, context.language), legend)])
}
