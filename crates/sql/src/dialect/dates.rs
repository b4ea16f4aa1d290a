//! Other databases' date functions.

use asktab_protocol::ColumnType;
use sqlparser::ast::{Expr, Function};

use super::{Kinds, formats};
use crate::Refusal;
use crate::syntax::{arguments_mut, as_text, fill, function_name, text};

const UNITS: &[&str] = &["year", "quarter", "month", "week", "day", "hour", "minute", "second"];

/// The engine's own date functions, whose arguments still need mending.
pub(super) fn mends(name: &str) -> bool {
    matches!(name, "date_part" | "date_trunc" | "to_char" | "to_date")
}

/// Turns the bare `day` of `datediff(day, a, b)` into text, before it is taken for a column.
pub(crate) fn quote_unit(call: &mut Function) {
    let wanted = match function_name(call).as_str() {
        "datediff" | "date_diff" | "timestampdiff" | "dateadd" => 3,
        "datepart" | "date_part" | "datetrunc" | "date_trunc" => 2,
        _ => return,
    };
    let mut arguments = arguments_mut(call);
    if arguments.len() == wanted
        && let Expr::Identifier(word) = &arguments[0]
        && let Ok(unit) = unit(&word.value)
    {
        *arguments[0] = text(unit);
    }
}

pub(crate) fn unit(written: &str) -> Result<&'static str, Refusal> {
    let lower = written.to_lowercase();
    let known = UNITS.iter().find(|unit| **unit == lower.trim_end_matches('s'));
    known.copied().ok_or_else(|| Refusal::unsupported(format!("The unit of time '{written}'")))
}

fn literal<'a>(expr: &'a Expr, what: &str) -> Result<&'a str, Refusal> {
    as_text(expr).ok_or_else(|| Refusal::unsupported(format!("A {what} that is not plain text")))
}

/// Makes a time of text that is used as one.
fn moment(expr: &Expr, kinds: Kinds) -> Expr {
    match as_text(expr) {
        Some(word) if word.eq_ignore_ascii_case("now") => fill("now()", &[]),
        None if kinds(expr) != Some(ColumnType::Text) => expr.clone(),
        _ => fill("CAST($1 AS TIMESTAMP(6))", &[expr]),
    }
}

pub(super) fn part(field: &str, of: &Expr, kinds: Kinds) -> Result<Expr, Refusal> {
    let of = moment(of, kinds);
    let field = match field.to_lowercase().as_str() {
        "dow" | "dayofweek" => "dow",
        "doy" | "dayofyear" => "doy",
        "epoch" => "epoch",
        "isodow" => return Ok(fill("CAST(to_char($1, '%u') AS BIGINT)", &[&of])),
        "isoyear" => return Ok(fill("CAST(to_char($1, '%G') AS BIGINT)", &[&of])),
        other => unit(other)?,
    };
    Ok(fill("date_part($1, $2)", &[&text(field), &of]))
}

pub(super) fn expand(name: &str, parts: &[&Expr], kinds: Kinds) -> Result<Option<Expr>, Refusal> {
    let at = |expr: &Expr| moment(expr, kinds);
    let format = |of: &Expr, pattern: &str| fill("to_char($1, $2)", &[&at(of), &text(pattern)]);
    Ok(Some(match (name, parts) {
        (_, [of]) if UNITS.contains(&name) || name == "dayofyear" => part(name, of, kinds)?,
        ("dayofmonth", [of]) => part("day", of, kinds)?,
        ("weekofyear", [of]) => part("week", of, kinds)?,
        ("isodow" | "isoyear" | "epoch", [of]) => part(name, of, kinds)?,
        ("unixepoch" | "unix_timestamp", [of]) => part("epoch", of, kinds)?,
        ("dayofweek" | "weekday", [_]) => {
            return Err(Refusal::unsupported(format!(
                "Databases number the days differently, so use date_part('dow', …), where \
                 Sunday is 0: {name}()"
            )));
        }
        ("date_part", [field, of]) => part(literal(field, "date part")?, of, kinds)?,
        ("date_trunc", [field, of]) => {
            fill("date_trunc($1, $2)", &[&text(unit(literal(field, "unit")?)?), &at(of)])
        }
        ("monthname", [of]) => format(of, "%B"),
        ("dayname", [of]) => format(of, "%A"),
        ("to_char", [of, pattern]) => format(of, &formats::either(literal(pattern, "format")?)?),
        ("date_format", [of, pattern]) => format(of, &formats::mysql(literal(pattern, "format")?)?),
        // SQLite puts the format first, and DuckDB second.
        ("strftime", [first, second, modifiers @ ..]) => {
            let format_first = as_text(first).is_some_and(|pattern| pattern.contains('%'));
            let (pattern, of) = if format_first { (first, second) } else { (second, first) };
            let pattern = formats::strftime(literal(pattern, "format")?)?;
            format(&modified(at(of), modifiers)?, &pattern)
        }
        ("to_date", [of]) => fill("CAST($1 AS DATE)", &[of]),
        ("to_date", [of, pattern]) => {
            fill("to_date($1, $2)", &[of, &text(&formats::either(literal(pattern, "format")?)?)])
        }
        ("strptime" | "to_timestamp", [of, pattern]) => {
            let pattern = text(&formats::either(literal(pattern, "format")?)?);
            fill("to_timestamp_micros($1, $2)", &[of, &pattern])
        }
        ("str_to_date", [of, pattern]) => {
            fill("to_date($1, $2)", &[of, &text(&formats::mysql(literal(pattern, "format")?)?)])
        }
        ("to_timestamp" | "from_unixtime", [of]) => fill("to_timestamp_seconds($1)", &[of]),
        ("date", [of, modifiers @ ..]) => {
            fill("CAST($1 AS DATE)", &[&modified(at(of), modifiers)?])
        }
        ("datetime", [of, modifiers @ ..]) => {
            fill("CAST($1 AS TIMESTAMP(6))", &[&modified(at(of), modifiers)?])
        }
        ("time", [of]) => format(of, "%H:%M:%S"),
        ("julianday", [of, modifiers @ ..]) => {
            fill("date_part('epoch', $1) / 86400 + 2440587.5", &[&modified(at(of), modifiers)?])
        }
        ("last_day", [of]) => fill(
            "CAST(date_trunc('month', $1) + INTERVAL '1 month' - INTERVAL '1 day' AS DATE)",
            &[&at(of)],
        ),
        ("date_add" | "adddate", [of, step]) => fill("$1 + $2", &[&at(of), step]),
        ("date_sub" | "subdate", [of, step]) => fill("$1 - $2", &[&at(of), step]),
        ("dateadd", [field, count, of]) => {
            shifted(&at(of), &count.to_string(), literal(field, "unit")?)?
        }
        ("datediff", [end, start]) => boundaries_crossed("day", &at(start), &at(end)),
        ("datediff" | "date_diff", [field, start, end]) => {
            boundaries_crossed(unit(literal(field, "unit")?)?, &at(start), &at(end))
        }
        ("timestampdiff", [field, start, end]) => {
            whole_units(unit(literal(field, "unit")?)?, &at(start), &at(end))
        }
        _ => return Ok(None),
    }))
}

