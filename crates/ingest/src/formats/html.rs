//! The tables of an HTML page, one under another. Many exports named `.xls` are such pages.

use calamine::Dimensions;
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::grid::Grid;
use super::signature::not_a_table;
use super::workbook::fill_down;
use crate::ReadError;
use crate::cell::Cell;
use crate::limits::MAX_COLUMNS;

pub fn grid(text: &str) -> Result<Grid, ReadError> {
    let mut emitter = DefaultEmitter::default();
    // Scripts and styles are then text, whatever they hold.
    emitter.naively_switch_states(true);
    let mut page = Page { grid: Grid::new("HTML"), ..Page::default() };
    for Ok(token) in Tokenizer::new_with_emitter(text, emitter) {
        match token {
            Token::StartTag(tag) => page.open(&tag)?,
            Token::EndTag(tag) => page.close(&tag.name)?,
            Token::String(text) if !page.is_unseen => {
                page.text.push_str(&String::from_utf8_lossy(&text.value))
            }
            _ => {}
        }
    }
    if page.depth > 0 && page.has_cells {
        page.grid
            .notes
            .push("The page ends inside a table, so its last rows may be cut off.".into());
    }
    page.end_cell()?;
    let Page { mut grid, merged, has_cells, .. } = page;
    grid.finish()?;
    fill_down(&mut grid, &merged)?;
    if has_cells { Ok(grid) } else { Err(not_a_table()) }
}

#[derive(Default)]
struct Page {
    grid: Grid,
    merged: Vec<Dimensions>,
    has_cells: bool,
    /// The last line that holds something.
    line: u32,
    /// How many tables are open, and how many of those only lay out the text of a cell.
    depth: usize,
    inner_depth: usize,
    /// The open row's line, once it has one, and its next column.
    row: Option<u32>,
    column: usize,
    /// For each column, the last line that a cell from above reaches.
    reached: Vec<u32>,
    cell: Option<OpenCell>,
    /// Of the open cell, or of a paragraph outside the tables.
    text: String,
    is_unseen: bool,
}

struct OpenCell {
    column: usize,
    /// The exact value, which Excel writes beside the rounded one.
    number: Option<String>,
    rows: u32,
    columns: usize,
}

fn attribute(tag: &StartTag<()>, name: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&tag.attributes.get(name.as_bytes())?.value).trim().to_owned())
}

impl Page {
    fn open(&mut self, tag: &StartTag<()>) -> Result<(), ReadError> {
        match &tag.name[..] {
            b"script" | b"style" | b"title" => self.is_unseen = true,
            b"table" if self.inner_depth > 0 || self.is_within_record() => self.inner_depth += 1,
            b"table" => {
                self.end_row()?;
                self.depth += 1;
                self.reached.clear();
            }
            b"tr" | b"td" | b"th" if self.inner_depth > 0 => self.text.push(' '),
            b"tr" => self.end_row()?,
            b"td" | b"th" => {
                self.end_cell()?;
                let line = self.row.unwrap_or(self.line + 1);
                while self.reached.get(self.column).is_some_and(|last| *last >= line) {
                    self.column += 1;
                }
                let span = |name| {
                    attribute(tag, name)
                        .and_then(|it| it.parse::<u16>().ok())
                        .map_or(1, |it| it.max(1))
                };
                let number = attribute(tag, "x:num").filter(|it| it.parse::<f64>().is_ok());
                let (rows, columns) = (span("rowspan").into(), span("colspan").min(1_000).into());
                self.cell = Some(OpenCell { column: self.column, number, rows, columns });
                self.column += columns;
            }
            name => self.break_line(name)?,
        }
        Ok(())
    }

    /// A table in a row that holds nothing else is the page's layout, and has rows of its own.
    fn is_within_record(&self) -> bool {
        self.cell.is_some()
            && (self.row.is_some() || self.reached.iter().any(|last| *last > self.line))
    }

    fn close(&mut self, name: &[u8]) -> Result<(), ReadError> {
        match name {
            b"script" | b"style" | b"title" => self.is_unseen = false,
            b"table" if self.inner_depth > 0 => self.inner_depth -= 1,
            b"table" => {
                self.end_row()?;
                self.depth = self.depth.saturating_sub(1);
                self.reached.clear();
                // An empty line parts it from what follows.
                self.line += 1;
            }
            b"tr" if self.inner_depth == 0 => self.end_row()?,
            b"td" | b"th" if self.inner_depth == 0 => self.end_cell()?,
            _ => self.break_line(name)?,
        }
        Ok(())
    }

    fn break_line(&mut self, name: &[u8]) -> Result<(), ReadError> {
        match (name, &self.cell) {
            (b"br" | b"p" | b"div" | b"li" | b"caption" | [b'h', b'1'..=b'6'], None) => {
                self.end_cell()?
            }
            (b"br" | b"p" | b"div" | b"li", Some(_)) => self.text.push(' '),
            _ => {}
        }
        Ok(())
    }

    fn end_row(&mut self) -> Result<(), ReadError> {
        self.end_cell()?;
        // A row of empty cells still takes a line.
        self.line += u32::from(self.row.take().is_none() && self.column > 0);
        self.column = 0;
        Ok(())
    }

    /// Text outside the cells, such as a heading, takes a line of its own.
    fn end_cell(&mut self) -> Result<(), ReadError> {
        let text = Vec::from_iter(self.text.split_ascii_whitespace()).join(" ");
        self.text.clear();
        let is_filled = !text.trim().is_empty();
        let Some(OpenCell { column, number, rows, columns }) = self.cell.take() else {
            if is_filled && self.row.is_none() {
                self.line += 1;
                self.grid.put(self.line, 0, &text, false)?;
            }
            return Ok(());
        };
        let line = self.row.unwrap_or(self.line + 1);
        if column + columns > MAX_COLUMNS {
            return Err(ReadError::TooManyColumns { line: line.into() });
        }
        if rows > 1 {
            self.reached.resize(self.reached.len().max(column + columns), 0);
            self.reached[column..column + columns].fill(line + rows - 1);
        }
        if !is_filled {
            return Ok(());
        }
        (self.row, self.line, self.has_cells) = (Some(line), line, true);
        let shown = Cell::of(text.trim());
        // A number that spans rows would count twice.
        if rows > 1 && !matches!(shown, Cell::Number(_)) {
            let end = (line + rows - 2, (column + columns - 1) as u32);
            self.merged.push(Dimensions::new((line - 1, column as u32), end));
        }
        let is_bare = matches!(shown, Cell::Number(it) if it.unit.is_none() && !it.is_code);
        let exact = number.filter(|_| is_bare);
        self.grid.put(line, column, exact.as_ref().unwrap_or(&text), exact.is_some())
    }
}
