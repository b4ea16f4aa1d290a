//! The periods that a job's question names.

use asktab_protocol::ColumnRef;

use super::Slots;
use crate::closing::cues::{Asked, Cue};
use crate::closing::view::View;
use crate::grammar::Node;
use crate::intent::{Condition, Grain, Period};
use crate::lexicon::Keyword;
use crate::texts::filters::{Stretch, stretches};

const NAMELESS: &str = "zzt";

fn is_temporal(node: &Node) -> bool {
    use Keyword::*;
    match node {
        Node::Key(key) | Node::Behind(key) => [
            And, Comma, Dash, From, To, Between, Since, After, Before, Until, Last, Past, This,
            Ago, ToDate, Half, Nth,
        ]
        .contains(key),
        _ => matches!(
            node,
            Node::Number(_)
                | Node::Ordinal(_)
                | Node::Year(_)
                | Node::Month(_)
                | Node::Day(..)
                | Node::Unit(_)
                | Node::Spot(_)
                | Node::Periods(..)
        ),
    }
}

impl Slots {
    pub(super) fn read_periods(&mut self, asked: &mut Asked, view: &View, clock: &ColumnRef) {
        let mut table = view.catalog.table(&clock.table).unwrap_or(view.table()).clone();
        table.columns.retain(|it| it.name == clock.column);
        // Under its own name, "each store in May" of `store_sales` would all be taken for the period.
        table.name = NAMELESS.to_owned();
        // The 一 of 一共 is no day of the month before it, and no period may take part of a header.
        let mut bare = asked.clone();
        bare.taken.extend(
            asked
                .spans(Cue::Idle)
                .filter(|it| {
                    let (word, after) = (&asked.text[(*it).clone()], &asked.text[it.end..]);
                    word.starts_with(['一', '两'])
                        && !after.starts_with(['月', '季', '星', '周', '年'])
                })
                .cloned(),
        );
        let labels = view.table().columns.iter().filter(|it| {
            !it.kind.is_temporal()
                && it.stats.months.is_empty()
                && it.name.chars().count() > 1
                && it.name.contains(asktab_text::is_ideograph)
                && !it.name.contains(['年', '月', '季'])
        });
        bare.taken.extend(
            labels
                .flat_map(|it| asked.text.match_indices(&it.name))
                .map(|(at, name)| at..at + name.len()),
        );
        let mut found = stretches(&bare.rest(), asked.language, &table, asked.context, is_temporal);
        found.retain(|it| it.conditions.iter().all(|it| !it.periods().is_empty()));
        // 三个月 is three months, and not the third.
        found.retain(|it| {
            let count = asked.text[it.span.clone()].split_once("个月").map(|it| it.0.trim());
            count.is_none_or(|it| {
                !it.chars().all(|it| "0123456789一两二三四五六七八九十".contains(it))
            })
        });
        found.sort_by_key(|it| it.span.start);
        for Stretch { span, conditions, is_ambiguous } in found {
            let mut periods = Vec::from_iter(conditions.iter().flat_map(Condition::periods));
            if is_ambiguous {
                // "In April", after "February 2025", is the April that follows.
                periods.sort_by_key(|it| it.start);
                let next = self
                    .periods
                    .last()
                    .and_then(|last| periods.iter().find(|it| it.start >= last.start));
                self.doubts
                    .extend(next.is_none().then(|| asked.text[span.clone()].trim().to_owned()));
                periods = Vec::from_iter(next.copied());
            }
            self.periods.extend(periods);
            self.dated.push(span.clone());
            asked.taken.push(span);
        }
        self.periods.dedup();
        // A year that is named apart only says which year the months are of.
        let all = self.periods.clone();
        if let [from, until @ Period { start: None, .. }] = all[..] {
            self.periods = vec![Period { start: from.start, ..until }];
        } else if all.len() > 1 && all.iter().any(|it| it.start.is_none() || it.end.is_none()) {
            self.doubts
                .extend(self.dated.iter().map(|it| asked.text[it.clone()].trim().to_owned()));
        }
        self.periods.retain(|outer| {
            outer.grain() != Some(Grain::Year)
                || !all.iter().any(|it| {
                    it != outer
                        && outer.start <= it.start
                        && it.end.is_some()
                        && it.end <= outer.end
                })
        });
        let mut tests =
            Vec::from_iter(self.periods.iter().map(|it| Condition::During(clock.clone(), *it)));
        self.filters.extend(if tests.len() > 1 {
            Some(Condition::Any(tests))
        } else {
            tests.pop()
        });
    }
}

pub(super) fn spans_months(view: &View, periods: &[Period], count: u32) -> bool {
    let span = periods.first().copied().or(view.clock().map(|it| it.1));
    span.and_then(|it| Some((Grain::Month.floor(it.start?)?, Grain::Month.floor(it.last_day()?)?)))
        .is_some_and(|(first, last)| Grain::Month.shift(first, count as i32 - 1) == Some(last))
}
