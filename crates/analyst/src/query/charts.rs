//! The chart of a request's answer, and the further queries that it takes.

use asktab_llm::Transport;
use asktab_protocol::{ChartKind, ChartSpec, ResultSet, Value};
use asktab_query::{
    End, Expr, Function, GroupFunction, Output, Query, ResultColumn, RowFunction, Select,
};
use asktab_semantic::{Aggregate, Comparator};

use super::{Halt, Setting};
use crate::voice::Voice;
use crate::{Analyst, Answer, Database};

/// How many bars show a leader among its runners-up.
const RANKING_LENGTH: u32 = 8;
const HISTOGRAM_BANDS: f64 = 24.0;
const MOST_WATERFALL_BARS: usize = 12;

impl<D: Database, T: Transport> Analyst<'_, D, T> {
    /// The query's answer, with the chart that is wished for if the rows fit it.
    pub(super) async fn answer_with_chart(
        &self,
        query: &Query,
        wish: Option<ChartKind>,
        setting: &Setting<'_>,
    ) -> Result<Answer, Halt> {
        let (voice, mut bands) = (Voice(setting.language), None);
        let summary = match (wish, listed(query)) {
            (Some(ChartKind::Histogram), Some((value, groups))) => {
                let (least, most) = (of(Aggregate::Minimum, value), of(Aggregate::Maximum, value));
                let [low, high] = [1, 99].map(|it| value.clone().percentile(it).into());
                let span = grouped(query, Vec::new(), vec![least, low, high, most], None);
                let own = Bands::of(&self.tabulate(&span, setting).await?);
                let header = self.wording(setting).header(&value.clone().band(own.width));
                Some(histogram(query, value, groups, bands.insert(own), header))
            }
            (Some(ChartKind::Box), Some((value, groups))) => Some(quartiles(query, value, groups)),
            _ => None,
        };
        let query = summary.as_ref().unwrap_or(query);
        let mut answer = self.tabulate(query, setting).await?;
        let [low, high] =
            bands.map_or([None; 2], |it| it.ends).map(|it| it.map(|it| voice.number(it)));
        answer.notes.extend(
            low.map(|it| voice.tell("The first bar also holds the few values below {0}.", &[&it])),
        );
        answer.notes.extend(
            high.map(|it| voice.tell("The last bar holds all values from {0} up.", &[&it])),
        );
        let drawn = ranking(query).or_else(|| points(query));
        if let Some((drawn, _)) = &drawn {
            answer.chart_rows = self.tabulate(drawn, setting).await?.result;
        }
        let kind = wish.or_else(|| implied(query)).or(drawn.map(|it| it.1));
        let is_summarised = summary.is_some();
        let Some(rows) = answer.drawn() else { return Ok(answer) };
        let names = Vec::from_iter(rows.columns.iter().map(|it| it.name.clone()));
        let spec = |kind, x: &String, series: Option<&String>, y: &[String]| {
            let (x, series, y) = (x.clone(), series.cloned(), y.to_vec());
            Some(ChartSpec { kind, x, series, y, ..ChartSpec::default() })
        };
        let keys = last_select(query).map_or(0, |it| it.by.len());
        answer.chart = match (kind, &names[..]) {
            (Some(ChartKind::Box), [x, five @ ..]) if is_summarised && five.len() == 5 => {
                spec(ChartKind::Box, x, None, five)
            }
            (Some(kind @ (ChartKind::Heatmap | ChartKind::Pivot)), [down, across, figure, ..])
                if keys == 2 =>
            {
                spec(kind, across, Some(down), std::slice::from_ref(figure))
            }
            (Some(ChartKind::Waterfall), [_, _]) if keys == 1 && rows.is_complete() => {
                let rows = rows.clone();
                return Ok(with_waterfall(answer, rows));
            }
            _ => asktab_chart::choose(rows, kind),
        };
        if wish.is_some_and(|it| answer.chart.as_ref().is_none_or(|own| own.kind != it)) {
            answer.notes.push("These rows do not fit that kind of chart.".to_owned());
        }
        // A figure with the rows that totals leave out is for checking, and no series of its own.
        let asked = last_select(query).filter(|it| it.items.iter().any(|it| it.expr.aggregates()));
        if let Some((chart, asked)) = answer.chart.as_mut().zip(asked) {
            let columns = self.wording(setting).compile(query)?.columns;
            let is_added = |it: &&ResultColumn| {
                arguments(&it.output.expr, GroupFunction::AllRows).is_some()
                    && !asked.items.contains(&it.output)
            };
            let added = Vec::from_iter(columns.iter().filter(is_added).map(|it| &it.model.name));
            [&mut chart.y, &mut chart.apart]
                .into_iter()
                .for_each(|all| all.retain(|it| !added.contains(&it)));
            if chart.kind == ChartKind::Combo && chart.apart.is_empty() {
                chart.kind = ChartKind::Bar;
            }
        }
        Ok(answer)
    }
}

