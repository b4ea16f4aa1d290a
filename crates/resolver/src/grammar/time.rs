//! Dates and periods. Today's date is passed in, so that answers do not drift.

use chrono::{Datelike, NaiveDate};

use super::Node::{self, *};
use super::{Outcome, Parser, Problem, Step, reduce};
use crate::intent::{Condition, Grain, Period};
use crate::lexicon::Keyword::{self, *};

/// The most years that are offered for a month that was named without one.
const MOST_YEARS: usize = 4;

/// A stretch of the calendar whose year may be unsaid.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spot {
    year: Option<i32>,
    month: u32,
    day: u32,
    grain: Grain,
    length: i32,
}

impl Spot {
    fn months(month: u32, length: i32) -> Self {
        Self { year: None, month, day: 1, grain: Grain::Month, length }
    }

    fn day(month: u32, day: u32) -> Self {
        Self { day, grain: Grain::Day, ..Self::months(month, 1) }
    }

    fn in_year(self, year: i32) -> Option<Period> {
        let start = NaiveDate::from_ymd_opt(year, self.month, self.day)?;
        Some(Period::new(start, self.grain.shift(start, self.length)?))
    }

    fn is_after(self, other: Self) -> bool {
        (self.month, self.day) > (other.month, other.day)
    }
}

fn period(count: usize, period: Period) -> Option<Step<'static>> {
    reduce(count, Periods(vec![period], false))
}

fn whole(number: f64) -> Option<i32> {
    (number.fract() == 0.0 && (1.0..=10_000.0).contains(&number)).then_some(number as i32)
}

impl<'a> Parser<'a> {
    pub(super) fn spot(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let today = self.setting.today;
        let steps = |word: &Keyword| i32::from(*word == Next) - i32::from(*word == Last);
        // "March 1-15".
        let (year, dated) = match nodes {
            [Year(year), rest @ ..] => (Some(*year), rest),
            _ => (None, nodes),
        };
        if let [Day(month, first), link @ Key(To | Dash), Number(last), after @ ..] = dated {
            let first = Node::Spot(Spot { year, ..Spot::day(*month, *first) });
            let count =
                nodes.len() - after.len() + usize::from(after.first() == Some(&Unit(Grain::Day)));
            return Some(Step::Replace(
                count,
                vec![first, link.clone(), Day(*month, whole(*last)? as u32)],
            ));
        }
        if let Some((count, mut spot)) = part_of_year(nodes) {
            let (more, year) = match &nodes[count..] {
                [_, Unit(Grain::Year), rest @ ..]
                | [Key(Comma), Year(_), Unit(Grain::Year), rest @ ..]
                    if self.setting.pack.noun_last && part_of_year(rest).is_some() =>
                {
                    (0, None)
                }
                [Year(year), Unit(Grain::Year), ..] => (2, Some(*year)),
                [Year(year), ..] => (1, Some(*year)),
                [Unit(Grain::Year), Year(year), ..] => (2, Some(*year)),
                [Key(Comma), Year(year), ..] => (2, Some(*year)),
                [Key(word @ (Last | This | Next)), Unit(Grain::Year), ..] => {
                    (2, Some(today.year() + steps(word)))
                }
                _ => (0, None),
            };
            spot.year = year;
            return reduce(count + more, Node::Spot(spot));
        }
        match nodes {
            // Where the year comes first: "2025年3月", «өткен жылдың наурызы».
            [Year(year), Unit(Grain::Year), rest @ ..] if part_of_year(rest).is_some() => {
                reduce(2, Year(*year))
            }
            [Key(word @ (Last | This)), Unit(Grain::Year), rest @ ..]
                if part_of_year(rest).is_some() =>
            {
                reduce(2, Year(today.year() + steps(word)))
            }
            [Year(year), rest @ ..] if let Some((count, spot)) = part_of_year(rest) => {
                reduce(1 + count, Node::Spot(Spot { year: Some(*year), ..spot }))
            }
            [Year(year), Unit(Grain::Year), Number(_), Key(To | Dash), Month(_), ..] => {
                reduce(2, Year(*year))
            }
            [Year(year), Number(first @ 1.0..=12.0), Key(To | Dash), Month(_), ..] => {
                reduce(2, Node::Spot(Spot { year: Some(*year), ..Spot::months(*first as u32, 1) }))
            }
            [Year(year), Unit(Grain::Year), ..] => reduce(2, Year(*year)),
            [Key(By | Each | Per | Which), Unit(_), ..] => Some(Step::Keep(2)),
            [Unit(Grain::Year), Year(year), ..] => reduce(2, Year(*year)),
            [Unit(Grain::Month), Month(month), ..] => reduce(2, Month(*month)),
            [Year(year), ..] => {
                reduce(1, Node::Spot(Spot { year: Some(*year), ..Spot::months(1, 12) }))
            }
            // "1到3月".
            [Number(first @ 1.0..=12.0), link @ Key(To | Dash), last @ Month(_), ..]
                if self.setting.pack.numbered_months =>
            {
                let first = Node::Spot(Spot::months(*first as u32, 1));
                Some(Step::Replace(3, vec![first, link.clone(), last.clone()]))
            }
            // «с 1 по 15 марта».
            [Number(first), link @ Key(To | Dash | And), last @ Day(month, _), ..] => {
                let first = Node::Spot(Spot::day(*month, whole(*first)? as u32));
                Some(Step::Replace(3, vec![first, link.clone(), last.clone()]))
            }
            [Key(Last | Past), Month(month), ..] => {
                let year = today.year() - i32::from(*month >= today.month());
                period(2, Spot::months(*month, 1).in_year(year)?)
            }
            [Key(Last), Unit(grain), ..] if let Some(named) = self.start_of_named(*grain) => {
                period(2, Period::bucket(*grain, named, -1)?)
            }
            [Key(word @ (Last | This | Next)), Unit(grain), ..] => {
                period(2, Period::bucket(*grain, today, steps(word))?)
            }
            [Ordinal(1), Number(count @ 1.0..=11.0), Unit(Grain::Month), Year(year), ..] => {
                period(4, Spot::months(1, whole(*count)?).in_year(*year)?)
            }
            [Key(Last | Past), Number(count), Unit(grain), ..]
            | [Number(count), Key(Past), Unit(grain), ..] => {
                period(3, self.trailing(*grain, *count)?)
            }
            [Key(Past), Unit(grain), ..] => period(2, self.trailing(*grain, 1.0)?),
            [Number(count), Unit(grain), Key(Ago), ..] => {
                period(3, Period::bucket(*grain, today, -whole(*count)?)?)
            }
            [Unit(grain), Key(Ago), ..] => period(2, Period::bucket(*grain, today, -1)?),
            [Unit(grain), Key(ToDate), ..] => {
                period(2, Period::new(grain.floor(today)?, today.succ_opt()?))
            }
            _ => None,
        }
    }

