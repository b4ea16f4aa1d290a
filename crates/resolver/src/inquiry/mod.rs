//! Questions that take a deep analysis: why, what changed, what is unusual, and what comes next.
//!
//! The words that say so are taken out, and the rest is resolved as an ordinary question. So an
//! inquiry knows every measure, filter and period that those do, and declines an unknown word too.

mod aim;
mod cues;
pub(crate) mod subject;

use asktab_protocol::Language;
use asktab_query::{Comparison, Direction, Expr, Request, Select, Span, Task, When};
use chrono::NaiveDate;

use self::aim::Times;
use self::cues::Cued;
use crate::intent::{Aggregate, Grain, Intent, Measure, Period};
use crate::lexicon::Cue;
use crate::request::Translator;
use crate::resolve::{opening, settle};
use crate::scan::Question;
use crate::schema::{Schema, Scope};
use crate::wording::{capitalised, measure_name, quantity_name};
use crate::{Clarification, Context, Plan, Resolution, wording};

#[derive(Debug, Clone, PartialEq)]
pub struct Inquiry {
    pub language: Language,
    /// Or why there is none, for the person.
    pub understood: Result<Understood, String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Understood {
    pub request: Request,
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
    let mut assumptions = plan.assumptions;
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
    let (intent, mut times) =
        aim::separate(intent, cued).map_err(|template| pack.say(template, &[]))?;
    if let ([period], Some(clock), Cue::Forecast) =
        (&mut times.periods[..], &times.clock, cued.kind)
        && !cued.rest.split(|it: char| !it.is_ascii_digit()).any(|digits| digits.len() == 4)
        && period.grain().is_some_and(|it| matches!(it, Grain::Month | Grain::Quarter))
    {
        *period = next_like(*period, schema.field(clock).and_then(|it| it.coverage()?.end));
    }
    let name = capitalised(&match &intent.measures[0] {
        Measure::Of(Aggregate::Sum, quantity) => quantity_name(quantity, pack),
        other => measure_name(other, pack),
    });
    if usual.is_some() && inherited.is_none() {
        assumptions.push(pack.say("default_measure", &[&name]));
    }
    if times.clock.is_none() && cued.ahead.is_some() {
        let scope = schema.catalog.table(&intent.table).map(|it| Scope::new(schema, it));
        times.clock = scope.as_ref().and_then(subject::usual_clock).cloned();
        let rival = times.clock.as_ref().filter(|_| scope.is_some_and(|it| it.clocks().len() > 1));
        assumptions.extend(rival.map(|it| pack.say("default_date", &[&it.column])));
    }
    let request =
        request(&intent, name, &times, cued, Translator::new(schema.catalog, &intent.table));
    let reading = wording::reading(&intent, context.catalog.tables.len() > 1, pack);
    Ok(Understood { request, reading, assumptions, intent })
}

fn request(
    intent: &Intent,
    name: String,
    times: &Times,
    cued: &Cued,
    translator: Translator,
) -> Request {
    let mut figure = translator.measure(&intent.measures[0]);
    if times.on_year {
        figure =
            Expr::Earlier(Comparison::Change, figure.into(), Span { count: 1, grain: Grain::Year });
    }
    let clock = times.clock.as_ref().map(|it| translator.column(it));
    let ahead = cued.ahead.map(|(count, grain)| When::Coming(Span { count: count as u16, grain }));
    let dated = clock.clone().and_then(|clock| match ahead {
        Some(when) => Some(clock.one_of(vec![Expr::Period(when)])),
        None => clock.in_periods(&times.periods),
    });
    let select = Select::of([figure.named(name)])
        .group_by(clock.zip(times.grain).map(|(clock, grain)| clock.bucket(grain)))
        .group_by(intent.dimensions.iter().map(|it| translator.dimension(it)))
        .keep(translator.all(&intent.filters))
        .keep(dated);
    let task = match cued.kind {
        Cue::Forecast => Task::Forecast,
        Cue::Unusual => Task::Anomalies,
        _ => Task::Explain(
            cued.premise.map(|rose| if rose { Direction::Up } else { Direction::Down }),
        ),
    };
    Request { task, query: select.on_table(&intent.table) }
}

/// Readings that differ only in their years are settled for the latest, which the answer names.
fn latest_reading(asked: Clarification, cued: &Cued) -> Result<Plan, String> {
    let separated = |plan: &Plan| {
        aim::separate(plan.intent.clone(), cued).ok().map(|(intent, times)| (intent, times.clock))
    };
    let fitting: Vec<&Plan> = asked.choices.iter().filter(|it| separated(it).is_some()).collect();
    let is_one = asked.choices.len() > 1
        && fitting.windows(2).all(|pair| separated(pair[0]) == separated(pair[1]));
    fitting.first().filter(|_| is_one).map(|plan| (*plan).clone()).ok_or_else(|| {
        let readings = asked.choices.iter().map(|it| wording::reading(&it.intent, true, cued.pack));
        let readings = Vec::from_iter(readings);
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
