//! The leading figure over time.

use asktab_protocol::{Failure, Value};
use asktab_query::{Expr, RowFunction};
use asktab_report::{SectionKind, Shape};
use asktab_resolver::intent::{Grain, Period};
use asktab_resolver::outline::MeasureKind;
use chrono::{NaiveDate, TimeDelta};

use super::study::{Point, Study, Time, Written, chart, extremes};
use crate::Database;
use crate::deep::day;

const MOST_POINTS: usize = 400;

impl Time {
    pub fn during(&self, period: Period) -> Expr {
        self.clock.clone().in_period(period)
    }

    pub fn bucket(&self, grain: Grain) -> Expr {
        match grain {
            Grain::Hour => self.clock.clone().apply(RowFunction::StartOfHour),
            _ => self.clock.clone().bucket(grain),
        }
    }

    pub fn days(&self) -> i64 {
        (self.data.end - self.data.first).num_days()
    }

    /// The buckets that the data covers whole. Where rows have times, the first and last day may be
    /// cut short too.
    pub fn whole(&self, grain: Grain) -> Vec<NaiveDate> {
        let mut buckets = self.data.whole(grain);
        if self.has_hours && grain == Grain::Day {
            let rows = |day: &NaiveDate| {
                Period::bucket(grain, *day, 0).map_or(0.0, |it| self.data.rows_in(it))
            };
            let mut counts: Vec<f64> = buckets.iter().map(rows).collect();
            counts.sort_by(f64::total_cmp);
            let least = 0.9 * counts.get(counts.len() / 2).unwrap_or(&0.0);
            let ends = [buckets.first().copied(), buckets.last().copied()];
            buckets.retain(|it| !ends.contains(&Some(*it)) || rows(it) >= least);
        }
        buckets
    }

    pub fn span(&self, grain: Grain) -> Option<Period> {
        let buckets = self.whole(grain);
        Some(Period::new(*buckets.first()?, grain.shift(*buckets.last()?, 1)?))
    }

    fn grain(&self, is_total: bool) -> Grain {
        let fits = |grain: &Grain| {
            *grain as u8 >= self.data.grain as u8
                && self.whole(*grain).len() <= if *grain == Grain::Month { 120 } else { 70 }
        };
        match self.days() {
            ..=14 if self.has_hours && (!is_total || self.days() <= 2) => Grain::Hour,
            _ => [Grain::Day, Grain::Week, Grain::Month]
                .into_iter()
                .find(fits)
                .unwrap_or(Grain::Year),
        }
    }
}

impl<D: Database> Study<'_, D> {
    pub fn period_name(&self, grain: Grain, start: NaiveDate) -> String {
        match Period::bucket(grain, start, 0) {
            Some(period) if !matches!(grain, Grain::Day | Grain::Week) => {
                self.context.period(period)
            }
            _ => self.voice.date(&Value::Text(start.to_string())),
        }
    }

    pub fn by_grain(&self, name: &str, grain: Grain) -> String {
        match grain {
            Grain::Hour => self.voice.tell("{0} by hour", &[name]),
            Grain::Day => self.voice.tell("{0} by day", &[name]),
            Grain::Week => self.voice.tell("{0} by week, from Monday", &[name]),
            Grain::Month => self.voice.tell("{0} by month", &[name]),
            _ => self.voice.tell("{0} by year", &[name]),
        }
    }

    /// A point for each bucket, blank where it has no rows.
    async fn series(&self, time: &Time, grain: Grain, span: Period) -> Result<Vec<Point>, Failure> {
        let select = self.lead_select().group_by([time.bucket(grain).named("period")]);
        let found = self.query(self.over_rows(select.keep([time.during(span)]))).await?;
        if grain != Grain::Hour {
            let value = |start| {
                found.iter().find(|row| day(&row[0]) == Some(start)).and_then(|row| row[1].as_f64())
            };
            return Ok(time
                .whole(grain)
                .into_iter()
                .take(MOST_POINTS)
                .map(|it| (self.period_name(grain, it), value(it)))
                .collect());
        }
        let moment = |row: &Vec<Value>| row[0].as_str()?.parse::<chrono::NaiveDateTime>().ok();
        let hours = std::iter::successors(found.first().and_then(moment), |it| {
            it.checked_add_signed(TimeDelta::hours(1))
        });
        let point = |hour: chrono::NaiveDateTime| {
            let value =
                found.iter().find(|row| moment(row) == Some(hour)).and_then(|row| row[1].as_f64());
            (self.voice.date(&Value::Text(hour.to_string())), value)
        };
        Ok(hours
            .take_while(|it| Some(*it) <= found.last().and_then(moment))
            .take(MOST_POINTS)
            .map(point)
            .collect())
    }

    pub async fn trend(&self) -> Written {
        let Some(time) = &self.time else { return Ok(None) };
        let (lead, voice) = (self.lead(), self.voice);
        let grain = time.grain(lead.kind == MeasureKind::Total);
        let Some(span) =
            (if grain == Grain::Hour { Some(time.data.period()) } else { time.span(grain) })
        else {
            return Ok(None);
        };
        let points = self.series(time, grain, span).await?;
        if points.iter().filter(|it| it.1.is_some()).count() < 2 {
            return Ok(None);
        }
        let (name, unit) = (self.by_grain(&self.name(lead), grain), lead.unit.as_deref());
        let figure = |value: f64| voice.figure(value, unit);
        let mut sentences = Vec::from_iter(extremes(&points).map(|[high, low]| {
            self.leading(voice.tells(
                "{0} peaked at {1} ({2}), and was lowest at {3} ({4}).",
                &[&name, &figure(high.1), high.0, &figure(low.1), low.0],
            ))
        }));
        if let ([.., (label, Some(last))], [(start, Some(first)), ..]) = (&points[..], &points[..])
        {
            sentences.push(voice.tell(
                "It started at {0} ({1}) and ended at {2} ({3}).",
                &[&figure(*first), start, &figure(*last), label],
            ));
        }
        if grain == Grain::Month && lead.kind == MeasureKind::Total && points.len() >= 24 {
            let year = |back: usize| {
                points.iter().rev().skip(12 * back).take(12).filter_map(|it| it.1).sum::<f64>()
            };
            sentences.extend((year(1) > 0.0).then(|| {
                let change = voice.signed(100.0 * (year(0) / year(1) - 1.0), Some("%"));
                self.leading(voice.tells(
                    "The last 12 months came to {0}, against {1} in the 12 before ({2}).",
                    &[&figure(year(0)), &figure(year(1)), &change],
                ))
            }));
        }
        if time.data.rows_in(span) < time.data.rows_in(time.data.period()) {
            sentences
                .push(voice.tell("Periods that the data covers only in part are left out.", &[]));
        }
        let mut exhibits = vec![chart(Shape::Line, name, unit, &points)];
        if let Some(meter) = &self.meter {
            exhibits.extend(self.energy_chart(meter, time).await?);
        }
        self.section(SectionKind::Trend, voice.tell("The trend", &[]), sentences, exhibits)
    }
}
