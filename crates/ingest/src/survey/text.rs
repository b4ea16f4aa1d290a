//! Delimited text in pieces.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use asktab_protocol::{ReadOptions, Reading};

use super::{BATCH_ROWS, Chunk, Chunks, Kept, Trail, finish, look_through, push};
use crate::body::Orders;
use crate::column::{Builder, Format};
use crate::formats::{self, Delimited};
use crate::limits::MIB;
use crate::row::{Row, Rows};
use crate::{ReadError, ReadTable};

const BATCH_BYTES: usize = 4 * MIB;

#[derive(Debug, Clone, Copy)]
struct Start {
    line: u64,
    byte: u64,
}

#[derive(Debug)]
pub struct Stretches {
    options: ReadOptions,
    separator: Option<char>,
    /// Of each piece but the first.
    starts: Vec<Start>,
}

/// Notes which row follows which, and where pieces may start.
struct Marked<S> {
    rows: Delimited<S>,
    piece_bytes: u64,
    starts: Vec<Start>,
    last_filled: u64,
}

impl<S: Read + Seek> Rows for Marked<S> {
    fn next_into(&mut self, row: &mut Row) -> Result<bool, ReadError> {
        let byte = self.rows.text_bytes();
        if !self.rows.next_into(row)? {
            return Ok(false);
        }
        if byte >= self.starts.last().map_or(0, |it| it.byte) + self.piece_bytes {
            self.starts.push(Start { line: row.line, byte });
        }
        if !row.is_empty() {
            row.follows = std::mem::replace(&mut self.last_filled, row.line);
        }
        Ok(true)
    }

    fn rewind(&mut self) -> Result<(), ReadError> {
        (self.starts, self.last_filled) = Default::default();
        self.rows.rewind()
    }

    fn names(&self) -> Option<&[String]> {
        None
    }

    fn reading(&self) -> Reading {
        self.rows.reading()
    }

    fn notes(&self) -> Vec<String> {
        self.rows.notes()
    }
}

impl Stretches {
    /// Only valid UTF-8 is cut into pieces, since only there is a place in the text one in the file.
    pub(super) fn of(
        file: &File,
        options: &ReadOptions,
        piece_bytes: u64,
    ) -> Result<(ReadTable, Trail, Self), ReadError> {
        let file_bytes = file.metadata()?.len();
        let rows = formats::open_delimited(file, options)?;
        let mut marked = Marked { rows, piece_bytes, starts: Vec::new(), last_filled: 0 };
        let (table, trail) = look_through(&mut marked, file, options)?;
        let Marked { rows, mut starts, .. } = marked;
        starts.retain(|_| rows.is_verbatim());
        // What the file has beyond its text is a byte-order mark.
        starts.iter_mut().for_each(|it| it.byte += file_bytes - rows.text_bytes());
        let own = Self { options: options.clone(), separator: table.reading.separator, starts };
        Ok((table, trail, own))
    }

    pub fn count(&self) -> usize {
        self.starts.len() + 1
    }

    pub(super) fn read(
        &self,
        mut file: File,
        piece: usize,
        trail: &Trail,
        columns: Vec<(usize, Format)>,
    ) -> Result<Chunks, ReadError> {
        let (rows, first) = match piece.checked_sub(1).map(|it| self.starts[it]) {
            None => (formats::open_delimited(file, &self.options)?, 1),
            Some(Start { line, byte }) => {
                file.seek(SeekFrom::Start(byte))?;
                (Delimited::resume(file, self.separator, line), line)
            }
        };
        let last = self.starts.get(piece).map_or(u64::MAX, |next| next.line - 1);
        let mut piece =
            Piece { rows, kept: trail.within(first..=last), orders: trail.orders.clone(), columns };
        Ok(Box::new(std::iter::from_fn(move || piece.next_chunk().transpose())))
    }
}

struct Piece {
    rows: Delimited<File>,
    kept: Kept,
    orders: Orders,
    columns: Vec<(usize, Format)>,
}

impl Piece {
    fn next_chunk(&mut self) -> Result<Option<Chunk>, ReadError> {
        let builder = |it: &(usize, Format)| (it.0, Builder::new(it.1, self.columns.len()));
        let mut builders = Vec::from_iter(self.columns.iter().map(builder));
        let (mut row, mut rows, mut bytes) = (Row::default(), 0, 0);
        while rows < BATCH_ROWS && bytes < BATCH_BYTES && !self.kept.0.is_empty() {
            if !self.rows.next_filled_into(&mut row)? {
                self.kept.0.clear();
            }
            if self.kept.has(row.line) {
                if let Some(arranged) = self.orders.arrange(&row) {
                    row = arranged;
                }
                builders.iter_mut().for_each(|(place, it)| push(it, row.cell(*place), false));
                (rows, bytes) = (rows + 1, bytes + row.bytes());
            }
        }
        Ok((rows > 0).then(|| (rows, builders.into_iter().map(|it| finish(it.1)).collect())))
    }
}
