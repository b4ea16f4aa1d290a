//! What one cell could be, before its column has a type.
//!
//! `1,234` and `01/02/2024` have two readings. A cell keeps both, and the column chooses.

mod date;
pub mod duration;
mod marked;
pub mod month;
mod number;
mod time;
pub mod unit;

use std::borrow::Cow;

pub use asktab_protocol::UNCALCULATED;
use unicode_normalization::UnicodeNormalization;

pub use self::date::{Date, as_birth, days_since_epoch};
pub use self::marked::Mark;
pub use self::number::{MAX_EXACT_DIGITS, Number};
pub use self::time::{MICROS_PER_DAY, Time};

#[derive(Debug, Clone, Copy)]
pub enum Cell {
    Empty,
    Marker(Marker),
    /// A failed formula or an infinity: a value was meant, but there is none.
    Error,
    Number(Number),
    Date(Date),
    Boolean(bool),
    Text,
}

/// A way to write "no value". All are blanks among numbers and dates, but among text some may
/// mean something.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    /// `N/A`, `NULL`.
    Certain,
    /// `NA`, which is also Namibia.
    Na,
    /// `-`, `?`.
    Sign,
    /// `none`, `unknown`.
    Word,
}

const LONGEST_KEYWORD: usize = 24;

impl Cell {
    #[inline]
    pub fn of(text: &str) -> Self {
        if text.is_empty() {
            Self::Empty
        } else if let Some(number) = Number::plain(text) {
            Self::Number(number)
        } else {
            Self::of_formatted(text)
        }
    }

    /// Also reads a number with a mark. Only below the header: `2026*` in one is a name.
    #[inline]
    pub fn of_data(text: &str) -> Self {
        match Self::of(text) {
            Self::Text => marked::value(text).unwrap_or(Self::Text),
            other => other,
        }
    }

    fn of_formatted(text: &str) -> Self {
        if let Some(date) = Date::iso(text) {
            return Self::Date(date);
        }
        if let Some(keyword) = Self::keyword(text) {
            return keyword;
        }
        if text.len() > 64 {
            return Self::Text;
        }
        if text.bytes().any(|byte| byte == 0xEF) {
            return Self::of_figures(&text.chars().map(narrow).collect::<String>());
        }
        Self::of_figures(text)
    }

    fn of_figures(text: &str) -> Self {
        if !text.bytes().any(|byte| byte.is_ascii_digit()) {
            return Number::accounting_zero(text).map_or(Self::Text, Self::Number);
        }
        let number = Number::formatted(text).map(Self::Number);
        number.or_else(|| Date::formatted(text).map(Self::Date)).unwrap_or(Self::Text)
    }

    /// Tells blanks from text only, which is all that a column known to be text needs.
    pub fn of_text(text: &str) -> Self {
        if text.is_empty() { Self::Empty } else { Self::keyword(text).unwrap_or(Self::Text) }
    }

    fn keyword(text: &str) -> Option<Self> {
        if text.len() > LONGEST_KEYWORD {
            return None;
        }
        Some(match text {
            "N/A" | "n/a" | "N/a" | "#N/A" | "NULL" | "null" | "(null)" | "\\N" | "NaN"
            | "<NA>" | "н/д" | "Н/Д" | "#Н/Д" => Self::Marker(Marker::Certain),
            "NA" => Self::Marker(Marker::Na),
            "?" | "-" | "--" | "–" | "—" => Self::Marker(Marker::Sign),
            "."
            | ":"
            | ": c"
            | ": z"
            | ".."
            | "..."
            | "…"
            | "(跳过)"
            | "(空)"
            | "na"
            | "n.a."
            | "N.A."
            | "nan"
            | "NaT"
            | "Null"
            | "nil"
            | "none"
            | "None"
            | "missing"
            | "Missing"
            | "unknown"
            | "Unknown"
            | "нет данных"
            | "Нет данных" => Self::Marker(Marker::Word),
            "#DIV/0!" | "#VALUE!" | "#REF!" | "#NAME?" | "#NUM!" | "#NULL!" | "#ERROR!"
            | "#ДЕЛ/0!" | "#ЗНАЧ!" | "#ССЫЛКА!" | "#ИМЯ?" | "#ЧИСЛО!" | "inf" | "-inf" | "Inf"
            | "-Inf" | "Infinity" | "-Infinity" | "∞" | UNCALCULATED => Self::Error,
            "true" | "True" | "TRUE" | "ИСТИНА" => Self::Boolean(true),
            "false" | "False" | "FALSE" | "ЛОЖЬ" => Self::Boolean(false),
            _ => return None,
        })
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text)
    }
}

/// Full-width digits and signs, as East Asian keyboards type them.
fn narrow(character: char) -> char {
    match character {
        '！'..='～' => char::from((u32::from(character) - 0xFEE0) as u8),
        _ => character,
    }
}

/// Spells alike what looks alike: accents composed, and no-break spaces as plain ones.
pub fn normalize(text: &str) -> Cow<'_, str> {
    // The first bytes of a no-break space, of the combining accents and of other scripts' marks.
    if text.is_ascii() || !text.bytes().any(|byte| matches!(byte, 0xC2 | 0xCC | 0xCD | 0xE0..=0xE3))
    {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.nfc().map(|c| if c == '\u{a0}' { ' ' } else { c }).collect())
}
