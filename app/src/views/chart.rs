//! An answer as large figures or as a chart.

use std::sync::Arc;

use asktab_analyst::Answer;
use asktab_chart::{Caption, Drawing, Frame};
use asktab_protocol::{ChartKind, ChartSpec, ColumnType, ResultSet, Value};
use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::point::Point;
use crate::browser::mount_chart;
use crate::locale::{self, t, tf};

const MAX_FIGURES: usize = 4;
/// For a chart that is made while it is out of sight.
const USUAL_WIDTH: u32 = 700;

pub fn kind_name(kind: ChartKind) -> &'static str {
    match kind {
        ChartKind::Bar => t("Bar"),
        ChartKind::Line => t("Line"),
        ChartKind::Area => t("Area"),
        ChartKind::Pie => t("Pie"),
        ChartKind::Scatter => t("Scatter"),
        ChartKind::Histogram => t("Histogram"),
        ChartKind::Box => t("Box"),
        ChartKind::Heatmap => t("Heatmap"),
        ChartKind::Pivot => t("Pivot table"),
        ChartKind::Waterfall => t("Waterfall"),
        ChartKind::Combo => t("Bars and line"),
        ChartKind::Map => t("Map"),
    }
}

pub fn caption(caption: &Caption) -> String {
    let (long, short) =
        (|count: &u64| locale::count(*count), |count: &usize| locale::count(*count as u64));
    match caption {
        Caption::FirstRows { shown, total } => {
            tf("The first {0} of {1} rows.", &[&long(shown), &long(total)])
        }
        Caption::EvenSample { shown, total } => {
            tf("An even sample: {0} of {1} points.", &[&long(shown), &long(total)])
        }
        Caption::Extremes { shown, total } => tf(
            "{0} of {1} points: the highest and the lowest of each stretch.",
            &[&long(shown), &long(total)],
        ),
        Caption::FirstValues { column, shown, total } => {
            tf("{0}: the first {1} of {2} values.", &[column, &short(shown), &short(total)])
        }
        Caption::LargestValues { column, shown, total } => {
            tf("{0}: the {1} largest of {2} values.", &[column, &short(shown), &short(total)])
        }
        Caption::Unplaced { rows } => {
            tf("Rows with a blank on an axis are not drawn: {0}.", &[&short(rows)])
        }
        Caption::OwnScales => t("Each panel has its own scale.").to_owned(),
        Caption::Whiskers => {
            t("A box spans the middle half. Its whiskers reach the minimum and the maximum.")
                .to_owned()
        }
    }
}

fn captions(captions: &[Caption]) -> String {
    captions.iter().map(caption).collect::<Vec<_>>().join(" ")
}

pub fn frame(width: u32) -> Frame<'static> {
    Frame { width, height: None, blank: t("(blank)"), other: t("(other)"), write: &locale::cell }
}

pub fn drawing(spec: &ChartSpec, answer: &Answer, width: u32) -> Option<Drawing> {
    drawn_in(spec, answer, &frame(width))
}

fn drawn_in(spec: &ChartSpec, answer: &Answer, frame: &Frame) -> Option<Drawing> {
    let mut drawing = asktab_chart::draw(spec, answer.drawn()?, frame)?;
    drawing.option["unplacedLabel"] = t("Not on the map:").into();
    Some(drawing)
}

/// `on_point` is told of a click.
#[component]
pub fn Picture(
    answer: Arc<Answer>,
    kind: RwSignal<Option<ChartKind>>,
    on_point: Option<Callback<Point>>,
) -> impl IntoView {
    let (Some(result), Some(rows)) = (&answer.result, answer.drawn().filter(|it| it.row_count > 0))
    else {
        return ().into_any();
    };
    let Some(own) = answer.chart.clone() else { return figures(result, &answer.units).into_any() };
    // A chart that was put together by hand would lose its parts in another kind.
    let is_automatic = answer.design.is_none()
        && asktab_chart::choose(rows, Some(own.kind)).as_ref() == Some(&own);
    let mut kinds = if is_automatic { asktab_chart::kinds_that_fit(rows) } else { Vec::new() };
    if !kinds.contains(&own.kind) {
        kinds.insert(0, own.kind);
    }
    let switch = |other: ChartKind| {
        view! {
            <button class="quiet" aria-pressed=move || (kind.get().unwrap_or(own.kind) == other).to_string()
                on:click=move |_| kind.set(Some(other))>{kind_name(other)}</button>
        }
    };
    let switches = (kinds.len() > 1).then(|| kinds.into_iter().map(switch).collect_view());
    let canvas = move || match kind
        .get()
        .and_then(|kind| answer.chart_as(kind))
        .unwrap_or_else(|| own.clone())
    {
        spec if spec.kind == ChartKind::Pivot => pivot(&spec, &answer).into_any(),
        spec => view! { <Canvas spec answer=answer.clone() on_point /> }.into_any(),
    };
    view! {
        <figure class="chart" data-testid="answer-chart">
            <div class="row" role="group" aria-label=t("Kind of chart")>{switches}</div>
            {canvas}
        </figure>
    }
    .into_any()
}

