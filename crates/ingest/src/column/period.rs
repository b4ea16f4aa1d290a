//! The year of dates that are written without one, from the titles above the table.

use chrono::{Datelike, NaiveDate};

use crate::cell::month::month_in;
use crate::cell::{Cell, Date};

/// Up to twelve months that end in `year`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Period {
    pub year: u16,
    /// Later months are of the year before.
    last_month: u8,
}

impl Period {
    /// By the first title with two dates, else with a month or a date, else with a year.
    pub fn of(titles: &[String], month_first: bool) -> Option<Self> {
        let days = |title: &String| {
            let words = title.split(|c: char| c.is_whitespace() || ":：~—–,;()[]至".contains(c));
            let day = |word| {
                let Cell::Date(date) = Cell::of(word) else { return None };
                NaiveDate::from_epoch_days(
                    date.reading(month_first).or(date.reading(!month_first))?,
                )
            };
            Vec::from_iter(words.filter_map(day))
        };
        let span = |title| {
            let [first, last] = days(title)[..] else { return None };
            Some((last.year(), if first.year() == last.year() { 12 } else { last.month() }))
        };
        // A statement may reach a little past the month that names it.
        let month = |title| match days(title).last() {
            Some(day) => Some((day.year(), day.month() + 1)),
            None => month_in(title).and_then(|it| Some((it.year?, it.month + 1))),
        };
        let year = |title: &String| {
            let numbers = title.split(|c: char| !c.is_ascii_digit()).filter(|it| it.len() == 4);
            let years = Vec::from_iter(
                numbers.filter_map(|it| it.parse().ok()).filter(|it| (1990..2100).contains(it)),
            );
            years.first().filter(|first| years.iter().all(|it| it == *first)).map(|it| (*it, 12))
        };
        let found = titles.iter().find_map(span).or_else(|| titles.iter().find_map(month));
        let (year, last_month) = found.or_else(|| titles.iter().find_map(year))?;
        Some(Self { year: year.try_into().ok()?, last_month: last_month as u8 })
    }

    pub fn date(self, text: &str, month_first: bool) -> Option<Date> {
        let day =
            NaiveDate::from_epoch_days(Date::in_year(text, LEAP_YEAR)?.reading(month_first)?)?;
        Date::in_year(text, self.year - u16::from(day.month() > self.last_month.into()))
    }
}

/// Any day of any month is in it.
pub const LEAP_YEAR: u16 = 2000;
