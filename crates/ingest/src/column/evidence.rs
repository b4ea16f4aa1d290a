//! What a column's cells have been so far, in counts. It does not depend on any chosen format.

use super::period::LEAP_YEAR;
use crate::cell::duration::{self, Duration};
use crate::cell::{Cell, Date, Mark, Marker, Number, UNCALCULATED, unit};
use crate::notes::Examples;

/// With this many words, and more words than values, a column is text whatever follows.
const SETTLING_TEXTS: u64 = 10_000;
const LONGEST_CODE: usize = 5;

#[derive(Debug, Clone, Default)]
pub struct Evidence {
    pub filled: u64,
    pub texts: Examples,
    pub booleans: u64,
    /// Formulas with no saved result.
    pub uncalculated: u64,
    pub numbers: Numbers,
    pub dates: Dates,
    /// The first text like `103A`, which would make the numbers beside it codes too.
    pub alphanumeric_code: Option<String>,
    /// Whether some text is other than a few capitals, so that `NA` would not belong with it.
    pub has_long_text: bool,
    /// Whether some cell is `+`, so that `-` is its opposite.
    pub has_plus: bool,
    pub forms: Forms,
}

/// What all of the texts could be instead. A text that repeats is seen once, so nothing is counted.
#[derive(Debug, Clone, Default)]
pub struct Forms {
    pub has_digits: bool,
    pub has_non_duration: bool,
    pub has_certain_duration: bool,
    pub has_short_duration: bool,
    /// Whether some text is no day and month, and no month and day.
    pub has_non_date: [bool; 2],
    pub has_time: bool,
    /// The first that is both, and gives two dates.
    pub ambiguous_date: Option<String>,
}

/// The numbers with one kind of mark.
#[derive(Debug, Clone, Default)]
pub struct Marked {
    pub cells: Examples,
    sum: f64,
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
    /// Whether some ambiguous cell does not end in two zeros.
    pub has_unround: bool,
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
    /// Whether some unit is no currency, and whether some is no length of time.
    pub has_non_currency: bool,
    pub has_non_duration: bool,
    marked: [Marked; 5],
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
    /// The first three different ones.
    pub offsets: Vec<i16>,
}

impl Evidence {
    /// Classifies a cell and counts it.
    #[inline]
    pub fn observe(&mut self, text: &str, line: u64, is_number: bool) -> Cell {
        let is_settled = self.is_settled();
        let mut cell = if is_settled { Cell::of_text(text) } else { Cell::of_data(text) };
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
            Cell::Error => self.uncalculated += u64::from(text == UNCALCULATED),
            Cell::Marker(_) => {}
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

    /// Counts a number or a date that the file holds as one, and so cannot be read two ways.
    #[inline(always)]
    pub fn observe_stored(&mut self, cell: &Cell, line: u64) {
        match cell {
            Cell::Number(number) => self.numbers.add(number, "", line),
            Cell::Date(date) => self.dates.add(date, ""),
            _ => return,
        }
        self.filled += 1;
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
        self.forms.add(text, is_settled);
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

impl Forms {
    #[inline]
    fn add(&mut self, text: &str, is_settled: bool) {
        self.has_digits =
            self.has_digits || is_settled || text.bytes().any(|it| it.is_ascii_digit());
        if !self.has_non_duration {
            let duration = Duration::parse(text);
            self.has_non_duration = duration.is_none();
            self.has_certain_duration |= duration.is_some_and(|it| it.is_certain);
            self.has_short_duration |= duration.is_some_and(|it| it.is_short);
        }
        if self.has_non_date != [true; 2] {
            let date = Date::in_year(text, LEAP_YEAR);
            let readings = [false, true].map(|month_first| date?.reading(month_first));
            self.has_non_date = [0, 1].map(|at| self.has_non_date[at] || readings[at].is_none());
            self.has_time |= date.is_some_and(|it| it.time.is_some());
            if readings[0] != readings[1] {
                self.ambiguous_date.get_or_insert_with(|| text.to_owned());
            }
        }
    }
}

impl Numbers {
    pub fn marked(&self, mark: Mark) -> &Examples {
        &self.marked[mark as usize].cells
    }

    /// The side of an account that counts as negative, where a column has amounts of two kinds.
    /// Beside unmarked charges, that is a credit.
    pub fn negative_side(&self) -> Option<Mark> {
        let [credit, debit] = [Mark::Credit, Mark::Debit].map(|it| &self.marked[it as usize]);
        let sum = self.sums[usize::from(self.only[1] > self.only[0])];
        let has_unmarked = (sum - credit.sum - debit.sum).abs() > 1e-9 * sum.abs()
            && credit.cells.count + debit.cells.count < self.count;
        match (credit.cells.count > 0, debit.cells.count > 0) {
            (true, true) => Some(Mark::Debit),
            (false, true) => has_unmarked.then_some(Mark::Debit),
            (true, false) => has_unmarked.then_some(Mark::Credit),
            (false, false) => None,
        }
    }

    #[inline(always)]
    fn add(&mut self, number: &Number, text: &str, line: u64) {
        self.count += 1;
        match (number.with_point, number.with_comma) {
            (Some(point), Some(comma)) if point.value == comma.value => {
                self.has_unmarked |= point.value != 0.0;
            }
            (Some(_), Some(_)) => {
                self.has_final_zero |= text.ends_with('0');
                self.has_unround |= !text.ends_with("00");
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
            if !self.units.contains(&unit) {
                self.has_non_currency |= unit::currency(unit).is_none();
                self.has_non_duration |= !duration::is_unit(unit);
                remember(&mut self.units, unit, 2);
            }
        }
        if let Some(mark) = number.mark {
            let marked = &mut self.marked[mark as usize];
            marked.cells.add_cell(line, text);
            marked.sum += number.with_point.or(number.with_comma).map_or(0.0, |it| it.value);
        }
    }
}

impl Dates {
    /// Two offsets an hour apart are one zone's winter and summer.
    pub fn has_several_zones(&self) -> bool {
        match self.offsets[..] {
            [] | [_] => false,
            [one, other] => one.abs_diff(other) != 60,
            _ => true,
        }
    }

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
                remember(&mut self.offsets, offset, 3);
            }
        }
    }
}

fn remember<T: PartialEq>(seen: &mut Vec<T>, item: T, most: usize) {
    if seen.len() < most && !seen.contains(&item) {
        seen.push(item);
    }
}
