//! Settles which two periods are compared, like with like.

use asktab_query::{Expr, Select};
use asktab_semantic::{Grain, Period};
use chrono::{Datelike, NaiveDate};

use super::analysis::Comparison;
use super::days::Coverage;
use super::metric::Metric;
use super::query_context::{QueryContext, Stop, number};
use crate::Database;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pair {
    pub base: Period,
    pub period: Period,
    /// Whether the data's ends cut one of them short, and so both.
    pub is_cut: bool,
}

impl Pair {
    pub fn either(self, metric: &Metric) -> Expr {
        Expr::Or(vec![metric.during(self.base), metric.during(self.period)])
    }

    /// The figure in the earlier and in the later period.
    pub fn sides(self, metric: &Metric, figure: &Expr) -> [Expr; 2] {
        [self.base, self.period].map(|it| figure.clone().among(metric.during(it)))
    }
}

fn ends(period: Period, data: &Coverage) -> (NaiveDate, NaiveDate) {
    (period.start.unwrap_or(data.first), period.end.unwrap_or(data.end))
}

fn days(period: Period) -> i64 {
    period.start.zip(period.end).map_or(0, |(start, end)| (end - start).num_days())
}

/// Moves a day as far as from `from` to `to`: by months where those fall on one day of the month.
fn carried(day: NaiveDate, from: NaiveDate, to: NaiveDate) -> Option<NaiveDate> {
    let months = 12 * (to.year() - from.year()) + to.month() as i32 - from.month() as i32;
    if from.day() == to.day() {
        Grain::Month.shift(day, months)
    } else {
        day.checked_add_signed(to - from)
    }
}

/// Cuts both to the part that the data has of each.
fn like_for_like(base: Period, period: Period, data: &Coverage) -> Option<Pair> {
    let ((base_start, base_end), (start, end)) = (ends(base, data), ends(period, data));
    let (mut base, mut period, mut is_cut) = ((base_start, base_end), (start, end), false);
    if end > data.end && !data.could_be_empty((end - data.end).num_days()) {
        (period.1, base.1, is_cut) =
            (data.end, carried(data.end, start, base_start)?.min(base_end), true);
    }
    if base_start < data.first && !data.could_be_empty((data.first - base_start).num_days()) {
        (base.0, period.0, is_cut) = (data.first, carried(data.first, base_start, start)?, true);
    }
    let is_sound = base.0 < base.1
        && period.0 < period.1
        && base.1 <= period.0
        && base.1 > data.first
        && period.0 < data.end;
    is_sound.then(|| Pair {
        base: Period::new(base.0, base.1),
        period: Period::new(period.0, period.1),
        is_cut,
    })
}

/// The one just before, and the one a year before, the likelier first.
fn bases(period: Period, data: &Coverage) -> Vec<Period> {
    let (start, end) = ends(period, data);
    let moved = |to: Option<NaiveDate>| Some(Period::new(to?, carried(end, start, to?)?));
    let (before, year_ago) =
        (moved(carried(start, end, start)), moved(Grain::Year.shift(start, -1)));
    // "The first half of 2026" has a season, and "the last 30 days" has none.
    let is_seasonal = period.grain().is_none() && start.day() == 1;
    let mut bases: Vec<Period> = if is_seasonal { [year_ago, before] } else { [before, year_ago] }
        .into_iter()
        .flatten()
        .collect();
    bases.dedup();
    bases
}