/// `parts` has a label and a figure in each row. The last of many share a bar, and their total ends it.
pub(crate) fn with_waterfall(answer: Answer, mut parts: ResultSet) -> Answer {
    let [x, y] = [0, 1].map(|it| parts.columns[it].name.clone());
    let total = |rows: &[Vec<Value>]| rows.iter().filter_map(|it| it[1].as_f64()).sum::<f64>();
    let whole = total(&parts.head);
    let others = total(&parts.head.split_off(MOST_WATERFALL_BARS.min(parts.head.len())));
    parts.head.extend((others != 0.0).then(|| vec!["…".into(), Value::Float(others)]));
    parts.head.push(vec![Value::Text(y.clone()), Value::Float(whole)]);
    parts.row_count = parts.head.len() as u64;
    let chart = ChartSpec { kind: ChartKind::Waterfall, x, y: vec![y], ..ChartSpec::default() };
    Answer { chart: Some(chart), chart_rows: Some(parts), ..answer }
}

fn last_select(query: &Query) -> Option<&Select> {
    match query.steps.last() {
        Some(asktab_query::Step::Then(select)) => Some(select),
        Some(_) => None,
        None => Some(&query.select),
    }
}

fn of(aggregate: Aggregate, value: &Expr) -> Output {
    Expr::call(aggregate, vec![value.clone()]).into()
}

fn arguments(expr: &Expr, function: impl Into<Function>) -> Option<&[Expr]> {
    match expr {
        Expr::Call(call) if call.function == function.into() => Some(&call.arguments),
        _ => None,
    }
}

/// Where the query lists a value of all the rows that it keeps: that, and what else it lists.
fn listed(query: &Query) -> Option<(&Expr, &[Output])> {
    let Select { items, by, having: None, cut: None, .. } = &query.select else { return None };
    let lists = by.is_empty() && !items.iter().any(|it| it.expr.aggregates());
    let (value, groups) = items.split_first().filter(|_| lists && query.steps.is_empty())?;
    Some((&value.expr, groups))
}

/// Other figures of the query's rows, or of those that also pass a test.
fn grouped(query: &Query, by: Vec<Output>, items: Vec<Output>, test: Option<Expr>) -> Query {
    let filter = Expr::all(query.select.filter.clone().into_iter().chain(test));
    Query { select: Select { items, by, filter, ..Select::default() }, ..query.clone() }
}

struct Bands {
    width: f64,
    /// Where outliers would crowd the rest into a few bars, the bands that take them in.
    ends: [Option<f64>; 2],
}

impl Bands {
    /// `span` has the least value, the first and the last percentile, and the greatest, for each currency.
    fn of(span: &Answer) -> Self {
        let rows =
            || span.result.iter().flat_map(|it| &it.head).filter_map(|it| it.last_chunk::<4>());
        let end = |at: usize, pick: fn(f64, f64) -> f64| {
            rows().filter_map(|it| it[at].as_f64()).reduce(pick).unwrap_or_default()
        };
        let (least, low, high, most) =
            (end(0, f64::min), end(1, f64::min), end(2, f64::max), end(3, f64::max));
        let is_far = |gap: f64| high > low && gap > 2.0 * (high - low);
        let ends = [is_far(low - least).then_some(low), is_far(most - high).then_some(high)];
        let length = ends[1].unwrap_or(most) - ends[0].unwrap_or(least);
        let width =
            if length > 0.0 { asktab_chart::round_step(length / HISTOGRAM_BANDS) } else { 1.0 };
        let is_whole = rows().all(|it| matches!(it, [Value::Int(_), .., Value::Int(_)]));
        let width = if is_whole { width.max(1.0) } else { width };
        let ends = [
            ends[0].map(|it| (it / width).floor() * width),
            ends[1].map(|it| (it / width).ceil() * width),
        ];
        Self { width, ends }
    }
}

