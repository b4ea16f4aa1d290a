//! Tables without lines: rows whose cells stand under each other, with clear lanes between them.

use std::ops::Range;

use pdfplumber::BBox;

use super::runs::Run;
use crate::Grid;

const FEWEST_ROWS: usize = 3;
/// In heights of the letters.
const LONGEST_STEP: f64 = 2.8;
/// Where every column's cells are longer than this on average, they are columns of prose.
const LONGEST_CELL_CHARS: usize = 24;

pub fn tables(mut runs: Vec<&Run>) -> Vec<(BBox, Grid)> {
    runs.sort_by(|a, b| a.middle().total_cmp(&b.middle()));
    let lines: Vec<&[&Run]> = runs.chunk_by(|a, b| a.is_level_with(b)).collect();
    let stacks = lines.chunk_by(|above, below| {
        above.len() > 1
            && below.len() > 1
            && below[0].middle() - above[0].middle() < LONGEST_STEP * below[0].size()
    });
    stacks.filter(|rows| rows.len() >= FEWEST_ROWS).filter_map(table).collect()
}

fn table(rows: &[&[&Run]]) -> Option<(BBox, Grid)> {
    let mut spans: Vec<Range<f64>> =
        rows.concat().iter().map(|it| it.area.x0..it.area.x1).collect();
    spans.sort_by(|a, b| a.start.total_cmp(&b.start));
    spans.dedup_by(|next, lane| {
        let overlaps = next.start <= lane.end;
        lane.end = if overlaps { lane.end.max(next.end) } else { lane.end };
        overlaps
    });
    let mut grid = vec![vec![String::new(); spans.len()]; rows.len()];
    for (cells, row) in grid.iter_mut().zip(rows) {
        for run in *row {
            let cell = &mut cells[spans.iter().position(|lane| run.area.x0 <= lane.end)?];
            // Two cells in one lane would shift figures under the wrong header.
            if !std::mem::replace(cell, run.text.clone()).is_empty() {
                return None;
            }
        }
    }
    let length = |column: usize| {
        grid.iter().map(|row| row[column].chars().count()).sum::<usize>() / grid.len()
    };
    // Bullets or numbers beside their items are a list.
    let is_list = spans.len() == 2 && length(0) <= 2;
    let area = rows.concat().iter().map(|it| it.area).reduce(|a, b| a.union(&b))?;
    (!is_list && (0..spans.len()).any(|it| length(it) <= LONGEST_CELL_CHARS))
        .then_some((area, grid))
}
