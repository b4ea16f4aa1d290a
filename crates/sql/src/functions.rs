//! The functions that a query may call. The engine registers these and no others.

use sqlparser::ast::Expr;

use crate::syntax::function_name;

#[rustfmt::skip]
pub const SCALARS: &[&str] = &[
    "coalesce", "greatest", "least", "nullif",
    "abs", "acos", "asin", "atan", "atan2", "cbrt", "ceil", "cos", "degrees", "div", "exp",
    "floor", "ln", "log", "log10", "log2", "pi", "power", "radians", "random", "round", "signum",
    "sin", "sqrt", "tan", "trunc",
    "ascii", "btrim", "character_length", "chr", "concat", "concat_ws", "contains", "ends_with",
    "initcap", "left", "levenshtein", "lower", "lpad", "ltrim", "regexp_count", "regexp_like",
    "regexp_replace", "repeat", "replace", "reverse", "right", "rpad", "rtrim", "split_part",
    "starts_with", "strpos", "substr", "substr_index", "translate", "upper",
    "current_date", "date_part", "date_trunc", "make_date", "now", "to_char", "to_date",
    "to_timestamp_micros", "to_timestamp_seconds",
];

#[rustfmt::skip]
pub const AGGREGATES: &[&str] = &[
    "any_value", "avg", "bool_and", "bool_or", "corr", "count", "covar_pop", "covar_samp",
    "first_value", "grouping", "last_value", "max", "median", "min", "only_value",
    "percentile_cont", "regr_intercept", "regr_r2", "regr_slope", "stddev", "stddev_pop",
    "string_agg", "sum", "var", "var_pop",
];

#[rustfmt::skip]
pub const WINDOWS: &[&str] = &[
    "cume_dist", "dense_rank", "first_value", "lag", "last_value", "lead", "nth_value", "ntile",
    "percent_rank", "rank", "row_number",
];

pub(crate) fn is_allowed(name: &str) -> bool {
    [SCALARS, AGGREGATES, WINDOWS].iter().any(|list| list.contains(&name))
}

/// Whether this is a call that folds a group's rows into one value, in any spelling.
pub(crate) fn is_aggregate(expr: &Expr) -> bool {
    let Expr::Function(call) = expr else { return false };
    let name = function_name(call);
    call.over.is_none() && (AGGREGATES.contains(&&*name) || crate::dialect::is_aggregate(&name))
}
