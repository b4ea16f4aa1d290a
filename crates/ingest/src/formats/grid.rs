//! Rows that are all in memory, for formats that cannot be streamed.

use std::collections::BTreeMap;

use asktab_protocol::Reading;

use crate::ReadError;
use crate::limits::{MAX_COLUMNS, MAX_GRID_CELLS, MAX_ROW_BYTES, MAX_WHOLE_FILE_BYTES};
use crate::row::{Row, Rows};

/// Only filled cells are kept, so a stray cell in a sheet's far corner costs nothing.
struct Filled {
    line: u32,
    start: u32,
    end: u32,
    place: u16,
    is_number: bool,
}

#[derive(Default)]
pub struct Grid {
    pub reading: Reading,
    pub notes: Vec<String>,
    /// The columns' names, where the format gives them.
    pub names: Option<Vec<String>>,
    /// The lines that an outline nests, with their levels.
    pub outline: BTreeMap<u32, u8>,
    text: String,
    cells: Vec<Filled>,
    width: usize,
    /// The next cell to give, and the line given last.
    next: usize,
    line: u32,
}

impl Grid {
    pub fn new(format: &str) -> Self {
        Self {
            reading: Reading { format: format.to_owned(), ..Reading::default() },
            ..Self::default()
        }
    }

    /// `is_number` says that the file holds it as a number, whose point is surely a decimal point.
    pub fn put(
        &mut self,
        line: u32,
        place: usize,
        text: &str,
        is_number: bool,
    ) -> Result<(), ReadError> {
        if text.is_empty() {
            return Ok(());
        } else if place >= MAX_COLUMNS {
            return Err(ReadError::TooManyColumns { line: line.into() });
        } else if text.len() > MAX_ROW_BYTES {
            return Err(ReadError::RowTooLong { line: line.into() });
        } else if (self.text.len() + text.len()) as u64 > MAX_WHOLE_FILE_BYTES
            || self.cells.len() >= MAX_GRID_CELLS
        {
            return Err(ReadError::TooManyCells);
        }
        let start = self.text.len() as u32;
        self.text.push_str(text);
        self.cells.push(Filled {
            line,
            start,
            end: self.text.len() as u32,
            place: place as u16,
            is_number,
        });
        self.width = self.width.max(place + 1);
        Ok(())
    }

    /// Puts the cells in reading order. The grid gives rows only after this.
    pub fn finish(&mut self) -> Result<(), ReadError> {
        if !self.cells.is_sorted_by_key(|cell| (cell.line, cell.place)) {
            self.cells.sort_by_key(|cell| (cell.line, cell.place));
        }
        self.cells.dedup_by_key(|cell| (cell.line, cell.place));
        let rows = self.cells.chunk_by(|a, b| a.line == b.line).count();
        if rows.saturating_mul(self.width) > MAX_GRID_CELLS {
            return Err(ReadError::TooManyCells);
        }
        Ok(())
    }

    /// The text in a cell of a finished grid, unless it is a number.
    pub fn label_at(&self, line: u32, place: usize) -> Option<&str> {
        let at = self
            .cells
            .binary_search_by_key(&(line, place), |it| (it.line, it.place.into()))
            .ok()?;
        let cell = &self.cells[at];
        (!cell.is_number).then(|| &self.text[cell.start as usize..cell.end as usize])
    }

    pub fn last_line(&self) -> u32 {
        self.cells.last().map_or(0, |cell| cell.line)
    }
}

impl Rows for Grid {
    fn next_into(&mut self, row: &mut Row) -> Result<bool, ReadError> {
        if self.next == self.cells.len() {
            return Ok(false);
        }
        self.line += 1;
        row.reset(self.line.into(), "");
        row.outline = self.outline.get(&self.line).copied().unwrap_or(0);
        while let Some(cell) = self.cells.get(self.next).filter(|cell| cell.line == self.line) {
            row.pad_to(cell.place.into());
            row.push_typed(&self.text[cell.start as usize..cell.end as usize], cell.is_number);
            self.next += 1;
        }
        if row.cells().next().is_some() {
            row.pad_to(self.width.max(self.names.as_ref().map_or(0, Vec::len)));
        }
        Ok(true)
    }

    fn rewind(&mut self) -> Result<(), ReadError> {
        (self.next, self.line) = (0, 0);
        Ok(())
    }

    fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    fn reading(&self) -> Reading {
        self.reading.clone()
    }

    fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }
}
