//! What every tool works with: guarded queries that are kept on record, and the reader's language.

use std::cell::RefCell;

use asktab_protocol::{
    Catalog, ChartKind, ChartSpec, ColumnType, Failure, FailureKind, Field, Language, ResultSet,
    Row, Value,
};
use asktab_query::{Note, Query};
use asktab_semantic::Period;
use asktab_text::format_number;
use chrono::NaiveDate;

use super::analysis::{Aim, Analysis};
use super::metric::Metric;
use super::periods::Pair;
use super::request::Reader;
use crate::tables::{Tables, several_currencies};
use crate::voice::Voice;
use crate::{Answer, Database, Status};

pub(crate) struct QueryContext<'a, D> {
    pub database: &'a D,
    pub catalog: Catalog,
    pub tables: Tables,
    pub language: Language,
    queries: RefCell<Vec<String>>,
}

pub(crate) struct Finding {
    pub answer: Answer,
    /// What its columns are, for a model.
    pub legend: &'static str,
    pub queries: Vec<String>,
}

/// Why a tool gave nothing.
pub(crate) enum Stop {
    /// The data cannot answer it. The text is for the person, and may hold figures.
    Lacks(String),
    Failed(Failure),
    /// A model's call was wrong, in fixed words.
    Misuse(&'static str),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

pub(crate) type Outcome = Result<Vec<Finding>, Stop>;

impl<'a, D: Database> QueryContext<'a, D> {
    pub fn new(database: &'a D, catalog: Catalog, today: NaiveDate, language: Language) -> Self {
        let tables = Tables::loaded(&catalog, today, Voice(language));
        Self { database, catalog, tables, language, queries: RefCell::default() }
    }

    pub async fn analyse(&self, analysis: &Analysis) -> Outcome {
        let metric = &self.reader().metric(&analysis.subject)?;
        let mut findings = match &analysis.aim {
            Aim::Explain(wanted) => self.explain(metric, wanted).await?,
            Aim::Compare(wanted) => self.compare(metric, wanted).await?,
            Aim::Effects { base, period, goods, segment } => {
                let pair = Pair { base: *base, period: *period, is_cut: false };
                let split = self.split(metric, pair, goods.as_deref(), segment).await?;
                vec![split.ok_or_else(|| Stop::Lacks(self.word("no_rows", &[])))?]
            }
            Aim::Anomalies { period, grain } => {
                self.anomalies(metric, &self.coverage(metric).await?, *period, *grain).await?
            }
            Aim::Forecast { grain, reach } => self.forecast(metric, *grain, *reach).await?,
        };
        let lead = &mut findings[0].answer;
        lead.analysis = Some(analysis.clone());
        lead.add_notes(&metric.notes);
        Ok(findings)
    }

    /// With every row in its head.
    pub async fn run(&self, query: &Query) -> Result<ResultSet, Failure> {
        let compiled = self.tables.compile(query)?;
        // Callers read columns by their places, and rows as parts of one whole.
        if compiled.notes.contains(&Note::SplitByCurrency) {
            let table = query.table.as_deref().unwrap_or_default();
            return Err(Failure::new(
                FailureKind::Refused,
                several_currencies(table, self.voice()),
            ));
        }
        let mut result = self.run_sql(asktab_protocol::Query::new(compiled.sql())).await?;
        let held = result.head.len() as u64;
        if !result.is_complete() {
            result
                .head
                .extend(self.database.window(result.id, held, result.row_count - held).await?);
        }
        Ok(result)
    }

    pub async fn run_sql(&self, query: asktab_protocol::Query) -> Result<ResultSet, Failure> {
        let result = self.database.run(query).await?;
        self.queries.borrow_mut().push(result.sql.clone());
        Ok(result)
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader { catalog: &self.catalog, tables: &self.tables, voice: self.voice() }
    }

    pub fn voice(&self) -> Voice {
        Voice(self.language)
    }

    pub fn take_queries(&self) -> Vec<String> {
        self.queries.take()
    }

    /// Takes the queries since the last finding.
    pub fn found(&self, answer: Answer, legend: &'static str) -> Finding {
        Finding {
            answer: Answer { status: Status::Answered, language: self.language, ..answer },
            legend,
            queries: self.queries.take(),
        }
    }

    pub fn stopped(&self, stop: Stop) -> Finding {
        let answer = match stop {
            Stop::Lacks(text) => Answer::saying(Status::Declined, text),
            Stop::Failed(failure) => Answer::saying(Status::Error, failure.message),
            Stop::Misuse(problem) => Answer::saying(Status::Error, problem),
        };
        Finding {
            answer: Answer { language: self.language, ..answer },
            legend: "",
            queries: self.queries.take(),
        }
    }

    pub fn say(&self, template: &str, parts: &[&str]) -> String {
        self.word(&format!("deep.{template}"), parts)
    }

    /// A template of the resolver's main pack.
    pub fn word(&self, template: &str, parts: &[&str]) -> String {
        asktab_resolver::say(self.language, template, parts)
    }

    pub fn lacks<T>(&self, template: &str, parts: &[&str]) -> Result<T, Stop> {
        Err(Stop::Lacks(self.say(template, parts)))
    }

    pub fn period(&self, period: Period) -> String {
        asktab_resolver::name_period(period, self.language)
    }

    pub fn number(&self, value: f64) -> String {
        self.voice().number(value)
    }

    pub fn percent(&self, share: f64) -> String {
        format_number((share * 1e3).round() / 10.0, self.language) + "%"
    }

    pub fn figure(&self, metric: &Metric, value: f64) -> String {
        self.voice().figure(value, metric.unit.as_deref())
    }

    pub fn size_of_change(&self, metric: &Metric, change: f64) -> String {
        match metric.unit.as_deref() {
            Some("%") => self.say("percentage_points", &[&self.number(change.abs())]),
            _ => self.figure(metric, change.abs()),
        }
    }

    pub fn signed(&self, metric: &Metric, change: f64) -> String {
        format!("{}{}", if change < 0.0 { "−" } else { "+" }, self.size_of_change(metric, change))
    }

    pub fn segment(&self, segment: &[(String, Value)]) -> String {
        let test = |(column, value): &(String, Value)| match value {
            Value::Null => format!("{column} = {}", self.word("blank_label", &[])),
            _ => format!("{column} = {value}"),
        };
        segment.iter().map(test).collect::<Vec<_>>().join(", ")
    }

    /// The parts of a sentence, as the language sets them in a row.
    pub fn sentences(&self, parts: impl IntoIterator<Item = String>) -> String {
        self.voice().joined(parts)
    }
}

pub(crate) fn number(cell: &Value) -> f64 {
    cell.as_f64().unwrap_or(0.0)
}

pub(super) fn figure(value: f64) -> Value {
    if value.is_finite() { Value::Float(value) } else { Value::Null }
}

/// Rows that were worked out from those of `source`, whose query they keep.
pub(super) fn worked_out(
    source: &ResultSet,
    columns: Vec<(String, ColumnType)>,
    head: Vec<Row>,
) -> ResultSet {
    let mut fields: Vec<Field> = Vec::new();
    for (wanted, kind) in columns {
        fields.push(Field {
            name: asktab_protocol::table_name(&wanted, fields.iter().map(|it| it.name.as_str())),
            kind,
        });
    }
    ResultSet {
        elsewhere: None,
        id: source.id,
        sql: source.sql.clone(),
        columns: fields,
        row_count: head.len() as u64,
        head,
    }
}

/// Draws the result's first column against those at `figures`.
pub(super) fn chart(kind: ChartKind, result: &ResultSet, figures: &[usize]) -> ChartSpec {
    let name = |place: &usize| result.columns[*place].name.clone();
    ChartSpec { kind, x: name(&0), y: figures.iter().map(name).collect(), ..ChartSpec::default() }
}