    /// In "Q2 2025 against the previous quarter" the step back is from Q2, and not from today.
    fn start_of_named(&self, grain: Grain) -> Option<NaiveDate> {
        let year = self
            .source
            .iter()
            .find_map(|it| if let Year(year) = it { Some(*year) } else { None })?;
        let (_, spot) = (0..self.source.len()).find_map(|at| part_of_year(&self.source[at..]))?;
        spot.in_year(year).filter(|it| it.grain() == Some(grain))?.start
    }

    /// So many days, weeks or months, today being the last day.
    fn trailing(&self, grain: Grain, count: f64) -> Option<Period> {
        Period::trailing(grain, whole(count)?, self.setting.today)
    }

    /// Gives each spot a year: that of the spot it is joined to, or one that the data has.
    pub(super) fn settle_years(&mut self, nodes: &mut [Node<'a>]) -> Outcome<()> {
        // Whether the two spots are a range, which can cross a new year.
        let joined = |nodes: &[Node], at: usize| match nodes.get(at..at + 3)? {
            [Node::Spot(first), Key(link), Node::Spot(second)] => {
                let is_range =
                    matches!(link, To | Dash) || nodes[..at].last() == Some(&Key(Between));
                let is_list = matches!(link, And | Or | Comma | Versus);
                (is_range || is_list).then_some((
                    *first,
                    *second,
                    is_range && first.is_after(*second),
                ))
            }
            _ => None,
        };
        for at in (0..nodes.len()).rev() {
            if let Some((first, second, wraps)) = joined(nodes, at) {
                let year = first.year.or(second.year.map(|year| year - i32::from(wraps)));
                nodes[at] = Node::Spot(Spot { year, ..first });
            }
        }
        for at in 0..nodes.len() {
            let Node::Spot(spot) = nodes[at] else { continue };
            let year = match spot.year {
                Some(year) => year,
                None => self.choose_year(spot)?,
            };
            if let Some((_, second, wraps)) = joined(nodes, at) {
                let year = second.year.or(Some(year + i32::from(wraps)));
                nodes[at + 2] = Node::Spot(Spot { year, ..second });
            }
            nodes[at] = Periods(vec![spot.in_year(year).ok_or(Problem::NoSuchDate)?], false);
        }
        Ok(())
    }

    fn choose_year(&mut self, spot: Spot) -> Outcome<i32> {
        let earlier =
            self.setting.previous.iter().flat_map(|it| &it.filters).flat_map(Condition::periods);
        let earlier: Vec<_> = earlier.filter_map(|period| period.start).collect();
        if let ([start], Some(Key(And | FollowUp | Only))) = (&earlier[..], self.source.first()) {
            return Ok(start.year());
        }
        // "October 2025 against September".
        let mut named = self
            .source
            .iter()
            .filter_map(|it| if let Year(year) = it { Some(*year) } else { None });
        if let (Some(year), None) = (named.next(), named.next()) {
            return Ok(year);
        }
        let this_year = self.setting.today.year();
        let Some(data) = self.clock().ok_or(Problem::NoDates)?.coverage() else {
            return Ok(this_year);
        };
        let [first, last] =
            [data.start, data.last_day()].map(|it| it.map_or(this_year, |it| it.year()));
        let years = (first..=last).rev();
        let years = years.filter(|&year| spot.in_year(year).is_some_and(|it| it.overlaps(data)));
        Ok(self.forks.pick(years.take(MOST_YEARS)).unwrap_or(last))
    }

    pub(super) fn period_range(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let (count, start, end) = match nodes {
            [Key(Between), first @ Periods(..), Key(And), last @ Periods(..), ..]
                if self.source.contains(&Key(Compare)) =>
            {
                return Some(Step::Replace(4, vec![first.clone(), Key(And), last.clone()]));
            }
            [Key(From | Since), Periods(first, _), Key(To | Dash), Periods(last, _), ..]
            | [Key(Between), Periods(first, _), Key(And | To | Dash), Periods(last, _), ..] => {
                self.range_ends = Some([first[0], last[0]]);
                (4, first[0].start, last[0].end)
            }
            [Periods(first, _), Key(To | Dash), Periods(last, _), ..] => {
                self.range_ends = Some([first[0], last[0]]);
                (3, first[0].start, last[0].end)
            }
            [Key(From | Since), Periods(it, _), Key(OrMore | ToDate), ..] => (3, it[0].start, None),
            [Key(Since), Periods(it, _), ..] | [Periods(it, _), Key(OrMore), ..] => {
                (2, it[0].start, None)
            }
            [Key(Until), Periods(it, _), ..] | [Periods(it, _), Key(OrLess), ..] => {
                (2, None, it[0].end)
            }
            [Key(After), Periods(it, _), ..] => (2, it[0].end, None),
            [Key(Before), Periods(it, _), ..] => (2, None, it[0].start),
            // "after March and before June".
            [Periods(since, _), Key(And), Key(Before), Periods(it, _), ..]
                if since[0].end.is_none() =>
            {
                (4, since[0].start, it[0].start)
            }
            _ => return None,
        };
        if start.zip(end).is_some_and(|(start, end)| start >= end) {
            return self.fail(Problem::NoSuchDate);
        }
        period(count, Period { start, end })
    }

    pub(super) fn period_list(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        match nodes {
            [
                Periods(first, _),
                Key(link @ (And | Or | Comma | Versus)),
                Periods(second, _),
                ..,
            ] => reduce(3, Periods([&first[..], second].concat(), *link != Or)),
            [Periods(first, _), Periods(second, _), ..]
                if first[0].grain() == second[0].grain()
                    && !first.contains(&second[0])
                    && self.may_omit_and() =>
            {
                reduce(2, Periods([&first[..], second].concat(), true))
            }
            // "weekends and weekdays" keeps every row, so its days can only be wanted apart.
            [
                Weekdays(first, apart),
                Key(link @ (And | Or | Comma | Versus)),
                Weekdays(second, _),
                ..,
            ] => reduce(3, Weekdays([&first[..], second].concat(), *apart || *link != Or)),
            _ => None,
        }
    }
}

fn part_of_year(nodes: &[Node]) -> Option<(usize, Spot)> {
    Some(match *nodes {
        [Month(month), Unit(Grain::Month), ..] => (2, Spot::months(month, 1)),
        [Month(month), ..] => (1, Spot::months(month, 1)),
        [Day(month, day), ..] => (1, Spot::day(month, day)),
        [Ordinal(day), Month(month), ..] => (2, Spot::day(month, day)),
        [Ordinal(number @ 1..=4), Unit(Grain::Quarter), ..]
        | [Unit(Grain::Quarter), Ordinal(number @ 1..=4), ..] => {
            (2, Spot::months(number * 3 - 2, 3))
        }
        [Unit(Grain::Quarter), Number(number @ 1.0..=4.0), ..] => {
            (2, Spot::months(number as u32 * 3 - 2, 3))
        }
        [Ordinal(number @ 1..=2), Key(Half), Unit(Grain::Year), ..] => {
            (3, Spot::months(number * 6 - 5, 6))
        }
        [Ordinal(number @ 1..=2), Key(Half), ..] | [Key(Half), Ordinal(number @ 1..=2), ..] => {
            (2, Spot::months(number * 6 - 5, 6))
        }
        _ => return None,
    })
}
