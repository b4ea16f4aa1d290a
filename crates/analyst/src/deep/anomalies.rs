//! `find_anomalies`: in the whole series and in each segment's, with the segment behind each.

use std::ops::Range;

use asktab_protocol::{ChartKind, ChartSpec, ColumnType, ResultSet, Row, Value};
use asktab_semantic::{Grain, Period};
use asktab_stats::anomalies::{Anomaly, LEAST_POINTS, Rhythm, scan};
use chrono::NaiveDate;

use super::attribution::{Scanned, attributed};
use super::days::{Coverage, Series};
use super::metric::Metric;
use super::query_context::{Outcome, QueryContext, Stop, chart, figure, worked_out};
use crate::{Answer, Database};

/// In standard deviations. Segments are many, so theirs is higher.
const THRESHOLD: f64 = 4.3;
const SEGMENT_THRESHOLD: f64 = 5.6;
const MOST_VALUES: u64 = 30;
const MOST_DIMENSIONS: usize = 5;
const MOST_ANOMALIES: usize = 50;
/// A series with more empty steps than this leaves is looked at in longer ones.
const LEAST_DENSITY: f64 = 0.65;

fn rhythm(grain: Grain) -> Rhythm {
    let (season, year, reach) = match grain {
        Grain::Week => (1, 52, 6),
        Grain::Month => (12, 12, 4),
        Grain::Quarter => (4, 4, 4),
        Grain::Year => (1, usize::MAX / 2, 4),
        _ => (7, 365, 14),
    };
    Rhythm { season, year, reach }
}

fn usual_grain(data: &Coverage) -> Grain {
    let suits = |grain: &Grain| {
        *grain as u8 >= data.grain as u8
            && data.whole(*grain).len() <= ResultSet::HEAD_ROWS
            && data.density(*grain) >= LEAST_DENSITY
    };
    [Grain::Day, Grain::Week, Grain::Month].into_iter().find(suits).unwrap_or(data.grain)
}

