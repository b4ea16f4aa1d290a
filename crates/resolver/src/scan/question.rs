//! A question cut into atoms, with the language that it is in.

use std::cmp::Reverse;
use std::ops::Range;

use asktab_protocol::{Catalog, ValueMatch};
use asktab_text::{LONGEST_TERM, Word};

use super::Edge;
use super::atoms::{atoms, in_language, is_sign};
use crate::grammar::Node;
use crate::lexicon::{Entry, Pack};

pub struct Question<'a> {
    pub text: &'a str,
    pub atoms: Vec<Word>,
    /// Which of the atoms are words.
    pub words: Vec<usize>,
    pub pack: &'static Pack,
    /// Whether it asks for a forecast, and so may name a period that is still to come.
    pub looks_ahead: bool,
}

impl<'a> Question<'a> {
    pub fn new(text: &'a str, matches: &[ValueMatch], catalog: &Catalog) -> Self {
        let atoms = atoms(text);
        let mut named: Vec<_> =
            matches.iter().filter(|it| !it.likeness.is_guess()).map(|it| it.span.clone()).collect();
        let headers = catalog.tables.iter().flat_map(|table| &table.columns).map(|it| &it.name);
        named.extend(headers.flat_map(|name| {
            text.match_indices(name.as_str()).map(|(at, name)| at..at + name.len())
        }));
        let readings = Pack::all().iter().map(|pack| Self::of_atoms(text, &atoms, pack));
        readings.min_by_key(|question| Reverse(question.fit(&named))).expect("there are packs")
    }

    pub fn in_pack(text: &'a str, pack: &'static Pack) -> Self {
        Self::of_atoms(text, &atoms(text), pack)
    }

    fn of_atoms(text: &'a str, atoms: &[Word], pack: &'static Pack) -> Self {
        let atoms = in_language(text, atoms, pack);
        let words = (0..atoms.len()).filter(|&at| !is_sign(&atoms[at])).collect();
        Self { text, atoms, words, pack, looks_ahead: false }
    }

    /// Names and values can be in any language, so the grammar's words count first. Then come the
    /// letters that only this language has, its nouns, and its script.
    fn fit(&self, named: &[Range<usize>]) -> [usize; 4] {
        let (pack, phrases) = (self.pack, self.phrases());
        let is_named = |at: usize| {
            named.iter().any(|span| {
                span.start <= self.atoms[at].span.start && self.atoms[at].span.end <= span.end
            })
        };
        let free = || self.words.iter().copied().filter(|&at| !is_named(at));
        let is_grammar = |at: &usize| phrases.iter().any(|(atoms, _)| atoms.contains(at));
        let has_own_letter = |at: &usize| {
            self.typed(*at..at + 1).to_lowercase().contains(|it| pack.own_letters.contains(it))
        };
        let starts_noun = |at: &usize| {
            let mut ends = at + 1..=self.atoms.len().min(at + LONGEST_TERM);
            ends.any(|end| !pack.concepts_named(&self.atoms[*at..end]).is_empty())
        };
        let letters = self.atoms.iter().flat_map(|atom| atom.folded.chars());
        [
            2 * free().filter(is_grammar).count() + free().filter(has_own_letter).count().min(3),
            free().filter(has_own_letter).count(),
            self.words.iter().copied().filter(starts_noun).count(),
            letters.filter(|&letter| pack.writes(letter)).count(),
        ]
    }

    /// Every place where a phrase of the pack stands.
    pub fn phrases(&self) -> Vec<(Range<usize>, &'static Entry)> {
        let at = |start: usize| {
            let entries = self.pack.phrases_at(&self.atoms[start..]).into_iter();
            entries.map(move |entry| (start..start + entry.pattern.len(), entry))
        };
        (0..self.atoms.len()).flat_map(at).collect()
    }

    /// These atoms as words to show. Chinese characters in a row are taken for one.
    pub fn as_words(&self, atoms: &[usize]) -> Vec<String> {
        let is_joined = |a: &usize, b: &usize| {
            a + 1 == *b && self.atoms[*a].is_ideograph() && self.atoms[*b].is_ideograph()
        };
        let typed = |run: &[usize]| self.typed(run[0]..run[run.len() - 1] + 1).to_owned();
        atoms.chunk_by(is_joined).map(typed).collect()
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
