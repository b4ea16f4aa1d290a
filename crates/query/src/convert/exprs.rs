//! Converts operators, tests and values.

use asktab_protocol::{ColumnType, Value};
use asktab_semantic::{Additivity, Comparator, Grain, Operator, Period};
use asktab_sql::same_name;
use sqlparser::ast::{self, BinaryOperator as Op, UnaryOperator};

use super::sources::Sources;
use super::{Converted, Converter, Result, Typed, calls, unconverted};
use crate::{Expr, Function, RowFunction, When};

pub fn column_name(expr: &ast::Expr) -> Option<String> {
    match expr {
        ast::Expr::Identifier(name) => Some(name.value.clone()),
        ast::Expr::CompoundIdentifier(path) => Some(path.last()?.value.clone()),
        _ => None,
    }
}

impl Typed {
    pub(super) fn new(expr: Expr, kind: ColumnType) -> Self {
        Self { expr, kind }
    }

    pub(super) fn number(expr: Expr) -> Self {
        Self::new(expr, ColumnType::Number)
    }

    fn text(text: &str) -> Self {
        Self::new(Expr::Literal(text.into()), ColumnType::Text)
    }

    /// SQLite counts a test as 1 or 0.
    pub(super) fn counted(self) -> Expr {
        match self.kind {
            ColumnType::Boolean => {
                Expr::call(RowFunction::If, vec![self.expr, Expr::number(1.0), Expr::number(0.0)])
            }
            _ => self.expr,
        }
    }
}

/// The function and the one argument of a call.
pub fn applied(expr: &Expr) -> Option<(RowFunction, &Expr)> {
    let Expr::Call(call) = expr else { return None };
    let (Function::Row(function), [argument]) = (call.function, &call.arguments[..]) else {
        return None;
    };
    Some((function, argument))
}

pub fn is_number(expr: &Expr, number: f64) -> bool {
    *expr == Expr::number(number)
}

/// A constant, as what it is compared with needs it. SQLite holds dates, and often numbers, as text.
fn coerced(value: Expr, subject: &Typed) -> Expr {
    let Expr::Literal(cell) = &value else { return value };
    let mut text = cell.to_string();
    if matches!(applied(&subject.expr), Some((RowFunction::Bucket(Grain::Quarter), _))) {
        text = text.replace('Q', "").replace('-', "-Q");
    }
    let period = Period::parse(&text).filter(|_| text.len() <= "2026-01-01".len());
    let fixed = period.and_then(|it| {
        Some(Expr::Period(When::Fixed(it.grain().filter(|it| *it != Grain::Week)?, it.start?)))
    });
    let truth = || match text.to_lowercase().as_str() {
        "1" | "t" | "true" | "y" | "yes" => Some(true),
        "0" | "f" | "false" | "n" | "no" => Some(false),
        _ => None,
    };
    let fitting = match (subject.kind, applied(&subject.expr).map(|it| it.0)) {
        (_, Some(RowFunction::Bucket(Grain::Weekday))) if text == "0" => Some(Expr::number(7.0)),
        (ColumnType::Date | ColumnType::Datetime, _) if text.len() > "2026".len() => fixed,
        (ColumnType::Date | ColumnType::Datetime | ColumnType::Number, _) => {
            text.parse().ok().filter(|_| cell.as_str().is_some()).map(Expr::number)
        }
        (ColumnType::Boolean, _) => truth().map(|it| Expr::Literal(Value::Bool(it))),
        (ColumnType::Text, _) => Some(Expr::Literal(Value::Text(text))),
    };
    fitting.unwrap_or(value)
}

/// `year(Date) = 2026` is `Date in 2026`.
fn without_bucket(subject: Expr, values: &[&Expr]) -> Expr {
    let are_fixed = values.iter().all(|it| matches!(it, Expr::Literal(_) | Expr::Period(_)));
    match applied(&subject) {
        Some((RowFunction::Bucket(grain), date))
            if grain.is_calendar() && grain != Grain::Week && are_fixed =>
        {
            date.clone()
        }
        _ => subject,
    }
}

