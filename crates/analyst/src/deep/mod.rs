//! Deep analysis. Tools do the reasoning that can be computed, and a model, if there is one, steers.

mod analysis;
mod anomalies;
mod attribution;
mod change;
mod cubes;
mod days;
mod figure;
mod forecast;
mod grounding;
mod metric;
mod periods;
mod point;
mod query_context;
mod request;
mod split;
mod steering;
mod tools;

use std::collections::BTreeMap;

use asktab_llm::Transport;
use asktab_protocol::{Catalog, Failure, Language};
use asktab_query::Request;
use asktab_resolver::Context;
use asktab_resolver::inquiry::{Inquiry, inquire};

pub use self::analysis::{Analysis, Comparison, Segment};
pub(crate) use self::days::{Coverage, day};
pub(crate) use self::grounding::is_free_of_figures;
pub(crate) use self::metric::{Metric, kept_rows};
pub use self::point::point_analysis;
use self::query_context::Finding;
pub(crate) use self::query_context::{Outcome, QueryContext, Stop, number};
use crate::trace::Trace;
use crate::{Analyst, Answer, Database, Source, Stage, Status, follow_up, model};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Driver {
    pub segment: Segment,
    /// The drivers before it that have some of its rows.
    pub without: Vec<Segment>,
    /// Its part of the change, leaving out those rows.
    pub change: f64,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct DeepStep {
    pub thought: String,
    pub tool: String,
    pub arguments: BTreeMap<String, String>,
    /// All that it ran.
    pub queries: Vec<String>,
    /// Its result, or what went wrong.
    pub answer: Answer,
}

/// The steps so far, and what each result's columns are to a model.
#[derive(Default)]
struct Record {
    steps: Vec<DeepStep>,
    /// For each result in turn: its step, and its legend.
    results: Vec<(usize, &'static str)>,
}

impl Record {
    fn add(&mut self, step: DeepStep, legend: &'static str, on_step: &dyn Fn(&DeepStep)) {
        on_step(&step);
        self.results.extend(step.answer.result.is_some().then_some((self.steps.len(), legend)));
        self.steps.push(step);
    }

    /// A tool's first finding is its own step, and each further one a step that follows from it.
    fn add_findings(
        &mut self,
        mut call: DeepStep,
        findings: Vec<Finding>,
        on_step: &dyn Fn(&DeepStep),
    ) {
        for Finding { answer, legend, queries } in findings {
            let next = DeepStep { tool: call.tool.clone(), ..DeepStep::default() };
            self.add(
                DeepStep { answer, queries, ..std::mem::replace(&mut call, next) },
                legend,
                on_step,
            );
        }
    }
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// Runs one analysis, with no model.
    pub async fn analyse(&self, analysis: &Analysis, language: Language) -> Answer {
        let (trace, mut record) = (Trace::start(self.clock, self.on_progress), Record::default());
        let mut context =
            self.query_context(self.profile.describe(self.database.catalog()), language);
        let lead = match context.open(&analysis.subject).await {
            Ok(()) => self.follow_plan(&context, analysis, &mut record, &trace).await,
            Err(stop) => context.stopped(stop).answer,
        };
        self.close(&trace, "", Ok(Answer { steps: record.steps, ..lead }))
    }

    /// Runs a request to explain, to find anomalies or to forecast, with no model.
    pub(crate) async fn analyse_request(
        &self,
        catalog: &Catalog,
        request: &Request,
        language: Language,
        trace: &Trace<'_>,
    ) -> Answer {
        let mut record = Record::default();
        let lead = self.follow_request(catalog, request, language, &mut record, trace).await;
        Answer { steps: record.steps, ..lead }
    }

    /// The question as a request for an analysis, or why it is none that can be made.
    pub(crate) fn inquire(&self, question: &str, context: &Context) -> Option<Inquiry> {
        let Inquiry { language, understood } = inquire(question, context)?;
        let understood = understood.and_then(|it| {
            let queries = self.query_context(context.catalog.clone(), language);
            let fits = queries.reader().analysis(&it.request);
            fits.map(|_| it).map_err(|stop| queries.stopped(stop).answer.text)
        });
        Some(Inquiry { language, understood })
    }

    pub(crate) async fn inquired(&self, question: &str) -> Option<Analysis> {
        let listed = self.profile.describe(self.database.catalog());
        let catalog = self.focus(listed, question, "").await.ok()?.catalog;
        let matches = self.matches_in(&catalog, question).await.ok()?;
        let context =
            Context { catalog: &catalog, matches: &matches, today: self.today, previous: None };
        let Inquiry { language, understood } = inquire(question, &context)?;
        let queries = self.query_context(catalog, language);
        queries.reader().analysis(&understood.ok()?.request).ok().map(|it| it.0)
    }

    pub(crate) fn query_context(
        &self,
        catalog: Catalog,
        language: Language,
    ) -> QueryContext<'_, D> {
        QueryContext::new(self.database, catalog, self.today, language)
    }

    async fn follow_request(
        &self,
        catalog: &Catalog,
        request: &Request,
        language: Language,
        record: &mut Record,
        trace: &Trace<'_>,
    ) -> Answer {
        let context = self.query_context(catalog.clone(), language);
        let (analysis, assumptions) = match context.reader().analysis(request) {
            Ok(read) => read,
            Err(stop) => {
                return Answer { status: Status::Declined, ..context.stopped(stop).answer };
            }
        };
        let mut lead = self.follow_plan(&context, &analysis, record, trace).await;
        lead.notes.splice(..0, assumptions);
        Answer { request: Some(request.clone()), ..lead }
    }

    async fn follow_plan(
        &self,
        context: &QueryContext<'_, D>,
        analysis: &Analysis,
        record: &mut Record,
        trace: &Trace<'_>,
    ) -> Answer {
        let findings = trace
            .time(Stage::Analyse, context.analyse(analysis))
            .await
            .unwrap_or_else(|it| vec![context.stopped(it)]);
        let lead = Answer { source: Some(Source::Resolver), ..findings[0].answer.clone() };
        record.add_findings(tools::planned(analysis, context.language), findings, self.on_step);
        lead
    }

    pub(crate) async fn investigate(
        &self,
        question: &str,
        inquiry: Option<Inquiry>,
        history: &[&Answer],
        context: &Context<'_>,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let mut record = Record::default();
        let language = inquiry
            .as_ref()
            .map_or_else(|| asktab_resolver::language_of(question, context), |it| it.language);
        let mut lead = match inquiry.map(|it| it.understood) {
            Some(Ok(understood)) => {
                let mut lead = self
                    .follow_request(
                        context.catalog,
                        &understood.request,
                        language,
                        &mut record,
                        trace,
                    )
                    .await;
                let alone = inquire(question, &Context { previous: None, ..*context })
                    .and_then(|it| it.understood.ok());
                lead.stands_alone = alone.as_ref() == Some(&understood);
                lead.notes.splice(..0, understood.assumptions);
                Answer {
                    reading: Some(understood.reading),
                    intent: Some(understood.intent),
                    ..lead
                }
            }
            unfit => {
                let mut lead = Analyst::<D, T> { model: None, ..*self }
                    .quickly(question, None, history, context, trace)
                    .await?;
                if let Some(result) = &lead.result {
                    let arguments = BTreeMap::from([("sql".to_owned(), result.sql.clone())]);
                    let step = DeepStep {
                        tool: tools::RUN.to_owned(),
                        arguments,
                        queries: vec![result.sql.clone()],
                        answer: lead.clone(),
                        ..DeepStep::default()
                    };
                    record.add(
                        step,
                        "the resolver's own answer, labels first and then figures",
                        self.on_step,
                    );
                } else if let Some(Err(why)) = unfit {
                    lead =
                        Answer { status: Status::Declined, text: why, choices: Vec::new(), ..lead };
                }
                lead
            }
        };
        if let Some(client) = self.model.filter(|_| lead.status != Status::Clarify) {
            let asked = model::Asked {
                question,
                asked_back: &[],
                history: &follow_up::exchanges(history),
                earlier: &follow_up::earlier(history),
                catalog: context.catalog,
                language,
            };
            lead = self.steer(client, &asked, lead, &mut record, trace).await;
        }
        Ok(Answer { steps: record.steps, language, ..lead })
    }
}
