//! Runs what the grammars read from a question, or offers it as a choice.

use asktab_llm::Transport;
use asktab_protocol::{Catalog, Failure, Language};
use asktab_query::{Expr, Query, Request};
use asktab_resolver::closing::Job;
use asktab_resolver::{Intent, Plan, dated_model};
use asktab_wording::Wording;
use chrono::Datelike;

use crate::trace::Trace;
use crate::{Analyst, Answer, Choice, Database, Source, Status};

/// The share of the grammars' answers that were right, on questions that they had not been tuned on.
const GRAMMAR_CONFIDENCE: f32 = 0.9;

/// A way to read a question.
#[derive(Debug, Clone, PartialEq)]
pub struct Candidate {
    pub request: Request,
    /// The request in the person's words.
    pub label: String,
    pub sql: String,
    /// What was assumed of the question's words.
    pub notes: Vec<String>,
    /// What the grammar's follow-ups build on.
    pub intent: Option<Intent>,
}

impl Candidate {
    /// Or why the request does not fit the tables, for the person.
    pub(crate) fn new(
        request: Request,
        wording: Wording,
        language: Language,
    ) -> Result<Self, String> {
        let compiled = wording
            .compile(&request.query)
            .map_err(|it| asktab_wording::diagnostic(&it, language))?;
        let label = wording.reading(&request).to_string();
        Ok(Self { request, label, sql: compiled.sql(), notes: Vec::new(), intent: None })
    }
}

/// The names that a query reads, as it writes them.
fn names(query: &Query) -> Vec<String> {
    let select = &query.select;
    let outputs = select.items.iter().chain(&select.by).map(|it| &it.expr);
    let keys =
        select.sort.iter().map(|it| &it.expr).chain(select.cut.iter().flat_map(|it| &it.key));
    let parts =
        outputs.chain(&select.filter).chain(&select.having).chain(keys).flat_map(Expr::walk);
    parts.filter(|it| matches!(it, Expr::Name(_))).map(Expr::to_string).collect()
}

/// A label may name neither the column of a date nor the table of a column. Where two differ only in
/// that, each gets the columns that are its own.
pub(crate) fn tell_apart(candidates: &mut [Candidate]) {
    let before = candidates.to_vec();
    for candidate in candidates {
        let twins = before
            .iter()
            .filter(|it| it.label == candidate.label && it.request != candidate.request);
        let others = Vec::from_iter(twins.map(|it| names(&it.request.query)));
        let mut own = names(&candidate.request.query);
        own.retain(|name| others.iter().any(|it| !it.contains(name)));
        own.dedup();
        if !own.is_empty() {
            candidate.label = format!("{} ({})", candidate.label, own.join(", "));
        }
    }
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// Those of the plans that fit the tables, or else why the first does not.
    pub(crate) fn candidates(
        &self,
        plans: Vec<Plan>,
        catalog: &Catalog,
    ) -> Result<Vec<Candidate>, String> {
        let model = dated_model(catalog, self.today.year());
        let (mut candidates, mut refusal) = (Vec::new(), None);
        for Plan { request, intent, language, assumptions } in plans {
            match Candidate::new(request, Wording::new(&model, self.today, language), language) {
                Ok(it) => {
                    candidates.push(Candidate { notes: assumptions, intent: Some(intent), ..it })
                }
                Err(reason) => refusal = refusal.or(Some(reason)),
            }
        }
        tell_apart(&mut candidates);
        refusal.filter(|_| candidates.is_empty()).map_or(Ok(candidates), Err)
    }

    pub(crate) async fn run_candidate(
        &self,
        candidate: &Candidate,
        language: Language,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let answer = self.run_request(&candidate.request, language, trace).await?;
        // The person chose it, so it is what they meant.
        Ok(Answer { intent: candidate.intent.clone(), ..answer }
            .read_with(candidate.notes.clone(), 1.0))
    }

    pub(crate) async fn run_plan(
        &self,
        plan: Plan,
        catalog: &Catalog,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let answer = self.run_request_on(catalog, &plan.request, plan.language, trace).await?;
        Ok(Answer { intent: Some(plan.intent), ..answer }
            .read_with(plan.assumptions, GRAMMAR_CONFIDENCE))
    }

    pub(crate) async fn run_job(
        &self,
        job: Job,
        catalog: &Catalog,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let answer = self.run_request_on(catalog, &job.request, job.language, trace).await?;
        Ok(Answer { is_job: true, stands_alone: true, ..answer }
            .read_with(job.assumptions, GRAMMAR_CONFIDENCE))
    }
}

impl Answer {
    /// A question back, with readings to choose from.
    pub(crate) fn offering(candidates: Vec<Candidate>, text: String, language: Language) -> Self {
        let choices = candidates.into_iter().map(|it| Choice::Reading(it.into())).collect();
        Self {
            source: Some(Source::Resolver),
            language,
            choices,
            ..Self::saying(Status::Clarify, text)
        }
    }

    /// With what its reader assumed of the question, and how sure that was.
    pub(crate) fn read_with(mut self, assumptions: Vec<String>, confidence: f32) -> Self {
        if self.status == Status::Answered {
            self.notes.splice(..0, assumptions);
            self.confidence = Some(confidence);
        }
        self
    }
}
