//! What repeats each day, week or year, where it stands out from noise.

use asktab_protocol::Value;
use asktab_query::{Expr, Query, RowFunction, Select};
use asktab_report::{SectionKind, Shape};
use asktab_resolver::intent::Grain;
use asktab_resolver::name_nth;
use asktab_resolver::outline::MeasureKind;
use asktab_semantic::{Aggregate, Comparator};
use asktab_stats::cycles::{Phase, is_rhythm};

use super::study::{Point, Study, Written, chart, extremes};
use crate::Database;
use crate::deep::number;

/// In standard deviations.
const FREAK: f64 = 3.5;
const FIGURE: &str = "figure";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cycle {
    Day,
    Week,
    Year,
}

impl Cycle {
    pub const ALL: [Self; 3] = [Self::Day, Self::Week, Self::Year];

    /// Its step, and the fewest days in which it can be seen to repeat.
    fn needs(self) -> (Grain, i64) {
        match self {
            Self::Day => (Grain::Hour, 3),
            Self::Week => (Grain::Day, 21),
            Self::Year => (Grain::Month, 720),
        }
    }

    fn phase(self, moment: Expr) -> Expr {
        match self {
            Self::Day => moment.bucket(Grain::Hour),
            Self::Week => moment.bucket(Grain::Weekday),
            Self::Year => moment.apply(RowFunction::MonthOfYear),
        }
    }
}

impl<D: Database> Study<'_, D> {
    pub async fn pattern(&self, cycle: Cycle) -> Written {
        let (step, least_days) = cycle.needs();
        let is_fine = |time: &&super::study::Time| {
            if cycle == Cycle::Day { time.has_hours } else { time.data.grain as u8 <= step as u8 }
        };
        let Some(time) = self.time.as_ref().filter(is_fine).filter(|it| it.days() >= least_days)
        else {
            return Ok(None);
        };
        let (lead, voice) = (self.lead(), self.voice);
        let is_total = lead.kind == MeasureKind::Total;
        let span = if cycle == Cycle::Day || !is_total {
            Some(time.data.period())
        } else {
            time.span(step)
        };
        let Some(span) = span else { return Ok(None) };
        let by = |key| {
            let select = Select::of([lead.figure.clone().named(FIGURE)]).group_by([key]);
            self.over_rows(select.keep([time.during(span)]))
        };
        let steps = by(time.bucket(step).named("period"));
        let figure = || Expr::column(FIGURE);
        let by_phase = |select: Select| {
            steps
                .clone()
                .pipe(select.group_by([cycle.phase(Expr::column("period")).named("phase")]))
        };
        // One freak day would hide a week's rhythm. A day's own peaks are as far out, and stay.
        let overall = |of: Aggregate| {
            Expr::Lookup(
                Query { select: Select::of([figure().apply(of)]), ..Query::default() }.into(),
            )
        };
        let distance = (figure() - overall(Aggregate::Average)).apply(RowFunction::Abs);
        let is_usual = Expr::compare(
            distance,
            Comparator::AtMost,
            Expr::number(FREAK) * overall(Aggregate::Deviation),
        );
        let size = || figure().apply(RowFunction::Number) * Expr::Literal(Value::Float(1.0));
        let sums = Select::of([
            figure().count_filled().named("periods"),
            size().sum().named("total"),
            (size() * size()).sum().named("squares"),
        ]);
        let sums =
            self.query(by_phase(sums.keep((cycle == Cycle::Week).then_some(is_usual)))).await?;
        // An hour with no sale is a zero, and most of such a pattern.
        let is_hourly_total = is_total && cycle == Cycle::Day;
        let phases = sums.iter().map(|row| Phase {
            count: if is_hourly_total { time.days() as f64 } else { number(&row[1]) },
            sum: number(&row[2]),
            squares: number(&row[3]),
        });
        if !is_rhythm(&Vec::from_iter(phases)) {
            return Ok(None);
        }
        self.context.take_queries();
        let shown = match is_total && !is_hourly_total {
            true => by_phase(Select::of([figure().apply(Aggregate::Average).named("average")])),
            false => by(cycle.phase(time.clock.clone()).named("phase")),
        };
        let found = self.query(shown).await?;
        let label = |phase: u32| match cycle {
            Cycle::Day => format!("{phase:02}:00"),
            Cycle::Week => name_nth(voice.0, "weekdays", phase).to_owned(),
            Cycle::Year => name_nth(voice.0, "months", phase).to_owned(),
        };
        let points: Vec<Point> =
            found.iter().map(|row| (label(number(&row[0]) as u32), row[1].as_f64())).collect();
        let (name, unit) = (self.name(lead), lead.unit.as_deref());
        let (kind, title, caption) = match (cycle, is_total) {
            (Cycle::Day, _) => (
                SectionKind::DailyPattern,
                voice.tell("Through the day", &[]),
                voice.tell("{0} by hour of the day", &[&name]),
            ),
            (Cycle::Week, _) => (
                SectionKind::WeeklyPattern,
                voice.tell("Through the week", &[]),
                if is_total {
                    voice.tell("Average {0} for each day of the week", &[&lead.name])
                } else {
                    voice.tell("{0} by day of the week", &[&name])
                },
            ),
            (Cycle::Year, _) => (
                SectionKind::SeasonalPattern,
                voice.tell("Through the year", &[]),
                if is_total {
                    voice.tell("Average {0} for each month of the year", &[&lead.name])
                } else {
                    voice.tell("{0} by month of the year", &[&name])
                },
            ),
        };
        let sentence = extremes(&points).map(|[high, low]| {
            voice.tell(
                "{0} ranges from {3} ({4}) to {1} ({2}).",
                &[&caption, &voice.figure(high.1, unit), high.0, &voice.figure(low.1, unit), low.0],
            )
        });
        let shape = if cycle == Cycle::Year { Shape::Bars } else { Shape::Columns };
        self.section(kind, title, sentence, [chart(shape, caption, unit, &points)])
    }
}
