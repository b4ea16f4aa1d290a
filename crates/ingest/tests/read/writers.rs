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

/// An archive of these files.
pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut archive, bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A workbook with text replaced in each of its parts.
pub fn edited(workbook: &[u8], from: &str, to: &str) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(workbook)).unwrap();
    let parts = Vec::from_iter((0..archive.len()).map(|index| {
        let part = archive.by_index(index).unwrap();
        let name = part.name().unwrap().into_owned();
        (name, std::io::read_to_string(part).unwrap().replace(from, to))
    }));
    zip(&Vec::from_iter(parts.iter().map(|(name, text)| (name.as_str(), text.as_bytes()))))
}
