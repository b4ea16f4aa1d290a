//! A text beside the cells that its words are like, and which of those words are to be hidden.

use std::cmp::Reverse;
use std::ops::Range;

use asktab_protocol::{ColumnRef, Likeness, ValueMatch, ValuePart};
use asktab_text::{is_cyrillic, words};

use super::figures::Figure;
use super::looks;
use super::tokens::{Class, Headers, Token, Tokens};

/// A cell of no more words than this may be somebody's name, even if they are everyday words.
const NAME_WORDS: usize = 3;
/// So many words in a row are a quotation from a cell, however ordinary each is.
const QUOTED_WORDS: usize = 5;
const CODE_LETTERS: usize = 3;

pub(crate) struct Evidence {
    pub(super) text: String,
    pub(super) tokens: Tokens,
    pub(super) figures: Vec<Figure>,
    /// The cells that it names whole, the best first among those for the same words.
    pub(super) named: Vec<ValueMatch>,
    /// The cells that it holds a part of, is near, or translates.
    pub(super) parts: Vec<ValuePart>,
    /// The same, of what earlier texts held. Those may be no cells any more.
    pub(super) echoes: Vec<ValuePart>,
}

/// Why a stretch is hidden.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Ground {
    /// It is one value, and its ends are known.
    Whole,
    /// It is in cells of these columns.
    Part(Vec<ColumnRef>),
    Look,
}

