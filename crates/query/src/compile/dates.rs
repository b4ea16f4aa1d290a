//! Lowers the functions of dates, and reads off the periods that a select is about.
//!
//! A week, a month or a quarter is its first day until it is shown. A year is a number.

use asktab_protocol::{ColumnType, Value};
use asktab_semantic::{Comparator, Grain, Operator, Period};
use chrono::{Datelike, NaiveDate};
use sqlparser::ast::DataType;

use super::names::Place;
use super::scope::{Scope, Term};
use super::sql::{self, Sql};
use super::values::{require, whole_argument};
use super::{Compiler, Table};
use crate::diagnostic::Result;
use crate::{Call, Cause, Elapsed, Expr, Function, RowFunction, When};

const SECONDS_A_DAY: u32 = 86_400;

fn date_part(unit: &str, moment: &Term) -> Sql {
    sql::call("date_part", [sql::text(unit), moment.sql.clone()])
}

pub fn part(unit: &str, moment: &Term) -> Term {
    Term::derived(date_part(unit, moment), ColumnType::Number, &[moment])
}

fn bucket(moment: &Term, grain: Grain) -> Term {
    let day = |sql| Term::derived(sql::cast(sql, DataType::Date), ColumnType::Date, &[moment]);
    let mut term = match grain {
        Grain::Weekday => part("isodow", moment),
        Grain::Hour | Grain::Year => part(grain.name(), moment),
        Grain::Day => day(moment.sql.clone()),
        _ => day(sql::call("date_trunc", [sql::text(grain.name()), moment.sql.clone()])),
    };
    term.column.grain = Some(grain).filter(|it| it.is_calendar());
    term.is_weekday = grain == Grain::Weekday;
    term
}

/// The grain in which a term runs through the calendar, if it does.
pub fn grain_of(term: &Term) -> Option<Grain> {
    term.column.grain.or(term.column.kind.is_temporal().then_some(Grain::Day))
}

/// A whole number that grows by one from each period to the next.
pub fn ordinal(term: &Term, grain: Grain) -> Sql {
    let within_year = |count: u32| {
        let years = sql::arithmetic(date_part("year", term), Operator::Times, sql::int(count));
        sql::arithmetic(years, Operator::Plus, date_part(grain.name(), term))
    };
    let since_epoch = |days: u32| {
        let length = sql::int(days * SECONDS_A_DAY);
        sql::call("floor", [sql::arithmetic(date_part("epoch", term), Operator::Divide, length)])
    };
    let number = match grain {
        Grain::Year => term.sql.clone(),
        Grain::Quarter => within_year(4),
        Grain::Month => within_year(12),
        Grain::Week => since_epoch(7),
        _ => since_epoch(1),
    };
    sql::cast(number, DataType::BigInt(None))
}

/// The term as it is shown: `2026-03` for a month, and `2026-Q1` for a quarter.
pub fn label(term: &Term) -> Sql {
    match term.column.grain {
        Some(Grain::Month) => sql::call("to_char", [term.sql.clone(), sql::text("%Y-%m")]),
        Some(Grain::Quarter) => {
            let label = sql::call(
                "concat",
                [date_part("year", term), sql::text("-Q"), date_part("quarter", term)],
            );
            match term.column.has_blanks {
                true => sql::case([(sql::is_filled(term.sql.clone()), label)], None),
                false => label,
            }
        }
        _ => term.sql.clone(),
    }
}

pub fn weekday_name(term: &Term, names: &[String]) -> Sql {
    let arm = |(name, day): (&String, u32)| {
        (sql::same(term.sql.clone(), sql::int(day), false), sql::text(name))
    };
    sql::case(names.iter().zip(1..).map(arm), None)
}

/// `2025/26` or `2025/26 Q1`, for a date that was moved into the year in which its fiscal year ends.
fn fiscal_label(moved: &Term, start: u32, grain: Grain) -> Term {
    let year = date_part("year", moved);
    let mut parts = match start {
        1 => vec![year],
        _ => vec![
            sql::arithmetic(year.clone(), Operator::Minus, sql::int(1)),
            sql::text("/"),
            sql::call("right", [sql::cast(year, DataType::Varchar(None)), sql::int(2)]),
        ],
    };
    if grain == Grain::Quarter {
        parts.extend([sql::text(" Q"), date_part("quarter", moved)]);
    }
    let label = sql::case([(sql::is_filled(moved.sql.clone()), sql::call("concat", parts))], None);
    Term::derived(label, ColumnType::Text, &[moved])
}

