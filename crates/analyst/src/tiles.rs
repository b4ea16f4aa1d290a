//! An answer under the filters of a board or a grid.

use asktab_board::{Filter, Filters, Narrowed, Planner};
use asktab_llm::Transport;
use asktab_protocol::{Catalog, ChartSpec, Language, Query, ResultSet, Value};
use asktab_query::{Expr, Select};
use asktab_resolver::dated_model;
use asktab_wording::Wording;
use chrono::Datelike;

use crate::drill::Grouped;
use crate::voice::Voice;
use crate::{Analyst, Answer, Candidate, Choice, Database, Status};

/// What stands beside a single figure.
#[derive(Debug, Clone, PartialEq)]
pub struct Course {
    /// The figure in each of the latest periods that have rows.
    pub points: Vec<f64>,
    /// A percentage, of `period` on the one before.
    pub growth: Option<f64>,
    pub period: String,
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    fn plan<R>(&self, language: Language, work: impl FnOnce(Planner) -> R) -> R {
        let catalog: &Catalog = &self.profile.describe(self.database.catalog());
        let model = &dated_model(catalog, self.today.year());
        work(Planner { catalog, model, today: self.today, language })
    }

    /// A filter that does not reach it is among its warnings.
    pub async fn filtered(&self, whole: &Answer, filters: &Filters) -> Answer {
        let Some(rows) = whole.result.as_ref().filter(|_| !filters.is_empty()) else {
            return whole.clone();
        };
        let (voice, language) = (Voice(whole.language), whole.language);
        let (request, sql, unreached) = self.plan(language, |planner| {
            let (request, sql, unreached) = match &whole.request {
                Some(own) => {
                    let Narrowed { request, unreached } = planner.narrowed(own, filters);
                    (Some(request).filter(|it| it != own), None, unreached)
                }
                None => match narrowed_sql(whole, rows, filters, planner) {
                    Some((sql, unreached)) => (None, Some(sql), unreached),
                    None => (None, None, filters.iter().cloned().collect()),
                },
            };
            (request, sql, Vec::from_iter(unreached.iter().map(|it| planner.label(it))))
        });
        let mut answer = match (request, sql) {
            (Some(request), _) => self.run_built(&request, language).await.drawn_like(whole),
            (_, Some(sql)) => {
                let answer = self.run_sql(&sql, language).await.drawn_like(whole);
                Answer { units: whole.units.clone(), source: whole.source.clone(), ..answer }
            }
            _ => whole.clone(),
        };
        let warning = (!unreached.is_empty())
            .then(|| voice.tell("Not filtered by {0}.", &[&unreached.join("; ")]));
        answer.warnings.splice(..0, warning);
        self.thinned(answer).await
    }

    /// `None` unless the answer is one figure that can be followed over time.
    pub async fn course(&self, whole: &Answer, filters: &Filters) -> Option<Course> {
        let (course, growth, period) = self.plan(whole.language, |planner| {
            let (mut others, shared) = (filters.clone(), filters.period());
            others.retain(|it| Some(it) != shared.map(Filter::Period).as_ref());
            let trend = planner
                .trend(&planner.narrowed(whole.request.as_ref()?, &others).request, shared)?;
            let sql = |query| {
                let compiled = asktab_query::compile(query, planner.model, self.today).ok()?;
                (!compiled.has_currencies).then(|| Query::new(compiled.sql()))
            };
            Some((sql(&trend.course)?, sql(&trend.growth)?, trend.period))
        })?;
        let (course, growth) =
            (self.database.run(course).await.ok()?, self.database.run(growth).await.ok()?);
        let points = course.head.iter().filter_map(|row| row.get(1)?.as_f64()).collect();
        Some(Course { points, growth: growth.head.first().and_then(|row| row[0].as_f64()), period })
    }

    /// What keeps the rows of one point of the answer's chart. `keys` are its labels.
    pub fn filters_at(&self, answer: &Answer, keys: &[(String, Value)]) -> Option<Filters> {
        self.plan(answer.language, |planner| {
            let grouped = Grouped::of(answer, planner.model)?;
            let filter = |(place, value): &(usize, Value)| {
                planner.filter_of(grouped.query, &grouped.columns[*place], value)
            };
            grouped.keys(keys)?.iter().map(filter).collect()
        })
    }

    /// Answers a question of only the rows that pass.
    pub async fn ask_within(&self, question: &str, filters: &Filters) -> Answer {
        let asked = self.ask(question, &[]).await;
        if asked.status == Status::Answered {
            let Answer { question, masked, confidence, .. } = asked.clone();
            let stands_alone = asked.stands_alone && filters.is_empty();
            return Answer {
                question,
                masked,
                confidence,
                stands_alone,
                ..self.filtered(&asked, filters).await
            };
        }
        let choices = self.plan(asked.language, |planner| {
            let narrowed = |choice: &Choice| {
                let Narrowed { request, unreached } = planner.narrowed(choice.request()?, filters);
                let wording = Wording::new(planner.model, self.today, asked.language);
                let candidate = Candidate::new(request, wording, asked.language).ok()?;
                unreached.is_empty().then(|| Choice::Reading(candidate.into()))
            };
            asked.choices.iter().filter_map(narrowed).collect()
        });
        Answer { choices, ..asked }
    }
}

/// SQL that reads one table reads its filtered rows instead. Of several, no one is known to lead.
fn narrowed_sql(
    answer: &Answer,
    rows: &ResultSet,
    filters: &Filters,
    planner: Planner,
) -> Option<(String, Vec<Filter>)> {
    let tables = Vec::from_iter(asktab_sql::tables_read(&rows.sql).ok()?);
    let ([table], None, []) = (&tables[..], &answer.analysis, &answer.citations[..]) else {
        return None;
    };
    let all = Select::of([Expr::Row(Vec::new())]).on_table(table).into();
    let Narrowed { request, unreached } = planner.narrowed(&all, filters);
    let kept = asktab_query::compile(&request.query, planner.model, planner.today).ok()?.sql();
    Some((asktab_sql::with_stand_ins(&rows.sql, &[(table, kept)]).ok()?, unreached))
}

impl Answer {
    /// Fewer rows might suit another kind of chart, but a tile keeps its own.
    fn drawn_like(self, whole: &Self) -> Self {
        let columns = |it: &Self| it.drawn().map(|it| it.columns.clone());
        let chart = match columns(&self) == columns(whole) {
            true => whole.chart.clone().map(|it| ChartSpec { sampled_from: None, ..it }),
            false => {
                whole.chart.as_ref().and_then(|it| self.chart_as(it.kind)).or(self.chart.clone())
            }
        };
        Self { chart, ..self }
    }
}
