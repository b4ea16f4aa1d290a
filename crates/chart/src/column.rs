//! One column of a result, and the part that it can play in a chart.

use std::collections::HashSet;

use asktab_protocol::{ColumnType, Field, ResultSet, Value};

#[derive(Clone, Copy)]
pub(crate) struct Column<'a> {
    result: &'a ResultSet,
    index: usize,
}

impl<'a> Column<'a> {
    pub fn all(result: &'a ResultSet) -> impl Iterator<Item = Self> {
        (0..result.columns.len()).map(move |index| Self { result, index })
    }

    pub fn named(result: &'a ResultSet, name: &str) -> Option<Self> {
        Self::all(result).find(|column| column.field().name == name)
    }

    pub fn field(self) -> &'a Field {
        &self.result.columns[self.index]
    }

    pub fn name(self) -> String {
        self.field().name.clone()
    }

    pub fn cells(self) -> impl Iterator<Item = &'a Value> {
        self.result.head.iter().map(move |row| &row[self.index])
    }

    pub fn cell(self, row: usize) -> &'a Value {
        &self.result.head[row][self.index]
    }

    pub fn numbers(self) -> impl Iterator<Item = f64> {
        self.cells().filter_map(Value::as_f64)
    }

    pub fn distinct(self) -> usize {
        self.cells().map(Value::to_string).collect::<HashSet<_>>().len()
    }

    fn all_filled(self, test: impl Fn(&Value) -> bool) -> bool {
        let mut filled = self.cells().filter(|cell| **cell != Value::Null).peekable();
        filled.peek().is_some() && filled.all(test)
    }

    pub fn is_number(self) -> bool {
        self.field().kind == ColumnType::Number
    }

    pub fn is_whole(self) -> bool {
        self.all_filled(|cell| matches!(cell, Value::Int(_)))
    }

    /// Dates, years, and periods written as `2026-03` or `2026-Q1`.
    pub fn is_time(self) -> bool {
        let is_year = |year: i64| (1_800..=2_200).contains(&year);
        self.field().kind.is_temporal()
            || self.all_filled(|cell| match cell {
                Value::Int(number) => {
                    is_year(*number) && self.index + 1 < self.result.columns.len()
                }
                Value::Text(text) => {
                    let (year, rest) = text.split_once('-').unwrap_or((text, "1"));
                    year.parse().is_ok_and(is_year)
                        && rest
                            .trim_start_matches(['Q', 'W'])
                            .chars()
                            .all(|c| "0123456789-".contains(c))
                }
                _ => false,
            })
    }

    /// Whether the values are percentages of one whole.
    pub fn is_share(self) -> bool {
        !self.is_whole()
            && self.can_be_sliced()
            && (self.numbers().sum::<f64>() - 100.0).abs() < 0.5
    }

    /// The first band's start, the bands' width and their number, where the values are evenly spaced.
    pub fn bands(self) -> Option<(f64, f64, usize)> {
        const MOST_BANDS: f64 = 400.0;
        let mut starts: Vec<f64> = self.cells().map(Value::as_f64).collect::<Option<_>>()?;
        starts.sort_by(f64::total_cmp);
        starts.dedup();
        let (first, last) = (*starts.first()?, *starts.last()?);
        let least = starts.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min).unwrap_or(1.0);
        let fits = |width: &f64| {
            starts.iter().map(|it| (it - first) / width).all(|it| (it - it.round()).abs() < 1e-6)
        };
        let width = (1..=20).map(|parts| least / f64::from(parts)).find(fits)?;
        let steps = ((last - first) / width).round();
        (steps < MOST_BANDS).then_some((first, width, steps as usize + 1))
    }

    pub fn can_be_sliced(self) -> bool {
        self.numbers().all(|number| number >= 0.0)
    }

    pub fn magnitude(self) -> f64 {
        self.numbers().map(f64::abs).fold(0.0, f64::max)
    }
}
