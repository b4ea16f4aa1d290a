//! Numbers, dates and quoted text.

use std::ops::RangeInclusive;

use asktab_text::{Word, fold};
use chrono::{Datelike, NaiveDate};

use super::{Edge, Scanner, cost};
use crate::grammar::Node;
use crate::lexicon::{Keyword, Meaning, Pack};

const YEARS: RangeInclusive<u32> = 1800..=2200;
const QUOTES: [(char, char); 5] = [('"', '"'), ('«', '»'), ('“', '”'), ('\'', '\''), ('‘', '’')];
/// Larger whole numbers would lose digits on the way.
const LARGEST_EXACT: f64 = 9e15;

impl<'a> Scanner<'a> {
    pub(super) fn literals(&self) -> Vec<Edge<'a>> {
        let mut edges = self.quotations();
        let mut scanned = 0;
        for atom in &self.question.atoms {
            let start = atom.span.start;
            let rest = &self.question.text[start..];
            let negative = rest.starts_with(['-', '−'])
                && !self.question.text[..start].ends_with(char::is_alphanumeric);
            let digits = if negative { &rest[atom.span.len()..] } else { rest };
            if start < scanned || !digits.starts_with(|it: char| it.is_ascii_digit()) {
                continue;
            }
            let mut found = dates(rest, self.question.pack);
            found.extend(time_of_day(rest).map(|(length, it)| (length, vec![Node::Time(it)], 0)));
            if found.is_empty() {
                found = self.numbers(digits, negative);
            }
            for (length, nodes, cost) in found {
                scanned = start + (rest.len() - digits.len()) + length;
                edges.extend(self.question.edge(start..scanned, nodes, cost));
            }
        }
        edges
    }

    fn quotations(&self) -> Vec<Edge<'a>> {
        let text = self.question.text;
        let mut edges = Vec::new();
        for (open, close) in QUOTES {
            let opens = text.match_indices(open).map(|(at, _)| at);
            for at in
                opens.filter(|&at| open != '\'' || !text[..at].ends_with(char::is_alphanumeric))
            {
                let start = at + open.len_utf8();
                if let Some(length) = text[start..].find(close) {
                    let quoted = Node::Quoted(text[start..start + length].to_owned());
                    edges.extend(self.question.edge(
                        start..start + length,
                        vec![quoted],
                        cost::QUOTED,
                    ));
                }
            }
        }
        edges
    }

    /// The word beside "starts with", or before "in the name", as text to search for.
    pub(super) fn bare_texts(&self, edges: &[Edge]) -> Vec<Edge<'a>> {
        use Keyword::{Contains, EndsWith, StartsWith};
        let place = |edge: &Edge| match edge.nodes[..] {
            [Node::Key(Contains | StartsWith | EndsWith)] => Some(edge.atoms.end),
            [Node::Behind(Contains | StartsWith | EndsWith), ..] => edge.atoms.start.checked_sub(1),
            _ => None,
        };
        let is_quoted = edges.iter().any(|it| matches!(it.nodes[..], [Node::Quoted(_)]));
        let places = edges
            .iter()
            .filter_map(place)
            .filter(|_| !is_quoted)
            .filter(|at| self.question.words.contains(at));
        // "contain the word" is not a search for "the", though one for the letter "a" can be meant.
        let is_text = |at: &usize| {
            let is_grammar =
                |it: &Edge| it.atoms.contains(at) && it.nodes.iter().all(Node::is_grammar);
            let atom = &self.question.atoms[*at];
            !atom.is_ideograph()
                && (!edges.iter().any(is_grammar) || atom.folded.chars().count() == 1)
        };
        let text = |at: usize| vec![Node::Quoted(self.question.typed(at..at + 1).to_owned())];
        places.filter(is_text).map(|at| Edge::new(at..at + 1, text(at), cost::BARE_TEXT)).collect()
    }

    /// The readings of the number that `text` starts with: bytes used, nodes and cost.
    fn numbers(&self, text: &str, negative: bool) -> Vec<(usize, Vec<Node<'a>>, i32)> {
        let pack = self.question.pack;
        let Some((length, size)) = number(text, pack) else { return Vec::new() };
        let value = if negative { -size } else { size };
        let rest = &text[length..];
        let hyphen = usize::from(rest.starts_with('-'));
        let is_letter = |it: char| it.is_alphabetic() && it < '\u{3400}';
        let letters = rest[hyphen..].split(|it| !is_letter(it)).next().unwrap_or("");
        let (suffix, suffixed) = (fold(letters), length + hyphen + letters.len());
        if pack.is_ordinal_ending(&suffix) && !negative && size.fract() == 0.0 {
            return vec![(suffixed, vec![Node::Ordinal(size as u32)], cost::KEYWORD)];
        }
        if let Some(after) = rest.trim_start().strip_prefix(['%', '％']) {
            return vec![(text.len() - after.len(), vec![Node::Percent(value)], cost::KEYWORD)];
        }
        // "10k", «2025г».
        let (length, tail) = match self.suffix_node(&suffix) {
            Some(node) if hyphen == 0 => (suffixed, Some(node)),
            _ if pack.noun_last && Word::new(0..0, suffix.clone()).is_case_ending() => {
                (suffixed, None)
            }
            _ => (length, None),
        };
        let with_tail = |node| [node].into_iter().chain(tail.clone()).collect();
        let mut readings = vec![(length, with_tail(Node::Number(value)), cost::KEYWORD)];
        if !negative
            && digit_count(text) == 4
            && size.fract() == 0.0
            && YEARS.contains(&(size as u32))
        {
            let cost = if self.is_year_of_data(size as i32) { 0 } else { cost::KEYWORD };
            readings.push((length, with_tail(Node::Year(size as i32)), cost));
        }
        readings
    }

    fn suffix_node(&self, suffix: &str) -> Option<Node<'a>> {
        use Keyword::{Currency, Oclock, Pm};
        self.question.pack.meanings_of(suffix).find_map(|meanings| match *meanings {
            [Meaning::Scale(scale)] => Some(Node::Scale(scale)),
            [Meaning::Unit(grain)] => Some(Node::Unit(grain)),
            [Meaning::Keyword(word @ (Currency | Oclock | Pm))] => Some(Node::Key(word)),
            _ => None,
        })
    }

    fn is_year_of_data(&self, year: i32) -> bool {
        (self.scope.fields.iter().filter_map(|field| field.coverage()))
            .filter_map(|period| period.start.zip(period.end))
            .any(|(start, end)| (start.year() - 1..=end.year() + 1).contains(&year))
    }
}

