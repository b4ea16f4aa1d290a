//! Reads a file into a typed Arrow table, with notes on every decision that could change an answer.
//!
//! A format yields rows of cells (`formats`). The rest knows no format: `layout` finds the
//! header, `body` tells data from totals and footnotes, `column` types each column by all of its
//! cells, and `table` drives them.

mod body;
mod cell;
mod column;
mod corrected;
mod error;
mod formats;
mod layout;
mod limits;
mod notes;
mod row;
mod stack;
mod table;

use std::io::{Read, Seek};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use asktab_protocol::{ReadOptions, Reading, Sheet};

pub use error::ReadError;
pub use stack::stack;

/// Columns are nullable `Utf8`, `Int64`, `Float64`, `Boolean`, `Date32` or microsecond timestamps
/// without a zone. Their names are trimmed, non-empty and unique ignoring case.
#[derive(Debug, Clone)]
pub struct ReadTable {
    pub schema: SchemaRef,
    /// Empty where the file has a header and no rows.
    pub batches: Vec<RecordBatch>,
    /// One for each field of the schema.
    pub columns: Vec<ColumnReading>,
    /// What was decided, in sentences. They quote cells.
    pub notes: Vec<String>,
    pub reading: Reading,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ColumnReading {
    /// A currency, `%`, `kWh` and the like. Values stay as written: `12%` is 12.
    pub unit: Option<String>,
    /// How many cells did not fit the column's type and became blanks.
    pub unreadable: u64,
}

/// Reads a file with no choices made: of a workbook, its first sheet.
pub fn read_table(source: impl Read + Seek) -> Result<ReadTable, ReadError> {
    read_table_with(source, &ReadOptions::default())
}

/// Text is read a mebibyte at a time, and again from its start if a late row changes how a column
/// is read.
pub fn read_table_with(
    source: impl Read + Seek,
    options: &ReadOptions,
) -> Result<ReadTable, ReadError> {
    let rows = formats::open(source, options)?;
    table::read(&mut corrected::Corrected::new(rows, &options.corrections), options)
}

/// The sheets that hold something. A file that is no workbook has none.
pub fn sheets(source: impl Read + Seek) -> Result<Vec<Sheet>, ReadError> {
    formats::sheets(source)
}
