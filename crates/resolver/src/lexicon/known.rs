//! Which words of a text a language's pack knows, whatever the tables hold.

use asktab_protocol::Language;
use asktab_text::{LONGEST_TERM, Word};

use super::{Entry, Pack};

pub struct KnownPhrase {
    pub length: usize,
    /// Whether questions are built of it, as they are of "average" and "last month". Otherwise it is
    /// only a word that the pack has met.
    pub is_keyword: bool,
}

/// The phrases that `typed` starts with.
pub fn known_phrases(typed: &[Word], language: Language) -> Vec<KnownPhrase> {
    let pack = Pack::of(language);
    let is_keyword = |entry: &Entry| {
        // An ending that is no inflection makes another word: «Мартин» of «март*».
        let is_inflected = entry.pattern.iter().zip(typed).all(|(known, word)| {
            pack.suffixes || word.stem.len() <= known.folded.len() || word.folded == known.folded
        });
        is_inflected && !(entry.is_weak && entry.meanings.is_empty())
    };
    let phrases = pack.phrases_at(typed).into_iter().map(|it| (it.pattern.len(), is_keyword(it)));
    let cues = pack.cues_at(typed).map(|(_, length)| (length, false));
    let nouns = (1..=typed.len().min(LONGEST_TERM))
        .filter(|length| !pack.concepts_named(&typed[..*length]).is_empty())
        .map(|length| (length, true));
    let all = phrases.chain(cues).chain(nouns);
    all.map(|(length, is_keyword)| KnownPhrase { length, is_keyword }).collect()
}
