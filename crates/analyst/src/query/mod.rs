//! Runs a request, whoever made it: a person in the query language, or a reader of questions.

mod charts;
mod conversion;
mod coverage;
mod jobs;

use asktab_editor::Editor;
pub(crate) use asktab_finance::Halt;
use asktab_llm::Transport;
use asktab_protocol::{Catalog, Failure, Language};
use asktab_query::{Note, Query, Request, Task};
use asktab_resolver::dated_model;
use asktab_semantic::SemanticModel;
use asktab_wording::Wording;
use chrono::Datelike;

use crate::trace::Trace;
use crate::{Analyst, Answer, Candidate, Choice, Database, Source, Status};

/// What the queries of one request are compiled against and worded in.
pub(crate) struct Setting<'a> {
    pub catalog: &'a Catalog,
    pub model: SemanticModel,
    pub language: Language,
    pub trace: &'a Trace<'a>,
}

/// The answer to a request that was halted, unless the engine failed.
pub(crate) fn declined(halt: Halt, language: Language) -> Result<Answer, Failure> {
    let reason = match halt {
        Halt::Failed(failure) => return Err(failure),
        Halt::Unfit(diagnostic) => asktab_wording::diagnostic(&diagnostic, language),
        Halt::Declined(reason) => reason,
    };
    Ok(Answer::saying(Status::Declined, reason))
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// Runs a request in its text form. The answer's reading is its standard spelling.
    pub async fn run_query(&self, text: &str, language: Language) -> Answer {
        let trace = Trace::start(self.clock, self.on_progress);
        let outcome = match text.parse::<Request>() {
            Ok(request) => self.run_request(&request, language, &trace).await,
            Err(it) => declined(it.into(), language),
        };
        let own = |answer: Answer| Answer {
            // What a reader of questions would decline is a fault in what a person wrote.
            status: if answer.status == Status::Declined { Status::Error } else { answer.status },
            source: Some(Source::Person),
            reading: answer.request.as_ref().map(Request::to_string),
            language,
            ..answer
        };
        self.close(&trace, "", outcome.map(own))
    }

    /// Runs a request that the person put together from its parts.
    pub async fn run_built(&self, request: &Request, language: Language) -> Answer {
        let trace = Trace::start(self.clock, self.on_progress);
        let outcome = self.run_request(request, language, &trace).await;
        self.close(&trace, "", outcome.map(|it| it.read_with(Vec::new(), 1.0)))
    }

    /// A request that does not fit the tables is declined, with the reason.
    pub(crate) async fn run_request(
        &self,
        request: &Request,
        language: Language,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let listed = self.profile.describe(self.database.catalog());
        let table = request.query.table.as_deref().map(asktab_sql::quote_name).unwrap_or_default();
        let focus = self.focus(listed, &request.query.to_string(), &table).await?;
        let answer = self.run_request_on(&focus.catalog, request, language, trace).await?;
        Ok(focus.explain(answer))
    }

    /// The same, where the tables have been chosen already.
    pub(crate) async fn run_request_on(
        &self,
        catalog: &Catalog,
        request: &Request,
        language: Language,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let setting = self.setting(catalog, language, trace);
        let mut answer = match Box::pin(self.dispatch(request, &setting)).await {
            Ok(answer) => Answer { request: Some(request.clone()), ..answer },
            Err(halt) => declined(halt, language)?,
        };
        let editor =
            Editor { catalog, model: &setting.model, today: self.today, language, request };
        let earlier = editor
            .counted_from_end()
            .and_then(|it| Candidate::new(it, self.wording(&setting), language).ok());
        answer.choices.extend(earlier.map(|it| Choice::Reading(it.into())));
        let sql = answer.result.as_ref().map(|it| it.sql.clone()).unwrap_or_default();
        Ok(Answer {
            source: Some(Source::Resolver),
            language,
            ..self.with_unread_rules(answer, &sql)
        })
    }

    pub(crate) fn setting<'s>(
        &self,
        catalog: &'s Catalog,
        language: Language,
        trace: &'s Trace<'s>,
    ) -> Setting<'s> {
        Setting { catalog, model: dated_model(catalog, self.today.year()), language, trace }
    }

    fn wording<'s>(&self, setting: &'s Setting) -> Wording<'s> {
        Wording::new(&setting.model, self.today, setting.language)
    }

    async fn dispatch(&self, request: &Request, setting: &Setting<'_>) -> Result<Answer, Halt> {
        let (query, finance) = (&request.query, self.finance(setting));
        let Setting { catalog, language, trace, .. } = *setting;
        self.check_rates(query, setting).await?;
        let step = match request.task {
            Task::Answer | Task::Chart(_) => return self.answer(request, setting).await,
            Task::Variance => return self.variance(query, setting).await,
            Task::Reconcile => return self.reconcile(query, setting).await,
            Task::Abc => return self.work_out(finance.abc(query)?, setting).await,
            Task::LikeForLike => {
                return self.work_out(finance.like_for_like(query)?, setting).await;
            }
            Task::Cohorts => return self.work_out(finance.cohorts(query)?, setting).await,
            Task::Predictors => return self.predictors(query, setting).await,
            Task::Explain(_) | Task::Anomalies | Task::Forecast => {
                return Ok(self.analyse_request(catalog, request, language, trace).await);
            }
            Task::Search => return self.search_request(query, catalog, setting).await,
            Task::AddColumn => finance.add_column(query)?,
            Task::Deduplicate => finance.deduplicate(query)?,
            Task::MergeSpellings => finance.merge_spellings(query)?,
        };
        Ok(self.add_step(step, language, trace).await?)
    }

    async fn answer(&self, request: &Request, setting: &Setting<'_>) -> Result<Answer, Halt> {
        let wish = if let Task::Chart(kind) = request.task { Some(kind) } else { None };
        let mut answer = self.answer_with_chart(&request.query, wish, setting).await?;
        answer.reading = Some(self.wording(setting).reading(request).to_string());
        match coverage::shortfall(&request.query, setting, self.today) {
            Some(it) if it.is_compared => answer.warnings.push(it.text),
            shortfall => answer.notes.extend(shortfall.map(|it| it.text)),
        }
        Ok(answer)
    }

    /// The query's rows, with their sentence, units and notes.
    pub(crate) async fn tabulate(
        &self,
        query: &Query,
        setting: &Setting<'_>,
    ) -> Result<Answer, Halt> {
        let (wording, language) = (self.wording(setting), setting.language);
        let compiled = wording.compile(query)?;
        let mut answer = self.run_written(&compiled.sql(), language, setting.trace).await?;
        if let Some(result) = &answer.result {
            answer.text = wording.sentence(query, &compiled, result);
        }
        let (cautions, notes): (Vec<_>, Vec<_>) =
            compiled.notes.iter().partition(|it| it.is_caution());
        let worded = |all: Vec<&Note>| {
            all.into_iter().map(|it| asktab_wording::note(it, language)).collect()
        };
        Ok(Answer {
            notes: worded(notes),
            warnings: worded(cautions),
            units: compiled.units,
            ..answer
        })
    }
}
