//! Figures of an earlier period.
//!
//! Their rows are moved forward in time, and then filtered and grouped as the others are. So March is
//! set against March, and the first period that a filter keeps still has its base.

use asktab_protocol::ColumnType;
use asktab_semantic::{Comparator, Grain, Operator, Period};
use chrono::NaiveDate;
use sqlparser::ast::DataType;

use super::names::Place;
use super::scope::{Scope, Term};
use super::sql::{self, Join, Select, Sql};
use super::{Compiler, Table, dates};
use crate::diagnostic::Result;
use crate::{Cause, Expr, Note, Span};

const WEEKS_A_YEAR: u16 = 52;

#[derive(Debug, Clone, PartialEq)]
pub struct Shift {
    clock: Place,
    span: Span,
    /// That of the periods which are compared.
    grain: Grain,
    /// No row is moved to this day or past it, since the data has nothing there to compare it with.
    end: Option<NaiveDate>,
    pub zero: Zero,
}

/// Where an earlier total with no rows is 0. Elsewhere it lies before the data, and is unknown.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Zero {
    Always,
    Never,
    /// From this period on, by the key at this place.
    From(usize, Period),
}

/// The span in whole periods of the grain, if it is that.
fn fitted(span: Span, grain: Grain) -> Option<Span> {
    let months = |grain| match grain {
        Grain::Month => Some(1),
        Grain::Quarter => Some(3),
        Grain::Year => Some(12),
        _ => None,
    };
    match (grain, span.grain) {
        (Grain::Day, _) | (Grain::Week, Grain::Week) => Some(span),
        (Grain::Week, Grain::Day) => span.count.is_multiple_of(7).then_some(span),
        (Grain::Week, Grain::Year) => {
            Some(Span { count: span.count.checked_mul(WEEKS_A_YEAR)?, grain })
        }
        _ => (u32::from(span.count) * months(span.grain)?)
            .is_multiple_of(months(grain)?)
            .then_some(span),
    }
}

fn moved(term: &Term, span: Span, operator: Operator) -> Term {
    let (count, unit) = match span.grain {
        Grain::Quarter => (3 * u32::from(span.count), Grain::Month),
        grain => (span.count.into(), grain),
    };
    let by = |length| sql::arithmetic(term.sql.clone(), operator, length);
    let sql = match term.column.kind {
        ColumnType::Number => by(sql::int(if unit == Grain::Month { count / 12 } else { count })),
        ColumnType::Date => sql::cast(by(sql::interval(count, unit.name())), DataType::Date),
        _ => by(sql::interval(count, unit.name())),
    };
    Term { sql, ..term.clone() }
}

impl Compiler<'_> {
    /// The clock is that of the first key that has one, or else of the first filter.
    pub(super) fn shift(
        &mut self,
        root: &Table,
        span: Span,
        keys: &[Expr],
        filter: &[&Expr],
        part: &str,
    ) -> Result<Shift> {
        let no_period = || Cause::NeedsPeriod.at(part);
        let timeline =
            keys.iter().enumerate().find_map(|(at, key)| Some((at, self.clock(root, key)?)));
        let timings = Vec::from_iter(filter.iter().filter_map(|it| self.timing(root, it)));
        let clock = timeline.as_ref().map(|it| &it.1.place).or(timings.first().map(|it| &it.0));
        let clock = clock.ok_or_else(no_period)?.clone();
        let periods = timings.iter().filter(|it| it.0 == clock).map(|it| it.1);
        let asked = periods.fold(Period::default(), Period::intersection);
        let grain = timeline.as_ref().map(|it| it.1.grain).or(clock.column.grain);
        let span = grain.map_or(Some(span), |it| fitted(span, it)).ok_or_else(no_period)?;
        let grain = grain.or(asked.grain()).unwrap_or(span.grain);
        let mut shift = Shift { clock, span, grain, end: None, zero: Zero::Never };

        let Some(data @ Period { start: Some(first), end: Some(end) }) =
            shift.clock.column.coverage
        else {
            return Ok(shift);
        };
        let last = data.last_day().unwrap_or(first);
        if asked.start.is_some_and(|it| it >= end) {
            return Err(Cause::BeyondData { last }.at(part));
        }
        let whole = data.whole_buckets(grain).unwrap_or(data);
        let end = whole.end.map_or(end, |it| it.max(end));
        shift.end = Some(end);
        if whole.end < Some(end) && asked.end.is_none_or(|it| it > end) {
            self.note(Note::CutShort { last });
        }
        let Some(based) = span.after(first).and_then(|it| Period::bucket(grain, it, 0)) else {
            return Ok(shift);
        };
        if whole.start > Some(first) && asked.overlaps(based) && data.overlaps(based) {
            self.note(Note::StartsLate { first });
        }
        shift.zero = match timeline {
            Some((at, clock)) if !clock.is_fiscal => Zero::From(at, based),
            None if asked.start >= based.start => Zero::Always,
            _ => Zero::Never,
        };
        Ok(shift)
    }

    /// Lowers a value that places the row in the calendar, where a shift moves it.
    pub(super) fn dated(&mut self, scope: &mut Scope, expr: &Expr) -> Result<Term> {
        let term = self.lower(scope, expr)?;
        Ok(match (&scope.shift, expr) {
            (Some(shift), Expr::Name(name)) if self.place(&scope.root, name)? == shift.clock => {
                moved(&term, shift.span, Operator::Plus)
            }
            _ => term,
        })
    }

    /// What a moved row must meet to have a counterpart in the data.
    pub(super) fn shift_tests(&mut self, scope: &mut Scope) -> Vec<Sql> {
        let Some(shift) = scope.shift.clone() else { return Vec::new() };
        let Ok(own) = scope.read(&shift.clock) else { return Vec::new() };
        let later = moved(&own, shift.span, Operator::Plus);
        let within = match shift.end {
            Some(end) => {
                dates::against(&later, Comparator::Less, Period { start: Some(end), end: None })
            }
            None => {
                let Place { table, column, .. } = &shift.clock;
                let latest = sql::call("max", [sql::column(&table.name, &column.name)]);
                let mut latest = Term::like(latest, column).named("latest");
                let name = self.store("latest", Select::from(&table.name), [&mut latest]);
                let alias = scope.select.join(&name, |_| Join::Cross);
                Some(sql::compare(
                    later.sql.clone(),
                    Comparator::AtMost,
                    sql::column(&alias, "latest"),
                ))
            }
        };
        // 29 February has no day a year later, and must not be added to the 28th.
        let merges_days =
            shift.grain == Grain::Day && !matches!(shift.span.grain, Grain::Day | Grain::Week);
        let is_alone = merges_days
            .then(|| sql::same(moved(&later, shift.span, Operator::Minus).sql, own.sql, false));
        within.into_iter().chain(is_alone).collect()
    }
}