fn comparison(subject: Typed, comparator: Comparator, other: Expr) -> Expr {
    let mut other = coerced(other, &subject);
    let is_year = matches!(applied(&subject.expr), Some((RowFunction::Bucket(Grain::Year), _)));
    if let (true, Comparator::Equal | Comparator::Unequal, Expr::Literal(year)) =
        (is_year, comparator, &other)
        && let Some(start) = Period::parse(&year.to_string()).and_then(|it| it.start)
    {
        other = Expr::Period(When::Fixed(Grain::Year, start));
    }
    Expr::compare(without_bucket(subject.expr, &[&other]), comparator, other)
}

fn arithmetic(left: Typed, operator: Operator, right: Typed) -> Typed {
    if operator == Operator::Minus && left.kind.is_temporal() && right.kind.is_temporal() {
        return Typed::number(Expr::call(
            RowFunction::Elapsed(crate::Elapsed::Days),
            vec![right.expr, left.expr],
        ));
    }
    let (left, right) = (left.counted(), right.counted());
    let parts = |expr: &Expr, wanted| match expr {
        Expr::Arithmetic(own, parts) if *own == wanted => Some((**parts).clone()),
        _ => None,
    };
    Typed::number(match operator {
        // SQLite divides whole numbers whole, unless one is first made a fraction.
        Operator::Times if is_number(&left, 1.0) => right,
        Operator::Times if is_number(&right, 1.0) => left,
        Operator::Divide
            if is_number(&right, 3.0)
                && let Some([month, two]) = parts(&left, Operator::Plus)
                && let Some((RowFunction::MonthOfYear, date)) =
                    applied(&month).filter(|_| is_number(&two, 2.0)) =>
        {
            Expr::call(RowFunction::QuarterOfYear, vec![date.clone()])
        }
        Operator::Divide
            if let Some([a, b]) = parts(&left, Operator::Times)
                .filter(|it| it.iter().any(|it| is_number(it, 100.0))) =>
        {
            Expr::call(RowFunction::Percent, vec![if is_number(&a, 100.0) { b } else { a }, right])
        }
        _ => Expr::arithmetic(left, operator, right),
    })
}

fn like(subject: Expr, pattern: &str) -> Option<Expr> {
    let core = pattern.trim_matches('%');
    let function = match (pattern.starts_with('%'), pattern.ends_with('%')) {
        _ if core.contains('%') => return None,
        (true, true) => RowFunction::Contains,
        (false, true) => RowFunction::Starts,
        (true, false) => RowFunction::Ends,
        (false, false) => {
            let lower = Expr::call(RowFunction::Lower, vec![subject]);
            return Some(Expr::compare(
                lower,
                Comparator::Equal,
                Typed::text(&core.to_lowercase()).expr,
            ));
        }
    };
    Some(Expr::call(function, vec![subject, Typed::text(core).expr]))
}

impl Converter {
    pub(super) fn test(&mut self, test: &ast::Expr, sources: &Sources) -> Result<Expr> {
        Ok(self.expr(test, sources)?.expr)
    }

