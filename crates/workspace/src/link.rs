//! An answer in an address's fragment, which browsers send to no server.
//!
//! The fragment is `share=VERSION.LENGTH.DATA`, where the data is JSON, compressed by zlib and
//! written in URL-safe Base64. Its length tells a link that was cut off from a damaged one.

use asktab_analyst::{Analysis, Answer, MAX_QUESTION_CHARS, Recipe, Source, Status, sentence};
use asktab_protocol::{Catalog, ChartSpec, Column, Language, Need, Table};
use asktab_sql::Refusal;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};

use crate::answer::Grid;

const VERSION: u64 = 1;
const PREFIX: &str = "share=";
/// Within what every browser's address bar takes.
const MAX_CHARS: usize = 60_000;
const MAX_BYTES: usize = 1_000_000;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("This link is cut off. Ask for it again, and copy all of it.")]
    CutOff,
    #[error("This link is damaged. Ask for it again.")]
    Damaged,
    #[error("This link was made by a newer Asktab. Reload the page to update.")]
    Newer,
    #[error("This is more than a link can hold.")]
    TooLarge,
    #[error("This link's query is refused. {0}")]
    Refused(#[from] Refusal),
}

/// Everything that a link reveals.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Permalink {
    pub question: String,
    pub language: Language,
    /// The request that the SQL was compiled from, in its text form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    pub sql: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chart_sql: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chart: Option<ChartSpec>,
    /// What is done with the rows of `sql`, where they are not the answer themselves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub analysis: Option<Analysis>,
    pub needs: Vec<Need>,
    /// The sample that all of its tables are, by its file's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Findings>,
}

/// The sender's rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    rows: Grid,
    units: Vec<Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    chart_rows: Option<Grid>,
}

impl Findings {
    /// A part of a result would pass for the whole, so only a complete one goes.
    pub fn of(answer: &Answer) -> Option<Self> {
        let is_whole = answer.result.iter().chain(&answer.chart_rows).all(|it| it.is_complete());
        let rows = Grid::of(answer.result.as_ref().filter(|_| is_whole)?);
        let is_thinned = answer.chart.as_ref().is_some_and(|it| it.sampled_from.is_some());
        let chart_rows = answer.chart_rows.as_ref().map(Grid::of);
        (!is_thinned).then(|| Self { rows, units: answer.units.clone(), chart_rows })
    }
}

impl Permalink {
    /// A link with no rows in it.
    pub fn new(question: &str, recipe: Recipe, catalog: &Catalog) -> Result<Self, Refusal> {
        let Recipe { language, request, mut sql, chart_sql, chart, mut analysis, .. } = recipe;
        sql = asktab_sql::check(&sql, &[], catalog)?.sql();
        // The receiver's figures may be in another currency.
        if let Some(analysis) = &mut analysis {
            analysis.subject.unit.take_if(|unit| unit != "%");
        }
        let mut needs: Vec<Need> = Vec::new();
        for sql in [&sql].into_iter().chain(&chart_sql) {
            for need in asktab_sql::check(sql, &[], catalog)?.needs() {
                match needs.iter_mut().find(|known| known.table == need.table) {
                    Some(known) => {
                        let more: Vec<_> = need
                            .columns
                            .iter()
                            .filter(|it| !known.columns.contains(it))
                            .cloned()
                            .collect();
                        known.columns.extend(more);
                    }
                    None => needs.push(need.clone()),
                }
            }
        }
        let question = question.chars().take(MAX_QUESTION_CHARS).collect();
        Ok(Self {
            question,
            language,
            query: request.map(|it| it.to_string()),
            sql,
            chart_sql,
            chart,
            analysis,
            needs,
            sample: None,
            result: None,
        })
    }

    pub fn to_fragment(&self) -> Result<String, LinkError> {
        let json = serde_json::to_vec(self).expect("a link is plain data");
        let data = URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, 9));
        let fits = json.len() <= MAX_BYTES && data.len() <= MAX_CHARS;
        fits.then(|| format!("{PREFIX}{VERSION}.{}.{data}", data.len())).ok_or(LinkError::TooLarge)
    }

    /// `None` where the fragment is no link at all. What follows the data, such as the full stop of
    /// a message, is ignored.
    pub fn from_fragment(fragment: &str) -> Option<Result<Self, LinkError>> {
        let is_stump = fragment.len() > 1 && PREFIX.starts_with(fragment);
        let rest = fragment.strip_prefix(PREFIX).or(is_stump.then_some(""))?;
        Some(unpack(rest).and_then(Self::checked))
    }

    /// Its queries must pass the guard over the columns that it says it needs, and no others.
    fn checked(mut self) -> Result<Self, LinkError> {
        if self.question.chars().count() > MAX_QUESTION_CHARS
            || self.needs.len() > asktab_sql::limits::MAX_TABLE_READS
        {
            return Err(LinkError::TooLarge);
        }
        let table = |need: &Need| {
            let columns = need.columns.iter().map(|it| Column {
                name: it.name.clone(),
                kind: it.kind,
                ..Column::default()
            });
            Table { name: need.table.clone(), columns: columns.collect(), ..Table::default() }
        };
        let catalog =
            Catalog { tables: self.needs.iter().map(table).collect(), ..Catalog::default() };
        for sql in [&mut self.sql].into_iter().chain(&mut self.chart_sql) {
            *sql = asktab_sql::check(sql, &[], &catalog)?.sql();
        }
        Ok(self)
    }

    /// What the sender saw, as far as the link holds it.
    pub fn senders_answer(&self) -> Option<Answer> {
        let Findings { rows, units, chart_rows } = self.result.clone()?;
        let result = rows.into_result(self.sql.clone(), 0);
        Some(Answer {
            status: Status::Answered,
            source: Some(Source::Link),
            text: self.analysis.as_ref().map_or_else(
                || sentence(&result, self.chart.as_ref(), self.language),
                |_| String::new(),
            ),
            language: self.language,
            result: Some(result),
            units,
            chart: self.chart.clone(),
            chart_rows: chart_rows
                .map(|rows| rows.into_result(self.chart_sql.clone().unwrap_or_default(), 0)),
            ..Answer::default()
        })
    }
}

fn unpack(text: &str) -> Result<Permalink, LinkError> {
    let number = |digits: &str| digits.parse::<u64>().map_err(|_| LinkError::Damaged);
    let (version, rest) = text.split_once('.').ok_or(LinkError::CutOff)?;
    if number(version)? != VERSION {
        return Err(LinkError::Newer);
    }
    let (length, rest) = rest.split_once('.').ok_or(LinkError::CutOff)?;
    let length =
        Some(number(length)?).filter(|it| *it <= MAX_CHARS as u64).ok_or(LinkError::TooLarge)?;
    let data = rest.as_bytes().get(..length as usize).ok_or(LinkError::CutOff)?;
    let packed = URL_SAFE_NO_PAD.decode(data).map_err(|_| LinkError::Damaged)?;
    let json =
        decompress_to_vec_zlib_with_limit(&packed, MAX_BYTES).map_err(|error| {
            match error.status {
                TINFLStatus::HasMoreOutput => LinkError::TooLarge,
                _ => LinkError::Damaged,
            }
        })?;
    serde_json::from_slice(&json).map_err(|_| LinkError::Damaged)
}
