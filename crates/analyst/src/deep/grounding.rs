//! Fills the references in a model's prose, and refuses prose with a figure of the model's own.

use asktab_protocol::{Language, ResultSet, Value};
use asktab_text::format_value;

/// Parts of words that state an amount with no digit.
#[rustfmt::skip]
const AMOUNT_WORDS: &[&str] = &[
    "half", "halved", "double", "twice", "triple", "third of", "a third", "hundred", "thousand", "million", "billion", "percent", "per cent",
    "половин", "вдвое", "втрое", "треть ", "тысяч", "миллион", "миллиард", "млн", "млрд", "процент",
    "жарты", " есе ", "мың", "пайыз", "setengah", "kali lipat", "ribu ", "juta", "miliar", "persen",
    "一半", "倍", "百分之", "万", "亿", "成左右",
];

/// `fill_in` puts the question's values back. `known` is text that the tab itself wrote, whose years
/// and names a model may repeat.
pub(super) fn grounded(
    prose: &str,
    results: &[&ResultSet],
    fill_in: &dyn Fn(&str) -> String,
    known: &[&str],
    language: Language,
) -> Option<String> {
    // Two figures run together would be a third.
    if prose.contains("}{") {
        return None;
    }
    let mut pieces = prose.split('{');
    let own = |words: &str| is_free_of_figures(words, fill_in, known).then(|| fill_in(words));
    let mut text = own(pieces.next()?)?;
    for piece in pieces {
        let (reference, after) = piece.split_once('}')?;
        let places = reference
            .trim()
            .strip_prefix('r')?
            .split('.')
            .map(|it| it.parse::<usize>().ok()?.checked_sub(1));
        let [result, row, column] = places.collect::<Option<Vec<_>>>()?[..] else { return None };
        let result = results.get(result)?;
        let cell = result.head.get(row)?.get(column).filter(|it| **it != Value::Null)?;
        text += &format_value(cell, result.columns[column].kind, language);
        text += &own(after)?;
    }
    Some(text)
}

pub(crate) fn is_free_of_figures(
    words: &str,
    fill_in: &dyn Fn(&str) -> String,
    known: &[&str],
) -> bool {
    let is_allowed = |word: &str| {
        let is_placeholder = word.starts_with('$')
            && fill_in(word) != word
            && word[1..].bytes().all(|it| it.is_ascii_digit());
        let is_name = word.starts_with(char::is_alphabetic)
            || word.parse().is_ok_and(|year: u32| (1_900..2_200).contains(&year));
        is_placeholder || (is_name && known.iter().any(|it| it.contains(word)))
    };
    let is_apart = |letter: char| {
        !(letter.is_numeric() || letter == '$' || (letter.is_alphabetic() && letter.len_utf8() < 3))
    };
    let lower = words.to_lowercase();
    words.split(is_apart).filter(|word| word.contains(char::is_numeric)).all(is_allowed)
        && !AMOUNT_WORDS.iter().any(|it| lower.contains(it))
}
