//! Cuts text into the encoder's tokens, by SentencePiece's unigram model.
//!
//! The published tokenizer cannot serve: the vocabulary is cut down, and a token must keep its place
//! in the text as it was typed, since a request may quote it.

use std::collections::HashMap;
use std::ops::Range;

use asktab_weights::Vocabulary;

pub(crate) const START: u32 = 0;
pub(crate) const END: u32 = 2;
const UNKNOWN: (u32, f32) = (3, -100.0);
const WORD_START: char = '▁';
/// In characters.
const LONGEST_PIECE: usize = 16;

pub struct Tokenizer(HashMap<String, (u32, f32)>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Piece {
    pub id: u32,
    pub span: Range<usize>,
}

impl Tokenizer {
    pub fn new(vocabulary: &Vocabulary) -> Self {
        let entries = (0..).zip(vocabulary.scores.iter().copied());
        let pieces = vocabulary.pieces.iter().cloned().zip(entries);
        Self(pieces.filter(|(_, (id, _))| *id > UNKNOWN.0).collect())
    }

    pub(crate) fn pieces(&self, text: &str) -> Vec<Piece> {
        let letters = Vec::from_iter(text.char_indices());
        let words = letters.split(|it| it.1.is_whitespace()).filter(|it| !it.is_empty());
        words.flat_map(|word| self.cut(word)).collect()
    }

    /// The likeliest way to spell a word.
    fn cut(&self, word: &[(usize, char)]) -> Vec<Piece> {
        let typed = word.iter().map(|&(at, it)| (at..at + it.len_utf8(), normal(it)));
        let first = (word[0].0..word[0].0, WORD_START);
        let letters = Vec::from_iter([first].into_iter().chain(typed));
        // For each length: its best score, and the start and id of its last piece.
        let mut best = vec![(f32::NEG_INFINITY, 0, 0); letters.len() + 1];
        best[0].0 = 0.0;
        for start in 0..letters.len() {
            let mut piece = String::new();
            for end in start + 1..=letters.len().min(start + LONGEST_PIECE) {
                piece.push(letters[end - 1].1);
                let entry = self.0.get(&piece).or(Some(&UNKNOWN).filter(|_| end == start + 1));
                if let Some((id, score)) = entry.filter(|it| best[start].0 + it.1 > best[end].0) {
                    best[end] = (best[start].0 + score, start, *id);
                }
            }
        }
        let (mut pieces, mut end) = (Vec::new(), letters.len());
        while end > 0 {
            let (_, start, id) = best[end];
            pieces.push(Piece { id, span: letters[start].0.start..letters[end - 1].0.end });
            end = start;
        }
        pieces.reverse();
        pieces
    }
}

/// In small letters, and with the full-width forms as ASCII.
fn normal(letter: char) -> char {
    let narrow = match letter {
        '！'..='～' => char::from_u32(u32::from(letter) - 0xfee0).unwrap_or(letter),
        _ => letter,
    };
    narrow.to_lowercase().next().unwrap_or(narrow)
}
