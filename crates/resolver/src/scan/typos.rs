//! Mends a slip of one letter in a keyword or a business noun that means nothing as typed.

use asktab_text::{Word, is_slip, words};

use super::Question;
use crate::lexicon::Pack;
use crate::schema::{Schema, meanings};

impl Question<'_> {
    /// Replaces the atom with the one known word that is a slip away, and gives that word.
    pub fn mend(&mut self, at: usize, schema: &Schema) -> Option<String> {
        let typed = &self.atoms[at];
        if typed.is_ideograph() || !meanings(std::slice::from_ref(typed)).is_empty() {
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
        if close.is_empty() {
            let is_root_slip =
                |it: &&Word| typed.roots.iter().any(|root| is_slip(&root.folded, &it.folded));
            close = known.iter().filter(is_root_slip).collect();
        }
        let meant = close.first().filter(|first| close.iter().all(|it| it.stem == first.stem))?;
        self.atoms[at] = Word { span: typed.span.clone(), ..(*meant).clone() };
        Some(meant.folded.clone())
    }
}

fn known_words(pack: &Pack, schema: &Schema) -> Vec<Word> {
    let keywords = (pack.entries().filter(|entry| !entry.is_weak))
        .flat_map(|entry| &entry.pattern)
        .map(|word| word.folded.as_str());
    let headers = schema.fields.iter().flat_map(|field| field.name.words.iter().cloned());
    let is_long = |word: &&str| word.len() > 3;
    headers.chain(keywords.chain(pack.nouns()).filter(is_long).flat_map(words)).collect()
}
