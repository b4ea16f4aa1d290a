//! Days, periods and lengths of time.

use asktab_protocol::Language;
use asktab_query::{Span, When};
use asktab_semantic::{Grain, Period};
use chrono::{Datelike, NaiveDate};

use crate::Wording;
use crate::messages::Messages;

/// "March 2026", "Q1 2026", or its first and last day.
pub fn period_name(period: Period, language: Language) -> String {
    Messages::full(language).period(period)
}

impl Wording<'_> {
    /// A period that is counted from today comes with its dates.
    pub fn period(&self, when: When) -> String {
        Messages::full(self.language).when(when, self.today)
    }
}

impl Messages {
    /// An item of a list such as `calendar.months`, counted from 1.
    pub fn nth(self, list: &str, number: u32) -> Option<String> {
        self.words(list).nth(number.checked_sub(1)? as usize).map(str::to_owned)
    }

    pub fn day(self, date: NaiveDate) -> String {
        self.bucket(Grain::Day, date)
    }

    pub fn bucket(self, grain: Grain, start: NaiveDate) -> String {
        let year = start.year().to_string();
        let month = |list| self.nth(list, start.month()).unwrap_or_default();
        match grain {
            Grain::Year => self.say("calendar.year", &[&year]),
            Grain::Quarter => {
                self.say("calendar.quarter", &[&(start.month0() / 3 + 1).to_string(), &year])
            }
            Grain::Month => self.say("calendar.month", &[&month("calendar.months"), &year]),
            Grain::Week => self.say("calendar.week", &[&self.day(start)]),
            Grain::Day | Grain::Weekday | Grain::Hour => {
                let month = month("calendar.months_in_dates");
                self.say("calendar.day", &[&start.day().to_string(), &month, &year])
            }
        }
    }

    fn period(self, period: Period) -> String {
        let whole = period.grain().filter(|it| *it != Grain::Week);
        let mut grains = [Grain::Year, Grain::Month].into_iter();
        let grain = whole.or(grains.find(|it| period.is_aligned(*it))).unwrap_or(Grain::Day);
        match [period.start, period.last_day()].map(|it| it.map(|it| self.bucket(grain, it))) {
            [Some(only), _] if whole.is_some() => only,
            [Some(first), Some(last)] => self.say("calendar.range", &[&first, &last]),
            [Some(first), None] => self.say("period.since", &[&first]),
            [None, Some(last)] => self.say("period.until", &[&last]),
            [None, None] => self.say("period.always", &[]),
        }
    }

    pub fn when(self, when: When, today: NaiveDate) -> String {
        let named =
            |section: &str, grain: Grain| self.say(&format!("{section}.{}", grain.name()), &[]);
        let name = match when {
            When::Fixed(grain, start) => return self.bucket(grain, start),
            When::This(grain) => named("this", grain),
            When::Last(grain) => named("last", grain),
            When::Next(grain) => named("next", grain),
            When::Past(span) => self.say("calendar.past", &[&self.span(span)]),
            When::Coming(span) => self.say("calendar.coming", &[&self.span(span)]),
        };
        match when.period(today) {
            Some(period) => self.say("join.aside", &[&name, &self.period(period)]),
            None => name,
        }
    }

    /// "in March 2026" or "on 5 March 2026", for periods of this grain.
    pub fn during(self, grain: Grain, periods: &str) -> String {
        self.say(if grain == Grain::Day { "period.on" } else { "period.in" }, &[periods])
    }

    fn span(self, Span { count, grain }: Span) -> String {
        self.count(&format!("span.{}", grain.name()), count.into())
    }

    /// "a year earlier".
    pub fn earlier(self, span: Span) -> String {
        match span.count {
            1 => self.say(&format!("earlier.{}", span.grain.name()), &[]),
            _ => self.say("earlier.span", &[&self.span(span)]),
        }
    }
}
