//! Questions that take a deep analysis: why, what changed, what is unusual, and what comes next.
//!
//! The words that say so are taken out, and the rest is resolved as an ordinary question. So an
//! inquiry knows every measure, filter and period that those do, and declines an unknown word too.

mod aim;
mod cues;
pub(crate) mod subject;

use asktab_protocol::Language;
use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use self::cues::Cued;
pub use self::subject::Formula;
use crate::intent::{Grain, Intent, Period};
use crate::lexicon::Cue;
use crate::resolve::{opening, settle};
use crate::scan::Question;
use crate::schema::Schema;
use crate::{Clarification, Context, Plan, Resolution, wording};

/// The quoted names of a subject's own columns. Its dimensions follow them.
pub mod columns {
    pub const DATE: &str = "\"#date\"";
    /// Whether the row passes the filters. The others still show which days the data covers.
    pub const COUNTS: &str = "\"#counts\"";
    pub const TOP: &str = "\"#figure\"";
    pub const BOTTOM: &str = "\"#per\"";
    pub const REVENUE: &str = "\"#revenue\"";
    pub const UNITS: &str = "\"#units\"";
}

/// All that it takes to run an analysis again. Links and saved work hold it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    pub subject: Subject,
    pub aim: Aim,
}

impl Analysis {
    /// The search tries every pair of them.
    pub const MOST_DIMENSIONS: usize = 8;
}

/// A measure over time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    /// A query that gives the [`columns`].
    pub rows: String,
    pub name: String,
    pub unit: Option<String>,
    /// The measure is the total of the top, or that over the total of the bottom.
    pub top: Part,
    pub bottom: Option<Part>,
    pub percent: bool,
    /// Whether the top is a profit, and the rows have its revenue.
    pub has_cost: bool,
    pub has_units: bool,
    pub dimensions: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Sum,
    Distinct,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aim {
    Explain(Comparison),
    /// By the subject's first dimension, if it has one.
    Compare(Comparison),
    Anomalies {
        period: Option<Period>,
        grain: Option<Grain>,
    },
    Forecast {
        grain: Option<Grain>,
        reach: Option<Reach>,
    },
}

/// What is left out is chosen from the data.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub period: Option<Period>,
    pub base: Option<Period>,
    /// With no period: that it is the last whole one of this length.
    pub grain: Option<Grain>,
    pub on_year: bool,
    /// Whether the question takes it to have risen, or else to have fallen.
    pub premise: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Next(u32, Grain),
    Through(Period),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Inquiry {
    pub language: Language,
    /// Or why there is none, for the person.
    pub understood: Result<Understood, String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Understood {
    pub analysis: Analysis,
    pub reading: String,
    pub assumptions: Vec<String>,
    /// The measure and its filters, for a follow-up.
    pub intent: Intent,
}

/// `None` where the question is of no such kind.
pub fn inquire(text: &str, context: &Context) -> Option<Inquiry> {
    let schema = Schema::new(context.catalog);
    let cued = Cued::find(Some(text).filter(|it| opening(it) == *it)?, &schema, context)?;
    Some(Inquiry { language: cued.pack.language, understood: understand(&cued, &schema, context) })
}

fn understand(cued: &Cued, schema: &Schema, context: &Context) -> Result<Understood, String> {
    let pack = cued.pack;
    if !schema.fields.iter().any(subject::is_clock) {
        return Err(pack.say("no_dates", &[]));
    }
    let inherited = context
        .previous
        .filter(|it| !cued.names_figure && !it.measures.is_empty() && !it.lists_rows());
    // Appended, so that the values which were found keep their places.
    let usual = subject::usual_measure(schema).filter(|_| !cued.names_figure);
    let rest = format!("{} {}", cued.rest, usual.unwrap_or_default());
    let question = Question {
        looks_ahead: cued.kind == Cue::Forecast,
        ..Question::in_pack(opening(&rest), pack)
    };
    let plan = match settle(&rest, question, &Context { previous: None, ..*context }) {
        Resolution::Understood(plan) => plan,
        Resolution::Declined(decline) => return Err(decline.text),
        Resolution::Ambiguous(asked) => latest_reading(asked, cued)?,
    };
    let mut intent = plan.intent;
    let mut assumptions = plan.own_assumptions;
    if let Some(previous) = inherited {
        let is_bare = intent.filters.is_empty() && intent.dimensions.is_empty();
        if is_bare || previous.table == intent.table {
            let filters = if is_bare { previous.filters.clone() } else { intent.filters };
            intent = Intent {
                table: previous.table.clone(),
                measures: previous.measures.clone(),
                filters,
                dimensions: intent.dimensions,
                ..Intent::default()
            };
            assumptions.push(pack.say("continues", &[]));
        }
    }
    let (intent, clock, mut aim) =
        aim::separate(intent, cued).map_err(|template| pack.say(template, &[]))?;
    let subject = subject::of_intent(&intent, clock.as_ref(), None, schema, pack)?;
    if let (Aim::Forecast { reach: Some(Reach::Through(period)), .. }, Some(clock)) =
        (&mut aim, &clock)
        && !cued.rest.split(|it: char| !it.is_ascii_digit()).any(|digits| digits.len() == 4)
        && period.grain().is_some_and(|it| matches!(it, Grain::Month | Grain::Quarter))
    {
        *period = next_like(*period, schema.field(clock).and_then(|it| it.coverage()?.end));
    }
    if usual.is_some() && inherited.is_none() {
        assumptions.push(pack.say("default_measure", &[&subject.name]));
    }
    assumptions.extend(subject::clock_note(&intent, clock.as_ref(), schema, pack));
    let reading = wording::reading(&intent, context.catalog.tables.len() > 1, pack);
    Ok(Understood { analysis: Analysis { subject, aim }, reading, assumptions, intent })
}

/// Readings that differ only in their years are settled for the latest, which the answer names.
fn latest_reading(asked: Clarification, cued: &Cued) -> Result<Plan, String> {
    let separated = |plan: &Plan| {
        aim::separate(plan.intent.clone(), cued).ok().map(|(intent, clock, _)| (intent, clock))
    };
    let fitting: Vec<&Plan> = asked.choices.iter().filter(|it| separated(it).is_some()).collect();
    let is_one = asked.choices.len() > 1
        && fitting.windows(2).all(|pair| separated(pair[0]) == separated(pair[1]));
    fitting.first().filter(|_| is_one).map(|plan| (*plan).clone()).ok_or_else(|| {
        let readings: Vec<&str> = asked.choices.iter().map(|it| it.reading.as_str()).collect();
        format!("{} {}", asked.text, readings.join("; "))
    })
}

/// A forecast "for September" is for the first one that the data does not have whole.
fn next_like(period: Period, data_end: Option<NaiveDate>) -> Period {
    let later = |it: &Period| {
        Some(Period::new(Grain::Year.shift(it.start?, 1)?, Grain::Year.shift(it.end?, 1)?))
    };
    std::iter::successors(Some(period), later).find(|it| it.end > data_end).unwrap_or(period)
}
