//! The chart of a request's answer, and the further queries that it takes.

use asktab_llm::Transport;
use asktab_protocol::{ChartKind, ChartSpec, ResultSet, Value};
use asktab_query::{
    End, Expr, Function, GroupFunction, Output, Query, ResultColumn, RowFunction, Select,
};
use asktab_semantic::Aggregate;

use super::{Halt, Setting};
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
        let summary = match (wish, listed(query)) {
            (Some(ChartKind::Histogram), Some((value, groups))) => {
                let ends = [Aggregate::Minimum, Aggregate::Maximum].map(|it| of(it, value)).into();
                let span = self.tabulate(&grouped(query, Vec::new(), ends, None), setting).await?;
                Some(histogram(query, value, groups, band_width(&span)))
            }
            (Some(ChartKind::Box), Some((value, groups))) => Some(quartiles(query, value, groups)),
            _ => None,
        };
        let query = summary.as_ref().unwrap_or(query);
        let mut answer = self.tabulate(query, setting).await?;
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

fn band_width(span: &Answer) -> f64 {
    let rows = || span.result.iter().flat_map(|it| &it.head).filter_map(|it| it.last_chunk::<2>());
    let end = |at: usize, pick| rows().filter_map(|it| it[at].as_f64()).reduce(pick);
    let ends = end(0, f64::min as fn(f64, f64) -> f64).zip(end(1, f64::max));
    let length = ends.map(|(low, high)| high - low).filter(|it| *it > 0.0);
    let width = length.map_or(1.0, |it| asktab_chart::round_step(it / HISTOGRAM_BANDS));
    if rows().flatten().all(|it| matches!(it, Value::Int(_))) { width.max(1.0) } else { width }
}

fn histogram(query: &Query, value: &Expr, groups: &[Output], width: f64) -> Query {
    let by = [value.clone().band(width).into()].into_iter().chain(groups.iter().cloned());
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
