//! The flows from a question to an answer, written once for the page and the terminal.

mod answer;
mod assistant;
mod binding;
mod candidates;
mod charts;
mod database;
mod deep;
mod doubts;
mod drill;
mod facts;
mod features;
mod focus;
mod follow_up;
mod grid;
mod left_out;
mod links;
mod masking;
mod meaning;
mod model;
mod parsing;
mod prices;
mod profile;
mod proposals;
mod query;
mod quick;
mod repeat;
mod report;
mod rules;
mod second_opinion;
mod stated;
mod steps;
mod tables;
mod teaching;
mod texts;
mod tiles;
mod trace;
mod voice;
mod vote;

pub use asktab_llm::Masked;
use asktab_llm::{Client, Transport};
use asktab_protocol::{Catalog, Failure, Language, Query, ValueMatch};
use asktab_resolver::closing::Closing;
use asktab_resolver::inquiry::Inquiry;
pub use asktab_resolver::language_of_headers;
use asktab_resolver::{Context, Resolution, resolve};
use chrono::NaiveDate;

pub use crate::answer::{Answer, Choice, Source, Status};
pub use crate::assistant::Assisted;
pub use crate::candidates::Candidate;
pub use crate::charts::sentence;
pub use crate::database::Database;
pub use crate::deep::{Analysis, DeepStep, Driver, Segment, point_analysis};
pub use crate::drill::rows_behind;
pub use crate::features::{AsOf, Auc, Feature, FeatureSearch, Features, Verdict};
pub use crate::focus::MOST_TABLES;
pub use crate::grid::{Grid, GridSource, GridView, Totals};
pub use crate::links::with_column;
pub use crate::meaning::{Finding, findings};
pub use crate::parsing::{Parser, Weighed};
pub use crate::profile::{ColumnWords, MeasureWords, Profile, TableWords};
pub use crate::repeat::Recipe;
pub use crate::report::board_report;
pub use crate::steps::{describe_step, typed_step};
pub use crate::texts::{Descriptions, Route, Way, cited_place, descriptions};
pub use crate::tiles::Course;
use crate::trace::Trace;
pub use crate::trace::{Stage, Step};

/// A longer text is not a question, and would only slow every stage down.
pub const MAX_QUESTION_CHARS: usize = 2_000;
pub const MAX_CANDIDATES: u32 = 7;
pub const MAX_STEPS: u32 = 20;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Depth {
    /// One query.
    #[default]
    Quick,
    /// Deep for why, what-changed, anything-unusual and forecast questions, and quick for the rest.
    Automatic,
    Deep,
}

/// Which helps are switched on. Each can be turned off, to measure what it adds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct Options {
    pub resolver: bool,
    pub repair: bool,
    /// How many queries the model writes at once. The result that most of them give is taken.
    pub candidates: u32,
    /// `None` is on for large cloud models only: a small one spoils more answers than it mends.
    pub self_check: Option<bool>,
    pub depth: Depth,
    /// How many replies a model gets in a deep analysis.
    pub steps: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            resolver: true,
            repair: true,
            candidates: 1,
            self_check: None,
            depth: Depth::Quick,
            steps: 6,
        }
    }
}

