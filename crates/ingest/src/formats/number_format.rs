//! What a cell's number format says about its value: a percentage, money, or a code.

use crate::cell::unit;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum NumberFormat {
    #[default]
    Plain,
    Percent,
    Currency(&'static str),
    /// `00000` shows 501 as 00501, as for a postal code.
    Padded(usize),
}

impl NumberFormat {
    pub fn of(code: &str) -> Self {
        let positive = code.split(';').next().unwrap_or_default();
        let mut unquoted = positive.split('"').step_by(2);
        if unquoted.any(|piece| piece.replace("\\%", "").contains('%')) {
            return Self::Percent;
        }
        if positive.len() > 1 && positive.bytes().all(|byte| byte == b'0') {
            return Self::Padded(positive.len().min(32));
        }
        // In `[$₽-419]` the dollar only opens the bracket, and `_€` only leaves room for a sign.
        let mut pieces = positive.split('_');
        let first = pieces.next().into_iter().map(str::to_owned);
        let shown: String = first.chain(pieces.map(|it| it.chars().skip(1).collect())).collect();
        let shown = shown.replace("[$", " ").replace('\\', "");
        let words = shown.split(|c: char| "\"[]#?*,-() ".contains(c) || c.is_ascii_digit());
        words
            .filter_map(|word| unit::any(word.trim_start_matches('.')))
            .next()
            .map_or(Self::Plain, Self::Currency)
    }

    pub fn show(self, number: f64) -> String {
        match self {
            Self::Percent => format!("{}%", digits(number * 100.0)),
            Self::Currency(unit) => format!("{} {unit}", digits(number)),
            Self::Padded(width) if number >= 0.0 && number.fract() == 0.0 => {
                format!("{number:0width$}")
            }
            _ => digits(number),
        }
    }
}

/// A spreadsheet shows 15 digits of a fraction. The rest is dust from its formulas.
fn digits(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() < 1e21 {
        return number.to_string();
    }
    let rounded: f64 = format!("{number:.14e}").parse().unwrap_or(number);
    if (1e-9..1e21).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}
