//! `forecast`: the steps after the data's last whole one, with intervals and a back-test.

use asktab_protocol::{ChartKind, ChartSpec, ColumnType, Row, Value};
use asktab_semantic::{Grain, Period};
use asktab_stats::forecast::{forecast, least_history};
use chrono::NaiveDate;

use super::analysis::Reach;
use super::days::Coverage;
use super::metric::Metric;
use super::query_context::{Outcome, QueryContext, chart, figure, worked_out};
use crate::{Answer, Database};

const MOST_STEPS: usize = 400;
/// The history that is drawn before the forecast.
const MOST_DRAWN: usize = 120;

/// The history's buckets, and those to forecast.
struct Steps {
    grain: Grain,
    past: Vec<NaiveDate>,
    ahead: Vec<NaiveDate>,
}

impl Steps {
    fn new(grain: Grain, reach: Option<Reach>, data: &Coverage) -> Self {
        let past = data.whole(grain);
        let next = past.last().and_then(|it| grain.shift(*it, 1)).unwrap_or(data.end);
        let end = match reach {
            Some(Reach::Next(count, unit)) => unit.shift(next, count.min(9_999) as i32),
            Some(Reach::Through(period)) => period.end.or_else(|| grain.shift(period.start?, 3)),
            None => grain.shift(next, if grain == Grain::Day { 14 } else { 3 }),
        };
        let ahead = std::iter::successors(Some(next), |it| grain.shift(*it, 1))
            .take_while(|it| Some(*it) < end);
        Self { grain, past, ahead: ahead.take(MOST_STEPS + 1).collect() }
    }

    fn needed(&self) -> usize {
        least_history(self.ahead.len())
    }
}

fn label(grain: Grain, start: NaiveDate) -> Value {
    Value::Text(start.format(if grain == Grain::Month { "%Y-%m" } else { "%Y-%m-%d" }).to_string())
}

