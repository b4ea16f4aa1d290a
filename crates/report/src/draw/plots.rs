//! The marks of each shape of chart.

use std::ops::Range;

use asktab_text::format_number;

use super::scale::Scale;
use super::{
    Anchor, Colour, INK, MUTED, Mark, Picture, Point, RULE, WHITE, WIDTH, clipped, colour,
    text_width, widest,
};
use crate::{Chart, Shape};

const PLOT_HEIGHT: f64 = 170.0;
const LINE_HEIGHT: f64 = 20.0;
const LONGEST_LABEL: f64 = 230.0;

fn values(chart: &Chart) -> impl Iterator<Item = f64> {
    chart.series.iter().flat_map(|it| it.values.iter().flatten().copied())
}

impl Picture {
    fn write(&mut self, at: Point, anchor: Anchor, text: String, colour: Colour) {
        self.marks.push(Mark::Text(at, anchor, text, colour));
    }

    fn number(&self, value: f64) -> String {
        format_number(if value.abs() >= 1e4 { value.round() } else { value }, self.language)
    }

    fn legend(&mut self, chart: &Chart) {
        let mut left = WIDTH;
        for (series, nth) in chart.series.iter().zip(0..).filter(|_| chart.series.len() > 1) {
            let name = clipped(&series.name, LONGEST_LABEL);
            let room = text_width(&name) + 28.0;
            if left + room > WIDTH {
                (left, self.height) = (0.0, self.height + LINE_HEIGHT);
            }
            let middle = self.height - LINE_HEIGHT / 2.0;
            self.marks.push(Mark::Block(
                (left, middle - 4.0),
                (left + 9.0, middle + 5.0),
                colour(nth),
            ));
            self.write((left + 13.0, middle), Anchor::Start, name, MUTED);
            left += room;
        }
    }

    /// Draws the scale at the left, and gives the room beside it: across, and from the bottom up.
    fn frame(&mut self, scale: &Scale) -> (Range<f64>, Range<f64>) {
        let labels: Vec<String> = scale.ticks.iter().map(|it| self.number(*it)).collect();
        let (across, up) = (
            widest(&labels) + 8.0..WIDTH - 4.0,
            self.height + 10.0 + PLOT_HEIGHT..self.height + 10.0,
        );
        for (tick, label) in scale.ticks.iter().zip(labels) {
            let y = scale.place(*tick, &up);
            self.marks.push(Mark::Stroke(vec![(across.start, y), (across.end, y)], 0.7, RULE));
            self.write((across.start - 6.0, y), Anchor::End, label, MUTED);
        }
        self.height = up.start + LINE_HEIGHT + 2.0;
        (across, up)
    }

    /// As many as fit, evenly.
    fn labels_along(&mut self, labels: &[String], across: &Range<f64>, y: f64) {
        let slot = (across.end - across.start) / labels.len() as f64;
        let room = widest(labels).min(LONGEST_LABEL / 2.0);
        for (nth, label) in labels.iter().enumerate().step_by(((room + 6.0) / slot).ceil() as usize)
        {
            let (label, x) = (clipped(label, room), across.start + slot * (nth as f64 + 0.5));
            if (text_width(&label) / 2.0..=WIDTH - text_width(&label) / 2.0).contains(&x) {
                self.write((x, y), Anchor::Middle, label, MUTED);
            }
        }
    }

    pub(super) fn upright(&mut self, chart: &Chart) {
        self.legend(chart);
        let scale =
            Scale::over(values(chart).chain((chart.shape == Shape::Columns).then_some(0.0)));
        let (across, up) = self.frame(&scale);
        self.labels_along(&chart.labels, &across, up.start + 12.0);
        let slot = (across.end - across.start) / chart.labels.len() as f64;
        let width = (0.8 * slot / chart.series.len() as f64).min(56.0);
        for (series, nth) in chart.series.iter().zip(0..) {
            let point = |(at, value): (usize, &Option<f64>)| {
                Some((across.start + slot * (at as f64 + 0.5), scale.place((*value)?, &up)))
            };
            let points: Vec<Option<Point>> = series.values.iter().enumerate().map(point).collect();
            for run in points.split(Option::is_none).filter(|it| !it.is_empty()) {
                let run: Vec<Point> = run.iter().flatten().copied().collect();
                match (chart.shape, &run[..]) {
                    (Shape::Line, [only]) => self.marks.push(Mark::Dot(*only, 3.0, colour(nth))),
                    (Shape::Line, _) => self.marks.push(Mark::Stroke(
                        run,
                        if slot < 3.0 { 1.0 } else { 1.8 },
                        colour(nth),
                    )),
                    _ => self.marks.extend(run.iter().map(|(x, y)| {
                        let left = x + width * (nth as f64 - chart.series.len() as f64 / 2.0);
                        Mark::Block((left, *y), (left + width, scale.place(0.0, &up)), colour(nth))
                    })),
                }
            }
        }
    }

