//! Cuts a question into words and the signs that matter.

use asktab_protocol::Language;
use asktab_text::{Word, fold, words};

use crate::lexicon::Keyword::{self, *};
use crate::lexicon::Pack;

/// Punctuation that never changes what is asked. Any other sign must be accounted for.
const IDLE_SIGNS: &str = ".?!:'\"`«»“”„‘’()[]_…。？！：（）【】《》「」";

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
        let (before, after) = (&question[..span.start], &question[span.end..]);
        let is_letter = |it: char| it.is_alphabetic() && it < '\u{3400}';
        let is_hyphen = sign == '-'
            && (before.ends_with(is_letter) && after.starts_with(char::is_alphanumeric)
                || before.ends_with(char::is_numeric) && after.starts_with(is_letter));
        // "v/s", "s/d".
        let is_initial = |mut letters: Vec<char>| {
            letters.resize(2, ' ');
            is_letter(letters[0]) && !letters[1].is_alphanumeric()
        };
        let is_shorthand = sign == '/'
            && is_initial(before.chars().rev().take(2).collect())
            && is_initial(after.chars().take(2).collect());
        if pair || !(sign.is_whitespace() || is_hyphen || is_shorthand || IDLE_SIGNS.contains(sign))
        {
            atoms.push(Word::new(span.clone(), fold(&question[span])));
        }
    }
}

/// The atoms as one language cuts them: with their roots, and with what it glues together apart.
pub fn in_language(question: &str, atoms: &[Word], pack: &Pack) -> Vec<Word> {
    let mut cut = Vec::new();
    for atom in atoms {
        let typed = &question[atom.span.clone()];
        if pack.noun_last && question[..atom.span.start].ends_with('-') && atom.is_case_ending() {
            continue;
        }
        // "top5" and "Rp500".
        let lead = typed.find(|it: char| it.is_ascii_digit()).filter(|&at| {
            [Top, Currency, Nth].iter().any(|word| pack.means(&fold(&typed[..at]), *word))
        });
        let clitic = pack.clitics().find_map(|clitic| {
            let root = typed.len().checked_sub(clitic.len()).filter(|it| *it > clitic.len())?;
            (fold(typed.get(root..)?) == clitic).then_some(root)
        });
        match lead.or(clitic).map(|at| atom.span.start + at) {
            None => cut.push(atom.clone()),
            Some(middle) => cut.extend(
                [atom.span.start..middle, middle..atom.span.end]
                    .map(|span| Word::new(span.clone(), fold(&question[span]))),
            ),
        }
    }
    cut.iter_mut().for_each(|atom| atom.find_roots(pack.language));
    if pack.language == Language::Kazakh {
        cut.iter_mut().for_each(Word::unstem);
    }
    cut
}

pub fn is_sign(atom: &Word) -> bool {
    !atom.folded.starts_with(char::is_alphanumeric)
}

pub fn sign_meaning(sign: &str) -> Option<&'static [Keyword]> {
    Some(match sign {
        "," | ";" | "、" => &[Comma],
        "&" => &[And],
        "-" | "–" | "—" | "−" | "~" => &[Dash],
        "+" => &[Plus],
        "*" | "×" => &[Times],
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
