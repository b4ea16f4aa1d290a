//! The record of how an answer came about.

use std::cell::RefCell;

use asktab_protocol::Failure;
use serde::Serialize;

use crate::{Answer, Status};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Match,
    Resolve,
    Parse,
    Weigh,
    Disclose,
    Write,
    Repair,
    Restart,
    SelfCheck,
    Run,
    Check,
    Vote,
    Analyse,
    Steer,
    Route,
    Search,
    Word,
    Learn,
}

impl Stage {
    pub fn asks_model(self) -> bool {
        matches!(self, Self::Write | Self::Repair | Self::Restart | Self::SelfCheck | Self::Steer)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Match => "Finding values",
            Self::Resolve | Self::Parse => "Reading the question",
            Self::Weigh => "Weighing the readings",
            Self::Disclose => "Preparing the prompt",
            Self::Write => "Asking the model",
            Self::Repair => "Asking for a correction",
            Self::Restart => "Asking afresh",
            Self::SelfCheck => "Having the model check itself",
            Self::Run => "Running the query",
            Self::Check => "Checking the query",
            Self::Vote => "Comparing results",
            Self::Analyse => "Analysing",
            Self::Route => "Asking the model where to look",
            Self::Search => "Searching the texts",
            Self::Word => "Asking the model for the words",
            Self::Learn => "Searching for features",
            Self::Steer => "Asking the model for the next step",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Step {
    pub stage: Stage,
    /// How many replies the model had given by the end of this step.
    pub attempt: usize,
    pub started_ms: f64,
    pub millis: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_tokens: Option<u64>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
}

pub(crate) struct Trace<'a> {
    clock: &'a dyn Fn() -> f64,
    pub on_progress: &'a dyn Fn(Stage, &str),
    /// What is being answered, if it is a question.
    pub question: &'a str,
    started: f64,
    steps: RefCell<Vec<Step>>,
}

impl<'a> Trace<'a> {
    pub fn start(clock: &'a dyn Fn() -> f64, on_progress: &'a dyn Fn(Stage, &str)) -> Self {
        Self { clock, on_progress, question: "", started: clock(), steps: RefCell::default() }
    }

    pub fn of_question(self, question: &'a str) -> Self {
        Self { question, ..self }
    }

    pub fn elapsed(&self) -> f64 {
        ((self.clock)() - self.started).round()
    }

    pub async fn time<T>(&self, stage: Stage, work: impl Future<Output = T>) -> T {
        (self.on_progress)(stage, "");
        let started_ms = self.elapsed();
        let outcome = work.await;
        let mut steps = self.steps.borrow_mut();
        let earlier = steps.last().map_or(0, |step| step.attempt);
        steps.push(Step {
            stage,
            attempt: earlier + usize::from(stage.asks_model()),
            started_ms,
            millis: self.elapsed() - started_ms,
            prompt_tokens: None,
            reply_tokens: None,
            detail: String::new(),
        });
        outcome
    }

    /// Adds to the step that has just ended.
    pub fn amend(&self, change: impl FnOnce(&mut Step)) {
        self.steps.borrow_mut().last_mut().map(change);
    }

    pub fn note(&self, detail: impl Into<String>) {
        self.amend(|step| step.detail = detail.into());
    }

    pub fn close(&self, question: &str, outcome: Result<Answer, Failure>) -> Answer {
        let answer =
            outcome.unwrap_or_else(|failure| Answer::saying(Status::Error, failure.message));
        let (question, trace) = (question.to_owned(), self.steps.take());
        Answer { question, trace, millis: self.elapsed(), ..answer }
    }
}
