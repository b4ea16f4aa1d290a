//! A column's format where the person has chosen its type.

use asktab_protocol::TypeChoice;

use super::dates::{dates_in, yearless_in};
use super::evidence::Evidence;
use super::format::{Choice, Format, Source, numbers_in};

pub fn apply(chosen: TypeChoice, header: &str, evidence: &Evidence, source: &Source) -> Choice {
    let Evidence { numbers, dates, .. } = evidence;
    let number = |decimal_comma: bool| {
        // Past 2^53 a float skips whole numbers, and an integer would overflow.
        let is_exact = numbers.range.is_none_or(|(low, high)| low.abs().max(high.abs()) < 9e15);
        let whole = is_exact && !numbers.has_fraction[usize::from(decimal_comma)];
        numbers_in(numbers, decimal_comma, whole)
    };
    let date = |month_first| {
        yearless_in(evidence, source, month_first)
            .unwrap_or_else(|| dates_in(header, dates, month_first))
    };
    let serial = |from_1904| {
        let decimal_comma = numbers.only[1] > numbers.only[0];
        Format::SerialDate {
            decimal_comma,
            with_time: numbers.has_fraction[usize::from(decimal_comma)],
            from_1904,
        }
    };
    Choice::plain(match chosen {
        TypeChoice::Text => Format::Text { keeps_na: true, keeps_signs: true },
        TypeChoice::DecimalPoint => number(false),
        TypeChoice::DecimalComma => number(true),
        TypeChoice::DayFirst => date(false),
        TypeChoice::MonthFirst => date(true),
        TypeChoice::Serial1900 => serial(false),
        TypeChoice::Serial1904 => serial(true),
    })
}
