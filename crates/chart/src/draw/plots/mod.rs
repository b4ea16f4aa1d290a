//! The axes and series of one panel, for each kind of chart.

mod findings;

use asktab_protocol::{ChartKind, ChartSpec, ResultSet, Value};
use charming::component::Axis;
use charming::element::{AxisType, NameLocation};
use charming::series::{Bar, Boxplot, Heatmap, Line, Pie, Scatter, Series};
use serde_json::{Value as Json, json};

use super::levels::{Keep, Levels, printable};
use super::{Caption, Frame, Panel};
use crate::choose::{MAX_SERIES, MAX_SLICES};
use crate::column::Column;

/// Each of these needs room for its label. Bars that stand on a time line need none.
const MAX_NAMED: usize = 40;
const MAX_STANDING: usize = 400;
const USUAL_HEIGHT: u32 = 300;

pub(super) struct Plot {
    /// The axis of the labels, then that of the figures.
    pub axes: Option<(Axis, Axis)>,
    /// Whether the labels run down the side.
    pub is_lying: bool,
    pub traces: Vec<Trace>,
    /// The lowest and highest that the figures reach.
    pub range: (f64, f64),
    pub height: u32,
}

pub(super) struct Trace {
    pub series: Series,
    pub data: Vec<Json>,
    pub figure: String,
    pub rows: Vec<Option<usize>>,
    /// Settings that override the usual ones.
    pub style: Json,
}

/// What all of a chart's panels share, so that a value has one place and colour in each.
pub(super) struct Parts<'a> {
    spec: &'a ChartSpec,
    result: &'a ResultSet,
    frame: &'a Frame<'a>,
    x: Column<'a>,
    along: Levels<'a>,
    split: Option<Levels<'a>>,
    size: Option<Column<'a>>,
    /// Whether x is drawn to scale, so that a gap shows.
    is_continuous: bool,
    unplaced: usize,
}

impl<'a> Parts<'a> {
    pub fn new(
        spec: &'a ChartSpec,
        result: &'a ResultSet,
        first: Column<'a>,
        rows: &[usize],
        frame: &'a Frame<'a>,
    ) -> Option<Self> {
        use ChartKind::*;
        let optional = |name: &Option<String>| match name {
            Some(name) => Column::named(result, name).map(Some),
            None => Some(None),
        };
        let (x, series) = (Column::named(result, &spec.x)?, optional(&spec.series)?);
        let has_order = x.is_time() || x.is_number();
        let (sorted, keep) = match spec.kind {
            Waterfall => (false, Keep::First(MAX_NAMED)),
            Bar | Box | Combo if has_order => (false, Keep::First(MAX_STANDING)),
            Bar | Box | Combo => (false, Keep::First(MAX_NAMED)),
            Heatmap if has_order => (true, Keep::First(MAX_STANDING)),
            Heatmap => (true, Keep::Largest(MAX_NAMED, first)),
            Pie => (false, Keep::First(usize::MAX)),
            _ => (has_order, Keep::First(usize::MAX)),
        };
        let most = if spec.kind == Heatmap { MAX_NAMED } else { MAX_SERIES };
        let split = series.map(|column| {
            let sorted = column.is_time() || !matches!(spec.kind, Bar | Line | Area);
            Levels::new(column, rows, sorted, Keep::Largest(most, first), frame)
        });
        let is_continuous = match spec.kind {
            Line | Area => x.field().kind.is_temporal() || (x.is_number() && x.distinct() > 60),
            kind => kind == Scatter,
        };
        let is_unplaced = |row: &&usize| {
            (is_continuous && *x.cell(**row) == Value::Null)
                || (spec.kind == Scatter && *first.cell(**row) == Value::Null)
        };
        let (along, unplaced) =
            (Levels::new(x, rows, sorted, keep, frame), rows.iter().filter(is_unplaced).count());
        Some(Self {
            spec,
            result,
            frame,
            x,
            along,
            split,
            size: optional(&spec.size)?,
            is_continuous,
            unplaced,
        })
    }

