//! CSV for files, and tab-separated text for the clipboard.

use asktab_protocol::{ColumnType, Failure, Value};

use crate::{Sheet, unwritten};

/// Without it, Excel reads the file in the computer's legacy encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(crate) fn csv(sheet: Sheet) -> Result<Vec<u8>, Failure> {
    write(sheet, BYTE_ORDER_MARK, b',', '.')
}

pub(crate) fn tabbed(sheet: Sheet, decimal_mark: char) -> Result<Vec<u8>, Failure> {
    write(sheet, "", b'\t', decimal_mark)
}

fn write(sheet: Sheet, start: &str, separator: u8, decimal_mark: char) -> Result<Vec<u8>, Failure> {
    let mut file = csv::WriterBuilder::new()
        .delimiter(separator)
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::from(start));
    file.write_record(sheet.columns.iter().map(|column| inert(&column.name))).map_err(unwritten)?;
    let written = |cell: &Value, kind: ColumnType| match cell {
        Value::Text(moment) if kind == ColumnType::Datetime => inert(&moment.replacen('T', " ", 1)),
        Value::Text(text) => inert(text),
        Value::Float(number) => number.to_string().replace('.', &decimal_mark.to_string()),
        other => other.to_string(),
    };
    for window in sheet.windows {
        for row in window? {
            let cells = row.iter().zip(sheet.columns).map(|(cell, it)| written(cell, it.kind));
            file.write_record(cells).map_err(unwritten)?;
        }
    }
    file.into_inner().map_err(unwritten)
}

/// Puts an apostrophe wherever a spreadsheet could start a formula. That includes after a
/// semicolon, a tab or a line break, where a reader with another separator starts a cell.
fn inert(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    let mut starts_cell = true;
    for letter in text.chars() {
        if starts_cell && "=+-@＝＋－＠".contains(letter) {
            safe.push('\'');
        }
        starts_cell = ";\t\r\n".contains(letter)
            || (starts_cell && (letter.is_whitespace() || letter == '"'));
        safe.push(letter);
    }
    safe
}
