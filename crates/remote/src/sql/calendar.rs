//! Writing and moving dates, also at the ends of the calendar.
//!
//! MySQL has only the years 0 to 9999, and 9999-12-31 often stands for "no end". Months, leap days
//! and weekdays repeat every 400 years, so there a date is moved 400 years nearer the middle first.

use chrono::{DateTime, Datelike, Utc};
use datafusion::arrow::datatypes::{DataType, IntervalMonthDayNano};
use datafusion::common::ScalarValue;
use datafusion::error::Result;
use datafusion::logical_expr::{BinaryExpr, Expr, Operator};

use super::casts::{Kind, MICROS_IN_DAY, whole};
use super::{Scope, Writer};
use crate::address::Protocol::{MySql, Postgres};

pub(super) const EPOCH: &str = "TIMESTAMP '1970-01-01 00:00:00'";
/// The years that a date is moved by.
const INWARDS: &str = "CASE WHEN year($0) > 5000 THEN -400 ELSE 400 END";
/// On average over those years.
const MICROS_IN_YEAR: i64 = 146_097 * MICROS_IN_DAY / 400;

/// One thing that is done to a date or a moment.
enum Move {
    /// A template that adds, and how many.
    Plus(&'static str, i64),
    /// A unit, and what its start is.
    StartOf(String, Kind),
    To(Kind),
}

/// A date or a moment, and the fixed moves that follow it, such as to the next month and back a day.
struct Run<'e> {
    start: &'e Expr,
    moves: Vec<Move>,
}

impl Run<'_> {
    /// How many moves there are from the first that may leave the calendar.
    fn moves_at_risk(&self) -> usize {
        let from_first_sum = self.moves.iter().skip_while(|it| !matches!(it, Move::Plus(..)));
        from_first_sum.filter(|it| !matches!(it, Move::To(_))).count()
    }
}

fn moment(value: &ScalarValue) -> Result<Option<DateTime<Utc>>> {
    let micros = value.cast_to(&asktab_engine::MOMENT)?.cast_to(&DataType::Int64)?;
    Ok(i64::try_from(micros).ok().and_then(DateTime::from_timestamp_micros))
}

