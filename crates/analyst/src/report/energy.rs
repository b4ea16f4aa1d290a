//! Readings of electricity. Power is averaged, and only energy is added up.

use asktab_protocol::{ColumnType, Failure, Row};
use asktab_query::{Elapsed, Expr, Function, GroupFunction, RowFunction, Select, WindowFunction};
use asktab_report::{Exhibit, SectionKind, Shape};
use asktab_resolver::intent::{Grain, Period};
use asktab_resolver::outline::{MeasureKind, Measured};
use asktab_semantic::Aggregate;

use super::study::{Point, Study, Time, Written, chart, extremes, grid};
use crate::Database;
use crate::deep::{day, number};

/// The share of the gaps between readings that must be alike, for each to stand for that long.
const REGULAR: f64 = 0.9;
/// The share of its readings that a period needs, for its energy to be compared.
const COMPLETE: f64 = 0.98;

/// A column of power that is read at even steps.
pub(super) struct Meter {
    name: String,
    seconds: f64,
    /// What a reading is divided by to give kilowatt-hours.
    divisor: f64,
}

impl Meter {
    fn energy(&self) -> Expr {
        Expr::column(&self.name).sum() / Expr::number(self.divisor)
    }
}

/// How many of the unit make a kilowatt, or a kilowatt-hour.
fn per_kilo(measured: &Measured, units: [&str; 3]) -> Option<f64> {
    let place = units
        .iter()
        .position(|it| Some(*it) == measured.unit.as_deref() && measured.column.is_some())?;
    Some([1e3, 1.0, 1e-3][place])
}

const POWER: [&str; 3] = ["W", "kW", "MW"];
const ENERGY: [&str; 3] = ["Wh", "kWh", "MWh"];