/// `None` where the term is neither a date nor, for whole years, a number.
pub fn against(term: &Term, comparator: Comparator, period: Period) -> Option<Sql> {
    let is_year = term.column.kind == ColumnType::Number && period.is_aligned(Grain::Year);
    if !is_year && !term.column.kind.is_temporal() {
        return None;
    }
    let test = |comparator, date: Option<NaiveDate>| {
        let end = if is_year { sql::int(date?.year()) } else { sql::typed(DataType::Date, date?) };
        Some(sql::compare(term.sql.clone(), comparator, end))
    };
    match comparator {
        Comparator::AtLeast | Comparator::Less => test(comparator, period.start),
        Comparator::Greater => test(Comparator::AtLeast, period.end),
        Comparator::AtMost => test(Comparator::Less, period.end),
        Comparator::Equal => sql::all(
            [test(Comparator::AtLeast, period.start), test(Comparator::Less, period.end)]
                .into_iter()
                .flatten(),
        ),
        Comparator::Unequal => Some(sql::not(against(term, Comparator::Equal, period)?, true)),
    }
}

/// A column by which a key or a test places rows in time.
pub struct Clock {
    pub place: Place,
    pub grain: Grain,
    /// Whether its periods are not the calendar's.
    pub is_fiscal: bool,
}