/// Applies SQLite's modifiers, such as `'-30 days'` and `'start of month'`.
fn modified(start: Expr, modifiers: &[&Expr]) -> Result<Expr, Refusal> {
    crate::limits::at_most(modifiers.len(), 8, "date modifiers")?;
    modifiers.iter().try_fold(start, |so_far, modifier| {
        let modifier = literal(modifier, "date modifier")?.to_lowercase();
        match modifier.split_whitespace().collect::<Vec<_>>()[..] {
            ["localtime"] => Ok(so_far),
            ["start", "of", field] => {
                Ok(fill("date_trunc($1, $2)", &[&text(unit(field)?), &so_far]))
            }
            [count, field] => shifted(&so_far, count, field),
            _ => Err(Refusal::unsupported(format!("The date modifier '{modifier}'"))),
        }
    })
}

fn shifted(start: &Expr, count: &str, field: &str) -> Result<Expr, Refusal> {
    let Ok(count) = count.replace(['(', ')'], "").parse::<i32>().map(i64::from) else {
        return Err(Refusal::unsupported(format!("Moving a date by '{count} {field}'")));
    };
    let (count, field) = match unit(field)? {
        "quarter" => (count * 3, "month"),
        field => (count, field),
    };
    let sign = if count < 0 { '-' } else { '+' };
    let from = if seconds_in(field).is_some_and(|seconds| seconds < 86_400) {
        "CAST($1 AS TIMESTAMP(6))"
    } else {
        "$1"
    };
    Ok(fill(&format!("{from} {sign} INTERVAL '{} {field}'", count.abs()), &[start]))
}

fn seconds_in(unit: &str) -> Option<u32> {
    let lengths =
        [("week", 604_800), ("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1)];
    lengths.into_iter().find(|(name, _)| *name == unit).map(|(_, seconds)| seconds)
}

/// How many times a new `unit` begins between two moments, as DuckDB's `date_diff` counts.
/// Its weeks are the exception: they are runs of seven days.
fn boundaries_crossed(unit: &str, start: &Expr, end: &Expr) -> Expr {
    if unit == "week" {
        return fill("div($1, 7)", &[&boundaries_crossed("day", start, end)]);
    }
    let ordinal = |slot: &str| match (unit, seconds_in(unit)) {
        (_, Some(seconds)) => {
            format!("date_part('epoch', date_trunc('{unit}', {slot})) / {seconds}")
        }
        ("year", _) => format!("date_part('year', {slot})"),
        ("quarter", _) => format!("(date_part('year', {slot}) * 4 + date_part('quarter', {slot}))"),
        _ => format!("(date_part('year', {slot}) * 12 + date_part('month', {slot}))"),
    };
    fill(&format!("CAST(round({} - {}) AS BIGINT)", ordinal("$2"), ordinal("$1")), &[start, end])
}

/// How many whole `unit`s lie between two moments, as MySQL's `timestampdiff` counts.
fn whole_units(unit: &str, start: &Expr, end: &Expr) -> Expr {
    // Months in the high digits and the rest of the moment in the low eight.
    const MONTHS: &str = "((date_part('year', $) * 12 + date_part('month', $)) * 100000000 \
                          + CAST(to_char($, '%d%H%M%S') AS BIGINT))";
    let (reading, length) = match (unit, seconds_in(unit)) {
        (_, Some(seconds)) => ("date_part('epoch', $)", seconds),
        ("year", _) => (MONTHS, 1_200_000_000),
        ("quarter", _) => (MONTHS, 300_000_000),
        _ => (MONTHS, 100_000_000),
    };
    let (from, to) = (reading.replace('$', "$1"), reading.replace('$', "$2"));
    fill(&format!("div({to} - {from}, {length})"), &[start, end])
}
