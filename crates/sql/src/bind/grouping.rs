//! Columns that stand beside `GROUP BY` without being grouped, as SQLite and MySQL allow.
//!
//! Those databases pick any row's value. Here the column is wrapped in `only_value`, which the
//! engine fails where a group holds two different values.

use sqlparser::ast::{Distinct, Expr, GroupByExpr, OrderByExpr, Select};

use super::scope::Scope;
use super::select::Output;
use crate::Refusal;
use crate::functions::is_aggregate;
use crate::syntax::{as_position, fill, position, unbracketed};
use crate::walk::{Step, contains, walk};

pub(super) fn complete(
    select: &mut Select,
    outputs: &mut [Output],
    order: &mut [OrderByExpr],
    scope: &Scope,
) -> Result<(), Refusal> {
    let GroupByExpr::Expressions(written_keys, _) = &mut select.group_by else { return Ok(()) };
    let names_output = |key: &Expr, outputs: &[Output]| match key {
        Expr::Identifier(name) => {
            outputs.iter().position(|output| output.aliased && output.field.name == name.value)
        }
        other => as_position(other)?.checked_sub(1).filter(|index| *index < outputs.len()),
    };
    let aggregates = (outputs.iter().map(|output| &output.expr))
        .chain(&select.having)
        .chain(order.iter().map(|term| &term.expr))
        .any(|expr| contains(expr, is_aggregate));

    // `SELECT DISTINCT a ORDER BY b` is a grouping by `a` in disguise.
    let sorts_by_hidden = order.iter().any(|term| {
        names_output(&term.expr, outputs).is_none()
            && !outputs.iter().any(|output| output.expr == term.expr)
    });
    let windows = |expr: &Expr| matches!(expr, Expr::Function(call) if call.over.is_some());
    if select.distinct == Some(Distinct::Distinct)
        && sorts_by_hidden
        && !aggregates
        && written_keys.is_empty()
        && !outputs.iter().any(|output| contains(&output.expr, windows))
    {
        select.distinct = None;
        written_keys.extend((0..outputs.len()).map(position));
    }
    if written_keys.is_empty() && !aggregates {
        return Ok(());
    }

    let keys: Vec<Expr> = (written_keys.iter())
        .flat_map(|key| match key {
            Expr::Rollup(sets) | Expr::Cube(sets) | Expr::GroupingSets(sets) => sets.concat(),
            _ => vec![names_output(key, outputs).map_or(key, |at| &outputs[at].expr).clone()],
        })
        .collect();
    let mut wrap = |expr: &mut Expr| {
        if is_aggregate(expr) || keys.iter().any(|key| unbracketed(key) == unbracketed(expr)) {
            return Step::Skip;
        }
        if scope.field_of(expr).is_none() {
            return Step::Descend;
        }
        *expr = fill("only_value($1)", &[expr]);
        Step::Skip
    };
    for term in order {
        if names_output(&term.expr, outputs).is_none() {
            walk(&mut term.expr, &mut wrap)?;
        }
    }
    for output in outputs {
        let before = output.expr.clone();
        walk(&mut output.expr, &mut wrap)?;
        output.aliased |= output.expr != before;
    }
    walk(&mut select.having, &mut wrap)?;
    walk(&mut select.qualify, &mut wrap)
}
