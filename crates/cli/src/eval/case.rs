//! A question set: one case on each line.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use asktab_analyst::Way;
use asktab_protocol::Row;
use serde::{Deserialize, Deserializer};

#[derive(Deserialize)]
pub struct Case {
    pub id: String,
    #[serde(default)]
    pub lang: String,
    #[serde(default)]
    pub category: String,
    pub files: Vec<PathBuf>,
    /// The questions that come before it, such as an instruction that prepares the table.
    #[serde(default)]
    pub after: Vec<String>,
    pub question: String,
    pub sql: Option<String>,
    /// A `null` here means "decline", which differs from leaving the field out.
    #[serde(default, deserialize_with = "present")]
    rows: Option<Option<Vec<Row>>>,
    /// Whether the question asks for the rows in their order.
    #[serde(default)]
    pub ordered: bool,
    chart: Option<Chart>,
    pub route: Option<Way>,
    /// Words of the passage that must be among the first five cited.
    pub passage: Option<String>,
}

#[derive(Deserialize)]
pub struct Chart {
    pub kind: String,
    pub fields: Vec<String>,
}

pub enum Expected<'a> {
    Rows(&'a [Row]),
    Decline,
    Chart(&'a Chart),
    /// Whatever this query gives on the files as they are now.
    Query(&'a str),
    /// Only the route and the passage.
    Route,
}

fn present<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Option<Vec<Row>>>, D::Error> {
    Option::deserialize(field).map(Some)
}

impl Case {
    pub fn expected(&self) -> Result<Expected<'_>> {
        Ok(match (&self.rows, &self.chart, &self.sql) {
            (Some(Some(rows)), ..) => Expected::Rows(rows),
            (_, Some(chart), _) => Expected::Chart(chart),
            (Some(None), ..) => Expected::Decline,
            (None, None, Some(sql)) => Expected::Query(sql),
            (None, None, None) if self.route.is_some() || self.passage.is_some() => Expected::Route,
            (None, None, None) => bail!("it needs rows, sql or chart, or else route or passage"),
        })
    }
}

/// Reads the whole set first, so that a bad line costs no model requests.
pub fn read(text: &str) -> Result<Vec<Case>> {
    let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
    let cases = lines.filter(|(line, _)| !line.trim().is_empty()).map(|(line, number)| {
        let case = serde_json::from_str::<Case>(line).map_err(anyhow::Error::from);
        case.and_then(|case| case.expected().map(drop).map(|()| case))
            .context(format!("line {number}"))
    });
    let cases = cases.collect::<Result<Vec<_>>>()?;
    ensure!(!cases.is_empty(), "the set has no cases");
    Ok(cases)
}
