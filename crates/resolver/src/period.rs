//! Calendar arithmetic. Periods are half-open, so neighbours never count a row twice.

use chrono::{Datelike, Days, Months, NaiveDate, TimeDelta};
use serde::Deserialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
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
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Period {
    pub start: Option<NaiveDate>,
    /// The first day after the period.
    pub end: Option<NaiveDate>,
}

impl Grain {
    pub(crate) fn name(self) -> &'static str {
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

    pub(crate) fn is_calendar(self) -> bool {
        !matches!(self, Self::Hour | Self::Weekday)
    }

    /// The first day of the bucket that holds `date`.
    pub(crate) fn floor(self, date: NaiveDate) -> Option<NaiveDate> {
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

    pub(crate) fn shift(self, date: NaiveDate, steps: i32) -> Option<NaiveDate> {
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
    pub(crate) fn new(start: NaiveDate, end: NaiveDate) -> Self {
        Self { start: Some(start), end: Some(end) }
    }

    /// The bucket that is `steps` away from the one that holds `date`.
    pub(crate) fn bucket(grain: Grain, date: NaiveDate, steps: i32) -> Option<Self> {
        let start = grain.shift(grain.floor(date)?, steps)?;
        Some(Self::new(start, grain.shift(start, 1)?))
    }

    /// The grain of which this period is exactly one bucket.
    pub(crate) fn grain(self) -> Option<Grain> {
        [Grain::Year, Grain::Quarter, Grain::Month, Grain::Week, Grain::Day]
            .into_iter()
            .find(|&grain| self.start.and_then(|it| Self::bucket(grain, it, 0)) == Some(self))
    }

    /// Whether the period cuts no bucket in two.
    pub(crate) fn is_aligned(self, grain: Grain) -> bool {
        [self.start, self.end].into_iter().flatten().all(|date| grain.floor(date) == Some(date))
    }

    /// The buckets that the period covers, give or take a tenth: a shop may open on 2 January.
    pub(crate) fn whole_buckets(self, grain: Grain) -> Option<Self> {
        let [first, last] = [self.start?, self.last_day()?].map(|it| Self::bucket(grain, it, 0));
        let (first, last) = (first?, last?);
        let slack = (first.end? - first.start?) / 10;
        let start = if self.start? - first.start? <= slack { first.start } else { first.end };
        let end = if last.end? - self.end? <= slack { last.end } else { last.start };
        Some(Self { start, end })
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        let precedes = |start: Option<NaiveDate>, end| start.zip(end).is_none_or(|(a, b)| a < b);
        precedes(self.start, other.end) && precedes(other.start, self.end)
    }

    pub(crate) fn last_day(self) -> Option<NaiveDate> {
        self.end?.pred_opt()
    }
}