impl<D: Database> Study<'_, D> {
    pub async fn settle_meters(&mut self) -> Result<(), Failure> {
        let Some(clock) = self.outline.clock.as_ref().and_then(|it| self.table.column(it)) else {
            return Ok(());
        };
        let (has_hours, clock) = (clock.kind == ColumnType::Datetime, Expr::column(&clock.name));
        for at in 0..self.outline.figures.len() {
            let figure = &self.outline.figures[at];
            if let Some(column) = figure
                .column
                .as_deref()
                .filter(|_| per_kilo(figure, ENERGY).is_some())
                .map(Expr::column)
                && self.counts_up(&clock, &column).await?
            {
                let name = self.voice.tell("Increase in {0}", &[&figure.name]);
                self.outline.figures[at] = Measured {
                    name,
                    figure: column.clone().apply(Aggregate::Maximum)
                        - column.apply(Aggregate::Minimum),
                    kind: MeasureKind::Ratio,
                    ..figure.clone()
                };
            }
        }
        let figures = &mut self.outline.figures;
        let powers = || {
            figures.iter().enumerate().filter(|(_, it)| {
                per_kilo(it, POWER).is_some() && !it.name.to_lowercase().contains("reactive")
            })
        };
        let first = powers()
            .min_by_key(|(_, own)| self.table.columns.iter().position(|it| it.name == own.name));
        if let Some(at) = first.filter(|_| has_hours).map(|it| it.0) {
            figures[..=at].rotate_right(1);
            // A profile's formula of energy assumes a step, which is measured here.
            figures.retain(|it| it.column.is_some() || it.unit.as_deref() != Some("kWh"));
            figures[1..].sort_by_key(|it| !matches!(it.unit.as_deref(), Some("V" | "A")));
            self.meter = self.steps(&clock).await?;
        }
        Ok(())
    }

    /// Whether it is a meter's running count: each day starts no lower than the last one ended.
    async fn counts_up(&self, clock: &Expr, column: &Expr) -> Result<bool, Failure> {
        let ends =
            Select::of([Aggregate::Minimum, Aggregate::Maximum].map(|it| column.clone().apply(it)));
        let ends = ends
            .group_by([clock.clone().bucket(Grain::Day)])
            .keep([column.clone().filled(), clock.clone().filled()]);
        let days = self.query(self.over_rows(ends)).await?;
        let never_falls = days.windows(2).all(|it| number(&it[1][1]) >= number(&it[0][2]));
        Ok(days.len() > 5 && never_falls && days[0][2] != days[days.len() - 1][2])
    }

    async fn steps(&self, clock: &Expr) -> Result<Option<Meter>, Failure> {
        let [moment, gap] = ["moment", "gap"].map(Expr::column);
        let ends =
            vec![moment.clone().apply(Function::Window(WindowFunction::Prior)), moment.clone()];
        let seconds = Expr::number(60.0) * Expr::call(RowFunction::Elapsed(Elapsed::Minutes), ends);
        let gaps = Select::of([
            Expr::call(RowFunction::Round, vec![seconds, Expr::number(3.0)]).named("gap")
        ]);
        let shares =
            Select::of([Expr::count_rows().apply(GroupFunction::Share)]).group_by([gap.clone()]);
        let commonest = shares.keep([gap.filled()]).sort_down(Expr::count_rows()).first(1);
        let moments = self.over_rows(Select::default().group_by([clock.clone().named("moment")]));
        let row = self.row(moments.pipe(gaps.sort_up(moment)).pipe(commonest)).await?;
        let [seconds, share] = &row[..] else { return Ok(None) };
        let (lead, seconds) = (self.lead(), number(seconds));
        let meter = per_kilo(lead, POWER).map(|per_kilowatt| Meter {
            name: lead.name.clone(),
            seconds,
            divisor: per_kilowatt * 3_600.0 / seconds,
        });
        Ok(meter.filter(|_| number(share) >= 100.0 * REGULAR && (1.0..=3_600.0).contains(&seconds)))
    }

    /// Each with its name and unit.
    pub fn energy_figures(&self, meter: &Meter) -> [(String, Expr, Option<String>); 2] {
        [
            (self.voice.tell("Energy", &[]), meter.energy(), Some("kWh".to_owned())),
            (
                self.voice.tell("Peak {0}", &[&meter.name]),
                Expr::column(&meter.name).apply(Aggregate::Maximum),
                self.lead().unit.clone(),
            ),
        ]
    }

    pub fn energy_method(&self, meter: &Meter) -> String {
        let minutes = self.voice.number(meter.seconds / 60.0);
        self.voice.tell("Energy is each reading of {0} times the step between readings ({1} min). Missing readings add nothing to it.", &[&meter.name, &minutes])
    }

    /// The start and energy of each period that has nearly all of its readings.
    async fn complete(
        &self,
        meter: &Meter,
        time: &Time,
        grain: Grain,
    ) -> Result<Vec<Row>, Failure> {
        let select =
            Select::of([meter.energy().named("kwh"), Expr::count_rows().named("readings")])
                .group_by([time.bucket(grain).named("period")]);
        let mut found =
            self.query(self.over_rows(select.keep([Expr::column(&meter.name).filled()]))).await?;
        // Several meters may share the table, and then a full period is the fullest.
        let density = |row: &Row| {
            let period = day(&row[0]).and_then(|it| Period::bucket(grain, it, 0));
            let seconds = period.and_then(|it| Some((it.end? - it.start?).num_seconds() as f64));
            seconds.map_or(0.0, |it| number(&row[2]) * meter.seconds / it)
        };
        let fullest = found.iter().map(density).fold(1.0, f64::max).round();
        found.retain(|row| density(row) >= COMPLETE * fullest);
        Ok(found)
    }

    pub async fn energy_chart(
        &self,
        meter: &Meter,
        time: &Time,
    ) -> Result<Option<Exhibit>, Failure> {
        let grain = if time.days() <= 100 { Grain::Day } else { Grain::Month };
        let rows = self.complete(meter, time, grain).await?;
        let points: Vec<Point> = rows
            .iter()
            .filter_map(|row| Some((self.period_name(grain, day(&row[0])?), row[1].as_f64())))
            .collect();
        let caption = self.voice.tell(
            "{0}, where the readings are complete",
            &[&self.by_grain(&self.voice.tell("Energy", &[]), grain)],
        );
        Ok((points.len() > 1).then(|| chart(Shape::Columns, caption, Some("kWh"), &points)))
    }

    pub async fn energy_by_meter(&self) -> Written {
        let totals = self.outline.figures.iter().filter(|it| it.kind == MeasureKind::Total);
        let meters: Vec<(&Measured, f64)> =
            totals.filter_map(|it| Some((it, per_kilo(it, ENERGY)?))).take(12).collect();
        if meters.len() < 2 {
            return Ok(None);
        }
        let outputs = meters.iter().map(|(it, per_kilo)| {
            (it.figure.clone() / Expr::number(*per_kilo)).named(format!("{} (kWh)", it.name))
        });
        let row = self.row(self.over_rows(Select::of(outputs))).await?;
        let points: Vec<Point> = meters
            .iter()
            .zip(&row)
            .map(|((it, _), cell)| (it.name.clone(), cell.as_f64()))
            .collect();
        let (voice, caption) = (self.voice, self.voice.tell("Energy by meter", &[]));
        let sentence = extremes(&points).map(|[high, _]| {
            self.leading(voice.tells(
                "{0} is highest for {1}, at {2}.",
                &[&caption, high.0, &voice.figure(high.1, Some("kWh"))],
            ))
        });
        self.section(
            SectionKind::Breakdown,
            caption.clone(),
            sentence,
            [chart(Shape::Bars, caption, Some("kWh"), &points)],
        )
    }

    /// The last two complete weeks or days, by the time of day.
    pub async fn energy_change(&self, meter: &Meter) -> Written {
        let Some(time) = &self.time else { return Ok(None) };
        for grain in [Grain::Week, Grain::Day] {
            let starts: Vec<_> = self
                .complete(meter, time, grain)
                .await?
                .iter()
                .filter_map(|row| day(&row[0]))
                .collect();
            self.context.take_queries();
            let pair = starts.windows(2).rfind(|it| grain.shift(it[0], 1) == Some(it[1]));
            if let Some(periods) = pair.and_then(|it| {
                Some([Period::bucket(grain, it[0], 0)?, Period::bucket(grain, it[1], 0)?])
            }) {
                return self.energy_between(meter, time, periods).await;
            }
        }
        Ok(None)
    }

    async fn energy_between(&self, meter: &Meter, time: &Time, periods: [Period; 2]) -> Written {
        let [before, after] = periods.map(|it| meter.energy().among(time.during(it)));
        let select = Select::of([before.named("before"), after.named("after")]).group_by([time
            .clock
            .clone()
            .bucket(Grain::Hour)
            .band(6.0)
            .named("from hour")]);
        let parts = self
            .query(self.over_rows(select.keep([time.during(periods[0].hull(periods[1]))])))
            .await?;
        let (voice, names) = (self.voice, periods.map(|it| self.context.period(it)));
        let hours =
            |row: &Row| format!("{:02}:00–{:02}:00", number(&row[0]), number(&row[0]) + 6.0);
        let changes: Vec<Point> =
            parts.iter().map(|row| (hours(row), Some(number(&row[2]) - number(&row[1])))).collect();
        let [was, is] = [1, 2].map(|at| parts.iter().map(|row| number(&row[at])).sum::<f64>());
        let (energy, signed) =
            (|value| voice.figure(value, Some("kWh")), |value| voice.signed(value, Some("kWh")));
        let mut sentences = vec![self.leading(voice.tells(
            "Energy went from {0} ({1}) to {2} ({3}), a change of {4}.",
            &[&energy(was), &names[0], &energy(is), &names[1], &signed(is - was)],
        ))];
        sentences.extend(extremes(&changes).map(|[high, low]| {
            let (hours, change) = if is >= was { high } else { low };
            voice.tell(
                "The largest part of it came in the hours {0}: {1}.",
                &[hours, &signed(change)],
            )
        }));
        let line = |row: &Row| {
            vec![
                hours(row),
                energy(number(&row[1])),
                energy(number(&row[2])),
                signed(number(&row[2]) - number(&row[1])),
            ]
        };
        let header = [String::new()].into_iter().chain(names).chain([voice.tell("Change", &[])]);
        let exhibits = [
            chart(
                Shape::Bars,
                voice.tell("Change in energy, by time of day", &[]),
                Some("kWh"),
                &changes,
            ),
            grid(header, 1, parts.iter().map(line)),
        ];
        self.section(SectionKind::Change, voice.tell("The latest change", &[]), sentences, exhibits)
    }
}
