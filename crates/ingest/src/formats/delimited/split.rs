//! Splits text into rows and cells.
//!
//! A CSV library lets a quotation mark that never closes swallow the rows after it, and says
//! nothing. Here a cell is quoted only if its closing mark stands before a separator or a line
//! end; otherwise the mark is ordinary text.

use std::ops::Range;

use crate::limits::MAX_COLUMNS;
use crate::row::Row;

/// The separator of a file with one column.
pub const NO_SEPARATOR: u8 = b'\n';

pub struct Splitter {
    separator: u8,
    ends_cell: [bool; 256],
    cells: Vec<RawCell>,
}

/// What one row took from the text.
pub struct Taken {
    pub bytes: usize,
    pub lines: u64,
    /// Whether a cell starts with a quotation mark that does not enclose it.
    pub loose_quote: bool,
}

struct RawCell {
    span: Range<usize>,
    escape: Option<&'static str>,
}

enum Quoted {
    Closed { cell: RawCell, end: usize },
    Loose,
    NeedsMoreText,
}

impl Splitter {
    pub fn new(separator: u8) -> Self {
        let mut ends_cell = [false; 256];
        for byte in [separator, b'\n', b'\r'] {
            ends_cell[usize::from(byte)] = true;
        }
        Self { separator, ends_cell, cells: Vec::new() }
    }

    /// Splits off the first row, or returns `None` if it may go on past `text`, which cannot happen
    /// once the text is `complete`. A row with too many columns is cut just past the limit.
    pub fn split(&mut self, text: &str, complete: bool, line: u64, row: &mut Row) -> Option<Taken> {
        if let Some(taken) = self.split_plain(text, line, row) {
            return Some(taken);
        }
        let bytes = text.as_bytes();
        let mut taken = Taken { bytes: 0, lines: 1, loose_quote: false };
        let mut start = 0;
        self.cells.clear();
        let end = loop {
            let opening = self.skip_padding(bytes, start);
            let mut quoted_end = None;
            if bytes.get(opening) == Some(&b'"') {
                match self.quoted(bytes, opening + 1, complete) {
                    Quoted::Closed { cell, end } => {
                        taken.lines += count_line_ends(&bytes[cell.span.clone()]);
                        self.cells.push(cell);
                        quoted_end = Some(end);
                    }
                    Quoted::Loose => taken.loose_quote = true,
                    Quoted::NeedsMoreText => return None,
                }
            }
            let end = quoted_end.unwrap_or_else(|| {
                let length = bytes[opening..].iter().position(|&byte| self.is_cell_end(byte));
                let end = length.map_or(bytes.len(), |length| opening + length);
                self.cells
                    .push(RawCell { span: unwrap_formula(bytes, opening..end), escape: None });
                end
            });
            let goes_on = bytes.get(end) == Some(&self.separator) && self.separator != NO_SEPARATOR;
            if !goes_on || self.cells.len() > MAX_COLUMNS {
                break end;
            }
            start = end + 1;
        };
        taken.bytes = match &bytes[end..] {
            [] | [b'\r'] if !complete => return None,
            [] => end,
            [b'\r', b'\n', ..] => end + 2,
            _ => end + 1,
        };
        row.reset(line, &text[..end]);
        for cell in self.cells.drain(..) {
            match cell.escape {
                None => row.push_span(cell.span),
                Some(escape) => row.push(&text[cell.span].replace(escape, "\"")),
            }
        }
        Some(taken)
    }

    /// The usual row: a whole line with no quotation mark. Its separators are found eight bytes at a time.
    #[inline]
    fn split_plain(&self, text: &str, line: u64, row: &mut Row) -> Option<Taken> {
        let bytes = text.as_bytes();
        let end = memchr::memchr3(b'\n', b'\r', b'"', bytes)?;
        let taken = match bytes[end..] {
            // Spaces run together, and a line this long may have too many columns.
            _ if self.separator == b' ' || end > MAX_COLUMNS => return None,
            [b'\n', ..] => end + 1,
            [b'\r', b'\n', ..] => end + 2,
            _ => return None,
        };
        let words = bytes.get(..end.next_multiple_of(8))?.as_chunks::<8>().0;
        row.reset(line, &text[..end]);
        let mut start = 0;
        for (at, word) in words.iter().enumerate() {
            let mut marks = places_of(self.separator, u64::from_le_bytes(*word));
            while marks != 0 {
                let mark = 8 * at + marks.trailing_zeros() as usize / 8;
                if mark >= end {
                    break;
                }
                row.push_span(start..mark);
                (start, marks) = (mark + 1, marks & (marks - 1));
            }
        }
        row.push_span(start..end);
        Some(Taken { bytes: taken, lines: 1, loose_quote: false })
    }

