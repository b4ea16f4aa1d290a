//! The rows that a table keeps, with their cells as the file has them.

use crate::row::Row;

#[derive(Debug, Default)]
pub struct Written {
    /// The table's columns that the file has, each with its place there.
    pub(crate) columns: Vec<(String, usize)>,
    pub rows: Vec<Row>,
    /// Whether the file is delimited text.
    pub is_from_text: bool,
}

impl Written {
    /// The header, then each row.
    pub fn lines(&self) -> impl Iterator<Item = Vec<&str>> {
        let header = self.columns.iter().map(|it| it.0.as_str()).collect();
        let cells =
            self.rows.iter().map(|row| self.columns.iter().map(|it| row.cell(it.1)).collect());
        [header].into_iter().chain(cells)
    }
}
