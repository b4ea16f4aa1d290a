//! Joins, and the tests of a join or a filter.

use datafusion::common::NullEquality;
use datafusion::error::Result;
use datafusion::logical_expr::utils::split_conjunction;
use datafusion::logical_expr::{BinaryExpr, Expr, Join, JoinType, Operator};

use super::select::{Select, clause};
use super::{Scope, Writer};
use crate::address::Protocol::MySql;

impl Writer<'_> {
    pub(super) fn join(&mut self, join: &Join) -> Result<Select> {
        let is_full = join.join_type == JoinType::Full;
        let (mut left, mut right) = (self.open_step(&join.left)?, self.open_step(&join.right)?);
        if is_full && self.is(MySql) {
            left.columns.push("1".to_owned());
            left.is_bare = false;
        }
        // What is computed or filtered on a side that may be missing must be so before the join.
        if !left.is_bare && (is_full || join.join_type == JoinType::Right) {
            left = self.wrap(left);
        }
        if !right.is_bare {
            right = self.wrap(right);
        }
        let is_left_there = if is_full && self.is(MySql) { left.columns.pop() } else { None };
        let columns = [&left.columns[..], &right.columns].concat();

        let mut tests = Vec::new();
        for (own, other) in &join.on {
            let own =
                self.expr(own, Scope { schema: join.left.schema(), columns: &left.columns })?;
            let other =
                self.expr(other, Scope { schema: join.right.schema(), columns: &right.columns })?;
            tests.push(match join.null_equality {
                NullEquality::NullEqualsNull => {
                    self.operate(own, Operator::IsNotDistinctFrom, other)?
                }
                NullEquality::NullEqualsNothing => self.operate(own, Operator::Eq, other)?,
            });
        }
        if let Some(filter) = &join.filter {
            let schema = join.left.schema().join(join.right.schema())?.into();
            tests.extend(self.tests(filter, Scope { schema: &schema, columns: &columns })?);
        }
        let on = if tests.is_empty() { "TRUE".to_owned() } else { clause("", tests, " AND ") };
        let joined = |kind: &str| Select {
            columns: columns.clone(),
            from: format!("{} {kind} {} ON {on}", left.from, right.from),
            filters: left.filters.clone(),
            order: [&left.order[..], &right.order].concat(),
            ..Select::default()
        };
        Ok(match (join.join_type, is_left_there) {
            (JoinType::Inner, _) => joined("JOIN"),
            (JoinType::Left, _) => joined("LEFT JOIN"),
            (JoinType::Right, _) => joined("RIGHT JOIN"),
            (JoinType::Full, None) => joined("FULL JOIN"),
            (JoinType::Full, Some(mark)) => {
                let alone =
                    Select { filters: vec![format!("{mark} IS NULL")], ..joined("RIGHT JOIN") };
                self.united(&[joined("LEFT JOIN"), alone])
            }
            (kind @ (JoinType::LeftSemi | JoinType::LeftAnti), _) => {
                let not = if kind == JoinType::LeftAnti { "NOT " } else { "" };
                left.filters.push(format!("{not}EXISTS (SELECT 1 FROM {} WHERE {on})", right.from));
                Select { is_bare: false, ..left }
            }
            (kind, _) => return self.lacks(format!("a {kind} join")),
        })
    }

    /// The tests that must all hold, with any that let the server use an index.
    pub(super) fn tests(&mut self, all: &Expr, scope: Scope) -> Result<Vec<String>> {
        let mut tests = Vec::new();
        for test in split_conjunction(all) {
            tests.extend(match self.on_stored_text(test, scope)? {
                None => self.on_unblanked(test, scope)?,
                on_text => on_text,
            });
            tests.push(self.expr(test, scope)?);
        }
        Ok(tests)
    }

    /// No index serves a column whose odd values are read as blanks. This is the same comparison with
    /// those values kept, which holds whenever the true one does, since that fails on a blank.
    fn on_unblanked(&mut self, test: &Expr, scope: Scope) -> Result<Option<String>> {
        use Operator::{Eq, Gt, GtEq, Lt, LtEq};
        let operands: Vec<&Expr> = match test {
            Expr::BinaryExpr(BinaryExpr { left, op: Eq | Lt | LtEq | Gt | GtEq, right }) => {
                vec![left, right]
            }
            Expr::Between(it) if !it.negated => vec![&it.expr, &it.low, &it.high],
            Expr::InList(it) if !it.negated => it.list.iter().chain([&*it.expr]).collect(),
            _ => return Ok(None),
        };
        for operand in operands {
            if !matches!(operand, Expr::Column(_)) && self.constant(operand)?.is_none() {
                return Ok(None);
            }
        }
        let columns = scope.columns.iter().map(|it| self.unblanked.get(it).unwrap_or(it).clone());
        let columns = &Vec::from_iter(columns);
        let sql = self.expr(test, Scope { columns, ..scope })?;
        Ok((sql != self.expr(test, scope)?).then_some(sql))
    }

    /// The same for MySQL's texts, which are read in another collation.
    fn on_stored_text(&mut self, test: &Expr, scope: Scope) -> Result<Option<String>> {
        let Expr::BinaryExpr(BinaryExpr { left, op: Operator::Eq, right }) = test else {
            return Ok(None);
        };
        if !self.is(MySql)
            || !matches!(**left, Expr::Column(_))
            || !scope.type_of(left)?.is_string()
        {
            return Ok(None);
        }
        let is_constant = self.constant(right)?.is_some();
        if !(is_constant || matches!(**right, Expr::Column(_))) {
            return Ok(None);
        }
        let (own, other) = (self.expr(left, scope)?, self.expr(right, scope)?);
        let Some((own, collation)) = self.stored.get(&own) else { return Ok(None) };
        // Two collations do not mix, and a narrow character set lacks most letters.
        let fits = other.starts_with('\'')
            && (collation.starts_with("utf8mb4") || !collation.is_empty() && other.is_ascii());
        let other = match self.stored.get(&other) {
            Some((other, theirs)) if theirs == collation && !theirs.is_empty() => other,
            None if is_constant && fits => &other,
            _ => return Ok(None),
        };
        Ok(Some(format!("{own} = {other}")))
    }
}
