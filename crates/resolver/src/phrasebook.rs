//! Lists of phrases under their meanings, for each language. `*` stands for any ending.

use std::collections::BTreeMap;
use std::ops::Range;

use asktab_protocol::Language;
use asktab_text::{Word, split_at_capitals, words};
use serde::de::DeserializeOwned;

pub struct Phrasebook<C>([Vec<Phrase<C>>; Language::ALL.len()]);

struct Phrase<C> {
    cue: C,
    /// Each with whether it takes any ending.
    words: Vec<(String, bool)>,
}

impl<C> Phrase<C> {
    fn starts(&self, typed: &[Word]) -> bool {
        let is_typed = |((own, is_open), it): (&(String, bool), &Word)| {
            it.folded == *own || (*is_open && it.folded.starts_with(own))
        };
        typed.len() >= self.words.len() && self.words.iter().zip(typed).all(is_typed)
    }
}

impl<C: Copy + Ord + DeserializeOwned> Phrasebook<C> {
    pub fn new(sources: [&str; Language::ALL.len()]) -> Self {
        Self(sources.map(|source| {
            let lists: BTreeMap<C, String> = toml::from_str(source).expect("the packs are valid");
            let phrase = |cue: C, text: &str| Phrase {
                cue,
                words: words(text)
                    .into_iter()
                    .map(|it| (it.folded, text[it.span.end..].starts_with('*')))
                    .collect(),
            };
            let all = lists
                .iter()
                .flat_map(|(cue, list)| list.split(',').map(move |it| phrase(*cue, it)));
            all.filter(|it| !it.words.is_empty()).collect()
        }))
    }

    /// The longest phrase at each place, with its bytes.
    pub fn longest(
        &self,
        typed: &[Word],
        language: Language,
        is_wanted: impl Fn(C) -> bool,
    ) -> Vec<(C, Range<usize>)> {
        let (mut found, mut at) = (Vec::new(), 0);
        while at < typed.len() {
            let here = self.0[language as usize]
                .iter()
                .filter(|it| is_wanted(it.cue) && it.starts(&typed[at..]));
            let longest = here.max_by_key(|it| (it.words.len(), it.words[0].0.len()));
            let length = longest.map_or(1, |it| it.words.len());
            found.extend(
                longest.map(|it| (it.cue, typed[at].span.start..typed[at + length - 1].span.end)),
            );
            at += length;
        }
        found
    }

    /// Every phrase, whatever overlaps it.
    pub fn all(&self, typed: &[Word], language: Language) -> Vec<(C, Range<usize>)> {
        let at = |at: usize| {
            let here = self.0[language as usize].iter().filter(move |it| it.starts(&typed[at..]));
            here.map(move |it| {
                (it.cue, typed[at].span.start..typed[at + it.words.len() - 1].span.end)
            })
        };
        (0..typed.len()).flat_map(at).collect()
    }

    /// Whether a name holds one of the cue's phrases, in any language.
    pub fn is_in(&self, cue: C, name: &str) -> bool {
        let name = words(&split_at_capitals(name));
        self.0
            .iter()
            .flatten()
            .any(|it| it.cue == cue && (0..name.len()).any(|at| it.starts(&name[at..])))
    }

    /// Whether a name, less any unit in brackets, is one of them.
    pub fn is_whole(&self, cue: C, name: &str) -> bool {
        let name =
            words(&split_at_capitals(name.split(['(', ',', '（', '/']).next().unwrap_or_default()));
        self.0
            .iter()
            .flatten()
            .any(|it| it.cue == cue && it.words.len() == name.len() && it.starts(&name))
    }
}