    pub(super) fn expr(&mut self, expr: &ast::Expr, sources: &Sources) -> Result<Typed> {
        use ast::Expr as Sql;
        let failed = || unconverted(expr);
        if let Some(column) = self.column(expr, sources) {
            let (name, column) = column?;
            let has_rules = column.currency.is_some()
                || column.unit.as_deref() == Some("%")
                || matches!(column.additivity, Additivity::LastOverTime { .. });
            let is_raw = has_rules && self.is_literal();
            return Ok(Typed::new(
                if is_raw { Expr::call(RowFunction::Number, vec![name]) } else { name },
                column.kind,
            ));
        }
        let (test, is_denied, subject) = match expr {
            Sql::Identifier(name) => {
                let alias = sources
                    .aliases
                    .iter()
                    .find(|it| it.0.as_ref().is_some_and(|it| same_name(it, &name.value)));
                let text = || (name.quote_style == Some('"')).then(|| Typed::text(&name.value));
                return alias.map(|it| it.1.clone()).or_else(text).ok_or_else(failed);
            }
            Sql::Nested(inner) | Sql::Cast { expr: inner, .. } => return self.expr(inner, sources),
            Sql::TypedString(ast::TypedString { value, .. }) => {
                return Ok(Typed::text(&value.value.clone().into_string().ok_or_else(failed)?));
            }
            Sql::Value(value) => {
                return match &value.value {
                    ast::Value::Number(digits, _) => {
                        Ok(Typed::number(Expr::number(digits.parse().map_err(|_| failed())?)))
                    }
                    ast::Value::SingleQuotedString(text) => Ok(Typed::text(text)),
                    ast::Value::Boolean(truth) => {
                        Ok(Typed::new(Expr::Literal(Value::Bool(*truth)), ColumnType::Boolean))
                    }
                    _ => Err(failed()),
                };
            }
            Sql::UnaryOp { op: UnaryOperator::Minus, expr } => {
                return Ok(match self.expr(expr, sources)? {
                    Typed { expr: Expr::Literal(value), .. }
                        if let Some(number) = value.as_f64() =>
                    {
                        Typed::number(Expr::number(-number))
                    }
                    other => arithmetic(Typed::number(Expr::number(-1.0)), Operator::Times, other),
                });
            }
            Sql::BinaryOp { op: Op::StringConcat, .. } => return self.joined_date(expr, sources),
            Sql::BinaryOp { left, op, right } => return self.binary(left, op, right, sources),
            Sql::Function(call) => return self.call(call, sources),
            Sql::Substring { .. } => return self.part_of_date(expr, sources),
            Sql::Case { operand: None, conditions, else_result, .. } => {
                let mut chosen =
                    else_result.as_ref().map(|it| self.expr(it, sources)).transpose()?;
                for arm in conditions.iter().rev() {
                    let Typed { expr, kind } = self.expr(&arm.result, sources)?;
                    let arguments = [self.test(&arm.condition, sources)?, expr]
                        .into_iter()
                        .chain(chosen.map(|it| it.expr));
                    chosen =
                        Some(Typed::new(Expr::call(RowFunction::If, arguments.collect()), kind));
                }
                return chosen.ok_or_else(failed);
            }
            Sql::Subquery(query) => {
                let Converted { query, columns } = self.query(query, true)?;
                let kind = columns.first().ok_or_else(failed)?.1;
                return Ok(Typed::new(calls::one_value(query, sources), kind));
            }
            Sql::UnaryOp { op: UnaryOperator::Not, expr } => {
                (self.test(expr, sources)?, true, None)
            }
            Sql::IsNotTrue(expr) => (self.test(expr, sources)?, true, None),
            Sql::IsNull(value) | Sql::IsNotNull(value) => (
                Expr::IsBlank(Box::new(self.test(value, sources)?)),
                matches!(expr, Sql::IsNotNull(_)),
                None,
            ),
            Sql::Between { expr: subject, negated, low, high } => {
                let own = self.expr(subject, sources)?;
                let (low, high) = (
                    coerced(self.test(low, sources)?, &own),
                    coerced(self.test(high, sources)?, &own),
                );
                (
                    Expr::Between(Box::new([without_bucket(own.expr, &[&low, &high]), low, high])),
                    *negated,
                    Some(subject),
                )
            }
            Sql::InList { expr: subject, list, negated } => {
                let own = self.expr(subject, sources)?;
                let values = list
                    .iter()
                    .map(|it| Ok(coerced(self.test(it, sources)?, &own)))
                    .collect::<Result<Vec<_>>>()?;
                (
                    without_bucket(own.expr, &Vec::from_iter(&values)).one_of(values),
                    *negated,
                    Some(subject),
                )
            }
            Sql::InSubquery { expr: subject, subquery, negated } => {
                let listed = Box::new(self.query(subquery, true)?.query);
                (
                    Expr::InQuery(Box::new(self.test(subject, sources)?), listed),
                    *negated,
                    Some(subject),
                )
            }
            Sql::Like { negated, expr: subject, pattern, escape_char: None, .. }
            | Sql::ILike { negated, expr: subject, pattern, escape_char: None, .. } => {
                let Expr::Literal(Value::Text(pattern)) = self.test(pattern, sources)? else {
                    return Err(failed());
                };
                let own = self.expr(subject, sources)?;
                let test = match own.kind {
                    ColumnType::Text => like(own.expr, &pattern).ok_or_else(failed)?,
                    _ => comparison(
                        own,
                        Comparator::Equal,
                        Typed::text(pattern.trim_matches(['%', '-'])).expr,
                    ),
                };
                (test, *negated, Some(subject))
            }
            _ => return Err(failed()),
        };
        Ok(Typed::new(
            if is_denied { self.denied(test, subject.map(|it| &**it), sources) } else { test },
            ColumnType::Boolean,
        ))
    }

