//! Calendar arithmetic. Periods are half-open, so neighbours never count a row twice.

use chrono::{Datelike, Days, Months, NaiveDate, TimeDelta};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grain {
    /// The hour of the day, over all days.
    Hour,
    /// The day of the week, over all weeks.
    Weekday,
    Day,
    /// From Monday.
    Week,
    Month,
    Quarter,
    Year,
}

/// A missing end is open.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Period {
    pub start: Option<NaiveDate>,
    /// The first day after the period.
    pub end: Option<NaiveDate>,
}

impl Grain {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hour => "hour",
            Self::Weekday => "weekday",
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
            Self::Quarter => "quarter",
            Self::Year => "year",
        }
    }

    pub fn is_calendar(self) -> bool {
        !matches!(self, Self::Hour | Self::Weekday)
    }

    /// The first day of the bucket that holds `date`.
    pub fn floor(self, date: NaiveDate) -> Option<NaiveDate> {
        let month = match self {
            Self::Hour | Self::Weekday => return None,
            Self::Day => return Some(date),
            Self::Week => {
                return date
                    .checked_sub_days(Days::new(date.weekday().num_days_from_monday().into()));
            }
            Self::Month => date.month(),
            Self::Quarter => date.month0() / 3 * 3 + 1,
            Self::Year => 1,
        };
        NaiveDate::from_ymd_opt(date.year(), month, 1)
    }

    pub fn shift(self, date: NaiveDate, steps: i32) -> Option<NaiveDate> {
        let months = match self {
            Self::Hour | Self::Weekday => return None,
            Self::Day => return date.checked_add_signed(TimeDelta::days(steps.into())),
            Self::Week => return date.checked_add_signed(TimeDelta::weeks(steps.into())),
            Self::Month => steps,
            Self::Quarter => steps.checked_mul(3)?,
            Self::Year => steps.checked_mul(12)?,
        };
        let size = Months::new(months.unsigned_abs());
        if months < 0 { date.checked_sub_months(size) } else { date.checked_add_months(size) }
    }
}

impl Period {
    pub fn new(start: NaiveDate, end: NaiveDate) -> Self {
        Self { start: Some(start), end: Some(end) }
    }

    /// The bucket that is `steps` away from the one that holds `date`.
    pub fn bucket(grain: Grain, date: NaiveDate, steps: i32) -> Option<Self> {
        let start = grain.shift(grain.floor(date)?, steps)?;
        Some(Self::new(start, grain.shift(start, 1)?))
    }

    /// So many days, weeks or months that end with `today`.
    pub fn trailing(grain: Grain, count: i32, today: NaiveDate) -> Option<Self> {
        let end = today.succ_opt()?;
        Some(Self::new(grain.shift(end, -count)?, end))
    }

    /// Reads `2026`, `2026-Q1`, `2026-03`, `2026-03-05`, or two of those with `..` between.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some((first, last)) = text.split_once("..") {
            let (first, last) = (Self::parse(first)?, Self::parse(last)?);
            return (first.start < last.end).then_some(Self { start: first.start, end: last.end });
        }
        let parts: Vec<&str> = text.trim().split(['-', 'T', ' ']).take(3).collect();
        let number = |at: usize| {
            parts.get(at).map_or(Some(1), |it| it.trim_start_matches('Q').parse::<u32>().ok())
        };
        let (grain, month) = match parts[..] {
            [_] => (Grain::Year, 1),
            [_, quarter] if quarter.starts_with('Q') => {
                (Grain::Quarter, number(1)?.checked_mul(3)?)
            }
            [_, _] => (Grain::Month, number(1)?),
            _ => (Grain::Day, number(1)?),
        };
        let year = number(0).filter(|year| (1_000..=9_999).contains(year))?;
        Self::bucket(grain, NaiveDate::from_ymd_opt(year as i32, month, number(2)?)?, 0)
    }

    /// The grain of which this period is exactly one bucket.
    pub fn grain(self) -> Option<Grain> {
        [Grain::Year, Grain::Quarter, Grain::Month, Grain::Week, Grain::Day]
            .into_iter()
            .find(|&grain| self.start.and_then(|it| Self::bucket(grain, it, 0)) == Some(self))
    }

    /// Whether the period cuts no bucket in two.
    pub fn is_aligned(self, grain: Grain) -> bool {
        [self.start, self.end].into_iter().flatten().all(|date| grain.floor(date) == Some(date))
    }

    /// The buckets that the period covers, give or take a tenth: a shop may open on 2 January.
    pub fn whole_buckets(self, grain: Grain) -> Option<Self> {
        let [first, last] = [self.start?, self.last_day()?].map(|it| Self::bucket(grain, it, 0));
        let (first, last) = (first?, last?);
        let slack = (first.end? - first.start?) / 10;
        let start = if self.start? - first.start? <= slack { first.start } else { first.end };
        let end = if last.end? - self.end? <= slack { last.end } else { last.start };
        Some(Self { start, end })
    }

    pub fn overlaps(self, other: Self) -> bool {
        let precedes = |start: Option<NaiveDate>, end| start.zip(end).is_none_or(|(a, b)| a < b);
        precedes(self.start, other.end) && precedes(other.start, self.end)
    }

    /// The days that are in both.
    pub fn intersection(self, other: Self) -> Self {
        Self {
            start: self.start.max(other.start),
            end: self.end.into_iter().chain(other.end).min(),
        }
    }

    /// The shortest period that holds both.
    pub fn hull(self, other: Self) -> Self {
        let end = self.end.zip(other.end).map(|(own, other)| own.max(other));
        Self { start: self.start.min(other.start), end }
    }

    pub fn last_day(self) -> Option<NaiveDate> {
        self.end?.pred_opt()
    }
}
