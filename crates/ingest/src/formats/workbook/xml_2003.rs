//! SpreadsheetML 2003: a workbook in one XML file, which exports often name `.xls`.

use std::collections::HashMap;

use asktab_protocol::Sheet;
use calamine::{Data, Dimensions};
use quick_xml::events::BytesStart;

use super::details::{Details, Style};
use super::{complete, show};
use crate::ReadError;
use crate::cell::UNCALCULATED;
use crate::formats::grid::Grid;
use crate::formats::number_format::NumberFormat;
use crate::formats::xml::{self, Node};

pub const NAMESPACE: &str = "urn:schemas-microsoft-com:office:spreadsheet";

/// The sheets that hold something.
pub fn sheets(text: &str) -> Result<Vec<(Sheet, Grid)>, ReadError> {
    // The text is decoded already, whatever encoding it declares.
    let text = text
        .trim_start()
        .strip_prefix("<?xml")
        .and_then(|it| it.split_once("?>"))
        .map_or(text, |it| it.1);
    let mut book = Book::default();
    xml::walk(text.as_bytes(), |node| book.visit(node))?;
    match book.is_closed {
        true => Ok(book.sheets),
        false => Err(ReadError::damaged("workbook", "its end is missing")),
    }
}

#[derive(Default)]
struct Book {
    styles: HashMap<String, Style>,
    style_name: String,
    sheets: Vec<(Sheet, Grid)>,
    sheet: OpenSheet,
    cell: OpenCell,
    /// The text of the open value or setting.
    text: String,
    is_closed: bool,
}

#[derive(Default)]
struct OpenSheet {
    name: String,
    is_hidden: bool,
    grid: Grid,
    details: Details,
    merged: Vec<Dimensions>,
    /// Those that rows and cells have taken so far.
    rows: u32,
    columns: u32,
}

#[derive(Default)]
struct OpenCell {
    at: (u32, u32),
    style: Style,
    has_formula: bool,
    is_in_comment: bool,
    kind: Option<String>,
    value: Option<Data>,
}

/// Where a row or cell starts, from 0, and where the next one does.
fn placed(tag: &BytesStart, next: u32, more: &str) -> (u32, u32) {
    let start = xml::number(tag, "Index").map_or(next, |index: u32| index.saturating_sub(1));
    (start, start.saturating_add(xml::number(tag, more).unwrap_or(0)).saturating_add(1))
}

impl Book {
    fn visit(&mut self, node: Node) -> Result<(), ReadError> {
        let (sheet, cell) = (&mut self.sheet, &mut self.cell);
        match node {
            Node::Open("Style", tag) => {
                let parent =
                    xml::attribute(tag, "Parent").and_then(|it| self.styles.get(&it).copied());
                self.style_name = xml::attribute(tag, "ID").unwrap_or_default();
                self.styles.insert(self.style_name.clone(), parent.unwrap_or_default());
            }
            Node::Open(name @ ("NumberFormat" | "Alignment"), tag) => {
                let style = self.styles.entry(self.style_name.clone()).or_default();
                match (name, xml::attribute(tag, "Format").as_deref()) {
                    ("Alignment", _) => style.indent = xml::number(tag, "Indent").unwrap_or(0),
                    (_, Some("Percent")) => style.format = NumberFormat::Percent,
                    (_, Some("Euro Currency")) => style.format = NumberFormat::Currency("€"),
                    (_, code) => style.format = NumberFormat::of(code.unwrap_or_default()),
                }
            }
            Node::Open("Worksheet", tag) => {
                let (name, grid) =
                    (xml::attribute(tag, "Name").unwrap_or_default(), Grid::new("SpreadsheetML"));
                *sheet = OpenSheet { name, grid, ..OpenSheet::default() };
            }
            Node::Open("Row", tag) => {
                (sheet.rows, sheet.columns) = (placed(tag, sheet.rows, "Span").1, 0);
                sheet.details.add_row(sheet.rows, 0, xml::is_set(tag, "Hidden"));
            }
            Node::Open("Cell", tag) => {
                let (column, next) = placed(tag, sheet.columns, "MergeAcross");
                let at = (sheet.rows.saturating_sub(1), column);
                let end = |down: u32| (at.0.saturating_add(down), next - 1);
                sheet
                    .merged
                    .extend(xml::number(tag, "MergeDown").map(|it| Dimensions::new(at, end(it))));
                sheet.columns = next;
                let style =
                    xml::attribute(tag, "StyleID").and_then(|it| self.styles.get(&it).copied());
                let has_formula = xml::attribute(tag, "Formula").is_some();
                *cell = OpenCell {
                    at,
                    style: style.unwrap_or_default(),
                    has_formula,
                    ..OpenCell::default()
                };
            }
            Node::Open("Comment", _) => cell.is_in_comment = true,
            Node::Close("Comment") => cell.is_in_comment = false,
            Node::Open("Data" | "Visible", tag) => {
                cell.kind = xml::attribute(tag, "Type");
                self.text.clear();
            }
            Node::Text(text) => self.text.push_str(text),
            Node::Close("Data") if !cell.is_in_comment => {
                cell.value = value(cell.kind.as_deref(), &self.text)
            }
            Node::Close("Visible") => sheet.is_hidden = self.text.contains("Hidden"),
            Node::Close("Cell") => {
                let (line, place) = (cell.at.0.saturating_add(1), cell.at.1 as usize);
                if let Some(value) = &cell.value {
                    sheet.grid.put(
                        line,
                        place,
                        &show(value, cell.style),
                        matches!(value, Data::Float(_)),
                    )?;
                } else if cell.has_formula {
                    sheet.details.uncalculated.insert(cell.at);
                    sheet.grid.put(line, place, UNCALCULATED, false)?;
                }
            }
            Node::Close("Worksheet") => {
                let OpenSheet { name, is_hidden, mut grid, details, merged, .. } =
                    std::mem::take(sheet);
                complete(&mut grid, details, &merged)?;
                self.sheets
                    .extend((grid.last_line() > 0).then_some((Sheet { name, is_hidden }, grid)));
            }
            Node::Close("Workbook") => self.is_closed = true,
            _ => {}
        }
        Ok(())
    }
}

fn value(kind: Option<&str>, text: &str) -> Option<Data> {
    Some(match (kind, text.trim()) {
        (Some("Number"), "") => return None,
        (Some("Number"), figure) if let Ok(number) = figure.parse() => Data::Float(number),
        (Some("Boolean"), flag) => Data::Bool(flag == "1"),
        (Some("DateTime"), moment) => {
            let moment = moment.trim_end_matches(".000");
            // A time of day is on the spreadsheet's day zero.
            let time = moment.strip_prefix("1899-12-31T");
            Data::String(time.unwrap_or(moment.trim_end_matches("T00:00:00")).to_owned())
        }
        _ => Data::String(text.to_owned()),
    })
}
