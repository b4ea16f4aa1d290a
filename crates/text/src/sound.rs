//! Compares words across the Latin and Cyrillic alphabets.

use crate::Word;
use crate::fold::is_cyrillic;
use crate::stem::{strip_any, without_case_ending};

const VOWELS: [&str; 5] = ["a", "e", "i", "o", "u"];

/// Whether `typed` is `name` in the other alphabet. A Cyrillic `typed` may be inflected.
pub fn transliterates(typed: &Word, name: &Word) -> bool {
    if is_cyrillic(&typed.folded) == is_cyrillic(&name.folded) {
        return false;
    }
    let name = sound(&name.folded);
    if name.len() < 3 {
        return false;
    }
    if sound(&typed.folded) == name {
        return true;
    }
    let root = sound(without_case_ending(&typed.folded));
    is_cyrillic(&typed.folded)
        && root.len() >= 4
        && name.strip_prefix(&root).is_some_and(|rest| matches!(rest, "" | "a" | "i" | "ia" | "o"))
}

/// A key that is equal for any two words that [`transliterates`] accepts, and for some others.
pub(crate) fn sound_key(folded: &str) -> String {
    // Codes and serial numbers fill the largest indexes.
    if folded.bytes().all(|byte| byte.is_ascii_digit()) {
        return folded.to_owned();
    }
    let mut key = sound(folded);
    while let Some(root) = strip_any(&key, &VOWELS, 3)
        .or_else(|| strip_any(&key, &["om", "em", "ov", "ev", "am", "ah"], 3))
    {
        key.truncate(root.len());
    }
    key
}

/// A Latin spelling in which the rival ways to write one sound are merged.
pub(crate) fn sound(folded: &str) -> String {
    let mut sound = String::with_capacity(folded.len());
    let mut letters = folded.chars().peekable();
    while let Some(letter) = letters.next() {
        let mut buffer = [0; 4];
        let spelling = match letter {
            'k' if letters.next_if_eq(&'h').is_some() => "h",
            'g' if letters.next_if_eq(&'h').is_some() => "g",
            'p' if letters.next_if_eq(&'h').is_some() => "f",
            'c' if letters.peek() == Some(&'h') => "c",
            'c' | 'q' => "k",
            'w' => "v",
            'x' => "ks",
            'y' | 'j' => "i",
            _ => latin(letter).unwrap_or_else(|| letter.encode_utf8(&mut buffer)),
        };
        for next in spelling.chars() {
            // "Yesil" is «Есиль».
            if next == 'e' && sound.ends_with('i') {
                sound.pop();
            }
            if !next.is_alphabetic() || !sound.ends_with(next) {
                sound.push(next);
            }
        }
    }
    sound
}

fn latin(letter: char) -> Option<&'static str> {
    const FROM_A_TO_YA: [&str; 32] = [
        "a", "b", "v", "g", "d", "e", "zh", "z", "i", "i", "k", "l", "m", "n", "o", "p", "r", "s",
        "t", "u", "f", "h", "ts", "ch", "sh", "shch", "", "i", "", "e", "iu", "ia",
    ];
    FROM_A_TO_YA.get((letter as usize).checked_sub('а' as usize)?).copied()
}