    pub fn captions(&self) -> impl Iterator<Item = Caption> {
        let cuts =
            self.split.iter().chain([&self.along]).filter_map(|levels| levels.caption.clone());
        cuts.chain((self.unplaced > 0).then_some(Caption::Unplaced { rows: self.unplaced }))
            .chain((self.spec.kind == ChartKind::Box).then_some(Caption::Whiskers))
    }

    pub fn plot(&self, panel: &Panel) -> Option<Plot> {
        match self.spec.kind {
            ChartKind::Bar => Some(self.bars(panel)),
            ChartKind::Line | ChartKind::Area => self.annotated(self.lines(panel), panel),
            ChartKind::Pie => self.pie(panel),
            ChartKind::Scatter => Some(self.scatter(panel)),
            ChartKind::Histogram => self.histogram(panel),
            ChartKind::Box => self.boxes(panel),
            ChartKind::Heatmap => self.heatmap(panel),
            ChartKind::Waterfall => Some(self.waterfall(panel)),
            ChartKind::Combo => {
                let (mut bars, mut line) =
                    (self.bars(panel).traces, self.lines(panel).traces.pop()?);
                line.style = json!({"yAxisIndex": 1});
                bars[1] = line;
                Some(self.upright(panel, self.categories(), bars))
            }
            ChartKind::Pivot | ChartKind::Map => None,
        }
    }

