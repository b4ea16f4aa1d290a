//! `to_char`, put together from a date's parts, since each server has format codes of its own and
//! may name months in another language.

use chrono::format::{Fixed, Item, Numeric, Pad, StrftimeItems};
use chrono::{Month, Weekday};
use datafusion::error::Result;

use super::Writer;
use super::casts::Kind;
use super::select::clause;

const DAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

impl Writer<'_> {
    pub(super) fn date_text(&self, date: &str, format: &str) -> Result<String> {
        let parts = StrftimeItems::new(format).map(|item| match item {
            Item::Literal(text) | Item::Space(text) => Ok(self.product.text(text)),
            Item::Numeric(field, pad) => self.date_digits(date, &field, pad),
            Item::Fixed(field) => self.date_words(date, &field),
            _ => self.lacks("this date format"),
        });
        let parts = clause(", ", parts.collect::<Result<Vec<_>>>()?, ", ");
        Ok(format!("CASE WHEN {date} IS NOT NULL THEN concat(''{parts}) END"))
    }

    fn date_digits(&self, date: &str, field: &Numeric, pad: Pad) -> Result<String> {
        let part = |name: &str| self.call(name, &[date]);
        let weeks_from = |first: Weekday| {
            let days_in = format!("({} + {}) % 7", part("dow")?, 7 - first.num_days_from_sunday());
            self.call("quotient", &[&format!("({} + 6 - {days_in})", part("doy")?), "7"])
        };
        let (number, width) = match field {
            Numeric::Year => (part("year")?, 4),
            Numeric::YearMod100 => (format!("{} % 100", part("year")?), 2),
            Numeric::IsoYear => (part("isoyear")?, 4),
            Numeric::Quarter => (part("quarter")?, 1),
            Numeric::Month => (part("month")?, 2),
            Numeric::Day => (part("day")?, 2),
            Numeric::IsoWeek => (part("week")?, 2),
            Numeric::WeekFromSun => (weeks_from(Weekday::Sun)?, 2),
            Numeric::WeekFromMon => (weeks_from(Weekday::Mon)?, 2),
            Numeric::NumDaysFromSun => (part("dow")?, 1),
            Numeric::WeekdayFromMon => (format!("({} + 6) % 7 + 1", part("dow")?), 1),
            Numeric::Ordinal => (part("doy")?, 3),
            Numeric::Hour => (part("hour")?, 2),
            Numeric::Hour12 => (format!("({} + 11) % 12 + 1", part("hour")?), 2),
            Numeric::Minute => (part("minute")?, 2),
            Numeric::Timestamp => {
                let seconds = format!("floor({})", self.date_part("epoch", date, Kind::Date)?);
                return self.convert(
                    &self.convert(&seconds, Kind::Float, Kind::Whole)?,
                    Kind::Whole,
                    Kind::Text,
                );
            }
            Numeric::Second => (part("second")?, 2),
            _ => return self.lacks("this date format"),
        };
        let digits = self.fill("CAST($0 AS @text)", &[number]);
        Ok(match pad {
            Pad::None => digits,
            Pad::Zero => format!("lpad({digits}, {width}, '0')"),
            Pad::Space => format!("lpad({digits}, {width}, ' ')"),
        })
    }

    fn date_words(&self, date: &str, field: &Fixed) -> Result<String> {
        let named = |part: &str, names: &mut dyn Iterator<Item = (u8, &str)>, is_short: bool| {
            let name = |(number, name): (u8, &str)| {
                format!("{number} THEN '{}'", if is_short { &name[..3] } else { name })
            };
            Ok(format!(
                "CASE {}{} END",
                self.call(part, &[date])?,
                clause(" WHEN ", names.map(name), " WHEN ")
            ))
        };
        let mut months = (1..=12).filter_map(|it| Some((it, Month::try_from(it).ok()?.name())));
        match field {
            Fixed::ShortMonthName | Fixed::LongMonthName => named("month", &mut months, *field == Fixed::ShortMonthName),
            Fixed::ShortWeekdayName | Fixed::LongWeekdayName => {
                named("dow", &mut (0..).zip(DAYS), *field == Fixed::ShortWeekdayName)
            }
            Fixed::UpperAmPm => Ok(format!("CASE WHEN {} < 12 THEN 'AM' ELSE 'PM' END", self.call("hour", &[date])?)),
            Fixed::Nanosecond => Ok(self.fill(
                "CASE WHEN $0 = 0 THEN '' ELSE concat('.', substr(lpad(CAST($0 AS @text), 6, '0'), 1, CASE WHEN $0 % 1000 = 0 THEN 3 ELSE 6 END)) END",
                &[self.call("fraction", &[date])?],
            )),
            _ => self.lacks("this date format"),
        }
    }
}