pub struct Analyst<'a, D, T> {
    pub database: &'a D,
    pub model: Option<&'a Client<T>>,
    /// Without it, only the hand-written grammar reads questions.
    pub parser: Option<&'a dyn Parser>,
    pub profile: &'a Profile,
    pub options: Options,
    pub today: NaiveDate,
    /// Milliseconds since any fixed moment.
    pub clock: &'a dyn Fn() -> f64,
    /// Told what is being done, with the model's reply so far.
    pub on_progress: &'a dyn Fn(Stage, &str),
    /// Told each step of a deep analysis as it ends.
    pub on_step: &'a dyn Fn(&DeepStep),
    /// Whether the person wants a search for features to end with the best so far.
    pub is_stopped: &'a dyn Fn() -> bool,
}

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// Answers a question that follows `history`, the earlier answers from oldest to newest.
    pub async fn ask(&self, question: &str, history: &[&Answer]) -> Answer {
        let question = question.trim();
        let trace = Trace::start(self.clock, self.on_progress).of_question(question);
        let answer = self.close(&trace, question, self.understand(question, history, &trace).await);
        match self.chosen_before(&answer) {
            Some(choice) => Box::pin(self.choose(&answer, choice)).await,
            None => answer,
        }
    }

    /// Runs the person's own SQL.
    pub async fn run_sql(&self, sql: &str, language: Language) -> Answer {
        let trace = Trace::start(self.clock, self.on_progress);
        self.close(&trace, "", Ok(self.run_own(sql, language, &trace).await))
    }

    /// SQL that fails is kept, for the person to mend.
    async fn run_own(&self, sql: &str, language: Language, trace: &Trace<'_>) -> Answer {
        let failed = |failure: Failure| Answer {
            draft: Some(sql.to_owned()),
            ..Answer::saying(Status::Error, failure.message)
        };
        let answer = self.run_written(sql, language, trace).await.unwrap_or_else(failed);
        Answer { source: Some(Source::Person), ..answer }
    }

    /// Follows one of the choices that an answer offered.
    pub async fn choose(&self, asked: &Answer, choice: &Choice) -> Answer {
        let trace = Trace::start(self.clock, self.on_progress).of_question(&asked.question);
        let outcome = match choice {
            Choice::Reading(it) => self.run_candidate(it, asked.language, &trace).await,
            Choice::Value { sql, .. } => self.run_corrected(sql, asked, &trace).await,
        };
        let answer = self.close(&trace, &asked.question, outcome);
        let source = answer.source.clone().or(asked.source.clone());
        Answer { source, masked: asked.masked.clone(), ..answer }
    }

    fn close(&self, trace: &Trace, question: &str, outcome: Result<Answer, Failure>) -> Answer {
        let mut answer = trace.close(question, outcome);
        for warning in self.cautions(&answer).unwrap_or_default() {
            if !answer.warnings.contains(&warning) {
                answer.warnings.push(warning);
            }
        }
        left_out::unless_uncalculated(answer, &self.database.catalog())
    }

    /// What the tree of the answer's SQL shows: cells that could not be read, and rules that it breaks.
    fn cautions(&self, answer: &Answer) -> Option<Vec<String>> {
        let catalog = self.profile.describe(self.database.catalog());
        let shape =
            asktab_sql::check(&answer.result.as_ref()?.sql, &[], &catalog).ok()?.shape(&catalog);
        let mut cautions = left_out::warnings(&shape.used, &catalog, answer.language);
        let is_compiled = answer.source == Some(Source::Resolver)
            || answer.request.is_some()
            || answer.analysis.is_some()
            || answer.design.is_some();
        if !is_compiled && !shape.aggregated.is_empty() {
            let model = asktab_resolver::semantic_model(&catalog);
            cautions.extend(rules::broken(&shape, &model, voice::Voice(answer.language)));
        }
        Some(cautions)
    }

    async fn understand(
        &self,
        question: &str,
        history: &[&Answer],
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let catalog = self.profile.describe(self.database.catalog());
        if let Some(problem) = unfit(question, &catalog) {
            return Ok(Answer::saying(Status::Error, problem));
        }
        let is_query =
            question.get(..4).is_some_and(|it| ["sele", "with"].contains(&&*it.to_lowercase()));
        let verdict = is_query.then(|| asktab_sql::check(question, &[], &catalog).map(drop));
        if verdict == Some(Ok(())) {
            return Ok(self.run_own(question, Language::default(), trace).await);
        }
        let last = history.iter().rfind(|answer| answer.can_be_followed());
        if let Some((last, kind)) = last.zip(asktab_resolver::chart_follow_up(question)) {
            return Ok(last.redrawn(kind));
        }
        let earlier = last.and_then(|it| it.result.as_ref()).map_or("", |it| &it.sql);
        let focus = self.focus(catalog, question, earlier).await?;
        if focus.catalog.names().next().is_none() {
            return Ok(focus.explain(Answer::saying(Status::Error, "No table could be read.")));
        }
        let matches = trace.time(Stage::Match, self.matches_in(&focus.catalog, question)).await?;
        // Before the answer, which may be a step that changes the table.
        let in_passing = self.mask_in_passing(question, history, &focus.catalog).await?;
        let mut answer =
            self.read(question, verdict, history, &focus.catalog, &matches, trace).await?;
        answer.masked = answer.masked.filter(|it| it.text() == question).or(Some(in_passing));
        Ok(focus.explain(answer))
    }

    async fn read(
        &self,
        question: &str,
        verdict: Option<Result<(), asktab_sql::Refusal>>,
        history: &[&Answer],
        catalog: &Catalog,
        matches: &[ValueMatch],
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let last = history.iter().rfind(|answer| answer.can_be_followed());
        let previous = last.and_then(|answer| answer.intent.as_ref());
        let context = Context { catalog, matches, today: self.today, previous };
        if let Some(answer) =
            self.define(question, &context).or_else(|| stated::quoted(question, &context))
        {
            return Ok(answer);
        }
        if let Some((language, target)) =
            asktab_resolver::predicted(question, &context).filter(|_| self.options.resolver)
        {
            let wanted = FeatureSearch::new(&target.table, &target.column);
            return Box::pin(self.find_features(&wanted, language, true, trace)).await;
        }
        // A sheet's table of months repeats its labels, which would make plain questions ambiguous.
        let mut sheets = catalog.clone();
        catalog
            .tables
            .iter()
            .filter(|it| it.months_of.is_some())
            .for_each(|it| sheets.remove(&it.name));
        let on_sheets = Context { catalog: &sheets, ..context };
        let is_plain = || match resolve(question, &on_sheets) {
            Resolution::Understood(plan) => self.candidates(vec![plan], &sheets).is_ok(),
            _ => false,
        };
        let job = self
            .options
            .resolver
            .then(|| asktab_resolver::closing::read(question, &context))
            .flatten();
        let refusal = match job.filter(|it| !it.yields || !is_plain()).map(|it| it.read) {
            Some(Ok(Closing::Step { table, step, language })) => {
                let step = typed_step(step, &table, catalog);
                return Box::pin(self.add_step((table, step), language, trace)).await;
            }
            Some(Ok(Closing::Job(job))) => {
                return Box::pin(self.run_job(*job, catalog, trace)).await;
            }
            read => read.and_then(Result::err),
        };
        let context = if sheets.tables.len() < catalog.tables.len() && is_plain() {
            on_sheets
        } else {
            context
        };
        let mut answer = match asktab_resolver::texts::has_texts(catalog) {
            true => self.with_texts(question, verdict, history, &context, trace).await?,
            false => self.with_sql(question, verdict, history, &context, trace).await?,
        };
        if let Some(text) = refusal.filter(|_| {
            answer.status == Status::Declined
                && self.model.is_none()
                && !answer.offers_deep
                && answer.steps.is_empty()
        }) {
            answer.text = text;
        }
        Ok(answer)
    }

    async fn with_sql(
        &self,
        question: &str,
        verdict: Option<Result<(), asktab_sql::Refusal>>,
        history: &[&Answer],
        context: &Context<'_>,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let context = *context;
        let inquiry = self.options.resolver.then(|| self.inquire(question, &context)).flatten();
        let fits_deep = inquiry.as_ref().is_some_and(|it| it.understood.is_ok());
        match self.options.depth {
            Depth::Deep => self.investigate(question, inquiry, history, &context, trace).await,
            // "Orders by reason" has a cue too, and is a plain question.
            Depth::Automatic
                if fits_deep && matches!(resolve(question, &context), Resolution::Declined(_)) =>
            {
                self.investigate(question, inquiry, history, &context, trace).await
            }
            _ => {
                let mut answer = self.quickly(question, verdict, history, &context, trace).await?;
                if let Some(Inquiry { language, understood }) =
                    inquiry.filter(|_| answer.status == Status::Declined && self.model.is_none())
                {
                    answer.text = understood
                        .err()
                        .unwrap_or_else(|| asktab_resolver::say(language, "deep.needs_deep", &[]));
                }
                Ok(Answer { offers_deep: fits_deep, ..answer })
            }
        }
    }

    /// A model's query with another filter value. The rest of it is as doubtful as it was.
    async fn run_corrected(
        &self,
        sql: &str,
        asked: &Answer,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let answer = self.run_written(sql, asked.language, trace).await?;
        let catalog = self.profile.describe(self.database.catalog());
        trace
            .time(Stage::Check, doubts::review(answer, &asked.question, self.database, &catalog))
            .await
    }

    async fn run_written(
        &self,
        sql: &str,
        language: Language,
        trace: &Trace<'_>,
    ) -> Result<Answer, Failure> {
        let result = trace.time(Stage::Run, self.database.run(Query::new(sql))).await?;
        Ok(Answer::showing(result, None, language))
    }
}

fn unfit(question: &str, catalog: &Catalog) -> Option<String> {
    if question.is_empty() {
        Some("The question is empty.".to_owned())
    } else if question.chars().count() > MAX_QUESTION_CHARS {
        Some(format!("The question is longer than {MAX_QUESTION_CHARS} characters."))
    } else {
        catalog
            .names()
            .next()
            .is_none()
            .then(|| "There is no table yet. Add a file first.".to_owned())
    }
}
