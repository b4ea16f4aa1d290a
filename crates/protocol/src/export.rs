//! A result on its way to a file or the clipboard.

use serde::{Deserialize, Serialize};

use crate::{ChartSpec, ResultSet};

/// A spreadsheet reads fractions by its own locale's decimal mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileFormat {
    /// With a decimal comma, semicolons separate the cells.
    Csv {
        decimal_mark: char,
    },
    /// Cells to paste.
    Tabbed {
        decimal_mark: char,
        has_header: bool,
    },
    Xlsx,
    Parquet,
}

impl FileFormat {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv { .. } => "csv",
            Self::Tabbed { .. } => "tsv",
            Self::Xlsx => "xlsx",
            Self::Parquet => "parquet",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Exported {
    pub name: String,
    pub rows: ResultSet,
    /// Of the first columns, or of all.
    pub units: Vec<Option<String>>,
    pub chart: Option<ChartSpec>,
}

impl Exported {
    pub fn plain(name: &str, rows: ResultSet) -> Self {
        Self { name: name.to_owned(), rows, units: Vec::new(), chart: None }
    }
}

/// Puts an apostrophe wherever a spreadsheet could start a formula. That includes after a
/// semicolon, a tab or a line break, where a reader with another separator starts a cell.
pub fn inert(text: &str) -> String {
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
