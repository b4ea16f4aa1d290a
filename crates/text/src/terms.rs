//! Finds a name in a text term by term, in any order and any language.

use std::ops::Range;

use asktab_protocol::Likeness;

use crate::{LONGEST_TERM, Sense, Word, is_slip, transliterates};

/// Only this many terms of a name are looked for.
const MOST_TERMS: usize = 8;
/// How many words such as "of the" may stand between two terms.
const LONGEST_GAP: usize = 2;

pub type Lookup = fn(&[Word]) -> Vec<Sense>;

/// A word of a name, or several that have one meaning.
#[derive(Debug, Clone)]
pub struct Term {
    pub words: Range<usize>,
    pub senses: Vec<Sense>,
}

/// Cuts a name into its longest known terms. Chinese characters that are left over stay together.
pub fn terms(name: &[Word], lookup: Lookup) -> Vec<Term> {
    let mut found: Vec<Term> = Vec::new();
    let mut start = 0;
    while start < name.len() {
        let ends = (start + 1..=name.len().min(start + LONGEST_TERM)).rev();
        let mut known =
            ends.map(|end| Term { words: start..end, senses: lookup(&name[start..end]) });
        let unknown = Term { words: start..start + 1, senses: Vec::new() };
        let term = known.find(|it| !it.senses.is_empty()).unwrap_or(unknown);
        start = term.words.end;
        let is_left_over = |it: &Term| it.senses.is_empty() && name[it.words.start].is_ideograph();
        match found.last_mut() {
            Some(last) if is_left_over(last) && is_left_over(&term) => last.words.end = start,
            _ => found.push(term),
        }
    }
    found
}

/// A stretch of a text that says some terms of a name, and nothing else.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention {
    pub words: Range<usize>,
    /// The places of those terms in the name, in the order of the text.
    pub terms: Vec<usize>,
    /// That of the term which is least alike.
    pub likeness: Likeness,
}

/// A text with the senses of each of its stretches.
pub struct Gloss<'a> {
    words: &'a [Word],
    pub known: Vec<Term>,
}

impl<'a> Gloss<'a> {
    pub fn new(words: &'a [Word], lookup: Lookup) -> Self {
        let spans = (0..words.len()).flat_map(|start| {
            (start + 1..=words.len().min(start + LONGEST_TERM)).map(move |end| start..end)
        });
        let known = spans.map(|span| Term { senses: lookup(&words[span.clone()]), words: span });
        Self { words, known: known.filter(|term| !term.senses.is_empty()).collect() }
    }

    /// `is_glue` tells the words of the text that may stand between terms.
    pub fn mentions(
        &self,
        name: &[Word],
        terms: &[Term],
        is_glue: impl Fn(usize) -> bool,
    ) -> Vec<Mention> {
        let pieces: Vec<_> = (terms.iter().take(MOST_TERMS).enumerate())
            .flat_map(|(at, term)| {
                let found = self.places(&name[term.words.clone()], &term.senses).into_iter();
                found.map(move |(words, likeness)| Mention { words, terms: vec![at], likeness })
            })
            .collect();
        let (mut found, mut next) = (pieces.clone(), 0);
        // A name that repeats a word could be put together in very many ways.
        while next < found.len() && found.len() < 8 * MOST_TERMS {
            let head = found[next].clone();
            next += 1;
            for piece in pieces.iter().filter(|it| !head.terms.contains(&it.terms[0])) {
                let mut gap = head.words.end..piece.words.start;
                if gap.start <= gap.end && gap.len() <= LONGEST_GAP && gap.all(&is_glue) {
                    found.push(Mention {
                        words: head.words.start..piece.words.end,
                        terms: [&head.terms[..], &piece.terms].concat(),
                        likeness: head.likeness.max(piece.likeness),
                    });
                }
            }
        }
        found
    }

    fn places(&self, term: &[Word], senses: &[Sense]) -> Vec<(Range<usize>, Likeness)> {
        let mut found = Vec::new();
        for (start, typed) in self.words.windows(term.len()).enumerate() {
            let span = start..start + term.len();
            let is_known = || self.known.iter().any(|it| it.words == span);
            let likeness = typed.iter().zip(term).try_fold(Likeness::Exact, |worst, (a, b)| {
                Some(worst.max(match () {
                    () if a.folded == b.folded => Likeness::Exact,
                    () if a.stem == b.stem || transliterates(a, b) => Likeness::Inflected,
                    () if a.agrees(b) => Likeness::Suffixed,
                    () if (is_slip(&a.folded, &b.folded) || share_root(a, b)) && !is_known() => {
                        Likeness::Misspelt
                    }
                    () => return None,
                }))
            });
            found.extend(likeness.map(|likeness| (span, likeness)));
        }
        for known in self
            .known
            .iter()
            .filter(|it| it.senses.iter().any(|it| !it.is_empty() && senses.contains(it)))
        {
            if found.iter().all(|(span, _)| *span != known.words) {
                found.push((known.words.clone(), Likeness::Translated));
            }
        }
        found
    }
}

/// Forms of one verb that no stem joins: «тартылды» and «тартылғандар».
fn share_root(typed: &Word, name: &Word) -> bool {
    const SHORTEST: usize = 6;
    let shared = typed.folded.chars().zip(name.folded.chars()).take_while(|(a, b)| a == b).count();
    !name.folded.is_ascii() && shared >= SHORTEST && shared + 3 >= name.folded.chars().count()
}
