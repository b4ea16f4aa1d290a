//! Which words of a question are like those of a name.

use std::ops::Range;

use asktab_protocol::Likeness;
use asktab_text::{Gloss, Word, senses, split_at_capitals, terms, words};

const SHORTEST_PART: usize = 3;
const ABBREVIATION: Range<usize> = 2..6;

/// `unitPrice_usd` as "unit Price usd".
pub(super) fn spaced(name: &str) -> String {
    split_at_capitals(name).replace(['_', '.'], " ")
}

/// The stretches that are like some of the label, each with how.
pub(super) fn links(
    typed: &[Word],
    gloss: &Gloss,
    label: &str,
) -> Vec<(Range<usize>, &'static str)> {
    let named = words(label);
    let terms = terms(&named, senses);
    let span = |words: Range<usize>| typed[words.start].span.start..typed[words.end - 1].span.end;
    let mut found = Vec::new();
    for mention in gloss.mentions(&named, &terms, |_| true) {
        let how = match (mention.terms.len(), mention.likeness) {
            (count, Likeness::Translated) if count == terms.len() => "translates name",
            (count, _) if count == terms.len() => "says name",
            (2.., _) => "says words",
            (_, Likeness::Exact) => "says word",
            (_, Likeness::Translated) => "translates word",
            _ => "resembles word",
        };
        found.push((span(mention.words), how));
    }
    for own in named.iter().filter(|it| it.folded.starts_with(char::is_alphabetic)) {
        let length = own.folded.chars().count();
        for (at, word) in typed.iter().enumerate().filter(|it| it.1.folded != own.folded) {
            let initials = typed[at..].iter().filter_map(|it| it.folded.chars().next());
            if ABBREVIATION.contains(&length) && own.folded.chars().eq(initials.take(length)) {
                found.push((span(at..at + length), "initials"));
            }
            if shares_part(word, own) {
                found.push((word.span.clone(), "shares part"));
            } else if ABBREVIATION.contains(&length) && abbreviates(&own.folded, &word.folded) {
                found.push((word.span.clone(), "abbreviated"));
            }
        }
    }
    found
}

/// "humidity" and `hum`, or "year" and `releaseyear`.
fn shares_part(typed: &Word, own: &Word) -> bool {
    let is_long = |text: &str, least| text.chars().count() >= least;
    let start = typed.folded.chars().zip(own.folded.chars()).take_while(|(a, b)| a == b).count();
    (is_long(&own.folded, SHORTEST_PART) && typed.folded.starts_with(&own.folded))
        || (is_long(&typed.stem, SHORTEST_PART + 1) && own.folded.contains(&typed.stem))
        || start > SHORTEST_PART + 1
}

/// `qty` and "quantity".
fn abbreviates(short: &str, long: &str) -> bool {
    let mut letters = long.chars();
    short.chars().next() == long.chars().next()
        && short.chars().all(|it| letters.any(|own| own == it))
}
