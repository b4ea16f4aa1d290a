//! A pivot's cells, laid out as a table. Its totals are the query's own.

use asktab_protocol::{ChartSpec, ResultSet, Value};

use super::levels::{Keep, Levels};
use super::{Caption, Frame, coverage};
use crate::column::Column;

const MAX_COLUMNS: usize = 60;
const MAX_LINES: usize = 200;

#[derive(Debug, PartialEq)]
pub struct Pivot {
    pub across: Vec<String>,
    pub down: Vec<String>,
    /// One line more than `down` and one cell more than `across`: the last are the totals.
    pub cells: Vec<Vec<Value>>,
    pub captions: Vec<Caption>,
}

pub fn pivot(spec: &ChartSpec, result: &ResultSet, frame: &Frame) -> Option<Pivot> {
    let column = |name: Option<&String>| Column::named(result, name?);
    let (x, series) = (column(Some(&spec.x))?, column(spec.series.as_ref())?);
    let (figure, totals) = (column(spec.y.first())?, column(spec.totals.as_ref())?);
    let is_total =
        |row: usize, bit: u8| totals.cell(row).as_f64().is_some_and(|it| it as u8 & bit != 0);
    let levels = |column, bit: u8, most: usize| {
        let rows: Vec<usize> = (0..result.head.len()).filter(|row| !is_total(*row, bit)).collect();
        Levels::new(column, &rows, true, Keep::First(most), frame)
    };
    let (across, down) = (levels(x, 1, MAX_COLUMNS), levels(series, 2, MAX_LINES));
    let mut cells = vec![vec![Value::Null; across.labels.len() + 1]; down.labels.len() + 1];
    for row in 0..result.head.len() {
        let place = |levels: &Levels, bit| {
            if is_total(row, bit) { Some(levels.labels.len()) } else { levels.places[row] }
        };
        if let Some((line, place)) = place(&down, 2).zip(place(&across, 1)) {
            cells[line][place] = figure.cell(row).clone();
        }
    }
    let captions =
        [coverage(spec, result), across.caption, down.caption].into_iter().flatten().collect();
    Some(Pivot { across: across.labels, down: down.labels, cells, captions })
}
