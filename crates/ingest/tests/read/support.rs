use std::io::{self, Cursor, Read, Seek, SeekFrom};

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, Float64Type, Int64Type, TimestampMicrosecondType, UInt32Type,
};
use arrow_schema::DataType;
use asktab_ingest::{ReadTable, read_table, read_table_with, value_type};
use asktab_protocol::ReadOptions;

pub const BLANK: &str = "∅";

pub struct Table(pub ReadTable);

#[track_caller]
pub fn read(bytes: impl AsRef<[u8]>) -> Table {
    Table(read_table(Cursor::new(bytes.as_ref())).expect("the file is readable"))
}

#[track_caller]
pub fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Table {
    Table(read_table_with(Cursor::new(bytes.as_ref()), options).expect("the file is readable"))
}

#[track_caller]
pub fn refusal(bytes: impl AsRef<[u8]>) -> String {
    read_table(Cursor::new(bytes.as_ref())).expect_err("the file is refused").to_string()
}

/// Reads the cells as the second column of a comma-separated file.
#[track_caller]
pub fn read_column(header: &str, cells: &[&str]) -> Table {
    let rows: String = cells.iter().map(|cell| format!("x,\"{cell}\"\n")).collect();
    read(format!("key,\"{header}\"\n{rows}"))
}

impl Table {
    pub fn names(&self) -> Vec<&str> {
        self.0.schema.fields().iter().map(|field| field.name().as_str()).collect()
    }

    pub fn kind(&self, column: usize) -> DataType {
        value_type(self.0.schema.field(column).data_type()).clone()
    }

    pub fn unit(&self, column: usize) -> Option<&str> {
        self.0.columns[column].unit.as_deref()
    }

    pub fn column(&self, column: usize) -> Vec<String> {
        let arrays = self.0.batches.iter().map(|batch| batch.column(column));
        arrays.flat_map(|array| (0..array.len()).map(|row| show(array, row))).collect()
    }

    /// The header and each row, with bars between the cells.
    pub fn lines(&self) -> Vec<String> {
        let rows = self.0.batches.iter().flat_map(|batch| {
            (0..batch.num_rows()).map(|row| {
                batch.columns().iter().map(|array| show(array, row)).collect::<Vec<_>>().join("|")
            })
        });
        [self.names().join("|")].into_iter().chain(rows).collect()
    }

    #[track_caller]
    pub fn assert_note(&self, part: &str) {
        let notes = &self.0.notes;
        assert!(notes.iter().any(|note| note.contains(part)), "no {part:?} in {notes:#?}");
    }

    #[track_caller]
    pub fn assert_no_notes(&self) {
        assert_eq!(self.0.notes, [""; 0]);
    }
}

fn show(array: &dyn Array, row: usize) -> String {
    match array.data_type() {
        _ if array.is_null(row) => BLANK.into(),
        DataType::Utf8 => array.as_string::<i32>().value(row).into(),
        DataType::Dictionary(..) => {
            let coded = array.as_dictionary::<UInt32Type>();
            show(coded.values(), coded.keys().value(row) as usize)
        }
        DataType::Boolean => array.as_boolean().value(row).to_string(),
        DataType::Int64 => array.as_primitive::<Int64Type>().value(row).to_string(),
        DataType::Float64 => array.as_primitive::<Float64Type>().value(row).to_string(),
        DataType::Date32 => {
            array.as_primitive::<Date32Type>().value_as_date(row).unwrap().to_string()
        }
        _ => {
            let times = array.as_primitive::<TimestampMicrosecondType>();
            times.value_as_datetime(row).unwrap().to_string()
        }
    }
}

/// A source that gives at most `step` bytes a read, and records how it was read.
pub struct Metered<'a> {
    bytes: Cursor<&'a [u8]>,
    step: usize,
    pub given: usize,
    pub reads: usize,
}

impl<'a> Metered<'a> {
    pub fn new(bytes: &'a [u8], step: usize) -> Self {
        Self { bytes: Cursor::new(bytes), step, given: 0, reads: 0 }
    }
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reads += 1;
        let length = buffer.len().min(self.step);
        self.bytes.read(&mut buffer[..length]).inspect(|count| self.given += count)
    }
}

impl Seek for Metered<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(position)
    }
}
