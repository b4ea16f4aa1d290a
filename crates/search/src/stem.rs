//! What the forms of a word have in common, in each language.

use asktab_protocol::Language;
use frostem::{Algorithm, Stemmer};

/// Folded, the outermost kinds first: cases, possessives, plurals, then the endings of verbs.
const KAZAKH_LAYERS: [&str; 4] = [
    "ндагы ндеги дагы деги тагы теги нан нен дан ден тан тен мен бен пен нын нин дын дин тын тин нда нде га ге ка ке на не ны ни ды ди ты ти да де та те",
    "ымыз имиз ыныз иниз мыз миз ныз низ сын син сы си ын ин ым им ы и",
    "лар лер дар дер тар тер",
    "ылады иледи ылган илген атын етин ады еди айды ейди ган ген кан кен ыл ил у",
];
const SHORTEST_ROOT: usize = 3;

/// The language in which a word is stemmed: the wanted one, if the word is in its script.
pub(crate) fn language_for(token: &str, wanted: Language) -> Language {
    let is_cyrillic = token.starts_with(|it| ('\u{400}'..='\u{4ff}').contains(&it));
    match wanted {
        Language::Kazakh if is_cyrillic => wanted,
        _ if is_cyrillic => Language::Russian,
        Language::Indonesian if token.is_ascii() => wanted,
        _ if token.is_ascii() => Language::English,
        _ => Language::Chinese,
    }
}

pub(crate) fn stem(token: &str, language: Language) -> String {
    let snowball = |algorithm| Stemmer::new(algorithm).stem(token).into_owned();
    match language {
        Language::English => snowball(Algorithm::English),
        Language::Russian => snowball(Algorithm::Russian),
        Language::Kazakh => kazakh(token).to_owned(),
        // A prefix swallows a root's k or t, and Snowball does not put it back: kirim, pengiriman.
        Language::Indonesian => match snowball(Algorithm::Indonesian) {
            root if root.len() > 4 && root.starts_with(['k', 't']) => root[1..].to_owned(),
            root => root,
        },
        Language::Chinese => token.to_owned(),
    }
}

fn kazakh(token: &str) -> &str {
    KAZAKH_LAYERS.iter().fold(token, |word, layer| {
        let mut roots = layer.split(' ').filter_map(|suffix| word.strip_suffix(suffix));
        roots.find(|root| root.chars().count() >= SHORTEST_ROOT).unwrap_or(word)
    })
}

/// Stems that share this many first letters are likely kin: "cancel" and "cancellation".
pub(crate) fn kin_letters(language: Language) -> usize {
    if language == Language::Kazakh { 4 } else { 5 }
}
