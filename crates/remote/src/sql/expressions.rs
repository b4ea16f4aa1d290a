//! Expressions. The SQL of each binds as tightly as a name.

use datafusion::arrow::datatypes::DataType;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{ScalarValue, internal_datafusion_err};
use datafusion::error::Result;
use datafusion::logical_expr::expr::{Placeholder, SetQuantifier};
use datafusion::logical_expr::{Expr, ExprSchemable, Operator, Subquery, binary_expr};
use datafusion::sql::unparser::Unparser;
use datafusion::sql::unparser::dialect::{Dialect, MySqlDialect, PostgreSqlDialect};

use super::select::Select;
use super::{Scope, Writer};
use crate::address::Protocol::MySql;

impl Scope<'_> {
    pub fn type_of(&self, expr: &Expr) -> Result<DataType> {
        expr.get_type(self.schema)
    }
}

/// SQL that is written already, which the unparser passes on as it is.
fn written(sql: String) -> Expr {
    Expr::Placeholder(Placeholder { id: sql, field: None })
}

impl Writer<'_> {
    pub(super) fn each<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        scope: Scope,
    ) -> Result<Vec<String>> {
        exprs.into_iter().map(|it| self.expr(it, scope)).collect()
    }

    /// For a place where texts are compared by their order, which is that of their code points.
    pub(super) fn in_order(&mut self, expr: &Expr, scope: Scope) -> Result<String> {
        let sql = self.expr(expr, scope)?;
        if scope.type_of(expr)?.is_string() { self.call("in order", &[sql]) } else { Ok(sql) }
    }

    /// The engine itself computes what no row changes.
    pub(super) fn constant(&self, expr: &Expr) -> Result<Option<ScalarValue>> {
        let varies = |part: &Expr| {
            Ok(part.is_volatile_node()
                || matches!(
                    part,
                    Expr::Column(_)
                        | Expr::OuterReferenceColumn(..)
                        | Expr::ScalarSubquery(_)
                        | Expr::InSubquery(_)
                        | Expr::SetComparison(_)
                        | Expr::Exists(_)
                ))
        };
        if expr.exists(varies)? {
            return Ok(None);
        }
        Ok(self.simplifier.simplify(expr.clone().unalias())?.as_literal().cloned())
    }

    pub(super) fn constant_text(&self, expr: &Expr) -> Result<Option<String>> {
        Ok(self.constant(expr)?.and_then(|it| Some(it.try_as_str()??.to_owned())))
    }

    pub(super) fn expr(&mut self, expr: &Expr, scope: Scope) -> Result<String> {
        if let Some(value) = self.constant(expr)? {
            return self.literal(&value);
        }
        if let Some(sql) = self.on_the_calendar(expr, scope)? {
            return self.bounded(sql);
        }
        let sql = match expr {
            Expr::Column(column) => scope.columns[scope.schema.index_of_column(column)?].clone(),
            Expr::OuterReferenceColumn(_, column) => {
                let mut around = self.outer.iter().rev();
                let found = around
                    .find_map(|(schema, sql)| Some(&sql[schema.maybe_index_of_column(column)?]));
                found.ok_or_else(|| internal_datafusion_err!("no column {column}"))?.clone()
            }
            Expr::Alias(alias) => self.expr(&alias.expr, scope)?,
            Expr::Cast(cast) => self.cast(&cast.expr, cast.field.data_type(), false, scope)?,
            Expr::TryCast(cast) => self.cast(&cast.expr, cast.field.data_type(), true, scope)?,
            Expr::BinaryExpr(pair) => self.binary(pair, scope)?,
            Expr::Like(like) => self.like(like, scope)?,
            Expr::ScalarFunction(call) => self.function(call, &scope.type_of(expr)?, scope)?,
            // Trino lacks these.
            Expr::IsTrue(it) => format!("coalesce({}, FALSE)", self.expr(it, scope)?),
            Expr::IsNotFalse(it) => format!("coalesce({}, TRUE)", self.expr(it, scope)?),
            Expr::IsFalse(it) => format!("(NOT coalesce({}, TRUE))", self.expr(it, scope)?),
            Expr::IsNotTrue(it) => format!("(NOT coalesce({}, FALSE))", self.expr(it, scope)?),
            Expr::IsUnknown(it) => format!("({} IS NULL)", self.expr(it, scope)?),
            Expr::IsNotUnknown(it) => format!("({} IS NOT NULL)", self.expr(it, scope)?),
            Expr::Between(_) => self.unparse_parts(expr, |own, part| own.in_order(part, scope))?,
            Expr::Case(_)
            | Expr::InList(_)
            | Expr::Not(_)
            | Expr::Negative(_)
            | Expr::IsNull(_)
            | Expr::IsNotNull(_) => self.unparse_parts(expr, |own, part| own.expr(part, scope))?,
            Expr::ScalarSubquery(query) => self.subquery(query, true, scope)?,
            Expr::Exists(test) => {
                let not = if test.negated { "NOT " } else { "" };
                format!("({not}EXISTS {})", self.subquery(&test.subquery, true, scope)?)
            }
            Expr::InSubquery(test) => {
                let (own, not) =
                    (self.expr(&test.expr, scope)?, if test.negated { "NOT " } else { "" });
                format!("({own} {not}IN {})", self.subquery(&test.subquery, false, scope)?)
            }
            Expr::SetComparison(test) => {
                let own = self.in_order(&test.expr, scope)?;
                let which = if test.quantifier == SetQuantifier::Any { "ANY" } else { "ALL" };
                format!(
                    "({own} {} {which} {})",
                    test.op,
                    self.subquery(&test.subquery, false, scope)?
                )
            }
            other => return self.lacks(other.variant_name()),
        };
        self.bounded(sql)
    }

    pub(super) fn operate(&self, left: String, op: Operator, right: String) -> Result<String> {
        self.unparse(&binary_expr(written(left), op, written(right)))
    }

    fn unparse_parts(
        &mut self,
        expr: &Expr,
        write: impl Fn(&mut Self, &Expr) -> Result<String>,
    ) -> Result<String> {
        let parts =
            expr.clone().map_children(|part| Ok(Transformed::yes(written(write(self, &part)?))))?;
        let sql = self.unparse(&parts.data)?;
        Ok(if matches!(expr, Expr::Case(_) | Expr::Between(_)) { sql } else { format!("({sql})") })
    }

    fn unparse(&self, expr: &Expr) -> Result<String> {
        let dialect: &dyn Dialect =
            if self.is(MySql) { &MySqlDialect {} } else { &PostgreSqlDialect {} };
        Ok(Unparser::new(dialect).expr_to_sql(expr)?.to_string())
    }

    /// MySQL takes no LIMIT right under an IN.
    fn subquery(&mut self, query: &Subquery, may_limit: bool, scope: Scope) -> Result<String> {
        self.outer.push((scope.schema.clone(), scope.columns.to_vec()));
        let select: Select =
            if may_limit { self.step(&query.subquery)? } else { self.unlimited(&query.subquery)? };
        self.outer.pop();
        Ok(format!("({})", self.render(&select, false)))
    }
}