impl<D: Database> QueryContext<'_, D> {
    pub async fn forecast(
        &self,
        metric: &Metric,
        grain: Option<Grain>,
        reach: Option<Reach>,
    ) -> Outcome {
        let data = self.coverage(metric).await?;
        let unit = match reach {
            Some(Reach::Next(_, unit)) => Some(unit),
            Some(Reach::Through(period)) => period.grain(),
            None => None,
        };
        let wanted = grain
            .or(unit.filter(|it| matches!(it, Grain::Day | Grain::Week)))
            .filter(|it| it.is_calendar())
            .unwrap_or(Grain::Month);
        let mut steps = Steps::new(
            if (wanted as u8) < data.grain as u8 { data.grain } else { wanted },
            reach,
            &data,
        );
        // Months that are too few may hold days enough, for a forecast that is short beside them.
        if steps.past.len() < steps.needed()
            && grain.is_none()
            && data.grain == Grain::Day
            && data.density(Grain::Day) > 0.65
        {
            let daily = Steps::new(Grain::Day, reach, &data);
            steps = if daily.past.len() >= (4 * daily.ahead.len()).max(28) { daily } else { steps };
        }
        let Steps { grain, past, ahead } = &steps;
        if ahead.is_empty() {
            return self.lacks("already_known", &[]);
        }
        if past.len() < steps.needed() || ahead.len() > MOST_STEPS {
            return self.too_short(*grain, past.len(), steps.needed());
        }
        let (source, mut all) = self.series(metric, *grain, past, None).await?;
        let mut history = all.remove(0).1;
        // A segment's history starts with its first row. A ratio with no rows stays as it was.
        let is_known = |at: &usize| history.rows[*at] > 0.0 && history.values[*at].is_finite();
        let first = (0..past.len()).find(is_known).unwrap_or(past.len());
        for at in first + 1..past.len() {
            history.values[at] = if history.values[at].is_nan() {
                history.values[at - 1]
            } else {
                history.values[at]
            };
        }
        let (past, values) = (&past[first..], &history.values[first..]);
        let season = match grain {
            Grain::Day => 7,
            Grain::Week => 52,
            Grain::Month => 12,
            Grain::Quarter => 4,
            _ => 1,
        };
        let Some(made) = forecast(values, season, ahead.len()) else {
            return self.too_short(*grain, past.len(), steps.needed());
        };

        let bucket = |start: NaiveDate| Period { start: Some(start), end: grain.shift(start, 1) };
        let is_asked = |start: &NaiveDate| !matches!(reach, Some(Reach::Through(period)) if !period.overlaps(bucket(*start)));
        let asked: Vec<_> = ahead
            .iter()
            .copied()
            .zip(made.steps.iter().copied())
            .filter(|it| is_asked(&it.0))
            .collect();
        let (Some(&(start, near)), Some(&(last, far))) = (asked.first(), asked.last()) else {
            return self.lacks("already_known", &[]);
        };
        let [near, far] = [near, far].map(|it| it.map(|value| self.figure(metric, value)));
        let mut text = vec![self.say(
            "forecast_one",
            &[&metric.name, &self.period(bucket(start)), &near[0], &near[1], &near[2]],
        )];
        if asked.len() > 1 && metric.figure.is_sum() {
            let span = Period { start: Some(start), end: bucket(last).end };
            text.push(self.say(
                "forecast_total",
                &[&self.period(span), &self.figure(metric, asked.iter().map(|it| it.1[0]).sum())],
            ));
        } else if asked.len() > 1 {
            text.push(
                self.say("forecast_last", &[&self.period(bucket(last)), &far[0], &far[1], &far[2]]),
            );
        }
        let tested = if made.is_naive_seasonal { "back_test" } else { "back_test_plain" };
        text.push(self.say(tested, &[&self.percent(made.error), &self.percent(made.naive_error)]));

        let when = (
            self.word(grain.name(), &[]),
            if *grain == Grain::Month { ColumnType::Text } else { ColumnType::Date },
        );
        let headed = |names: &[&str]| {
            [when.clone()]
                .into_iter()
                .chain(names.iter().map(|it| (self.say(it, &[]), ColumnType::Number)))
                .collect()
        };
        let line = |start: NaiveDate, figures: &[f64]| -> Row {
            [label(*grain, start)].into_iter().chain(figures.iter().copied().map(figure)).collect()
        };
        let result = worked_out(
            &source,
            headed(&["forecast", "low", "high"]),
            asked.iter().map(|(start, it)| line(*start, it)).collect(),
        );
        // The forecast's line starts at the last actual value, so that the two meet.
        let joined = |at: usize| if at + 1 == past.len() { values[at] } else { f64::NAN };
        let known = (past.len().saturating_sub(MOST_DRAWN.max(2 * ahead.len()))..past.len())
            .map(|at| line(past[at], &[values[at], joined(at), joined(at), joined(at)]));
        let coming = ahead
            .iter()
            .zip(&made.steps)
            .map(|(start, [value, low, high])| line(*start, &[f64::NAN, *value, *low, *high]));
        let drawn = worked_out(
            &source,
            headed(&["actual", "forecast", "low", "high"]),
            known.chain(coming).collect(),
        );
        let band = Some([3, 4].map(|at| drawn.columns[at].name.clone()));
        let answer = Answer {
            text: self.sentences(text),
            notes: vec![self.say("forecast_caveat", &[])],
            units: [None, metric.unit.clone(), metric.unit.clone(), metric.unit.clone()].into(),
            chart: Some(ChartSpec { band, ..chart(ChartKind::Line, &drawn, &[1, 2]) }),
            chart_rows: Some(drawn),
            result: Some(result),
            ..Answer::default()
        };
        Ok(vec![
            self.found(answer, "1 period, 2 forecast, 3 low end, 4 high end of its 80% interval"),
        ])
    }
}
