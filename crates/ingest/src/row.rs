//! Rows of cells: what a format hands to the layout and the typing.

use std::ops::Range;

use asktab_protocol::Reading;

use crate::ReadError;
use crate::batch::Batch;

pub type Batches<'a> = Box<dyn Iterator<Item = Result<Batch, ReadError>> + 'a>;

/// A table's rows as the file has them, titles and empty rows included.
pub trait Rows {
    /// Replaces `row` with the next one, or returns false at the end.
    fn next_into(&mut self, row: &mut Row) -> Result<bool, ReadError>;

    /// Skips empty rows, and records their number in the row that follows.
    fn next_filled_into(&mut self, row: &mut Row) -> Result<bool, ReadError> {
        let mut gap = 0;
        while self.next_into(row)? {
            if !row.is_empty() {
                row.gap = gap;
                return Ok(true);
            }
            gap += 1;
        }
        Ok(false)
    }

    /// The rest of the rows, where the format holds them by columns and gives their names apart.
    fn batches(&mut self) -> Option<Batches<'_>> {
        None
    }

    fn rewind(&mut self) -> Result<(), ReadError>;

    /// The columns' names, where the format gives them apart from the rows.
    fn names(&self) -> Option<&[String]>;

    /// The format, with its encoding and separator.
    fn reading(&self) -> Reading;

    /// What the format decided, once every row has been read.
    fn notes(&self) -> Vec<String>;
}

/// Trimmed cells in one reusable buffer.
#[derive(Debug, Clone, Default)]
pub struct Row {
    /// Where the row starts, counted from 1.
    pub line: u64,
    /// How many empty rows stand right above it.
    pub gap: u64,
    /// In a survey, the line of the filled row before it.
    pub follows: u64,
    /// How deep a sheet's outline nests it.
    pub outline: u8,
    text: String,
    spans: Vec<Range<usize>>,
    /// Which cells the file holds as numbers. Empty for formats that hold only text.
    numbers: Vec<bool>,
}

impl Row {
    /// Starts a row without cells, whose cells will mostly be parts of `text`.
    pub fn reset(&mut self, line: u64, text: &str) {
        self.line = line;
        self.text.clear();
        self.text.push_str(text);
        self.spans.clear();
        self.numbers.clear();
    }

    #[inline(always)]
    pub fn push_span(&mut self, span: Range<usize>) {
        if is_plainly_trimmed(&self.text.as_bytes()[span.clone()]) {
            self.spans.push(span);
        } else {
            self.push_trimmed(span);
        }
    }

    #[inline(never)]
    fn push_trimmed(&mut self, span: Range<usize>) {
        let rest = self.text[span.clone()].trim_start_matches(is_padding);
        let start = span.end - rest.len();
        self.spans.push(start..start + rest.trim_end_matches(is_padding).len());
    }

    pub fn push(&mut self, cell: &str) {
        let start = self.text.len();
        self.text.push_str(cell);
        self.push_span(start..self.text.len());
    }

    pub fn push_typed(&mut self, cell: &str, is_number: bool) {
        self.numbers.resize(self.spans.len(), false);
        self.numbers.push(is_number);
        self.push(cell);
    }

    pub fn keep_only(&mut self, columns: &Range<usize>) {
        self.spans.truncate(columns.end);
        self.spans.iter_mut().take(columns.start).for_each(|it| *it = 0..0);
    }

    pub fn pad_to(&mut self, length: usize) {
        self.spans.resize(length.max(self.spans.len()), 0..0);
    }

    /// A place past the end of the row is left alone.
    pub fn replace(&mut self, index: usize, cell: &str) {
        if index < self.spans.len() {
            self.push(cell);
            self.spans.swap_remove(index);
        }
    }

    /// The row with the cell from each of these places, or a blank.
    pub fn picked(&self, places: impl Iterator<Item = Option<usize>> + Clone) -> Self {
        let span = |at: Option<usize>| self.spans.get(at?).cloned();
        Self {
            text: self.text.clone(),
            spans: places.clone().map(|at| span(at).unwrap_or_default()).collect(),
            numbers: places.map(|at| at.is_some_and(|at| self.is_number(at))).collect(),
            ..*self
        }
    }

    /// How many spaces were trimmed from the start of a cell.
    pub fn indent(&self, index: usize) -> usize {
        let before = &self.text[..self.spans.get(index).map_or(0, |span| span.start)];
        before.chars().rev().take_while(|it| matches!(it, ' ' | '\u{a0}' | '\u{3000}')).count()
    }

    #[inline]
    pub fn is_number(&self, index: usize) -> bool {
        self.numbers.get(index) == Some(&true)
    }

    /// The number of cells, empty ones included.
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// A cell past the end of the row is empty.
    #[inline]
    pub fn cell(&self, index: usize) -> &str {
        self.spans.get(index).map_or("", |span| &self.text[span.clone()])
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.spans.iter().map(|span| &self.text[span.clone()])
    }

    /// The cells that hold something, with their positions.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells().enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    #[inline]
    pub fn has_more_filled_than(&self, count: usize) -> bool {
        self.spans.iter().filter(|span| !span.is_empty()).nth(count).is_some()
    }

    /// The number of cells up to the last filled one.
    pub fn extent(&self) -> usize {
        self.spans.iter().rposition(|span| !span.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn is_empty(&self) -> bool {
        self.spans.iter().all(Range::is_empty)
    }
}

/// A cell as a row would hold it.
#[inline]
pub fn trimmed(cell: &str) -> &str {
    if is_plainly_trimmed(cell.as_bytes()) { cell } else { cell.trim_matches(is_padding) }
}

#[inline(always)]
fn is_plainly_trimmed(bytes: &[u8]) -> bool {
    let is_ink = |edge: Option<&u8>| edge.is_none_or(u8::is_ascii_graphic);
    is_ink(bytes.first()) && is_ink(bytes.last())
}

/// Besides spaces, exports pad with NULs, end with Ctrl-Z, and keep the BOMs of joined files.
fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\0' | '\u{1a}' | '\u{200b}' | '\u{feff}')
}
