//! Lengths of time: `26:30:00`, `7:30`, `1 h 30 min`.

/// Each unit in seconds, with its spellings.
#[rustfmt::skip]
const UNITS: [(f64, &[&str]); 3] = [
    (3600.0, &["h", "hr", "hrs", "hour", "hours", "ч", "час", "часа", "часов", "сағ", "сағат", "j", "jam", "小时", "时"]),
    (60.0, &["m", "min", "mins", "minute", "minutes", "м", "мин", "минут", "минуты", "mnt", "menit", "分", "分钟"]),
    (1.0, &["s", "sec", "secs", "second", "seconds", "с", "сек", "dtk", "detik", "秒"]),
];
/// Timetables run a few hours past midnight.
const LATEST_CLOCK_HOUR: f64 = 30.0;

#[derive(Debug, Clone, Copy)]
pub struct Duration {
    pub hours: f64,
    /// Whether it can be no time of day, and no other measure.
    pub is_certain: bool,
    /// `3:45`, which may also be minutes and seconds.
    pub is_short: bool,
}

impl Duration {
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        unsigned.starts_with(|c: char| c.is_ascii_digit()).then_some(())?;
        let found =
            if unsigned.contains(':') { Self::clock(unsigned) } else { Self::worded(unsigned) }?;
        Some(Self {
            hours: if unsigned.len() < text.len() { -found.hours } else { found.hours },
            ..found
        })
    }

    fn clock(text: &str) -> Option<Self> {
        let sixtieths =
            |part: &str| part.parse::<u8>().ok().filter(|it| part.len() == 2 && *it < 60);
        let mut parts = text.splitn(3, ':');
        let (hours, minutes) = (parts.next()?.parse::<u32>().ok()?, sixtieths(parts.next()?)?);
        let seconds = parts.next().map(sixtieths);
        let total = (f64::from(hours) * 60.0 + f64::from(minutes)) * 60.0
            + f64::from(seconds.unwrap_or(Some(0))?);
        let (hours, is_short) = (total / 3600.0, seconds.is_none());
        Some(Self { hours, is_certain: !is_short && hours > LATEST_CLOCK_HOUR, is_short })
    }

    fn worded(mut text: &str) -> Option<Self> {
        let (mut seconds, mut units, mut count) = (0.0, UNITS.iter(), 0);
        while !text.is_empty() {
            let (figure, rest) = text.split_at(text.find(char::is_alphabetic)?);
            let (word, rest) =
                rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
            let (length, _) = units.find(|(_, spellings)| spellings.contains(&word))?;
            seconds += length * figure.trim().replace(',', ".").parse::<f64>().ok()?;
            (text, count) = (rest.trim_start_matches([' ', '.', ',']), count + 1);
        }
        Some(Self { hours: seconds / 3600.0, is_certain: count > 1, is_short: false })
    }
}

pub fn is_unit(unit: &str) -> bool {
    !matches!(unit, "m" | "м") && UNITS.iter().any(|(_, spellings)| spellings.contains(&unit))
}
