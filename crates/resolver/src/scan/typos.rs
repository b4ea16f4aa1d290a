//! Mends a slip of one letter in a long word that means nothing as typed.
//!
//! Cell values are never mended: the word may name something that the table does not hold.

use asktab_text::{Word, words};

use super::Question;
use crate::lexicon::Pack;
use crate::schema::{Schema, concepts_named};

const SHORTEST_MENDED: usize = 5;
/// In shorter words a changed letter too often makes another word: "score" and "store".
const SHORTEST_WITH_CHANGED_LETTER: usize = 7;

impl Question<'_> {
    /// Replaces the atom with the one known word that is a slip away, and gives that word.
    pub fn mend(&mut self, at: usize, schema: &Schema) -> Option<String> {
        let typed = &self.atoms[at];
        if !typed.folded.chars().all(char::is_alphabetic)
            || !concepts_named(std::slice::from_ref(typed)).is_empty()
        {
            return None;
        }
        let known = known_words(self.pack, schema);
        let mut close: Vec<_> =
            known.iter().filter(|it| is_slip(&typed.folded, &it.folded)).collect();
        if close.is_empty() && typed.stem != typed.folded {
            let ending = typed.folded.strip_prefix(&typed.stem)?;
            let inflected = |known: &Word| format!("{}{ending}", known.stem);
            close = known.iter().filter(|it| is_slip(&typed.folded, &inflected(it))).collect();
        }
        let meant = close.first().filter(|first| close.iter().all(|it| it.stem == first.stem))?;
        self.atoms[at] = Word { span: typed.span.clone(), ..(*meant).clone() };
        Some(meant.folded.clone())
    }
}

fn known_words(pack: &Pack, schema: &Schema) -> Vec<Word> {
    let keywords = (pack.entries.iter().filter(|entry| !entry.meanings.is_empty()))
        .flat_map(|entry| &entry.pattern)
        .map(|word| word.folded.as_str());
    let headers = schema.fields.iter().flat_map(|field| field.name.words.iter().cloned());
    headers.chain(keywords.chain(pack.nouns()).flat_map(words)).collect()
}

fn is_slip(typed: &str, known: &str) -> bool {
    let (typed_length, known_length) = (typed.chars().count(), known.chars().count());
    let is_swap = || typed_length == known_length && strsim::levenshtein(typed, known) == 2;
    // A letter more or less at the end makes a new word: "count" and "county".
    typed_length.min(known_length) >= SHORTEST_MENDED
        && typed.chars().next() == known.chars().next()
        && !(typed.starts_with(known) || known.starts_with(typed))
        && strsim::osa_distance(typed, known) == 1
        && (typed_length != known_length
            || typed_length >= SHORTEST_WITH_CHANGED_LETTER
            || is_swap())
}
