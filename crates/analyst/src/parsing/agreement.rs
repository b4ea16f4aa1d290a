//! Whether two readings of a question come to the same thing.

use asktab_protocol::{ResultSet, Value};

use crate::vote::cell;

/// A zero is what most wrong filters count, so it shows nothing about a reading.
pub(super) fn is_empty(result: &ResultSet) -> bool {
    result.head.iter().flatten().all(|it| *it == Value::Null || it.as_f64() == Some(0.0))
}

/// Whether one has all the columns of the other, with the same cells in any order.
pub(crate) fn agree((one, other): (&ResultSet, &ResultSet)) -> bool {
    let [own, others] = [one, other].map(columns);
    let holds =
        |wide: &[Vec<String>], narrow: &[Vec<String>]| narrow.iter().all(|it| wide.contains(it));
    one.row_count == other.row_count
        && !is_empty(one)
        && !is_empty(other)
        && (holds(&own, &others) || holds(&others, &own))
}

/// Whether they have the same columns in the same order, with the same cells in any.
pub(crate) fn are_same(one: &ResultSet, other: &ResultSet) -> bool {
    one.row_count == other.row_count && columns(one) == columns(other)
}

fn columns(result: &ResultSet) -> Vec<Vec<String>> {
    let column = |at: usize| {
        let mut cells = Vec::from_iter(result.head.iter().map(|row| cell(&row[at])));
        cells.sort_unstable();
        cells
    };
    (0..result.columns.len()).map(column).collect()
}
