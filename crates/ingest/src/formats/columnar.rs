//! Parquet and Arrow IPC, a batch at a time.
//!
//! Their values go through the same typing as any other format's, so that a table reads the same
//! however it was saved: these files often hold dates and numbers as text.

use std::io::Cursor;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatchReader, StringArray};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, DataType, Fields};
use asktab_protocol::Reading;
use bytes::Bytes;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use crate::ReadError;
use crate::limits::{MAX_COLUMNS, MAX_ROW_BYTES, MAX_TABLE_BYTES};
use crate::row::{Row, Rows};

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

    fn damaged(self, cause: impl std::fmt::Display) -> ReadError {
        ReadError::damaged(
            if matches!(self, Self::Parquet) { "Parquet file" } else { "Arrow file" },
            cause,
        )
    }

    fn batches(self, bytes: Bytes) -> Result<Box<dyn RecordBatchReader>, ReadError> {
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
    bytes: Bytes,
    batches: Box<dyn RecordBatchReader>,
    names: Vec<String>,
    /// The present batch as text, each column with whether it holds numbers.
    columns: Vec<(StringArray, bool)>,
    next: usize,
    line: u64,
}

impl Columnar {
    pub fn open(kind: Kind, bytes: Bytes) -> Result<Self, ReadError> {
        let batches = kind.batches(bytes.clone())?;
        let names = leaf_names(batches.schema().fields());
        if names.len() > MAX_COLUMNS {
            return Err(ReadError::TooManyColumns { line: 1 });
        }
        Ok(Self { kind, bytes, batches, names, columns: Vec::new(), next: 0, line: 0 })
    }
}

/// A struct's fields become columns such as `address.city`.
fn leaf_names(fields: &Fields) -> Vec<String> {
    let names = fields.iter().flat_map(|field| match field.data_type() {
        DataType::Struct(inner) => {
            leaf_names(inner).iter().map(|it| format!("{}.{it}", field.name())).collect()
        }
        _ => vec![field.name().clone()],
    });
    names.collect()
}

fn push_leaves(array: &ArrayRef, columns: &mut Vec<(StringArray, bool)>) -> Result<(), ArrowError> {
    match array.data_type() {
        DataType::Struct(_) => {
            return array
                .as_struct()
                .flatten()
                .1
                .iter()
                .try_for_each(|inner| push_leaves(inner, columns));
        }
        DataType::Dictionary(_, values) => return push_leaves(&cast(array, values)?, columns),
        _ => {}
    }
    // Old writers store text as bytes. Bytes that are no text are shown in hexadecimal.
    let as_text = cast(array, &DataType::Utf8)
        .ok()
        .filter(|it| it.null_count() == array.logical_null_count());
    let text = match as_text {
        Some(text) => text.as_string::<i32>().clone(),
        None => {
            let shown = ArrayFormatter::try_new(array, &FormatOptions::default())?;
            (0..array.len())
                .map(|row| shown.value(row).try_to_string().map(Some))
                .collect::<Result<_, _>>()?
        }
    };
    columns.push((text, array.data_type().is_numeric()));
    Ok(())
}

impl Rows for Columnar {
    fn next_into(&mut self, row: &mut Row) -> Result<bool, ReadError> {
        while self.columns.first().is_none_or(|(cells, _)| self.next == cells.len()) {
            let Some(batch) = self.batches.next() else { return Ok(false) };
            (self.columns, self.next) = (Vec::new(), 0);
            batch
                .and_then(|it| {
                    it.columns().iter().try_for_each(|it| push_leaves(it, &mut self.columns))
                })
                .map_err(|error| self.kind.damaged(error))?;
        }
        self.line += 1;
        row.reset(self.line, "");
        for (cells, is_number) in &self.columns {
            row.push_typed(
                if cells.is_null(self.next) { "" } else { cells.value(self.next) },
                *is_number,
            );
        }
        self.next += 1;
        if row.bytes() > MAX_ROW_BYTES {
            return Err(ReadError::RowTooLong { line: self.line });
        }
        Ok(true)
    }

    fn rewind(&mut self) -> Result<(), ReadError> {
        *self = Self::open(self.kind, self.bytes.clone())?;
        Ok(())
    }

    fn names(&self) -> Option<&[String]> {
        Some(&self.names)
    }

    fn reading(&self) -> Reading {
        Reading { format: self.kind.name().to_owned(), ..Reading::default() }
    }

    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}
