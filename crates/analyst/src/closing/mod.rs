//! Runs the month-end jobs that the resolver reads.

mod gap;
mod matching;
mod reconcile;
mod steps;

use std::collections::BTreeMap;

use asktab_llm::Transport;
use asktab_protocol::{Catalog, Failure, Language, Query, Request, Step};
use asktab_resolver::closing::{Closing, Job, currencies_in};
use asktab_sql::quote_name;

pub use self::steps::describe_step;
use crate::deep::number;
use crate::trace::Trace;
use crate::voice::Voice;
use crate::{Analyst, Answer, Database, Depth, Source, Stage, Status};

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    pub(crate) async fn close_month(
        &self,
        closing: Closing,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let answer = match closing {
            Closing::Step { table, step, language } => {
                return self.add_step(table, step, language, trace).await;
            }
            Closing::Job(job) => self.job(&job, trace).await?,
            Closing::Reconcile(asked) => trace.time(Stage::Run, self.reconcile(&asked)).await?,
        };
        Ok(Answer { is_job: true, stands_alone: true, intent: None, ..answer })
    }

    async fn job(&self, job: &Job, trace: &Trace<'_>) -> Result<Answer, Failure> {
        let voice = Voice(job.plan.language);
        if let Some((sql, refusal)) = &job.check {
            let rows =
                trace.time(Stage::Check, self.database.run(Query::new(sql))).await?.head.concat();
            if let Some(count) = rows.first().map(number).filter(|it| *it > 0.0) {
                let text = format!("{refusal} {}", voice.number(count));
                return Ok(Answer {
                    language: voice.0,
                    source: Some(Source::Resolver),
                    ..Answer::saying(Status::Declined, text)
                });
            }
        }
        let mut answer = Answer {
            offers_deep: !job.breakdowns.is_empty(),
            ..self.run_resolved(&job.plan, trace).await?
        };
        if let Some((result, place)) =
            answer.result.as_ref().filter(|it| it.is_complete() && it.row_count > 0).zip(job.tally)
        {
            let mut groups = BTreeMap::<String, Vec<String>>::new();
            result.head.iter().for_each(|row| {
                groups.entry(row[place].to_string()).or_default().push(voice.label(&row[0]))
            });
            let told = |(class, names): (String, Vec<String>)| {
                format!(
                    "{class} ({}): {}{}.",
                    names.len(),
                    names[..names.len().min(5)].join(", "),
                    if names.len() > 5 { ", …" } else { "" }
                )
            };
            answer.text = voice.joined(groups.into_iter().map(told));
        }
        match !job.breakdowns.is_empty() && (job.asks_why || self.options.depth == Depth::Deep) {
            true => self.explain_gap(job, answer, trace).await,
            false => Ok(answer),
        }
    }

    /// The answer shows the table as it now is, and the step's own SQL.
    async fn add_step(
        &self,
        table: String,
        step: Step,
        language: Language,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        trace
            .time(
                Stage::Run,
                self.database.request(Request::Prepare { table: table.clone(), step }),
            )
            .await?;
        let mut answer = self
            .run_written(&format!("SELECT * FROM {}", quote_name(&table)), language, trace)
            .await?;
        if let Some(applied) = self.database.catalog().table(&table).and_then(|it| it.steps.last())
        {
            (answer.text, answer.step_sql) =
                (describe_step(applied, language), Some(applied.sql.clone()));
        }
        answer.notes.push(Voice(language).tell("This is now a step of {0}, and is repeated on a newer file. It can be undone under Prepare.", &[&table]));
        Ok(Answer { source: Some(Source::Resolver), chart: None, ..answer })
    }
}

/// For SQL that the resolver did not split by currency: a model's, the chart editor's, or an analysis's.
pub(crate) fn mixed_currencies(sql: &str, catalog: &Catalog, language: Language) -> Option<String> {
    let shape =
        sql.contains("sum(").then(|| asktab_sql::check(sql, &[], catalog).ok())??.shape(catalog);
    let mixed = shape.summed.iter().find_map(|at| {
        Some((at, currencies_in(at, catalog).filter(|it| !sql.contains(&quote_name(it)))?))
    });
    mixed.map(|(at, column)| {
        Voice(language)
            .tell("This adds up {0} across the currencies in {1}.", &[&at.column, &column])
    })
}
