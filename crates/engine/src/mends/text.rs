//! `substr` that counts from the end, and the functions that can grow text without bound.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray, StringArray, StringBuilder};
use datafusion::arrow::datatypes::DataType::{Int64, Utf8};
use datafusion::arrow::datatypes::{DataType, Int64Type};
use datafusion::error::Result;
use datafusion::logical_expr::ScalarUDF;

use super::kernel::{Compute, Kernel};
use crate::size::check_text;

fn text_kernel(
    name: &'static str,
    takes: fn(&[DataType]) -> Option<Vec<DataType>>,
    compute: Compute,
) -> Arc<ScalarUDF> {
    Kernel { name, takes, returns: |_| Utf8, compute }.build()
}

/// The last of three arguments may be left out.
fn two_or_three(all: [DataType; 3], given: &[DataType]) -> Option<Vec<DataType>> {
    (given.len() >= 2).then(|| all.into_iter().take(given.len()).collect())
}

fn texts(array: &ArrayRef) -> impl Iterator<Item = Option<&str>> {
    array.as_string::<i32>().iter()
}

fn numbers(array: &ArrayRef) -> impl Iterator<Item = Option<i64>> {
    array.as_primitive::<Int64Type>().iter()
}

/// As in SQLite and DuckDB: a negative start counts from the end, and a negative length backwards.
pub(crate) fn substr() -> Arc<ScalarUDF> {
    fn cut(text: &str, start: i64, length: i64) -> &str {
        let first = if start < 0 { text.chars().count() as i64 + start } else { start - 1 };
        let last = first.saturating_add(length);
        let byte = |position: i64| {
            let position = usize::try_from(position.max(0)).unwrap_or(usize::MAX);
            text.char_indices().nth(position).map_or(text.len(), |(at, _)| at)
        };
        &text[byte(first.min(last))..byte(first.max(last))]
    }
    text_kernel(
        "substr",
        |given| two_or_three([Utf8, Int64, Int64], given),
        |arguments, _| {
            let mut lengths = arguments.get(2).map(numbers);
            let parts = texts(&arguments[0]).zip(numbers(&arguments[1])).map(|(text, start)| {
                let length = lengths.as_mut().map_or(Some(i64::MAX), |all| all.next().flatten());
                Some(cut(text?, start?, length?))
            });
            Ok(Arc::new(parts.collect::<StringArray>()))
        },
    )
}

/// Builds a column from each row's greatest size and a way to make it, checking before it makes.
fn bounded<F: FnOnce() -> String>(
    rows: impl Iterator<Item = Option<(u64, F)>>,
) -> Result<ArrayRef> {
    let mut column = StringBuilder::new();
    for row in rows {
        let more = row.as_ref().map_or(0, |(bytes, _)| *bytes);
        check_text(more.saturating_add(column.values_slice().len() as u64))?;
        column.append_option(row.map(|(_, make)| make()));
    }
    Ok(Arc::new(column.finish()))
}

pub(crate) fn repeat() -> Arc<ScalarUDF> {
    text_kernel(
        "repeat",
        |_| Some(vec![Utf8, Int64]),
        |arguments, _| {
            bounded(texts(&arguments[0]).zip(numbers(&arguments[1])).map(|(text, times)| {
                let (text, times) = (text?, times?.max(0) as u64);
                Some((times.saturating_mul(text.len() as u64), move || text.repeat(times as usize)))
            }))
        },
    )
}

pub(crate) fn replace() -> Arc<ScalarUDF> {
    text_kernel(
        "replace",
        |_| Some(vec![Utf8; 3]),
        |arguments, _| {
            let rows = texts(&arguments[0]).zip(texts(&arguments[1])).zip(texts(&arguments[2]));
            bounded(rows.map(|((text, old), new)| {
                let (text, old, new) = (text?, old?, new?);
                let count = if old.is_empty() { 0 } else { text.matches(old).count() };
                let growth = count as u64 * new.len().saturating_sub(old.len()) as u64;
                Some((growth, move || text.replacen(old, new, count)))
            }))
        },
    )
}

pub(crate) fn lpad() -> Arc<ScalarUDF> {
    let takes = |given: &_| two_or_three([Utf8, Int64, Utf8], given);
    text_kernel("lpad", takes, |arguments, _| pad(arguments, |text, padding| padding + &text))
}

pub(crate) fn rpad() -> Arc<ScalarUDF> {
    let takes = |given: &_| two_or_three([Utf8, Int64, Utf8], given);
    text_kernel("rpad", takes, |arguments, _| pad(arguments, |text, padding| text + &padding))
}

fn pad(arguments: &[ArrayRef], join: fn(String, String) -> String) -> Result<ArrayRef> {
    let mut fills = arguments.get(2).map(texts);
    bounded(texts(&arguments[0]).zip(numbers(&arguments[1])).map(|(text, width)| {
        let fill = fills.as_mut().map_or(Some(" "), |all| all.next().flatten());
        let (text, width, fill) = (text?, width?.max(0) as u64, fill?);
        Some((width.saturating_mul(4), move || {
            let kept: String = text.chars().take(width as usize).collect();
            let padding = fill.chars().cycle().take(width as usize - kept.chars().count());
            join(kept, padding.collect())
        }))
    }))
}
