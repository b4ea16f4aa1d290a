//! A text with the stretches that a model may not see.

use std::ops::Range;

use serde::{Deserialize, Serialize};

const MARKS: [char; 2] = ['⟦', '⟧'];

/// What was found in a text when it was first read. The tables may change, and this does not.
///
/// It is stored as the text with each hidden stretch in brackets: `salary of ⟦Quimby⟧`. It is used
/// only for the very text that it holds, so a question that was edited since is read anew.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Masked {
    text: String,
    /// In order, and apart.
    hidden: Vec<Range<usize>>,
}

impl Masked {
    pub(super) fn new(text: &str, hidden: Vec<Range<usize>>) -> Self {
        Self { text: text.to_owned(), hidden }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn hides_any(&self) -> bool {
        !self.hidden.is_empty()
    }

    pub(crate) fn hidden(&self) -> &[Range<usize>] {
        &self.hidden
    }

    pub(crate) fn hidden_words(&self) -> impl Iterator<Item = &str> {
        self.hidden.iter().map(|span| &self.text[span.clone()])
    }

    /// The first place where `words` stand, with what is hidden of them.
    pub fn part(&self, words: &str) -> Option<Self> {
        self.text.find(words).map(|start| self.slice(start..start + words.len()))
    }

    pub(super) fn slice(&self, Range { start, end }: Range<usize>) -> Self {
        let inside = self.hidden.iter().filter(|it| it.start < end && start < it.end);
        let moved = inside.map(|it| it.start.max(start) - start..it.end.min(end) - start);
        Self::new(&self.text[start..end], moved.collect())
    }
}

impl From<Masked> for String {
    fn from(Masked { mut text, hidden }: Masked) -> Self {
        for span in hidden.iter().rev() {
            text.insert(span.end, MARKS[1]);
            text.insert(span.start, MARKS[0]);
        }
        text
    }
}

impl From<String> for Masked {
    fn from(stored: String) -> Self {
        let (mut text, mut hidden) = (String::new(), Vec::new());
        for (place, piece) in stored.split(MARKS).enumerate() {
            let start = text.len();
            text += piece;
            hidden.extend((place % 2 == 1 && !piece.is_empty()).then_some(start..text.len()));
        }
        Self { text, hidden }
    }
}