fn digit_count(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// The length and value of a number with its groups of thousands and its fraction.
fn number(text: &str, pack: &Pack) -> Option<(usize, f64)> {
    let mut length = digit_count(text);
    let mut digits = text[..length].to_owned();
    let is_separator = |it| match it {
        ',' => !pack.decimal_comma,
        '.' => pack.dot_groups && !text.starts_with('0'),
        _ => matches!(it, ' ' | '\u{a0}' | '\u{202f}'),
    };
    if length <= 3 {
        while let Some(group) = text[length..].strip_prefix(is_separator)
            && digit_count(group) == 3
        {
            digits.push_str(&group[..3]);
            length = text.len() - group.len() + 3;
        }
    }
    if let Some(fraction) = text[length..].strip_prefix(|it| it == '.' || (it == ',' && pack.decimal_comma))
        && let count @ 1.. = digit_count(fraction)
        // «2024,2025» is a list.
        && !(count == 4 && length == 4)
    {
        digits = format!("{digits}.{}", &fraction[..count]);
        length += 1 + count;
    }
    digits.parse().ok().filter(|&value| value < LARGEST_EXACT).map(|value| (length, value))
}

/// The readings of `2026-03-01`, `2026-03`, `01.03.2026` or `3/1/2026` at the start of `text`.
fn dates<'a>(text: &str, pack: &Pack) -> Vec<(usize, Vec<Node<'a>>, i32)> {
    let Some(separator) = text[digit_count(text)..].chars().next().filter(|it| "-./".contains(*it))
    else {
        return Vec::new();
    };
    let (mut parts, mut length) = (Vec::new(), 0);
    for piece in text.splitn(3, separator) {
        let count = digit_count(piece);
        let Ok(part) = piece[..count].parse::<u32>() else { break };
        length += count + usize::from(!parts.is_empty());
        parts.push((part, count));
        if count < piece.len() {
            break;
        }
    }
    let day = |year: u32, month, day| {
        let date = NaiveDate::from_ymd_opt(year as i32, month, day).filter(|_| year >= 1_000);
        date.map(|_| vec![Node::Day(month, day), Node::Year(year as i32)])
    };
    let mut readings = match parts[..] {
        [(year, 4), (month, ..=2), (date, ..=2)] => vec![day(year, month, date)],
        [(first, ..=2), (second, ..=2), (year, 4)]
            if pack.day_first || separator == '.' || first == second =>
        {
            vec![day(year, second, first)]
        }
        [(first, ..=2), (second, ..=2), (year, 4)] => {
            vec![day(year, first, second), day(year, second, first)]
        }
        [(year, 4), (month @ 1..=12, 2)] if separator == '-' && YEARS.contains(&year) => {
            vec![Some(vec![Node::Month(month), Node::Year(year as i32)])]
        }
        _ => return Vec::new(),
    };
    readings.retain(Option::is_some);
    if readings.is_empty() {
        readings.push(Some(vec![Node::ImpossibleDate]));
    }
    readings.into_iter().flatten().map(|nodes| (length, nodes, cost::KEYWORD)).collect()
}

/// `18:30` or `18:30:00` at the start of `text`: its length, and its minutes since midnight.
fn time_of_day(text: &str) -> Option<(usize, u32)> {
    let (hours, rest) = text.split_at(digit_count(text));
    let rest = rest.strip_prefix(':').filter(|rest| digit_count(rest) == 2)?;
    let seconds = if rest[2..].starts_with(":00") { 3 } else { 0 };
    let (hour, minute) = hours.parse::<u32>().ok().zip(rest[..2].parse::<u32>().ok())?;
    (hour <= 24 && minute < 60).then(|| (hours.len() + 3 + seconds, hour * 60 + minute))
}
