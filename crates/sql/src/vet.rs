//! The allow-list of syntax. What is not named here is refused, so a newer parser opens nothing.

use sqlparser::ast::{
    BinaryOperator as Op, CastKind, CeilFloorKind, DateTimeField, Expr, Function, FunctionArg,
    FunctionArgExpr, FunctionArgumentClause, FunctionArguments, GroupByExpr, Query, Select,
    UnaryOperator, Value,
};

use crate::Refusal;
use crate::functions::is_allowed;
use crate::syntax::{as_text, function_name, shorten};

fn none_of(clauses: &[(bool, &str)]) -> Result<(), Refusal> {
    match clauses.iter().find(|(present, _)| *present) {
        Some((_, name)) => Err(Refusal::unsupported(name)),
        None => Ok(()),
    }
}

pub(crate) fn query(query: &Query) -> Result<(), Refusal> {
    // No `..`, so that a clause that the parser gains must be judged here.
    #[rustfmt::skip]
    let Query {
        with, body: _, order_by, limit_clause: _, fetch: _, locks, for_clause, settings,
        format_clause, pipe_operators,
    } = query;
    none_of(&[
        (with.as_ref().is_some_and(|with| with.recursive), "WITH RECURSIVE"),
        (order_by.as_ref().is_some_and(|order| order.interpolate.is_some()), "INTERPOLATE"),
        (!locks.is_empty(), "Locking rows"),
        (for_clause.is_some(), "FOR"),
        (settings.is_some(), "SETTINGS"),
        (format_clause.is_some(), "FORMAT"),
        (!pipe_operators.is_empty(), "The pipe operator"),
    ])
}

pub(crate) fn select(select: &Select) -> Result<(), Refusal> {
    #[rustfmt::skip]
    let Select {
        select_token: _, optimizer_hints, distinct: _, select_modifiers, top,
        top_before_distinct: _, projection: _, exclude, into, from: _, lateral_views, prewhere,
        selection: _, connect_by, group_by, cluster_by, distribute_by, sort_by, having: _,
        named_window: _, qualify: _, window_before_qualify: _, value_table_mode, flavor: _,
    } = select;
    if into.is_some() {
        return Err(Refusal::NotReadOnly("SELECT INTO".to_owned()));
    }
    let (GroupByExpr::All(modifiers) | GroupByExpr::Expressions(_, modifiers)) = group_by;
    none_of(&[
        (!optimizer_hints.is_empty() || select_modifiers.is_some(), "An optimiser hint"),
        (top.is_some(), "This use of TOP"),
        (exclude.is_some(), "EXCLUDE after the list of columns"),
        (!lateral_views.is_empty(), "LATERAL VIEW"),
        (prewhere.is_some(), "PREWHERE"),
        (!connect_by.is_empty(), "CONNECT BY"),
        (!modifiers.is_empty(), "A modifier after GROUP BY, other than ROLLUP(…) or CUBE(…),"),
        (!cluster_by.is_empty() || !distribute_by.is_empty(), "CLUSTER BY or DISTRIBUTE BY"),
        (!sort_by.is_empty(), "SORT BY"),
        (value_table_mode.is_some(), "SELECT AS"),
    ])
}

/// Judges one node, after its children and after other dialects' spellings were rewritten.
pub(crate) fn expr(expr: &Expr) -> Result<(), Refusal> {
    let allowed = match expr {
        Expr::Function(call) => return function(call),
        Expr::BinaryOp { op, .. } => return operator(op),
        Expr::AnyOp { compare_op, right, .. } | Expr::AllOp { compare_op, right, .. } => {
            operator(compare_op)?;
            matches!(**right, Expr::Subquery(_))
        }
        Expr::UnaryOp { op, .. } => {
            matches!(op, UnaryOperator::Not | UnaryOperator::Minus | UnaryOperator::Plus)
        }
        Expr::Value(literal) => matches!(
            literal.value,
            Value::Number(..) | Value::SingleQuotedString(_) | Value::Boolean(_) | Value::Null
        ),
        Expr::Cast { kind, format, .. } => format.is_none() && *kind != CastKind::SafeCast,
        Expr::Like { any, .. } | Expr::ILike { any, .. } => !any,
        Expr::Ceil { field, .. } | Expr::Floor { field, .. } => {
            *field == CeilFloorKind::DateTimeField(DateTimeField::NoDateTime)
        }
        Expr::Interval(interval) => {
            let is_constant = matches!(*interval.value, Expr::Value(_) | Expr::UnaryOp { .. });
            // With no unit, the engine would count seconds.
            let spells_unit =
                as_text(&interval.value).is_some_and(|span| span.contains(char::is_alphabetic));
            is_constant && (spells_unit || interval.leading_field.is_some())
        }
        Expr::AtTimeZone { .. } => {
            return Err(Refusal::unsupported("Times carry no zone here, so AT TIME ZONE"));
        }
        Expr::Identifier(_)
        | Expr::CompoundIdentifier(_)
        | Expr::IsFalse(_)
        | Expr::IsNotFalse(_)
        | Expr::IsTrue(_)
        | Expr::IsNotTrue(_)
        | Expr::IsNull(_)
        | Expr::IsNotNull(_)
        | Expr::IsDistinctFrom(..)
        | Expr::IsNotDistinctFrom(..)
        | Expr::InList { .. }
        | Expr::InSubquery { .. }
        | Expr::Between { .. }
        | Expr::Nested(_)
        | Expr::TypedString(_)
        | Expr::Case { .. }
        | Expr::Exists { .. }
        | Expr::Subquery(_)
        | Expr::Rollup(_)
        | Expr::Cube(_)
        | Expr::GroupingSets(_) => true,
        _ => false,
    };
    if allowed { Ok(()) } else { Err(Refusal::unsupported(format!("The expression {expr}"))) }
}

fn operator(op: &Op) -> Result<(), Refusal> {
    match op {
        Op::Plus | Op::Minus | Op::Multiply | Op::Divide | Op::Modulo | Op::StringConcat => Ok(()),
        Op::Eq | Op::NotEq | Op::Lt | Op::LtEq | Op::Gt | Op::GtEq | Op::And | Op::Or => Ok(()),
        Op::PGRegexMatch | Op::PGRegexIMatch | Op::PGRegexNotMatch | Op::PGRegexNotIMatch => Ok(()),
        other => Err(Refusal::unsupported(format!("The operator {other}"))),
    }
}

fn function(call: &Function) -> Result<(), Refusal> {
    let name = function_name(call);
    if !is_allowed(&name) {
        return Err(Refusal::UnknownFunction(shorten(&name)));
    }
    let plain = match &call.args {
        FunctionArguments::None => true,
        FunctionArguments::Subquery(_) => false,
        FunctionArguments::List(list) => {
            list.clauses.iter().all(|clause| matches!(clause, FunctionArgumentClause::OrderBy(_)))
                && list.args.iter().all(|argument| match argument {
                    FunctionArg::Unnamed(FunctionArgExpr::Expr(_)) => true,
                    FunctionArg::Unnamed(FunctionArgExpr::Wildcard) => name == "count",
                    _ => false,
                })
        }
    };
    if plain && !call.uses_odbc_syntax && call.parameters == FunctionArguments::None {
        Ok(())
    } else {
        Err(Refusal::unsupported(format!("The call {call}")))
    }
}
