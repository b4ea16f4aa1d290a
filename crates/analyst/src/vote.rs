//! Chooses among several queries by the agreement of their results.

use asktab_protocol::{ResultSet, Value};

/// The same for numbers that differ only in dust.
pub(crate) fn cell(value: &Value) -> String {
    value.as_f64().map_or_else(|| value.to_string(), |n| format!("{n:.9e}"))
}

/// The same for results that differ only in names, in the order of rows and columns, or in dust.
fn fingerprint(result: &ResultSet) -> (u64, Vec<Vec<String>>) {
    let sorted = |row: &Vec<Value>| {
        let mut cells: Vec<String> = row.iter().map(cell).collect();
        cells.sort_unstable();
        cells
    };
    let mut rows: Vec<Vec<String>> = result.head.iter().map(sorted).collect();
    rows.sort_unstable();
    (result.row_count, rows)
}

/// Gives the place of the first of the commonest results, and how many agree with it.
pub(crate) fn winner<'a>(results: impl Iterator<Item = &'a ResultSet>) -> Option<(usize, usize)> {
    let prints: Vec<_> = results.map(fingerprint).collect();
    let votes = prints.iter().map(|print| prints.iter().filter(|other| *other == print).count());
    votes.enumerate().rev().max_by_key(|(_, votes)| *votes)
}
