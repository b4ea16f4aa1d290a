//! Dates as people write them, read day first and month first.

use chrono::{Datelike, Months, NaiveDate};

use super::month;
use super::time::{MICROS_PER_DAY, Time};

/// Two-digit years from this one on belong to the 1900s.
const CENTURY_PIVOT: u32 = 50;
/// A birth in this year or later would be in the future.
const FIRST_FUTURE_BIRTH: i32 = 2030;

/// Readings are days since 1970. At least one is there, and they are equal where order is no issue.
#[derive(Debug, Clone, Copy)]
pub struct Date {
    pub day_first: Option<i32>,
    pub month_first: Option<i32>,
    pub time: Option<Time>,
    pub short_year: bool,
    /// Whether it has slashes and no leading zero, as American spreadsheets write dates.
    pub looks_american: bool,
}

/// A run of digits.
#[derive(Clone, Copy, Default)]
struct Part {
    value: u32,
    digits: usize,
}

impl Date {
    pub fn reading(&self, month_first: bool) -> Option<i32> {
        if month_first { self.month_first } else { self.day_first }
    }

    /// One that a file holds as microseconds since 1970.
    #[inline(always)]
    pub fn stored(micros: i64, has_time: bool) -> Self {
        let (days, micros) = (micros.div_euclid(MICROS_PER_DAY), micros.rem_euclid(MICROS_PER_DAY));
        let time = has_time.then_some(Time { micros, offset_minutes: None, twelve_hour: false });
        Self { time, ..Self::certain(days as i32, false) }
    }

    /// The fast path: `2024-01-31`, and a time after it.
    #[inline]
    pub(super) fn iso(text: &str) -> Option<Self> {
        let (date, rest) = text.split_at_checked(10)?;
        let [_, _, _, _, b'-', _, _, b'-', _, _] = date.as_bytes() else { return None };
        let part = |range| Some(Part::of(date.get(range)?)?.value);
        let days = days_since_epoch(part(0..4)?, part(5..7)?, part(8..10)?)?;
        let time = match rest {
            "" => None,
            _ => Some(Time::parse(rest.strip_prefix(['T', ' '])?)?),
        };
        Some(Self { time, ..Self::certain(days, false) })
    }

    pub(super) fn formatted(text: &str) -> Option<Self> {
        let Some(colon) = text.find(':') else { return Self::without_time(text) };
        let date = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
        let time = Time::parse(&text[date.len()..])?;
        let date = Self::without_time(date.trim_end_matches([' ', ',', 'T']))?;
        Some(Self { time: Some(time), ..date })
    }

    /// `02/20`, `20 Feb` or `2月20日`, in a given year.
    pub fn in_year(text: &str, year: u16) -> Option<Self> {
        let text = text.trim_start_matches(['\'', '`']);
        let whole = if text.contains('月') {
            format!("{year}年{text}")
        } else if text.starts_with(char::is_alphabetic) && text.contains('-') {
            // `Jan-26` is a month.
            return None;
        } else if text.contains(char::is_alphabetic) {
            format!("{text} {year}")
        } else {
            let (day, time) = text.split_at(text.find(' ').unwrap_or(text.len()));
            format!("{day}{}{year}{time}", day.chars().find(|c| matches!(c, '/' | '-'))?)
        };
        Self::formatted(&whole)
    }

    fn certain(days: i32, short_year: bool) -> Self {
        let reading = Some(days);
        Self {
            day_first: reading,
            month_first: reading,
            time: None,
            short_year,
            looks_american: false,
        }
    }

    fn without_time(text: &str) -> Option<Self> {
        if text.chars().any(char::is_alphabetic) { Self::worded(text) } else { Self::numeric(text) }
    }

    fn numeric(text: &str) -> Option<Self> {
        let mark = text.chars().find(|c| matches!(c, '/' | '.' | '-'))?;
        let mut parts = text.split(mark).map(Part::of);
        let (first, second, last) = (parts.next()??, parts.next()??, parts.next()??);
        if parts.next().is_some() || second.digits > 2 {
            return None;
        }
        if first.digits == 4 && last.digits <= 2 {
            let days = days_since_epoch(first.year()?, second.value, last.value)?;
            return Some(Self::certain(days, false));
        }
        let short_year = last.digits == 2;
        // `1.2.10` is a version, and `3-2-10` a score.
        let is_padded = first.digits == 2 && second.digits == 2;
        if first.digits > 2 || (short_year && mark != '/' && !is_padded) {
            return None;
        }
        let day_first = days_since_epoch(last.year()?, second.value, first.value);
        let month_first = days_since_epoch(last.year()?, first.value, second.value);
        day_first.or(month_first)?;
        Some(Self {
            day_first,
            month_first,
            time: None,
            short_year,
            looks_american: mark == '/' && !is_padded,
        })
    }

    /// `5 Mar 2026`, `March 5th, 2026`, `5 марта 2026 г.`, `2026年3月5日`.
    fn worded(text: &str) -> Option<Self> {
        let mut numbers = [Part::default(); 3];
        let mut count = 0;
        let mut named_month = None;
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let length_of =
                |is_inside: fn(char) -> bool| rest.find(|c| !is_inside(c)).unwrap_or(rest.len());
            let length = if first.is_ascii_digit() {
                let length = length_of(|c| c.is_ascii_digit());
                *numbers.get_mut(count)? = Part::of(&rest[..length])?;
                count += 1;
                length
            } else if first.is_alphabetic() {
                let length = length_of(char::is_alphabetic);
                let word = rest[..length].to_lowercase();
                match month::number(&word) {
                    Some(month) if named_month.is_none() => named_month = Some(month),
                    _ if month::is_filler(&word) => {}
                    _ => return None,
                }
                length
            } else if first.is_whitespace() || matches!(first, ',' | '.' | '-' | '/') {
                first.len_utf8()
            } else {
                return None;
            };
            rest = &rest[length..];
        }
        let (year, month, day) = match (named_month, &numbers[..count]) {
            (Some(month), &[year, day]) if year.digits == 4 => (year, month, day),
            (Some(month), &[day, year]) => (year, month, day),
            (None, &[year, month, day]) if text.contains('年') => (year, month.value, day),
            (None, _) => return Self::numeric(text.strip_suffix("г.")?.trim_end()),
            _ => return None,
        };
        Some(Self::certain(days_since_epoch(year.year()?, month, day.value)?, year.digits == 2))
    }
}

impl Part {
    fn of(text: &str) -> Option<Self> {
        let is_part = (1..=4).contains(&text.len()) && text.bytes().all(|b| b.is_ascii_digit());
        is_part.then(|| Self {
            value: text.bytes().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0')),
            digits: text.len(),
        })
    }

    fn year(self) -> Option<u32> {
        match self.digits {
            2 => Some(self.value + if self.value < CENTURY_PIVOT { 2000 } else { 1900 }),
            4 if self.value >= 1000 => Some(self.value),
            _ => None,
        }
    }
}

/// The day of a birth whose year had two digits.
pub fn as_birth(days: i32) -> Option<i32> {
    let date = NaiveDate::from_epoch_days(days)?;
    let back = if date.year() >= FIRST_FUTURE_BIRTH { 1200 } else { 0 };
    Some(date.checked_sub_months(Months::new(back))?.to_epoch_days())
}

pub fn days_since_epoch(year: u32, month: u32, day: u32) -> Option<i32> {
    Some(NaiveDate::from_ymd_opt(year.try_into().ok()?, month, day)?.to_epoch_days())
}
