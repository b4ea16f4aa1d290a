//! Operators, those on dates and patterns among them.

use datafusion::arrow::datatypes::DataType;
use datafusion::common::ScalarValue;
use datafusion::error::Result;
use datafusion::logical_expr::{BinaryExpr, Expr, Like, Operator};

use super::casts::{Kind, MICROS_IN_DAY, whole};
use super::{Scope, Writer};
use crate::address::Protocol::Postgres;

impl Writer<'_> {
    pub(super) fn binary(&mut self, pair: &BinaryExpr, scope: Scope) -> Result<String> {
        use Operator as Op;
        let (BinaryExpr { left, op, right }, sides) = (pair, [&*pair.left, &pair.right]);
        let kinds = (self.kind(&scope.type_of(left)?)?, self.kind(&scope.type_of(right)?)?);
        let template = match (op, kinds) {
            (Op::Plus | Op::Minus, (Kind::Date | Kind::Moment, Kind::Span(_))) => {
                return self.shifted(left, if *op == Op::Plus { 1 } else { -1 }, right, scope);
            }
            (Op::Plus, (Kind::Span(_), Kind::Date | Kind::Moment)) => {
                return self.shifted(right, 1, left, scope);
            }
            (Op::Minus, (Kind::Date, Kind::Date)) => "days between",
            (Op::Minus, (Kind::Moment, Kind::Moment)) => "micros between",
            (Op::Lt | Op::LtEq | Op::Gt | Op::GtEq, _) => {
                let (left, right) = (self.in_order(left, scope)?, self.in_order(right, scope)?);
                return self.operate(left, *op, right);
            }
            (
                Op::Eq | Op::NotEq | Op::IsDistinctFrom | Op::IsNotDistinctFrom | Op::And | Op::Or,
                _,
            )
            | (
                Op::Plus | Op::Minus | Op::Multiply,
                (Kind::Whole | Kind::Float | Kind::Span(_), _),
            ) => {
                let (left, right) = (self.expr(left, scope)?, self.expr(right, scope)?);
                return self.operate(left, *op, right);
            }
            (Op::Modulo, _) => "remainder/2",
            (Op::Divide, (Kind::Float | Kind::Span(_), _)) => "divide/2",
            (Op::BitwiseAnd, _) => "bits and",
            (Op::BitwiseOr, _) => "bits or",
            (Op::BitwiseShiftLeft, _) => "bits left",
            (Op::BitwiseShiftRight, _) => "bits right",
            (Op::RegexMatch | Op::RegexIMatch | Op::RegexNotMatch | Op::RegexNotIMatch, _) => {
                let ignores_case = matches!(op, Op::RegexIMatch | Op::RegexNotIMatch);
                let test = self.matches(left, right, ignores_case, scope)?;
                return Ok(negated(test, matches!(op, Op::RegexNotMatch | Op::RegexNotIMatch)));
            }
            _ => return self.lacks(format!("the operator {op} on these types")),
        };
        let sides = self.each(sides, scope)?;
        self.call(template, &sides)
    }

    /// Months are added first, and a date moves only by whole days.
    fn shifted(&mut self, start: &Expr, sign: i64, span: &Expr, scope: Scope) -> Result<String> {
        let (mut sql, is_date) =
            (self.expr(start, scope)?, scope.type_of(start)? == DataType::Date32);
        if let Some(ScalarValue::IntervalMonthDayNano(Some(span))) = self.constant(span)? {
            let micros = span.nanoseconds / 1000;
            let (days, micros) = if is_date { (micros / MICROS_IN_DAY, 0) } else { (0, micros) };
            let steps = [
                ("plus months", span.months.into()),
                ("plus days", i64::from(span.days) + days),
                ("plus micros", micros),
            ];
            for (template, count) in steps.into_iter().filter(|it| it.1 != 0) {
                sql = self.call(template, &[sql, whole(sign * count)])?;
            }
        } else {
            let micros = format!("({} * {})", whole(sign), self.expr(span, scope)?);
            sql = match is_date {
                true => self.call(
                    "plus days",
                    &[sql, self.call("quotient", &[micros, whole(MICROS_IN_DAY)])?],
                )?,
                false => self.call("plus micros", &[sql, micros])?,
            };
        }
        Ok(if is_date { format!("CAST({sql} AS date)") } else { sql })
    }

    pub(super) fn like(&mut self, like: &Like, scope: Scope) -> Result<String> {
        if like.escape_char.is_some_and(|it| it != '\\') {
            return self.lacks("LIKE with that ESCAPE");
        }
        let mut sides = self.each([&*like.expr, &like.pattern], scope)?;
        for side in sides.iter_mut().filter(|_| like.case_insensitive) {
            *side = self.call("lower/1", &[&*side])?;
        }
        Ok(negated(self.call("like", &sides)?, like.negated))
    }

    pub(super) fn matches(
        &mut self,
        text: &Expr,
        pattern: &Expr,
        ignores_case: bool,
        scope: Scope,
    ) -> Result<String> {
        // To PostgreSQL, `\b` is a backspace.
        let is_clear = |it: &String| !(self.is(Postgres) && it.to_lowercase().contains("\\b"));
        let Some(pattern) = self.constant_text(pattern)?.filter(is_clear) else {
            return self.lacks("this regular expression");
        };
        let pattern =
            self.product.text(&format!("{}{pattern}", if ignores_case { "(?i)" } else { "" }));
        let text = self.expr(text, scope)?;
        self.call("matches", &[text, pattern])
    }
}

fn negated(test: String, is_negated: bool) -> String {
    if is_negated { format!("(NOT {test})") } else { test }
}
