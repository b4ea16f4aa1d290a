//! The number formats, indents and outline of an XLS or XLSB sheet.
//!
//! calamine reads the values, and keeps of a format only whether it is a date. The records are
//! those of [MS-XLS] and [MS-XLSB]. A record that is cut short adds nothing.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use bytes::Bytes;

use super::details::{Details, Style};
use super::xlsx;
use crate::ReadError;
use crate::formats::number_format::NumberFormat;
use crate::formats::package::Package;

fn u16_at(data: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*data.get(at..)?.first_chunk()?))
}

fn u32_at(data: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*data.get(at..)?.first_chunk()?))
}

fn utf16(data: &[u8], length: usize) -> String {
    let units = data.as_chunks().0.iter().take(length).map(|unit| u16::from_le_bytes(*unit));
    String::from_utf16_lossy(&Vec::from_iter(units))
}

#[derive(Default)]
struct Styles {
    formats: HashMap<u16, NumberFormat>,
    of_cells: Vec<Style>,
}

impl Styles {
    fn add(&mut self, format: Option<u16>, indent: Option<u8>) {
        let format = match format {
            // `0%` and `0.00%` are built in.
            Some(9 | 10) => NumberFormat::Percent,
            id => id.and_then(|id| self.formats.get(&id).copied()).unwrap_or_default(),
        };
        self.of_cells.push(Style { format, indent: indent.unwrap_or(0) });
    }
}

/// `sheet` counts from 0. Files older than Excel 97 have no details.
pub fn xls(file: &Bytes, sheet: usize) -> Option<Details> {
    const BEGIN: u16 = 0x0809;
    const END: u16 = 0x000A;
    const SHEET: u16 = 0x0085;
    const FORMAT: u16 = 0x041E;
    const STYLE: u16 = 0x00E0;
    const ROW: u16 = 0x0208;
    const NUMBERS: u16 = 0x00BD;
    /// A formula, a shared string, a number, a string and a short number.
    const CELLS: [u16; 5] = [0x0006, 0x00FD, 0x0203, 0x0204, 0x027E];

    let mut stream = Vec::new();
    let mut compound = cfb::CompoundFile::open(Cursor::new(file)).ok()?;
    compound.open_stream("Workbook").ok()?.take(file.len() as u64).read_to_end(&mut stream).ok()?;
    let records = |start: usize| {
        let mut rest = stream.get(start..).unwrap_or_default();
        // A chart's records lie within its sheet's, between a beginning and an end of their own.
        let mut depth = 0;
        std::iter::from_fn(move || {
            let (kind, length) = (u16_at(rest, 0)?, u16_at(rest, 2)?);
            let data;
            (data, rest) = rest[4..].split_at_checked(length.into())?;
            depth += i32::from(kind == BEGIN) - i32::from(kind == END);
            (depth > 0).then_some((if depth == 1 { kind } else { 0 }, data))
        })
    };
    u16_at(records(0).next()?.1, 0).filter(|version| *version == 0x0600)?;

    let (mut styles, mut starts) = (Styles::default(), Vec::new());
    for (kind, data) in records(0) {
        match (kind, data) {
            (SHEET, _) => starts.push(u32_at(data, 0)?),
            (FORMAT, [_, _, _, _, flags, letters @ ..]) => {
                let length = u16_at(data, 2)?.into();
                let code = match flags & 1 {
                    0 => letters.iter().take(length).map(|byte| char::from(*byte)).collect(),
                    _ => utf16(letters, length),
                };
                styles.formats.insert(u16_at(data, 0)?, NumberFormat::of(&code));
            }
            (STYLE, _) => styles.add(u16_at(data, 2), data.get(8).map(|it| it & 0x0F)),
            _ => {}
        }
    }
    let mut details = Details::default();
    for (kind, data) in records(*starts.get(sheet)? as usize) {
        let Some((row, column)) = u16_at(data, 0).zip(u16_at(data, 2)) else { continue };
        let count = match (kind, data.get(12)) {
            (ROW, Some(flags)) => {
                details.add_row(u32::from(row) + 1, flags & 0x07, flags & 0x20 != 0);
                0
            }
            (NUMBERS, _) => data.len().saturating_sub(6) / 6,
            _ => CELLS.contains(&kind).into(),
        };
        for nth in 0..count {
            let style =
                u16_at(data, 4 + 6 * nth).and_then(|id| styles.of_cells.get(usize::from(id)));
            details.add_style((row.into(), u32::from(column) + nth as u32), style);
        }
    }
    Some(details)
}

/// An XLSB part's records. Their kinds and lengths have seven bits to a byte.
fn records(mut rest: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    fn number(rest: &mut &[u8]) -> Option<usize> {
        let length = rest.iter().take(4).position(|byte| byte & 0x80 == 0)? + 1;
        let bytes = rest.split_off(..length)?;
        Some(bytes.iter().rfold(0, |number, byte| number << 7 | usize::from(byte & 0x7F)))
    }
    std::iter::from_fn(move || {
        let (kind, length) = (number(&mut rest)?, number(&mut rest)?);
        Some((kind, rest.split_off(..length)?))
    })
}

/// `sheet` counts from 0.
pub fn xlsb(package: &mut Package, sheet: usize) -> Result<Details, ReadError> {
    const ROW: usize = 0;
    const FORMAT: usize = 44;
    const STYLE: usize = 47;
    const SHEET: usize = 156;
    const BEGIN_CELL_STYLES: usize = 617;

    let string =
        |data: &[u8], at: usize| Some(utf16(data.get(at + 4..)?, u32_at(data, at)? as usize));
    let book = package.whole_part("xl/workbook.bin")?;
    let id = records(&book).filter(|it| it.0 == SHEET).nth(sheet).and_then(|it| string(it.1, 8));
    let path = xlsx::target(package, "xl/_rels/workbook.bin.rels", id)?.unwrap_or_default();

    let mut styles = Styles::default();
    for (kind, data) in records(&package.whole_part("xl/styles.bin")?) {
        match kind {
            FORMAT => styles
                .formats
                .extend(u16_at(data, 0).zip(string(data, 2).map(|it| NumberFormat::of(&it)))),
            // Those before are the named styles'.
            BEGIN_CELL_STYLES => styles.of_cells.clear(),
            STYLE => styles.add(u16_at(data, 2), data.get(11).copied()),
            _ => {}
        }
    }
    let (mut details, mut row, mut next_column) = (Details::default(), 0, 0);
    for (kind, data) in records(&package.whole_part(&path)?) {
        let (column, style) = match (kind, u32_at(data, 0), data.get(11)) {
            (ROW, Some(own), Some(flags)) => {
                (row, next_column) = (own, 0);
                details.add_row(row.saturating_add(1), flags & 0x07, flags & 0x10 != 0);
                continue;
            }
            (1..=11, Some(column), _) => (column, u32_at(data, 4)),
            // A short cell follows the one before.
            (12..=18, style, _) => (next_column, style),
            _ => continue,
        };
        details.add_style(
            (row, column),
            style.and_then(|id| styles.of_cells.get(id as usize & 0xFF_FFFF)),
        );
        next_column = column.saturating_add(1);
    }
    Ok(details)
}
