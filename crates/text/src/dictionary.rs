//! Which words mean the same, within a language and across the five.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use asktab_protocol::Language;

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
        for (cell, language) in line.split('|').zip(Language::ALL) {
            cell.split(',').for_each(|term| glossary.add(term, language, line));
        }
    }
    glossary
});

/// The senses of each file.
static LINES: LazyLock<[HashSet<Sense>; 3]> =
    LazyLock::new(|| FILES.map(|file| file.lines().collect()));

/// Terms with their senses, found in any inflection.
#[derive(Debug, Default)]
pub struct Glossary(HashMap<String, Vec<Sense>>);

impl Glossary {
    pub fn add(&mut self, term: &str, language: Language, sense: Sense) {
        let mut words = words(term);
        let typed = key(&words, |it| &it.folded);
        if language == Language::Kazakh {
            words.iter_mut().for_each(Word::unstem);
        }
        for key in [key(&words, |it| &it.stem), typed].into_iter().filter(|it| !it.is_empty()) {
            let senses = self.0.entry(key).or_default();
            if !senses.contains(&sense) {
                senses.push(sense);
            }
        }
    }

    /// The senses of the words as they stand, or else of their longest root that has any. The last
    /// word is the one that takes suffixes.
    pub fn senses(&self, term: &[Word]) -> &[Sense] {
        let Some((last, before)) = term.split_last() else { return &[] };
        let parts: [fn(&Word) -> &String; 2] = [|it| &it.stem, |it| &it.folded];
        let find = |form: &Word| {
            parts.iter().find_map(|part| self.0.get(&(key(before, *part) + part(form) + " ")))
        };
        last.forms().find_map(find).map_or(&[], Vec::as_slice)
    }
}

fn key(term: &[Word], part: fn(&Word) -> &String) -> String {
    term.iter().flat_map(|word| [part(word).as_str(), " "]).collect()
}

pub fn senses(term: &[Word]) -> Vec<Sense> {
    DICTIONARY.senses(term).to_vec()
}

/// Whether tables and columns are named so.
pub(crate) fn is_thing(term: &[Word]) -> bool {
    DICTIONARY.senses(term).iter().any(|it| LINES[0].contains(it))
}

/// Whether it stands in the cells of many tables, and is no name.
pub(crate) fn is_common_value(term: &[Word]) -> bool {
    DICTIONARY.senses(term).iter().any(|it| LINES[1].contains(it))
}

/// The place that has just this name, in any language.
pub(crate) fn place(name: &[Word]) -> Option<Sense> {
    let is_named = |sense: &&Sense| {
        sense
            .split(['|', ','])
            .any(|it| key(&words(it), |it| &it.folded) == key(name, |it| &it.folded))
    };
    DICTIONARY.senses(name).iter().filter(is_named).find(|it| LINES[2].contains(**it)).copied()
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
            assert_eq!(line.split('|').count(), super::Language::ALL.len(), "{line}");
        }
    }
}
