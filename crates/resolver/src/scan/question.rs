//! A question cut into atoms, with the language that it is in.

use std::cmp::Reverse;
use std::ops::Range;

use asktab_protocol::{Language, ValueMatch};
use asktab_text::Word;

use super::Edge;
use super::atoms::{atoms, is_sign};
use crate::grammar::Node;
use crate::lexicon::{Entry, Pack};

pub struct Question<'a> {
    pub text: &'a str,
    pub atoms: Vec<Word>,
    /// Which of the atoms are words.
    pub(super) words: Vec<usize>,
    pub pack: &'static Pack,
}

impl<'a> Question<'a> {
    pub fn new(text: &'a str, matches: &[ValueMatch]) -> Self {
        let atoms = atoms(text);
        let words = (0..atoms.len()).filter(|&at| !is_sign(&atoms[at])).collect();
        let mut question = Self { text, atoms, words, pack: Pack::of(Language::default()) };
        let likeliest = Pack::all().iter().min_by_key(|pack| Reverse(question.fit(pack, matches)));
        question.pack = likeliest.unwrap_or(question.pack);
        question
    }

    /// Names and values can be in any language, so the grammar's words count first, then letters.
    fn fit(&self, pack: &'static Pack, matches: &[ValueMatch]) -> (usize, usize) {
        let phrases = self.phrases(pack);
        let is_value =
            |at: usize| matches.iter().any(|it| it.span.contains(&self.atoms[at].span.start));
        let is_grammar = |at| phrases.iter().any(|(atoms, _)| atoms.contains(&at));
        let grammar = self.words.iter().filter(|&&at| is_grammar(at) && !is_value(at)).count();
        let letters = self.atoms.iter().flat_map(|atom| atom.folded.chars());
        (grammar, letters.filter(|&letter| pack.alphabet.contains(letter)).count())
    }

    /// Every place where a phrase of the pack stands.
    pub fn phrases(&self, pack: &'static Pack) -> Vec<(Range<usize>, &'static Entry)> {
        let mut found = Vec::new();
        for entry in &pack.entries {
            for (start, atoms) in self.atoms.windows(entry.pattern.len()).enumerate() {
                if entry.pattern.iter().zip(atoms).all(|(word, atom)| word.matches(atom)) {
                    found.push((start..start + atoms.len(), entry));
                }
            }
        }
        found
    }

    /// An edge over these bytes, unless they cut an atom in two or hold none.
    pub(super) fn edge<'n>(
        &self,
        bytes: Range<usize>,
        nodes: Vec<Node<'n>>,
        cost: i32,
    ) -> Option<Edge<'n>> {
        let start = self.atoms.partition_point(|atom| atom.span.end <= bytes.start);
        let end = self.atoms.partition_point(|atom| atom.span.start < bytes.end);
        let covered = self.atoms.get(start..end)?;
        let fits =
            bytes.start <= covered.first()?.span.start && covered.last()?.span.end <= bytes.end;
        fits.then(|| Edge::new(start..end, nodes, cost))
    }

    /// The atoms as they were typed.
    pub fn typed(&self, atoms: Range<usize>) -> &'a str {
        &self.text[self.atoms[atoms.start].span.start..self.atoms[atoms.end - 1].span.end]
    }
}
