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

use super::columnar_text::{Texts, leaf_fields, leaves};
use crate::ReadError;
use crate::limits::{MAX_COLUMNS, MAX_ROW_BYTES, MAX_TABLE_BYTES};
use crate::notes::quote;
use crate::row::{Row, Rows};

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
    /// The present batch.
    columns: Vec<Texts>,
    next: usize,
    line: u64,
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
        Ok(Self { kind, from_start, batches, names, columns: Vec::new(), next: 0, line: 0 })
    }
}

impl Rows for Columnar {
    fn next_into(&mut self, row: &mut Row) -> Result<bool, ReadError> {
        while self.columns.first().is_none_or(|it| self.next == it.len()) {
            let Some(batch) = self.batches.next() else { return Ok(false) };
            let columns = batch.and_then(|batch| {
                let columns = batch.columns().iter().flat_map(leaves);
                columns.map(|it| Texts::of(&it)).collect()
            });
            (self.columns, self.next) = (columns.map_err(|error| self.kind.damaged(error))?, 0);
        }
        self.line += 1;
        row.reset(self.line, "");
        // An empty row ends a survey's stretch of data, since a few columns do not show that it is one.
        row.follows = self.line - 1;
        self.columns.iter().for_each(|column| column.push_cell(self.next, row));
        self.next += 1;
        if row.bytes() > MAX_ROW_BYTES {
            return Err(ReadError::RowTooLong { line: self.line });
        }
        Ok(true)
    }

    fn rewind(&mut self) -> Result<(), ReadError> {
        (self.batches, self.columns, self.line) = ((self.from_start)()?, Vec::new(), 0);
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
