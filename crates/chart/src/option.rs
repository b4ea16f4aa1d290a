//! A chart spec and its rows as an ECharts option. Colours and fonts belong to the page's theme.

use std::collections::HashMap;

use asktab_protocol::{ChartKind, ChartSpec, ResultSet, Value};
use charming::Chart;
use charming::component::{Axis, Legend, LegendType};
use charming::datatype::CompositeValue;
use charming::element::{AxisType, NameLocation, Tooltip, Trigger};
use charming::series::{Bar, Line, Pie, Scatter};

use crate::column::Column;

const MAX_BARS: usize = 40;
const BLANK: &str = "(blank)";

#[derive(Debug, Clone, PartialEq)]
pub struct Drawing {
    /// Plain data. It is never evaluated, so no cell can become code.
    pub option: serde_json::Value,
    pub height: u32,
    /// Says so where the chart shows only part of the rows.
    pub caption: Option<String>,
}

/// The rows as series over the axis's labels.
struct Grid {
    labels: Vec<String>,
    series: Vec<(String, Vec<Option<f64>>)>,
}

/// Gives `None` where the spec names a column that the result lacks.
pub fn draw(spec: &ChartSpec, result: &ResultSet) -> Option<Drawing> {
    let x = Column::named(result, &spec.x)?;
    let y: Vec<Column> = spec.y.iter().map(|y| Column::named(result, y)).collect::<Option<_>>()?;
    let split = spec.series.as_ref().and_then(|name| Column::named(result, name));
    let first = *y.first()?;
    let mut caption = (!result.is_complete())
        .then(|| format!("The first {} of {} rows.", result.head.len(), result.row_count));
    let mut height = 320;
    let (chart, series_count) = if spec.kind == ChartKind::Scatter {
        scatter(x, first, split)
    } else if spec.kind == ChartKind::Histogram {
        histogram(x, first, split)?
    } else {
        let mut grid = grid(x, &y, split, spec.kind == ChartKind::Line && x.is_time());
        if spec.kind == ChartKind::Bar && grid.labels.len() > MAX_BARS {
            caption =
                Some(format!("The first {MAX_BARS} values of {}. The table has all.", spec.x));
            grid.labels.truncate(MAX_BARS);
            grid.series.iter_mut().for_each(|(_, values)| values.truncate(MAX_BARS));
        }
        let count = if spec.kind == ChartKind::Pie { grid.labels.len() } else { grid.series.len() };
        let chart = match spec.kind {
            ChartKind::Pie => pie(grid),
            ChartKind::Line => lines(grid, x.field().kind.is_temporal()),
            _ if x.is_time() || x.is_number() => bars(grid, false),
            // Names are easier to read beside bars than under them.
            _ => {
                height = (64 + grid.labels.len() * (18 + 12 * count)).min(900) as u32;
                bars(grid, true)
            }
        };
        (chart, count)
    };
    let by_axis = matches!(spec.kind, ChartKind::Bar | ChartKind::Line | ChartKind::Histogram);
    let chart = chart
        .tooltip(Tooltip::new().trigger(if by_axis { Trigger::Axis } else { Trigger::Item }))
        .legend(Legend::new().type_(LegendType::Scroll).show(series_count > 1));
    let mut option = serde_json::to_value(chart).ok()?;
    // ECharts builds its default tooltips as HTML, and charming has no field for this.
    option["tooltip"]["renderMode"] = "richText".into();
    if spec.kind == ChartKind::Histogram {
        for series in option["series"].as_array_mut()? {
            series["barCategoryGap"] = "4%".into();
            series["barMaxWidth"] = "100%".into();
        }
    }
    option.as_object_mut()?.remove("color");
    Some(Drawing { option, height, caption })
}

fn label(cell: &Value) -> String {
    if *cell == Value::Null { BLANK.to_owned() } else { cell.to_string() }
}

/// The different labels in the order of their first rows, and the place of each row's.
fn places(column: Column, sorted: bool) -> (Vec<String>, Vec<usize>) {
    let cells: Vec<String> = column.cells().map(label).collect();
    let mut ordered: Vec<&String> = cells.iter().collect();
    if sorted {
        ordered.sort_by_key(|label| (*label == BLANK, *label));
    }
    let (mut labels, mut place) = (Vec::new(), HashMap::new());
    for text in ordered {
        place.entry(text).or_insert_with(|| {
            labels.push(text.clone());
            labels.len() - 1
        });
    }
    (labels, cells.iter().map(|text| place[text]).collect())
}