impl<D: Database> QueryContext<'_, D> {
    /// All of the history makes the baseline, and what lies in `period` is reported.
    pub async fn anomalies(
        &self,
        metric: &Metric,
        data: &Coverage,
        period: Option<Period>,
        grain: Option<Grain>,
    ) -> Outcome {
        let grain = grain
            .filter(|it| it.is_calendar() && *it as u8 >= data.grain as u8)
            .unwrap_or_else(|| usual_grain(data));
        let mut buckets = data.whole(grain);
        buckets.drain(..buckets.len().saturating_sub(ResultSet::HEAD_ROWS));
        if buckets.len() < LEAST_POINTS {
            return self.too_short(grain, buckets.len(), LEAST_POINTS);
        }
        let stretch = |span: &Range<usize>| Period {
            start: Some(buckets[span.start]),
            end: grain.shift(buckets[span.end - 1], 1),
        };
        let is_wanted = |span: &Range<usize>| period.is_none_or(|it| it.overlaps(stretch(span)));
        if !is_wanted(&(0..buckets.len())) {
            return Err(Stop::Lacks(self.word("no_rows", &[])));
        }
        let (source, whole) = self.series(metric, grain, &buckets, None).await?;
        let scanned = |segment: Option<(String, Value)>, mut series: Series| {
            if grain == Grain::Day {
                series.skip_closed_weekdays();
            }
            let threshold = if segment.is_some() { SEGMENT_THRESHOLD } else { THRESHOLD };
            Scanned { scan: scan(&series.values, rhythm(grain), threshold), segment, series }
        };
        let mut all: Vec<Scanned> =
            whole.into_iter().map(|(_, series)| scanned(None, series)).collect();
        for dimension in
            metric.dimensions.iter().filter(|it| it.variety <= MOST_VALUES).take(MOST_DIMENSIONS)
        {
            let (_, each) = self.series(metric, grain, &buckets, Some(&dimension.column)).await?;
            if (2..=MOST_VALUES as usize + 1).contains(&each.len()) {
                all.extend(
                    each.into_iter().map(|(value, series)| {
                        scanned(Some((dimension.name.clone(), value)), series)
                    }),
                );
            }
        }
        let is_ratio = metric.figure.bottom.is_some();
        let mut found = attributed(&all, is_ratio);
        found.retain(|(it, _)| {
            is_wanted(&if it.is_shift { it.span.start..it.span.start + 1 } else { it.span.clone() })
        });
        found.sort_by(|a, b| b.0.score.abs().total_cmp(&a.0.score.abs()));
        let count = found.len();
        found.truncate(MOST_ANOMALIES);

        let described = |(anomaly, shown): &(Anomaly, &Scanned)| {
            let (actual, expected) = shown.figures(anomaly, is_ratio);
            let kind = match (anomaly.is_shift, anomaly.score > 0.0) {
                _ if metric.figure.is_sum() && shown.is_slip(anomaly, actual - expected) => {
                    "entry_error"
                }
                (true, true) => "shift_up",
                (true, false) => "shift_down",
                (false, true) => "spike",
                (false, false) => "dip",
            };
            let span = if anomaly.is_shift {
                anomaly.span.start..anomaly.span.start + 1
            } else {
                anomaly.span.clone()
            };
            let segment = shown.segment.as_ref().map(|it| self.segment(std::slice::from_ref(it)));
            (stretch(&span), self.say(kind, &[]), segment, actual, expected)
        };
        let mut described: Vec<_> = found.iter().map(described).collect();
        let text = match described.first() {
            None => self.say("no_anomalies", &[&metric.name]),
            Some((when, kind, segment, actual, expected)) => {
                let kind =
                    segment.as_ref().map_or(kind.clone(), |it| self.say("anomaly_in", &[kind, it]));
                let strongest = self.say(
                    "anomaly",
                    &[
                        &self.period(*when),
                        &kind,
                        &self.figure(metric, *actual),
                        &self.figure(metric, *expected),
                    ],
                );
                self.say("anomalies", &[&metric.name, &count.to_string(), &strongest])
            }
        };
        described.sort_by_key(|it| it.0.start);
        let date =
            |day: Option<NaiveDate>| day.map_or(Value::Null, |it| Value::Text(it.to_string()));
        let rows = described.into_iter().map(|(when, kind, segment, actual, expected)| {
            vec![
                date(when.start),
                date(when.last_day()),
                Value::Text(kind),
                segment.map_or(Value::Null, Value::Text),
                figure(actual),
                figure(expected),
            ]
        });
        use ColumnType::{Date, Number, Text};
        let headed = |names: &[(&str, ColumnType)]| {
            names.iter().map(|(name, kind)| (self.say(name, &[]), *kind)).collect()
        };
        let result = worked_out(
            &source,
            headed(&[
                ("starts", Date),
                ("ends", Date),
                ("kind", Text),
                ("segment", Text),
                ("actual", Number),
                ("expected", Number),
            ]),
            rows.collect(),
        );

        let is_flagged = |at: usize| {
            found.iter().any(
                |(it, _)| if it.is_shift { it.span.start == at } else { it.span.contains(&at) },
            )
        };
        let point = |at: usize| -> Row {
            let actual = figure(all[0].series.values[at]);
            vec![
                date(Some(buckets[at])),
                actual.clone(),
                figure(all[0].scan.expected[at]),
                if is_flagged(at) { actual } else { Value::Null },
            ]
        };
        let points = (0..buckets.len()).filter(|at| is_wanted(&(*at..at + 1))).map(point).collect();
        let drawn = worked_out(
            &source,
            headed(&[
                ("starts", Date),
                ("actual", Number),
                ("expected", Number),
                ("flagged", Number),
            ]),
            points,
        );
        let answer = Answer {
            text,
            notes: vec![self.say("looked_by", &[&self.word(grain.name(), &[])])],
            units: [None, None, None, None, metric.unit.clone(), metric.unit.clone()].into(),
            chart: Some(ChartSpec {
                marks: Some(drawn.columns[3].name.clone()),
                ..chart(ChartKind::Line, &drawn, &[1, 2])
            }),
            chart_rows: Some(drawn),
            result: Some(result),
            ..Answer::default()
        };
        Ok(vec![self.found(answer, "1 from, 2 to, 3 kind, 4 segment, 5 actual, 6 expected")])
    }
}
