//! A query with its values taken out, fit to show to a model that may see no cell.

use std::collections::HashSet;
use std::convert::Infallible;
use std::ops::ControlFlow;

use asktab_protocol::{Catalog, Value as Cell};
use sqlparser::ast::{
    Expr, GroupByExpr, Ident, LimitClause, OrderByKind, Query, Value, VisitorMut,
};

use crate::syntax::{arguments, as_text, fill, function_name, print};
use crate::{CheckedQuery, edit};

impl CheckedQuery {
    /// Replaces each value with the placeholder that `bind` gives for it, and each alias with a
    /// neutral name, since an alias can be a cell too. `typed` are numbers that may stay.
    pub fn masked(
        &self,
        catalog: &Catalog,
        typed: &[&str],
        bind: &mut dyn FnMut(Cell) -> String,
    ) -> String {
        let columns = catalog.tables.iter().flat_map(|table| &table.columns).map(|c| &*c.name);
        let names = catalog.tables.iter().map(|table| &*table.name).chain(columns).collect();
        let mut query = self.tree().clone();
        let mut mask = Mask { names, typed, bind, aliases: Vec::new(), syntax: HashSet::new() };
        edit(&mut query, &mut mask);
        print(&query, false)
    }
}

struct Mask<'a> {
    names: HashSet<&'a str>,
    typed: &'a [&'a str],
    bind: &'a mut dyn FnMut(Cell) -> String,
    aliases: Vec<String>,
    /// The places of literals that are part of the syntax: units, formats, positions and limits.
    syntax: HashSet<*const Expr>,
}

impl Mask<'_> {
    fn keep_number(&mut self, expr: &Expr) {
        if crate::syntax::as_position(expr).is_some() {
            self.syntax.insert(expr);
        }
    }

    fn may_stay(&self, digits: &str) -> bool {
        ["0", "1", "100"].contains(&digits) || self.typed.contains(&digits)
    }

    fn placeholder(&mut self, cell: Cell) -> Expr {
        Expr::value(Value::Placeholder((self.bind)(cell)))
    }
}

/// Whether a date format holds only codes and punctuation.
fn is_bare_format(format: &str) -> bool {
    let mut pieces = format.split('%');
    let is_bare = |piece: &str| piece.chars().all(|letter| " -/.:,QW".contains(letter));
    pieces.next().is_some_and(is_bare)
        && pieces.all(|piece| piece.trim_start_matches('-').get(1..).is_some_and(is_bare))
}

impl VisitorMut for Mask<'_> {
    type Break = Infallible;

    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<Infallible> {
        if let Some(LimitClause::LimitOffset { limit: Some(limit), .. }) = &query.limit_clause {
            self.keep_number(limit);
        }
        if let Some(OrderByKind::Expressions(terms)) = query.order_by.as_ref().map(|by| &by.kind) {
            terms.iter().for_each(|term| self.keep_number(&term.expr));
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_group_by(&mut self, group_by: &mut GroupByExpr) -> ControlFlow<Infallible> {
        if let GroupByExpr::Expressions(keys, _) = group_by {
            keys.iter().for_each(|key| self.keep_number(key));
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Infallible> {
        if self.syntax.remove(&std::ptr::from_ref(expr)) {
            return ControlFlow::Continue(());
        }
        match expr {
            Expr::Function(call) => {
                let kept = match (&*function_name(call), &arguments(call)[..]) {
                    ("date_part" | "date_trunc", [unit, _]) => Some(*unit),
                    ("to_char", [_, format]) if as_text(format).is_some_and(is_bare_format) => {
                        Some(*format)
                    }
                    _ => None,
                };
                self.syntax.extend(kept.map(std::ptr::from_ref));
            }
            Expr::Interval(interval) => {
                let is_span = |span: &str| {
                    span.split_whitespace()
                        .all(|word| self.may_stay(word) || crate::dialect::unit(word).is_ok())
                };
                if as_text(&interval.value).is_some_and(is_span) {
                    self.syntax.insert(&*interval.value);
                }
            }
            Expr::TypedString(literal) => {
                let value = literal.value.value.clone().into_string().unwrap_or_default();
                let pattern = format!("CAST($1 AS {})", literal.data_type);
                *expr = fill(&pattern, &[&self.placeholder(Cell::Text(value))]);
            }
            Expr::Value(literal) => match &literal.value {
                Value::SingleQuotedString(text) if !["", "-Q"].contains(&text.as_str()) => {
                    *expr = self.placeholder(Cell::Text(text.clone()));
                }
                Value::Number(digits, _) if !self.may_stay(digits) => {
                    let fractional = || digits.parse().map_or(Cell::Null, Cell::Float);
                    *expr =
                        self.placeholder(digits.parse().map_or_else(|_| fractional(), Cell::Int));
                }
                _ => {}
            },
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_ident(&mut self, ident: &mut Ident) -> ControlFlow<Infallible> {
        let is_function = ident.quote_style.is_none() && crate::functions::is_allowed(&ident.value);
        if !is_function && !self.names.contains(ident.value.as_str()) {
            let known = self.aliases.iter().position(|alias| *alias == ident.value);
            let index = known.unwrap_or_else(|| {
                self.aliases.push(ident.value.clone());
                self.aliases.len() - 1
            });
            *ident = Ident::new(format!("alias_{}", index + 1));
        }
        ControlFlow::Continue(())
    }
}
