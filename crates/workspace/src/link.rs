//! An answer as a link.

use asktab_analyst::{Analysis, Answer, MAX_QUESTION_CHARS, Recipe, Source, Status, sentence};
use asktab_protocol::{Catalog, ChartSpec, Column, Language, Need, Table};
use asktab_sql::Refusal;
use serde::{Deserialize, Serialize};

use crate::answer::Grid;
use crate::{LinkError, fragment};

const PREFIX: &str = "share=";

/// Everything that a link reveals.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Permalink {
    pub question: String,
    pub language: Language,
    /// The request that the SQL was compiled from, in its text form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    pub sql: String,
    /// How the question was read, in plain words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reading: Option<String>,
    /// The columns that are percentages. Other units are those of the receiver's data.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub percents: Vec<bool>,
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
    #[serde(default, skip_serializing_if = "String::is_empty")]
    sentence: String,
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
        // That of an analysis or of passages tells more than the rows show.
        let is_of_rows =
            answer.request.is_some() && answer.analysis.is_none() && answer.citations.is_empty();
        let sentence = if is_of_rows { answer.text.clone() } else { String::new() };
        (!is_thinned).then(|| Self { sentence, rows, units: answer.units.clone(), chart_rows })
    }
}

impl Permalink {
    /// A link with no rows in it.
    pub fn new(question: &str, recipe: Recipe, catalog: &Catalog) -> Result<Self, Refusal> {
        let Recipe {
            language,
            request,
            mut sql,
            chart_sql,
            chart,
            mut analysis,
            reading,
            units,
            ..
        } = recipe;
        let percents = Vec::from_iter(units.iter().map(|it| it.as_deref() == Some("%")));
        sql = asktab_sql::check(&sql, &[], catalog)?.sql();
        // The receiver's figures may be in another currency.
        if let Some(analysis) = &mut analysis {
            analysis.subject.unit.take_if(|unit| unit != "%");
        }
        let mut needs: Vec<Need> = Vec::new();
        for sql in [&sql].into_iter().chain(&chart_sql) {
            add_needs(&mut needs, asktab_sql::check(sql, &[], catalog)?.needs());
        }
        let question = question.chars().take(MAX_QUESTION_CHARS).collect();
        Ok(Self {
            question,
            language,
            reading: reading.filter(|_| request.is_some()),
            percents: if percents.contains(&true) { percents } else { Vec::new() },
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
        fragment::write(PREFIX, self)
    }

    /// `None` where the fragment is no such link at all.
    pub fn from_fragment(text: &str) -> Option<Result<Self, LinkError>> {
        Some(fragment::read(PREFIX, text)?.and_then(Self::checked))
    }

    /// Its queries must pass the guard over the columns that it says it needs, and no others.
    pub(crate) fn checked(mut self) -> Result<Self, LinkError> {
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
        let Findings { sentence: sent, rows, units, chart_rows } = self.result.clone()?;
        let result = rows.into_result(self.sql.clone(), 0);
        Some(Answer {
            status: Status::Answered,
            source: Some(Source::Link),
            text: match sent.is_empty() && self.analysis.is_none() {
                true => sentence(&result, self.chart.as_ref(), self.language),
                false => sent,
            },
            reading: self.reading.clone(),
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

pub(crate) fn add_needs(needs: &mut Vec<Need>, more: &[Need]) {
    for need in more {
        match needs.iter_mut().find(|known| known.table == need.table) {
            Some(known) => {
                let new = need.columns.iter().filter(|it| !known.columns.contains(it));
                known.columns.extend(Vec::from_iter(new.cloned()));
            }
            None => needs.push(need.clone()),
        }
    }
}
