//! Reads a file into a typed Arrow table, with notes on every decision that could change an answer.
//!
//! A format yields rows of cells (`formats`). The rest knows no format: `layout` finds the
//! header, `body` tells data from totals and footnotes, `review` finds what only the whole table
//! shows, `column` types each column by all of its cells, and `table` drives them.

mod batch;
mod blocks;
mod body;
mod cell;
mod column;
mod corrected;
mod error;
mod formats;
mod layout;
mod limits;
mod metered;
mod notes;
mod review;
mod row;
mod stack;
mod survey;
mod table;
mod written;

use std::cell::Cell;
use std::io::{Read, Seek, SeekFrom};

use arrow_array::RecordBatch;
use arrow_schema::{DataType, SchemaRef};
use asktab_protocol::{ReadOptions, Reading, Sheet};

pub use cell::month::{Month, month_in};
pub use cell::unit::of_header as unit_of_header;
pub use error::ReadError;
pub use formats::{Readers, needs_readers};
pub use limits::{FREE_CODES, MAX_CODED_BYTES, MAX_TABLE_BYTES};
pub use stack::stack;
pub use survey::{Batches, Survey};
pub use written::Written;

/// Columns are nullable `Utf8`, `Int64`, `Float64`, `Boolean`, `Date32` or microsecond timestamps
/// without a zone. Text whose values repeat is a `UInt32` dictionary, whose values all batches share.
/// Names are trimmed, non-empty and unique ignoring case.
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

/// The type of a column's values, whether or not they are held as codes.
pub fn value_type(kind: &DataType) -> &DataType {
    if let DataType::Dictionary(_, values) = kind { values } else { kind }
}

/// Reads a file with no choices made: of a workbook, its first sheet.
pub fn read_table(source: impl Read + Seek) -> Result<ReadTable, ReadError> {
    read_table_with(source, &ReadOptions::default())
}

pub fn read_table_with(
    source: impl Read + Seek,
    options: &ReadOptions,
) -> Result<ReadTable, ReadError> {
    read_table_within(source, options, MAX_TABLE_BYTES, Some(Readers::linked()))
}

/// Reads a table that may take `room` bytes of memory. Text is read a mebibyte at a time, and again
/// from its start if a late row changes how a column is read.
pub fn read_table_within(
    mut source: impl Read + Seek,
    options: &ReadOptions,
    room: u64,
    readers: Option<Readers>,
) -> Result<ReadTable, ReadError> {
    let (share, file_bytes) = (Cell::new(0.0), source.seek(SeekFrom::End(0))?);
    let rows = formats::open(metered::Metered::new(source, &share)?, options, readers)?;
    let mut rows = corrected::Corrected::new(rows, &options.corrections);
    blocks::read(&mut rows, file_bytes, options, None, &|stored| {
        limits::outgrows(room, stored, share.get())
    })
}

/// Reads a file again, for the cells of its table as they are written.
pub fn written(
    mut source: impl Read + Seek,
    options: &ReadOptions,
    readers: Readers,
) -> Result<Written, ReadError> {
    let file_bytes = source.seek(SeekFrom::End(0))?;
    let mut rows = corrected::Corrected::new(
        formats::open(source, options, Some(readers))?,
        &options.corrections,
    );
    let mut kept = Vec::new();
    let ReadTable { schema, reading, .. } =
        blocks::read(&mut rows, file_bytes, options, Some(&mut kept), &|_| false)?;
    let placed = schema
        .fields()
        .iter()
        .zip(&reading.columns)
        .filter_map(|(field, it)| Some((field.name().clone(), it.place?)));
    Ok(Written {
        columns: placed.collect(),
        rows: kept,
        is_from_text: reading.format == "delimited text",
    })
}

/// The sheets that hold something. A file that is no workbook has none.
pub fn sheets(source: impl Read + Seek, readers: Option<Readers>) -> Result<Vec<Sheet>, ReadError> {
    formats::sheets(source, readers)
}
