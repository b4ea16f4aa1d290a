//! Finds the values of a small column in translation, in part or misspelt.

use std::collections::HashMap;
use std::ops::Range;

use asktab_protocol::Likeness;

use crate::{Gloss, Term, Word, senses, terms, words};

/// Among more values than this, something is like any word.
pub(crate) const MOST_VALUES: usize = 1_000;
/// Words that fit more values than this name none of them.
const MOST_RIVALS: usize = 4;

#[derive(Debug, Default)]
pub(crate) struct LooseValues {
    values: Vec<(Vec<Word>, Vec<Term>)>,
    /// Places in `values`, under their senses and their words' first letters.
    filed: HashMap<String, Vec<usize>>,
}

fn opening(word: &Word) -> &str {
    word.folded.char_indices().nth(2).map_or(&word.folded, |(end, _)| &word.folded[..end])
}

impl LooseValues {
    pub fn new(values: &[Box<str>]) -> Self {
        let mut loose = Self::default();
        for (place, value) in values.iter().enumerate() {
            let words = words(value);
            let terms = terms(&words, senses);
            let senses = terms.iter().flat_map(|term| term.senses.iter().copied());
            for key in senses.chain(words.iter().map(opening)) {
                loose.filed.entry(key.to_owned()).or_default().push(place);
            }
            loose.values.push((words, terms));
        }
        loose
    }

    /// The words of `typed` that name a value, with its place.
    pub fn find(&self, typed: &[Word], gloss: &Gloss) -> Vec<(Range<usize>, usize, Likeness)> {
        let senses = gloss.known.iter().flat_map(|term| term.senses.iter().copied());
        let keys = senses.chain(typed.iter().map(opening));
        let mut places: Vec<_> = keys.filter_map(|key| self.filed.get(key)).flatten().collect();
        places.sort_unstable();
        places.dedup();
        let mut found = Vec::new();
        for &place in places {
            let (words, terms) = &self.values[place];
            for mention in gloss.mentions(words, terms, |_| false) {
                let likeness = match mention.likeness {
                    likeness if mention.terms.len() == terms.len() => {
                        likeness.max(Likeness::Translated)
                    }
                    Likeness::Misspelt => continue,
                    _ if is_telling(&typed[mention.words.clone()]) => Likeness::Partial,
                    _ => continue,
                };
                found.push((mention.words, place, likeness));
            }
        }
        for &place in typed
            .iter()
            .filter(|it| it.is_ideograph())
            .filter_map(|it| self.filed.get(&it.folded))
            .flatten()
        {
            found.extend(
                shortened(typed, &self.values[place].0)
                    .map(|words| (words, place, Likeness::Partial)),
            );
        }
        found.sort_by_key(|(words, place, likeness)| (words.start, words.end, *likeness, *place));
        found.dedup();
        let likeliest = found.chunk_by(|a, b| a.0 == b.0).flat_map(|rivals| {
            let count = rivals.iter().take_while(|it| it.2 == rivals[0].2).count();
            &rivals[..if count > MOST_RIVALS { 0 } else { count }]
        });
        likeliest.cloned().collect()
    }
}

/// A number or an initial is too little to know a value by.
fn is_telling(part: &[Word]) -> bool {
    let letters = |word: &Word| word.folded.chars().filter(|it| it.is_alphabetic()).count();
    part.iter().map(|it| if it.is_ideograph() { 2 } else { letters(it) }).sum::<usize>() >= 3
}

/// Chinese shortens a name by dropping its end: "笔记本" for "笔记本电脑".
fn shortened(typed: &[Word], value: &[Word]) -> Option<Range<usize>> {
    let shared = |start: usize| {
        typed[start..].iter().zip(value).take_while(|(a, b)| a.folded == b.folded).count()
    };
    let longest =
        (0..typed.len()).map(|start| start..start + shared(start)).max_by_key(Range::len)?;
    (longest.len() >= 2 && 2 * longest.len() >= value.len() && longest.len() < value.len())
        .then_some(longest)
}
