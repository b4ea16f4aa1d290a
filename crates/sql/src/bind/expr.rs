//! Names inside expressions.

use sqlparser::ast::{BinaryOperator as Op, Expr, Ident, Query, VisitMut};

use super::scope::{Scope, unknown_column};
use super::{Binder, Naming};
use crate::functions::is_aggregate;
use crate::limits::{MAX_TERMS, at_most, check_tree};
use crate::refusal::closest;
use crate::syntax::{arguments, function_name, name, operand, shorten, text};
use crate::walk::{Step, Walker, contains, walk};
use crate::{Refusal, dialect, vet};

/// Where an expression stands, which decides between a column and an alias of the same name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Clause {
    /// It is computed for each row, and the column wins.
    Rows,
    /// It is computed for each group: outside an aggregate, an aggregate's alias wins.
    Groups,
}

impl Binder<'_> {
    pub(super) fn expr(&mut self, tree: &mut impl VisitMut, clause: Clause) -> Result<(), Refusal> {
        walk(tree, &mut Names { binder: self, clause, open_aggregates: 0 })
    }

    /// Accounts for an expression that is copied into the query.
    pub(super) fn copied(&mut self, expr: Expr) -> Result<Expr, Refusal> {
        self.terms += check_tree(&expr)?;
        at_most(self.terms, MAX_TERMS, "terms").map(|()| expr)
    }

    fn unqualified(&self, written: &str, alias_first: bool) -> Result<Option<Expr>, Refusal> {
        let mut scopes = self.scopes.iter().rev();
        let Some(own) = scopes.next() else { return Ok(None) };
        let alias = own.alias(written).map(|alias| &alias.expr);
        if let Some(alias) = alias.filter(|alias| alias_first && contains(alias, is_aggregate)) {
            return Ok(Some(operand(alias.clone())));
        }
        if let Some(found) = own.column(written, false)?.or_else(|| alias.cloned().map(operand)) {
            return Ok(Some(found));
        }
        scopes.find_map(|outer| outer.column(written, true).transpose()).transpose()
    }

    fn qualified(&self, parts: &[Ident]) -> Result<Expr, Refusal> {
        let [.., table, column] = parts else { return Err(Refusal::unsupported("This name")) };
        let mut searched = Vec::new();
        for (level, scope) in self.scopes.iter().rev().enumerate() {
            let Some(source) = scope.source(&table.value) else { continue };
            match source.field(&column.value) {
                Some(field) if level == 0 => return Ok(scope.reference(source, field)),
                Some(field) => return Ok(source.qualified(field)),
                None => searched.extend(&source.fields),
            }
        }
        if searched.is_empty() {
            let sources = self.scopes.iter().flat_map(|scope| &scope.sources);
            let known = closest(&table.value, sources.map(|source| source.name.as_str()));
            return Err(Refusal::UnknownTable { name: shorten(&table.value), known });
        }
        Err(unknown_column(&column.value, searched.into_iter()))
    }

    /// Reads `"Astana"` as text, as SQLite and MySQL do, where no column has that name.
    fn read_as_text(&self, expr: &mut Expr) {
        if let Expr::Identifier(ident) = expr
            && ident.quote_style == Some('"')
            && self.unqualified(&ident.value, false) == Ok(None)
        {
            *expr = text(&ident.value);
        }
    }

    /// Only a place that takes a value may hold such text. Elsewhere it is a misspelled column,
    /// and taking it for text would give a wrong answer without a word.
    fn read_values_as_text(&self, expr: &mut Expr) {
        let is_column = |side: &Expr| match side {
            Expr::Identifier(ident) => self.unqualified(&ident.value, false) != Ok(None),
            other => contains(other, |part| {
                matches!(part, Expr::Identifier(_) | Expr::CompoundIdentifier(_))
            }),
        };
        match expr {
            Expr::BinaryOp { left, op: Op::Eq | Op::NotEq, right } if is_column(right) => {
                self.read_as_text(if is_column(left) { right } else { left });
            }
            Expr::BinaryOp { right, op: Op::Eq | Op::NotEq, .. } => self.read_as_text(right),
            Expr::BinaryOp { right, op: Op::Lt | Op::LtEq | Op::Gt | Op::GtEq, .. } => {
                self.read_wordless_as_text(right);
            }
            Expr::BinaryOp { left, op: Op::StringConcat, right } => {
                [left, right].into_iter().for_each(|side| self.read_wordless_as_text(side));
            }
            Expr::Between { low, high, .. } => {
                [low, high].into_iter().for_each(|bound| self.read_wordless_as_text(bound));
            }
            Expr::Like { pattern, .. } | Expr::ILike { pattern, .. } => self.read_as_text(pattern),
            Expr::InList { list, .. } => list.iter_mut().for_each(|item| self.read_as_text(item)),
            Expr::Case { operand, conditions, else_result, .. } => {
                for branch in conditions.iter_mut().filter(|_| operand.is_some()) {
                    self.read_as_text(&mut branch.condition);
                }
                // Labels, unless a branch gives a column or a number.
                let results = conditions.iter_mut().map(|branch| &mut branch.result);
                let mut results: Vec<&mut Expr> =
                    results.chain(else_result.as_deref_mut()).collect();
                let is_label = |result: &Expr| match result {
                    Expr::Identifier(_) => !is_column(result),
                    other => crate::syntax::as_text(other).is_some(),
                };
                if results.len() > 1 && results.iter().all(|result| is_label(result)) {
                    results.iter_mut().for_each(|result| self.read_as_text(result));
                }
            }
            Expr::Function(call) => {
                let formats = ["strftime", "date_format"].contains(&&*function_name(call));
                for argument in crate::syntax::arguments_mut(call) {
                    if formats && argument.to_string().contains('%') {
                        self.read_as_text(argument);
                    }
                }
            }
            _ => {}
        }
    }

    /// Such as `"2024-01-31"` and `", "`, which no one means as a column.
    fn read_wordless_as_text(&self, expr: &mut Expr) {
        if matches!(expr, Expr::Identifier(ident) if !ident.value.contains(char::is_alphabetic)) {
            self.read_as_text(expr);
        }
    }
}

