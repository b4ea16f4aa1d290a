//! XLSX, with numbers and dates as such.

use asktab_protocol::{ColumnType, Failure, FailureKind, Value};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use crate::{Sheet, unwritten};

/// Excel's own limit, less the header.
const MAX_ROWS: u64 = 1_048_575;
/// The whole workbook is built in memory.
const MAX_CELLS: u64 = 5_000_000;
/// Excel keeps 15 digits, so a longer whole number is written as text.
const MAX_EXACT: u64 = 999_999_999_999_999;
/// Of Excel's 31 UTF-16 units, with room for a number that tells two sheets apart.
const MAX_NAME_UNITS: usize = 27;

struct Formats {
    header: Format,
    date: Format,
    moment: Format,
}

pub(crate) fn write(sheets: Vec<Sheet>) -> Result<Vec<u8>, Failure> {
    let cells: u64 = sheets.iter().map(|it| it.row_count * it.columns.len() as u64).sum();
    if cells > MAX_CELLS || sheets.iter().any(|sheet| sheet.row_count > MAX_ROWS) {
        let message = "A workbook takes 1,048,575 rows a sheet and 5 million cells at most. \
                       Export as CSV or Parquet.";
        return Err(Failure::new(FailureKind::TooLarge, message));
    }
    let formats = Formats {
        header: Format::new().set_bold(),
        date: Format::new().set_num_format("yyyy-mm-dd"),
        moment: Format::new().set_num_format("yyyy-mm-dd hh:mm:ss"),
    };
    let mut book = Workbook::new();
    // Excel keeps this name for itself.
    let mut names = vec!["History".to_owned()];
    for sheet in sheets {
        let name = sheet_name(sheet.name, &names);
        let page = book.add_worksheet().set_name(&name).map_err(unwritten)?;
        names.push(name);
        for (column, place) in sheet.columns.iter().zip(0..) {
            page.write_string_with_format(0, place, &column.name, &formats.header)
                .map_err(unwritten)?;
        }
        let mut line = 0;
        for window in sheet.windows {
            for row in window? {
                line += 1;
                for ((cell, column), place) in row.iter().zip(sheet.columns).zip(0..) {
                    write_cell(page, (line, place), cell, column.kind, &formats)
                        .map_err(unwritten)?;
                }
            }
        }
        page.set_freeze_panes(1, 0)
            .map_err(unwritten)?
            .set_autofit_max_width(420)
            .set_autofit_max_row(200)
            .autofit();
        // Fitting takes every date for a short one, and Excel shows #### where one does not fit.
        for (_, place) in sheet.columns.iter().zip(0..).filter(|it| it.0.kind.is_temporal()) {
            page.set_column_width(place, 19).map_err(unwritten)?;
        }
    }
    book.save_to_buffer().map_err(unwritten)
}

fn write_cell(
    page: &mut Worksheet,
    (line, place): (u32, u16),
    cell: &Value,
    kind: ColumnType,
    formats: &Formats,
) -> Result<(), XlsxError> {
    match cell {
        Value::Null => return Ok(()),
        Value::Bool(value) => page.write_boolean(line, place, *value),
        Value::Int(whole) if whole.unsigned_abs() <= MAX_EXACT => {
            page.write_number(line, place, *whole as f64)
        }
        Value::Float(number) => page.write_number(line, place, *number),
        // A date before 1900, which Excel lacks, stays text.
        Value::Text(iso)
            if kind.is_temporal()
                && let Ok(date) = ExcelDateTime::parse_from_str(iso) =>
        {
            let format = if kind == ColumnType::Date { &formats.date } else { &formats.moment };
            page.write_datetime_with_format(line, place, date, format)
        }
        other => page.write_string(line, place, other.to_string()),
    }
    .map(drop)
}

fn sheet_name(wanted: &str, taken: &[String]) -> String {
    let mut units = 0;
    let allowed = wanted.chars().filter(|it| !it.is_control() && !"[]:*?/\\'".contains(*it));
    let fitting = allowed.take_while(|letter| {
        units += letter.len_utf16();
        units <= MAX_NAME_UNITS
    });
    asktab_protocol::table_name(&fitting.collect::<String>(), taken.iter().map(String::as_str))
}