    pub(super) fn bars(&mut self, chart: &Chart) {
        self.legend(chart);
        let room = widest(&chart.labels).min(LONGEST_LABEL);
        let (low, high) =
            values(chart).fold((0.0, 0.0), |(low, high), it| (it.min(low), it.max(high)));
        let length =
            WIDTH - room - 16.0 - widest(&Vec::from_iter(values(chart).map(|it| self.number(it))));
        let place =
            |value: f64| room + 8.0 + length * (value - low) / (high - low).max(f64::MIN_POSITIVE);
        let thickness = if chart.series.len() > 1 { 12.0 } else { 15.0 };
        for (at, label) in chart.labels.iter().enumerate() {
            self.height += 6.0;
            let middle = self.height + thickness * chart.series.len() as f64 / 2.0;
            self.write((room, middle), Anchor::End, clipped(label, room), INK);
            for (series, nth) in chart.series.iter().zip(0..) {
                let top = self.height;
                self.height += thickness;
                let Some(value) = series.values[at] else { continue };
                let own = if value < 0.0 && chart.series.len() == 1 { 1 } else { nth };
                self.marks.push(Mark::Block(
                    (place(0.0), top),
                    (place(value), self.height),
                    colour(own),
                ));
                self.write(
                    (place(value.max(0.0)) + 5.0, top + thickness / 2.0),
                    Anchor::Start,
                    self.number(value),
                    MUTED,
                );
            }
        }
        self.height += 6.0;
    }

    pub(super) fn heatmap(&mut self, chart: &Chart) {
        let room = widest(chart.series.iter().map(|it| &it.name)).min(LONGEST_LABEL);
        let across = room + 8.0..WIDTH;
        let slot = (across.end - across.start) / chart.labels.len() as f64;
        let reach = values(chart).map(f64::abs).fold(f64::MIN_POSITIVE, f64::max);
        self.labels_along(&chart.labels, &across, 9.0);
        self.height = LINE_HEIGHT;
        for series in &chart.series {
            let top = self.height;
            self.height += 26.0;
            self.write((room, top + 13.0), Anchor::End, clipped(&series.name, room), INK);
            for (at, value) in
                series.values.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?)))
            {
                let (left, depth, full) = (
                    across.start + slot * at as f64,
                    0.06 + 0.94 * value.abs() / reach,
                    colour(usize::from(value < 0.0)),
                );
                let tint = full.map(|it| (255.0 - depth * (255.0 - f64::from(it))) as u8);
                self.marks.push(Mark::Block(
                    (left + 0.5, top + 0.5),
                    (left + slot - 0.5, self.height - 0.5),
                    tint,
                ));
                let text = self.number(value);
                if text_width(&text) < slot {
                    self.write(
                        (left + slot / 2.0, top + 13.0),
                        Anchor::Middle,
                        text,
                        if depth > 0.7 && value > 0.0 { WHITE } else { INK },
                    );
                }
            }
        }
    }

    pub(super) fn scatter(&mut self, chart: &Chart) {
        let [xs, ys] = [0, 1].map(|it| &chart.series[it]);
        let [x_scale, y_scale] =
            [xs, ys].map(|it| Scale::over(it.values.iter().flatten().copied()));
        self.write((0.0, 8.0), Anchor::Start, clipped(&ys.name, WIDTH), INK);
        self.height = 14.0;
        let (across, up) = self.frame(&y_scale);
        let across = across.start + 10.0..across.end - 36.0;
        for tick in &x_scale.ticks {
            self.write(
                (x_scale.place(*tick, &across), up.start + 12.0),
                Anchor::Middle,
                self.number(*tick),
                MUTED,
            );
        }
        let points = xs.values.iter().zip(&ys.values).filter_map(|(x, y)| x.zip(*y));
        self.marks.extend(points.map(|(x, y)| {
            Mark::Dot((x_scale.place(x, &across), y_scale.place(y, &up)), 2.0, colour(0))
        }));
        self.write((WIDTH, self.height + 6.0), Anchor::End, clipped(&xs.name, WIDTH), INK);
        self.height += 14.0;
    }
}