impl Writer<'_> {
    pub(super) fn date_literal(&self, value: &ScalarValue, kind: Kind) -> Result<String> {
        let (year, era, moment) = match moment(value)?.map(|it| (it.year(), it)) {
            Some((year @ 1..=9999, moment)) => (year, "", moment),
            Some((year @ 10_000.., moment)) if !self.is(MySql) => (year, "", moment),
            Some((year, moment)) if self.is(Postgres) => (1 - year, " BC", moment),
            _ => return self.lacks("a date outside the years 1 to 9999"),
        };
        Ok(match kind {
            Kind::Date => format!("DATE '{year:04}{}{era}'", moment.format("-%m-%d")),
            _ => format!("TIMESTAMP '{year:04}{}{era}'", moment.format("-%m-%d %T%.f")),
        })
    }

    /// Writes `expr` if it moves a date by fixed spans, or measures one that may have left MySQL's calendar.
    pub(super) fn on_the_calendar(&mut self, expr: &Expr, scope: Scope) -> Result<Option<String>> {
        let run = self.run(expr, scope)?;
        if std::ptr::eq(run.start, expr) {
            return if self.is(MySql) { self.measured(expr, scope) } else { Ok(None) };
        }
        // After one move alone, a date past the end would be the result itself.
        Ok(Some(if self.is(MySql) && run.moves_at_risk() > 1 {
            let (sql, years) = self.moved_inwards(run, scope)?;
            format!("({sql} - INTERVAL {years} YEAR)")
        } else {
            let start = self.expr(run.start, scope)?;
            self.moved(start, run, scope)?
        }))
    }

    /// Comparisons and differences, as those of numbers.
    fn measured(&mut self, expr: &Expr, scope: Scope) -> Result<Option<String>> {
        use Operator::{Eq, Gt, GtEq, Lt, LtEq, Minus, NotEq};
        Ok(Some(match expr {
            Expr::BinaryExpr(BinaryExpr {
                left,
                op: op @ (Eq | NotEq | Lt | LtEq | Gt | GtEq | Minus),
                right,
            }) if self.may_leave(&[left, right], scope)? => {
                let sql =
                    format!("({} {op} {})", self.micros(left, scope)?, self.micros(right, scope)?);
                match (op, scope.type_of(left)?) {
                    (Minus, DataType::Date32) => format!("({sql} DIV {MICROS_IN_DAY})"),
                    (Minus, _) => self.convert(&sql, Kind::Whole, Kind::Float)?,
                    _ => sql,
                }
            }
            Expr::Between(it) if self.may_leave(&[&it.expr, &it.low, &it.high], scope)? => {
                let [own, low, high] =
                    [&it.expr, &it.low, &it.high].map(|it| self.micros(it, scope));
                let not = if it.negated { "NOT " } else { "" };
                format!("({} {not}BETWEEN {} AND {})", own?, low?, high?)
            }
            Expr::ScalarFunction(call)
                if call.name() == "date_part"
                    && self.constant_text(&call.args[0])?.as_deref() == Some("epoch")
                    && self.may_leave(&[&call.args[1]], scope)? =>
            {
                format!("({} / {})", self.micros(&call.args[1], scope)?, self.float(1e6))
            }
            _ => return Ok(None),
        }))
    }

    /// Whether all are dates or moments, and one may lie outside the years 1 to 9999.
    fn may_leave(&self, exprs: &[&Expr], scope: Scope) -> Result<bool> {
        let mut may = false;
        for expr in exprs {
            if kind_of(expr, scope)?.is_none() {
                return Ok(false);
            }
            may |= match self.constant(expr)? {
                Some(value) => moment(&value)?.is_some_and(|it| !(1..=9999).contains(&it.year())),
                None => self.run(expr, scope)?.moves_at_risk() > 0,
            };
        }
        Ok(may)
    }

    /// Since 1970, on MySQL.
    fn micros(&mut self, expr: &Expr, scope: Scope) -> Result<String> {
        if let Some(value) = self.constant(expr)? {
            let micros = moment(&value)?.map(|it| whole(it.timestamp_micros()));
            return Ok(micros.unwrap_or_else(|| self.blank(Kind::Whole)));
        }
        let (sql, years) = self.moved_inwards(self.run(expr, scope)?, scope)?;
        Ok(format!("(timestampdiff(MICROSECOND, {EPOCH}, {sql}) - {years} * {MICROS_IN_YEAR})"))
    }

    /// Gives the run's end, and how many years too late that is.
    fn moved_inwards(&mut self, run: Run, scope: Scope) -> Result<(String, String)> {
        let start = self.expr(run.start, scope)?;
        let years = self.fill(INWARDS, &[&start]);
        Ok((self.moved(format!("({start} + INTERVAL {years} YEAR)"), run, scope)?, years))
    }

    fn moved(&self, start: String, run: Run, scope: Scope) -> Result<String> {
        let mut kind = self.kind(&scope.type_of(run.start)?)?;
        run.moves.into_iter().try_fold(start, |sql, next| match next {
            Move::Plus(template, count) => {
                Ok(of_kind(self.call(template, &[sql, whole(count)])?, kind))
            }
            Move::StartOf(unit, gives) => {
                kind = gives;
                self.call(&format!("start of {unit}"), &[sql])
            }
            Move::To(wanted) => self.convert(&sql, std::mem::replace(&mut kind, wanted), wanted),
        })
    }

    fn run<'e>(&self, expr: &'e Expr, scope: Scope) -> Result<Run<'e>> {
        let mut run = Run { start: expr, moves: Vec::new() };
        while let Some((inner, own)) = self.last_moves(run.start, scope)? {
            run.moves.splice(0..0, own);
            run.start = inner;
        }
        Ok(run)
    }

    /// Parts `expr` into a date or a moment, and what is done to it last.
    fn last_moves<'e>(
        &self,
        expr: &'e Expr,
        scope: Scope,
    ) -> Result<Option<(&'e Expr, Vec<Move>)>> {
        let kind = |it: &Expr| kind_of(it, scope);
        let (start, sign, span) = match expr {
            Expr::Cast(cast) if kind(&cast.expr)?.is_some() => {
                return Ok(kind(expr)?.map(|to| (&*cast.expr, vec![Move::To(to)])));
            }
            Expr::ScalarFunction(call) if call.name() == "date_trunc" => {
                let unit = self.constant_text(&call.args[0])?.unwrap_or_default();
                return Ok(
                    kind(expr)?.map(|gives| (&call.args[1], vec![Move::StartOf(unit, gives)]))
                );
            }
            Expr::BinaryExpr(BinaryExpr { left, op: Operator::Minus, right }) => (left, -1, right),
            Expr::BinaryExpr(BinaryExpr { left, op: Operator::Plus, right }) => {
                if kind(left)?.is_some() { (left, 1, right) } else { (right, 1, left) }
            }
            _ => return Ok(None),
        };
        let Some(kind) = kind(start)? else { return Ok(None) };
        Ok(match self.constant(span)? {
            Some(ScalarValue::IntervalMonthDayNano(Some(span))) => {
                Some((start, sums(span, sign, kind)))
            }
            _ => None,
        })
    }

    /// Moves by a span that is not a fixed interval.
    pub(super) fn shifted(
        &mut self,
        start: &Expr,
        sign: i64,
        span: &Expr,
        scope: Scope,
    ) -> Result<String> {
        let (sql, kind) = (self.expr(start, scope)?, self.kind(&scope.type_of(start)?)?);
        let micros = format!("({} * {})", whole(sign), self.expr(span, scope)?);
        let (template, count) = match kind {
            Kind::Date => ("plus days", self.call("quotient", &[micros, whole(MICROS_IN_DAY)])?),
            _ => ("plus micros", micros),
        };
        Ok(of_kind(self.call(template, &[sql, count])?, kind))
    }
}

fn kind_of(expr: &Expr, scope: Scope) -> Result<Option<Kind>> {
    Ok(match scope.type_of(expr)? {
        DataType::Date32 => Some(Kind::Date),
        DataType::Timestamp(..) => Some(Kind::Moment),
        _ => None,
    })
}

/// Months are added first, and a date moves only by whole days.
fn sums(span: IntervalMonthDayNano, sign: i64, kind: Kind) -> Vec<Move> {
    let micros = span.nanoseconds / 1000;
    let (days, micros) = if kind == Kind::Date { (micros / MICROS_IN_DAY, 0) } else { (0, micros) };
    let counts = [
        ("plus months", span.months.into()),
        ("plus days", i64::from(span.days) + days),
        ("plus micros", micros),
    ];
    let counts = counts.into_iter().filter(|it| it.1 != 0);
    counts.map(|(template, count)| Move::Plus(template, sign * count)).collect()
}

/// To PostgreSQL, a date and an interval make a moment.
fn of_kind(sum: String, kind: Kind) -> String {
    if kind == Kind::Date { format!("CAST({sum} AS date)") } else { sum }
}
