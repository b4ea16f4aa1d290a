//! Finds the cell values that a text mentions.
//!
//! Each value is filed under a hash of its stems and a hash of its sound. A hash only proposes
//! values; comparing the words decides.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use asktab_protocol::{ColumnRef, Likeness, ValueMatch};

use crate::loose::{self, LooseValues};
use crate::sound::sound_key;
use crate::{Gloss, Word, fold, senses, transliterates, words, words_with_roots};

/// Longer cells are prose, which nobody names in a question.
const LONGEST_VALUE_BYTES: usize = 200;
const LONGEST_VALUE_WORDS: usize = 16;
/// Only this many words of a text are searched.
const LONGEST_TEXT_WORDS: usize = 200;
const MOST_COMPLETIONS: usize = 8;
const MOST_NEAREST: usize = 3;
/// Signs that make another value of the same letters: `A+` and `A-`, `C` and `C#`.
const TELLING_SIGNS: [char; 5] = ['+', '-', '#', '<', '>'];

#[derive(Debug, Default)]
pub struct ValueIndex {
    columns: Vec<IndexedColumn>,
}

#[derive(Debug)]
struct IndexedColumn {
    column: ColumnRef,
    values: Vec<Box<str>>,
    /// Hashes with positions in `values`, sorted.
    keys: Vec<(u32, u32)>,
    most_words: usize,
    loose: LooseValues,
}

impl ValueIndex {
    /// Files a column's distinct values, in place of any that it had.
    pub fn add_column<'a>(&mut self, column: ColumnRef, values: impl IntoIterator<Item = &'a str>) {
        self.columns.retain(|indexed| indexed.column != column);
        let mut indexed = IndexedColumn {
            column,
            values: Vec::new(),
            keys: Vec::new(),
            most_words: 0,
            loose: LooseValues::default(),
        };
        for value in values.into_iter().filter(|value| value.len() <= LONGEST_VALUE_BYTES) {
            let words = words(value);
            let mut key = PhraseKey::default();
            words.iter().for_each(|word| key.push(word));
            if (1..=LONGEST_VALUE_WORDS).contains(&words.len()) {
                let position = indexed.values.len() as u32;
                indexed.keys.extend(key.hashes().map(|hash| (hash, position)));
                indexed.values.push(value.into());
                indexed.most_words = indexed.most_words.max(words.len());
            }
        }
        indexed.keys.sort_unstable();
        if indexed.values.len() <= loose::MOST_VALUES {
            indexed.loose = LooseValues::new(&indexed.values);
        }
        self.columns.push(indexed);
    }

    pub fn remove_table(&mut self, table: &str) {
        self.columns.retain(|indexed| indexed.column.table != table);
    }

    /// The values that are filed for a column.
    pub fn of_column(&self, column: &ColumnRef) -> impl Iterator<Item = &str> {
        let indexed = self.columns.iter().find(|it| it.column == *column);
        indexed.into_iter().flat_map(|it| &it.values).map(|it| &**it)
    }

    /// The values that `text` names, in the order of the text. One stretch can name several
    /// values, and stretches can overlap; a match inside a longer one as sure is left out.
    pub fn find(&self, text: &str) -> Vec<ValueMatch> {
        let mut typed = words_with_roots(text);
        typed.truncate(LONGEST_TEXT_WORDS);
        let mut found = self.spelled(text, &typed);
        let gloss = Gloss::new(&typed, senses);
        for indexed in &self.columns {
            for (words, place, likeness) in indexed.loose.find(&typed, &gloss) {
                let span = typed[words.start].span.start..typed[words.end - 1].span.end;
                if !found.iter().any(|it| {
                    it.span == span && it.column == indexed.column && !it.likeness.is_guess()
                }) {
                    let (column, value) =
                        (indexed.column.clone(), indexed.values[place].to_string());
                    found.push(ValueMatch { span, column, value, likeness });
                }
            }
        }
        let spans: Vec<_> = found.iter().map(|it| (it.span.clone(), it.likeness)).collect();
        found.retain(|ValueMatch { span, likeness, .. }| {
            !spans.iter().any(|(it, rival)| {
                let is_inside = it != span && it.start <= span.start && span.end <= it.end;
                is_inside && (!rival.is_guess() || rival <= likeness)
            })
        });
        found.sort_by_key(|it| it.span.start);
        found
    }

    /// The values whose own words stand in the text.
    fn spelled(&self, text: &str, typed: &[Word]) -> Vec<ValueMatch> {
        let mut found = Vec::new();
        for start in 0..typed.len() {
            let mut before = PhraseKey::default();
            for end in start..typed.len().min(start + LONGEST_VALUE_WORDS) {
                let with = |form| {
                    let mut key = before.clone();
                    key.push(form);
                    key.hashes()
                };
                let hashes: Vec<_> = typed[end].forms().flat_map(with).collect();
                for indexed in self.columns.iter().filter(|it| it.most_words > end - start) {
                    found.extend(indexed.matches(&hashes, text, &typed[start..=end]));
                }
                before.push(&typed[end]);
            }
        }
        found
    }

    /// A few values that start with `prefix`, those of small columns first.
    pub fn complete(&self, prefix: &str) -> Vec<(ColumnRef, String)> {
        let prefix = fold(prefix.trim_start());
        let Some(initial) = prefix.chars().next() else { return Vec::new() };
        let mut columns: Vec<_> = self.columns.iter().collect();
        columns.sort_by_key(|indexed| indexed.values.len());
        columns
            .into_iter()
            .flat_map(|indexed| indexed.values.iter().map(move |value| (&indexed.column, value)))
            .filter(|(_, value)| may_start_with(value, initial) && fold(value).starts_with(&prefix))
            .take(MOST_COMPLETIONS)
            .map(|(column, value)| (column.clone(), value.to_string()))
            .collect()
    }

    /// The values of a column that are most like `text`, best first; none if none is close.
    pub fn nearest(&self, column: &ColumnRef, text: &str) -> Vec<String> {
        const LEAST_LIKENESS: f64 = 0.55;
        let Some(indexed) = self.columns.iter().find(|it| it.column == *column) else {
            return Vec::new();
        };
        if text.len() > LONGEST_VALUE_BYTES {
            return Vec::new();
        }
        let (folded, named) = (fold(text.trim()), self.find(text));
        let likeness = |value: &str| {
            if named.iter().any(|found| found.column == *column && found.value == value) {
                return 1.0;
            }
            let value = fold(value);
            let spelling = strsim::normalized_levenshtein(&folded, &value);
            let is_part = folded.chars().count() >= 3 && value.contains(&folded);
            if is_part { spelling.max(0.7) } else { spelling }
        };
        let mut close: Vec<_> = (indexed.values.iter())
            .map(|value| (likeness(value), value))
            .filter(|(likeness, _)| *likeness >= LEAST_LIKENESS)
            .collect();
        close.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        close.into_iter().take(MOST_NEAREST).map(|(_, value)| value.to_string()).collect()
    }
}

