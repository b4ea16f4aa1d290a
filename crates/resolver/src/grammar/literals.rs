//! Numbers and runs of weekdays that several nodes say together.

use super::Node::{self, *};
use super::{Parser, Problem, Step, reduce};
use crate::intent::Grain;
use crate::lexicon::Keyword::*;

impl<'a> Parser<'a> {
    pub(super) fn literal(&mut self, nodes: &[Node<'a>]) -> Option<Step<'a>> {
        match nodes {
            // "per day, Monday to Sunday" only gives the order of the days.
            [Unit(Grain::Day | Grain::Weekday), rest @ ..]
                if let Some((count, days)) = weekday_range(rest)
                    && days.len() == 7 =>
            {
                reduce(1 + count, Unit(Grain::Weekday))
            }
            [
                Unit(Grain::Day | Grain::Weekday),
                Key(Comma),
                Key(Each),
                days @ Unit(Grain::Weekday),
                ..,
            ] => reduce(4, days.clone()),
            [Key(From | Since) | Weekdays(..), ..]
                if let Some((count, days)) = weekday_range(nodes) =>
            {
                let is_whole_week = days.len() == 7;
                reduce(count, Weekdays(days, is_whole_week))
            }
            [Number(number), Scale(scale), ..] => {
                reduce(2, Number((number * scale * 1e3).round() / 1e3))
            }
            [Key(Currency), number @ Number(_), ..] | [number @ Number(_), Key(Currency), ..] => {
                reduce(2, number.clone())
            }
            [Key(Percentile), Ordinal(rank), ..] => {
                Some(Step::Replace(2, vec![Ordinal(*rank), Key(Percentile)]))
            }
            [Key(Percentile), Number(rank), ..] | [Number(rank), Key(Percentile), ..]
                if rank.fract() == 0.0 =>
            {
                Some(Step::Replace(2, vec![Ordinal(*rank as u32), Key(Percentile)]))
            }
            // "25年".
            [Number(year @ 15.0..=40.0), unit @ Unit(Grain::Year), ..]
                if self.setting.pack.numbered_months && self.source.first() == Some(&nodes[0]) =>
            {
                Some(Step::Replace(2, vec![Year(2000 + *year as i32), unit.clone()]))
            }
            // «в 2024-м».
            [Ordinal(year @ 1900..=2100), ..] => reduce(1, Year(*year as i32)),
            // The "分" of "5分" is a point, and splits nothing.
            [
                word @ Key(Equal | Greater | Less | AtLeast | AtMost),
                number @ Number(_),
                Key(By),
                ..,
            ] if self.setting.pack.mass_nouns => {
                Some(Step::Replace(3, vec![word.clone(), number.clone()]))
            }
            [Scale(scale), Key(Currency), ..] => reduce(2, Number(*scale)),
            [Scale(scale), ..] => reduce(1, Number(*scale)),
            [Number(number), Key(Share), ..] => reduce(2, Percent(*number)),
            [ImpossibleDate, ..] => self.fail(Problem::NoSuchDate),
            _ => None,
        }
    }
}

/// The days of "from Monday to Friday", and how many nodes say so.
fn weekday_range(nodes: &[Node]) -> Option<(usize, Vec<u32>)> {
    let lead = nodes.iter().take_while(|it| matches!(it, Key(Comma | From | Since))).count();
    let [Weekdays(first, _), Key(To | Dash | Until), Weekdays(last, _), ..] = &nodes[lead..] else {
        return None;
    };
    let ([first], [last]) = (&first[..], &last[..]) else { return None };
    let days = (0..=(last + 7 - first) % 7).map(|step| (first + step - 1) % 7 + 1);
    Some((lead + 3, days.collect()))
}
