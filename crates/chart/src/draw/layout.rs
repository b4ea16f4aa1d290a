//! Sets a chart's panels side by side in one option.

use std::collections::HashSet;

use asktab_protocol::ChartKind;
use serde_json::{Value as Json, json};

use super::plots::Plot;
use super::{Drawing, Frame};

const MIN_PANEL_WIDTH: u32 = 360;
const MIN_PANEL_HEIGHT: u32 = 60;
const MAX_SMALL_HEIGHT: u32 = 210;
const KEY_HEIGHT: u32 = 40;
const TITLE_HEIGHT: u32 = 26;

pub(super) fn arrange(
    kind: ChartKind,
    plots: Vec<Plot>,
    titles: Vec<Option<String>>,
    shares_scale: bool,
    frame: &Frame,
) -> Drawing {
    let width = frame.width;
    let across = (width / MIN_PANEL_WIDTH).clamp(1, plots.len() as u32).min(3);
    let lowest = plots.iter().map(|plot| plot.range.0).fold(f64::MAX, f64::min);
    let highest = plots.iter().map(|plot| plot.range.1).fold(f64::MIN, f64::max);
    let names: HashSet<String> = plots
        .iter()
        .flat_map(|plot| &plot.traces)
        .map(|it| json!(it.series)["name"].to_string())
        .collect();
    let has_legend = kind == ChartKind::Pie
        || (names.len() > 1 && plots.iter().any(|plot| plot.traces.len() > 1));
    let by_axis = matches!(
        kind,
        ChartKind::Bar
            | ChartKind::Line
            | ChartKind::Area
            | ChartKind::Histogram
            | ChartKind::Combo
    );
    let mut option = json!({
        // ECharts builds its default tooltips as HTML.
        "tooltip": {"trigger": if by_axis { "axis" } else { "item" }, "renderMode": "richText"},
        "legend": {"type": "scroll", "show": has_legend},

    });
    if kind == ChartKind::Heatmap {
        option["visualMap"] = json!({"min": lowest, "max": highest, "orient": "horizontal", "top": 0, "left": "center"});
    }
    let top = if has_legend || kind == ChartKind::Heatmap { KEY_HEIGHT } else { 0 };
    let title_height = if titles[0].is_some() { TITLE_HEIGHT } else { 0 };
    let is_small = plots.len() > 1 && !plots[0].is_lying && kind != ChartKind::Heatmap;
    let down = (plots.len() as u32).div_ceil(across);
    let step = match frame.height {
        Some(height) => (height.saturating_sub(top) / down).max(title_height + MIN_PANEL_HEIGHT),
        None => title_height + if is_small { MAX_SMALL_HEIGHT } else { plots[0].height },
    };
    let height = top + step * down;

    let mut origins = Vec::new();
    for ((plot, title), index) in plots.into_iter().zip(titles).zip(0..) {
        let share = 100.0 / f64::from(across);
        let (left, own_top) =
            (format!("{}%", share * f64::from(index % across)), top + step * (index / across));
        let place = json!({"left": left, "width": format!("{}%", share - 2.5), "top": own_top + title_height + 8, "height": step - title_height - 14});
        if let Some(text) = title {
            let style = json!({"width": width / across - 24, "overflow": "truncate"});
            push(
                &mut option,
                "title",
                json!({"text": text, "left": left, "top": own_top + 4, "textStyle": style}),
            );
        }
        let mut binding = place.clone();
        if let Some((labels, figures)) = plot.axes {
            let (mut labels, mut figures) = (json!(labels), json!(figures));
            (labels["gridIndex"], figures["gridIndex"]) = (index.into(), index.into());
            if labels["type"] == "category" {
                labels["inverse"] = plot.is_lying.into();
                labels["axisLabel"] = json!({"width": (width / across / 3).min(200)});
            }
            if shares_scale && figures["type"] == "value" {
                let from_zero = figures["scale"] != true;
                let (min, max) = if from_zero {
                    round_out(lowest.min(0.0), highest.max(0.0))
                } else {
                    round_out(lowest, highest)
                };
                (figures["min"], figures["max"]) = (min.into(), max.into());
            }
            let (x, y) = if plot.is_lying { (figures, labels) } else { (labels, figures) };
            push(&mut option, "xAxis", x);
            push(&mut option, "yAxis", y);
            if kind == ChartKind::Combo {
                push(&mut option, "yAxis", json!({"type": "value", "splitLine": {"show": false}}));
            }
            push(
                &mut option,
                "grid",
                merged(place, json!({"outerBoundsMode": "same", "outerBoundsContain": "all"})),
            );
            binding = json!({"xAxisIndex": index, "yAxisIndex": index});
        }
        for trace in plot.traces {
            let mut series = merged(json!(trace.series), binding.clone());
            series["data"] = trace.data.into();
            // ECharts would otherwise stack the panels on one another.
            if series["stack"].is_string() {
                series["stack"] = index.to_string().into();
                series["itemStyle"] = json!({"borderRadius": 0});
            }
            if kind == ChartKind::Histogram {
                series = merged(series, json!({"barCategoryGap": "4%", "barMaxWidth": "100%"}));
            }
            push(&mut option, "series", merged(series, trace.style));
            origins.push((trace.figure, trace.rows));
        }
    }
    Drawing { option, height, captions: Vec::new(), origins }
}

fn push(option: &mut Json, list: &str, item: Json) {
    match option[list].as_array_mut() {
        Some(items) => items.push(item),
        None => option[list] = json!([item]),
    }
}

fn merged(mut object: Json, more: Json) -> Json {
    if let (Some(fields), Json::Object(more)) = (object.as_object_mut(), more) {
        fields.extend(more);
    }
    object
}

/// Widens a range to round ends.
fn round_out(lowest: f64, highest: f64) -> (f64, f64) {
    let step = crate::design::round_step((highest - lowest) / 5.0);
    ((lowest / step).floor() * step, (highest / step).ceil() * step)
}
