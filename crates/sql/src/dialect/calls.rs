//! Calls as other databases write them, turned into the engine's.

use asktab_protocol::ColumnType;
use sqlparser::ast::{
    Expr, Function, FunctionArg, FunctionArgExpr, FunctionArgumentClause, FunctionArguments, Ident,
    ObjectName,
};

use super::spellings::{AGGREGATE_SHORTHANDS, SCALAR_SHORTHANDS, TEXT_FUNCTIONS, engine_name};
use super::{Kinds, as_string, dates, is_condition};
use crate::Refusal;
use crate::syntax::{arguments, arguments_mut, as_text, fill, function_name, text};

pub(super) fn rename(call: &mut Function, name: &str) {
    call.name = ObjectName::from(vec![Ident::new(name)]);
}

pub(super) fn set_arguments(call: &mut Function, exprs: impl IntoIterator<Item = Expr>) {
    if let FunctionArguments::List(list) = &mut call.args {
        let plain = |expr| FunctionArg::Unnamed(FunctionArgExpr::Expr(expr));
        list.args = exprs.into_iter().map(plain).collect();
    }
}

/// Mends a call in place, or gives the expression that replaces it.
pub(super) fn rewrite(call: &mut Function, kinds: Kinds) -> Result<Option<Expr>, Refusal> {
    let written = function_name(call);
    let count = arguments(call).len();
    let name = match engine_name(&written) {
        "min" if count > 1 && is_plain(call) => return unless_blank("least", call).map(Some),
        "max" if count > 1 && is_plain(call) => return unless_blank("greatest", call).map(Some),
        "log" if count == 1 => "log10",
        name => name,
    };
    if !crate::functions::is_allowed(name) || dates::mends(name) {
        return if is_plain(call) { expand(name, &arguments(call), kinds) } else { Ok(None) };
    }
    rename(call, name);
    move_null_treatment(call);
    if TEXT_FUNCTIONS.contains(&name)
        && let Some(first) = arguments_mut(call).into_iter().next()
    {
        *first = as_string(first, kinds);
    }
    match (name, count) {
        ("now", 0) => return Ok(Some(fill("now()", &[]))),
        ("count", 0) => {
            if let FunctionArguments::List(list) = &mut call.args
                && list.args.is_empty()
            {
                list.args.push(FunctionArg::Unnamed(FunctionArgExpr::Wildcard));
            }
        }
        ("sum" | "avg", 1) => {
            for argument in arguments_mut(call) {
                if is_condition(argument, kinds) {
                    *argument = fill("CAST($1 AS BIGINT)", &[argument]);
                }
            }
        }
        ("percentile_cont", 1) => count_from_below(call),
        ("string_agg", 1) => add_separator(call),
        ("coalesce", _) => {
            flatten_coalesce(call);
            read_texts_as_dates(call, kinds);
        }
        ("greatest" | "least" | "nullif", _) => read_texts_as_dates(call, kinds),
        _ => {}
    }
    Ok(None)
}

/// Whether nothing but the name and the arguments would be lost by replacing the call.
fn is_plain(call: &Function) -> bool {
    let FunctionArguments::List(list) = &call.args else { return false };
    list.duplicate_treatment.is_none()
        && list.clauses.is_empty()
        && list.args.len() == arguments(call).len()
        && call.parameters == FunctionArguments::None
        && call.filter.is_none()
        && call.over.is_none()
        && call.within_group.is_empty()
}

fn expand(name: &str, parts: &[&Expr], kinds: Kinds) -> Result<Option<Expr>, Refusal> {
    let mut shorthands = SCALAR_SHORTHANDS.iter().chain(AGGREGATE_SHORTHANDS);
    match shorthands.find(|(known, count, _)| *known == name && *count == parts.len()) {
        Some((.., pattern)) => Ok(Some(fill(pattern, parts))),
        None => dates::expand(name, parts, kinds),
    }
}

/// SQLite's `min` and `max` of several values are blank where any of them is.
fn unless_blank(name: &str, call: &Function) -> Result<Expr, Refusal> {
    let parts = arguments(call);
    crate::limits::at_most(parts.len(), 64, "values in min() or max()")?;
    let slots: Vec<String> = (1..=parts.len()).map(|slot| format!("${slot}")).collect();
    let (all, known) = (slots.join(", "), slots.join(" IS NOT NULL AND "));
    Ok(fill(&format!("CASE WHEN {known} IS NOT NULL THEN {name}({all}) END"), &parts))
}

/// The engine's percentile knows only the ascending order.
fn count_from_below(call: &mut Function) {
    let [order] = &mut call.within_group[..] else { return };
    if std::mem::take(&mut order.options).to_string().contains("DESC") {
        for share in arguments_mut(call) {
            *share = fill("1 - $1", &[share]);
        }
    }
}

/// The engine reads `IGNORE NULLS` only after the brackets.
fn move_null_treatment(call: &mut Function) {
    let FunctionArguments::List(list) = &mut call.args else { return };
    list.clauses.retain(|clause| {
        let FunctionArgumentClause::IgnoreOrRespectNulls(treatment) = clause else { return true };
        call.null_treatment = Some(*treatment);
        false
    });
}

/// As in `coalesce(closes, '9999-12-31')`.
fn read_texts_as_dates(call: &mut Function, kinds: Kinds) {
    let pattern = match arguments(call).into_iter().find_map(kinds) {
        Some(ColumnType::Date) => "CAST($1 AS DATE)",
        Some(ColumnType::Datetime) => "CAST($1 AS TIMESTAMP(6))",
        _ => return,
    };
    for argument in arguments_mut(call).into_iter().filter(|part| as_text(part).is_some()) {
        *argument = fill(pattern, &[argument]);
    }
}

fn add_separator(call: &mut Function) {
    let FunctionArguments::List(list) = &mut call.args else { return };
    let mut separator = text(",");
    list.clauses.retain(|clause| match clause {
        FunctionArgumentClause::Separator(written) => {
            separator = text(&written.value.clone().into_string().unwrap_or_default());
            false
        }
        _ => true,
    });
    list.args.push(FunctionArg::Unnamed(FunctionArgExpr::Expr(separator)));
}

/// Each level of `coalesce` doubles the planner's work; one flat call means the same.
fn flatten_coalesce(call: &mut Function) {
    if !is_plain(call) {
        return;
    }
    let flat: Vec<Expr> = arguments(call)
        .into_iter()
        .flat_map(|argument| match argument {
            Expr::Function(inner) if function_name(inner) == "coalesce" && is_plain(inner) => {
                arguments(inner)
            }
            other => vec![other],
        })
        .cloned()
        .collect();
    set_arguments(call, flat);
}
