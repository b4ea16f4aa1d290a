//! Cuts text into words.

use std::ops::Range;

use crate::fold::{fold, is_combining};
use crate::stem::stem;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Word {
    /// Byte offsets in the text.
    pub span: Range<usize>,
    /// Folded, and without apostrophes.
    pub folded: String,
    /// What the word's inflections have in common.
    pub stem: String,
}

/// The runs of letters and digits in a text. Each Chinese character is a word, so that text
/// without spaces is matched the way phrases are.
pub fn words(text: &str) -> Vec<Word> {
    let mut found = Vec::new();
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
        let mut folded = fold(&text[start..end]);
        folded.retain(|letter| !is_apostrophe(letter));
        found.push(Word { span: start..end, stem: stem(&folded), folded });
    }
    found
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

fn is_ideograph(letter: char) -> bool {
    ('\u{3400}'..='\u{9fff}').contains(&letter)
}
