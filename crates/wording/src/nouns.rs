//! Fits the names of columns into phrases: their case, and the plural of what they identify.

use asktab_protocol::Language;
use asktab_text::{is_ideograph, split_at_capitals};

use crate::messages::Messages;

/// The longest case ending that may follow a stem in `nouns.plurals`.
const LONGEST_ENDING: usize = 2;

/// Only a plain first word is changed: "iPhone" and "unit_price" are spelt so.
pub fn capitalised(text: &str) -> String {
    let word = text.split([' ', ',', ':']).next().unwrap_or_default();
    let mut letters = text.chars();
    match word.chars().all(|it| it.is_lowercase() || it == '-') {
        true => letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect(),
        false => text.to_owned(),
    }
}

/// "Unit Price" as it stands within a phrase. Acronyms stay, and so does all from the first bracket
/// or quote, where values ar
pub fn lowered(text: &str) -> String {
    let (names, rest) = text.split_at(text.find(['(', '“']).unwrap_or(text.len()));
    let lower = |word: &str| {
        let is_plain = word.chars().count() > 1 && word.chars().skip(1).all(char::is_lowercase);
        if is_plain { word.to_lowercase() } else { word.to_owned() }
    };
    Vec::from_iter(names.split([' ', '_']).map(lower)).join(" ") + rest
}

/// What a column such as "Order ID" identifies. A table may be in another language than its reader.
pub fn identified(column: &str) -> Option<String> {
    let marks = || Language::ALL.into_iter().flat_map(|it| Messages::full(it).words("nouns.ids"));
    if column.contains(is_ideograph) {
        let stem = marks().find_map(|mark| column.strip_suffix(mark))?;
        return Some(stem.to_owned()).filter(|it| it.chars().count() > 1);
    }
    let spaced = split_at_capitals(column);
    let words = Vec::from_iter(spaced.split([' ', '_', '.']).filter(|it| !it.is_empty()));
    let is_mark = |word: &str| marks().any(|it| it.to_lowercase() == word.to_lowercase());
    match &words[..] {
        [rest @ .., mark] | [mark, rest @ ..] if is_mark(mark) && !rest.is_empty() => {
            Some(rest.join(" "))
        }
        _ => None,
    }
}

/// `None` where the language's rules and list do not give it.
pub fn plural(noun: &str, messages: Messages) -> Option<String> {
    let lower = noun.to_lowercase();
    let listed = messages.words("nouns.plurals").find_map(|entry| {
        let (singular, plural) = entry.split_once('=')?;
        let fits = match singular.strip_suffix('*') {
            Some(stem) => lower.strip_prefix(stem)?.chars().count() <= LONGEST_ENDING,
            None => lower == singular,
        };
        fits.then(|| plural.to_owned())
    });
    listed.or_else(|| english_plural(noun).filter(|_| messages.language == Language::English))
}

fn english_plural(noun: &str) -> Option<String> {
    let noun = lowered(noun);
    let ends = |endings: &[&str]| endings.iter().any(|it| noun.ends_with(it));
    // "Shipped by" and "Country of origin" do not end with their noun.
    let has_preposition = noun.split(' ').any(|it| ["of", "by", "to", "in", "at"].contains(&it));
    if has_preposition
        || ends(&["ed"])
        || !noun.chars().all(|it| it.is_ascii_alphabetic() || " -".contains(it))
    {
        return None;
    }
    Some(match noun.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ends(&["ss", "us", "x", "ch", "sh"]) => noun + "es",
        _ if ends(&["s"]) => noun,
        _ => noun + "s",
    })
}
