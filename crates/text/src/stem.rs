//! Strips inflection, and nothing else.
//!
//! Snowball's stemmers suit search, not names: they join "university" with "universal", and cut
//! «Астана» as a verb while «Астане» stays a noun.

use crate::fold::is_cyrillic;

pub(crate) fn stem(folded: &str) -> String {
    if folded.bytes().all(|byte| byte.is_ascii_lowercase()) {
        english(folded)
    } else if is_cyrillic(folded) && folded.chars().all(char::is_alphabetic) {
        russian(folded)
    } else {
        folded.to_owned()
    }
}

fn english(word: &str) -> String {
    let mut stem = singular(word).to_owned();
    let verb = stem.strip_suffix("ing").or_else(|| stem.strip_suffix("ed"));
    if let Some(root) = verb.filter(|root| root.len() >= 3 && root.bytes().any(is_vowel))
        && !stem.ends_with("eed")
    {
        stem = root.to_owned();
        if let [.., before, last] = *stem.as_bytes()
            && before == last
            && stem.len() > 3
            && !b"sz".contains(&last)
            && (last != b'l' || stem.len() > 6)
        {
            stem.pop();
        } else if is_short_syllable(&stem) {
            stem.push('e');
        }
    }
    // A final `e` tells "plane" from "plan", but would part "boxes" from "box".
    if stem.len() > 3 && stem.strip_suffix('e').is_some_and(|root| !is_short_syllable(root)) {
        stem.pop();
    }
    if stem.len() > 3 && stem.ends_with('y') {
        stem.pop();
        stem.push('i');
    }
    stem
}

fn singular(word: &str) -> &str {
    let keeps_its_s = word.len() <= 3 || ["ss", "us", "is"].iter().any(|end| word.ends_with(end));
    match word.strip_suffix('s') {
        Some(root) if !keeps_its_s || word == "ids" || word == "skus" => root,
        _ => word,
    }
}

fn is_vowel(letter: u8) -> bool {
    b"aeiouy".contains(&letter)
}

fn is_short_syllable(root: &str) -> bool {
    let bytes = root.as_bytes();
    bytes.iter().filter(|&&letter| is_vowel(letter)).count() == 1
        && matches!(*bytes, [.., vowel, last] if is_vowel(vowel) && !b"wx".contains(&last))
}

/// The endings of nouns and adjectives, longest first.
const ENDINGS: [&str; 51] = [
    "иями", "ями", "ами", "иях", "иям", "ией", "ием", "ого", "его", "ому", "ему", "ыми", "ими",
    "ах", "ях", "ам", "ям", "ов", "ев", "ом", "ем", "ой", "ей", "ий", "ый", "ая", "яя", "ое", "ее",
    "ые", "ие", "ую", "юю", "ых", "их", "ым", "им", "ия", "ии", "ию", "ью", "а", "я", "о", "е",
    "ы", "и", "у", "ю", "ь", "й",
];

/// A stem can end as a case does («объём», «Ростов»), and must lose that in every form.
const FALSE_ENDINGS: [&str; 8] = ["ом", "ем", "ов", "ев", "ам", "ах", "им", "ь"];

fn russian(word: &str) -> String {
    let mut stem = without_case_ending(word);
    if stem.len() < word.len() {
        stem = strip_any(stem, &FALSE_ENDINGS, 3).unwrap_or(stem);
    }
    // «отменённый» and «отменён».
    if stem.ends_with("нн") {
        stem = stem.strip_suffix('н').unwrap_or(stem);
    }
    // The fleeting vowel: «курток» and «куртка», «продавец» and «продавца».
    for (full, short) in [("ок", 'к'), ("ек", 'к'), ("ец", 'ц')] {
        if let Some(root) = strip_any(stem, &[full], 3) {
            return format!("{root}{short}");
        }
    }
    stem.to_owned()
}

pub(crate) fn without_case_ending(word: &str) -> &str {
    strip_any(word, &ENDINGS, 3)
        // «чай», «чая», «чаем».
        .or_else(|| strip_any(word, &["й", "я", "ю"], 2))
        .unwrap_or(word)
}

pub(crate) fn strip_any<'a>(word: &'a str, endings: &[&str], shortest: usize) -> Option<&'a str> {
    endings
        .iter()
        .filter_map(|ending| word.strip_suffix(ending))
        .find(|root| root.chars().count() >= shortest)
}
