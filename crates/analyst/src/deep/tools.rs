//! The tools that a model can call. A new one is a function here and an entry in [`registry`].

use std::collections::BTreeMap;

use asktab_llm::ToolCard;
use asktab_protocol::{ColumnType, Failure, FailureKind, Language, Query, Table, Value};
use asktab_resolver::inquiry::{Aim, Analysis, Comparison, Formula, Reach, Subject};
use asktab_resolver::intent::{Grain, Period};
use asktab_sql::quote_name;
use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::DeepStep;
use super::bench::{Bench, Outcome, Stop};
use crate::{Answer, Database, doubts};

pub(super) const RUN: &str = "run_analysis";
pub(super) const FINISH: &str = "finish";

pub(super) struct Arguments<'a> {
    pub given: &'a BTreeMap<String, String>,
    /// The values of `$1`, `$2` and so on.
    pub parameters: &'a [Value],
}

type Function<D> = for<'a> fn(&'a Bench<'a, D>, &'a Arguments<'a>) -> LocalBoxFuture<'a, Outcome>;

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

    fn table<'b, D>(&self, bench: &'b Bench<D>) -> Result<&'b Table, Stop> {
        let tables = &bench.catalog.tables;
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

    fn subject<D>(&self, bench: &Bench<D>) -> Result<Subject, Stop> {
        let measure = self.get("measure").ok_or(Stop::Misuse("\"measure\" is missing."))?;
        let formula = Formula {
            table: &self.table(bench)?.name,
            name: &measure.replace('"', ""),
            measure,
            condition: self.get("where"),
            dimension: self.get("column"),
            clock: None,
        };
        let unfit = "\"measure\" is not a sum, count, average or ratio of the table's columns, \"column\" is none of them, or the table has no dates. A balance or a stock cannot be summed, nor can amounts in several currencies unless \"where\" picks one.";
        let subject =
            formula.subject(&bench.catalog, bench.language).map_err(|_| Stop::Misuse(unfit))?;
        let checked = asktab_sql::check(&subject.rows, self.parameters, &bench.catalog);
        let rows = checked
            .map_err(|_| Stop::Misuse("\"where\" is not a SQL condition on the table's columns."))?
            .sql();
        Ok(Subject { rows, ..subject })
    }
}

async fn analysis<D: Database>(
    bench: &Bench<'_, D>,
    with: &Arguments<'_>,
    aim: fn(&Arguments) -> Result<Aim, Stop>,
) -> Outcome {
    let (mut subject, aim) = (with.subject(bench)?, aim(with)?);
    if matches!(aim, Aim::Compare(_)) && with.get("column").is_none() {
        subject.dimensions.clear();
    }
    bench.analyse(&Analysis { subject, aim }).await
}

async fn run_analysis<D: Database>(bench: &Bench<'_, D>, with: &Arguments<'_>) -> Outcome {
    let sql = with.get("sql").ok_or(Stop::Misuse("\"sql\" is missing."))?;
    let checked = asktab_sql::check(sql, with.parameters, &bench.catalog)
        .map_err(|it| Failure::new(FailureKind::Refused, it.to_string()))?;
    if !checked.shape(&bench.catalog).reads_table {
        return Err(Stop::Misuse("That query reads no table."));
    }
    let result =
        bench.run(Query { sql: sql.to_owned(), parameters: with.parameters.into() }).await?;
    let answer = doubts::review(
        Answer::showing(result, None, bench.language),
        "",
        bench.database,
        &bench.catalog,
    )
    .await?;
    match answer.result {
        Some(_) => Ok(vec![bench.found(answer, "those of your query")]),
        None => Err(Stop::Lacks(answer.text)),
    }
}

async fn describe_column<D: Database>(bench: &Bench<'_, D>, with: &Arguments<'_>) -> Outcome {
    let table = with.table(bench)?;
    let column = with
        .get("column")
        .and_then(|it| table.column(it.trim_matches('"')))
        .ok_or(Stop::Misuse("\"column\" names no column of the table."))?;
    let (name, table) = (quote_name(&column.name), quote_name(&table.name));
    let (sql, legend) = match column.kind {
        ColumnType::Text | ColumnType::Boolean => (
            format!("SELECT {name}, count(*) FROM {table} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10"),
            "1 value, commonest first, 2 its rows",
        ),
        _ => (
            format!("SELECT min({name}), max({name}), count({name}) FROM {table}"),
            "1 minimum, 2 maximum, 3 filled rows",
        ),
    };
    Ok(vec![
        bench.found(
            Answer::showing(bench.run(Query::new(sql)).await?, None, bench.language),
            legend,
        ),
    ])
}
