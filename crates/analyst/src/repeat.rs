//! Runs an answer again on the tables as they are now, with no model.

use std::collections::BTreeSet;

use asktab_llm::Transport;
use asktab_protocol::{Catalog, ChartSpec, Failure, Language, Query};
use asktab_query::{Expr, Request, Task};
use asktab_resolver::Context;
use asktab_resolver::closing::{self, Closing};

use crate::trace::Trace;
use crate::{
    Analysis, Analyst, Answer, Database, Options, Source, Stage, Status, Way, doubts, sentence,
};

/// All that it takes to compute an answer again. It holds no row.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Recipe {
    pub question: String,
    pub language: Language,
    pub source: Option<Source>,
    /// What the SQL was compiled from, where it was.
    pub request: Option<Request>,
    pub sql: String,
    /// The query of the chart, where it draws other rows than the answer's.
    pub chart_sql: Option<String>,
    pub chart: Option<ChartSpec>,
    pub reading: Option<String>,
    pub units: Vec<Option<String>>,
    /// Whether the question may be read afresh, so that "last month" moves on with the data.
    pub stands_alone: bool,
    /// What is done with the rows of `sql`, where they are not the answer themselves.
    pub analysis: Option<Analysis>,
    pub is_job: bool,
    /// Whether the texts were searched for passages to go with the figures.
    pub cites: bool,
}

impl Answer {
    fn cites(&self) -> bool {
        self.route.as_ref().is_some_and(|it| it.way == Way::Both)
    }

    /// With the recipe's kind of chart, if the rows fit it.
    fn shown_as(self, recipe: &Recipe) -> Self {
        let chart = recipe.chart.as_ref().and_then(|chart| self.chart_as(chart.kind));
        Self { chart: chart.or(self.chart.clone()), stands_alone: recipe.stands_alone, ..self }
    }

    pub fn recipe(&self) -> Option<Recipe> {
        if let Some(mut analysis) = self.analysis.clone() {
            let Self { question, language, source, reading, stands_alone, .. } = self.clone();
            let sql = std::mem::take(&mut analysis.subject.rows);
            let (chart, analysis) = (self.chart.clone(), Some(analysis));
            return Some(Recipe {
                question,
                language,
                source,
                sql,
                request: self.request.clone(),
                chart,
                reading,
                stands_alone,
                analysis,
                cites: self.cites(),
                ..Recipe::default()
            });
        }
        // The rows of a search for features are worked out from those of its query.
        let sql = self
            .result
            .as_ref()
            .filter(|_| self.features.is_none() && self.step_sql.is_none())?
            .sql
            .clone();
        Some(Recipe {
            question: self.question.clone(),
            language: self.language,
            source: self.source.clone(),
            request: self.request.clone(),
            chart_sql: self
                .chart_rows
                .as_ref()
                .map(|rows| rows.sql.clone())
                .filter(|own| *own != sql),
            sql,
            // Headlines on a chart come from a search, and no query gives them.
            chart: self.chart.clone().map(|chart| ChartSpec {
                sampled_from: None,
                marks: None,
                mark_labels: None,
                ..chart
            }),
            reading: self.reading.clone(),
            units: self.units.clone(),
            stands_alone: self.stands_alone,
            analysis: None,
            is_job: self.is_job,
            cites: self.cites(),
        })
    }
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    pub async fn repeat(&self, recipe: &Recipe) -> Answer {
        let answer = self.compute_again(recipe).await;
        if !recipe.cites || answer.cites() || answer.status != Status::Answered {
            return answer;
        }
        let alone = Analyst::<D, T> { model: None, ..*self };
        let failed = |it: Failure| Answer::saying(Status::Error, it.message);
        alone.with_passages(answer, &recipe.question).await.unwrap_or_else(failed)
    }

    async fn compute_again(&self, recipe: &Recipe) -> Answer {
        if let Some(mut analysis) = recipe.analysis.clone() {
            analysis.subject.rows.clone_from(&recipe.sql);
            // Read afresh, "last month" is another month.
            let fresh = self
                .inquired(&recipe.question)
                .await
                .filter(|it| recipe.stands_alone && analysis.subject.is_read_as(&it.subject));
            let answer = self.analyse(&fresh.unwrap_or(analysis), recipe.language).await;
            let Recipe { question, source, reading, stands_alone, .. } = recipe.clone();
            return Answer { question, source, reading, stands_alone, ..answer };
        }
        let answer = match self.read_afresh(recipe).await {
            Some(answer) => answer,
            None => {
                let trace = Trace::start(self.clock, self.on_progress);
                let outcome = match self.compile_again(recipe, &trace).await {
                    Some(answer) => Ok(answer),
                    None => self.follow(recipe, &trace).await,
                };
                self.close(&trace, &recipe.question, outcome)
            }
        };
        self.thinned(Answer { source: recipe.source.clone(), ..answer }).await
    }

