//! The words of a request that are searched for.

use std::ops::Range;

use asktab_protocol::SearchTerm;
use asktab_text::{Word, each_token, is_ideograph, senses};

use super::{Cue, Request};

/// A Chinese character alone says less than a pair of them.
const CHARACTER_WEIGHT: f32 = 0.6;
const PAIR_WEIGHT: f32 = 0.7;
/// For a word that routes the question, and may be in the passage too.
const CUE_WEIGHT: f32 = 0.4;
const MOST_TERMS: usize = 48;
const MOST_SYNONYMS: usize = 16;

impl Request {
    /// All but its small words, and those in `taken`, which a filter has used.
    pub fn terms(&self, taken: &[Range<usize>]) -> Vec<SearchTerm> {
        let weight = |word: &Word| {
            let holds = |span: &Range<usize>| span.contains(&word.span.start);
            match self.cues.iter().find(|it| holds(&it.1)).map(|it| it.0) {
                _ if taken.iter().any(holds) => 0.0,
                None | Some(Cue::Price) => 1.0,
                Some(Cue::Speaker) if self.has(Cue::Saying) || self.has(Cue::Entries) => 0.0,
                Some(Cue::Speaker | Cue::Computing | Cue::Moving) => CUE_WEIGHT,
                Some(_) => 0.0,
            }
        };
        let is_one_run = |a: &Word, b: &Word| {
            a.is_ideograph()
                && b.is_ideograph()
                && a.span.end == b.span.start
                && weight(a) == weight(b)
        };
        let mut terms: Vec<SearchTerm> = Vec::new();
        for run in self.words.chunk_by(is_one_run).filter(|it| weight(&it[0]) > 0.0) {
            each_token(&self.text[run[0].span.start..run[run.len() - 1].span.end], &mut |token| {
                let own = match token.chars().count() {
                    _ if !token.starts_with(is_ideograph) => 1.0,
                    1 => CHARACTER_WEIGHT,
                    _ => PAIR_WEIGHT,
                };
                if terms.iter().all(|it| it.token != token) {
                    terms.push(SearchTerm {
                        token: token.to_owned(),
                        synonyms: self.synonyms(token),
                        weight: own * weight(&run[0]),
                        is_required: false,
                    });
                }
            });
        }
        terms.truncate(MOST_TERMS);
        terms
    }

    /// From the dictionary, in all languages, and the names of a ticker.
    fn synonyms(&self, token: &str) -> Vec<String> {
        let mut term = asktab_text::words(token);
        term.iter_mut().for_each(|it| it.find_roots(self.language));
        let listed = senses(&term).into_iter().flat_map(|line| line.split(['|', ',']));
        let names = super::securities::listed_names(token).unwrap_or_default();
        let mut synonyms: Vec<String> = names
            .into_iter()
            .chain(listed)
            .filter_map(one_token)
            .filter(|it| it != token)
            .collect();
        synonyms.truncate(MOST_SYNONYMS);
        synonyms
    }
}

/// A word, or two Chinese characters.
fn one_token(text: &str) -> Option<String> {
    match &asktab_text::words(text)[..] {
        [word] if !word.is_ideograph() => Some(word.folded.clone()),
        [first, second] if first.is_ideograph() && second.is_ideograph() => {
            Some(text.trim().to_owned())
        }
        _ => None,
    }
}
