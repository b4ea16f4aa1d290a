//! Chooses how a column of dates is read.

use asktab_protocol::TypeChoice;

use super::evidence::{Dates, Evidence};
use super::format::{Choice, Format, Locale, Source};
use super::hint;
use super::period::Period;
use crate::notes::quote;

pub fn dates_in(header: &str, dates: &Dates, month_first: bool) -> Format {
    Format::Date {
        month_first,
        with_time: dates.has_time,
        to_utc: dates.has_several_zones(),
        is_birth: dates.has_short_year && hint::names_a_birth(header),
        period: None,
    }
}

/// For a column of nothing but days and months, under a title with the year.
pub fn yearless_in(evidence: &Evidence, source: &Source, month_first: bool) -> Option<Format> {
    let is_yearless = evidence.values() == 0
        && evidence.texts.count > 0
        && evidence.forms.has_non_date != [true; 2];
    let period = Some(is_yearless.then(|| Period::of(&source.titles, month_first))??);
    Some(Format::Date {
        month_first,
        with_time: evidence.forms.has_time,
        to_utc: false,
        is_birth: false,
        period,
    })
}

fn order_remark(example: &str, month_first: bool) -> (String, TypeChoice) {
    let remark = format!(
        "has dates such as {} that can be read two ways. They were read {} first.",
        quote(example),
        if month_first { "month" } else { "day" }
    );
    (remark, if month_first { TypeChoice::DayFirst } else { TypeChoice::MonthFirst })
}

pub fn choose_yearless(
    header: &str,
    evidence: &Evidence,
    locale: &Locale,
    source: &Source,
) -> Option<Choice> {
    let (ambiguous, [not_day_first, not_month_first]) =
        (&evidence.forms.ambiguous_date, evidence.forms.has_non_date);
    let is_chinese = header.chars().any(|letter| letter >= '\u{2e80}');
    let month_first =
        not_day_first || (!not_month_first && locale.month_first.unwrap_or(is_chinese));
    let format =
        yearless_in(evidence, source, month_first).filter(|_| hint::names_a_date(header))?;
    let doubt = ambiguous.as_ref().filter(|_| not_day_first == not_month_first);
    let (remark, alternative) = doubt.map(|example| order_remark(example, month_first)).unzip();
    let dated =
        "has dates with no year, which was taken from the lines above the table.".to_owned();
    Some(Choice { format, remarks: [dated].into_iter().chain(remark).collect(), alternative })
}

pub fn choose_date(header: &str, dates: &Dates, locale: &Locale) -> Choice {
    let mut remarks = Vec::new();
    let [day_only, month_only] = dates.only;
    let mut month_first = month_only > day_only;
    let mut alternative = None;
    if let Some(example) = dates.ambiguous.as_ref().filter(|_| day_only == month_only) {
        let guess = dates.looks_american && !locale.suggests_decimal_comma;
        month_first = locale.month_first.unwrap_or(guess);
        let (remark, other) = order_remark(example, month_first);
        remarks.push(remark);
        alternative = Some(other);
    }
    let format = dates_in(header, dates, month_first);
    if matches!(format, Format::Date { is_birth: true, .. }) {
        remarks.push("has dates that end in two digits, read as years from 1930 to 2029.".into());
    } else if dates.has_short_year {
        remarks.push("has dates that end in two digits, read as years from 1950 to 2049.".into());
    }
    match dates.offsets[..] {
        [] | [0] => {}
        [_] => remarks.push("has times with one offset from UTC, kept as local times.".into()),
        _ if !dates.has_several_zones() => {
            remarks.push("has times in winter and summer time, kept as local times.".into())
        }
        _ => remarks.push("has times with different offsets, which were converted to UTC.".into()),
    }
    Choice { format, remarks, alternative }
}
