//! What every tool works with: guarded queries that are kept on record, and the reader's language.

use std::cell::RefCell;

use asktab_protocol::{
    Catalog, ChartKind, ChartSpec, ColumnType, Failure, Field, Language, Query, ResultSet, Row,
    Value,
};
use asktab_resolver::inquiry::columns::{BOTTOM, COUNTS, DATE, TOP};
use asktab_resolver::inquiry::{Aim, Analysis, Part, Subject};
use asktab_resolver::intent::Period;
use asktab_text::format_number;

use crate::voice::Voice;
use crate::{Answer, Database, Status};

pub(crate) struct Bench<'a, D> {
    pub database: &'a D,
    pub catalog: Catalog,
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

impl<'a, D: Database> Bench<'a, D> {
    pub fn new(database: &'a D, catalog: Catalog, language: Language) -> Self {
        Self { database, catalog, language, queries: RefCell::default() }
    }

    pub async fn analyse(&self, analysis: &Analysis) -> Outcome {
        let subject = &analysis.subject;
        let mut findings = match &analysis.aim {
            Aim::Explain(wanted) => self.explain(subject, wanted).await,
            Aim::Compare(wanted) => self.compare(subject, wanted).await,
            Aim::Anomalies { period, grain } => self.anomalies(subject, *period, *grain).await,
            Aim::Forecast { grain, reach } => self.forecast(subject, *grain, *reach).await,
        }?;
        findings[0].answer.analysis = Some(analysis.clone());
        Ok(findings)
    }

    pub async fn run(&self, query: Query) -> Result<ResultSet, Failure> {
        let result = self.database.run(query).await?;
        self.queries.borrow_mut().push(result.sql.clone());
        Ok(result)
    }

    /// With every row in its head.
    pub async fn run_whole(&self, sql: String) -> Result<ResultSet, Failure> {
        let mut result = self.run(Query::new(sql)).await?;
        let held = result.head.len() as u64;
        if !result.is_complete() {
            result
                .head
                .extend(self.database.window(result.id, held, result.row_count - held).await?);
        }
        Ok(result)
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
        Voice(self.language).number(value)
    }

    pub fn percent(&self, share: f64) -> String {
        format_number((share * 1e3).round() / 10.0, self.language) + "%"
    }

    pub fn figure(&self, subject: &Subject, value: f64) -> String {
        Voice(self.language).figure(value, subject.unit.as_deref())
    }

    pub fn size_of_change(&self, subject: &Subject, change: f64) -> String {
        match subject.unit.as_deref() {
            Some("%") => self.say("percentage_points", &[&self.number(change.abs())]),
            _ => self.figure(subject, change.abs()),
        }
    }

    pub fn signed(&self, subject: &Subject, change: f64) -> String {
        format!("{}{}", if change < 0.0 { "−" } else { "+" }, self.size_of_change(subject, change))
    }

    pub fn segment(&self, segment: &[(String, Value)]) -> String {
        let test = |(column, value): &(String, Value)| match value {
            Value::Null => format!("{column} = {}", self.word("blank_label", &[])),
            _ => format!("{column} = {value}"),
        };
        segment.iter().map(test).collect::<Vec<_>>().join(", ")
    }

    /// How many values a dimension has, where a table has a column of its name.
    pub fn variety(&self, dimension: &str) -> u64 {
        let columns = self.catalog.tables.iter().filter_map(|table| table.column(dimension));
        columns.filter_map(|it| it.stats.distinct).max().unwrap_or(30)
    }

    /// The parts of a sentence, as the language sets them in a row.
    pub fn sentences(&self, parts: impl IntoIterator<Item = String>) -> String {
        Voice(self.language).joined(parts)
    }
}

pub(crate) fn during(period: Period) -> String {
    during_on(DATE, period)
}

pub(crate) fn during_on(column: &str, period: Period) -> String {
    let ends = [(">=", period.start), ("<", period.end)].into_iter();
    let tests = ends.filter_map(|(sign, day)| Some(format!("{column} {sign} DATE '{}'", day?)));
    tests.collect::<Vec<_>>().join(" AND ")
}

/// The rows that pass the filters and `test`, as a subquery in which top and bottom can be summed.
///
/// A thing that is counted once in each `bucket` is shared out evenly among its rows there.
pub(super) fn summable(subject: &Subject, test: &str, bucket: &str) -> String {
    let parts = [(TOP, Some(subject.top)), (BOTTOM, subject.bottom)];
    let counted: Vec<&str> =
        parts.iter().filter(|it| it.1 == Some(Part::Distinct)).map(|it| it.0).collect();
    let shares: Vec<String> = counted
        .iter()
        .map(|it| format!(", 1 / count(*) OVER (PARTITION BY {it}, {bucket}) AS {it}"))
        .collect();
    let rest = if counted.is_empty() {
        "*".to_owned()
    } else {
        format!("* EXCLUDE ({})", counted.join(", "))
    };
    format!(
        "(SELECT {rest}{} FROM ({}) WHERE {COUNTS} AND ({test}))",
        shares.concat(),
        subject.rows
    )
}

/// What the top is multiplied by.
pub(super) fn scale(subject: &Subject) -> f64 {
    if subject.percent { 100.0 } else { 1.0 }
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
