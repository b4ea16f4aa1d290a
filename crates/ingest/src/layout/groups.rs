//! Names from a header of several rows, where a merged cell stands over the columns after it.

use std::collections::HashSet;

use crate::row::Row;

/// Each column's labels from the top down, joined by spaces.
pub fn joined_names(levels: &[&Row]) -> Vec<String> {
    let width = levels.iter().map(|row| row.extent()).max().unwrap_or(0);
    let mut path = vec![""; levels.len()];
    let name = |at| {
        let Some(highest) = levels.iter().position(|row| !row.cell(at).is_empty()) else {
            path.fill("");
            return String::new();
        };
        // Levels above the highest filled cell are still spanned from the left.
        for (label, row) in path.iter_mut().zip(levels).skip(highest) {
            *label = row.cell(at);
        }
        let mut labels: Vec<_> = path.iter().copied().filter(|label| !label.is_empty()).collect();
        labels.dedup();
        labels.join(" ")
    };
    (0..width).map(name).collect()
}

/// Each column's lowest label.
pub fn lowest_names(levels: &[&Row]) -> Vec<String> {
    let width = levels.iter().map(|row| row.extent()).max().unwrap_or(0);
    let lowest = |at| levels.iter().map(|row| row.cell(at)).rfind(|label| !label.is_empty());
    (0..width).map(|at| lowest(at).unwrap_or_default().to_owned()).collect()
}

pub fn has_repeats<'a>(names: impl IntoIterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    !names.into_iter().filter(|name| !name.is_empty()).all(|name| seen.insert(name))
}
