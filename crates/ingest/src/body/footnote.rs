//! Recognises the lines that people and programs put below a table.

use crate::cell::Cell;
use crate::layout::Layout;
use crate::row::Row;

/// Whether the row is short enough to be a footnote. Only its place can tell if it is one.
#[inline]
pub fn is_possible(row: &Row, layout: &Layout) -> bool {
    let most_cells = if layout.width > 3 { 2 } else { 1 };
    (layout.width > 1 && !row.has_more_filled_than(most_cells)) || is_summary(row.cell(0))
}

/// Judges a possible footnote that has no ordinary row below it. It is `set_off` if an empty row,
/// a totals row or another footnote stands between it and the data.
pub fn is_footnote(row: &Row, layout: &Layout, set_off: bool) -> bool {
    let Some((at, first)) = row.filled().next() else { return false };
    if !Cell::of(first).is_text() {
        return false;
    }
    let is_alone = row.filled().nth(1).is_none();
    let is_misplaced = layout.shape.is_typed(at);
    let is_marked = first.starts_with(['*', '#', '`', '©']) || first.ends_with(':');
    let is_sentence = first.contains(": ") || first.starts_with('(');
    let has_separators = row.len() >= layout.width;
    if is_alone {
        set_off || is_misplaced || is_marked || is_source(first) || (is_sentence && !has_separators)
    } else {
        set_off && (is_misplaced || is_marked || is_summary(first) || !has_separators)
    }
}

fn is_source(cell: &str) -> bool {
    let lowercase = cell.to_lowercase();
    ["source:", "note:", "notes:", "источник:", "примечание:", "sumber:", "来源：", "注："]
        .iter()
        .any(|start| lowercase.starts_with(start))
}

fn is_summary(cell: &str) -> bool {
    matches!(cell, "Average" | "Mean" | "Median" | "Min" | "Max" | "Count" | "Среднее" | "平均")
}
