//! Numbers as people write them, read with a decimal point and with a decimal comma.

use super::{Mark, unit};

/// Past this many digits a float no longer holds every whole number.
pub const MAX_EXACT_DIGITS: usize = 15;
const POWERS_OF_TEN: [f64; MAX_EXACT_DIGITS + 1] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
const SHORTEST_PHONE: usize = 10;
const MINUS_SIGNS: [char; 3] = ['-', '−', '–'];
const GROUP_SPACES: [char; 7] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\u{2007}', '\'', '’'];

/// At least one reading is there.
#[derive(Debug, Clone, Copy)]
pub struct Number {
    pub with_point: Option<Amount>,
    pub with_comma: Option<Amount>,
    pub unit: Option<&'static str>,
    /// Digits that a number would not keep: leading zeros, a phone's plus, or too many of them.
    pub is_code: bool,
    pub mark: Option<Mark>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Amount {
    pub value: f64,
    /// Written without a fraction, and exact as a float.
    pub is_whole: bool,
}

impl Number {
    pub fn reading(&self, decimal_comma: bool) -> Option<Amount> {
        if decimal_comma { self.with_comma } else { self.with_point }
    }

    /// One that a file holds as a number, and not as its digits.
    #[inline(always)]
    pub fn stored(value: f64, is_whole: bool) -> Self {
        let reading = Some(Amount { value, is_whole });
        Self { with_point: reading, with_comma: reading, unit: None, is_code: false, mark: None }
    }

    /// For a cell that the file holds as a number, whose point is no matter of locale.
    #[inline(always)]
    pub fn unambiguous(self) -> Self {
        Self { with_comma: self.with_point, ..self }
    }

    /// The fast path: digits with at most a minus and a point.
    #[inline(always)]
    pub fn plain(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
        let sign = if unsigned.len() < text.len() { -1.0 } else { 1.0 };
        let mut digits = 0u64;
        let mut point = None;
        for (at, &byte) in unsigned.iter().enumerate() {
            match byte {
                b'0'..=b'9' => digits = digits.wrapping_mul(10).wrapping_add((byte - b'0').into()),
                b'.' if point.is_none() && at > 0 => point = Some(at),
                _ => return None,
            }
        }
        let leading_zero = *unsigned.first()? == b'0';
        let is_short = unsigned.len() <= MAX_EXACT_DIGITS;
        let whole = Amount { value: sign * digits as f64, is_whole: true };
        let Some(point) = point else {
            let is_code = leading_zero && unsigned.len() > 1;
            let reading = Some(whole);
            let number =
                Self { with_point: reading, with_comma: reading, unit: None, is_code, mark: None };
            return is_short.then_some(number);
        };
        let decimals = unsigned.len() - point - 1;
        // Both operands are exact, so the quotient is rounded as a full parser would round it.
        let value =
            if is_short { whole.value / POWERS_OF_TEN[decimals] } else { text.parse().ok()? };
        value.is_finite().then_some(Self {
            with_point: Some(Amount { value, is_whole: false }),
            with_comma: (decimals == 3 && point <= 3 && !leading_zero).then_some(whole),
            unit: None,
            is_code: leading_zero && point > 1,
            mark: None,
        })
    }

    /// `$ -`, as a spreadsheet's accounting format shows zero.
    pub(super) fn accounting_zero(text: &str) -> Option<Self> {
        let currency = text.strip_suffix('-').or_else(|| text.strip_prefix('-'))?;
        let unit = Some(unit::currency(currency.trim())?);
        let zero = Some(Amount { value: 0.0, is_whole: true });
        Some(Self { with_point: zero, with_comma: zero, unit, is_code: false, mark: None })
    }

