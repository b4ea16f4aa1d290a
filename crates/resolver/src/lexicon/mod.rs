//! The language packs: which words mean what, and how answers are worded.

mod concepts;
mod known;
mod meaning;

use std::collections::{BTreeMap, HashMap};
use std::sync::{LazyLock, OnceLock};

use asktab_protocol::Language;
use asktab_text::{Glossary, Word, words};
use serde::Deserialize;

pub use concepts::{CONCEPTS, Concept, ConceptRole, Form, Formula};
pub use known::{KnownPhrase, known_phrases};
pub use meaning::{Keyword, Meaning};

/// What `*` can stand for, in letters. More would let «средн*» swallow «среднечасовой».
const LONGEST_ENDING: usize = 4;

static PACKS: LazyLock<Vec<Pack>> = LazyLock::new(|| Language::ALL.map(Pack::load).into());

/// The main pack, and the one of questions that take a deep analysis.
fn sources(language: Language) -> [&'static str; 2] {
    match language {
        Language::English => {
            [include_str!("../../packs/en.toml"), include_str!("../../packs/inquiries/en.toml")]
        }
        Language::Russian => {
            [include_str!("../../packs/ru.toml"), include_str!("../../packs/inquiries/ru.toml")]
        }
        Language::Kazakh => {
            [include_str!("../../packs/kk.toml"), include_str!("../../packs/inquiries/kk.toml")]
        }
        Language::Indonesian => {
            [include_str!("../../packs/id.toml"), include_str!("../../packs/inquiries/id.toml")]
        }
        Language::Chinese => {
            [include_str!("../../packs/zh.toml"), include_str!("../../packs/inquiries/zh.toml")]
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pack {
    #[serde(skip)]
    pub language: Language,
    /// The first and last letter of the script.
    script: [char; 2],
    /// Letters that tell this language from others in its script.
    #[serde(default)]
    pub own_letters: String,
    pub decimal_comma: bool,
    /// Whether `1.500` is fifteen hundred.
    #[serde(default)]
    pub dot_groups: bool,
    /// Whether `01/03/2026` can only be the first of March.
    pub day_first: bool,
    /// Whether "6 to 9 pm" starts in the evening.
    #[serde(default)]
    pub twelve_hours: bool,
    /// Whether March is "3 month".
    #[serde(default)]
    pub numbered_months: bool,
    /// Whether a compound name starts with its main word, as «дата заказа» does.
    pub head_first: bool,
    /// Whether a noun comes after the clause that describes it.
    #[serde(default)]
    pub noun_last: bool,
    /// Whether nouns lack a plural, which elsewhere tells "sales" that are counted from their sum.
    #[serde(default)]
    pub mass_nouns: bool,
    /// Whether `*` stands for suffixes that `Word::find_roots` takes off, and for no other ending.
    #[serde(default)]
    suffixes: bool,
    /// Endings that are read as words of their own.
    #[serde(default)]
    clitics: String,
    #[serde(default)]
    plural_endings: String,
    #[serde(default)]
    ordinal_endings: String,
    /// Words that point back at an earlier answer.
    referring: String,
    phrases: BTreeMap<String, String>,
    concepts: BTreeMap<String, String>,
    say: HashMap<String, String>,
    /// Under the first word of their pattern.
    #[serde(skip)]
    entries: BTreeMap<String, Vec<Entry>>,
    #[serde(skip)]
    nouns: OnceLock<Glossary>,
    #[serde(skip)]
    cues: Vec<(Cue, Vec<PatternWord>)>,
}

/// What a phrase says about the kind of analysis that is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    Why,
    Unusual,
    Forecast,
    Will,
    Fall,
    Rise,
    Next,
    Range,
    Than,
    Fortnight,
    HalfYear,
    WholeYear,
    Filler,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Inquiries {
    cues: BTreeMap<Cue, String>,
    say: HashMap<String, String>,
}

/// One phrase with one of its senses.
pub struct Entry {
    pub pattern: Vec<PatternWord>,
    /// None for a word that carries no meaning.
    pub meanings: Vec<Meaning>,
    /// Whether it is meant only where the tables have nothing of that name.
    pub is_weak: bool,
}

pub struct PatternWord {
    pub folded: String,
    takes_endings: bool,
}

impl Pack {
    pub fn all() -> &'static [Self] {
        &PACKS
    }

    pub fn of(language: Language) -> &'static Self {
        PACKS.iter().find(|pack| pack.language == language).expect("every language has a pack")
    }

    fn load(language: Language) -> Self {
        let [main, inquiries] = sources(language);
        let mut pack: Self = toml::from_str(main).expect("the packs are valid");
        let Inquiries { cues, say } = toml::from_str(inquiries).expect("the packs are valid");
        pack.say.extend(say.into_iter().map(|(key, text)| (format!("deep.{key}"), text)));
        pack.cues = cues
            .iter()
            .flat_map(|(cue, phrases)| items(phrases).map(|it| (*cue, pattern_of(it))))
            .collect();
        pack.language = language;
        for (sense, phrases) in &pack.phrases {
            let is_weak = sense.starts_with('?');
            let names = sense.trim_start_matches('?').split(' ');
            let meanings: Vec<_> = names.filter(|it| *it != "filler").map(Meaning::named).collect();
            for phrase in items(phrases) {
                let pattern = pattern_of(phrase);
                let entries = pack.entries.entry(pattern[0].folded.clone()).or_default();
                entries.push(Entry { pattern, meanings: meanings.clone(), is_weak });
            }
        }
        pack
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values().flatten()
    }

    /// The phrases that the words start with.
    pub fn phrases_at(&self, typed: &[Word]) -> Vec<&Entry> {
        let openings = typed.first().map(|first| self.openings(first)).unwrap_or_default();
        (openings.into_iter().filter_map(|it| self.entries.get(it)).flatten())
            .filter(|it| self.starts(typed, &it.pattern))
            .collect()
    }

    /// The cues that the words start with, each with its number of words.
    pub fn cues_at(&self, typed: &[Word]) -> impl Iterator<Item = (Cue, usize)> {
        self.cues.iter().filter(|(_, it)| self.starts(typed, it)).map(|(cue, it)| (*cue, it.len()))
    }

    pub fn refers_back(&self, typed: &[Word]) -> bool {
        self.referring.split(',').map(words).any(|phrase| {
            typed
                .windows(phrase.len())
                .any(|it| it.iter().zip(&phrase).all(|(a, b)| a.folded == b.folded))
        })
    }

    fn starts(&self, typed: &[Word], pattern: &[PatternWord]) -> bool {
        let is_typed = |(word, typed): (&PatternWord, &Word)| {
            word.folded == typed.folded
                || (word.takes_endings && self.openings(typed).contains(&word.folded.as_str()))
        };
        pattern.len() <= typed.len() && pattern.iter().zip(typed).all(is_typed)
    }

    /// The word, and what it may be with an ending.
    fn openings<'w>(&self, word: &'w Word) -> Vec<&'w str> {
        if self.suffixes {
            return word.forms().map(|form| form.folded.as_str()).collect();
        }
        let cuts = word.folded.char_indices().rev().take(LONGEST_ENDING).map(|(at, _)| at);
        cuts.chain([word.folded.len()]).map(|end| &word.folded[..end]).collect()
    }

    /// The meanings of one word alone.
    pub fn meanings_of(&self, folded: &str) -> impl Iterator<Item = &[Meaning]> {
        let entries = self.entries.get(folded).into_iter().flatten();
        entries.filter(|it| it.pattern.len() == 1).map(|it| &it.meanings[..])
    }

    pub fn writes(&self, letter: char) -> bool {
        (self.script[0]..=self.script[1]).contains(&letter)
    }

    pub fn clitics(&self) -> impl Iterator<Item = &str> {
        items(&self.clitics)
    }

    /// The concepts that these words, all together, name.
    pub fn concepts_named(&'static self, noun: &[Word]) -> &'static [Concept] {
        let glossary = self.nouns.get_or_init(|| {
            let mut glossary = Glossary::default();
            for (concept, nouns) in &self.concepts {
                items(nouns).for_each(|noun| glossary.add(noun, self.language, concept));
            }
            glossary
        });
        glossary.senses(noun)
    }

    pub fn nouns(&self) -> impl Iterator<Item = &str> {
        self.concepts.values().flat_map(|nouns| items(nouns))
    }

    pub fn concept_name<'a>(&'a self, concept: &'a str) -> &'a str {
        self.concepts.get(concept).and_then(|nouns| items(nouns).next()).unwrap_or(concept)
    }

    pub fn looks_plural(&self, word: &Word) -> bool {
        items(&self.plural_endings).any(|ending| match self.suffixes {
            true => {
                word.roots.iter().any(|it| word.folded.starts_with(&(it.folded.clone() + ending)))
            }
            false => word.stem != word.folded && word.folded.ends_with(ending),
        })
    }

    pub fn is_ordinal_ending(&self, ending: &str) -> bool {
        items(&self.ordinal_endings).any(|it| it == ending)
    }

    /// Whether this one word can mean the keyword.
    pub fn means(&self, folded: &str, keyword: Keyword) -> bool {
        self.meanings_of(folded).any(|meanings| meanings == [Meaning::Keyword(keyword)])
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

fn pattern_of(phrase: &str) -> Vec<PatternWord> {
    let word = |Word { span, folded, .. }| PatternWord {
        folded,
        takes_endings: phrase[span.end..].starts_with('*'),
    };
    words(phrase).into_iter().map(word).collect()
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_pack_has_the_same_templates_and_concepts() {
        let names = |pack: &'static Pack| -> BTreeSet<_> {
            let concepts = pack.concepts.keys().filter(|it| !CONCEPTS.is_loose(it));
            pack.say
                .keys()
                .map(|key| ("say", key))
                .chain(concepts.map(|it| ("concept", it)))
                .collect()
        };
        let english = names(Pack::of(Language::English));
        for pack in Pack::all() {
            let own = names(pack);
            let differing: Vec<_> = own.symmetric_difference(&english).collect();
            assert!(differing.is_empty(), "{:?}: {differing:?}", pack.language);
        }
    }

    #[test]
    fn phrases_refer_to_known_concepts() {
        for pack in Pack::all() {
            for entry in pack.entries() {
                for meaning in &entry.meanings {
                    if let Meaning::Noun(concept) | Meaning::Hint(concept) = meaning {
                        let is_derived = CONCEPTS.formulas.iter().any(|it| it.concept == *concept);
                        assert!(is_derived || pack.concepts.contains_key(concept), "{concept}");
                    }
                }
            }
        }
    }
}
