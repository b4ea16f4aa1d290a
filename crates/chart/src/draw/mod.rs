//! A chart spec and its rows as an ECharts option. Colours and fonts belong to the page's theme.

mod layout;
mod levels;
mod map;
mod pivot;
mod plots;

use asktab_protocol::{ChartKind, ChartSpec, ColumnType, ResultSet, Value};

use self::levels::{Keep, Levels, printable};
pub use self::pivot::{Pivot, pivot, pivot_rows};
use self::plots::Parts;
use crate::choose::{MAX_SCALE_GAP, MAX_SERIES};
use crate::column::Column;

const MAX_FACETS: usize = 12;

/// Where a chart is drawn, and for whom.
pub struct Frame<'a> {
    pub width: u32,
    /// `None` is as much as the chart needs.
    pub height: Option<u32>,
    /// The labels of a blank, and of a pie's small slices together.
    pub blank: &'a str,
    pub other: &'a str,
    pub write: &'a dyn Fn(&Value, ColumnType) -> String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Drawing {
    /// Plain data. It is never evaluated, so no cell can become code.
    pub option: serde_json::Value,
    pub height: u32,
    pub captions: Vec<Caption>,
    /// For each series: the figure that it draws, and the result's row at each of its points.
    pub origins: Vec<(String, Vec<Option<usize>>)>,
}

/// What a reader must know that the picture does not show.
#[derive(Debug, Clone, PartialEq)]
pub enum Caption {
    FirstRows {
        shown: u64,
        total: u64,
    },
    EvenSample {
        shown: u64,
        total: u64,
    },
    Extremes {
        shown: u64,
        total: u64,
    },
    FirstValues {
        column: String,
        shown: usize,
        total: usize,
    },
    LargestValues {
        column: String,
        shown: usize,
        total: usize,
    },
    /// Rows with a blank where the chart needs a number or a date.
    Unplaced {
        rows: usize,
    },
    OwnScales,
    Whiskers,
}

/// One pair of axes.
struct Panel<'a> {
    title: Option<String>,
    rows: Vec<usize>,
    figures: Vec<Column<'a>>,
}

/// Gives `None` where the result lacks a column of the spec, or cannot be drawn so.
pub fn draw(spec: &ChartSpec, result: &ResultSet, frame: &Frame) -> Option<Drawing> {
    // Shares of a part of the rows would pass for shares of the whole.
    if spec.kind == ChartKind::Pie && !result.is_complete() {
        return None;
    }
    let columns = |names: &[String]| -> Option<Vec<Column>> {
        names.iter().take(MAX_SERIES).map(|name| Column::named(result, name)).collect()
    };
    let (figures, apart) = (columns(&spec.y)?, columns(&spec.apart)?);
    let (first, rows) = (*figures.first()?, Vec::from_iter(0..result.head.len()));
    if spec.kind == ChartKind::Map {
        let captions = Vec::from_iter(coverage(spec, result));
        return Some(Drawing {
            captions,
            ..map::draw(Column::named(result, &spec.x)?, first, frame)
        });
    }
    let parts = Parts::new(spec, result, first, &rows, frame)?;
    let mut captions = Vec::from_iter(coverage(spec, result));
    captions.extend(parts.captions());

    let mut panels = Vec::new();
    if let Some(facet) = columns(spec.facet.as_slice())?.pop() {
        let facets = Levels::new(facet, &rows, true, Keep::Largest(MAX_FACETS, first), frame);
        panels.extend(facets.labels.iter().enumerate().map(|(place, label)| Panel {
            title: Some(label.clone()),
            rows: facets.rows_at(place, &rows),
            figures: figures.clone(),
        }));
        captions.extend(facets.caption);
    } else if spec.kind == ChartKind::Combo {
        panels.push(Panel {
            title: None,
            rows: rows.clone(),
            figures: vec![first, *apart.first()?],
        });
    } else {
        let groups = [figures].into_iter().chain(apart.iter().map(|figure| vec![*figure]));
        panels.extend(groups.map(|figures| {
            let names: Vec<String> = figures.iter().map(|it| printable(&it.name())).collect();
            Panel {
                title: (!apart.is_empty()).then(|| names.join(", ")),
                rows: rows.clone(),
                figures,
            }
        }));
    }
    let plots: Vec<_> = panels.iter().map(|panel| parts.plot(panel)).collect::<Option<_>>()?;
    let reach = || plots.iter().map(|plot| plot.range.0.abs().max(plot.range.1.abs()));
    let (least, most) = (reach().reduce(f64::min)?, reach().reduce(f64::max)?);
    let is_alike = spec.facet.is_some() && most <= MAX_SCALE_GAP * least;
    if plots.len() > 1 && !is_alike && !matches!(spec.kind, ChartKind::Pie | ChartKind::Heatmap) {
        captions.push(Caption::OwnScales);
    }
    let titles = panels.into_iter().map(|panel| panel.title).collect();
    Some(Drawing { captions, ..layout::arrange(spec.kind, plots, titles, is_alike, frame) })
}

fn coverage(spec: &ChartSpec, result: &ResultSet) -> Option<Caption> {
    let shown = result.head.len() as u64;
    match spec.sampled_from {
        _ if !result.is_complete() => {
            Some(Caption::FirstRows { shown, total: spec.sampled_from.unwrap_or(result.row_count) })
        }
        Some(total) if spec.kind == ChartKind::Scatter => {
            Some(Caption::EvenSample { shown, total })
        }
        total => Some(Caption::Extremes { shown, total: total? }),
    }
}

/// The columns that place a row in the chart, with that row's values.
pub fn keys(spec: &ChartSpec, result: &ResultSet, row: usize) -> Vec<(String, Value)> {
    let height = spec.y.first().filter(|_| spec.kind == ChartKind::Scatter);
    let names = [&spec.x].into_iter().chain(height).chain(&spec.series).chain(&spec.facet);
    let columns = names.filter_map(|name| Column::named(result, name));
    columns.map(|column| (column.name(), column.cell(row).clone())).collect()
}

pub fn runs_over_time(spec: &ChartSpec, result: &ResultSet) -> bool {
    matches!(spec.kind, ChartKind::Bar | ChartKind::Line | ChartKind::Area | ChartKind::Combo)
        && Column::named(result, &spec.x).is_some_and(Column::is_time)
}