    /// Each series with its name, its figure and its rows.
    fn series<'p>(&self, panel: &Panel<'p>) -> Vec<(String, Column<'p>, Vec<usize>)> {
        let Some(split) = &self.split else {
            let whole =
                |figure: &Column<'p>| (printable(&figure.name()), *figure, panel.rows.clone());
            return panel.figures.iter().map(whole).collect();
        };
        let labels = split.labels.iter().enumerate();
        labels
            .map(|(place, label)| {
                (label.clone(), panel.figures[0], split.rows_at(place, &panel.rows))
            })
            .collect()
    }

    fn categories(&self) -> Axis {
        Axis::new().type_(AxisType::Category).data(self.along.labels.clone())
    }

    fn upright(&self, panel: &Panel, along: Axis, traces: Vec<Trace>) -> Plot {
        let heights: Vec<f64> = if self.spec.stacked || self.spec.kind == ChartKind::Histogram {
            // Gains stack upwards and losses downwards.
            let mut stacks = vec![[0.0; 2]; self.along.values.len()];
            for &row in &panel.rows {
                if let Some((place, value)) =
                    self.along.places[row].zip(panel.figures[0].cell(row).as_f64())
                {
                    stacks[place][usize::from(value < 0.0)] += value;
                }
            }
            stacks.concat()
        } else {
            let cells =
                panel.figures.iter().flat_map(|it| panel.rows.iter().map(|row| it.cell(*row)));
            cells.filter_map(Value::as_f64).collect()
        };
        let end = |pick: fn(f64, f64) -> f64| heights.iter().copied().reduce(pick).unwrap_or(0.0);
        Plot {
            axes: Some((along, Axis::new().type_(AxisType::Value))),
            is_lying: false,
            traces,
            range: (end(f64::min), end(f64::max)),
            height: USUAL_HEIGHT,
        }
    }

    /// Names are easier to read beside bars than under them.
    fn laid_down(&self, plot: Plot, abreast: usize) -> Plot {
        if self.x.is_time() || self.x.is_number() {
            return plot;
        }
        let height = (48 + self.along.labels.len() * (14 + 12 * abreast)).min(900) as u32;
        Plot { is_lying: true, height, ..plot }
    }

    fn bars(&self, panel: &Panel) -> Plot {
        let trace = |(name, figure, rows): (String, Column, Vec<usize>)| {
            let bar = if self.spec.stacked { Bar::new().stack("all") } else { Bar::new() };
            Trace::of(bar.name(name), figure, self.along.spread(&rows), |_, value| json!(value))
        };
        let traces: Vec<Trace> = self.series(panel).into_iter().map(trace).collect();
        let abreast = if self.spec.stacked { 1 } else { traces.len() };
        self.laid_down(self.upright(panel, self.categories(), traces), abreast)
    }

    fn lines(&self, panel: &Panel) -> Plot {
        let trace = |(name, figure, rows): (String, Column, Vec<usize>)| {
            let mut line = Line::new().name(name).show_symbol(self.along.values.len() <= 40);
            if self.spec.kind == ChartKind::Area {
                line = line.area_style(charming::element::AreaStyle::new().opacity(0.35));
            }
            if self.spec.stacked {
                line = line.stack("all");
            }
            let mut points: Vec<_> =
                self.along.values.iter().zip(self.along.spread(&rows)).collect();
            if self.is_continuous {
                // Thinned series have their rows at different places, which are no gaps.
                let is_thinned = self.spec.sampled_from.is_some();
                points.retain(|(at, row)| ***at != Value::Null && (row.is_some() || !is_thinned));
            }
            let point = |place: usize, value: Option<f64>| {
                // In a stack of sums, no row adds nothing.
                let value = value.or(self.spec.stacked.then_some(0.0));
                if self.is_continuous { json!([points[place].0, value]) } else { json!(value) }
            };
            Trace::of(line, figure, points.iter().map(|(_, row)| *row).collect(), point)
        };
        let along = if self.is_continuous { self.scale(self.x) } else { self.categories() };
        self.upright(panel, along, self.series(panel).into_iter().map(trace).collect())
    }

    fn scale(&self, column: Column) -> Axis {
        match column.field().kind.is_temporal() {
            true => Axis::new().type_(AxisType::Time),
            false => named(Axis::new().type_(AxisType::Value).scale(true), column),
        }
    }

    /// Losses are never slices. Past the palette, the smallest slices become one.
    fn pie(&self, panel: &Panel) -> Option<Plot> {
        let figure = Some(panel.figures[0]).filter(|figure| figure.can_be_sliced())?;
        let room = MAX_SLICES - usize::from(self.along.values.len() > MAX_SLICES);
        let all = Vec::from_iter(0..self.along.places.len());
        let slices = Levels::new(self.x, &all, false, Keep::Largest(room, figure), self.frame);
        let pie = Pie::new().name(printable(&figure.name())).radius(vec!["36%", "62%"]);
        let rows: Vec<usize> = slices
            .spread(&panel.rows)
            .into_iter()
            .flatten()
            .filter(|row| *figure.cell(*row) != Value::Null)
            .collect();
        let slice = |at: usize, value| json!({"name": slices.places[rows[at]].map(|it| &slices.labels[it]), "value": value});
        let mut trace = Trace::of(pie, figure, rows.iter().copied().map(Some).collect(), slice);
        let small = panel.rows.iter().filter(|row| slices.places[**row].is_none());
        let rest = small.filter_map(|row| figure.cell(*row).as_f64()).reduce(|a, b| a + b);
        trace.data.extend(rest.map(|value| json!({"name": self.frame.other, "value": value})));
        Some(Plot { axes: None, ..self.upright(panel, Axis::new(), vec![trace]) })
    }

    fn scatter(&self, panel: &Panel) -> Plot {
        let largest = self.size.map_or(0.0, Column::magnitude).max(f64::MIN_POSITIVE);
        let trace = |(name, figure, mut rows): (String, Column, Vec<usize>)| {
            rows.retain(|row| {
                *self.x.cell(*row) != Value::Null && *figure.cell(*row) != Value::Null
            });
            let point = |at: usize, value| match self.size.map(|size| size.cell(rows[at]).as_f64())
            {
                None => json!([self.x.cell(rows[at]), value]),
                // The eye reads a point's area.
                Some(size) => json!({
                    "value": [self.x.cell(rows[at]), value, size],
                    "symbolSize": (30.0 * (size.unwrap_or(0.0).abs() / largest).sqrt()).max(3.0),
                }),
            };
            Trace::of(
                Scatter::new().name(name),
                figure,
                rows.iter().copied().map(Some).collect(),
                point,
            )
        };
        let plot =
            self.upright(panel, Axis::new(), self.series(panel).into_iter().map(trace).collect());
        Plot {
            axes: Some((self.scale(self.x), self.scale(panel.figures[0]).name_gap(48.0))),
            ..plot
        }
    }

    /// Empty bands keep their place, so that the axis is to scale.
    fn histogram(&self, panel: &Panel) -> Option<Plot> {
        let (first, width, length) = self.x.bands()?;
        let trace = |(name, figure, rows): (String, Column, Vec<usize>)| {
            let mut bands = vec![None; length];
            for row in rows {
                let band = (self.x.cell(row).as_f64().unwrap_or(first) - first) / width;
                bands[band.round() as usize] = Some(row);
            }
            Trace::of(Bar::new().name(name).stack("all"), figure, bands, |_, count| {
                json!(count.unwrap_or(0.0))
            })
        };
        let edge = |band: usize| ((first + band as f64 * width) * 1e9).round() / 1e9;
        let labels: Vec<_> =
            (0..length).map(|band| format!("{}–{}", edge(band), edge(band + 1))).collect();
        let along = named(Axis::new().type_(AxisType::Category).data(labels), self.x);
        Some(self.upright(panel, along, self.series(panel).into_iter().map(trace).collect()))
    }

    fn boxes(&self, panel: &Panel) -> Option<Plot> {
        let five: [Column; 5] = panel.figures[..].try_into().ok()?;
        let median = Panel { title: None, rows: panel.rows.clone(), figures: vec![five[2]] };
        let trace = |(name, figure, rows): (String, Column, Vec<usize>)| {
            let rows = self.along.spread(&rows);
            let point =
                |at: usize, _| rows[at].map_or(json!([]), |row| json!(five.map(|it| it.cell(row))));
            Trace::of(Boxplot::new().name(name), figure, rows.clone(), point)
        };
        let traces: Vec<Trace> = self.series(&median).into_iter().map(trace).collect();
        let abreast = traces.len() + 1;
        Some(self.laid_down(self.upright(panel, self.categories(), traces), abreast))
    }

    fn heatmap(&self, panel: &Panel) -> Option<Plot> {
        let (down, figure) = (self.split.as_ref()?, panel.figures[0]);
        let place = |row: usize| {
            self.along.places[row]
                .zip(down.places[row])
                .filter(|_| *figure.cell(row) != Value::Null)
        };
        let cells: Vec<_> =
            panel.rows.iter().filter_map(|row| Some((*row, place(*row)?))).collect();
        let point = |at: usize, value| {
            let (x, y) = cells[at].1;
            json!({"name": format!("{} · {}", down.labels[y], self.along.labels[x]), "value": [x, y, value]})
        };
        let rows = cells.iter().map(|(row, _)| Some(*row)).collect();
        let trace = Trace::of(Heatmap::new().name(printable(&figure.name())), figure, rows, point);
        let side = Axis::new().type_(AxisType::Category).data(down.labels.clone()).inverse(true);
        Some(Plot {
            axes: Some((self.categories(), side)),
            height: 70 + 24 * down.labels.len() as u32,
            ..self.upright(panel, Axis::new(), vec![trace])
        })
    }
}

impl Trace {
    /// `point` is given a point's place among `rows`, and its figure.
    fn of(
        series: impl Into<Series>,
        figure: Column,
        rows: Vec<Option<usize>>,
        point: impl Fn(usize, Option<f64>) -> Json,
    ) -> Self {
        let values = rows.iter().map(|row| figure.cell((*row)?).as_f64());
        let data = values.enumerate().map(|(at, value)| point(at, value)).collect();
        Self { series: series.into(), data, figure: figure.name(), rows, style: Json::Null }
    }
}

fn named(axis: Axis, column: Column) -> Axis {
    axis.name(printable(&column.name())).name_location(NameLocation::Middle).name_gap(30.0)
}
