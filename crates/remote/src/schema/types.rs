//! How a column of each of a server's types is read.

use asktab_engine::MOMENT;
use datafusion::arrow::datatypes::DataType::{self, Boolean, Date32, Float64, Int64, Utf8};

use crate::address::Protocol::{self, MySql, Postgres, Trino};

const AS_IT_IS: &str = "$0";
/// By way of its digits, 0.1 stays 0.1.
const SHORT_FLOAT: &str = "CAST(CAST($0 AS @text) AS @float)";
/// These servers store 0000-00-00 for a missing date.
const REAL_DATE: &str = "CASE WHEN month($0) > 0 AND dayofmonth($0) > 0 THEN $0 END";
/// More digits than this may not fit 64 bits.
const WHOLE_DIGITS: u32 = 18;

/// Gives the engine's type, and the template that makes the column a value of it. A decimal stays
/// one on the server, so that money is added up exactly.
pub(super) fn reading(
    protocol: Protocol,
    declared: &str,
    collation: &str,
) -> Option<(DataType, &'static str)> {
    let declared = declared.to_lowercase();
    let mut parts = declared.split(['(', ',', ')', ' ']).filter(|it| !it.is_empty());
    let name = parts.next()?;
    let sizes = Vec::from_iter(parts.map_while(|it| it.parse::<u32>().ok()));
    Some(match (protocol, name) {
        (_, "decimal" | "numeric") => match sizes[..] {
            [..=WHOLE_DIGITS] | [..=WHOLE_DIGITS, 0] => (Int64, AS_IT_IS),
            _ => (Float64, AS_IT_IS),
        },
        (Postgres, "int2" | "int4" | "int8") => (Int64, AS_IT_IS),
        (Postgres, "float8") => (Float64, AS_IT_IS),
        (Postgres, "money") => (Float64, "CAST($0 AS numeric)"),
        (Postgres, "float4") | (MySql, "float") | (Trino, "real") => (Float64, SHORT_FLOAT),
        (Postgres, "bool") | (Trino, "boolean") => (Boolean, AS_IT_IS),
        (Postgres | Trino, "date") => (Date32, AS_IT_IS),
        (Postgres, "timestamp") => (MOMENT, AS_IT_IS),
        (Postgres, "timestamptz") | (Trino, "timestamp") => (MOMENT, "CAST($0 AS @moment)"),
        (Postgres, "text" | "varchar" | "bpchar" | "name" | "citext") if !collation.is_empty() => {
            (Utf8, "(CAST($0 AS text) COLLATE \"default\")")
        }
        (Postgres, "text" | "varchar") | (Trino, "varchar") => (Utf8, AS_IT_IS),
        (
            Postgres,
            "bpchar" | "char" | "citext" | "enum" | "inet" | "json" | "jsonb" | "timetz",
        )
        | (Postgres | Trino, "time" | "uuid") => (Utf8, "CAST($0 AS @text)"),
        (Trino, "char") => (Utf8, "rtrim(CAST($0 AS varchar))"),
        (Trino, "double") => (Float64, AS_IT_IS),
        (MySql | Trino, "tinyint" | "smallint" | "mediumint" | "int" | "integer" | "bigint") => {
            (Int64, AS_IT_IS)
        }
        (MySql, "year") => (Int64, "($0 + 0)"),
        (MySql, "bit") if sizes == [1] => (Boolean, "($0 + 0)"),
        // One with a fixed number of decimals would round whatever is computed from it.
        (MySql, "double") => (Float64, "CAST($0 AS DOUBLE)"),
        (MySql, "date") => (Date32, REAL_DATE),
        (MySql, "datetime" | "timestamp") => (MOMENT, REAL_DATE),
        (MySql, "char" | "varchar" | "tinytext" | "text" | "mediumtext" | "longtext")
        | (MySql, "enum" | "set" | "json" | "time" | "uuid" | "inet4" | "inet6") => {
            (Utf8, "(CONVERT($0 USING utf8mb4) COLLATE @collation)")
        }
        _ => return None,
    })
}
