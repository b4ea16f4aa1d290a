//! What the placeholder for a hidden stretch stands for, in the tables as they are today.

use std::ops::Range;

use asktab_protocol::{ColumnRef, Likeness, Value, ValueMatch, ValuePart};
use asktab_text::{fold, word_count};

use super::evidence::{Evidence, holds};
use super::looks;

/// Words in a longer cell are looked for, and do not name it.
const LONGEST_NAMED_WORDS: usize = 6;

pub(crate) enum Meaning<'a> {
    /// The cells that the words name, the best first.
    Cells(Vec<&'a ValueMatch>),
    Figure(Value),
    /// The one cell that they are part of, or near.
    Guess(&'a str, Vec<ColumnRef>),
    /// What several cells hold.
    Part(&'a str, Vec<ColumnRef>),
    /// Only themselves. These columns hold something like them.
    Text(Vec<ColumnRef>),
}

impl Evidence {
    pub(crate) fn meaning(&self, span: &Range<usize>) -> Meaning<'_> {
        // Where two values overlap, the second is hidden from the end of the first.
        let mut ending =
            self.named.iter().filter(|it| it.span.end == span.end && holds(&it.span, span));
        if let Some(found) = ending.next_back() {
            return Meaning::Cells(self.named.iter().filter(|it| it.span == found.span).collect());
        }
        let typed = &self.text[span.clone()];
        if let Some(figure) = self.figures.iter().find(|it| it.span == *span) {
            return Meaning::Figure(figure.value.clone().unwrap_or(typed.into()));
        }
        let inner = Vec::from_iter(self.parts.iter().filter(|it| holds(span, &it.found.span)));
        let mut same = Vec::from_iter(inner.iter().copied().filter(|it| it.found.span == *span));
        let best = same.iter().map(|it| it.found.likeness).min();
        same.retain(|it| Some(it.found.likeness) == best);
        let Some(first) = same.first() else { return self.rearranged(span, &inner) };
        let columns = columns_of(&same);
        let is_quoted = looks::quotations(&self.text).contains(span);
        let is_one = same.iter().all(|it| !it.has_rivals && it.found.value == first.found.value);
        let is_shared = same.iter().all(|it| it.shared == first.shared);
        match (first.found.likeness, &first.shared) {
            (Likeness::Partial, _) => Meaning::Part(typed, columns),
            (Likeness::Exact, _) if is_quoted => Meaning::Part(typed, columns),
            _ if is_quoted => Meaning::Text(columns),
            _ if is_one && (first.is_whole || is_named(first)) => {
                Meaning::Guess(&first.found.value, columns)
            }
            (_, Some(shared)) if is_shared => Meaning::Part(shared, columns),
            (Likeness::Exact, _) => Meaning::Part(typed, columns),
            _ => Meaning::Text(columns),
        }
    }

    /// The cell that has all of the words in another order, as "Quimby Zelda" has.
    fn rearranged<'a>(&self, span: &Range<usize>, inner: &[&'a ValuePart]) -> Meaning<'a> {
        let has_all = |cell: &&&ValuePart| {
            let (ValueMatch { column, value, .. }, tokens) =
                (&cell.found, self.tokens.within(span));
            tokens.iter().all(|token| {
                let own = inner.iter().filter(|it| it.found.span == token.word.span);
                let mut spellings =
                    own.filter(|it| it.found.column == *column).flat_map(|it| &it.shared);
                spellings.any(|it| fold(value).contains(&fold(it)))
            })
        };
        match inner.iter().filter(|it| !it.has_rivals && is_named(it)).find(has_all) {
            Some(cell) => Meaning::Guess(&cell.found.value, vec![cell.found.column.clone()]),
            None => Meaning::Text(columns_of(inner)),
        }
    }
}

fn is_named(part: &ValuePart) -> bool {
    word_count(&part.found.value) <= LONGEST_NAMED_WORDS
}

fn columns_of(parts: &[&ValuePart]) -> Vec<ColumnRef> {
    parts.iter().map(|it| it.found.column.clone()).collect()
}
