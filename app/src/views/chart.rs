//! An answer as large figures or as a chart.

use std::sync::Arc;

use asktab_analyst::Answer;
use asktab_chart::Drawing;
use asktab_protocol::{ChartKind, ColumnType, ResultSet, Value};
use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use crate::locale;

const MAX_FIGURES: usize = 4;

#[wasm_bindgen]
extern "C" {
    /// From public/chart.js. Gives the function that removes the chart.
    #[wasm_bindgen(catch, js_name = mountChart)]
    fn mount_chart(
        element: &web_sys::HtmlElement,
        option: &str,
    ) -> Result<js_sys::Function, JsValue>;
}

#[component]
pub fn Picture(answer: Arc<Answer>) -> impl IntoView {
    let Some(result) = &answer.result else { return ().into_any() };
    let Some(spec) = &answer.chart else { return figures(result, &answer.units).into_any() };
    let kind = RwSignal::new(spec.kind);
    let mut kinds = asktab_chart::kinds_that_fit(answer.drawn().unwrap_or(result));
    if !kinds.contains(&spec.kind) {
        kinds.insert(0, spec.kind);
    }
    let switch = |own: ChartKind| {
        view! {
            <button class="quiet" aria-pressed=move || (kind.get() == own).to_string()
                on:click=move |_| kind.set(own)>{format!("{own:?}")}</button>
        }
    };
    let switches = (kinds.len() > 1).then(|| kinds.into_iter().map(switch).collect_view());
    let canvas = move || {
        let rows = answer.drawn()?;
        let drawing = asktab_chart::draw(&asktab_chart::choose(rows, Some(kind.get()))?, rows)?;
        Some(view! { <Canvas drawing label=answer.text.clone() /> })
    };
    view! {
        <figure class="chart" data-testid="answer-chart">
            <div class="row" role="group" aria-label="Kind of chart">{switches}</div>
            {canvas}
        </figure>
    }
    .into_any()
}

fn figures(result: &ResultSet, units: &[Option<String>]) -> Option<impl IntoView + use<>> {
    let [row] = &result.head[..] else { return None };
    let are_figures = result.columns.iter().all(|column| column.kind == ColumnType::Number);
    if !are_figures || row.len() > MAX_FIGURES || row.contains(&Value::Null) {
        return None;
    }
    let figure = |(index, value): (usize, &Value)| {
        let unit = match units.get(index).and_then(Option::as_deref) {
            None => String::new(),
            Some("%") => "%".to_owned(),
            Some(unit) => format!(" {unit}"),
        };
        view! {
            <div>
                <strong>{locale::cell(value, locale::written_as(ColumnType::Number, [value].into_iter()))}{unit}</strong>
                <span class="muted">{result.columns[index].name.clone()}</span>
            </div>
        }
    };
    let figures = row.iter().enumerate().map(figure).collect_view();
    Some(view! { <div class="figures" data-testid="answer-chart">{figures}</div> })
}

#[component]
fn Canvas(drawing: Drawing, label: String) -> impl IntoView {
    let Drawing { option, height, caption } = drawing;
    let (element, caption) = (NodeRef::<html::Div>::new(), RwSignal::new(caption));
    let mounted = StoredValue::new_local(None::<js_sys::Function>);
    element.on_load(move |element| match mount_chart(&element, &option.to_string()) {
        Ok(remove) => mounted.set_value(Some(remove)),
        Err(_) => caption.set(Some("The chart could not be drawn. Reload the page.".to_owned())),
    });
    on_cleanup(move || {
        mounted.try_get_value().flatten().map(|remove| remove.call0(&JsValue::NULL));
    });
    view! {
        <div class="canvas" role="img" aria-label=label style:height=format!("{height}px") node_ref=element></div>
        <figcaption class="muted">{caption}</figcaption>
    }
}
