//! How a column of each of a server's types is read.

use asktab_engine::MOMENT;
use datafusion::arrow::datatypes::DataType::{self, Boolean, Date32, Float64, Int64, Utf8};

use crate::address::Protocol::{self, MySql, Postgres, Trino};

const AS_IT_IS: &str = "$0";
/// By way of its digits, 0.1 stays 0.1.
const SHORT_FLOAT: &str = "CAST(CAST($0 AS @text) AS @float)";
/// False for an infinity, and for NaN, which PostgreSQL holds to be larger still.
const FINITE: &str = "abs($0) <= 1.7976931348623157e308";
/// The years that a date in a file can have. The infinities lie beyond them.
const IN_CALENDAR: &str = "$0 >= '0001-01-01' AND $0 < '10000-01-01'";
/// These servers store 0000-00-00 for a missing date.
const REAL_DATE: &str = "month($0) > 0 AND dayofmonth($0) > 0";
/// More digits than this may not fit 64 bits.
const WHOLE_DIGITS: u32 = 18;

fn words(declared: &str) -> impl Iterator<Item = &str> {
    declared.split(['(', ',', ')', ' ']).filter(|it| !it.is_empty())
}

/// For a type with values that are no number or no date, the test that the others pass.
pub(super) fn validity(protocol: Protocol, declared: &str) -> Option<&'static str> {
    match (protocol, words(&declared.to_lowercase()).next()?) {
        (Postgres, "float4" | "float8" | "numeric") | (Trino, "real" | "double") => Some(FINITE),
        (Postgres, "date" | "timestamp" | "timestamptz") => Some(IN_CALENDAR),
        (MySql, "date" | "datetime" | "timestamp") => Some(REAL_DATE),
        _ => None,
    }
}

/// Gives the engine's type, and the template that makes the column a value of it. A decimal stays
/// one on the server, so that money is added up exactly.
pub(super) fn reading(
    protocol: Protocol,
    declared: &str,
    collation: &str,
) -> Option<(DataType, &'static str)> {
    let declared = declared.to_lowercase();
    let mut parts = words(&declared);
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
        (_, "date") => (Date32, AS_IT_IS),
        (Postgres, "timestamp") | (MySql, "datetime" | "timestamp") => (MOMENT, AS_IT_IS),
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
        (MySql, "char" | "varchar" | "tinytext" | "text" | "mediumtext" | "longtext")
        | (MySql, "enum" | "set" | "json" | "time" | "uuid" | "inet4" | "inet6") => {
            (Utf8, "(CONVERT($0 USING utf8mb4) COLLATE @collation)")
        }
        _ => return None,
    })
}
