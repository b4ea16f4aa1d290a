//! XLSX, XLSB, XLS and ODS sheets, with each cell as a person sees it.

mod details;
mod xlsx;

use std::io::{self, Cursor};

use asktab_protocol::{ReadOptions, Sheet};
use bytes::Bytes;
use calamine::{
    Data, Dimensions, Error, ExcelDateTime, Ods, OdsError, Reader, SheetType, SheetVisible, Sheets,
    Xls, XlsError, Xlsb, Xlsx,
};

use self::details::Details;
use super::grid::Grid;
use super::number_format::NumberFormat;
use super::package::Package;
use crate::ReadError;
use crate::cell::UNCALCULATED;
use crate::notes::{Examples, quote};

pub struct Workbook {
    sheets: Sheets<Cursor<Bytes>>,
    /// Of all but XLS.
    package: Option<Package>,
    /// calamine gives an ODS cell's value, and not that it is shown as a percentage.
    has_unseen_percentages: bool,
}

fn refusal(error: impl Into<Error>) -> ReadError {
    match error.into() {
        Error::Xls(XlsError::Password) | Error::Ods(OdsError::Password) => ReadError::Password,
        other => ReadError::damaged("workbook", other),
    }
}

impl Workbook {
    pub fn open(bytes: Bytes) -> Result<Self, ReadError> {
        let file = || Cursor::new(bytes.clone());
        if !bytes.starts_with(b"PK") {
            // An encrypted XLSX lies in the same kind of container as an XLS.
            if let Err(calamine::XlsxError::Password) = Xlsx::new(file()) {
                return Err(ReadError::Password);
            }
            let sheets = Sheets::Xls(Xls::new(file()).map_err(refusal)?);
            return Ok(Self { sheets, package: None, has_unseen_percentages: false });
        }
        let mut package = Package::open(bytes)?;
        package.measure(&xlsx::SIGNS)?;
        let file = || Cursor::new(package.bytes.clone());
        let has = |name: &str| package.has(name);
        let sheets = if has("xl/workbook.bin") {
            Sheets::Xlsb(Xlsb::new(file()).map_err(refusal)?)
        } else if has("content.xml") {
            Sheets::Ods(Ods::new(file()).map_err(refusal)?)
        } else {
            match Xlsx::new(file()) {
                Ok(sheets) => Sheets::Xlsx(sheets),
                Err(error) if has("xl/workbook.xml") => return Err(refusal(error)),
                Err(_) => {
                    let remedy = "Unpack it, and open the table inside.";
                    return Err(ReadError::OtherFormat {
                        kind: "a ZIP archive or a document",
                        remedy,
                    });
                }
            }
        };
        let content = package.part("content.xml").and_then(|it| io::read_to_string(it).ok());
        let has_unseen_percentages =
            content.is_some_and(|it| it.contains("value-type=\"percentage\""));
        Ok(Self { sheets, package: Some(package), has_unseen_percentages })
    }

    pub fn filled_sheets(&mut self) -> Result<Vec<Sheet>, ReadError> {
        let mut filled = Vec::new();
        for sheet in self.sheets.sheets_metadata().to_vec() {
            let mut is_filled = false;
            if sheet.typ == SheetType::WorkSheet {
                self.each_cell(&sheet.name, |_, text, _| {
                    is_filled = !text.trim().is_empty();
                    Ok(!is_filled)
                })?;
            }
            let is_hidden = sheet.visible != SheetVisible::Visible;
            filled.extend(is_filled.then_some(Sheet { name: sheet.name, is_hidden }));
        }
        Ok(filled)
    }

    /// The chosen sheet, or else the first that a person sees.
    pub fn grid(mut self, options: &ReadOptions) -> Result<Grid, ReadError> {
        let name = match &options.sheet {
            Some(name) if self.sheets.sheet_names().contains(name) => name.clone(),
            Some(name) => return Err(ReadError::NoSuchSheet(quote(name))),
            None => {
                let filled = self.filled_sheets()?.into_iter();
                filled.min_by_key(|sheet| sheet.is_hidden).ok_or(ReadError::Empty)?.name
            }
        };
        let (format, merged) = match &mut self.sheets {
            Sheets::Xlsx(book) => ("XLSX", book.merge_cells_by_sheet_name(&name).map_err(refusal)?),
            Sheets::Xls(book) => ("XLS", book.merge_cells_by_sheet_name(&name).map_err(refusal)?),
            Sheets::Xlsb(_) => ("XLSB", Vec::new()),
            Sheets::Ods(_) => ("ODS", Vec::new()),
        };
        let mut grid = Grid::new(format);
        let details = match (&self.sheets, &mut self.package) {
            (Sheets::Xlsx(_), Some(package)) => xlsx::details(package, &name)?,
            _ => Details::default(),
        };
        let mut uncalculated = Examples::default();
        self.each_cell(&name, |(row, column), mut text, is_number| {
            if details.uncalculated.contains(&(row, column)) {
                uncalculated.add_line(u64::from(row) + 1);
                text = UNCALCULATED;
            }
            grid.put(row.saturating_add(1), column as usize, text, is_number).map(|()| true)
        })?;
        grid.finish()?;
        fill_down(&mut grid, &merged)?;
        grid.outline = details.outline;
        grid.notes.extend(uncalculated.note(
            "The file must be recalculated: open it in a spreadsheet, and save it again. \
             Formulas with no saved result were left blank",
        ));
        grid.notes.extend(details.hidden_rows.note("Hidden rows were read like the others"));

        let mut hidden = Examples::default();
        let others = self.sheets.sheets_metadata().iter().filter(|sheet| sheet.name != name);
        others
            .filter(|it| it.visible != SheetVisible::Visible)
            .for_each(|it| hidden.add(|| quote(&it.name)));
        grid.notes.extend(hidden.note("Hidden sheets are read only on request"));
        if self.has_unseen_percentages {
            grid.notes
                .push("Percentages in this workbook are read as fractions: 12% is 0.12.".into());
        }
        Ok(grid)
    }

