//! What a column's cells have been so far, in counts. It does not depend on any chosen format.

use crate::cell::{Cell, Date, Marker, Number};
use crate::notes::Examples;

/// With this many words, and more words than values, a column is text whatever follows.
const SETTLING_TEXTS: u64 = 10_000;
const LONGEST_CODE: usize = 5;

#[derive(Debug, Clone, Default)]
pub struct Evidence {
    pub filled: u64,
    pub texts: Examples,
    pub booleans: u64,
    pub numbers: Numbers,
    pub dates: Dates,
    /// The first text like `103A`, which would make the numbers beside it codes too.
    pub alphanumeric_code: Option<String>,
    /// Whether some text is other than a few capitals, so that `NA` would not belong with it.
    pub has_long_text: bool,
    /// Whether some cell is `+`, so that `-` is its opposite.
    pub has_plus: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Numbers {
    pub count: u64,
    /// How many can be read only with a decimal point, and only with a decimal comma.
    pub only: [u64; 2],
    /// The first cell that gives two different numbers.
    pub ambiguous: Option<String>,
    /// Whether some ambiguous cell ends in a zero, as `1.700` does.
    pub has_final_zero: bool,
    /// Whether some cell is a whole number other than zero, with no mark in it.
    pub has_unmarked: bool,
    pub has_fraction: [bool; 2],
    pub sums: [f64; 2],
    /// The smallest and largest, read with a decimal point.
    pub range: Option<(f64, f64)>,
    pub codes: Examples,
    /// The first two different ones.
    pub units: Vec<&'static str>,
    pub with_unit: u64,
}

#[derive(Debug, Clone, Default)]
pub struct Dates {
    pub count: u64,
    /// How many can be read only day first, and only month first.
    pub only: [u64; 2],
    /// The first cell that gives two different dates.
    pub ambiguous: Option<String>,
    pub looks_american: bool,
    pub has_short_year: bool,
    pub has_time: bool,
    /// The first two different ones.
    pub offsets: Vec<i16>,
}

impl Evidence {
    /// Classifies a cell and counts it.
    #[inline]
    pub fn observe(&mut self, text: &str, line: u64, is_number: bool) -> Cell {
        let is_settled = self.is_settled();
        let mut cell = if is_settled { Cell::of_text(text) } else { Cell::of(text) };
        if is_number && let Cell::Number(number) = &mut cell {
            *number = number.unambiguous();
        }
        match &cell {
            Cell::Empty => return cell,
            Cell::Number(number) => self.numbers.add(number, text, line),
            Cell::Date(date) => self.dates.add(date, text),
            Cell::Boolean(_) => self.booleans += 1,
            Cell::Text => self.add_text(text, line, is_settled),
            Cell::Marker(Marker::Word) => self.has_long_text = true,
            Cell::Marker(_) | Cell::Error => {}
        }
        self.filled += 1;
        cell
    }

    /// Does as `observe` for a plain number, which is most cells, and nothing for any other.
    #[inline(always)]
    pub fn observe_plain(&mut self, text: &str, line: u64, is_number: bool) -> Option<Number> {
        let mut number = Number::plain(text).filter(|_| !self.is_settled())?;
        if is_number {
            number = number.unambiguous();
        }
        self.numbers.add(&number, text, line);
        self.filled += 1;
        Some(number)
    }

    /// Counts a text that was met before, and so has nothing new to show.
    #[inline]
    pub fn observe_repeat(&mut self, text: &str, line: u64) {
        self.texts.add_cell(line, text);
        self.filled += 1;
    }

    pub fn values(&self) -> u64 {
        self.numbers.count + self.dates.count + self.booleans
    }

    #[inline]
    fn is_settled(&self) -> bool {
        self.texts.count >= SETTLING_TEXTS && self.texts.count >= self.values()
    }

    fn add_text(&mut self, text: &str, line: u64, is_settled: bool) {
        self.texts.add_cell(line, text);
        self.has_plus |= text == "+";
        self.has_long_text = self.has_long_text
            || text.len() > LONGEST_CODE
            || !text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
        if !is_settled
            && self.alphanumeric_code.is_none()
            && text.bytes().any(|byte| byte.is_ascii_digit())
            && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '/' | '_'))
        {
            self.alphanumeric_code = Some(text.to_owned());
        }
    }
}

impl Numbers {
    #[inline(always)]
    fn add(&mut self, number: &Number, text: &str, line: u64) {
        self.count += 1;
        match (number.with_point, number.with_comma) {
            (Some(point), Some(comma)) if point.value == comma.value => {
                self.has_unmarked |= point.value != 0.0;
            }
            (Some(_), Some(_)) => {
                self.has_final_zero |= text.ends_with('0');
                self.ambiguous.get_or_insert_with(|| text.to_owned());
            }
            (point, _) => self.only[usize::from(point.is_none())] += 1,
        }
        for (index, reading) in [number.with_point, number.with_comma].into_iter().enumerate() {
            if let Some(amount) = reading {
                self.sums[index] += amount.value;
                self.has_fraction[index] |= !amount.is_whole;
            }
        }
        if let Some(amount) = number.with_point.or(number.with_comma) {
            let (low, high) = self.range.get_or_insert((amount.value, amount.value));
            // `f64::min` is a call in WASM.
            if amount.value < *low {
                *low = amount.value;
            } else if amount.value > *high {
                *high = amount.value;
            }
        }
        if number.is_code {
            self.codes.add_cell(line, text);
        }
        if let Some(unit) = number.unit {
            self.with_unit += 1;
            remember_two(&mut self.units, unit);
        }
    }
}

impl Dates {
    fn add(&mut self, date: &Date, text: &str) {
        self.count += 1;
        match (date.day_first, date.month_first) {
            (Some(day_first), Some(month_first)) => {
                if day_first != month_first && self.ambiguous.is_none() {
                    self.ambiguous = Some(text.to_owned());
                }
            }
            (day_first, _) => self.only[usize::from(day_first.is_none())] += 1,
        }
        self.looks_american |= date.looks_american;
        self.has_short_year |= date.short_year;
        if let Some(time) = date.time {
            self.has_time = true;
            self.looks_american |= time.twelve_hour;
            if let Some(offset) = time.offset_minutes {
                remember_two(&mut self.offsets, offset);
            }
        }
    }
}

fn remember_two<T: PartialEq>(seen: &mut Vec<T>, item: T) {
    if seen.len() < 2 && !seen.contains(&item) {
        seen.push(item);
    }
}
