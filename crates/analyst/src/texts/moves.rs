//! A price's move over a period, with the headlines of that period on its chart.

use asktab_llm::Transport;
use asktab_protocol::{
    ChartKind, ChartSpec, Citation, ColumnType, Failure, Field, ResultSet, SearchScope, Table,
    Value,
};
use asktab_query::{Expr, GroupFunction, RowFunction, Select};
use asktab_resolver::Context;
use asktab_resolver::intent::Period;
use asktab_resolver::texts::{Cue, Request, Security, named_security, row_filter};
use asktab_semantic::Aggregate;

use super::route::asks_price;
use super::search::{Scoped, condition};
use crate::deep::{day, number};
use crate::prices::columns::{self, change, close};
use crate::prices::{closes, first_close, last_close, percent_from, returns};
use crate::tables::Tables;
use crate::trace::Trace;
use crate::voice::Voice;
use crate::{Analyst, Answer, Database, Source, Stage, Status};

const HEADLINES: usize = 8;
const LABEL_CHARS: usize = 90;

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// `None` where the question asks for another figure than a price's move.
    pub(super) async fn price_move(
        &self,
        whole: &Request,
        figure: &Request,
        text: &Request,
        context: &Context<'_>,
        trace: &Trace<'_>,
    ) -> Result<Option<Answer>, Failure> {
        let is_other =
            figure.has(Cue::Computing) || (figure.has(Cue::Amount) && !figure.has(Cue::Moving));
        if is_other || !asks_price(figure, context) {
            return Ok(None);
        }
        let [security] = &named_security(whole, context)[..] else { return Ok(None) };
        let Some(table) = context.catalog.table(&security.table) else { return Ok(None) };
        let (filter, voice) = (row_filter(whole, table, context), Voice(whole.language));
        // A date that was not understood must not turn into all of the history.
        if filter.period.is_none()
            && figure.terms(&[]).iter().any(|it| it.token.starts_with(char::is_numeric))
        {
            return Ok(None);
        }
        let chosen = security.quotes.security.as_ref().map(|_| security.name.as_str());
        let tables = Tables::loaded(context.catalog, self.today, voice);
        let run = async |select: Select| {
            let select = select.keep(filter.period.map(|it| columns::day().in_period(it)));
            let query = returns(closes(&table.name, &security.quotes, chosen), false).pipe(select);
            trace.time(Stage::Run, self.run_compiled(&query, &tables)).await
        };
        let result = run(summary(voice)).await?;
        let period = filter.period.map(|it| asktab_resolver::name_period(it, voice.0));
        let reading = Vec::from_iter(
            [format!("{} ({})", security.quotes.close, security.name)].into_iter().chain(period),
        )
        .join(", ");
        let computed = match result.head[0][0] {
            Value::Null => {
                Answer::saying(Status::Declined, asktab_resolver::say(voice.0, "no_rows", &[]))
            }
            _ => {
                let unit = security.quotes.unit.clone();
                let percent = Some("%".to_owned());
                Answer {
                    source: Some(Source::Resolver),
                    text: sentence(&security.name, &result.head[0], unit.as_deref(), voice),
                    units: vec![
                        None,
                        unit.clone(),
                        None,
                        unit.clone(),
                        percent.clone(),
                        unit.clone(),
                        unit,
                        None,
                        percent,
                    ],
                    result: Some(result),
                    ..Answer::saying(Status::Answered, "")
                }
            }
        };
        let tables = context.catalog.tables.iter().filter(|it| it.has_prose());
        let scoped: Vec<Scoped> = tables
            .filter_map(|it| {
                news(
                    it,
                    security,
                    filter.period,
                    (text.text != whole.text).then_some(text),
                    context,
                    voice,
                )
            })
            .collect();
        let mut found = trace.time(Stage::Search, self.find(&scoped, voice.0, HEADLINES)).await?;
        found.citations.sort_by(|a, b| a.date.cmp(&b.date));
        let mut answer = found.into_answer(Answer { reading: Some(reading), ..computed });
        if answer.result.is_some() {
            let shown = [
                columns::day().named(&security.quotes.clock),
                close().named(&security.quotes.close),
            ];
            let daily =
                run(Select::of(shown).sort_up(Expr::column(&security.quotes.clock))).await?;
            (answer.chart, answer.chart_rows) =
                Some(with_headlines(daily, &answer.citations, voice)).unzip();
        }
        Ok(Some(answer))
    }
}

fn summary(voice: Voice) -> Select {
    let largest =
        |value| Expr::call(GroupFunction::AtMax, vec![value, change().apply(RowFunction::Abs)]);
    Select::of([
        columns::day().apply(Aggregate::Minimum).named(voice.tell("First day", &[])),
        first_close().named(voice.tell("First close", &[])),
        columns::day().apply(Aggregate::Maximum).named(voice.tell("Last day", &[])),
        last_close().named(voice.tell("Last close", &[])),
        percent_from(first_close(), last_close()).named(voice.tell("Return", &[])),
        close().apply(Aggregate::Minimum).named(voice.tell("Lowest", &[])),
        close().apply(Aggregate::Maximum).named(voice.tell("Highest", &[])),
        largest(columns::day()).named(voice.tell("Day of the largest move", &[])),
        largest(change()).named(voice.tell("Largest move", &[])),
    ])
}

