//! Runs a request, whoever made it: a person in the query language, or a reader of questions.

mod charts;
mod conversion;

use asktab_llm::Transport;
use asktab_protocol::{Catalog, Failure, Language};
use asktab_query::{Diagnostic, Note, Query, Request, Task};
use asktab_resolver::dated_model;
use asktab_semantic::SemanticModel;
use asktab_wording::{Wording, diagnostic, note};
use chrono::Datelike;

use crate::trace::Trace;
use crate::voice::Voice;
use crate::{Analyst, Answer, Database, Source, Status, TableWords};

/// What the queries of one request are compiled against and worded in.
pub(crate) struct Setting<'a> {
    pub model: SemanticModel,
    pub language: Language,
    pub trace: &'a Trace<'a>,
}

/// Why a request ends with no rows.
pub(crate) enum Halt {
    Failed(Failure),
    Unfit(Diagnostic),
    /// With the reason, in the person's language.
    Declined(String),
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<Diagnostic> for Halt {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Unfit(diagnostic)
    }
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// Runs a request in its text form. The answer's reading is its standard spelling.
    pub async fn run_query(&self, text: &str, language: Language) -> Answer {
        let trace = Trace::start(self.clock, self.on_progress);
        let outcome = match text.parse::<Request>() {
            Ok(request) => self.run_request(&request, language, &trace).await,
            Err(it) => Ok(Answer::saying(Status::Error, diagnostic(&it, language))),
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
        let setting = Setting { model: dated_model(catalog, self.today.year()), language, trace };
        let declined = |text| Answer::saying(Status::Declined, text);
        let answer = match Box::pin(self.dispatch(request, &setting)).await {
            Ok(answer) => Answer { request: Some(request.clone()), ..answer },
            Err(Halt::Failed(failure)) => return Err(failure),
            Err(Halt::Unfit(it)) => declined(diagnostic(&it, language)),
            Err(Halt::Declined(reason)) => declined(reason),
        };
        let sql = answer.result.as_ref().map(|it| it.sql.clone()).unwrap_or_default();
        Ok(Answer {
            source: Some(Source::Resolver),
            language,
            ..self.with_unread_rules(answer, &sql)
        })
    }

    async fn dispatch(&self, request: &Request, setting: &Setting<'_>) -> Result<Answer, Halt> {
        let Request { task, query } = request;
        self.check_rates(query, setting).await?;
        match task {
            Task::Answer => self.answer_with_chart(query, None, setting).await,
            Task::Chart(kind) => self.answer_with_chart(query, Some(*kind), setting).await,
            _ => Err(Halt::Declined(asktab_resolver::say(setting.language, "unclear", &[]))),
        }
    }

    /// The query's rows, with their sentence, units and notes.
    pub(crate) async fn tabulate(
        &self,
        query: &Query,
        setting: &Setting<'_>,
    ) -> Result<Answer, Halt> {
        let language = setting.language;
        let wording = Wording::new(&setting.model, self.today, language);
        let compiled = wording.compile(query)?;
        let mut answer = self.run_written(&compiled.sql(), language, setting.trace).await?;
        if let Some(result) = &answer.result {
            answer.text = wording.sentence(query, &compiled, result);
        }
        let (cautions, notes): (Vec<_>, Vec<_>) =
            compiled.notes.iter().partition(|it| it.is_caution());
        let worded = |all: Vec<&Note>| all.into_iter().map(|it| note(it, language)).collect();
        Ok(Answer {
            reading: Some(wording.reading(&query.clone().into()).to_string()),
            notes: worded(notes),
            warnings: worded(cautions),
            units: compiled.units,
            ..answer
        })
    }

    /// Warns where SQL that the compiler did not write reads a table for which the profile says how
    /// totals are taken.
    pub(crate) fn unapplied_meaning(&self, answer: &Answer) -> Option<String> {
        let sql = &answer.result.as_ref().filter(|_| answer.source != Some(Source::Person))?.sql;
        let catalog = self.database.catalog();
        let mut read =
            catalog.tables.iter().filter(|it| sql.contains(&asktab_sql::quote_name(&it.name)));
        let table = read.find(|table| {
            self.profile.words_for(table).is_some_and(|TableWords { meaning, .. }| {
                meaning.leave_out.is_some()
                    || !meaning.levels.is_empty()
                    || !meaning.once_per.is_empty()
            })
        })?;
        Some(Voice(answer.language).tell(
            "The profile's leave_out, levels and once_per for {0} are not applied: only asktab query reads them.",
            &[&table.name],
        ))
    }
}