    /// Splits a row that is one quoted cell, as a spreadsheet saves a line that it could not divide.
    pub fn unwrapped(&mut self, row: &Row) -> Option<Row> {
        let mut inner = Row::default();
        let line = (row.len() == 1).then(|| " ".repeat(row.indent(0)) + row.cell(0))?;
        let taken = self.split(&line, true, row.line, &mut inner)?;
        (taken.bytes == line.len() && inner.len() > 1).then_some(inner)
    }

    fn skip_padding(&self, bytes: &[u8], start: usize) -> usize {
        let is_padding = |byte: u8| byte == b' ' || (byte == b'\t' && self.separator != b'\t');
        start + bytes[start..].iter().take_while(|&&byte| is_padding(byte)).count()
    }

    fn is_cell_end(&self, byte: u8) -> bool {
        self.ends_cell[usize::from(byte)]
    }

    /// Where the cell ends, if the quotation mark at `mark` can close it.
    fn end_after(&self, bytes: &[u8], mark: usize) -> Option<usize> {
        let end = self.skip_padding(bytes, mark + 1);
        bytes.get(end).is_none_or(|&byte| self.is_cell_end(byte)).then_some(end)
    }

    fn quoted(&self, bytes: &[u8], start: usize, complete: bool) -> Quoted {
        let mut at = start;
        let mut escape = None;
        while let Some(offset) = memchr::memchr(b'"', &bytes[at..]) {
            let mark = at + offset;
            if bytes.get(mark + 1) == Some(&b'"') {
                escape = Some("\"\"");
                at = mark + 2;
            } else if let Some(end) = self.end_after(bytes, mark) {
                return Quoted::Closed { cell: RawCell { span: start..mark, escape }, end };
            } else {
                return self.carelessly_quoted(bytes, start, complete);
            }
        }
        if complete { Quoted::Loose } else { Quoted::NeedsMoreText }
    }

    /// A cell on one line whose inner marks are bare or follow a backslash.
    fn carelessly_quoted(&self, bytes: &[u8], start: usize, complete: bool) -> Quoted {
        let mut escape = None;
        for at in start..bytes.len() {
            match (bytes[at - 1], bytes[at]) {
                (_, b'\n' | b'\r') => return Quoted::Loose,
                (b'\\', b'"') => escape = Some("\\\""),
                (before, b'"') if before == self.separator => return Quoted::Loose,
                (_, b'"') => {
                    if let Some(end) = self.end_after(bytes, at) {
                        return Quoted::Closed { cell: RawCell { span: start..at, escape }, end };
                    }
                }
                _ => {}
            }
        }
        if complete { Quoted::Loose } else { Quoted::NeedsMoreText }
    }
}

/// The top bit of each byte of `word` that is `byte`.
fn places_of(byte: u8, word: u64) -> u64 {
    const LOW_BITS: u64 = u64::from_le_bytes([0x7F; 8]);
    let zeroed = word ^ u64::from_le_bytes([byte; 8]);
    !(((zeroed & LOW_BITS) + LOW_BITS) | zeroed | LOW_BITS)
}

/// Exports write `="007"` to keep a spreadsheet from dropping the zeros.
fn unwrap_formula(bytes: &[u8], span: Range<usize>) -> Range<usize> {
    match &bytes[span.clone()] {
        [b'=', b'"', inner @ .., b'"'] if !inner.contains(&b'"') => span.start + 2..span.end - 1,
        _ => span,
    }
}

fn count_line_ends(bytes: &[u8]) -> u64 {
    memchr::memchr2_iter(b'\n', b'\r', bytes)
        .filter(|&at| !bytes[at..].starts_with(b"\r\n"))
        .count() as u64
}
