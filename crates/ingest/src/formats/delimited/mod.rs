//! CSV, TSV and other delimited text as a stream of rows.

mod separator;
mod split;

use std::io::{Read, Seek};

use asktab_protocol::Reading;

use self::split::{NO_SEPARATOR, Splitter};
use super::decode::Decoded;
use crate::ReadError;
use crate::limits::{MAX_COLUMNS, MAX_ROW_BYTES, MIB};
use crate::notes::Examples;
use crate::row::{Row, Rows};

/// How much text the separator is chosen from.
pub const HEAD_BYTES: usize = MIB / 2;

pub struct Delimited<S> {
    source: Decoded<S>,
    separator: u8,
    has_separator_line: bool,
    /// How many cells a line that is quoted whole has, in a file with such lines.
    wrapped_width: Option<usize>,
    splitter: Splitter,
    text: String,
    /// How much of `text` has been split already.
    consumed: usize,
    /// How much text came before `text`.
    dropped: u64,
    line: u64,
    loose_quotes: Examples,
}

impl<S: Read + Seek> Delimited<S> {
    /// `text` is what has been decoded so far.
    pub fn open(source: Decoded<S>, text: String, chosen: Option<char>) -> Result<Self, ReadError> {
        let usable = |mark: char| match mark {
            '\t' | ' '..='~' if mark != '"' && !mark.is_alphanumeric() => Ok(mark as u8),
            _ => Err(ReadError::BadChoice(format!("The separator {mark:?}"))),
        };
        let chosen = chosen.map(usable).transpose()?;
        let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
        let declared = separator::declared(head);
        let complete = source.ended() && head.len() == text.len();
        let separator = chosen.or(declared).unwrap_or_else(|| separator::detect(head, complete));
        let (separator, wrapped_width) = separator::wrapped(head, complete, separator)
            .map_or((separator, None), |(separator, width)| (separator, Some(width)));
        let has_separator_line = declared.is_some();
        Ok(Self { has_separator_line, wrapped_width, text, ..Self::at(source, separator, 1) })
    }

    /// Goes on in UTF-8 from where `source` stands, which is the start of the row at `line`.
    pub fn resume(source: S, separator: Option<char>, line: u64) -> Self {
        Self::at(Decoded::resume(source), separator.map_or(NO_SEPARATOR, |it| it as u8), line)
    }

    fn at(source: Decoded<S>, separator: u8, line: u64) -> Self {
        Self {
            source,
            separator,
            has_separator_line: false,
            wrapped_width: None,
            splitter: Splitter::new(separator),
            text: String::new(),
            consumed: 0,
            dropped: 0,
            line,
            loose_quotes: Examples::default(),
        }
    }

    /// How much text the rows so far took.
    pub fn text_bytes(&self) -> u64 {
        self.dropped + self.consumed as u64
    }

    pub fn is_verbatim(&self) -> bool {
        self.source.is_verbatim() && self.wrapped_width.is_none()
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
                self.dropped += self.consumed as u64;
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
            if let Some(width) = self.wrapped_width
                && let Some(inner) = self.splitter.unwrapped(row).filter(|it| it.len() == width)
            {
                *row = inner;
            }
            if !(self.has_separator_line && line == 1) {
                return Ok(true);
            }
        }
    }

    fn rewind(&mut self) -> Result<(), ReadError> {
        self.text.clear();
        (self.consumed, self.dropped) = (0, 0);
        self.line = 1;
        self.loose_quotes = Examples::default();
        Ok(self.source.rewind()?)
    }

    fn names(&self) -> Option<&[String]> {
        None
    }

    fn reading(&self) -> Reading {
        Reading {
            format: "delimited text".to_owned(),
            encoding: Some(self.source.encoding().to_owned()),
            separator: (self.separator != NO_SEPARATOR).then_some(self.separator.into()),
            ..Reading::default()
        }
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
        if self.wrapped_width.is_some() {
            notes.push("Lines that are quoted whole were split into cells.".into());
        }
        let loose = "Quotation marks that do not enclose a cell were kept as text";
        notes.extend(self.loose_quotes.note(loose));
        notes
    }
}
