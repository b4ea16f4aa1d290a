//! Cuts text into words.

use std::ops::Range;

use crate::fold::{fold, is_combining};
use crate::stem::stem;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Word {
    /// Byte offsets in the text.
    pub span: Range<usize>,
    /// Folded, and without apostrophes or a closing `'s`.
    pub folded: String,
    /// What the word's inflections have in common.
    pub stem: String,
    /// What is left as suffixes come off, once [`Word::find_roots`] has looked.
    pub roots: Vec<Word>,
}

impl Word {
    pub fn new(span: Range<usize>, folded: String) -> Self {
        Self { span, stem: stem(&folded), folded, roots: Vec::new() }
    }

    /// The word, then its roots.
    pub fn forms(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.roots)
    }

    /// Whether the two are forms of one word.
    pub fn agrees(&self, other: &Self) -> bool {
        self.forms()
            .any(|own| other.forms().any(|it| it.stem == own.stem || it.folded == own.folded))
    }

    pub fn is_ideograph(&self) -> bool {
        self.folded.starts_with(is_ideograph)
    }
}

/// The runs of letters and digits in a text. Each Chinese character is a word, so that text
/// without spaces is matched the way phrases are.
pub fn words(text: &str) -> Vec<Word> {
    let mut found = Vec::new();
    each_span(text, &mut |span| found.push(Word::new(span.clone(), folded_word(&text[span]))));
    found
}

pub(crate) fn each_span(text: &str, visit: &mut dyn FnMut(Range<usize>)) {
    let mut letters = text.char_indices().peekable();
    while let Some((start, first)) = letters.next() {
        if !first.is_alphanumeric() {
            continue;
        }
        let mut end = start + first.len_utf8();
        if !is_ideograph(first) {
            while let Some((at, letter)) = letters.next_if(|&(at, _)| continues_word(&text[at..])) {
                end = at + letter.len_utf8();
            }
        }
        visit(start..end);
    }
}

pub(crate) fn folded_word(word: &str) -> String {
    let mut folded = fold(word);
    if let Some(owner) = folded.strip_suffix('s').and_then(|it| it.strip_suffix(is_apostrophe)) {
        folded.truncate(owner.len());
    }
    folded.retain(|letter| !is_apostrophe(letter));
    folded
}

fn continues_word(rest: &str) -> bool {
    let mut letters = rest.chars();
    match letters.next() {
        Some(mark) if is_apostrophe(mark) => letters.next().is_some_and(char::is_alphabetic),
        Some(letter) => (letter.is_alphanumeric() && !is_ideograph(letter)) || is_combining(letter),
        None => false,
    }
}

fn is_apostrophe(letter: char) -> bool {
    matches!(letter, '\'' | '’')
}

pub fn is_ideograph(letter: char) -> bool {
    ('\u{3400}'..='\u{9fff}').contains(&letter)
}

/// `CustomerID` as "Customer ID".
pub fn split_at_capitals(text: &str) -> String {
    let mut split = String::new();
    for letter in text.chars() {
        if letter.is_uppercase() && split.ends_with(char::is_lowercase) {
            split.push(' ');
        }
        split.push(letter);
    }
    split
}

/// Whether `typed` is `known` with one slip of the fingers.
pub fn is_slip(typed: &str, known: &str) -> bool {
    const SHORTEST: usize = 5;
    // In shorter words a changed letter too often makes another word: "score" and "store".
    const SHORTEST_WITH_CHANGED_LETTER: usize = 7;
    if typed.chars().next() != known.chars().next() {
        return false;
    }
    let (typed_length, known_length) = (typed.chars().count(), known.chars().count());
    let is_swap = || typed_length == known_length && strsim::levenshtein(typed, known) == 2;
    // A letter more or less at the end makes a new word: "count" and "county".
    known_length >= SHORTEST
        && typed_length.abs_diff(known_length) <= 1
        && typed.chars().all(char::is_alphabetic)
        && !(typed.starts_with(known) || known.starts_with(typed))
        && strsim::osa_distance(typed, known) == 1
        && (typed_length != known_length
            || typed_length >= SHORTEST_WITH_CHANGED_LETTER
            || is_swap())
}
