//! Reads delimited text that is too large to hold: once whole, to decide as for any file what its
//! rows and types are, and then a piece at a time, as often as needed.

use std::io::{Read, Seek, SeekFrom};
use std::ops::RangeInclusive;

use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions};
use arrow_cast::cast;
use arrow_schema::{Field, Schema, SchemaRef};
use asktab_protocol::{ReadOptions, Reading};

use crate::body::Orders;
use crate::cell::{Cell, Number};
use crate::column::{Builder, Format};
use crate::formats::{self, Delimited};
use crate::limits::MIB;
use crate::row::{Row, Rows};
use crate::{ReadError, ReadTable, table, value_type};

const BATCH_ROWS: usize = 8192;
const BATCH_BYTES: usize = 4 * MIB;

/// What a reading that keeps no cells leaves behind.
#[derive(Debug, Default)]
pub(crate) struct Trail {
    /// The stretches of lines that are data, and not titles, totals or footnotes.
    pub kept: Vec<RangeInclusive<u64>>,
    pub rows: u64,
    pub formats: Vec<Format>,
    pub orders: Orders,
}

impl Trail {
    pub fn keep(&mut self, row: &Row) {
        self.rows += 1;
        match self.kept.last_mut() {
            Some(run) if *run.end() == row.follows => *run = *run.start()..=row.line,
            _ => self.kept.push(row.line..=row.line),
        }
    }
}

#[derive(Debug, Clone, Copy)]
struct Start {
    line: u64,
    byte: u64,
}

#[derive(Debug)]
pub struct Survey {
    /// With no rows, and no column as codes.
    pub table: ReadTable,
    options: ReadOptions,
    trail: Trail,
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

impl Survey {
    /// Only valid UTF-8 is cut into pieces, since only there is a place in the text one in the file.
    pub fn of(
        mut source: impl Read + Seek,
        options: &ReadOptions,
        piece_bytes: u64,
    ) -> Result<Self, ReadError> {
        let file_bytes = source.seek(SeekFrom::End(0))?;
        let rows = formats::open_delimited(source, options)?;
        let mut marked = Marked { rows, piece_bytes, starts: Vec::new(), last_filled: 0 };
        let mut trail = Trail::default();
        let (mut table, _) =
            table::read(&mut marked, file_bytes, options, None, Some(&mut trail), &|_| false)?;
        let Marked { rows, mut starts, .. } = marked;
        starts.retain(|_| rows.is_verbatim());
        // What the file has beyond its text is a byte-order mark.
        starts.iter_mut().for_each(|it| it.byte += file_bytes - rows.text_bytes());

        let fields = table.schema.fields().iter();
        let plain =
            fields.map(|it| Field::new(it.name(), value_type(it.data_type()).clone(), true));
        table.schema = Schema::new(Vec::from_iter(plain)).into();
        table.batches.clear();
        Ok(Self { table, options: options.clone(), trail, starts })
    }

    pub fn row_count(&self) -> u64 {
        self.trail.rows
    }

    pub fn piece_count(&self) -> usize {
        self.starts.len() + 1
    }

    /// Some columns of one piece. `source` must be the file that was surveyed.
    pub fn read<S: Read + Seek>(
        &self,
        mut source: S,
        piece: usize,
        columns: &[usize],
    ) -> Result<Piece<S>, ReadError> {
        let (rows, first) = match piece.checked_sub(1).map(|it| self.starts[it]) {
            None => (formats::open_delimited(source, &self.options)?, 1),
            Some(Start { line, byte }) => {
                source.seek(SeekFrom::Start(byte))?;
                (Delimited::resume(source, self.table.reading.separator, line), line)
            }
        };
        let last = self.starts.get(piece).map_or(u64::MAX, |next| next.line - 1);
        let within = |run: &RangeInclusive<u64>| first.max(*run.start())..=last.min(*run.end());
        let kept = self.trail.kept.iter().rev().map(within).filter(|it| !it.is_empty());
        let places = columns.iter().filter_map(|at| self.table.reading.columns[*at].place);
        Ok(Piece {
            rows,
            kept: kept.collect(),
            orders: self.trail.orders.clone(),
            columns: places.map(|place| (place, self.trail.formats[place])).collect(),
            schema: self.table.schema.project(columns).expect("the columns are its own").into(),
        })
    }
}

pub struct Piece<S> {
    rows: Delimited<S>,
    /// The stretches still to come, the next one last.
    kept: Vec<RangeInclusive<u64>>,
    orders: Orders,
    columns: Vec<(usize, Format)>,
    schema: SchemaRef,
}

impl<S: Read + Seek> Piece<S> {
    fn next_batch(&mut self) -> Result<Option<RecordBatch>, ReadError> {
        let builder = |it: &(usize, Format)| (it.0, Builder::new(it.1, self.columns.len()));
        let mut builders = Vec::from_iter(self.columns.iter().map(builder));
        let (mut row, mut rows, mut bytes) = (Row::default(), 0, 0);
        while rows < BATCH_ROWS && bytes < BATCH_BYTES && !self.kept.is_empty() {
            if !self.rows.next_filled_into(&mut row)? {
                self.kept.clear();
            }
            while self.kept.pop_if(|run| *run.end() < row.line).is_some() {}
            if self.kept.last().is_some_and(|run| run.contains(&row.line)) {
                if let Some(arranged) = self.orders.arrange(&row) {
                    row = arranged;
                }
                builders.iter_mut().for_each(|(place, it)| push(it, row.cell(*place), row.line));
                (rows, bytes) = (rows + 1, bytes + row.bytes());
            }
        }
        let array = |(_, builder): &mut (usize, Builder)| -> ArrayRef {
            builder.close_chunk();
            cast(&builder.take_chunks()[0], &builder.kind()).expect("codes have their values")
        };
        Ok((rows > 0).then(|| {
            let options = RecordBatchOptions::new().with_row_count(Some(rows));
            let arrays = builders.iter_mut().map(array).collect();
            RecordBatch::try_new_with_options(self.schema.clone(), arrays, &options)
                .expect("each column has a cell for each row")
        }))
    }
}

fn push(builder: &mut Builder, text: &str, line: u64) {
    if builder.takes_numbers()
        && let Some(number) = Number::plain(text)
    {
        builder.push_number(&number, text, line);
    } else if !builder.push_repeat(text) {
        builder.push(&Cell::of_data(text), text, line);
    }
}

impl<S: Read + Seek> Iterator for Piece<S> {
    type Item = Result<RecordBatch, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_batch().transpose()
    }
}
