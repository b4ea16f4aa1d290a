//! Finds where the table starts, below any titles and export details.

use std::collections::BTreeMap;

use super::groups::has_repeats;
use super::header::restates;
use super::shape::Shape;
use crate::body::total_label_of;
use crate::cell::Cell;
use crate::row::Row;

/// Titles and details are looked for this far down.
pub const MAX_TITLE_ROWS: usize = 50;

/// The index of the table's first row, which may or may not be a header.
pub fn find(rows: &[Row]) -> usize {
    let width = usual_width(rows);
    let top = &rows[..rows.len().min(MAX_TITLE_ROWS)];
    let first_wide = top.iter().position(|row| spans_table(row, width)).unwrap_or(0);
    let shape = Shape::of(&rows[first_wide + 1..]);
    let below_details = (first_wide + 1..top.len()).find(|&at| {
        let is_header = filled(&top[at]) + 1 >= width && shape.fit(&top[at]).values == 0;
        let above = &top[first_wide..at];
        is_header
            && ((are_details(above, &rows[at..], &shape) && !is_first_export(above, &top[at]))
                || are_notes(above, &rows[at..], width, &shape)
                || is_summary(above, &rows[at..], &shape))
    });
    let start = below_details.unwrap_or(first_wide);
    sparse_header_above(rows, start, &shape).unwrap_or(start)
}

/// How many cells the fullest row has, leaving out rows that are longer than most.
fn usual_width(rows: &[Row]) -> usize {
    let mut cells_by_length = BTreeMap::new();
    for row in rows {
        *cells_by_length.entry(row.len()).or_insert(0) += row.len();
    }
    let usual = cells_by_length.into_iter().max_by_key(|&(_, cells)| cells).map_or(0, |(n, _)| n);
    rows.iter().filter(|row| row.len() <= usual).map(filled).max().unwrap_or(0)
}

fn spans_table(row: &Row, width: usize) -> bool {
    // A data frame's index column has no name.
    let is_beside_index = row.cell(0).is_empty() && row.extent() == width && width == 2;
    filled(row) * 2 > width || is_beside_index
}

/// Whether `rows` are lines like `Exported:, 2026-03-05`, too wide to pass for titles beside a
/// narrow table.
fn are_details(rows: &[Row], table: &[Row], shape: &Shape) -> bool {
    let header = &table[0];
    let is_label_row = shape.fit(header).labels > 0;
    let has_colons = rows.iter().all(|row| filled(row) == 1 || row.cell(0).ends_with(':'));
    let is_set_off = header.gap > 0 && filled(header) > 1;
    let data_rows = rows[1..].iter().filter(|row| shape.fit(row).values > 0).count();
    if table.len() == 1 || (table.len() < rows.len() && data_rows > 1 && !has_colons) {
        false
    } else if rows.iter().all(|row| row.extent() < header.extent()) {
        is_set_off || has_colons || (is_label_row && filled(header) == header.extent())
    } else {
        let are_pairs = rows.iter().all(|row| filled(row) <= 2);
        let is_mostly_words = data_rows * 2 < rows.len();
        are_pairs && is_label_row && (has_colons || (is_set_off && is_mostly_words))
    }
}

/// Whether `rows` are a header and one line of totals, set off above a table that names its columns otherwise.
fn is_summary(rows: &[Row], table: &[Row], shape: &Shape) -> bool {
    let ([above, totals], [header, first, _, _, ..]) = (rows, table) else { return false };
    header.gap > 0
        && [above, totals].into_iter().any(|row| total_label_of(row.cell(0)).is_some())
        && header.filled().all(|(_, cell)| Cell::of(cell).is_text())
        && shape.fit(first).values > 0
}

fn is_first_export(rows: &[Row], header: &Row) -> bool {
    rows.len() > 1 && restates(&rows[0], header)
}

/// Whether `rows` are words scattered over the cells, above a full header that stands on its data.
/// The rows of one header follow each other with no gap or sparse row between them.
fn are_notes(rows: &[Row], table: &[Row], width: usize, shape: &Shape) -> bool {
    let [header, first, ..] = table else { return false };
    let is_parted =
        header.gap > 0 || rows[1..].iter().any(|row| row.gap > 0 || !spans_table(row, width));
    is_parted
        && filled(header) == width
        && shape.fit(header).labels >= shape.typed().count().max(2)
        && header.filled().all(|(_, cell)| Cell::of(cell).is_text())
        && !has_repeats(header.cells())
        && !restates(&rows[0], header)
        && shape.fit(first).values > 0
        && rows.iter().all(|row| shape.fit(row).values == 0)
}

/// A header that leaves most columns unnamed looks like a title. It gives itself away by standing
/// right above data, as do sparse first rows of data.
fn sparse_header_above(rows: &[Row], start: usize, shape: &Shape) -> Option<usize> {
    if shape.fit(&rows[start]).is_labels() {
        return None;
    }
    let is_data = |row: &Row| shape.fit(row).values > 0 && shape.fit(row).labels == 0;
    let is_part = |row: &Row| filled(row) > 1 || is_data(row);
    let is_header = |row: &Row| row.filled().all(|(_, cell)| Cell::of(cell).is_text());
    let mut at = start;
    while at > 0 && rows[at].gap == 0 && is_data(&rows[at]) && is_part(&rows[at - 1]) {
        at -= 1;
    }
    (is_data(&rows[at]) || is_header(&rows[at])).then_some(at)
}

fn filled(row: &Row) -> usize {
    row.filled().count()
}