    pub(super) fn formatted(text: &str) -> Option<Self> {
        let first_digit = text.find(|c: char| c.is_ascii_digit())?;
        let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
        let before_mark = text[..first_digit].strip_suffix(['.', ',']);
        let start = match before_mark {
            Some(before) if !before.ends_with(char::is_alphabetic) => before.len(),
            _ => first_digit,
        };
        let figure = &text[start..end];
        let affixes = Affixes::parse(&text[..start], &text[end..])?;
        let read = |decimal, group| {
            let amount = read_figure(figure, decimal, group)?;
            Some(if affixes.negative { Amount { value: -amount.value, ..amount } } else { amount })
        };
        let (with_point, with_comma) = (read('.', ','), read(',', '.'));
        let is_digits = figure.bytes().all(|byte| byte.is_ascii_digit());
        let is_phone = text.starts_with('+')
            && figure.bytes().filter(u8::is_ascii_digit).count() >= SHORTEST_PHONE
            && !figure.contains(['.', ',']);
        let is_long = is_digits && figure.len() > MAX_EXACT_DIGITS;
        let is_code = affixes.unit.is_none() && (is_phone || is_long);
        with_point.or(with_comma)?;
        Some(Self { with_point, with_comma, unit: affixes.unit, is_code, mark: None })
    }
}

/// What stands around the digits.
struct Affixes {
    negative: bool,
    unit: Option<&'static str>,
}

impl Affixes {
    fn parse(before: &str, after: &str) -> Option<Self> {
        let is_sign = |c: char| MINUS_SIGNS.contains(&c) || matches!(c, '+' | '(' | ')');
        let mut signs = before.chars().chain(after.chars()).filter(|&c| is_sign(c));
        let negative = match (signs.next(), signs.next(), signs.next()) {
            (None, ..) => false,
            (Some('+'), None, _) if before.contains('+') => false,
            (Some('('), Some(')'), None) if before.contains('(') && after.contains(')') => true,
            (Some(sign), None, _) if MINUS_SIGNS.contains(&sign) => true,
            _ => return None,
        };
        let is_frame = |c: char| is_sign(c) || c.is_whitespace();
        // `USD001`, `EUR-5` and `3g` are more likely codes than amounts.
        let is_letters = |unit: &str| unit.bytes().all(|byte| byte.is_ascii_alphabetic());
        let unit = match (before.trim_matches(is_frame), after.trim_matches(is_frame)) {
            ("", "") => None,
            (code, "") if code.len() == 3 && is_letters(code) && !before.contains(' ') => {
                return None;
            }
            (prefix, "") => Some(unit::currency(prefix)?),
            ("", letter) if after.len() == 1 && is_letters(letter) => return None,
            ("", suffix) => Some(unit::any(suffix)?),
            _ => return None,
        };
        Some(Self { negative, unit })
    }
}

/// Reads unsigned digits with the given marks, if they are grouped as thousands are.
fn read_figure(figure: &str, decimal: char, group: char) -> Option<Amount> {
    let (mantissa, exponent) = figure.split_at(figure.find(['e', 'E']).unwrap_or(figure.len()));
    let (whole, fraction) = mantissa.split_once(decimal).unwrap_or((mantissa, ""));
    let is_group_mark = |c: char| c == group || GROUP_SPACES.contains(&c);
    if !fraction.bytes().all(|byte| byte.is_ascii_digit())
        || !is_grouped(whole, is_group_mark)
        || (!exponent.is_empty() && whole.contains(is_group_mark))
    {
        return None;
    }
    let mut buffer = [0; 80];
    let digits = whole.bytes().filter(u8::is_ascii_digit);
    let is_exact = digits.clone().count() <= MAX_EXACT_DIGITS;
    let plain = digits.chain([b'.']).chain(fraction.bytes()).chain(exponent.bytes());
    let length = buffer.iter_mut().zip(plain).map(|(slot, byte)| *slot = byte).count();
    let value: f64 = str::from_utf8(&buffer[..length]).ok()?.parse().ok()?;
    let is_whole = is_exact && whole.len() == figure.len();
    value.is_finite().then_some(Amount { value, is_whole })
}

/// Digits alone, in threes, or in the Indian way (`12,34,567`).
fn is_grouped(whole: &str, is_group_mark: impl Fn(char) -> bool) -> bool {
    let mut marks = whole.chars().filter(|c| !c.is_ascii_digit());
    let Some(mark) = marks.next() else { return true };
    if !is_group_mark(mark) || marks.any(|other| other != mark) || whole.starts_with('0') {
        return false;
    }
    let mut lengths = whole.split(mark).map(str::len);
    let (Some(first @ 1..=3), Some(3)) = (lengths.next(), lengths.next_back()) else {
        return false;
    };
    let may_be_indian = first <= 2 && mark == ',';
    lengths.clone().all(|length| length == 3) || (may_be_indian && lengths.all(|n| n == 2))
}
