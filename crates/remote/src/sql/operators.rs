//! Operators, those on dates and patterns among them.

use datafusion::error::Result;
use datafusion::logical_expr::{BinaryExpr, Expr, Like, Operator};

use super::casts::Kind;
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
