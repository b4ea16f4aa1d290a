//! Reads a file into a typed Arrow table, with notes on every decision that could change an answer.
//!
//! A format yields rows of cells (`delimited`). The rest knows no format: `layout` finds the
//! header, `body` tells data from totals and footnotes, `column` types each column by all of its
//! cells, and `table` drives them.

mod body;
mod cell;
mod column;
mod delimited;
mod error;
mod layout;
mod limits;
mod notes;
mod row;
mod table;

use std::io::{Read, Seek};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

pub use error::ReadError;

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
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ColumnReading {
    /// A currency, `%`, `kWh` and the like. Values stay as written: `12%` is 12.
    pub unit: Option<String>,
    /// How many cells did not fit the column's type and became blanks.
    pub unreadable: u64,
}

/// Reads delimited text from the start of `source`, a mebibyte at a time.
///
/// The source is read again if a late row changes how a column is read.
pub fn read_table(source: impl Read + Seek) -> Result<ReadTable, ReadError> {
    table::read(&mut delimited::Delimited::open(source)?)
}
