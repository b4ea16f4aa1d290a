//! Which words mean the same, within a language and across the five.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::{Word, words};

/// One meaning: a line of the dictionary, or a caller's own key. The empty one equals no other.
pub type Sense = &'static str;

/// The most words, or Chinese characters, in a term.
pub const LONGEST_TERM: usize = 6;

const FILES: [&str; 3] = [
    include_str!("../lexicon/things.txt"),
    include_str!("../lexicon/values.txt"),
    include_str!("../lexicon/places.txt"),
];

static DICTIONARY: LazyLock<Glossary> = LazyLock::new(|| {
    let mut glossary = Glossary::default();
    for line in FILES.iter().flat_map(|it| it.lines()).filter(|it| !it.starts_with('#')) {
        line.split(['|', ',']).for_each(|term| glossary.add(term, line));
    }
    glossary
});

/// Terms with their senses, found in any inflection.
#[derive(Debug, Default)]
pub struct Glossary(HashMap<String, Vec<Sense>>);

impl Glossary {
    pub fn add(&mut self, term: &str, sense: Sense) {
        let Some(key) = keys(&words(term)).next() else { return };
        let senses = self.0.entry(key).or_default();
        if !senses.contains(&sense) {
            senses.push(sense);
        }
    }

    /// The senses of the words as they stand, or else of their longest root that has any.
    pub fn senses(&self, term: &[Word]) -> &[Sense] {
        keys(term).find_map(|key| self.0.get(&key)).map_or(&[], Vec::as_slice)
    }
}

/// The stems of a term, once for each form of its last word, which is the one that takes suffixes.
fn keys(term: &[Word]) -> impl Iterator<Item = String> {
    term.split_last().into_iter().flat_map(|(last, before)| {
        let start: String = before.iter().flat_map(|word| [word.stem.as_str(), " "]).collect();
        last.forms().map(move |form| format!("{start}{}", form.stem))
    })
}

pub fn senses(term: &[Word]) -> Vec<Sense> {
    DICTIONARY.senses(term).to_vec()
}

pub fn is_country(term: &[Word]) -> bool {
    let countries = FILES[2].split("\n# ").find(|section| section.starts_with("Countries"));
    senses(term)
        .iter()
        .any(|sense| countries.is_some_and(|it| it.lines().any(|line| line == *sense)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_line_has_a_cell_for_each_language() {
        let lines = super::FILES.iter().flat_map(|it| it.lines());
        for line in lines.filter(|it| !it.starts_with('#') && !it.is_empty()) {
            assert_eq!(line.split('|').count(), asktab_protocol::Language::ALL.len(), "{line}");
        }
    }
}