fn candidates(wanted: &Comparison, data: &Coverage) -> Vec<Pair> {
    let last = |grain: Grain| {
        let latest =
            if grain == Grain::Year { data.end.pred_opt() } else { data.whole(grain).pop() };
        Period::bucket(grain, latest?, 0)
    };
    let periods: Vec<Period> = match (wanted.period, wanted.grain) {
        (Some(period), _) => vec![period],
        (None, Some(grain)) => last(grain).into_iter().collect(),
        (None, None) => [Grain::Year, Grain::Quarter, Grain::Month, Grain::Week]
            .into_iter()
            .filter(|it| *it as u8 >= data.grain as u8)
            .filter_map(last)
            .collect(),
    };
    let is_named = wanted.period.is_some() || wanted.grain.is_some();
    let pairs = periods.into_iter().flat_map(|period| {
        let mut all = wanted.base.map_or_else(|| bases(period, data), |base| vec![base]);
        all.retain(|base| {
            !wanted.on_year
                || wanted.base.is_some()
                || base.start == period.start.and_then(|it| Grain::Year.shift(it, -1))
        });
        all.truncate(if is_named { 2 } else { 1 });
        all.into_iter().filter_map(move |base| like_for_like(base, period, data))
    });
    // A few days that the data happens to have of two periods are no comparison to volunteer.
    let mut pairs: Vec<Pair> = pairs.filter(|it| is_named || days(it.period) >= 7).collect();
    // With less than two years, a lasting change shows best between the data's two halves.
    let months = data.whole(Grain::Month);
    let has_years = pairs.first().is_some_and(|it| days(it.period) > 92);
    if let (false, false, half @ 2..) = (is_named || wanted.on_year, has_years, months.len() / 2) {
        let [start, middle] = [2 * half, half].map(|back| months[months.len() - back]);
        let later = Period { start: Some(middle), end: Grain::Month.shift(middle, half as i32) };
        pairs.splice(..0, like_for_like(Period::new(start, middle), later, data));
    }
    pairs
}

impl<D: Database> QueryContext<'_, D> {
    /// Gives the pair, and what the person should know of it. Where several could be meant, it is
    /// the first in which the question's premise holds.
    pub(super) async fn pair(
        &self,
        metric: &Metric,
        wanted: &Comparison,
        data: &Coverage,
    ) -> Result<(Pair, Vec<String>), Stop> {
        let pairs = candidates(wanted, data);
        let covered = [data.first, data.end.pred_opt().unwrap_or(data.end)]
            .map(|it| self.period(Period::new(it, it.succ_opt().unwrap_or(it))));
        let Some(&usual) = pairs.first() else {
            return self.lacks("no_base", &[&covered[0], &covered[1]]);
        };
        let mut pair = usual;
        if let Some(rose) = wanted.premise.filter(|_| pairs.len() > 1) {
            // Some short period has always moved the right way, so an unnamed one must have moved far.
            for (candidate, place) in pairs.iter().copied().zip(0..) {
                let least = if place > 0 && wanted.period.is_none() { 0.1 } else { 0.0 };
                if self.growth(metric, candidate).await? * if rose { 1.0 } else { -1.0 } > least {
                    pair = candidate;
                    break;
                }
            }
        }
        let mut notes = Vec::new();
        notes.extend(wanted.period.is_none().then(|| {
            self.say("compared_by_default", &[&self.period(pair.period), &self.period(pair.base)])
        }));
        notes.extend(pair.is_cut.then(|| self.say("like_for_like", &[&covered[0], &covered[1]])));
        notes.extend(
            (pair != usual && wanted.period.is_some())
                .then(|| self.say("other_base", &[&self.period(usual.base)])),
        );
        let (own, other) = (days(pair.period), days(pair.base));
        let is_uneven = metric.figure.bottom.is_none()
            && data.grain == Grain::Day
            && 50 * own.abs_diff(other) as i64 > own;
        notes.extend(
            is_uneven.then(|| self.say("days_differ", &[&own.to_string(), &other.to_string()])),
        );
        Ok((pair, notes))
    }

    pub(super) async fn growth(&self, metric: &Metric, pair: Pair) -> Result<f64, Stop> {
        let [before, after] = pair.sides(metric, &metric.figure.whole());
        let select = Select::of([before.named("before"), after.named("after")]);
        let totals = self.run(&metric.query(select, [pair.either(metric)])).await?.head.concat();
        Ok((number(&totals[1]) - number(&totals[0])) / number(&totals[0]).abs())
    }
}