/// A chart that fills the height that is left for it.
#[component]
pub fn Fitted(
    spec: ChartSpec,
    answer: Arc<Answer>,
    on_point: Option<Callback<Point>>,
) -> impl IntoView {
    match spec.kind {
        ChartKind::Pivot => pivot(&spec, &answer).into_any(),
        _ => view! { <Canvas spec answer on_point fills=true /> }.into_any(),
    }
}

fn pivot(spec: &ChartSpec, answer: &Answer) -> Option<impl IntoView + use<>> {
    let table = asktab_chart::pivot(spec, answer.drawn()?, &frame(0))?;
    let total = spec.totals.is_some().then(|| t("Total").to_owned());
    let with_total = |labels: Vec<String>| labels.into_iter().chain(total.clone());
    let line = |(label, cells): (String, Vec<Value>)| {
        let cell = |value: &Value| view! { <td class="number" title=value.to_string()>{locale::cell(value, ColumnType::Number)}</td> };
        view! { <tr><th scope="row">{label}</th>{cells.iter().map(cell).collect_view()}</tr> }
    };
    let across = with_total(table.across)
        .map(|label| view! { <th scope="col" class="number">{label}</th> })
        .collect_view();
    Some(view! {
        <div class="rows pivot" class:totalled=total.is_some() data-testid="pivot" tabindex="0" role="group" aria-label=t("Pivot table")>
            <table>
                <thead><tr><th scope="col">{spec.y.join(", ")}</th>{across}</tr></thead>
                <tbody>{with_total(table.down).zip(table.cells).map(line).collect_view()}</tbody>
            </table>
        </div>
        <figcaption class="muted">{captions(&table.captions)}</figcaption>
    })
}

fn figures(result: &ResultSet, units: &[Option<String>]) -> Option<impl IntoView + use<>> {
    let [row] = &result.head[..] else { return None };
    let are_figures = result.columns.iter().all(|column| column.kind == ColumnType::Number);
    if !are_figures || row.len() > MAX_FIGURES || row.contains(&Value::Null) {
        return None;
    }
    let figure = |(index, value): (usize, &Value)| {
        let number =
            locale::cell(value, locale::written_as(ColumnType::Number, [value].into_iter()));
        view! {
            <div>
                <strong>{locale::with_unit(number, units.get(index).and_then(Option::as_deref))}</strong>
                <span class="muted">{result.columns[index].name.clone()}</span>
            </div>
        }
    };
    let figures = row.iter().enumerate().map(figure).collect_view();
    Some(view! { <div class="figures" data-testid="answer-chart">{figures}</div> })
}

#[component]
fn Canvas(
    spec: ChartSpec,
    answer: Arc<Answer>,
    on_point: Option<Callback<Point>>,
    #[prop(optional)] fills: bool,
) -> impl IntoView {
    let (element, said) = (NodeRef::<html::Div>::new(), RwSignal::new(String::new()));
    let label = format!("{}. {}", kind_name(spec.kind), answer.text);
    let mounted =
        StoredValue::new_local(None::<(js_sys::Function, Option<Closure<dyn Fn(usize, usize)>>)>);
    element.on_load(move |element| {
        let width = Some(element.client_width() as u32).filter(|it| *it > 0).unwrap_or(USUAL_WIDTH);
        let frame = Frame { height: fills.then(|| element.client_height() as u32), ..frame(width) };
        let Some(Drawing { option, height, captions: remarks, origins }) =
            drawn_in(&spec, &answer, &frame)
        else {
            return said.set(t("These rows do not fit that kind of chart.").to_owned());
        };
        element.style((if fills { "min-height" } else { "height" }, format!("{height}px")));
        let on_point = on_point.map(|on_point| {
            Closure::<dyn Fn(usize, usize)>::new(move |series: usize, point: usize| {
                if let Some((figure, rows)) = origins.get(series)
                    && let Some(Some(row)) = rows.get(point)
                {
                    on_point.run(Point { chart: spec.clone(), figure: figure.clone(), row: *row });
                }
            })
        });
        said.set(captions(&remarks));
        match mount_chart(
            &element,
            &option.to_string(),
            on_point.as_ref().map_or(&JsValue::UNDEFINED, AsRef::as_ref),
        ) {
            Ok(remove) => mounted.set_value(Some((remove, on_point))),
            Err(_) => said.set(t("The chart could not be drawn. Reload the page.").to_owned()),
        }
    });
    on_cleanup(move || {
        mounted.try_with_value(|it| it.as_ref().map(|(remove, _)| remove.call0(&JsValue::NULL)));
    });
    view! {
        <div class="canvas" role="img" aria-label=label node_ref=element></div>
        <figcaption class="muted">{said}</figcaption>
    }
}
