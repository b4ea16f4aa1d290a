//! Numbers and dates that are said in several words.

use asktab_text::Word;

use super::{Edge, cost};
use crate::grammar::Node::{self, *};
use crate::intent::Grain;
use crate::lexicon::{Keyword, Pack};

/// A number being read from left to right.
#[derive(Clone, Copy, Default)]
struct Sum {
    /// The part that thousands or more have closed.
    closed: f64,
    /// Hundreds and tens since then.
    open: f64,
    digit: Option<f64>,
    /// The scale that was said last, unless a zero followed it.
    scale: f64,
}

impl Sum {
    fn then(self, node: &Node) -> Option<Self> {
        match (node, self.digit) {
            // "一百零五".
            (Number(0.0), None) if self.scale > 0.0 => Some(Self { scale: 0.0, ..self }),
            (Number(number), None) => Some(Self { digit: Some(*number), ..self }),
            // "twenty five", «сто двадцать».
            (Number(number), Some(round)) if is_round_for(round, *number) => {
                Some(Self { digit: Some(round + number), ..self })
            }
            (Scale(scale), digit) if *scale < 1000.0 || (*scale == 1000.0 && self.open == 0.0) => {
                let open = self.open + digit.unwrap_or(1.0) * scale;
                Some(Self { open, digit: None, scale: *scale, ..self })
            }
            (Scale(scale), digit) => {
                let count = self.open + digit.unwrap_or(0.0);
                let closed = self.closed + if count == 0.0 { *scale } else { count * scale };
                (self.closed == 0.0 || self.closed > closed - self.closed).then_some(Self {
                    closed,
                    scale: *scale,
                    ..Self::default()
                })
            }
            _ => None,
        }
    }

    /// Chinese leaves the last scale unsaid: "一万七" is 17,000.
    fn value(self, is_chinese: bool) -> f64 {
        let digit = self.digit.unwrap_or(0.0);
        let place = if is_chinese && digit < 10.0 { (self.scale / 10.0).max(1.0) } else { 1.0 };
        ((self.closed + self.open + digit * place) * 1e3).round() / 1e3
    }
}

fn is_round_for(round: f64, next: f64) -> bool {
    [10.0, 100.0]
        .iter()
        .any(|unit| round % unit == 0.0 && round > 0.0 && (1.0..*unit).contains(&next))
}

/// "two hundred", «1,2 млн», "二十五".
pub(super) fn compounds<'a>(edges: &[Edge<'a>], words: &[Word]) -> Vec<Edge<'a>> {
    let is_digits = |at: usize| words[at].folded.starts_with(|it: char| it.is_ascii_digit());
    let mut found = Vec::new();
    let mut open: Vec<_> = (edges.iter())
        .filter_map(|edge| Some((edge.atoms.clone(), extended(Sum::default(), edge)?)))
        .collect();
    while let Some((atoms, sum)) = open.pop() {
        for next in edges.iter().filter(|it| it.atoms.start == atoms.end) {
            // «1 млн 5 магазинов» and "2 million 2025" are two numbers each.
            let is_apart = is_digits(next.atoms.start)
                || (is_digits(atoms.start) && matches!(next.nodes[..], [Number(_)]));
            if let Some(sum) = extended(sum, next).filter(|_| !is_apart) {
                let atoms = atoms.start..next.atoms.end;
                let value = sum.value(words[next.atoms.start].is_ideograph());
                found.push(Edge::new(atoms.clone(), vec![Number(value)], cost::KEYWORD));
                open.push((atoms, sum));
            }
        }
    }
    found
}

fn extended(sum: Sum, edge: &Edge) -> Option<Sum> {
    edge.nodes.iter().try_fold(sum, Sum::then).filter(|_| !edge.nodes.is_empty())
}

/// What two neighbouring edges say together.
fn pairs<'a>(edges: &[Edge<'a>], join: impl Fn(&Node, &Node) -> Option<Node<'a>>) -> Vec<Edge<'a>> {
    let mut found = Vec::new();
    for first in edges {
        for second in edges.iter().filter(|it| it.atoms.start == first.atoms.end) {
            if let ([a], [b]) = (&first.nodes[..], &second.nodes[..]) {
                let atoms = first.atoms.start..second.atoms.end;
                found.extend(join(a, b).map(|it| Edge::new(atoms, vec![it], cost::KEYWORD)));
            }
        }
    }
    found
}

fn whole(node: &Node, most: f64) -> Option<u32> {
    match *node {
        Number(it) | Scale(it) if it.fract() == 0.0 && (0.0..=most).contains(&it) => {
            Some(it as u32)
        }
        _ => None,
    }
}

/// Ordinals, months and times of day that are made from a number: "第3", "3月", "6 pm".
pub(super) fn numbered<'a>(edges: &[Edge<'a>], pack: &Pack) -> Vec<Edge<'a>> {
    use Keyword::{Nth, Oclock, Pm};
    pairs(edges, |first, second| match (first, second) {
        (Key(Nth), number) => whole(number, 99.0).map(Ordinal),
        (number, Unit(Grain::Month)) if pack.numbered_months => {
            whole(number, 12.0).filter(|it| *it > 0).map(Month)
        }
        (Time(minutes), Key(Oclock)) | (Behind(Oclock), Time(minutes)) => Some(Time(*minutes)),
        (Time(minutes), Key(Pm)) => Some(Time(minutes % 720 + 720)),
        (number, Key(Oclock)) | (Behind(Oclock), number) => {
            whole(number, 24.0).map(|it| Time(it * 60))
        }
        (number, Key(Pm)) | (Behind(Pm), number) => {
            whole(number, 12.0).map(|it| Time((it % 12 + 12) * 60))
        }
        _ => None,
    })
}

/// "5 March" and "March 5", where nothing stands between the two: "top 5 in March" is no date.
pub(super) fn days<'a>(edges: &[Edge<'a>]) -> Vec<Edge<'a>> {
    pairs(edges, |first, second| match (first, second) {
        (Month(month), Ordinal(day)) | (Ordinal(day), Month(month)) => Some(Day(*month, *day)),
        (Month(month), day) | (day, Month(month)) => {
            whole(day, 31.0).filter(|it| *it > 0).map(|day| Day(*month, day))
        }
        _ => None,
    })
}
