//! A subquery that looks up one value for each outer row. The engine runs it only as an aggregate.

use sqlparser::ast::{Expr, GroupByExpr, LimitClause, Query, SelectItem, SetExpr};

use crate::functions::is_aggregate;
use crate::syntax::{as_position, fill};
use crate::walk::contains;

/// Writes `SELECT x … ORDER BY y LIMIT 1` with `first_value`, and `SELECT x …` with `only_value`.
pub(super) fn make_aggregate(query: &mut Query) {
    let SetExpr::Select(select) = &mut *query.body else { return };
    let is_grouped =
        !matches!(&select.group_by, GroupByExpr::Expressions(keys, _) if keys.is_empty());
    if is_grouped || select.having.is_some() || select.qualify.is_some() {
        return;
    }
    let (value, alias) = match &mut select.projection[..] {
        [SelectItem::UnnamedExpr(value)] => (value, None),
        [SelectItem::ExprWithAlias { expr, alias }] => {
            (expr, Some(Expr::Identifier(alias.clone())))
        }
        _ => return,
    };
    let spans_rows = |part: &Expr| {
        is_aggregate(part) || matches!(part, Expr::Function(call) if call.over.is_some())
    };
    let takes_first = match &query.limit_clause {
        None => false,
        Some(LimitClause::LimitOffset { limit: Some(limit), offset: None, .. })
            if as_position(limit) == Some(1) =>
        {
            true
        }
        Some(_) => return,
    };
    let Ok(order) = super::order_terms(&mut query.order_by) else { return };
    if contains(value, spans_rows) || order.iter().any(|term| contains(&term.expr, spans_rows)) {
        return;
    }
    let mut parts = vec![&*value];
    let mut slots = Vec::new();
    for term in order.iter().filter(|_| takes_first) {
        let names_value = as_position(&term.expr).is_some() || alias.as_ref() == Some(&term.expr);
        parts.push(if names_value { value } else { &term.expr });
        slots.push(format!("${}{}", parts.len(), term.options));
    }
    *value = match slots.is_empty() {
        true => fill("only_value($1)", &parts),
        false => fill(&format!("first_value($1 ORDER BY {})", slots.join(", ")), &parts),
    };
    select.distinct = None;
    (query.order_by, query.limit_clause) = (None, None);
}