struct Names<'a, 'b> {
    binder: &'a mut Binder<'b>,
    clause: Clause,
    open_aggregates: usize,
}

impl Walker for Names<'_, '_> {
    fn enter(&mut self, expr: &mut Expr) -> Result<Step, Refusal> {
        let bound = match expr {
            Expr::Identifier(ident) => {
                let alias_first = self.clause == Clause::Groups && self.open_aggregates == 0;
                self.binder.unqualified(&ident.value, alias_first)?.ok_or_else(|| {
                    unknown_column(&ident.value, self.binder.scopes.iter().flat_map(Scope::fields))
                })?
            }
            Expr::CompoundIdentifier(parts) => self.binder.qualified(parts)?,
            _ => {
                if let Expr::Function(call) = expr {
                    dialect::quote_unit(call);
                    if let Some(sqlparser::ast::WindowType::NamedWindow(window)) = &mut call.over {
                        *window = name(&window.value.to_lowercase());
                    }
                }
                self.binder.read_values_as_text(expr);
                self.open_aggregates += usize::from(opens_aggregate(expr));
                return Ok(Step::Descend);
            }
        };
        *expr = self.binder.copied(bound)?;
        Ok(Step::Skip)
    }

    fn leave(&mut self, expr: &mut Expr) -> Result<(), Refusal> {
        self.open_aggregates -= usize::from(opens_aggregate(expr));
        let scopes = &self.binder.scopes;
        let kinds = |part: &Expr| scopes.iter().rev().find_map(|scope| scope.field_of(part))?.kind;
        if dialect::rewrite(expr, &kinds)? {
            // A rewrite may repeat its arguments, which doubles them at each level.
            check_tree(&*expr)?;
        }
        vet::expr(expr)
    }

    fn subquery(&mut self, query: &mut Query) -> Result<(), Refusal> {
        self.binder.query(query, Naming::Loose).map(drop)
    }
}

/// `max(a, b)` is not an aggregate, though `max(a)` is.
fn opens_aggregate(expr: &Expr) -> bool {
    let Expr::Function(call) = expr else { return false };
    let compares = matches!(&*function_name(call), "min" | "max") && arguments(call).len() > 1;
    is_aggregate(expr) && !compares
}
