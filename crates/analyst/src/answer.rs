//! What comes back for a question.

use asktab_llm::{Exchange, Masked};
use asktab_protocol::{ChartKind, ChartSpec, Citation, Language, ResultSet};
use asktab_query::Request;
use asktab_report::Report;
use asktab_resolver::Intent;
use serde::{Deserialize, Serialize};

use crate::{Analysis, Candidate, DeepStep, Driver, Features, Route, Step};

const LEAST_GUESS: f32 = 0.02;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Answered,
    /// The text is a question back.
    Clarify,
    Declined,
    #[default]
    Error,
}

/// Who wrote the SQL.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Resolver,
    Model(String),
    Person,
    /// The chart editor.
    Editor,
    /// Whoever sent a link.
    Link,
}

/// One way to settle a question back.
#[derive(Debug, Clone, PartialEq)]
pub enum Choice {
    Reading(Box<Candidate>),
    /// A query that filters by `value`, in place of one that no row has.
    Value {
        value: String,
        sql: String,
    },
}

impl Choice {
    pub fn request(&self) -> Option<&Request> {
        match self {
            Self::Reading(candidate) => Some(&candidate.request),
            Self::Value { .. } => None,
        }
    }

    pub fn label(&self) -> &str {
        match self {
            Self::Reading(candidate) => &candidate.label,
            Self::Value { value, .. } => value,
        }
    }

    pub fn sql(&self) -> &str {
        match self {
            Self::Reading(candidate) => &candidate.sql,
            Self::Value { sql, .. } => sql,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Answer {
    pub question: String,
    /// Which of the question's words may be cells, by the tables as they were when it was asked.
    pub masked: Option<Masked>,
    pub status: Status,
    pub source: Option<Source>,
    pub text: String,
    pub language: Language,
    /// How the question was read, in plain words.
    pub reading: Option<String>,
    /// What was run, where that was no SQL of a model's or a person's.
    pub request: Option<Request>,
    /// From 0 to 1: how likely it is that `request` is what the question asks.
    pub confidence: Option<f32>,
    /// What was assumed.
    pub notes: Vec<String>,
    /// Reasons to doubt the figures.
    pub warnings: Vec<String>,
    pub result: Option<ResultSet>,
    /// The person's own SQL, where it failed.
    pub draft: Option<String>,
    /// The unit of each of the result's columns, where known.
    pub units: Vec<Option<String>>,
    pub chart: Option<ChartSpec>,
    /// What the chart draws in place of the result, such as a leader with its runners-up.
    pub chart_rows: Option<ResultSet>,
    /// What the chart editor made it from, to open there again.
    pub design: Option<asktab_chart::Design>,
    /// What computed it, where that was a deep analysis.
    pub analysis: Option<Analysis>,
    /// For a "why": the segments that stand out, strongest first.
    pub drivers: Option<Vec<Driver>>,
    pub steps: Vec<DeepStep>,
    /// Only where there are texts beside the tables.
    pub route: Option<Route>,
    pub citations: Vec<Citation>,
    pub report: Option<Report>,
    pub features: Option<Features>,
    /// Whether it is a month-end job, whose SQL is written afresh for each month's files.
    pub is_job: bool,
    /// What the table was changed by, where the question was an instruction.
    pub step_sql: Option<String>,
    /// Whether a deep analysis would suit the question better.
    pub offers_deep: bool,
    pub choices: Vec<Choice>,
    /// For a declined question: others like it that the resolver can answer.
    pub near_questions: Vec<String>,
    /// Where it was not answered: the words that mean nothing in the tables.
    pub unknown_words: Vec<String>,
    /// What the question said that a word means, for the profile to [learn](crate::Profile::learn).
    pub definition: Option<asktab_editor::Definition>,
    /// What a follow-up builds on, where the resolver answered.
    pub intent: Option<Intent>,
    /// Whether the question means the same with no conversation before it.
    pub stands_alone: bool,
    pub trace: Vec<Step>,
    pub millis: f64,
}

impl Answer {
    pub fn saying(status: Status, text: impl Into<String>) -> Self {
        Self { status, text: text.into(), ..Self::default() }
    }

    pub(crate) fn showing(result: ResultSet, chart: Option<ChartKind>, language: Language) -> Self {
        Self {
            status: Status::Answered,
            text: asktab_resolver::describe_result(&result, language),
            language,
            chart: asktab_chart::choose(&result, chart),
            result: Some(result),
            ..Self::default()
        }
    }

    /// The compiler's, among its notes or its warnings.
    pub(crate) fn add_notes(&mut self, notes: &[asktab_query::Note]) {
        for note in notes {
            let list = if note.is_caution() { &mut self.warnings } else { &mut self.notes };
            list.push(asktab_wording::note(note, self.language));
        }
    }

    pub(crate) fn can_be_followed(&self) -> bool {
        self.status == Status::Answered && self.definition.is_none()
    }

    /// The rows that the chart is drawn from.
    pub fn drawn(&self) -> Option<&ResultSet> {
        self.chart_rows.as_ref().or(self.result.as_ref())
    }

    /// The chart as another kind. Rows that were picked or totalled for one kind are unfit for any other.
    pub fn chart_as(&self, kind: ChartKind) -> Option<ChartSpec> {
        match &self.chart {
            Some(own) if own.kind == kind => Some(own.clone()),
            Some(own)
                if own.sampled_from.is_some() || own.marks.is_some() || self.analysis.is_some() =>
            {
                None
            }
            Some(own)
                if matches!(own.kind, ChartKind::Waterfall | ChartKind::Pivot | ChartKind::Box) =>
            {
                None
            }
            _ => asktab_chart::choose(self.drawn()?, Some(kind)).filter(|chart| chart.kind == kind),
        }
    }

    pub(crate) fn redrawn(&self, kind: ChartKind) -> Self {
        let chart = self.chart_as(kind);
        let mut answer = Self { stands_alone: false, ..self.clone() };
        match chart {
            Some(chart) => answer.chart = Some(chart),
            None => answer.notes.push("These rows do not fit that kind of chart.".to_owned()),
        }
        answer
    }

    /// A stranger's words in a link never reach a model, and an analysis or an answer with passages
    /// is more than its query.
    pub fn exchange(&self) -> Option<Exchange> {
        if self.source == Some(Source::Link)
            || self.analysis.is_some()
            || self.features.is_some()
            || self.step_sql.is_some()
            || !self.citations.is_empty()
        {
            return None;
        }
        let (question, masked) = (self.question.clone(), self.masked.clone());
        Some(Exchange { question, sql: self.result.as_ref()?.sql.clone(), masked })
    }

    /// How many times a model was asked for a query.
    pub fn attempts(&self) -> usize {
        self.trace.iter().filter(|step| step.stage.asks_model()).count()
    }

    /// What the trained parser weighed, the likeliest first.
    pub fn readings(&self) -> Vec<crate::Weighed> {
        let step = self.trace.iter().find(|step| step.stage == crate::Stage::Weigh);
        step.and_then(|it| serde_json::from_str(&it.detail).ok()).unwrap_or_default()
    }

    /// The other requests that it thought possible.
    pub fn guesses(&self) -> Vec<Request> {
        let likely = self.readings().into_iter().filter(|it| it.confidence >= LEAST_GUESS);
        let requests = likely.filter_map(|it| it.request.parse().ok());
        requests.filter(|it| Some(it) != self.request.as_ref()).collect()
    }

    /// The trace as JSON Lines.
    pub fn trace_lines(&self) -> String {
        let lines = self.trace.iter().filter_map(|step| serde_json::to_string(step).ok());
        lines.map(|line| line + "\n").collect()
    }
}
