//! Writes results as files. Text stays text in each: no cell or header becomes a formula.

mod chart;
mod columnar;
mod delimited;
mod workbook;

use asktab_protocol::{ChartSpec, Failure, FailureKind, Field, FileFormat, Row};

pub use crate::delimited::{Start, extended};

/// One result, whose rows come a window at a time.
pub struct Sheet<'a> {
    pub name: &'a str,
    pub columns: &'a [Field],
    /// Of the first columns, or of all.
    pub units: &'a [Option<String>],
    pub chart: Option<&'a ChartSpec>,
    pub row_count: u64,
    pub windows: Box<dyn Iterator<Item = Result<Vec<Row>, Failure>> + 'a>,
}

pub fn write(format: FileFormat, mut sheets: Vec<Sheet>) -> Result<Vec<u8>, Failure> {
    match (format, sheets.len()) {
        (FileFormat::Xlsx, _) => workbook::write(sheets),
        (FileFormat::Csv { decimal_mark }, 1) => delimited::csv(sheets.remove(0), decimal_mark),
        (FileFormat::Tabbed { decimal_mark, has_header }, 1) => {
            delimited::tabbed(sheets.remove(0), decimal_mark, has_header)
        }
        (FileFormat::Parquet, 1) => columnar::write(sheets.remove(0)),
        _ => Err(unwritten("only a workbook holds several results")),
    }
}

fn unwritten(cause: impl std::fmt::Display) -> Failure {
    Failure::new(FailureKind::File, format!("The file could not be written: {cause}"))
}
