//! Rows with the person's corrections in place of the file's cells.

use std::collections::BTreeMap;

use asktab_protocol::{CellText, Reading};

use crate::ReadError;
use crate::row::{Batches, Row, Rows};

pub struct Corrected<'a> {
    rows: Box<dyn Rows + 'a>,
    by_line: BTreeMap<u64, Vec<&'a CellText>>,
}

impl<'a> Corrected<'a> {
    pub fn new(rows: Box<dyn Rows + 'a>, corrections: &'a [CellText]) -> Self {
        let mut by_line: BTreeMap<u64, Vec<&CellText>> = BTreeMap::new();
        corrections.iter().for_each(|cell| by_line.entry(cell.line).or_default().push(cell));
        Self { rows, by_line }
    }
}

impl Rows for Corrected<'_> {
    fn next_into(&mut self, row: &mut Row) -> Result<bool, ReadError> {
        let is_there = self.rows.next_into(row)?;
        if is_there && let Some(cells) = self.by_line.get(&row.line) {
            cells.iter().for_each(|cell| row.replace(cell.place, &cell.text));
        }
        Ok(is_there)
    }

    fn batches(&mut self) -> Option<Batches<'_>> {
        self.rows.batches().filter(|_| self.by_line.is_empty())
    }

    fn rewind(&mut self) -> Result<(), ReadError> {
        self.rows.rewind()
    }

    fn names(&self) -> Option<&[String]> {
        self.rows.names()
    }

    fn reading(&self) -> Reading {
        self.rows.reading()
    }

    fn notes(&self) -> Vec<String> {
        let mut corrected = crate::notes::Examples::default();
        self.by_line.values().flatten().for_each(|cell| corrected.add_cell(cell.line, &cell.text));
        let mut notes = self.rows.notes();
        notes.extend(corrected.note("Your corrections were read in place of the file's cells"));
        notes
    }
}
