//! Parquet and Arrow IPC, a batch at a time.
//!
//! Their values go through the same typing as any other format's, so that a table reads the same
//! however it was saved: these files often hold dates and numbers as text.

use std::io::Cursor;

use arrow_array::RecordBatchReader;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, DataType};
use asktab_protocol::Reading;
use bytes::Bytes;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use super::arrays::{Cells, leaf_fields, leaves};
use crate::ReadError;
use crate::batch::Batch;
use crate::limits::{MAX_COLUMNS, MAX_ROW_BYTES, MAX_TABLE_BYTES};
use crate::notes::quote;
use crate::row::{Batches, Row, Rows};

/// An Arrow file may be one batch, and a table's size is checked only between them.
const MOST_ROWS_AT_ONCE: usize = 8192;

type Opened = Result<Box<dyn RecordBatchReader>, ReadError>;

#[derive(Clone, Copy)]
pub enum Kind {
    Parquet,
    ArrowFile,
    ArrowStream,
}

impl Kind {
    fn name(self) -> &'static str {
        if matches!(self, Self::Parquet) { "Parquet" } else { "Arrow" }
    }

    pub fn damaged(self, cause: impl std::fmt::Display) -> ReadError {
        ReadError::damaged(
            if matches!(self, Self::Parquet) { "Parquet file" } else { "Arrow file" },
            cause,
        )
    }

    fn batches(self, bytes: Bytes) -> Opened {
        let damaged = |error: ArrowError| self.damaged(error);
        Ok(match self {
            Self::ArrowFile => {
                Box::new(FileReader::try_new(Cursor::new(bytes), None).map_err(damaged)?)
            }
            Self::ArrowStream => {
                Box::new(StreamReader::try_new(Cursor::new(bytes), None).map_err(damaged)?)
            }
            Self::Parquet if bytes.ends_with(b"PARE") => return Err(ReadError::Password),
            Self::Parquet => {
                let file = ParquetRecordBatchReaderBuilder::try_new(bytes)
                    .map_err(|it| self.damaged(it))?;
                let rows = u64::try_from(file.metadata().file_metadata().num_rows()).unwrap_or(0);
                if rows.saturating_mul(4 * file.schema().fields().len() as u64) > MAX_TABLE_BYTES {
                    return Err(ReadError::TableTooLarge);
                }
                Box::new(file.build().map_err(|error| self.damaged(error))?)
            }
        })
    }
}

pub struct Columnar {
    kind: Kind,
    from_start: Box<dyn Fn() -> Opened>,
    batches: Box<dyn RecordBatchReader>,
    names: Vec<String>,
    /// What is left of the present batch.
    rest: Batch,
}

impl Columnar {
    pub fn held(kind: Kind, bytes: Bytes) -> Result<Self, ReadError> {
        Self::open(kind, Box::new(move || kind.batches(bytes.clone())))
    }

    pub fn open(kind: Kind, from_start: Box<dyn Fn() -> Opened>) -> Result<Self, ReadError> {
        let batches = from_start()?;
        let names =
            Vec::from_iter(leaf_fields(batches.schema().fields()).into_iter().map(|it| it.0));
        if names.len() > MAX_COLUMNS {
            return Err(ReadError::TooManyColumns { line: 1 });
        }
        Ok(Self { kind, from_start, batches, names, rest: before_the_first() })
    }

    /// Gives whether there is another row.
    fn fill(&mut self) -> Result<bool, ReadError> {
        while self.rest.rows.is_empty() {
            let Some(batch) = self.batches.next() else { return Ok(false) };
            let batch = batch.map_err(|error| self.kind.damaged(error))?;
            let columns = batch.columns().iter().flat_map(leaves).map(|it| Cells::of(&it));
            self.rest = Batch {
                columns: columns.collect::<Result<_, _>>().map_err(|it| self.kind.damaged(it))?,
                rows: 0..if self.names.is_empty() { 0 } else { batch.num_rows() },
                first_line: self.rest.line(self.rest.rows.end),
            };
            if let Some(line) = self.rest.line_longer_than(MAX_ROW_BYTES) {
                return Err(ReadError::RowTooLong { line });
            }
        }
        Ok(true)
    }

    fn next_batch(&mut self) -> Result<Option<Batch>, ReadError> {
        Ok(self.fill()?.then(|| {
            let start = self.rest.rows.start;
            self.rest.rows.start = self.rest.rows.end.min(start + MOST_ROWS_AT_ONCE);
            Batch { rows: start..self.rest.rows.start, ..self.rest.clone() }
        }))
    }
}

fn before_the_first() -> Batch {
    Batch { first_line: 1, ..Batch::default() }
}

impl Rows for Columnar {
    fn next_into(&mut self, row: &mut Row) -> Result<bool, ReadError> {
        self.fill()?;
        Ok(self.rest.rows.next().map(|at| self.rest.write_row(at, row)).is_some())
    }

    fn batches(&mut self) -> Option<Batches<'_>> {
        Some(Box::new(std::iter::from_fn(|| self.next_batch().transpose())))
    }

    fn rewind(&mut self) -> Result<(), ReadError> {
        (self.batches, self.rest) = ((self.from_start)()?, before_the_first());
        Ok(())
    }

    fn names(&self) -> Option<&[String]> {
        Some(&self.names)
    }

    fn reading(&self) -> Reading {
        Reading { format: self.kind.name().to_owned(), ..Reading::default() }
    }

    fn notes(&self) -> Vec<String> {
        let note = |(name, kind): (String, DataType)| match kind {
            DataType::Timestamp(_, Some(zone)) if !matches!(&*zone, "UTC" | "+00:00") => {
                Some(format!("{} has times in the zone {zone}, kept as local times.", quote(&name)))
            }
            _ => None,
        };
        leaf_fields(self.batches.schema().fields()).into_iter().filter_map(note).collect()
    }
}
