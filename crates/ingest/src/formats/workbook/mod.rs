//! XLSX, XLSB, XLS and ODS sheets, with each cell as a person sees it.

mod binary;
mod details;
mod ods;
mod xlsx;
pub mod xml_2003;

use std::collections::BTreeSet;
use std::io::Cursor;

use asktab_protocol::{ReadOptions, Sheet};
use bytes::Bytes;
use calamine::{
    Data, Dimensions, Error, ExcelDateTime, Ods, OdsError, Reader, SheetType, SheetVisible, Sheets,
    Xls, XlsError, Xlsb, Xlsx,
};

use self::details::{Details, Position, Style};
use super::grid::Grid;
use super::number_format::NumberFormat;
use super::package::Package;
use super::signature::SAVE_AS_CSV;
use crate::ReadError;
use crate::cell::UNCALCULATED;
use crate::notes::{Examples, quote};

pub struct Workbook {
    sheets: Sheets<Cursor<Bytes>>,
    file: File,
}

enum File {
    Compound(Bytes),
    Zipped(Package),
}

fn refusal(error: impl Into<Error>) -> ReadError {
    match error.into() {
        Error::Xls(XlsError::Password) | Error::Ods(OdsError::Password) => ReadError::Password,
        other => ReadError::damaged("workbook", other),
    }
}

impl Workbook {
    pub fn compound(bytes: Bytes) -> Result<Self, ReadError> {
        let file = || Cursor::new(bytes.clone());
        // An encrypted XLSX lies in the same kind of container as an XLS.
        if let Err(calamine::XlsxError::Password) = Xlsx::new(file()) {
            return Err(ReadError::Password);
        }
        Ok(Self {
            sheets: Sheets::Xls(Xls::new(file()).map_err(refusal)?),
            file: File::Compound(bytes),
        })
    }

    pub fn zipped(mut package: Package) -> Result<Self, ReadError> {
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
                    return Err(ReadError::OtherFormat { kind: "a document", remedy: SAVE_AS_CSV });
                }
            }
        };
        Ok(Self { sheets, file: File::Zipped(package) })
    }

    pub fn filled_sheets(&mut self) -> Result<Vec<Sheet>, ReadError> {
        let mut filled = Vec::new();
        for sheet in self.sheets.sheets_metadata().to_vec() {
            let mut is_filled = false;
            if sheet.typ == SheetType::WorkSheet {
                self.each_cell(&sheet.name, &Details::default(), |_, text, _| {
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
        let mut details = self.details(&name)?;
        if options.ignores_formats {
            details.styles.clear();
        }
        self.each_cell(&name, &details, |(row, column), text, is_number| {
            grid.put(row.saturating_add(1), column as usize, text, is_number).map(|()| true)
        })?;
        complete(&mut grid, details, &merged)?;

        let mut hidden = Examples::default();
        let others = self.sheets.sheets_metadata().iter().filter(|sheet| sheet.name != name);
        others
            .filter(|it| it.visible != SheetVisible::Visible)
            .for_each(|it| hidden.add(|| quote(&it.name)));
        grid.notes.extend(hidden.note("Hidden sheets are read only on request"));
        Ok(grid)
    }

    fn details(&mut self, sheet: &str) -> Result<Details, ReadError> {
        let place = self.sheets.sheet_names().iter().position(|it| it == sheet).unwrap_or(0);
        match (&self.sheets, &mut self.file) {
            (_, File::Compound(bytes)) => Ok(binary::xls(bytes, place).unwrap_or_default()),
            (Sheets::Xlsb(_), File::Zipped(package)) => binary::xlsb(package, place),
            (Sheets::Ods(_), File::Zipped(package)) => ods::details(package, sheet),
            (_, File::Zipped(package)) => xlsx::details(package, sheet),
        }
    }

    /// Hands each cell's position, text and whether it is a number to `take`, until that says no.
    fn each_cell(
        &mut self,
        sheet: &str,
        details: &Details,
        mut take: impl FnMut(Position, &str, bool) -> Result<bool, ReadError>,
    ) -> Result<(), ReadError> {
        let mut offer = |at, value: &Data, style| match details.uncalculated.contains(&at) {
            true => take(at, UNCALCULATED, false),
            false => take(at, &show(value, style), matches!(value, Data::Int(_) | Data::Float(_))),
        };
        // A range is dense, and one cell in a far corner would make it huge. XLSX can do without.
        if let Sheets::Xlsx(book) = &mut self.sheets {
            let mut cells = book.worksheet_cells_reader(sheet).map_err(refusal)?;
            let styles = Vec::from_iter(cells.styles().iter().map(|it| {
                Style {
                    format: it
                        .number_format
                        .as_ref()
                        .map(|it| NumberFormat::of(&it.format_code))
                        .unwrap_or_default(),
                    indent: it.alignment.as_ref().and_then(|it| it.indent).unwrap_or(0),
                }
            }));
            while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(refusal)? {
                let style = styles.get(style).copied().unwrap_or_default();
                if !offer(cell.get_position(), &cell.get_value().clone().into(), style)? {
                    break;
                }
            }
            return Ok(());
        }
        let range = self.sheets.worksheet_range(sheet).map_err(refusal)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            let at = (top + row as u32, left + column as u32);
            if !offer(at, value, details.styles.get(&at).copied().unwrap_or_default())? {
                break;
            }
        }
        Ok(())
    }
}

/// Finishes a grid that has its cells.
fn complete(grid: &mut Grid, details: Details, merged: &[Dimensions]) -> Result<(), ReadError> {
    grid.finish()?;
    fill_down(grid, merged)?;
    grid.outline = details.outline;
    let mut uncalculated = Examples::default();
    let lines = BTreeSet::from_iter(details.uncalculated.iter().map(|at| u64::from(at.0) + 1));
    lines.into_iter().for_each(|line| uncalculated.add_line(line));
    grid.notes.extend(uncalculated.note(
        "The file must be recalculated: open it in a spreadsheet, and save it again. \
         Formulas with no saved result were left blank",
    ));
    grid.notes.extend(details.hidden_rows.note("Hidden rows were read like the others"));
    Ok(())
}

/// A label merged down several rows belongs to each. A merged number does not: it would count twice.
pub fn fill_down(grid: &mut Grid, merged: &[Dimensions]) -> Result<(), ReadError> {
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

fn show(value: &Data, Style { format, indent }: Style) -> String {
    match value {
        // An indent is passed on as the spaces that other files have in its place.
        Data::String(text) if indent > 0 => "  ".repeat(indent.into()) + text,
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
