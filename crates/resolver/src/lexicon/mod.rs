//! The language packs: which words mean what, and how answers are worded.

mod concepts;
mod meaning;

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use asktab_protocol::Language;
use asktab_text::{Word, words};
use serde::Deserialize;

pub use concepts::{CONCEPTS, Concept, ConceptRole, Form, Formula};
pub use meaning::{Keyword, Meaning};

/// The most words in the name of a concept.
pub const LONGEST_NOUN: usize = 4;
/// What `*` can stand for, in letters. More would let «средн*» swallow «среднечасовой».
const LONGEST_ENDING: usize = 4;

static PACKS: LazyLock<Vec<Pack>> = LazyLock::new(|| Language::ALL.map(Pack::load).into());

fn source(language: Language) -> &'static str {
    match language {
        Language::English => include_str!("../../packs/en.toml"),
        Language::Russian => include_str!("../../packs/ru.toml"),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pack {
    #[serde(skip)]
    pub language: Language,
    pub alphabet: String,
    pub decimal_comma: bool,
    /// Whether `01/03/2026` can only be the first of March.
    pub day_first: bool,
    /// Whether a compound name starts with its main word, as «дата заказа» does.
    pub head_first: bool,
    plural_endings: String,
    ordinal_endings: String,
    phrases: BTreeMap<String, String>,
    concepts: BTreeMap<String, String>,
    say: HashMap<String, String>,
    #[serde(skip)]
    pub entries: Vec<Entry>,
    /// From the stems of a noun to the concepts that it names.
    #[serde(skip)]
    nouns: HashMap<String, Vec<String>>,
}

/// One phrase with one of its senses.
pub struct Entry {
    pub pattern: Vec<PatternWord>,
    /// None for a word that carries no meaning.
    pub meanings: Vec<Meaning>,
}

pub struct PatternWord {
    pub folded: String,
    pub is_prefix: bool,
}

impl PatternWord {
    pub fn matches(&self, word: &Word) -> bool {
        let longest = if self.is_prefix { LONGEST_ENDING } else { 0 };
        word.folded
            .strip_prefix(&self.folded)
            .is_some_and(|ending| ending.chars().count() <= longest)
    }
}

impl Pack {
    pub fn all() -> &'static [Self] {
        &PACKS
    }

    pub fn of(language: Language) -> &'static Self {
        PACKS.iter().find(|pack| pack.language == language).expect("every language has a pack")
    }

    fn load(language: Language) -> Self {
        let mut pack: Self = toml::from_str(source(language)).expect("the packs are valid");
        pack.language = language;
        for (sense, phrases) in &pack.phrases {
            let meanings: Vec<_> =
                sense.split(' ').filter(|name| *name != "filler").map(Meaning::named).collect();
            for phrase in items(phrases) {
                let pattern = (words(phrase).into_iter())
                    .map(|Word { span, folded, .. }| PatternWord {
                        folded,
                        is_prefix: phrase[span.end..].starts_with('*'),
                    })
                    .collect();
                pack.entries.push(Entry { pattern, meanings: meanings.clone() });
            }
        }
        for (concept, nouns) in &pack.concepts {
            for noun in items(nouns) {
                pack.nouns.entry(stems(&words(noun))).or_default().push(concept.clone());
            }
        }
        pack
    }

    /// The concepts that these words, all together, name.
    pub fn concepts_named(&'static self, noun: &[Word]) -> impl Iterator<Item = Concept> + use<> {
        self.nouns.get(&stems(noun)).into_iter().flatten().map(String::as_str)
    }

    pub fn nouns(&self) -> impl Iterator<Item = &str> {
        self.concepts.values().flat_map(|nouns| items(nouns))
    }

    pub fn concept_name<'a>(&'a self, concept: &'a str) -> &'a str {
        self.concepts.get(concept).and_then(|nouns| items(nouns).next()).unwrap_or(concept)
    }

    pub fn looks_plural(&self, word: &Word) -> bool {
        word.stem != word.folded && items(&self.plural_endings).any(|it| word.folded.ends_with(it))
    }

    pub fn is_ordinal_ending(&self, ending: &str) -> bool {
        items(&self.ordinal_endings).any(|it| it == ending)
    }

    /// Whether this one word can mean the keyword.
    pub fn means(&self, folded: &str, keyword: Keyword) -> bool {
        self.entries.iter().any(|entry| {
            entry.meanings == [Meaning::Keyword(keyword)]
                && matches!(&entry.pattern[..], [word] if word.folded == folded)
        })
    }

    /// A template with `{0}`, `{1}` and so on filled in. Braces in the parts stay as they are.
    pub fn say(&self, key: &str, parts: &[&str]) -> String {
        let mut pieces = self.template(key).split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for (number, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            text.push_str(number.parse().ok().and_then(|at: usize| parts.get(at)).unwrap_or(&""));
            text.push_str(rest);
        }
        text
    }

    /// An item of a list such as `months`, counting from 1.
    pub fn nth(&self, key: &str, number: u32) -> &str {
        items(self.template(key)).nth(number.saturating_sub(1) as usize).unwrap_or_default()
    }

    fn template(&self, key: &str) -> &str {
        debug_assert!(self.say.contains_key(key), "no template `{key}`");
        self.say.get(key).map_or("", String::as_str)
    }
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim)
}

fn stems(words: &[Word]) -> String {
    words.iter().map(|word| word.stem.as_str()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_pack_has_the_same_templates_and_concepts() {
        let names = |pack: &'static Pack| -> BTreeSet<_> {
            pack.say
                .keys()
                .map(|key| ("say", key))
                .chain(pack.concepts.keys().map(|key| ("concept", key)))
                .collect()
        };
        for pack in Pack::all() {
            assert_eq!(names(pack), names(Pack::of(Language::English)), "{:?}", pack.language);
        }
    }

    #[test]
    fn phrases_have_words_and_refer_to_known_concepts() {
        for pack in Pack::all() {
            for entry in &pack.entries {
                assert!(!entry.pattern.is_empty(), "{:?}", entry.meanings);
                for meaning in &entry.meanings {
                    if let Meaning::Noun(concept) | Meaning::Hint(concept) = meaning {
                        assert!(pack.concepts.contains_key(concept), "{concept}");
                    }
                }
            }
        }
    }
}
