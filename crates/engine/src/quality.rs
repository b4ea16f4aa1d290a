//! Problems in a table's data that can distort an answer. They are looked for on request, so that
//! loading does not pay for it.

use std::collections::BTreeMap;

use asktab_protocol::{Column, ColumnType, Language, Table};
use asktab_text::{fold, format_number};
use datafusion::arrow::array::{ArrayRef, AsArray};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::{DataType, Float64Type};
use datafusion::error::Result;

use crate::profile;
use crate::repeats::repeated_rows;
use crate::tables::Batches;

const EXAMPLES: usize = 3;
/// An outlier lies this many times the span of the middle 90% beyond it. Money is skewed, and the
/// usual fences on quartiles would flag every large sale.
const OUTLIER_SPANS: f64 = 5.0;
const FEWEST_FOR_OUTLIERS: usize = 20;

pub(crate) fn problems(table: &Table, data: &Batches) -> Result<Vec<String>> {
    let mut found = Vec::new();
    let repeats = repeated_rows(data)?;
    found.extend(
        (repeats > 0).then(|| {
            format!("Rows that repeat an earlier row exactly: {}.", figure(repeats as f64))
        }),
    );
    for (index, column) in table.columns.iter().enumerate() {
        let Column { name, stats, .. } = column;
        let chunks = data.column(index);
        let blanks = (stats.blanks > 0).then(|| {
            format!(
                "is blank in {} of {} rows",
                figure(stats.blanks as f64),
                figure(table.row_count as f64)
            )
        });
        let odd = match column.kind {
            ColumnType::Text => spellings(&chunks),
            ColumnType::Number => outliers(&chunks)?,
            _ => None,
        };
        found.extend(blanks.into_iter().chain(odd).map(|problem| format!("“{name}” {problem}.")));
    }
    Ok(found)
}

fn figure(number: f64) -> String {
    format_number(number, Language::English)
}

/// Values that differ only in case, accents, spaces, dots or inner hyphens.
fn spellings(chunks: &[&ArrayRef]) -> Option<String> {
    let mut alike: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for value in profile::count_texts(chunks).texts().take(crate::counts::MAX_DISTINCT + 1) {
        let has_digits = value.contains(|c: char| c.is_ascii_digit());
        let key = fold(value)
            .replace(|c: char| c.is_whitespace() || (!has_digits && ".-_".contains(c)), "");
        if key.chars().count() > 1 {
            alike.entry(key).or_default().push(value);
        }
    }
    let groups: Vec<Vec<&str>> = alike.into_values().filter(|group| group.len() > 1).collect();
    let listed = groups.iter().take(EXAMPLES).map(|group| {
        let mut quoted: Vec<String> = group.iter().map(|value| format!("“{value:.40}”")).collect();
        quoted.sort_unstable();
        quoted.truncate(EXAMPLES + 1);
        quoted.join(" and ")
    });
    let listed = listed.collect::<Vec<_>>().join("; ");
    (!groups.is_empty())
        .then(|| format!("has values spelled several ways, which count apart: {listed}"))
}

fn outliers(chunks: &[&ArrayRef]) -> Result<Option<String>> {
    let mut values = Vec::new();
    for chunk in chunks {
        values.extend(
            cast(chunk, &DataType::Float64)?.as_primitive::<Float64Type>().iter().flatten(),
        );
    }
    let count = values.len();
    if count < FEWEST_FOR_OUTLIERS {
        return Ok(None);
    }
    let [low, high] = [count / 20, count - 1 - count / 20]
        .map(|at| *values.select_nth_unstable_by(at, f64::total_cmp).1);
    let distance = |value: &f64| (low - value).max(value - high);
    values.retain(|value| high > low && distance(value) > OUTLIER_SPANS * (high - low));
    Ok(values.iter().max_by(|a, b| distance(a).total_cmp(&distance(b))).map(|furthest| {
        format!(
            "is mostly from {} to {}, but far outside that in {} of its rows, such as {}",
            figure(low),
            figure(high),
            figure(values.len() as f64),
            figure(*furthest)
        )
    }))
}
