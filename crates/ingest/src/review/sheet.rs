//! A table's rows with their figures, and how surely one row is the sum of others.

use std::collections::HashMap;

use asktab_protocol::StatedLine;

use crate::cell::Cell;
use crate::column::Format;
use crate::layout::Layout;
use crate::row::Row;

/// Later columns add time, and little evidence.
const MOST_FIGURES: usize = 16;
const MOST_LABELS: usize = 8;
/// How many digits must agree before a sum is believed with no word or indent to show it.
pub const CONVINCING_DIGITS: f64 = 2.5;

pub struct Sheet<'a> {
    /// In the file's order, with the totals that are already left out.
    pub rows: Vec<&'a Row>,
    /// Whether each is still a row of the table.
    pub is_open: Vec<bool>,
    /// Columns that could be summed, with zeros for blanks.
    pub figures: Vec<Vec<f64>>,
    /// The place of each of them.
    places: Vec<usize>,
    pub labels: Vec<Labels<'a>>,
    pub dates: Vec<usize>,
    pub formats: &'a [Format],
}

/// A column of text.
pub struct Labels<'a> {
    pub place: usize,
    pub values: Vec<&'a str>,
    /// For each row, its value's place among them.
    pub codes: Vec<usize>,
}

/// How a row's figures compare with the sums of other rows.
#[derive(Default)]
pub struct Agreement {
    /// How many of its figures are not zero, and how many of those are the sums.
    pub stated: usize,
    pub agreeing: usize,
    /// How many digits chance would have had to match.
    pub digits: f64,
}

impl<'a> Sheet<'a> {
    pub fn new(kept: &'a [Row], totals: &'a [Row], layout: &Layout, formats: &'a [Format]) -> Self {
        let open = kept.iter().map(|row| (row, true));
        let mut all = Vec::from_iter(open.chain(totals.iter().map(|row| (row, false))));
        all.sort_by_key(|it| it.0.line);
        let (rows, is_open): (Vec<_>, _) = all.into_iter().unzip();
        let figures = formats.iter().enumerate().filter_map(|(at, format)| {
            let Format::Number { decimal_comma, .. } = *format else { return None };
            let figure = |row: &&Row| match Cell::of_data(row.cell(at)) {
                Cell::Number(number) if number.unit != Some("%") => {
                    number.reading(decimal_comma && !row.is_number(at)).map_or(0.0, |it| it.value)
                }
                _ => 0.0,
            };
            (!layout.shape.holds_years(at)).then(|| (at, Vec::from_iter(rows.iter().map(figure))))
        });
        let (places, figures) = figures.take(MOST_FIGURES).unzip();
        let is_text = |at: &usize| {
            matches!(formats[*at], Format::Text { .. })
                && rows.iter().any(|row| !row.cell(*at).is_empty())
        };
        let texts = (0..formats.len()).filter(is_text).take(MOST_LABELS);
        let labels = texts.map(|place| Labels::new(&rows, place)).collect();
        let is_date = |at: &usize| {
            matches!(
                formats[*at],
                Format::Date { .. }
                    | Format::SerialDate { .. }
                    | Format::CompactDate
                    | Format::Epoch
            )
        };
        let dates = (0..formats.len()).filter(is_date).collect();
        Self { rows, is_open, figures, places, labels, dates, formats }
    }

    pub fn open(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.rows.len()).filter(|at| self.is_open[*at])
    }

    pub fn has_figures(&self, at: usize) -> bool {
        self.figures.iter().any(|column| column[at] != 0.0)
    }

    pub fn has_date(&self, at: usize) -> bool {
        self.dates.iter().any(|place| !self.rows[at].cell(*place).is_empty())
    }

    /// The row's cells in the columns of text.
    pub fn words(&self, at: usize) -> impl Iterator<Item = &'a str> {
        self.labels.iter().map(move |it| it.values[it.codes[at]]).filter(|it| !it.is_empty())
    }

    pub fn stated(&self, at: usize, layout: &Layout) -> Option<StatedLine> {
        let figures = self.places.iter().zip(&self.figures);
        Some(StatedLine {
            label: self.words(at).next()?.to_owned(),
            figures: figures.map(|(place, it)| (layout.name(*place).to_owned(), it[at])).collect(),
        })
    }

    pub fn agreement(&self, total: usize, parts: &[usize]) -> Agreement {
        let (mut agreement, mut seen) = (Agreement::default(), Vec::new());
        for column in self.figures.iter().filter(|column| column[total] != 0.0) {
            let parts = parts.iter().map(|at| column[*at]).filter(|part| *part != 0.0);
            let (stated, count) = (column[total].abs(), parts.clone().count());
            let miss = (column[total] - parts.clone().sum::<f64>()).abs();
            agreement.stated += 1;
            if miss > 1e-3 * stated {
                continue;
            }
            // Each part may have been rounded by half of its last digit.
            let step = parts.map(last_digit).fold(f64::MAX, f64::min);
            if miss <= step * count as f64 / 2.0 {
                agreement.agreeing += 1;
                let digits = (stated / step.max(2.0 * miss)).log10().max(0.0);
                if count > 1 && !seen.contains(&digits) {
                    seen.push(digits);
                    agreement.digits += digits;
                }
            }
        }
        agreement
    }
}

impl<'a> Labels<'a> {
    fn new(rows: &[&'a Row], place: usize) -> Self {
        let (mut known, mut values) = (HashMap::new(), Vec::new());
        let code = |row: &&'a Row| {
            *known.entry(row.cell(place)).or_insert_with(|| {
                values.push(row.cell(place));
                values.len() - 1
            })
        };
        let codes = rows.iter().map(code).collect();
        Self { place, values, codes }
    }
}

/// Equal but for the dust of adding floats.
pub fn is_same(one: f64, other: f64) -> bool {
    (one - other).abs() <= 1e-9 * one.abs().max(1.0)
}

/// What a figure's last digit counts: 100 for 1500, and 0.01 for 2.25.
fn last_digit(figure: f64) -> f64 {
    const STEPS: [f64; 11] = [1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1.0, 0.1, 0.01, 1e-3, 1e-4];
    let divides = |step: &f64| is_same(figure, (figure / step).round() * step);
    STEPS.into_iter().find(divides).unwrap_or(1e-5)
}