    /// Hands each cell's position, text and whether it is a number to `take`, until that says no.
    fn each_cell(
        &mut self,
        sheet: &str,
        mut take: impl FnMut((u32, u32), &str, bool) -> Result<bool, ReadError>,
    ) -> Result<(), ReadError> {
        let mut offer = |at, value: &Data, format, indent: u8| {
            let mut text = show(value, format);
            // An indent is passed on as the spaces that other files have in its place.
            if indent > 0 && matches!(value, Data::String(_)) {
                text.insert_str(0, &"  ".repeat(indent.into()));
            }
            take(at, &text, matches!(value, Data::Int(_) | Data::Float(_)))
        };
        // A range is dense, and one cell in a far corner would make it huge. XLSX can do without.
        if let Sheets::Xlsx(book) = &mut self.sheets {
            let mut cells = book.worksheet_cells_reader(sheet).map_err(refusal)?;
            let codes = cells.styles().iter().map(|style| style.number_format.as_ref());
            let formats: Vec<NumberFormat> = codes
                .map(|it| it.map(|it| NumberFormat::of(&it.format_code)).unwrap_or_default())
                .collect();
            let indents = cells.styles().iter().map(|it| it.alignment.as_ref()?.indent);
            let indents = Vec::from_iter(indents.map(Option::unwrap_or_default));
            while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(refusal)? {
                let format = formats.get(style).copied().unwrap_or_default();
                let indent = indents.get(style).copied().unwrap_or_default();
                if !offer(cell.get_position(), &cell.get_value().clone().into(), format, indent)? {
                    break;
                }
            }
            return Ok(());
        }
        let range = self.sheets.worksheet_range(sheet).map_err(refusal)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            if !offer((top + row as u32, left + column as u32), value, NumberFormat::Plain, 0)? {
                break;
            }
        }
        Ok(())
    }
}

/// A label merged down several rows belongs to each. A merged number does not: it would count twice.
fn fill_down(grid: &mut Grid, merged: &[Dimensions]) -> Result<(), ReadError> {
    let last_line = grid.last_line();
    let tall = merged.iter().filter(|it| it.end.0 > it.start.0 && it.end.1 == it.start.1);
    let label = |it: &Dimensions| {
        Some((*it, grid.label_at(it.start.0 + 1, it.start.1 as usize)?.to_owned()))
    };
    let labels: Vec<_> = tall.filter_map(label).collect();
    let mut filled = Examples::default();
    for (Dimensions { start, end }, label) in labels {
        filled.add_cell(u64::from(start.0) + 1, &label);
        for line in start.0 + 2..=end.0.saturating_add(1).min(last_line) {
            grid.put(line, start.1 as usize, &label, false)?;
        }
    }
    grid.notes.extend(filled.note("Labels merged down several rows were given to each row"));
    grid.finish()
}

fn show(value: &Data, format: NumberFormat) -> String {
    match value {
        Data::Float(number) => format.show(*number),
        Data::Int(number) => format.show(*number as f64),
        Data::DateTime(time) => moment(time),
        // ODS writes a time of day as `PT10H30M00S`.
        Data::DurationIso(span) => {
            span.trim_start_matches("PT").trim_end_matches('S').replace(['H', 'M'], ":")
        }
        other => other.to_string(),
    }
}

fn moment(time: &ExcelDateTime) -> String {
    const LAST_SERIAL: f64 = 2_958_466.0;
    let days = time.as_f64();
    if !(0.0..LAST_SERIAL).contains(&days) {
        return days.to_string();
    }
    if time.is_duration() || days < 1.0 {
        let seconds = (days * 86_400.0).round() as u64;
        return format!("{:02}:{:02}:{:02}", seconds / 3_600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, millis) = time.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, millis) {
        (0, 0, 0, 0) => date,
        (.., 0) => format!("{date} {hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date} {hour:02}:{minute:02}:{second:02}.{millis:03}"),
    }
}
