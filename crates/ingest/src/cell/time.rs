//! Times of day, with or without an offset from UTC.

const MICROS_PER_SECOND: i64 = 1_000_000;
pub const MICROS_PER_DAY: i64 = 86_400 * MICROS_PER_SECOND;

/// Hours from UTC. A column in one zone keeps its clock, so it does no harm that CST is also China's.
const ZONES: [(&[&str], i16); 17] = [
    (&["HST"], -10),
    (&["AKST"], -9),
    (&["PST", "PT", "AKDT"], -8),
    (&["MST", "MT", "PDT"], -7),
    (&["CST", "CT", "MDT"], -6),
    (&["EST", "ET", "CDT"], -5),
    (&["EDT"], -4),
    (&["WET"], 0),
    (&["CET", "BST", "WEST"], 1),
    (&["CEST", "EET"], 2),
    (&["EEST", "MSK", "МСК", "мск"], 3),
    (&["ALMT", "AQTT"], 5),
    (&["WIB", "ICT"], 7),
    (&["WITA", "SGT", "HKT", "MYT", "AWST"], 8),
    (&["WIT", "JST", "KST"], 9),
    (&["AEST"], 10),
    (&["AEDT"], 11),
];

#[derive(Debug, Clone, Copy)]
pub struct Time {
    /// Since midnight, as the clock showed it.
    pub micros: i64,
    pub offset_minutes: Option<i16>,
    /// Whether it was written with AM or PM.
    pub twelve_hour: bool,
}

impl Time {
    /// Reads `9:05`, `09:05:30.25`, `9:05 PM` or `09:05:30+05:00`.
    pub fn parse(text: &str) -> Option<Self> {
        Self::plain(text).or_else(|| Self::in_any_form(text))
    }

    /// `09:05:30`, or as Indonesian has it, `09.05.30`.
    fn plain(text: &str) -> Option<Self> {
        let ([h, hh, b':', m, mm, b':', s, ss] | [h, hh, b'.', m, mm, b'.', s, ss]) =
            *text.as_bytes()
        else {
            return None;
        };
        let below = |limit: i64, digits: [u8; 2]| {
            let [tens, ones] = digits.map(|digit| i64::from(digit.wrapping_sub(b'0')));
            Some(10 * tens + ones).filter(|number| ones < 10 && *number < limit)
        };
        let seconds = (below(24, [h, hh])? * 60 + below(60, [m, mm])?) * 60 + below(60, [s, ss])?;
        Some(Self { micros: seconds * MICROS_PER_SECOND, offset_minutes: None, twelve_hour: false })
    }

    fn in_any_form(text: &str) -> Option<Self> {
        let mut rest = text;
        let mut hour = take_number(&mut rest)?;
        rest = rest.strip_prefix(':').filter(|minutes| count_digits(minutes) == 2)?;
        let minute = take_number(&mut rest)?;
        let (mut second, mut fraction) = (0, 0);
        if let Some(seconds) = rest.strip_prefix(':') {
            rest = seconds;
            second = take_number(&mut rest)?;
            if let Some(decimals) = rest.strip_prefix(['.', ',']) {
                let digits;
                (digits, rest) = decimals.split_at(count_digits(decimals));
                let padded = digits.bytes().chain(std::iter::repeat(b'0')).take(6);
                fraction = padded.fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
            }
        }
        rest = rest.trim_start();
        let afternoon = take_half_of_day(&mut rest);
        if let Some(afternoon) = afternoon {
            hour = (hour <= 12).then_some(hour % 12 + if afternoon { 12 } else { 0 })?;
        }
        let offset_minutes = if rest.is_empty() { None } else { Some(offset(rest)?) };
        (hour < 24 && minute < 60 && second < 60).then_some(Self {
            micros: ((hour * 60 + minute) * 60 + second) * MICROS_PER_SECOND + fraction,
            offset_minutes,
            twelve_hour: afternoon.is_some(),
        })
    }

    pub fn micros_in_utc(self) -> i64 {
        self.micros - i64::from(self.offset_minutes.unwrap_or(0)) * 60 * MICROS_PER_SECOND
    }
}

/// True for PM.
fn take_half_of_day(rest: &mut &str) -> Option<bool> {
    let (half, after) = rest.split_at_checked(2)?;
    let index = ["am", "pm"].iter().position(|name| half.eq_ignore_ascii_case(name))?;
    *rest = after.trim_start();
    Some(index == 1)
}

fn offset(text: &str) -> Option<i16> {
    if text == "IST" {
        return Some(330);
    }
    if let Some((_, hours)) = ZONES.iter().find(|(names, _)| names.contains(&text)) {
        return Some(hours * 60);
    }
    let signed =
        ["Z", "UTC", "GMT"].iter().find_map(|zero| text.strip_prefix(zero)).unwrap_or(text);
    if signed.is_empty() {
        return Some(0);
    }
    let mut rest = signed.strip_prefix(['+', '-'])?;
    let hours = take_number(&mut rest)?;
    rest = rest.strip_prefix(':').unwrap_or(rest);
    let minutes = if rest.is_empty() { 0 } else { take_number(&mut rest)? };
    let sign = if signed.starts_with('-') { -1 } else { 1 };
    (rest.is_empty() && hours <= 14 && minutes < 60).then(|| sign * (hours * 60 + minutes) as i16)
}

/// Takes one or two digits.
fn take_number(rest: &mut &str) -> Option<i64> {
    let (digits, after) = rest.split_at(count_digits(rest).min(2));
    *rest = after;
    digits.parse().ok()
}

fn count_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

#[test]
fn a_time_of_eight_letters_is_read_as_a_clock_shows_it() {
    let seconds = |text| Time::parse(text).map(|time| time.micros / MICROS_PER_SECOND);
    assert_eq!(["00:00:00", "09:05:30", "23:59:59"].map(seconds), [0, 32_730, 86_399].map(Some));
    for text in ["24:00:00", "12:60:00", "12:00:60", "0::00:00", "/1:00:00", "12:00:0x"] {
        assert_eq!(seconds(text), None, "{text}");
    }
}
