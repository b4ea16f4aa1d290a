//! An input in the encoder's tokens. Training and parsing both start from this.

use std::ops::Range;

use serde::Serialize;

use crate::input::Target;
use crate::tokenizer::{Piece, Tokenizer};
use crate::{Input, Token};

const LONGEST_QUESTION: usize = 96;
const LONGEST_LABEL: usize = 24;

#[derive(Serialize)]
pub struct Example<'a> {
    pub(crate) question: Vec<u32>,
    #[serde(skip)]
    pub(crate) spans: Vec<Range<usize>>,
    /// Each with the place of a token of the question.
    pub(crate) tags: Vec<(usize, &'a str)>,
    pub(crate) items: Vec<EncodedItem<'a>>,
    pub(crate) relations: &'a [(usize, usize, String)],
}

#[derive(Serialize)]
pub(crate) struct EncodedItem<'a> {
    pub label: Vec<u32>,
    pub sample: Vec<u32>,
    pub features: &'a [String],
    pub links: Vec<(usize, &'a str)>,
    /// For a cell, the place of its column.
    pub column: Option<usize>,
}

/// One step of the network's output. A quotation takes two: its first token and its last.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    Word(String),
    Piece(usize),
    Item(usize),
}

impl<'a> Example<'a> {
    /// `None` where the question is empty or too long to read whole.
    pub fn new(input: &'a Input, tokenizer: &Tokenizer) -> Option<Self> {
        let pieces = tokenizer.pieces(&input.text);
        if !(1..=LONGEST_QUESTION).contains(&pieces.len()) || input.items.is_empty() {
            return None;
        }
        let ids = |text: &str| {
            tokenizer.pieces(text).into_iter().take(LONGEST_LABEL).map(|it| it.id).collect()
        };
        let items = input.items.iter().map(|item| EncodedItem {
            label: ids(&item.label),
            sample: ids(&item.sample),
            features: &item.features,
            links: by_token(&item.links, &pieces),
            column: match item.target {
                Target::Cell { column, .. } => Some(column),
                _ => None,
            },
        });
        Some(Self {
            question: pieces.iter().map(|it| it.id).collect(),
            spans: pieces.iter().map(|it| it.span.clone()).collect(),
            tags: by_token(&input.tags, &pieces),
            items: items.collect(),
            relations: &input.relations,
        })
    }

    /// `None` where a quotation cuts a token in two.
    pub fn outputs(&self, tokens: &[Token]) -> Option<Vec<Output>> {
        let mut outputs = Vec::new();
        for token in tokens {
            match token {
                Token::Word(word) => outputs.push(Output::Word(word.clone())),
                Token::Item(place) => outputs.push(Output::Item(*place)),
                Token::Quotation(span) => {
                    let first = self.spans.iter().rposition(|it| it.start == span.start)?;
                    let last = self.spans.iter().position(|it| it.end == span.end)?;
                    outputs.extend([Output::Piece(first), Output::Piece(last)]);
                }
            }
        }
        Some(outputs)
    }
}

fn by_token<'a>(named: &'a [(Range<usize>, String)], pieces: &[Piece]) -> Vec<(usize, &'a str)> {
    let mut found = Vec::from_iter(named.iter().flat_map(|(span, name)| {
        let overlaps = |it: &Piece| it.span.start < span.end && span.start < it.span.end;
        let places = pieces.iter().enumerate().filter(move |it| overlaps(it.1));
        places.map(move |it| (it.0, name.as_str()))
    }));
    found.sort_unstable();
    found.dedup();
    found
}
