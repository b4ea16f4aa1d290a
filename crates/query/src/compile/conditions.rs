//! Lowers tests. A date is compared with a period by the period's ends.

use asktab_protocol::{ColumnType, Value};
use asktab_semantic::Comparator;
use chrono::NaiveDateTime;
use sqlparser::ast::{DataType, TimezoneInfo};

use super::scope::{Scope, Term};
use super::sql::{self, Sql};
use super::values::require;
use super::{Compiler, dates};
use crate::diagnostic::Result;
use crate::{Cause, Expr};

/// In one chain of `and` or `or`. Each is a level of the SQL, whose depth the guard limits.
const MOST_TESTS: usize = 100;

impl Compiler<'_> {
    pub(super) fn test(&mut self, scope: &mut Scope, condition: &Expr) -> Result<Sql> {
        Ok(self.lower_as(scope, condition, ColumnType::Boolean)?.sql)
    }

    pub(super) fn tests<'e>(
        &mut self,
        scope: &mut Scope,
        conditions: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<Vec<Sql>> {
        let test = |(nth, it)| {
            if nth < MOST_TESTS { self.test(scope, it) } else { Err(Cause::TooLarge.at(it)) }
        };
        conditions.into_iter().enumerate().map(test).collect()
    }

    pub(super) fn junction(
        &mut self,
        scope: &mut Scope,
        parts: &[Expr],
        join: fn(Vec<Sql>) -> Option<Sql>,
    ) -> Result<Term> {
        if let Some(extra) = parts.get(MOST_TESTS) {
            return Err(Cause::TooLarge.at(extra));
        }
        let terms = parts.iter().map(|it| self.lower_as(scope, it, ColumnType::Boolean));
        Ok(joined(terms.collect::<Result<_>>()?, join))
    }

    pub(super) fn comparison(
        &mut self,
        scope: &mut Scope,
        subject: &Expr,
        comparator: Comparator,
        other: &Expr,
    ) -> Result<Term> {
        let is_fixed = matches!(other, Expr::Period(_) | Expr::Literal(_));
        let left = if is_fixed { self.dated(scope, subject)? } else { self.lower(scope, subject)? };
        if comparator == Comparator::Equal
            && let Some(test) =
                self.lists_any(scope, (subject, &left), std::slice::from_ref(other))?
        {
            return Ok(test);
        }
        let is_temporal = left.column.kind.is_temporal();
        let is_period = matches!(other, Expr::Period(_)) || is_temporal;
        if let Some(period) = self.period(other).filter(|_| is_period) {
            let test = dates::against(&left, comparator, period).ok_or_else(|| {
                match left.column.kind {
                    ColumnType::Number => Cause::MisplacedPeriod.at(other),
                    found => Cause::WrongType { found, wanted: ColumnType::Date }.at(subject),
                }
            })?;
            return Ok(Term::derived(test, ColumnType::Boolean, &[&left]));
        }
        let right = match instant(other).filter(|_| is_temporal) {
            Some(time) => {
                let sql = sql::typed(DataType::Timestamp(None, TimezoneInfo::None), time);
                Term::new(sql, ColumnType::Datetime, false)
            }
            None => self.lower_as(scope, other, left.column.kind)?,
        };
        let test = sql::compare(left.sql.clone(), comparator, right.sql.clone());
        Ok(Term::derived(test, ColumnType::Boolean, &[&left, &right]))
    }

    pub(super) fn between(
        &mut self,
        scope: &mut Scope,
        [subject, low, high]: &[Expr; 3],
    ) -> Result<Term> {
        let from = self.comparison(scope, subject, Comparator::AtLeast, low)?;
        Ok(joined(vec![from, self.comparison(scope, subject, Comparator::AtMost, high)?], sql::all))
    }

    pub(super) fn membership(
        &mut self,
        scope: &mut Scope,
        subject: &Expr,
        values: &[Expr],
    ) -> Result<Term> {
        let left = self.dated(scope, subject)?;
        if left.column.kind.is_temporal() || values.iter().any(|it| matches!(it, Expr::Period(_))) {
            if values.len() > MOST_TESTS {
                return Err(Cause::TooLarge.at(subject));
            }
            let tests =
                values.iter().map(|it| self.comparison(scope, subject, Comparator::Equal, it));
            return Ok(joined(tests.collect::<Result<_>>()?, sql::any));
        }
        if values.len() <= MOST_TESTS
            && let Some(test) = self.lists_any(scope, (subject, &left), values)?
        {
            return Ok(test);
        }
        let (mut list, mut has_blanks) = (Vec::new(), left.column.has_blanks);
        for value in values {
            let term = require(self.lower(scope, value)?, left.column.kind, value)?;
            has_blanks |= term.column.has_blanks;
            list.push(term.sql);
        }
        Ok(Term::new(sql::one_of(left.sql, list), ColumnType::Boolean, has_blanks))
    }
}

fn joined(tests: Vec<Term>, join: fn(Vec<Sql>) -> Option<Sql>) -> Term {
    let has_blanks = tests.iter().any(|it| it.column.has_blanks);
    let sql = join(tests.into_iter().map(|it| it.sql).collect());
    Term::new(sql.unwrap_or_else(sql::null), ColumnType::Boolean, has_blanks)
}

/// A text such as `'2026-03-05 14:30'`.
fn instant(expr: &Expr) -> Option<NaiveDateTime> {
    let Expr::Literal(Value::Text(text)) = expr else { return None };
    let text = text.replacen(' ', "T", 1);
    text.parse().or_else(|_| format!("{text}:00").parse()).ok()
}