fn sentence(name: &str, row: &[Value], unit: Option<&str>, voice: Voice) -> String {
    let [first, last, low, high] = [1, 3, 5, 6].map(|at| voice.figure(number(&row[at]), unit));
    let ([start, end, largest_on], [change, largest]) = (
        [0, 2, 7].map(|at| voice.date(&row[at])),
        [4, 8].map(|at| voice.signed(number(&row[at]), Some("%"))),
    );
    let span = match row[0] == row[2] {
        true => voice.tell("{0} closed at {1} on {2}.", &[name, &first, &start]),
        false => voice.tell("{0} closed at {1} on {2} and at {3} on {4}, a change of {5}. Its closes ranged from {6} to {7}.", &[name, &first, &start, &last, &end, &change, &low, &high]),
    };
    voice.joined([span].into_iter().chain(row[8].as_f64().map(|_| {
        voice.tell("The largest move between two closes was {0}, on {1}.", &[&largest, &largest_on])
    })))
}

/// The rows of the period that are about the security: by a column that names it, or by their words.
fn news(
    table: &Table,
    security: &Security,
    period: Option<Period>,
    request: Option<&Request>,
    context: &Context,
    voice: Voice,
) -> Option<Scoped> {
    let clock = table.columns.iter().find(|it| it.kind.is_temporal())?;
    let (mut tests, mut readings): (Vec<_>, Vec<_>) = period
        .map(|it| {
            (Expr::column(&clock.name).in_period(it), asktab_resolver::name_period(it, voice.0))
        })
        .into_iter()
        .unzip();
    let is_label = |it: &&asktab_protocol::ValueMatch| {
        it.column.table == table.name && it.value.to_lowercase() == security.name.to_lowercase()
    };
    let mut terms =
        request.map(|it| it.terms(&row_filter(it, table, context).spans)).unwrap_or_default();
    match context.matches.iter().find(is_label) {
        Some(label) => {
            tests.push(Expr::column(&label.column.column).holds(&label.value.as_str().into()));
            readings.push(format!("{} = {}", label.column.column, label.value));
        }
        None => {
            readings.extend(security.mention.iter().map(|it| {
                Vec::from_iter(
                    [security.name.clone()].into_iter().chain(it.synonyms.get(1).cloned()),
                )
                .join(" / ")
            }));
            terms.extend(security.mention.clone());
        }
    }
    // The other words only order the period's headlines, and leave none out.
    let filter =
        Expr::all(tests).map(|it| condition(&it, table, context.today)).transpose().ok()?;
    terms.iter_mut().filter(|it| !it.is_required).for_each(|it| it.weight = 0.1);
    Some((
        SearchScope { source: table.name.clone(), terms, filter, boost: 1.0, keeps_all: true },
        readings,
    ))
}

/// A headline of a day with no close stands at the close before it.
fn with_headlines(
    mut daily: ResultSet,
    citations: &[Citation],
    voice: Voice,
) -> (ChartSpec, ResultSet) {
    let name = |at: usize| daily.columns[at].name.clone();
    let mut spec =
        ChartSpec { kind: ChartKind::Line, x: name(0), y: vec![name(1)], ..ChartSpec::default() };
    if citations.is_empty() || !daily.is_complete() {
        return (spec, daily);
    }
    daily.head.iter_mut().for_each(|row| row.resize(4, Value::Null));
    for (citation, nth) in citations.iter().zip(1..) {
        let Some(date) = citation.date.as_deref().and_then(|it| day(&it.into())) else { continue };
        let place = daily
            .head
            .binary_search_by_key(&Some(date), |row| day(&row[0]))
            .unwrap_or_else(|place| {
                let level = daily.head[place.saturating_sub(1)]
                    .iter()
                    .find(|it| it.as_f64().is_some())
                    .cloned()
                    .unwrap_or_default();
                daily.head.insert(
                    place,
                    vec![Value::Text(date.to_string()), Value::Null, level, Value::Null],
                );
                place
            });
        let row = &mut daily.head[place];
        let headline: String = citation
            .passage
            .heading
            .as_ref()
            .unwrap_or(&citation.passage.text)
            .chars()
            .take(LABEL_CHARS)
            .collect();
        row[2] = if row[1] == Value::Null { row[2].clone() } else { row[1].clone() };
        row[3] = Value::Text(
            format!("{}\n[{nth}] {}", row[3], headline.replace('\n', " ")).trim_start().to_owned(),
        );
    }
    let names = [voice.tell("News", &[]), voice.tell("Headlines", &[])];
    daily.columns.extend(
        names
            .clone()
            .into_iter()
            .zip([ColumnType::Number, ColumnType::Text])
            .map(|(name, kind)| Field { name, kind }),
    );
    [spec.marks, spec.mark_labels] = names.map(Some);
    (spec, ResultSet { row_count: daily.head.len() as u64, ..daily })
}