fn histogram(
    query: &Query,
    value: &Expr,
    groups: &[Output],
    bands: &Bands,
    header: String,
) -> Query {
    let limits = bands.ends.iter().zip([Comparator::Less, Comparator::Greater]);
    let held = limits.filter_map(|(end, way)| Some(((*end)?, way))).fold(
        value.clone(),
        |inner, (end, way)| {
            // The middle of the band, which no rounding takes out of it.
            let within = Expr::number(end + bands.width / 2.0);
            Expr::compare(value.clone(), way, Expr::number(end)).choose(within, inner)
        },
    );
    let name = (held != *value).then_some(header);
    let by =
        [Output { expr: held.band(bands.width), name }].into_iter().chain(groups.iter().cloned());
    grouped(query, by.collect(), vec![Expr::count_rows().into()], Some(value.clone().filled()))
}

fn quartiles(query: &Query, value: &Expr, groups: &[Output]) -> Query {
    let quartile = |rank| value.clone().percentile(rank).into();
    // One box still needs a label.
    let label = groups.is_empty().then(|| {
        let name = match value {
            Expr::Name(name) => name.name.clone(),
            other => other.to_string(),
        };
        Output { expr: Expr::Literal(name.as_str().into()), name: Some(name) }
    });
    let five = [
        of(Aggregate::Minimum, value),
        quartile(25),
        of(Aggregate::Median, value),
        quartile(75),
        of(Aggregate::Maximum, value),
    ];
    grouped(query, groups.to_vec(), label.into_iter().chain(five).collect(), None)
}

/// The leader of "which is highest", with its runners-up.
fn ranking(query: &Query) -> Option<(Query, ChartKind)> {
    let mut longer = query.clone();
    let select = match longer.steps.last_mut() {
        Some(asktab_query::Step::Then(select)) => select,
        Some(_) => return None,
        None => &mut longer.select,
    };
    let cut = select.cut.as_mut().filter(|_| !select.by.is_empty())?;
    let ranks = matches!(cut.end, End::Top | End::Bottom) && cut.per.is_empty();
    (ranks && cut.count == 1 && cut.skip == 0).then_some(())?;
    cut.count = RANKING_LENGTH;
    let figure = cut.key.clone().filter(|it| select.items.is_empty() && it.aggregates());
    select.items.extend(figure.map(Output::from));
    Some((longer, ChartKind::Bar))
}

/// The points behind a correlation.
fn points(query: &Query) -> Option<(Query, ChartKind)> {
    let Select { items, by, having: None, cut: None, .. } = &query.select else { return None };
    let ([Output { expr: Expr::Call(call), .. }], []) = (&items[..], &query.steps[..]) else {
        return None;
    };
    (call.function == GroupFunction::Correlation.into() && call.per.is_empty()).then(|| {
        let shown = call.arguments.iter().cloned().map(Output::from).chain(by.iter().cloned());
        (grouped(query, Vec::new(), shown.collect(), call.filter.clone()), ChartKind::Scatter)
    })
}

/// The kind that the query's form calls for, where its rows alone would not show it.
fn implied(query: &Query) -> Option<ChartKind> {
    let select = last_select(query).filter(|it| it.cut.is_none())?;
    let is_total = |it: &Expr| {
        arguments(it, Aggregate::Sum).is_some()
            || arguments(it, GroupFunction::Count).is_some_and(<[_]>::is_empty)
    };
    match (&select.by[..], &select.items[..]) {
        ([first, ..], [figure])
            if arguments(&first.expr, RowFunction::Band).is_some_and(|it| it.len() == 2)
                && arguments(&figure.expr, GroupFunction::Count).is_some_and(<[_]>::is_empty)
                && select.sort.is_empty() =>
        {
            Some(ChartKind::Histogram)
        }
        ([Output { expr: Expr::Name(_), .. }], [figure])
            if arguments(&figure.expr, GroupFunction::Share).is_some_and(|it| is_total(&it[0])) =>
        {
            Some(ChartKind::Pie)
        }
        ([], [x, y]) if !x.expr.aggregates() && !y.expr.aggregates() => Some(ChartKind::Scatter),
        _ => None,
    }
}
