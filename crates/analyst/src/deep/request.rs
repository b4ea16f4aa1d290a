//! Reads a request as an analysis: its periods go to the aim, and one plain figure is left.

use asktab_protocol::{Catalog, Failure};
use asktab_query::{
    Direction, Expr, Function, GroupFunction, Name, Query, Request, RowFunction, Select, Span,
    Task, When, WindowFunction,
};
use asktab_resolver::outline::Aspects;
use asktab_semantic::{Comparator, Grain, Period, Role};
use asktab_wording::Wording;

use super::analysis::{Aim, Analysis, Comparison, Definition, Reach, Subject};
use super::query_context::Stop;
use crate::tables::Tables;
use crate::voice::Voice;

/// What a query says of time.
#[derive(Default)]
pub(crate) struct Timing {
    clock: Option<Name>,
    grain: Option<Grain>,
    /// The earliest first.
    periods: Vec<Period>,
    /// "The next 3 months".
    ahead: Option<Span>,
    /// How far back the figure is compared.
    back: Option<Span>,
    /// The date that was taken, where the table has several and the query names none.
    assumed_clock: Option<String>,
}

/// Knows the tables, and runs nothing.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub catalog: &'a Catalog,
    pub tables: &'a Tables,
    pub voice: Voice,
}

impl Reader<'_> {
    pub(super) fn unfit(&self) -> Stop {
        self.lacks("deep.not_analysable")
    }

    fn lacks(&self, template: &str) -> Stop {
        Stop::Lacks(asktab_resolver::say(self.voice.0, template, &[]))
    }

    /// Also gives what was assumed.
    pub fn analysis(&self, request: &Request) -> Result<(Analysis, Vec<String>), Stop> {
        let (subject, timing) = self.subject(&request.query, None)?;
        let Timing { grain, periods, ahead, .. } = &timing;
        let grain = *grain;
        let aim = match (request.task, &periods[..]) {
            (Task::Forecast, _) if self.metric(&subject)?.names_dimensions => {
                return Err(self.lacks("deep.one_series"));
            }
            (Task::Forecast, _) => {
                let through = periods.iter().copied().reduce(Period::hull).map(Reach::Through);
                Aim::Forecast {
                    grain,
                    reach: ahead.map(|it| Reach::Next(it.count.into(), it.grain)).or(through),
                }
            }
            (Task::Anomalies, [] | [_]) => {
                Aim::Anomalies { period: periods.first().copied(), grain }
            }
            (Task::Explain(direction), [] | [_] | [_, _]) => {
                let premise = direction.map(|it| it == Direction::Up);
                Aim::Explain(Comparison { premise, ..timing.comparison() })
            }
            _ => return Err(self.unfit()),
        };
        let assumed = timing
            .assumed_clock
            .map(|it| asktab_resolver::say(self.voice.0, "default_date", &[&it]));
        Ok((Analysis { subject, aim }, Vec::from_iter(assumed)))
    }

    /// The query's figure over all of time. `fixed` is a test that holds even if it is of dates.
    pub fn subject(&self, asked: &Query, fixed: Option<Expr>) -> Result<(Subject, Timing), Stop> {
        let Select { items, having: None, cut: None, .. } = &asked.select else {
            return Err(self.unfit());
        };
        let ([item], []) = (&items[..], &asked.steps[..]) else { return Err(self.unfit()) };
        let mut timing = Timing::default();
        let mut query = asked.clone();
        query.select.items[0].expr = timing.plain_figure(&item.expr);
        let explicit = asktab_query::explicit(&query, &self.tables.model)
            .map_err(|it| self.tables.failure(&it))?;
        let (table, mut select) = (explicit.table.unwrap_or_default(), explicit.select);

        let mut tests = select.filter.take().map(Expr::into_conjuncts).unwrap_or_default();
        let mut dimensions = Vec::new();
        for key in select.by.into_iter().map(|it| it.expr) {
            // "Why is Oral lower than Taraz" is about no change in time.
            let is_set_apart = |test: &Expr| match test {
                Expr::In(tested, _) => **tested == key,
                _ => matches!(test, Expr::Compare(Comparator::Equal, parts) if parts[0] == key),
            };
            match self.clock(&key, &table) {
                Some((clock, grain)) if timing.clock.is_none() => {
                    (timing.clock, timing.grain) = (Some(clock), grain)
                }
                None if !tests.iter().any(is_set_apart) => dimensions.push(key),
                _ => return Err(self.unfit()),
            }
        }
        tests.retain(|test| !self.take_periods(test, &table, &mut timing));
        if timing.clock.is_none() {
            let aspects = self.catalog.table(&table).map(|it| Aspects::of(it, self.catalog));
            let usual = aspects.and_then(|it| Some((it.clock?, it.has_other_clocks)));
            timing.assumed_clock = usual.as_ref().filter(|it| it.1).map(|it| it.0.name.clone());
            timing.clock = usual.map(|it| it.0);
        }
        let clock = timing.clock.clone().ok_or_else(|| self.lacks("no_dates"))?;

        let figure = select.items.remove(0).expr;
        let keys = [Expr::Name(clock)].into_iter().chain(dimensions);
        let plain = Select::of([figure]).group_by(keys).keep(tests).keep(fixed).on_table(&table);
        let wording = Wording::new(&self.tables.model, self.tables.today, self.voice.0);
        let name = item.name.clone().unwrap_or_else(|| wording.header(&query.select.items[0].expr));
        let definition = Definition::Query { query: plain.clone() };
        let subject =
            Subject { rows: String::new(), name, unit: self.unit(&query, &table)?, definition };
        self.metric(&subject)?;
        Ok((Subject { rows: self.tables.compile(&plain)?.sql(), ..subject }, timing))
    }

    /// Of the figure as it was asked for, since a profile's measure may declare one.
    fn unit(&self, query: &Query, table: &str) -> Result<Option<String>, Failure> {
        let compiled =
            self.tables.compile(&Select::of(query.select.items.clone()).on_table(table))?;
        Ok(compiled.units.get(compiled.keys.unwrap_or(0)).cloned().flatten())
    }

    /// Where the expression is a column of dates or years, or its calendar period.
    fn clock(&self, expr: &Expr, table: &str) -> Option<(Name, Option<Grain>)> {
        match expr {
            Expr::Name(name) => {
                let model = &self.tables.model;
                let own = model.table(name.path.last().map_or(table, String::as_str));
                let column =
                    own.into_iter().chain(&model.tables).find_map(|it| it.column(&name.name))?;
                (column.kind.is_temporal() || column.role == Role::Year)
                    .then(|| (name.clone(), None))
            }
            Expr::Call(call) => match call.function {
                Function::Row(RowFunction::Bucket(grain)) if grain.is_calendar() => {
                    Some((self.clock(call.arguments.first()?, table)?.0, Some(grain)))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Gives whether the test only kept some periods of the clock.
    fn take_periods(&self, test: &Expr, table: &str, timing: &mut Timing) -> bool {
        let Some((tested, mut periods)) = test.kept_periods(self.tables.today) else {
            return false;
        };
        let Some((clock, _)) = self.clock(tested, table) else { return false };
        if timing.clock.get_or_insert(clock.clone()).name != clock.name {
            return false;
        }
        if let Expr::Compare(Comparator::Equal, parts) = test {
            timing.ahead = match parts[1] {
                Expr::Period(When::Coming(span)) => Some(span),
                Expr::Period(When::Next(grain)) => Some(Span { count: 1, grain }),
                _ => None,
            };
        }
        if !timing.periods.is_empty() {
            let pairs = periods
                .iter()
                .flat_map(|own| timing.periods.iter().map(move |other| (*own, *other)));
            let shared = Vec::from_iter(
                pairs.filter(|it| it.0.overlaps(it.1)).map(|it| it.0.intersection(it.1)),
            );
            // No row is in two periods at once, so either is meant.
            periods =
                if shared.is_empty() { [&periods[..], &timing.periods].concat() } else { shared };
        }
        periods.sort_by_key(|it| it.start);
        periods.dedup();
        timing.periods = periods;
        true
    }
}

impl Timing {
    /// The figure of one period that this one is made of.
    fn plain_figure(&mut self, figure: &Expr) -> Expr {
        match figure {
            Expr::Earlier(_, of, span) => {
                self.back = Some(*span);
                self.plain_figure(of)
            }
            Expr::Call(call)
                if let (
                    Function::Window(WindowFunction::Running | WindowFunction::Moving),
                    [of, ..],
                ) = (call.function, &call.arguments[..]) =>
            {
                self.plain_figure(of)
            }
            _ if figure.aggregates() => figure.clone(),
            _ => figure.clone().apply(GroupFunction::Value),
        }
    }

    fn comparison(&self) -> Comparison {
        let year_before = |period: Period| Period::bucket(Grain::Year, period.start?, -1);
        let earlier = |period: Period| {
            let Span { count, grain } =
                self.back.filter(|it| it.grain != Grain::Year || it.count > 1)?;
            let [start, end] =
                [period.start?, period.end?].map(|it| grain.shift(it, -i32::from(count)));
            Some(Period::new(start?, end?))
        };
        let on_year = self.back == Some(Span { count: 1, grain: Grain::Year });
        let (base, period, on_year) = match self.periods[..] {
            // "March against last year" means last year's March.
            [base, period] if Some(base) == year_before(period) => (None, Some(period), true),
            [base, period] => (Some(base), Some(period), on_year),
            [period] => (earlier(period), Some(period), on_year),
            _ => (None, None, on_year),
        };
        let grain = self.grain.or(self.back.filter(|_| !on_year).map(|it| it.grain));
        Comparison { period, base, grain, on_year, premise: None }
    }
}
