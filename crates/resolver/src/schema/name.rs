//! Reads the name of a column or table: its words, and the concepts in them.

use std::ops::Range;

use asktab_text::{Word, words};

use crate::lexicon::{Concept, Keyword, LONGEST_NOUN, Pack};

/// Longer headers are sentences; their first words serve.
const MOST_WORDS: usize = 24;

#[derive(Debug)]
pub struct Name {
    /// The ways to say the whole name: as written, split at capitals, and without its brackets.
    pub spellings: Vec<Vec<Word>>,
    /// The name split at capitals and without its brackets.
    pub words: Vec<Word>,
    /// The words that are left without "id", "name" or "total": "Customer" of "Customer ID".
    pub core: Range<usize>,
    /// The concepts that the name, or its core, is a word for.
    pub concepts: Vec<Concept>,
    /// Every concept in the name, with its words, the main one first.
    pub mentions: Vec<(Concept, Range<usize>)>,
}

impl Name {
    pub fn new(text: &str) -> Self {
        let split = split_at_capitals(text);
        let unbracketed = split.split(['(', '[']).next().filter(|it| !words(it).is_empty());
        let mut spellings: Vec<_> = [text, &split, unbracketed.unwrap_or(&split)].map(words).into();
        spellings.iter_mut().for_each(|spelling| spelling.truncate(MOST_WORDS));
        // The currency of `amount_usd` says no more than that of "Amount (USD)".
        let is_currency =
            |word: &Word| Pack::all().iter().any(|it| it.means(&word.folded, Keyword::Currency));
        if spellings[2].len() > 1 {
            spellings[2].pop_if(|word| is_currency(word));
        }
        let words = spellings[2].clone();
        spellings.dedup();
        let mentions = mentions(&words);
        let is_affix = |at: usize| {
            concepts_named(&words[at..=at]).iter().any(|it| ["id", "name", "total"].contains(it))
        };
        let core = match words.len() {
            count @ 2.. if is_affix(count - 1) => 0..count - 1,
            count @ 2.. if is_affix(0) && mentions.iter().all(|it| it.0 != "count") => 1..count,
            count => 0..count,
        };
        let mut concepts = concepts_named(&words);
        if concepts.is_empty() {
            concepts = concepts_named(&words[core.clone()]);
        }
        let is_total = |(concept, _): &(Concept, _)| *concept == "total";
        if concepts == ["total"] || (concepts == ["price"] && mentions.iter().any(is_total)) {
            concepts = vec!["amount"];
        }
        Self { spellings, words, core, concepts, mentions }
    }

    pub fn is(&self, concept: &str) -> bool {
        self.concepts.contains(&concept)
    }

    pub fn mentions(&self, concept: &str) -> bool {
        self.mentions.iter().any(|(mentioned, _)| *mentioned == concept)
    }

    pub fn head(&self) -> Option<Concept> {
        self.mentions.first().map(|(concept, _)| *concept)
    }

    /// The place of the word that the others describe.
    pub fn main_word(&self) -> usize {
        let initial = self.words.first().and_then(|word| word.folded.chars().next());
        let leads =
            |pack: &Pack| pack.head_first && initial.is_some_and(|it| pack.alphabet.contains(it));
        if Pack::all().iter().any(leads) {
            self.core.start
        } else {
            self.core.end.saturating_sub(1)
        }
    }

    /// What is left without the name of its table: "age" of `pet_age` in `pets`.
    pub fn without(&self, table: &Self) -> Option<&[Word]> {
        let (start, rest) = self.words.split_at_checked(table.words.len())?;
        let repeats = start.iter().zip(&table.words).all(|(own, other)| own.stem == other.stem);
        (repeats && !start.is_empty() && !rest.is_empty()).then_some(rest)
    }

    pub fn looks_plural(&self) -> bool {
        self.words.last().is_some_and(|word| Pack::all().iter().any(|pack| pack.looks_plural(word)))
    }
}

/// The concepts that the words name in any language.
pub fn concepts_named(noun: &[Word]) -> Vec<Concept> {
    Pack::all().iter().flat_map(|pack| pack.concepts_named(noun)).collect()
}

fn mentions(words: &[Word]) -> Vec<(Concept, Range<usize>)> {
    let mut found = Vec::new();
    for pack in Pack::all() {
        let mut start = 0;
        while start < words.len() {
            let longest =
                (start + 1..=words.len().min(start + LONGEST_NOUN)).rev().find_map(|end| {
                    Some((pack.concepts_named(&words[start..end]).next()?, start..end))
                });
            start = longest.as_ref().map_or(start + 1, |(_, span)| span.end);
            if let Some(mention) = longest {
                found.insert(if pack.head_first { found.len() } else { 0 }, mention);
            }
        }
    }
    found
}

fn split_at_capitals(text: &str) -> String {
    let mut split = String::new();
    for letter in text.chars() {
        if letter.is_uppercase() && split.ends_with(char::is_lowercase) {
            split.push(' ');
        }
        split.push(letter);
    }
    split
}
