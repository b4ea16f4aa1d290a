//! XLSX, with numbers and dates as such.

use asktab_protocol::{ColumnType, Failure, FailureKind, Value};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use crate::{Sheet, chart, unwritten};

/// Excel's own limit, less the header.
const MAX_ROWS: u64 = 1_048_575;
/// The whole workbook is built in memory.
const MAX_CELLS: u64 = 5_000_000;
/// Excel keeps 15 digits, so a longer whole number is written as text.
const MAX_EXACT: u64 = 999_999_999_999_999;
/// What a cell holds. Excel counts UTF-16 units, of which a letter may take two.
const MAX_CELL_UNITS: usize = 32_767;
/// Of Excel's 31 UTF-16 units, with room for a number that tells two sheets apart.
const MAX_NAME_UNITS: usize = 27;

struct Formats {
    header: Format,
    date: Format,
    moment: Format,
}

/// How one column's numbers are shown.
struct Numbers {
    whole: Format,
    fraction: Format,
    /// A spreadsheet holds 12% as 0.12.
    divisor: f64,
}

impl Numbers {
    fn of(unit: Option<&str>) -> Self {
        let (ending, divisor) = match unit {
            Some("%") => ("%".to_owned(), 100.0),
            Some(unit) => (format!(" \"{}\"", unit.replace('"', "")), 1.0),
            None => (String::new(), 1.0),
        };
        // A whole number with no unit may be a year or a code.
        let whole = unit
            .map_or_else(Format::new, |_| Format::new().set_num_format(format!("#,##0{ending}")));
        Self { whole, fraction: Format::new().set_num_format(format!("#,##0.00{ending}")), divisor }
    }

    fn write<'a>(
        &self,
        page: &'a mut Worksheet,
        (line, place): (u32, u16),
        number: f64,
        format: &Format,
    ) -> Result<&'a mut Worksheet, XlsxError> {
        page.write_number_with_format(line, place, number / self.divisor, format)
    }
}

/// The ellipsis shows that a text is not whole.
fn cut(text: &str) -> String {
    match start_within(text.chars(), MAX_CELL_UNITS) {
        whole if whole.len() == text.len() => whole,
        _ => start_within(text.chars(), MAX_CELL_UNITS - 1) + "…",
    }
}

fn start_within(letters: impl Iterator<Item = char>, most_units: usize) -> String {
    let mut units = 0;
    let fits = |letter: &char| {
        units += letter.len_utf16();
        units <= most_units
    };
    letters.take_while(fits).collect()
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
        let numbers = Vec::from_iter(
            (0..sheet.columns.len())
                .map(|at| Numbers::of(sheet.units.get(at).and_then(Option::as_deref))),
        );
        for (column, place) in sheet.columns.iter().zip(0..) {
            page.write_string_with_format(0, place, cut(&column.name), &formats.header)
                .map_err(unwritten)?;
        }
        let mut line = 0;
        for window in sheet.windows {
            for row in window? {
                line += 1;
                for ((cell, column), place) in row.iter().zip(sheet.columns).zip(0..) {
                    write_cell(
                        page,
                        (line, place),
                        cell,
                        column.kind,
                        &formats,
                        &numbers[usize::from(place)],
                    )
                    .map_err(unwritten)?;
                }
            }
        }
        if let Some(own) = sheet.chart.and_then(|it| chart::native(it, sheet.columns, &name, line))
        {
            page.insert_chart(1, sheet.columns.len() as u16 + 1, &own).map_err(unwritten)?;
        }
        names.push(name);
        page.set_freeze_panes(1, 0)
            .map_err(unwritten)?
            .set_autofit_max_width(420)
            .set_autofit_max_row(200)
            .autofit();
        // Fitting knows no formats, and Excel shows #### where a date or a number does not fit.
        for (column, place) in
            sheet.columns.iter().zip(0..).filter(|it| it.0.kind != ColumnType::Text)
        {
            page.set_column_width(place, (column.name.chars().count() as u32 + 2).clamp(19, 60))
                .map_err(unwritten)?;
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
    numbers: &Numbers,
) -> Result<(), XlsxError> {
    match cell {
        Value::Null => return Ok(()),
        Value::Bool(value) => page.write_boolean(line, place, *value),
        Value::Int(whole) if whole.unsigned_abs() <= MAX_EXACT => {
            numbers.write(page, (line, place), *whole as f64, &numbers.whole)
        }
        // Two decimals would show it as nothing.
        Value::Float(number) if number.abs() < 0.1 && numbers.divisor == 1.0 => {
            page.write_number(line, place, *number)
        }
        Value::Float(number) => numbers.write(page, (line, place), *number, &numbers.fraction),
        // A date before 1900, which Excel lacks, stays text.
        Value::Text(iso)
            if kind.is_temporal()
                && let Ok(date) = ExcelDateTime::parse_from_str(iso) =>
        {
            let format = if kind == ColumnType::Date { &formats.date } else { &formats.moment };
            page.write_datetime_with_format(line, place, date, format)
        }
        other => page.write_string(line, place, cut(&other.to_string())),
    }
    .map(drop)
}

fn sheet_name(wanted: &str, taken: &[String]) -> String {
    let allowed = wanted.chars().filter(|it| !it.is_control() && !"[]:*?/\\'".contains(*it));
    asktab_protocol::table_name(
        &start_within(allowed, MAX_NAME_UNITS),
        taken.iter().map(String::as_str),
    )
}
