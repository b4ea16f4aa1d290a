//! A finished answer as it is stored: what its card shows, and what runs it again.

use std::collections::BTreeMap;

use asktab_analyst::{Analysis, Answer, DeepStep, Features, Masked, Route, Source, Status};
use asktab_protocol::{ChartSpec, Citation, Field, Language, ResultSet, Row};
use asktab_report::Report;
use serde::{Deserialize, Serialize};

use crate::Unreadable;
use crate::version::{parse, to_json, version_of};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct SavedAnswer {
    question: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    masked: Option<Masked>,
    status: Status,
    source: Option<Source>,
    text: String,
    language: Language,
    reading: Option<String>,
    /// The request in its text form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    query: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    confidence: Option<f32>,
    notes: Vec<String>,
    warnings: Vec<String>,
    result: Option<SavedRows>,
    draft: Option<String>,
    units: Vec<Option<String>>,
    chart: Option<ChartSpec>,
    chart_rows: Option<SavedRows>,
    near_questions: Vec<String>,
    stands_alone: bool,
    millis: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    analysis: Option<Analysis>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    steps: Vec<SavedStep>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    route: Option<Route>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    citations: Vec<Citation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    report: Option<Report>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    features: Option<Features>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_job: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    step_sql: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct SavedStep {
    thought: String,
    tool: String,
    arguments: BTreeMap<String, String>,
    queries: Vec<String>,
    answer: SavedAnswer,
}

#[derive(Serialize, Deserialize)]
struct SavedRows {
    sql: String,
    row_count: u64,
    #[serde(flatten)]
    head: Grid,
}

/// Rows that all have one cell for each column.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedGrid")]
pub(crate) struct Grid {
    columns: Vec<Field>,
    rows: Vec<Row>,
}

#[derive(Deserialize)]
struct UncheckedGrid {
    columns: Vec<Field>,
    rows: Vec<Row>,
}

impl TryFrom<UncheckedGrid> for Grid {
    type Error = &'static str;

    fn try_from(UncheckedGrid { columns, rows }: UncheckedGrid) -> Result<Self, Self::Error> {
        let fits = !columns.is_empty()
            && rows.len() <= ResultSet::HEAD_ROWS
            && rows.iter().all(|row| row.len() == columns.len());
        fits.then_some(Self { columns, rows }).ok_or("its rows do not fit its columns")
    }
}

impl Grid {
    pub fn of(result: &ResultSet) -> Self {
        Self { columns: result.columns.clone(), rows: result.head.clone() }
    }

    /// No engine holds it, so any rows past these come from running `sql` again.
    pub fn into_result(self, sql: String, row_count: u64) -> ResultSet {
        let row_count = row_count.max(self.rows.len() as u64);
        ResultSet { sql, columns: self.columns, row_count, head: self.rows, ..ResultSet::default() }
    }
}

pub fn write_answer(answer: &Answer) -> String {
    to_json(VERSION, saved(answer))
}

pub fn read_answer(json: &str) -> Result<Answer, Unreadable> {
    version_of(json, VERSION)?;
    parse(json).map(restored)
}

fn saved(answer: &Answer) -> SavedAnswer {
    let step = |it: &DeepStep| {
        let DeepStep { thought, tool, arguments, queries, answer } = it.clone();
        SavedStep { thought, tool, arguments, queries, answer: saved(&answer) }
    };
    let rows = |it: &ResultSet| SavedRows {
        sql: it.sql.clone(),
        row_count: it.row_count,
        head: Grid::of(it),
    };
    SavedAnswer {
        question: answer.question.clone(),
        masked: answer.masked.clone(),
        status: answer.status,
        source: answer.source.clone(),
        text: answer.text.clone(),
        language: answer.language,
        reading: answer.reading.clone(),
        query: answer.request.as_ref().map(ToString::to_string),
        confidence: answer.confidence,
        notes: answer.notes.clone(),
        warnings: answer.warnings.clone(),
        result: answer.result.as_ref().map(rows),
        draft: answer.draft.clone(),
        units: answer.units.clone(),
        chart: answer.chart.clone(),
        chart_rows: answer.chart_rows.as_ref().map(rows),
        near_questions: answer.near_questions.clone(),
        stands_alone: answer.stands_alone,
        millis: answer.millis,
        analysis: answer.analysis.clone(),
        steps: answer.steps.iter().map(step).collect(),
        route: answer.route.clone(),
        citations: answer.citations.clone(),
        report: answer.report.clone(),
        features: answer.features.clone(),
        is_job: answer.is_job,
        step_sql: answer.step_sql.clone(),
    }
}

fn restored(saved: SavedAnswer) -> Answer {
    let step = |SavedStep { thought, tool, arguments, queries, answer }| DeepStep {
        thought,
        tool,
        arguments,
        queries,
        answer: restored(answer),
    };
    let rows = |it: SavedRows| it.head.into_result(it.sql, it.row_count);
    Answer {
        question: saved.question,
        masked: saved.masked,
        status: saved.status,
        source: saved.source,
        text: saved.text,
        language: saved.language,
        reading: saved.reading,
        // Its SQL still runs, should a later version have written what this one cannot read.
        request: saved.query.and_then(|it| it.parse().ok()),
        confidence: saved.confidence,
        notes: saved.notes,
        warnings: saved.warnings,
        result: saved.result.map(rows),
        draft: saved.draft,
        units: saved.units,
        chart: saved.chart,
        chart_rows: saved.chart_rows.map(rows),
        near_questions: saved.near_questions,
        stands_alone: saved.stands_alone,
        millis: saved.millis,
        analysis: saved.analysis,
        steps: saved.steps.into_iter().map(step).collect(),
        route: saved.route,
        citations: saved.citations,
        report: saved.report,
        features: saved.features,
        is_job: saved.is_job,
        step_sql: saved.step_sql,
        ..Answer::default()
    }
}
