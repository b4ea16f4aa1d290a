//! Finds the columns that a repeated key decides, as an order's number decides its total on each line.

use asktab_protocol::{Column, ColumnType, Dependency};
use datafusion::arrow::array::{DynComparator, RecordBatch, make_comparator};

use crate::coded::codes;

const SAMPLE_ROWS: usize = 1_000;
const MOST_COLUMNS: usize = 120;
const MOST_KEYS: usize = 6;
/// On average. A value that more rows share names a category, and not a document.
const MOST_LINES: u64 = 25;

/// `first` holds the first of the table's rows.
pub(crate) fn dependencies(columns: &[Column], rows: u64, first: &RecordBatch) -> Vec<Dependency> {
    let first = first.slice(0, first.num_rows().min(SAMPLE_ROWS));
    let compared = columns.iter().zip(first.columns()).take(MOST_COLUMNS);
    let compared = Vec::from_iter(compared.filter_map(|(column, cells)| {
        let cells = codes(cells);
        Some((column, make_comparator(&cells, &cells, Default::default()).ok()?))
    }));
    let may_be_key = |Column { kind, stats, .. }: &Column| {
        (*kind == ColumnType::Text || stats.whole)
            && !stats.unique
            && stats.blanks == 0
            && stats.distinct.is_none_or(|it| it > 1 && it * MOST_LINES >= rows)
    };
    let keys = compared.iter().filter(|it| may_be_key(it.0)).take(MOST_KEYS);
    keys.filter_map(|key| decided_by(key, &compared, first.num_rows())).collect()
}

fn decided_by(
    (key, by_key): &(&Column, DynComparator),
    columns: &[(&Column, DynComparator)],
    rows: usize,
) -> Option<Dependency> {
    let mut order = Vec::from_iter(0..rows);
    order.sort_by(|a, b| by_key(*a, *b));
    let (within, between): (Vec<_>, Vec<_>) =
        order.windows(2).partition(|it| by_key(it[0], it[1]).is_eq());
    let mut decided = Vec::new();
    for (column, compare) in columns.iter().filter(|it| it.0.name != key.name) {
        let agrees = |pair: &&&[usize]| compare(pair[0], pair[1]).is_eq();
        if within.iter().all(|it| agrees(&it)) {
            let usually =
                (between.iter().filter(agrees).count() + 1) as f64 / (between.len() + 2) as f64;
            decided.push((column.name.clone(), usually.powi(within.len() as i32)));
        }
    }
    // Rows that agree in every column are duplicates, and not the lines of one document.
    (1..columns.len() - 1)
        .contains(&decided.len())
        .then(|| Dependency { key: key.name.clone(), columns: decided })
}
