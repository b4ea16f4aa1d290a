//! A figure by country. The page has the boundaries, and finds each name among them.

use serde_json::json;

use super::levels::printable;
use super::{Drawing, Frame};
use crate::column::Column;

/// The inhabited world is about so much wider than it is high.
const ASPECT: f64 = 2.2;
const KEY_HEIGHT: u32 = 44;

pub(super) fn draw(countries: Column, figure: Column, frame: &Frame) -> Drawing {
    let filled = figure.cells().enumerate().filter_map(|(row, it)| Some((row, it.as_f64()?)));
    let (rows, values): (Vec<usize>, Vec<f64>) = filled.unzip();
    let area = |(row, value): (&usize, &f64)| {
        let name = countries.cell(*row).as_str().map_or(frame.blank.to_owned(), printable);
        json!({"name": name, "value": value})
    };
    let end = |pick: fn(f64, f64) -> f64| values.iter().copied().reduce(pick);
    let option = json!({
        "tooltip": {"trigger": "item", "renderMode": "richText"},
        "visualMap": {"min": end(f64::min), "max": end(f64::max), "orient": "horizontal", "top": 0, "left": "center"},
        "series": [{
            "type": "map",
            "map": "countries",
            "name": printable(&figure.name()),
            "top": KEY_HEIGHT, "bottom": 22, "left": 0, "right": 0, "preserveAspect": true,
            "data": Vec::from_iter(rows.iter().zip(&values).map(area)),
        }],
    });
    let height = frame.height.unwrap_or(KEY_HEIGHT + (f64::from(frame.width) / ASPECT) as u32);
    Drawing {
        option,
        height,
        captions: Vec::new(),
        origins: vec![(figure.name(), rows.into_iter().map(Some).collect())],
    }
}
