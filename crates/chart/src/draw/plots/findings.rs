//! What an analysis draws: a waterfall, and a band, marks or headlines on a line.

use charming::series::{Bar, Line, Scatter};
use serde_json::{Value as Json, json};

use super::{Panel, Parts, Plot, Trace, printable};
use crate::column::Column;

const NARROW: u32 = 600;
const LABEL_WIDTH: u32 = 150;
const LABELLED_HEIGHT: u32 = 400;

impl Parts<'_> {
    /// Each bar stands on an unseen one. Gains, losses and the total take the first three colours.
    pub(super) fn waterfall(&self, panel: &Panel) -> Plot {
        let (figure, rows) = (panel.figures[0], self.along.spread(&panel.rows));
        let changes: Vec<f64> = rows
            .iter()
            .map(|row| row.and_then(|it| figure.cell(it).as_f64()).unwrap_or(0.0))
            .collect();
        let is_total = |at: usize| at + 1 == changes.len();
        let trace = |point: &dyn Fn(usize) -> Json, style| {
            let bar = Bar::new().name(printable(&figure.name())).stack("all");
            Trace { style, ..Trace::of(bar, figure, rows.clone(), |at, _| point(at)) }
        };
        let start =
            |at: usize| json!(if is_total(at) { 0.0 } else { changes[..at].iter().sum::<f64>() });
        let colour = |at: usize| if is_total(at) { 2 } else { usize::from(changes[at] < 0.0) };
        let traces = vec![
            trace(
                &start,
                json!({"stackStrategy": "all", "silent": true, "itemStyle": {"color": "transparent"}}),
            ),
            trace(
                &|at| json!({"value": changes[at], "paletteIndex": colour(at)}),
                json!({"stackStrategy": "all"}),
            ),
        ];
        // Cut short, "City = Astana" would lose the part that matters.
        let fitted = |label: &String| match self.frame.width < NARROW {
            true => label.replace(", ", ",\n").replace(" = ", " =\n"),
            false => label.replace(", ", ",\n"),
        };
        let labels: Vec<String> = self.along.labels.iter().map(fitted).collect();
        let lines = labels.iter().map(|it| it.lines().count()).max().unwrap_or(1) as u32;
        Plot {
            is_lying: true,
            height: 48 + (22 + 13 * lines) * changes.len() as u32,
            ..self.upright(panel, self.categories().data(labels), traces)
        }
    }

    pub(super) fn annotated(&self, mut plot: Plot, panel: &Panel) -> Option<Plot> {
        let rows = self.along.spread(&panel.rows);
        let point = |at: usize, value: Option<f64>| match self.is_continuous {
            true => json!([self.along.values[at], value]),
            false => json!(value),
        };
        if let Some([low, high]) = &self.spec.band {
            let (low, high) = (Column::named(self.result, low)?, Column::named(self.result, high)?);
            // The band is its width, stacked on its lower edge.
            let width = |at: usize, top: Option<f64>| {
                point(at, top.and_then(|top| Some(top - low.cell(rows[at]?).as_f64()?)))
            };
            let edge = || {
                Line::new()
                    .name(printable(&panel.figures[panel.figures.len() - 1].name()))
                    .stack("all")
                    .show_symbol(false)
            };
            let style = |opacity: f64| json!({"stackStrategy": "all", "silent": true, "tooltip": {"show": false}, "lineStyle": {"opacity": 0}, "areaStyle": {"opacity": opacity}});
            plot.traces
                .push(Trace { style: style(0.0), ..Trace::of(edge(), low, rows.clone(), point) });
            plot.traces
                .push(Trace { style: style(0.22), ..Trace::of(edge(), high, rows.clone(), width) });
        }
        if let Some(marks) = &self.spec.marks {
            let (marks, style) = (
                Column::named(self.result, marks)?,
                json!({"z": 5, "paletteIndex": 3, "itemStyle": {"opacity": 1}}),
            );
            plot.traces.push(Trace {
                style,
                ..Trace::of(
                    Scatter::new().name(printable(&marks.name())),
                    marks,
                    rows.clone(),
                    point,
                )
            });
        }
        match &self.spec.mark_labels {
            Some(labels) => Some(self.labelled(plot, Column::named(self.result, labels)?)),
            None => Some(plot),
        }
    }

    /// Writes at each mark of the last series. On a phone, or near another mark, there is room
    /// only for a label's first word.
    fn labelled(&self, mut plot: Plot, labels: Column) -> Plot {
        let Some((marks, lines)) = plot.traces.split_last_mut() else { return plot };
        // A mark may stand on a day that has no figure, which is no gap in the line.
        lines
            .iter_mut()
            .for_each(|it| it.style = json!({"connectNulls": true, "showSymbol": false}));
        let (count, is_narrow) = (marks.data.len(), self.frame.width < NARROW);
        let is_marked =
            |at: &usize| marks.rows[*at].is_some_and(|it| labels.cell(it).as_str().is_some());
        let marked = Vec::from_iter((0..marks.rows.len()).filter(is_marked));
        for (at, (point, row)) in marks.data.iter_mut().zip(&marks.rows).enumerate() {
            let Some(text) = row.and_then(|it| labels.cell(it).as_str()) else { continue };
            let is_crowded = marked.iter().any(|it| *it != at && 4 * it.abs_diff(at) < count);
            let shown = |line: &str| {
                printable(if is_narrow || is_crowded {
                    line.split(' ').next().unwrap_or(line)
                } else {
                    line
                })
            };
            let side = if 2 * at < count { "left" } else { "right" };
            *point = json!({
                "value": [point[0], point[1], printable(text)],
                "name": Vec::from_iter(text.lines().map(shown)).join("\n"),
                "label": {"show": true, "align": side},
            });
        }
        marks.style["label"] = json!({"formatter": "{b}", "position": "top", "distance": 16, "fontSize": 11, "width": LABEL_WIDTH, "overflow": "truncate"});
        marks.style["labelLine"] = json!({"show": true});
        marks.style["labelLayout"] = json!({"moveOverlap": "shiftY"});
        marks.style["encode"] = json!({"x": 0, "y": 1, "tooltip": [2]});
        Plot {
            axes: plot.axes.map(|(along, up)| (along, up.scale(true))),
            height: LABELLED_HEIGHT,
            ..plot
        }
    }
}