pub(super) fn holds(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// Two Chinese characters count as a word.
fn length(tokens: &[Token]) -> usize {
    tokens.iter().map(|it| if it.word.is_ideograph() { 1 } else { 2 }).sum::<usize>().div_ceil(2)
}

impl Evidence {
    /// Before any cell is looked at.
    pub(super) fn new(text: &str, headers: &Headers, figures: Vec<Figure>) -> Self {
        let (named, parts, echoes) = Default::default();
        let tokens = Tokens::new(text, headers);
        Self { text: text.to_owned(), tokens, figures, named, parts, echoes }
    }

    /// Whether the words mean this cell, and are not ordinary words that happen to be spelled like it.
    pub(super) fn names(&self, ValueMatch { span, value, likeness, .. }: &ValueMatch) -> bool {
        let (typed, tokens) = (&self.text[span.clone()], self.tokens.within(span));
        if self.tokens.headers.iter().any(|it| holds(it, span)) {
            return false;
        }
        if tokens.iter().any(|it| it.stands_out) {
            return true;
        }
        if self.tokens.phrases.iter().any(|it| it != span && holds(it, span)) {
            return false;
        }
        let is_code = value.chars().count() <= CODE_LETTERS
            && value.contains(char::is_uppercase)
            && !value.contains(char::is_lowercase);
        let is_spelled_so = !is_code && is_cyrillic(typed) == is_cyrillic(value);
        match tokens.iter().map(|it| it.class).max() {
            Some(Class::Grammar) => tokens.len() > 1 && typed == value,
            _ if tokens.len() > 1 => true,
            Some(Class::Keyword) => is_spelled_so && *likeness == Likeness::Exact,
            Some(Class::Everyday) => is_spelled_so,
            Some(Class::Value) => is_spelled_so || *likeness == Likeness::Exact || !is_code,
            _ => true,
        }
    }

    /// Whether the words give away something of this cell.
    pub(super) fn reveals(&self, part: &ValuePart) -> bool {
        let ValueMatch { span, value, likeness, .. } = &part.found;
        if part.is_whole && !likeness.is_guess() {
            return self.names(&part.found);
        }
        let tokens = self.tokens.within(span);
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return false };
        let is_content = |it: &&Token| it.class > Class::Keyword && it.class != Class::Number;
        if *likeness == Likeness::Translated {
            return tokens.iter().any(|it| matches!(it.class, Class::Value | Class::Unknown));
        }
        if length(tokens) >= QUOTED_WORDS && tokens.iter().filter(is_content).count() > 1 {
            return !likeness.is_guess() || tokens.iter().any(|it| it.class == Class::Unknown);
        }
        if tokens.len() == 1 && first.word.folded.chars().count() == 1 {
            return false;
        }
        let cell = words(value);
        let is_short = cell.len() <= NAME_WORDS * if first.word.is_ideograph() { 2 } else { 1 };
        let is_titled =
            cell.iter().all(|it| value[it.span.clone()].starts_with(char::is_uppercase));
        // Russian and Kazakh surnames are inflected, and many are made of everyday words.
        let is_same = *likeness == Likeness::Exact
            || *likeness == Likeness::Inflected && is_titled && is_cyrillic(&first.word.folded);
        let is_telling = |token: &Token| match token.class {
            Class::Unknown => true,
            Class::Number => false,
            _ if token.is_header => false,
            _ if token.stands_out => {
                !likeness.is_guess() && (is_short || token.class > Class::Keyword)
            }
            Class::Value | Class::Everyday => is_short && is_same,
            Class::Grammar | Class::Keyword => false,
        };
        let may_end = |token: &Token| {
            let is_given_name =
                token.word.is_ideograph() && is_short && token.class > Class::Grammar;
            is_telling(token)
                || !token.is_header && (token.has_capital || is_given_name)
                || token.class == Class::Number
        };
        tokens.iter().any(is_telling) && may_end(first) && may_end(last)
    }

    /// The stretches to hide, in order. Where some cells could not be looked at, only ordinary
    /// words stay.
    pub(super) fn hidden(&self, has_seen_all: bool) -> Vec<Range<usize>> {
        let is_header = |span: &Range<usize>| {
            let places = self.tokens.places(span);
            places.is_empty()
                || self.tokens.headers.iter().any(|it| holds(&self.tokens.places(it), &places))
        };
        let mut looks = [looks::codes(&self.text), looks::quotations(&self.text)].concat();
        looks.retain(|span| !is_header(span));
        let named = self.named.iter().map(|it| it.span.clone());
        let whole = named.chain(self.figures.iter().map(|it| it.span.clone())).chain(looks);
        let mut stretches = Vec::from_iter(whole.map(|span| (span, Ground::Whole)));

        let mut parts = Vec::from_iter(self.parts.iter().filter(|it| self.reveals(it)));
        parts.sort_by_key(|it| (it.found.span.start, it.found.span.end));
        stretches.extend(parts.chunk_by(|a, b| a.found.span == b.found.span).map(|same| {
            let columns = same.iter().map(|it| it.found.column.clone());
            (same[0].found.span.clone(), Ground::Part(columns.collect()))
        }));
        let echoes = self.echoes.iter().filter(|it| self.reveals(it));
        stretches.extend(echoes.map(|it| {
            (it.found.span.clone(), if it.is_whole { Ground::Whole } else { Ground::Look })
        }));

        let tokens = &self.tokens.all;
        let is_unknown = |at: usize| tokens.get(at).is_some_and(|it| it.class == Class::Unknown);
        // A Chinese name is misspelt by a whole character, which then stands beside the rest.
        for part in parts.iter().filter(|it| !it.is_whole) {
            let places = self.tokens.places(&part.found.span);
            if places.len() + 1 == part.found.value.chars().count() {
                let beside = [places.start.wrapping_sub(1), places.end].into_iter();
                let odd = beside.filter(|at| is_unknown(*at) && tokens[*at].word.is_ideograph());
                stretches.extend(odd.map(|at| (tokens[at].word.span.clone(), Ground::Look)));
            }
        }
        for (at, is_name) in looks::names(&self.text, tokens).into_iter().enumerate() {
            // One Chinese character among known words says next to nothing.
            let is_word = !tokens[at].word.is_ideograph()
                || is_unknown(at + 1)
                || is_unknown(at.wrapping_sub(1));
            if is_name || !has_seen_all && is_unknown(at) && is_word {
                stretches.push((tokens[at].word.span.clone(), Ground::Look));
            }
        }
        self.joined(stretches)
    }

    /// Drops the stretches that lie in others, and joins neighbours that may be one name.
    fn joined(&self, mut stretches: Vec<(Range<usize>, Ground)>) -> Vec<Range<usize>> {
        stretches.sort_by_key(|(span, ground)| (span.start, Reverse(span.end), ground.clone()));
        let mut kept: Vec<(Range<usize>, Ground)> = Vec::new();
        for (mut span, ground) in stretches {
            if let Some((last, last_ground)) = kept.last_mut() {
                if span.end <= last.end {
                    continue;
                }
                let gap = &self.text[last.end..span.start.max(last.end)];
                let is_one = match (&*last_ground, &ground) {
                    (Ground::Whole, _) | (_, Ground::Whole) => false,
                    (Ground::Part(own), Ground::Part(other)) => {
                        own.iter().any(|it| other.contains(it))
                    }
                    _ => true,
                };
                if is_one && ["", " ", "-"].contains(&gap) {
                    last.end = span.end;
                    continue;
                }
                span.start =
                    span.end - self.text[span.start.max(last.end)..span.end].trim_start().len();
            }
            kept.extend((!span.is_empty()).then_some((span, ground)));
        }
        kept.into_iter().map(|(span, _)| span).collect()
    }
}
