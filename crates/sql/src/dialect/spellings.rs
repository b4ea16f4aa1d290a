//! Other databases' names for functions.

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

pub(super) const SCALAR_SHORTHANDS: &[Shorthand] = &[
    ("if", 3, "CASE WHEN $1 THEN $2 ELSE $3 END"),
    ("iif", 3, "CASE WHEN $1 THEN $2 ELSE $3 END"),
    ("nvl2", 3, "CASE WHEN $1 IS NOT NULL THEN $2 ELSE $3 END"),
    ("isnull", 1, "$1 IS NULL"),
    ("isnull", 2, "coalesce($1, $2)"),
    ("mod", 2, "$1 % $2"),
    ("locate", 2, "strpos($2, $1)"),
    ("charindex", 2, "strpos($2, $1)"),
];

const AT_GREATEST: &str =
    "first_value($1 ORDER BY $2 DESC) FILTER (WHERE $1 IS NOT NULL AND $2 IS NOT NULL)";
const AT_LEAST: &str =
    "first_value($1 ORDER BY $2) FILTER (WHERE $1 IS NOT NULL AND $2 IS NOT NULL)";

pub(super) const AGGREGATE_SHORTHANDS: &[Shorthand] = &[
    ("total", 1, "coalesce(sum($1), 0)"),
    ("count_if", 1, "count(CASE WHEN $1 THEN 1 END)"),
    ("countif", 1, "count(CASE WHEN $1 THEN 1 END)"),
    ("arg_max", 2, AT_GREATEST),
    ("max_by", 2, AT_GREATEST),
    ("arg_min", 2, AT_LEAST),
    ("min_by", 2, AT_LEAST),
    ("quantile_cont", 2, "percentile_cont($2) WITHIN GROUP (ORDER BY $1)"),
];

/// Functions whose first argument is text, which other databases make of any column.
pub(super) const TEXT_FUNCTIONS: &[&str] = &[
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

pub(super) fn engine_name(name: &str) -> &str {
    SYNONYMS.iter().find(|(_, others)| others.contains(&name)).map_or(name, |(ours, _)| ours)
}

/// Whether this is another database's name for an aggregate.
pub(crate) fn is_aggregate(name: &str) -> bool {
    crate::AGGREGATES.contains(&engine_name(name))
        || AGGREGATE_SHORTHANDS.iter().any(|(shorthand, ..)| *shorthand == name)
}
