//! One table in each format that is not delimited text.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_ipc::writer::StreamWriter;
use parquet::arrow::ArrowWriter;
use rust_xlsxwriter::Workbook;

pub const NAMES: [&str; 4] = ["name", "amount", "count", "day"];

/// A cell that a program would hold as a number.
fn number(cell: &str) -> Option<f64> {
    cell.parse().ok()
}

pub fn json_records(rows: &[[String; 4]]) -> Vec<String> {
    let value =
        |cell: &String| number(cell).map_or_else(|| cell.as_str().into(), serde_json::Value::from);
    let record = |row: &[String; 4]| {
        NAMES.iter().zip(row).map(|(name, cell)| (*name, value(cell))).collect()
    };
    rows.iter().map(record).map(|record: serde_json::Value| record.to_string()).collect()
}

pub fn xlsx(title: &str, rows: &[[String; 4]]) -> Vec<u8> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write(0, 0, title).unwrap().write_row(2, 0, NAMES).unwrap();
    for (row, line) in rows.iter().zip(3..) {
        for (cell, column) in row.iter().zip(0..) {
            match number(cell) {
                Some(number) => sheet.write(line, column, number).unwrap(),
                None => sheet.write(line, column, cell).unwrap(),
            };
        }
    }
    book.save_to_buffer().unwrap()
}

fn batch(rows: &[[String; 4]]) -> RecordBatch {
    let column = |at: usize| -> ArrayRef {
        Arc::new(StringArray::from_iter_values(rows.iter().map(|row| &row[at])))
    };
    RecordBatch::try_from_iter(NAMES.into_iter().zip((0..).map(column))).unwrap()
}

pub fn parquet(rows: &[[String; 4]]) -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch(rows).schema(), None).unwrap();
    writer.write(&batch(rows)).unwrap();
    writer.into_inner().unwrap()
}

pub fn arrow(rows: &[[String; 4]]) -> Vec<u8> {
    let mut writer = StreamWriter::try_new(Vec::new(), &batch(rows).schema()).unwrap();
    rows.chunks(3).for_each(|rows| writer.write(&batch(rows)).unwrap());
    writer.into_inner().unwrap()
}
