//! CSV for files, and tab-separated text for the clipboard.

use asktab_protocol::{ColumnType, Failure, Value, inert};

use crate::{Sheet, unwritten};

/// Without it, Excel reads the file in the computer's legacy encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(crate) fn csv(sheet: Sheet, decimal_mark: char) -> Result<Vec<u8>, Failure> {
    write(sheet, BYTE_ORDER_MARK, if decimal_mark == ',' { b';' } else { b',' }, decimal_mark, true)
}

pub(crate) fn tabbed(
    sheet: Sheet,
    decimal_mark: char,
    has_header: bool,
) -> Result<Vec<u8>, Failure> {
    write(sheet, "", b'\t', decimal_mark, has_header)
}

fn write(
    sheet: Sheet,
    start: &str,
    separator: u8,
    decimal_mark: char,
    has_header: bool,
) -> Result<Vec<u8>, Failure> {
    let mut file = csv::WriterBuilder::new()
        .delimiter(separator)
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::from(start));
    if has_header {
        file.write_record(sheet.columns.iter().map(|column| inert(&column.name)))
            .map_err(unwritten)?;
    }
    for window in sheet.windows {
        for row in window? {
            let cells = row
                .iter()
                .zip(sheet.columns)
                .map(|(cell, it)| written(cell, it.kind, decimal_mark));
            file.write_record(cells).map_err(unwritten)?;
        }
    }
    file.into_inner().map_err(unwritten)
}

fn written(cell: &Value, kind: ColumnType, decimal_mark: char) -> String {
    match cell {
        Value::Text(moment) if kind == ColumnType::Datetime => inert(&moment.replacen('T', " ", 1)),
        Value::Text(text) => inert(text),
        Value::Float(number) => number.to_string().replace('.', &decimal_mark.to_string()),
        other => other.to_string(),
    }
}

/// Cells that stand in for a result's first columns.
pub struct Start<'a> {
    /// The header, then each row.
    pub lines: Box<dyn Iterator<Item = Vec<&'a str>> + 'a>,
    pub replaces: usize,
    /// Such cells are copied exactly: a spreadsheet makes no more of them here than in their own file.
    pub is_from_text: bool,
}

/// CSV for programs, and so with no byte-order mark.
pub fn extended(sheet: Sheet, start: Option<Start>) -> Result<Vec<u8>, Failure> {
    let nothing =
        || Start { lines: Box::new(std::iter::empty()), replaces: 0, is_from_text: false };
    let (Start { mut lines, replaces, is_from_text }, mut file) =
        (start.unwrap_or_else(nothing), csv::Writer::from_writer(Vec::new()));
    let mut write = |added: &mut dyn Iterator<Item = String>| {
        let copied = |cell: &str| {
            if is_from_text || cell.parse::<f64>().is_ok() { cell.to_owned() } else { inert(cell) }
        };
        file.write_record(
            lines.next().into_iter().flatten().map(copied).chain(added.skip(replaces)),
        )
        .map_err(unwritten)
    };
    write(&mut sheet.columns.iter().map(|it| inert(&it.name)))?;
    for window in sheet.windows {
        for row in window? {
            write(
                &mut row.iter().zip(sheet.columns).map(|(cell, it)| written(cell, it.kind, '.')),
            )?;
        }
    }
    file.into_inner().map_err(unwritten)
}