    /// In SQL, a blank fails a test and its denial alike.
    fn denied(&self, test: Expr, subject: Option<&ast::Expr>, sources: &Sources) -> Expr {
        let column = subject.and_then(|it| self.column(it, sources)?.ok());
        let blank = column
            .filter(|it| self.is_literal() && it.1.has_blanks)
            .map(|it| Expr::IsBlank(Box::new(it.0)));
        Expr::all([test].into_iter().chain(blank).map(Expr::negated)).expect("there is a test")
    }

    fn binary(
        &mut self,
        subject: &ast::Expr,
        op: &Op,
        other: &ast::Expr,
        sources: &Sources,
    ) -> Result<Typed> {
        let (left, right) = (self.expr(subject, sources)?, self.expr(other, sources)?);
        let test = match op {
            Op::Plus => return Ok(arithmetic(left, Operator::Plus, right)),
            Op::Minus => return Ok(arithmetic(left, Operator::Minus, right)),
            Op::Multiply => return Ok(arithmetic(left, Operator::Times, right)),
            Op::Divide => return Ok(arithmetic(left, Operator::Divide, right)),
            // SQLite numbers the days from Sunday, and `(day + 6) % 7` from Monday.
            Op::Modulo
                if let Expr::Arithmetic(Operator::Plus, parts) = &left.expr
                    && matches!(
                        applied(&parts[0]),
                        Some((RowFunction::Bucket(Grain::Weekday), _))
                    )
                    && is_number(&parts[1], 6.0)
                    && is_number(&right.expr, 7.0) =>
            {
                let day = Typed::number(parts[0].clone());
                return Ok(arithmetic(day, Operator::Minus, Typed::number(Expr::number(1.0))));
            }
            Op::And => Expr::all([left.expr, right.expr]),
            Op::Or => Expr::any([left.expr, right.expr]),
            Op::Eq => Some(comparison(left, Comparator::Equal, right.expr)),
            Op::NotEq => Some(self.denied(
                comparison(left, Comparator::Equal, right.expr),
                Some(subject),
                sources,
            )),
            Op::Lt => Some(comparison(left, Comparator::Less, right.expr)),
            Op::LtEq => Some(comparison(left, Comparator::AtMost, right.expr)),
            Op::Gt => Some(comparison(left, Comparator::Greater, right.expr)),
            Op::GtEq => Some(comparison(left, Comparator::AtLeast, right.expr)),
            _ => None,
        };
        Ok(Typed::new(test.ok_or_else(|| unconverted(op))?, ColumnType::Boolean))
    }
}