/// Spares most values the cost of folding.
fn may_start_with(value: &str, initial: char) -> bool {
    value.chars().next().is_some_and(|it| !it.is_ascii() || it.to_ascii_lowercase() == initial)
}

impl IndexedColumn {
    fn matches(&self, hashes: &[u32], text: &str, typed: &[Word]) -> Vec<ValueMatch> {
        let mut positions: Vec<_> = hashes.iter().flat_map(|it| self.filed(*it)).collect();
        positions.sort_unstable();
        positions.dedup();
        let mut found: Vec<_> = positions
            .into_iter()
            .filter_map(|position| {
                let value = &self.values[position as usize];
                let (span, likeness) = compare(text, typed, value)?;
                let (column, value) = (self.column.clone(), value.to_string());
                Some(ValueMatch { span, column, value, likeness })
            })
            .collect();
        let surest = found.iter().map(|it| it.likeness).min();
        found.retain(|it| Some(it.likeness) == surest);
        found
    }

    fn filed(&self, hash: u32) -> impl Iterator<Item = u32> {
        let first = self.keys.partition_point(|key| key.0 < hash);
        self.keys[first..].iter().take_while(move |key| key.0 == hash).map(|key| key.1)
    }
}

/// Where in `text` the words `typed` name `value`, and how.
fn compare(text: &str, typed: &[Word], value: &str) -> Option<(Range<usize>, Likeness)> {
    let named = Some(words(value)).filter(|named| named.len() == typed.len())?;
    let is_form = |a: &Word, b: &Word| a.stem == b.stem || transliterates(a, b);
    let likeness = typed.iter().zip(&named).try_fold(Likeness::Exact, |worst, (a, b)| {
        Some(worst.max(match () {
            () if a.folded == b.folded => Likeness::Exact,
            () if is_form(a, b) => Likeness::Inflected,
            () if a.roots.iter().any(|root| is_form(root, b)) => Likeness::Suffixed,
            () => return None,
        }))
    })?;
    let mut span = typed.first()?.span.start..typed.last()?.span.end;
    let before = value[..named.first()?.span.start].trim_start();
    let after = value[named.last()?.span.end..].trim_end();
    if text[..span.start].ends_with(before) {
        span.start -= before.len();
    } else if before.contains(TELLING_SIGNS) {
        return None;
    }
    if text[span.end..].starts_with(after) {
        span.end += after.len();
    } else if after.contains(TELLING_SIGNS) {
        return None;
    }
    Some((span, likeness))
}

#[derive(Default, Clone)]
struct PhraseKey {
    stems: DefaultHasher,
    sounds: DefaultHasher,
}

impl PhraseKey {
    fn push(&mut self, word: &Word) {
        word.stem.hash(&mut self.stems);
        sound_key(&word.folded).hash(&mut self.sounds);
    }

    fn hashes(&self) -> [u32; 2] {
        [self.stems.finish() as u32, self.sounds.finish() as u32]
    }
}
