//! Other databases' names for functions.

use sqlparser::ast::{
    Expr, Function, FunctionArg, FunctionArgExpr, FunctionArgumentClause, FunctionArguments, Ident,
    ObjectName,
};

use super::{Kinds, as_string, dates, is_condition};
use crate::Refusal;
use crate::syntax::{arguments, arguments_mut, fill, function_name, text};

/// The engine's name, then the others.
const SYNONYMS: &[(&str, &[&str])] = &[
    ("coalesce", &["ifnull", "nvl"]),
    ("ceil", &["ceiling"]),
    ("power", &["pow"]),
    ("signum", &["sign"]),
    ("trunc", &["truncate"]),
    ("random", &["rand"]),
    ("character_length", &["length", "len", "char_length"]),
    ("lower", &["lcase"]),
    ("upper", &["ucase"]),
    ("strpos", &["instr"]),
    ("substr", &["mid"]),
    ("substr_index", &["substring_index"]),
    ("regexp_like", &["regexp_matches"]),
    ("starts_with", &["prefix"]),
    ("ends_with", &["suffix"]),
    ("current_date", &["curdate", "today"]),
    ("now", &["current_timestamp", "localtimestamp", "getdate", "sysdate"]),
    ("date_part", &["datepart"]),
    ("date_trunc", &["datetrunc"]),
    ("avg", &["mean"]),
    ("bool_and", &["every"]),
    ("stddev", &["stddev_samp", "stdev"]),
    ("var", &["variance", "var_samp"]),
    ("string_agg", &["group_concat", "listagg"]),
];

/// A name, its number of arguments, and what it means.
type Shorthand = (&'static str, usize, &'static str);

const SCALAR_SHORTHANDS: &[Shorthand] = &[
    ("if", 3, "CASE WHEN $1 THEN $2 ELSE $3 END"),
    ("iif", 3, "CASE WHEN $1 THEN $2 ELSE $3 END"),
    ("nvl2", 3, "CASE WHEN $1 IS NOT NULL THEN $2 ELSE $3 END"),
    ("isnull", 1, "$1 IS NULL"),
    ("isnull", 2, "coalesce($1, $2)"),
    ("mod", 2, "$1 % $2"),
    ("div", 2, "CAST(trunc($1 / $2) AS BIGINT)"),
    ("locate", 2, "strpos($2, $1)"),
    ("charindex", 2, "strpos($2, $1)"),
];

const AGGREGATE_SHORTHANDS: &[Shorthand] = &[
    ("total", 1, "coalesce(sum($1), 0)"),
    ("count_if", 1, "count(CASE WHEN $1 THEN 1 END)"),
    ("countif", 1, "count(CASE WHEN $1 THEN 1 END)"),
    ("arg_max", 2, "first_value($1 ORDER BY $2 DESC)"),
    ("max_by", 2, "first_value($1 ORDER BY $2 DESC)"),
    ("arg_min", 2, "first_value($1 ORDER BY $2)"),
    ("min_by", 2, "first_value($1 ORDER BY $2)"),
    ("quantile_cont", 2, "percentile_cont($2) WITHIN GROUP (ORDER BY $1)"),
];

/// Functions whose first argument is text, which other databases make of any column.
const TEXT_FUNCTIONS: &[&str] = &[
    "character_length",
    "left",
    "right",
    "lower",
    "upper",
    "lpad",
    "rpad",
    "replace",
    "strpos",
    "substr",
    "split_part",
    "starts_with",
    "ends_with",
    "string_agg",
];

fn engine_name(name: &str) -> &str {
    SYNONYMS.iter().find(|(_, others)| others.contains(&name)).map_or(name, |(ours, _)| ours)
}

/// Whether this is another database's name for an aggregate.
pub(crate) fn is_aggregate(name: &str) -> bool {
    crate::AGGREGATES.contains(&engine_name(name))
        || AGGREGATE_SHORTHANDS.iter().any(|(shorthand, ..)| *shorthand == name)
}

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
        "min" if count > 1 => "least",
        "max" if count > 1 => "greatest",
        name => name,
    };
    if !crate::functions::is_allowed(name) || dates::mends(name) {
        return if is_plain(call) { expand(name, &arguments(call), kinds) } else { Ok(None) };
    }
    rename(call, name);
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
        ("string_agg", 1) => add_separator(call),
        ("coalesce", _) => flatten_coalesce(call),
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
