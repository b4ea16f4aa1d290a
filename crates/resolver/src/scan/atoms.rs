//! Cuts a question into words and the signs that matter.

use asktab_text::{Word, words};

use crate::lexicon::Keyword::{self, *};

/// Punctuation that never changes what is asked. Any other sign must be accounted for.
const IDLE_SIGNS: &str = ".?!:'\"`«»“”„‘’()[]_…，。？！";

/// The words of a question, and its signs as words of their own.
pub fn atoms(question: &str) -> Vec<Word> {
    let mut atoms = Vec::new();
    let mut at = 0;
    for word in words(question) {
        push_signs(question, at..word.span.start, &mut atoms);
        at = word.span.end;
        atoms.push(word);
    }
    push_signs(question, at..question.len(), &mut atoms);
    atoms
}

fn push_signs(question: &str, gap: std::ops::Range<usize>, atoms: &mut Vec<Word>) {
    let mut at = gap.start;
    while let Some(sign) = question[at..gap.end].chars().next() {
        let pair = ["<=", ">=", "!=", "<>", "=="].iter().any(|it| question[at..].starts_with(it));
        let span = at..at + if pair { 2 } else { sign.len_utf8() };
        at = span.end;
        let is_hyphen = sign == '-'
            && question[..span.start].ends_with(char::is_alphabetic)
            && question[span.end..].starts_with(char::is_alphanumeric);
        if pair || !(sign.is_whitespace() || is_hyphen || IDLE_SIGNS.contains(sign)) {
            let folded = question[span.clone()].to_owned();
            atoms.push(Word { span, stem: folded.clone(), folded });
        }
    }
}

pub fn is_sign(atom: &Word) -> bool {
    !atom.folded.starts_with(char::is_alphanumeric)
}

pub fn sign_meaning(sign: &str) -> Option<&'static [Keyword]> {
    Some(match sign {
        "," | ";" => &[Comma],
        "&" => &[And],
        "-" | "–" | "—" | "−" => &[Dash],
        "/" => &[Divided],
        "%" => &[Share],
        "=" | "==" => &[Equal],
        "!=" | "<>" | "≠" => &[Not, Equal],
        ">" => &[Greater],
        "<" => &[Less],
        ">=" | "≥" => &[AtLeast],
        "<=" | "≤" => &[AtMost],
        "$" | "€" | "£" | "₸" | "₽" | "¥" => &[Currency],
        "#" | "№" => &[],
        _ => return None,
    })
}
