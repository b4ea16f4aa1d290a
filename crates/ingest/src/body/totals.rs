//! Recognises rows that add up other rows.
//!
//! A label alone proves little, since Total is also a company, so the figures are checked too.

use crate::cell::Cell;
use crate::cell::duration::Duration;
use crate::row::Row;

/// A label is looked for in this many leading cells, and in the first filled one.
const LABEL_COLUMNS: usize = 3;
/// Rounded figures need not add up exactly.
const TOLERANCE: f64 = 1e-3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    /// `Total for Astana`, but also `Total Recall`.
    Partial,
    /// `Total`, `Итого:`.
    Exact,
}

/// The sums of the rows read so far.
#[derive(Debug, Clone, Default)]
pub struct Sums {
    pub rows: u64,
    /// Each column's sum when read with a decimal point, and with a decimal comma.
    pub columns: Vec<[f64; 2]>,
}

impl Sums {
    pub fn since(&self, earlier: &Self) -> Self {
        let mut rest = Self { rows: self.rows - earlier.rows, columns: self.columns.clone() };
        for (sum, earlier) in rest.columns.iter_mut().zip(&earlier.columns) {
            *sum = [sum[0] - earlier[0], sum[1] - earlier[1]];
        }
        rest
    }

    /// Whether `row` states these sums. With a weaker label, more of its figures must agree; the
    /// others may be averages or years.
    pub fn are_stated_by(&self, row: &Row, label: Option<Label>) -> bool {
        let is_lenient = label == Some(Label::Exact) && self.rows > 1;
        let tolerance = if is_lenient { TOLERANCE } else { 1e-9 };
        let (mut figures, mut agreeing, mut largest) = (0, 0, 0.0);
        for (cell, sums) in row.cells().zip(&self.columns) {
            let readings = readings(cell).into_iter().zip(sums);
            let stated = readings.filter_map(|(value, &sum)| Some((value?, sum)));
            if stated.clone().all(|(value, _)| value == 0.0) {
                continue;
            }
            figures += 1;
            for (value, sum) in stated {
                if (value - sum).abs() <= tolerance * value.abs() {
                    agreeing += 1;
                    largest = value.abs().max(largest);
                    break;
                }
            }
        }
        let needed = match (label, self.rows) {
            (_, 0) | (None, 1 | 2) => return false,
            (Some(Label::Exact), 2..) => 1,
            (Some(Label::Partial), 2..) => usize::div_ceil(figures, 2),
            // One small figure can equal a sum by chance.
            (None, _) if largest < 100.0 => figures.max(2),
            _ => figures,
        };
        agreeing >= needed.max(1)
    }
}

/// A cell's figure with a decimal point, and with a decimal comma.
pub fn readings(cell: &str) -> [Option<f64>; 2] {
    match Cell::of_data(cell) {
        Cell::Number(number) => [number.with_point, number.with_comma].map(|it| Some(it?.value)),
        _ => [Duration::parse(cell).map(|it| it.hours); 2],
    }
}

#[inline]
pub fn label(row: &Row) -> Option<Label> {
    let first_filled = row.cells().position(|cell| !cell.is_empty())?;
    let leading = first_filled..LABEL_COLUMNS.max(first_filled + 1);
    let label = leading.filter_map(|at| label_of(row.cell(at))).max();
    if label.is_some() || first_filled == 0 {
        return label;
    }
    // In a row that opens with a blank, the word alone counts in any column.
    row.cells().filter_map(label_of).find(|label| *label == Label::Exact)
}

#[inline]
pub fn label_of(cell: &str) -> Option<Label> {
    // A label starts or ends with a total's word, and most cells' outer bytes rule that out.
    match cell.as_bytes() {
        [b't' | b'T' | b's' | b'S' | b'j' | b'J' | 0x80.., _, _, ..]
        | [_, _, .., b'l' | b'L' | b's' | b'S' | b'h' | b'H' | b':' | b' ' | 0x80..] => {
            worded(cell)
        }
        _ => None,
    }
}

fn worded(cell: &str) -> Option<Label> {
    let cell = cell.trim_end_matches([':', '：', ' ']);
    let Some(first_space) = cell.bytes().position(|byte| byte == b' ') else {
        let is_exact = is_total_word(cell) || matches!(cell, "Sum" | "SUM");
        // Chinese sets no space between a group's name and the word.
        let has = |word: &&str| cell.ends_with(word) || cell.starts_with(word);
        let is_partial = || {
            (cell.ends_with('计') || cell.as_bytes().first() >= Some(&0xE0))
                && ["小计", "合计", "总计"].iter().any(has)
        };
        return if is_exact { Some(Label::Exact) } else { is_partial().then_some(Label::Partial) };
    };
    let last_space = cell.bytes().rposition(|byte| byte == b' ')?;
    if !is_total_word(cell[..first_space].trim_end_matches(':'))
        && !is_total_word(&cell[last_space + 1..])
    {
        return None;
    }
    let is_exact = matches!(
        cell.to_lowercase().as_str(),
        "grand total" | "sub total" | "общий итог" | "jumlah total" | "total keseluruhan"
    );
    Some(if is_exact { Label::Exact } else { Label::Partial })
}

/// Whether the rows from here on are parts of a row above.
pub fn starts_breakdown(cell: &str) -> bool {
    let starts = ["Of which", "of which", "В том числе", "в том числе", "Из них", "из них", "其中"];
    let is_start =
        |start: &&str| cell.bytes().next() == start.bytes().next() && cell.starts_with(start);
    starts.iter().any(is_start)
}

/// The cases are spelled out because this runs on many rows. `label_of` knows their outer letters.
#[rustfmt::skip]
fn is_total_word(word: &str) -> bool {
    matches!(
        word,
        "total" | "Total" | "TOTAL" | "totals" | "Totals" | "TOTALS"
            | "subtotal" | "Subtotal" | "SUBTOTAL" | "Sub-total"
            | "итого" | "Итого" | "ИТОГО" | "итог" | "Итог" | "ИТОГ" | "всего" | "Всего" | "ВСЕГО"
            | "барлығы" | "Барлығы" | "БАРЛЫҒЫ" | "жиыны" | "Жиыны" | "ЖИЫНЫ"
            | "jumlah" | "Jumlah" | "JUMLAH"
            | "合计" | "总计" | "小计" | "共计" | "合計" | "總計"
    )
}
