//! Names inside expressions.

use sqlparser::ast::{Expr, Ident, Query, VisitMut, WindowType};

use super::scope::{Scope, unknown_column};
use super::{Binder, lookup};
use crate::functions::is_aggregate;
use crate::limits::{MAX_TERMS, at_most, check_tree};
use crate::refusal::closest;
use crate::syntax::{arguments, function_name, name, operand, shorten};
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
        walk(tree, &mut Names { binder: self, clause, open_aggregates: 0, correlated: false })
    }

    /// Accounts for an expression that is copied into the query.
    pub(super) fn copied(&mut self, expr: Expr) -> Result<Expr, Refusal> {
        self.terms += check_tree(&expr)?;
        at_most(self.terms, MAX_TERMS, "terms").map(|()| expr)
    }

    pub(super) fn unqualified(
        &self,
        written: &str,
        alias_first: bool,
    ) -> Result<Option<Expr>, Refusal> {
        let mut scopes = self.scopes.iter().rev();
        let Some(own) = scopes.next() else { return Ok(None) };
        let alias = own.alias(written).map(|alias| &alias.expr);
        if let Some(alias) = alias.filter(|alias| alias_first && contains(alias, is_aggregate)) {
            return Ok(Some(operand(alias.clone())));
        }
        if let Some(found) = own.column(written, false)?.or_else(|| alias.cloned().map(operand)) {
            return Ok(Some(found));
        }
        for outer in scopes {
            if let Some(found) = outer.column(written, true)? {
                outer.count_use_from_within();
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn qualified(&self, parts: &[Ident]) -> Result<Expr, Refusal> {
        let [.., table, column] = parts else { return Err(Refusal::unsupported("This name")) };
        let mut searched = Vec::new();
        // A name that an alias hides counts only where no table in sight goes by that name.
        let is_in_sight = self.scopes.iter().any(|s| s.named_source(&table.value).is_some());
        let find = if is_in_sight { Scope::named_source } else { Scope::hidden_source };
        for (level, scope) in self.scopes.iter().rev().enumerate() {
            let Some(source) = find(scope, &table.value) else { continue };
            match source.field(&column.value) {
                Some(field) if level == 0 => return Ok(scope.reference(source, field)),
                Some(field) => {
                    scope.count_use_from_within();
                    return Ok(source.qualified(field));
                }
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
}

struct Names<'a, 'b> {
    binder: &'a mut Binder<'b>,
    clause: Clause,
    open_aggregates: usize,
    /// Whether the latest subquery used a column from outside itself.
    correlated: bool,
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
                    match &mut call.over {
                        Some(WindowType::NamedWindow(window)) => fold_window_name(window),
                        Some(WindowType::WindowSpec(spec)) => {
                            spec.window_name.iter_mut().for_each(fold_window_name);
                        }
                        None => {}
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
        if let Expr::Subquery(query) = expr
            && self.correlated
        {
            lookup::make_aggregate(query);
        }
        let scopes = &self.binder.scopes;
        let kinds = |part: &Expr| scopes.iter().rev().find_map(|scope| scope.field_of(part))?.kind;
        if dialect::rewrite(expr, &kinds)? {
            // A rewrite may repeat its arguments, which doubles them at each level.
            check_tree(&*expr)?;
        }
        vet::expr(expr)
    }

    fn subquery(&mut self, query: &mut Query) -> Result<(), Refusal> {
        let uses = |binder: &Binder| -> usize {
            binder.scopes.iter().map(|scope| scope.uses_from_within.get()).sum()
        };
        let before = uses(self.binder);
        self.binder.subquery(query)?;
        self.correlated = uses(self.binder) > before;
        Ok(())
    }
}

pub(super) fn fold_window_name(window: &mut Ident) {
    *window = name(&window.value.to_lowercase());
}

/// `max(a, b)` is not an aggregate, though `max(a)` is.
fn opens_aggregate(expr: &Expr) -> bool {
    let Expr::Function(call) = expr else { return false };
    let compares = matches!(&*function_name(call), "min" | "max") && arguments(call).len() > 1;
    is_aggregate(expr) && !compares
}
