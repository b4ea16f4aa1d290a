//! Ties periods and units of time to a column.

use super::Node::{self, *};
use super::order::is_ranking;
use super::{Parser, Problem, Step, node, reduce};
use crate::intent::{Condition, Dimension, Grain};
use crate::lexicon::Keyword::*;
use crate::schema::{Field, Role};
use asktab_protocol::ColumnType;

impl<'a> Parser<'a> {
    /// "after 18:00", "between 9 and 11 am".
    pub(super) fn hours(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        const DAY: u32 = 24 * 60;
        let lead = usize::from(matches!(nodes[0], Key(Between | From | Since)));
        let (count, from, to) = match &nodes[lead..] {
            [Time(from), Key(And | To | Dash), Time(to), ..] => {
                // "下午两点到五点" says only once that it is the afternoon.
                let is_afternoon = self.setting.pack.twelve_hours
                    && (DAY / 2..to + DAY / 2).contains(from)
                    && *to < DAY / 2;
                (lead + 3, *from, if is_afternoon { to + DAY / 2 } else { *to })
            }
            [Time(from), Key(And | To | Dash), Number(hour @ 0.0..=24.0), ..] => {
                (lead + 3, *from, *hour as u32 * 60)
            }
            [Number(hour @ 0.0..=24.0), Key(And | To | Dash), Time(to), ..] => {
                let from = *hour as u32 * 60;
                let is_afternoon = self.setting.pack.twelve_hours && from + DAY / 2 < *to;
                (lead + 3, if is_afternoon { from + DAY / 2 } else { from }, *to)
            }
            [Time(from), ..] if lead == 1 => (2, *from, DAY),
            [Key(After | Greater), Time(from), ..] | [Time(from), Key(OrMore), ..] => {
                (2, *from, DAY)
            }
            [Key(Before | Until | Less), Time(to), ..] => (2, 0, *to),
            [Time(from), ..] if from % 60 == 0 => (1, *from, from + 60),
            _ => return None,
        };
        (from != to).then(|| Step::Replace(count, vec![Hours(from, to)]))
    }

    pub(super) fn time_filter(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        let is_clock = |field: &Field| matches!(field.role, Role::Moment | Role::Year);
        let (count, field) = match nodes {
            [Key(By | Each | Per | Which), Column(_), ..] => return Some(Step::Keep(2)),
            [Column(field), Periods(..) | Weekdays(..) | Hours(..), ..] if is_clock(field) => {
                (2, *field)
            }
            [Column(field), Key(Equal), Periods(..), ..] if is_clock(field) => (3, *field),
            // "2026年入职".
            [when @ (Periods(..) | Weekdays(..)), Column(field), ..]
                if is_clock(field)
                    && self.setting.pack.noun_last
                    && !self.source.iter().any(is_ranking) =>
            {
                return self.time_filter(&[Column(field), when.clone()]);
            }
            [Periods(..) | Weekdays(..) | Hours(..), ..] => (1, self.clock()?),
            _ => return None,
        };
        let (condition, grain) = match &nodes[count - 1] {
            Periods(periods, apart) => {
                if field.role == Role::Year && !periods.iter().all(|it| it.is_aligned(Grain::Year))
                {
                    return self.fail(Problem::NoDates);
                }
                let grain = periods[0]
                    .grain()
                    .filter(|&it| periods.iter().all(|other| other.grain() == Some(it)));
                let each =
                    periods.iter().map(|period| Condition::During(field.at.clone(), *period));
                let mut each: Vec<_> = each.collect();
                let condition = if each.len() == 1 { each.pop()? } else { Condition::Any(each) };
                // Half-years have no bucket to be grouped by, but two of them can be set side by side.
                if *apart && grain.is_none() && periods.len() == 2 {
                    let filter = Filter(node::Filter { condition, apart: None, denied: false });
                    return match () {
                        () if self.says(&[Change, Difference]) => reduce(count, filter),
                        () if self.says(&[Versus, Compare]) => {
                            Some(Step::Replace(count, vec![filter, Key(Difference)]))
                        }
                        () => None,
                    };
                }
                (condition, if *apart { Some(grain?) } else { None })
            }
            Weekdays(days, apart) if field.role == Role::Moment => (
                Condition::Weekdays(field.at.clone(), days.clone()),
                apart.then_some(Grain::Weekday),
            ),
            Hours(from, to) if field.column.kind == ColumnType::Datetime => {
                (Condition::Hours(field.at.clone(), *from, *to), None)
            }
            _ => return self.fail(Problem::NoDates),
        };
        let apart = grain.and_then(|grain| self.bucket(field, grain));
        reduce(count, Filter(node::Filter { condition, apart, denied: false }))
    }

    /// The column that the question's dates are about.
    pub(super) fn clock(&mut self) -> Option<&'a Field<'a>> {
        if self.clock.is_none() {
            let all = self.scope.clocks();
            let mut likely = all.clone();
            let earlier = self.setting.previous.map(|intent| intent.columns()).unwrap_or_default();
            let preferences: [&dyn Fn(&'a Field<'a>) -> bool; 4] = [
                &|field| self.source.contains(&Column(field)),
                &|field| self.scope.declared_clock() == Some(field),
                &|field| field.name.is("date") || field.name.is("year"),
                &|field| earlier.contains(&&field.at),
            ];
            if let Some(prefers) = preferences.iter().find(|it| all.iter().any(|field| it(field))) {
                likely.retain(|field| prefers(field));
            }
            self.clock = self.forks.pick(likely);
            if let Some(clock) = self.clock.filter(|_| all.len() > 1) {
                self.assume("default_date", &[&clock.at.column]);
            }
        }
        self.clock.or_else(|| self.fail(Problem::NoDates))
    }

    pub(super) fn bucket(&mut self, field: &Field, grain: Grain) -> Option<Dimension> {
        match (field.column.kind, grain) {
            (ColumnType::Number, Grain::Year) => Some(Dimension::plain(&field.at)),
            (ColumnType::Number, _) | (ColumnType::Date, Grain::Hour) => {
                self.fail(Problem::NoDates)
            }
            _ => Some(Dimension { grain: Some(grain), ..Dimension::plain(&field.at) }),
        }
    }
}
