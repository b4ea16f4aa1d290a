//! A pivot's cells, laid out as a table. Its totals are the query's own.

use asktab_protocol::{ChartSpec, ColumnType, Field, ResultSet, Value};

use super::levels::{Keep, Levels};
use super::{Caption, Frame, coverage};
use crate::column::Column;

const MAX_COLUMNS: usize = 60;
const MAX_LINES: usize = 200;

#[derive(Debug, PartialEq)]
pub struct Pivot {
    pub across: Vec<String>,
    pub down: Vec<String>,
    /// Where the spec has totals, one line more than `down` and one cell more than `across`.
    pub cells: Vec<Vec<Value>>,
    pub captions: Vec<Caption>,
}

pub fn pivot(spec: &ChartSpec, result: &ResultSet, frame: &Frame) -> Option<Pivot> {
    laid_out(spec, result, frame, [MAX_COLUMNS, MAX_LINES])
}

/// The whole pivot as a table to export, with its totals labelled `total`. `None` unless all rows are at hand.
pub fn pivot_rows(
    spec: &ChartSpec,
    result: &ResultSet,
    frame: &Frame,
    total: &str,
) -> Option<ResultSet> {
    let table = laid_out(spec, result, frame, [usize::MAX; 2]).filter(|_| result.is_complete())?;
    let labels =
        |own: Vec<String>| own.into_iter().chain(spec.totals.as_ref().map(|_| total.to_owned()));
    let corner = Field { name: spec.series.clone()?, kind: ColumnType::Text };
    let across = labels(table.across).map(|name| Field { name, kind: ColumnType::Number });
    let lines = labels(table.down).zip(table.cells);
    let head =
        Vec::from_iter(lines.map(|(label, cells)| [vec![Value::Text(label)], cells].concat()));
    let columns = [corner].into_iter().chain(across).collect();
    Some(ResultSet { columns, row_count: head.len() as u64, head, ..ResultSet::default() })
}

fn laid_out(
    spec: &ChartSpec,
    result: &ResultSet,
    frame: &Frame,
    most: [usize; 2],
) -> Option<Pivot> {
    let column = |name: Option<&String>| Column::named(result, name?);
    let (x, series) = (column(Some(&spec.x))?, column(spec.series.as_ref())?);
    let (figure, totals) = (column(spec.y.first())?, column(spec.totals.as_ref()));
    let is_total = |row: usize, bit: u8| {
        totals.and_then(|it| it.cell(row).as_f64()).is_some_and(|it| it as u8 & bit != 0)
    };
    let levels = |column, bit: u8, most: usize| {
        let rows: Vec<usize> = (0..result.head.len()).filter(|row| !is_total(*row, bit)).collect();
        Levels::new(column, &rows, true, Keep::First(most), frame)
    };
    let (across, down) = (levels(x, 1, most[0]), levels(series, 2, most[1]));
    let more = usize::from(totals.is_some());
    let mut cells = vec![vec![Value::Null; across.labels.len() + more]; down.labels.len() + more];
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