impl Compiler<'_> {
    /// A period, or a number that may be a year.
    pub(super) fn period(&self, expr: &Expr) -> Option<Period> {
        match expr {
            Expr::Period(when) => when.period(self.today),
            Expr::Literal(Value::Int(year)) => Period::parse(&year.to_string()),
            _ => None,
        }
    }

    pub(super) fn day(&self, when: When) -> Result<Term> {
        let day = when.period(self.today).filter(|it| it.grain() == Some(Grain::Day));
        let day = day.and_then(|it| it.start).ok_or_else(|| Cause::MisplacedPeriod.at(when))?;
        Ok(Term::new(sql::typed(DataType::Date, day), ColumnType::Date, false))
    }

    /// A date that places the row in the calendar.
    pub(super) fn moment(&mut self, scope: &mut Scope, expr: &Expr) -> Result<Term> {
        require(self.dated(scope, expr)?, ColumnType::Date, expr)
    }

    pub(super) fn clock_time(&mut self, scope: &mut Scope, expr: &Expr) -> Result<Term> {
        let term = self.lower(scope, expr)?;
        match term.column.kind {
            ColumnType::Datetime => Ok(term),
            found => Err(Cause::WrongType { found, wanted: ColumnType::Datetime }.at(expr)),
        }
    }

    pub(super) fn bucket(&mut self, scope: &mut Scope, of: &Expr, grain: Grain) -> Result<Term> {
        let moment = match grain {
            Grain::Hour => self.clock_time(scope, of)?,
            Grain::Weekday => self.lower_as(scope, of, ColumnType::Date)?,
            _ => self.moment(scope, of)?,
        };
        Ok(bucket(&moment, grain))
    }

    /// A fiscal year has the number of the year in which it ends. One whose first month is an
    /// argument is labelled with both of its years.
    pub(super) fn fiscal(
        &mut self,
        scope: &mut Scope,
        function: RowFunction,
        call: &Call,
    ) -> Result<Term> {
        let mut moment = self.moment(scope, &call.arguments[0])?;
        let own =
            self.clock(&scope.root, &call.arguments[0]).and_then(|it| it.place.table.fiscal_start);
        let named = call.arguments.get(1).map(|_| whole_argument(call, 1, 1..=12)).transpose()?;
        let start = named.map(|it| it as u32).or(own).or(scope.root.fiscal_start);
        let start = start.ok_or_else(|| Cause::NoFiscalYear.at(call))?;
        moment.sql =
            sql::arithmetic(moment.sql, Operator::Plus, sql::interval((13 - start) % 12, "month"));
        let grain = if function == RowFunction::FiscalYear { Grain::Year } else { Grain::Quarter };
        Ok(match named {
            Some(_) => fiscal_label(&moment, start, grain),
            None => bucket(&moment, grain),
        })
    }

    /// Months and years are whole ones, as an age is.
    pub(super) fn elapsed(
        &mut self,
        scope: &mut Scope,
        unit: Elapsed,
        ends: &[Expr],
    ) -> Result<Term> {
        let start = self.lower_as(scope, &ends[0], ColumnType::Date)?;
        let end = self.lower_as(scope, &ends[1], ColumnType::Date)?;
        let apart =
            |unit| sql::arithmetic(date_part(unit, &end), Operator::Minus, date_part(unit, &start));
        let in_units_of =
            |seconds: u32| sql::arithmetic(apart("epoch"), Operator::Divide, sql::int(seconds));
        let months = || {
            let years = sql::arithmetic(apart("year"), Operator::Times, sql::int(12));
            let is_short = |order: Comparator, days: Comparator| {
                let runs = sql::compare(end.sql.clone(), order, start.sql.clone());
                sql::all([runs, sql::compare(apart("day"), days, sql::int(0))])
                    .unwrap_or_else(sql::null)
            };
            let unfinished = [
                (is_short(Comparator::Greater, Comparator::Less), sql::int(1)),
                (is_short(Comparator::Less, Comparator::Greater), sql::int(-1)),
            ];
            let begun = sql::arithmetic(years, Operator::Plus, apart("month"));
            sql::arithmetic(begun, Operator::Minus, sql::case(unfinished, Some(sql::int(0))))
        };
        let are_days = [&start, &end].iter().all(|it| it.column.kind == ColumnType::Date);
        let length = match unit {
            Elapsed::Minutes => in_units_of(60),
            Elapsed::Hours => in_units_of(3_600),
            Elapsed::Days if are_days => {
                sql::arithmetic(end.sql.clone(), Operator::Minus, start.sql.clone())
            }
            Elapsed::Days => in_units_of(SECONDS_A_DAY),
            Elapsed::Months => months(),
            Elapsed::Years => sql::call("div", [months(), sql::int(12)]),
        };
        Ok(Term::derived(length, ColumnType::Number, &[&start, &end]))
    }

    /// Where the expression is a column of dates or years, or the calendar period of one.
    pub(super) fn clock(&self, root: &Table, expr: &Expr) -> Option<Clock> {
        let (of, grain, is_fiscal) = match expr {
            Expr::Call(call) => match call.function {
                Function::Row(RowFunction::Bucket(grain)) if grain.is_calendar() => {
                    (call.arguments.first()?, Some(grain), false)
                }
                // Fiscal periods are runs of whole months.
                Function::Row(RowFunction::FiscalYear | RowFunction::FiscalQuarter) => {
                    (call.arguments.first()?, Some(Grain::Month), true)
                }
                _ => return None,
            },
            _ => (expr, None, false),
        };
        let Expr::Name(name) = of else { return None };
        let place = self.place(root, name).ok()?;
        let own = place.column.grain.or(place.column.kind.is_temporal().then_some(Grain::Day))?;
        Some(Clock { place, grain: grain.unwrap_or(own), is_fiscal })
    }

    /// Where a test only bounds a clock: that, and a period outside which no row passes.
    pub(super) fn timing(&self, root: &Table, test: &Expr) -> Option<(Place, Period)> {
        let merged = |tests: &[Expr], merge: fn(Period, Period) -> Period| {
            let mut each = tests.iter().map(|it| self.timing(root, it));
            let first = each.next()??;
            each.try_fold(first, |(place, period), next| {
                next.filter(|it| it.0 == place).map(|it| (place, merge(period, it.1)))
            })
        };
        let (subject, period) = match test {
            Expr::And(all) => return merged(all, Period::intersection),
            Expr::Or(any) => return merged(any, Period::hull),
            Expr::Compare(comparator, parts) => {
                let Period { start, end } = self.period(&parts[1])?;
                let (start, end) = match comparator {
                    Comparator::Equal => (start, end),
                    Comparator::Greater => (end, None),
                    Comparator::AtLeast => (start, None),
                    Comparator::Less => (None, start),
                    Comparator::AtMost => (None, end),
                    Comparator::Unequal => (None, None),
                };
                (&parts[0], Period { start, end })
            }
            Expr::Between(parts) => (
                &parts[0],
                Period { start: self.period(&parts[1])?.start, end: self.period(&parts[2])?.end },
            ),
            Expr::In(subject, values) => {
                let periods =
                    values.iter().map(|it| self.period(it)).collect::<Option<Vec<_>>>()?;
                (&**subject, periods.into_iter().reduce(Period::hull)?)
            }
            _ => return None,
        };
        let clock = self.clock(root, subject)?;
        Some((clock.place, if clock.is_fiscal { Period::default() } else { period }))
    }
}
