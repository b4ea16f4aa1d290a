//! How a file is to be read, and how it was.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::ColumnRef;

/// One table within one file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// What its rows are labelled with, where several parts are stacked.
    pub label: String,
    pub options: ReadOptions,
}

/// The person's choices. What is left out is found from the file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ReadOptions {
    pub sheet: Option<String>,
    /// A WHATWG label, or `KZ-1048`.
    pub encoding: Option<String>,
    pub separator: Option<char>,
    pub header: Option<HeaderChoice>,
    /// By the column's place in the file.
    pub types: BTreeMap<usize, TypeChoice>,
    /// Cells to read in place of the file's.
    pub corrections: Vec<CellText>,
    /// Whether the file is a [`crate::DocumentText`], and so no table.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_document: bool,
    /// Which of a sheet's several tables, from 0.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub block: usize,
    /// Whether to leave a group's label where the sheet has it, and not on each of its rows.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_blanks: bool,
    /// Whether an XLS, XLSB or ODS number is taken as it is stored, so that 12% is 0.12.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ignores_formats: bool,
    /// The columns that a database declares to point at another table's key.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub foreign_keys: Vec<(String, ColumnRef)>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Part {
    /// The table after this one on its sheet. Choices that go by line or place are not for it.
    pub fn next_block(&self) -> Self {
        let ReadOptions { sheet, encoding, separator, block, keeps_blanks, .. } =
            self.options.clone();
        let options = ReadOptions {
            sheet,
            encoding,
            separator,
            block: block + 1,
            keeps_blanks,
            ..ReadOptions::default()
        };
        Self { label: self.label.clone(), options }
    }
}

/// A document's text or one of its tables, as a file that the engine loads.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Extract {
    /// The name that it wants.
    pub name: String,
    pub part: Part,
    pub content: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum HeaderChoice {
    None,
    Line(u64),
}

impl HeaderChoice {
    /// Lines count from 1, so 0 stands for no header.
    pub fn at(line: u64) -> Self {
        if line == 0 { Self::None } else { Self::Line(line) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TypeChoice {
    Text,
    DecimalPoint,
    DecimalComma,
    DayFirst,
    MonthFirst,
    Serial1900,
    Serial1904,
}

impl TypeChoice {
    /// Each with its name on the command line, and its words in the page.
    pub const ALL: [(Self, &str, &str); 7] = [
        (Self::Text, "text", "text"),
        (Self::DecimalPoint, "decimal-point", "numbers like 1,234.5"),
        (Self::DecimalComma, "decimal-comma", "numbers like 1.234,5"),
        (Self::DayFirst, "day-first", "dates, day first"),
        (Self::MonthFirst, "month-first", "dates, month first"),
        (Self::Serial1900, "serial-1900", "dates counted from 1900"),
        (Self::Serial1904, "serial-1904", "dates counted from 1904"),
    ];
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CellText {
    /// Counted from 1: a line of text, a row of a sheet, or a record.
    pub line: u64,
    /// The column's place in the file, from 0.
    pub place: usize,
    pub text: String,
}

/// What was found or chosen. It quotes cells.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// "delimited text", "XLSX", "JSON" and so on.
    pub format: String,
    pub encoding: Option<String>,
    pub separator: Option<char>,
    /// `None` where the format itself names the columns.
    pub header: Option<HeaderChoice>,
    /// One for each column of the table.
    pub columns: Vec<ColumnOrigin>,
    /// The lines above the table, then the name of its file.
    pub titles: Vec<String>,
    pub has_more_blocks: bool,
    /// In stacked files, the column that says which a row is from.
    pub file_column: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub foreign_keys: Vec<(String, ColumnRef)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stated: Vec<StatedLine>,
}

/// A profit line that was left out of a statement's rows, with its figure under each header.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StatedLine {
    pub label: String,
    pub figures: Vec<(String, f64)>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ColumnOrigin {
    /// `None` for a column that the reader added.
    pub place: Option<usize>,
    /// How the person chose to read it.
    pub chosen: Option<TypeChoice>,
    /// The order of its dates or its decimal mark, where some cell allows no other.
    pub proven: Option<TypeChoice>,
    /// The other way to read it, where the file allows two.
    pub alternative: Option<TypeChoice>,
    /// The first cells that did not fit its type.
    pub strays: Vec<CellText>,
}

/// The text of a cell whose formula was saved without its result.
pub const UNCALCULATED: &str = "#UNCALCULATED";

/// A sheet of a workbook that holds something.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sheet {
    pub name: String,
    pub is_hidden: bool,
}

/// The tables that a file gives, each with its wanted name: its sheet's in a workbook of several,
/// and otherwise the file's stem.
pub fn parts_of(file_name: &str, sheets: &[Sheet]) -> Vec<(String, Part)> {
    let stem = |name: &str| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned();
    let is_packed = file_name.to_lowercase().ends_with(".gz");
    let own = if is_packed { stem(&stem(file_name)) } else { stem(file_name) };
    let part =
        |label, sheet| Part { label, options: ReadOptions { sheet, ..ReadOptions::default() } };
    let all_hidden = sheets.iter().all(|sheet| sheet.is_hidden);
    let shown: Vec<&String> =
        sheets.iter().filter(|sheet| all_hidden || !sheet.is_hidden).map(|it| &it.name).collect();
    if shown.len() < 2 {
        return vec![(own, part(file_name.to_owned(), shown.first().copied().cloned()))];
    }
    let named = |sheet: &String| {
        (sheet.clone(), part(format!("{file_name}: {sheet}"), Some(sheet.clone())))
    };
    shown.into_iter().map(named).collect()
}
