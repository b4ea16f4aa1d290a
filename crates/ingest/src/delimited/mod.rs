//! CSV, TSV and other delimited text as a stream of rows.

mod decode;
mod separator;
mod signature;
mod split;

use std::io::{Read, Seek, SeekFrom};

use self::decode::Decoded;
use self::split::{NO_SEPARATOR, Splitter};
use crate::ReadError;
use crate::limits::{MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROW_BYTES, MIB};
use crate::notes::Examples;
use crate::row::{Row, Rows};

/// How much text the separator is chosen from.
const HEAD_BYTES: usize = MIB / 2;

pub struct Delimited<S> {
    source: Decoded<S>,
    separator: u8,
    has_separator_line: bool,
    splitter: Splitter,
    text: String,
    /// How much of `text` has been split already.
    consumed: usize,
    line: u64,
    loose_quotes: Examples,
}

impl<S: Read + Seek> Delimited<S> {
    pub fn open(mut source: S) -> Result<Self, ReadError> {
        if source.seek(SeekFrom::End(0))? > MAX_FILE_BYTES {
            return Err(ReadError::FileTooLarge);
        }
        source.rewind()?;
        let mut source = Decoded::new(source);
        let mut text = String::new();
        while text.len() < HEAD_BYTES && !source.ended() {
            source.append_chunk(&mut text)?;
        }
        let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
        signature::refuse_other_text(head)?;
        let declared = separator::declared(head);
        let complete = source.ended() && head.len() == text.len();
        let separator = declared.unwrap_or_else(|| separator::detect(head, complete));
        Ok(Self {
            source,
            separator,
            has_separator_line: declared.is_some(),
            splitter: Splitter::new(separator),
            text,
            consumed: 0,
            line: 1,
            loose_quotes: Examples::default(),
        })
    }
}

impl<S: Read + Seek> Rows for Delimited<S> {
    fn next_into(&mut self, row: &mut Row) -> Result<bool, ReadError> {
        loop {
            let (rest, line) = (&self.text[self.consumed..], self.line);
            if rest.is_empty() && self.source.ended() {
                return Ok(false);
            }
            let taken = self.splitter.split(rest, self.source.ended(), line, row);
            if taken.as_ref().map_or(rest.len(), |taken| taken.bytes) > MAX_ROW_BYTES {
                return Err(ReadError::RowTooLong { line });
            }
            let Some(taken) = taken else {
                self.text.drain(..std::mem::take(&mut self.consumed));
                self.source.append_chunk(&mut self.text)?;
                continue;
            };
            if row.len() > MAX_COLUMNS {
                return Err(ReadError::TooManyColumns { line });
            }
            self.consumed += taken.bytes;
            self.line += taken.lines;
            if taken.loose_quote {
                self.loose_quotes.add_line(line);
            }
            if !(self.has_separator_line && line == 1) {
                return Ok(true);
            }
        }
    }

    fn rewind(&mut self) -> Result<(), ReadError> {
        self.text.clear();
        self.consumed = 0;
        self.line = 1;
        self.loose_quotes = Examples::default();
        Ok(self.source.rewind()?)
    }

    fn suggests_decimal_comma(&self) -> bool {
        self.separator == b';'
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = self.source.notes();
        if self.separator == NO_SEPARATOR {
            notes.push(
                "The file was read as one column, since no comma, semicolon, tab or bar \
                 divides its lines evenly."
                    .into(),
            );
        }
        let loose = "Quotation marks that do not enclose a cell were kept as text";
        notes.extend(self.loose_quotes.note(loose));
        notes
    }
}