    /// The resolver's own answer, which has the better sentence. It counts where it is the very
    /// query, or, for a question that stands alone, that query with other dates.
    async fn read_afresh(&self, recipe: &Recipe) -> Option<Answer> {
        let options = Options::default();
        let alone = Analyst::<D, T> { model: None, options, ..*self };
        // A question may come in a link, and must neither change a table nor start a long search.
        let catalog = self.profile.describe(self.database.catalog());
        let matches = self.database.matches(&recipe.question).await.ok()?;
        let context =
            Context { catalog: &catalog, matches: &matches, today: self.today, previous: None };
        let is_step = |it: closing::Outcome| matches!(it.read, Ok(Closing::Step { .. }));
        if closing::read(&recipe.question, &context).is_some_and(is_step)
            || asktab_resolver::predicted(&recipe.question, &context).is_some()
        {
            return None;
        }
        let fresh = alone.ask(&recipe.question, &[]).await;
        if recipe.is_job {
            return Some(fresh);
        }
        let sql = &fresh.result.as_ref()?.sql;
        let has_moved_on = || match recipe.request.as_ref().zip(fresh.request.as_ref()) {
            Some((old, new)) => without_periods(old) == without_periods(new),
            None => {
                recipe.source == Some(Source::Resolver)
                    && reads_the_same(&recipe.sql, sql, &catalog)
            }
        };
        (*sql == recipe.sql || (recipe.stands_alone && has_moved_on()))
            .then(|| fresh.shown_as(recipe))
    }

    /// The stored request, by what the tables mean now. A link's counts only where it gives the SQL
    /// that its receiver was shown.
    async fn compile_again(&self, recipe: &Recipe, trace: &Trace<'_>) -> Option<Answer> {
        let request = recipe
            .request
            .as_ref()
            .filter(|it| matches!(it.task, Task::Answer | Task::Chart(_)))?;
        let answer = self.run_request(request, recipe.language, trace).await.ok()?;
        let is_trusted = recipe.source != Some(Source::Link);
        (answer.result.as_ref()?.sql == recipe.sql || is_trusted).then(|| answer.shown_as(recipe))
    }

    async fn follow(&self, recipe: &Recipe, trace: &Trace<'_>) -> Result<Answer, Failure> {
        let mut answer = self.run_written(&recipe.sql, recipe.language, trace).await?;
        if let Some(sql) = &recipe.chart_sql {
            answer.chart_rows =
                Some(trace.time(Stage::Run, self.database.run(Query::new(sql))).await?);
        }
        let Recipe { reading, units, stands_alone, chart, request, .. } = recipe.clone();
        if let Some(result) = &answer.result {
            answer.text = sentence(result, chart.as_ref(), recipe.language);
        }
        answer = Answer {
            request: request.filter(|_| recipe.source != Some(Source::Link)),
            reading,
            units,
            stands_alone,
            chart: chart.or(answer.chart.clone()),
            ..answer
        };
        if !matches!(recipe.source, Some(Source::Model(_) | Source::Link)) {
            return Ok(answer);
        }
        // A join may repeat rows in these tables, or a filter's value may be missing from them.
        let catalog = self.profile.describe(self.database.catalog());
        trace
            .time(Stage::Check, doubts::review(answer, &recipe.question, self.database, &catalog))
            .await
    }
}

/// A request's form and values, with one mark in place of each test that keeps some periods.
fn without_periods(request: &Request) -> Request {
    fn blank_out(expr: &mut Expr) {
        let is_period = |it: &&Expr| matches!(it, Expr::Period(_));
        let parts = expr.parts();
        match parts.split_first().filter(|it| !it.1.is_empty() && it.1.iter().all(is_period)) {
            Some((date, _)) => *expr = (*date).clone().blank(),
            None => expr.parts_mut().into_iter().for_each(blank_out),
        }
    }
    let mut request = request.clone();
    let select = &mut request.query.select;
    let outputs = select.items.iter_mut().chain(&mut select.by).map(|it| &mut it.expr);
    let key = select.cut.iter_mut().flat_map(|it| &mut it.key);
    outputs.chain(&mut select.filter).chain(&mut select.having).chain(key).for_each(blank_out);
    request
}

/// For an answer that was stored with only its SQL: whether both read the same columns, and pick the
/// same values.
fn reads_the_same(old: &str, new: &str, catalog: &Catalog) -> bool {
    let [old, new] = [old, new].map(|sql| {
        let shape = asktab_sql::check(sql, &[], catalog).ok()?.shape(catalog);
        Some((BTreeSet::from_iter(shape.used), BTreeSet::from_iter(shape.filters)))
    });
    old.is_some() && old == new
}