fn grid(x: Column, y: &[Column], split: Option<Column>, sorted: bool) -> Grid {
    let (labels, columns) = places(x, sorted);
    let mut series = Vec::new();
    for figure in y {
        let (names, rows) = split.map_or_else(
            || (vec![figure.name()], vec![0; columns.len()]),
            |split| places(split, split.is_time()),
        );
        let start = series.len();
        series.extend(names.into_iter().map(|name| (name, vec![None; labels.len()])));
        for ((cell, row), column) in figure.cells().zip(rows).zip(&columns) {
            series[start + row].1[*column] = cell.as_f64();
        }
    }
    Grid { labels, series }
}

fn bars(grid: Grid, lying: bool) -> Chart {
    let names = Axis::new().type_(AxisType::Category).data(grid.labels).inverse(lying);
    let values = Axis::new().type_(AxisType::Value);
    let (x, y) = if lying { (values, names) } else { (names, values) };
    let add = |chart: Chart, (name, values)| chart.series(Bar::new().name(name).data(values));
    grid.series.into_iter().fold(Chart::new().x_axis(x).y_axis(y), add)
}

/// Empty bands keep their place, so that the axis is to scale.
fn histogram(x: Column, count: Column, split: Option<Column>) -> Option<(Chart, usize)> {
    let (first, width, length) = x.bands()?;
    let (names, rows) =
        split.map_or_else(|| (vec![count.name()], Vec::new()), |it| places(it, true));
    let mut counts = vec![vec![0.0; length]; names.len()];
    for (row, (start, count)) in x.numbers().zip(count.cells()).enumerate() {
        let band = ((start - first) / width).round() as usize;
        counts[rows.get(row).copied().unwrap_or(0)][band] += count.as_f64().unwrap_or(0.0);
    }
    let edge = |band: usize| ((first + band as f64 * width) * 1e9).round() / 1e9;
    let labels: Vec<_> =
        (0..length).map(|band| format!("{}–{}", edge(band), edge(band + 1))).collect();
    let axis = Axis::new().type_(AxisType::Category).data(labels).name(x.name());
    let chart = Chart::new()
        .x_axis(axis.name_location(NameLocation::Middle).name_gap(30.0))
        .y_axis(Axis::new().type_(AxisType::Value));
    let add = |chart: Chart, (name, counts): (&String, Vec<f64>)| {
        chart.series(Bar::new().name(name).stack("all").data(counts))
    };
    Some((names.iter().zip(counts).fold(chart, add), names.len()))
}

/// Real dates get a time axis, so that a gap between them shows.
fn lines(grid: Grid, is_dated: bool) -> Chart {
    let x = match is_dated {
        true => Axis::new().type_(AxisType::Time),
        false => Axis::new().type_(AxisType::Category).data(grid.labels.clone()),
    };
    let mut chart = Chart::new().x_axis(x).y_axis(Axis::new().type_(AxisType::Value));
    for (name, values) in grid.series {
        let line = Line::new().name(name).show_symbol(values.len() <= 40);
        chart = chart.series(if is_dated {
            let dated = grid.labels.iter().zip(values).filter(|(date, _)| *date != BLANK);
            let point = |(date, value): (&String, Option<f64>)| {
                CompositeValue::Array(vec![date.as_str().into(), value.into()])
            };
            line.data(dated.map(point).collect())
        } else {
            line.data(values)
        });
    }
    chart
}

fn pie(grid: Grid) -> Chart {
    grid.series.into_iter().take(1).fold(Chart::new(), |chart, (name, values)| {
        let slices = values.into_iter().zip(&grid.labels);
        let slices = slices.filter_map(|(value, label)| Some((value?, label.clone()))).collect();
        chart.series(Pie::new().name(name).radius(vec!["36%", "62%"]).data(slices))
    })
}

fn scatter(x: Column, y: Column, split: Option<Column>) -> (Chart, usize) {
    let axis = |column: Column, gap: f64| {
        let axis = Axis::new().type_(AxisType::Value).scale(true);
        axis.name(column.name()).name_location(NameLocation::Middle).name_gap(gap)
    };
    let (names, rows) = split.map_or_else(|| (vec![y.name()], Vec::new()), |it| places(it, true));
    let mut points = vec![Vec::new(); names.len()];
    for (row, (x, y)) in x.cells().zip(y.cells()).enumerate() {
        let point = x.as_f64().zip(y.as_f64()).map(|(x, y)| vec![x, y]);
        points[rows.get(row).copied().unwrap_or(0)].extend(point);
    }
    let count = names.len();
    let add = |chart: Chart, (name, points)| chart.series(Scatter::new().name(name).data(points));
    let chart = Chart::new().x_axis(axis(x, 30.0)).y_axis(axis(y, 48.0));
    (names.into_iter().zip(points).fold(chart, add), count)
}
