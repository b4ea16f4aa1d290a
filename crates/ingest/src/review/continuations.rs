//! Lines that carry on the description of the dated row above them.

use std::collections::BTreeMap;

use super::sheet::Sheet;
use crate::column::Format;
use crate::row::Row;

/// There are none unless every other row has its date.
pub fn find(sheet: &Sheet) -> Vec<usize> {
    let (mut found, mut above) = (Vec::new(), None::<&Row>);
    for at in sheet.open() {
        let row = sheet.rows[at];
        let continues = |(place, _)| {
            place > 0
                && matches!(sheet.formats.get(place), Some(Format::Text { .. }))
                && above.is_some_and(|above| !above.cell(place).is_empty())
        };
        if sheet.has_date(at) {
            above = Some(row);
        } else if !row.has_more_filled_than(2) && row.filled().all(continues) {
            found.push(at);
        } else if row.filled().all(|(_, cell)| super::words::balance(cell).is_none()) {
            return Vec::new();
        }
    }
    // One such line may be a record with gaps.
    if found.len() > 1 { found } else { Vec::new() }
}

/// The rows that these lines continue, by their own lines.
pub fn joined(sheet: &Sheet, continuations: &[usize]) -> BTreeMap<u64, Row> {
    let join = |run: &[usize]| {
        let mut row = sheet.rows[run[0] - 1].clone();
        for place in 0..row.len() {
            let added =
                run.iter().map(|at| sheet.rows[*at].cell(place)).filter(|it| !it.is_empty());
            let parts = Vec::from_iter([row.cell(place)].into_iter().chain(added));
            if parts.len() > 1 {
                let text = parts.join(" ");
                row.replace(place, &text);
            }
        }
        (row.line, row)
    };
    continuations.chunk_by(|one, next| one + 1 == *next).map(join).collect()
}
