//! Figures and cells as each language writes them.

use asktab_protocol::{ColumnType, Language, Value};

struct Conventions {
    thousands: char,
    decimal: char,
    /// What parts a date that starts with its day. Without one, dates stay in ISO order.
    day_first: Option<char>,
    yes: &'static str,
    no: &'static str,
}

fn conventions(language: Language) -> Conventions {
    let (thousands, decimal, day_first, yes, no) = match language {
        Language::English => (',', '.', None, "yes", "no"),
        Language::Russian => ('\u{a0}', ',', Some('.'), "да", "нет"),
        Language::Kazakh => ('\u{a0}', ',', Some('.'), "иә", "жоқ"),
        Language::Indonesian => ('.', ',', Some('/'), "ya", "tidak"),
        Language::Chinese => (',', '.', None, "是", "否"),
    };
    Conventions { thousands, decimal, day_first, yes, no }
}

/// Grouped by thousands, with two decimals at most; below one, with three significant digits.
pub fn format_number(number: f64, language: Language) -> String {
    let size = number.abs();
    if !number.is_finite() {
        return number.to_string();
    }
    if size == 0.0 {
        return "0".to_owned();
    }
    if !(1e-9..1e21).contains(&size) {
        return localize(&format!("{number:.2e}"), language);
    }
    let decimals = if size < 1.0 { (2.0 - size.log10().floor()) as usize } else { 2 };
    localize(format!("{number:.decimals$}").trim_end_matches('0').trim_end_matches('.'), language)
}

/// A cell for reading. A blank is empty.
pub fn format_value(value: &Value, kind: ColumnType, language: Language) -> String {
    let conventions = conventions(language);
    match value {
        Value::Null => String::new(),
        Value::Bool(true) => conventions.yes.to_owned(),
        Value::Bool(false) => conventions.no.to_owned(),
        // Not through a float, which would lose digits past 2^53.
        Value::Int(number) => localize(&number.to_string(), language),
        Value::Float(number) => format_number(*number, language),
        Value::Text(text) if kind.is_temporal() => format_moment(text, &conventions),
        Value::Text(text) => text.clone(),
    }
}

fn localize(plain: &str, language: Language) -> String {
    let conventions = conventions(language);
    let (sign, digits) = plain.split_at(usize::from(plain.starts_with('-')));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut text = sign.to_owned();
    for (at, digit) in whole.char_indices() {
        if at > 0 && (whole.len() - at).is_multiple_of(3) {
            text.push(conventions.thousands);
        }
        text.push(digit);
    }
    if !fraction.is_empty() {
        text.push(conventions.decimal);
        text.push_str(fraction);
    }
    text
}

fn format_moment(iso: &str, conventions: &Conventions) -> String {
    let (date, time) = iso.split_once(['T', ' ']).unwrap_or((iso, ""));
    let date = match date.split('-').collect::<Vec<_>>()[..] {
        [year, month, day] if let Some(mark) = conventions.day_first => {
            format!("{day}{mark}{month}{mark}{year}")
        }
        _ => date.to_owned(),
    };
    if time.is_empty() { date } else { format!("{date} {time}") }
}
