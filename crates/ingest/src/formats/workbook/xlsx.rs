//! An XLSX sheet's outline, hidden rows and formulas with no saved result.

use std::io::BufReader;

use super::details::{Details, Position};
use crate::ReadError;
use crate::formats::package::Package;
use crate::formats::xml::{self, Node};

/// A sheet with none of these has no details, and is not parsed twice.
pub const SIGNS: [&str; 5] = ["</f>", ":f>", "outlineLevel=\"1", "hidden=\"1", "hidden=\"t"];

pub fn details(package: &mut Package, sheet: &str) -> Result<Details, ReadError> {
    let (mut id, mut recalculates) = (None, false);
    package.walk("xl/workbook.xml", |node| {
        match node {
            Node::Open("sheet", tag) if xml::attribute(tag, "name").as_deref() == Some(sheet) => {
                id = xml::attribute(tag, "id");
            }
            Node::Open("calcPr", tag) => recalculates = xml::is_set(tag, "fullCalcOnLoad"),
            _ => {}
        }
        Ok(())
    })?;
    let path = target(package, "xl/_rels/workbook.xml.rels", id)?;
    let mut scan = Scan::default();
    if let Some(part) = path.filter(|it| package.has_signs(it)).and_then(|it| package.part(&it)) {
        xml::walk(BufReader::new(part), |node| {
            scan.visit(node);
            Ok(())
        })?;
    }
    // Libraries that cannot calculate save 0 for every formula, and ask the spreadsheet to do it.
    if recalculates && !scan.has_results {
        scan.details.uncalculated.extend(scan.zeros);
    }
    Ok(scan.details)
}

/// The path of the part that one of a workbook's relationships names.
pub fn target(
    package: &mut Package,
    list: &str,
    id: Option<String>,
) -> Result<Option<String>, ReadError> {
    let mut target = None;
    package.walk(list, |node| {
        if let Node::Open("Relationship", tag) = node
            && xml::attribute(tag, "Id") == id
        {
            target = xml::attribute(tag, "Target");
        }
        Ok(())
    })?;
    Ok(target.map(|it| it.strip_prefix('/').map_or_else(|| format!("xl/{it}"), Into::into)))
}

#[derive(Default)]
struct Scan {
    details: Details,
    zeros: Vec<Position>,
    has_results: bool,
    /// The row and column of the latest cell, from 1.
    line: u32,
    column: u32,
    cell: OpenCell,
}

#[derive(Default)]
struct OpenCell {
    is_text: bool,
    has_formula: bool,
    is_in_value: bool,
    value: Option<String>,
}

impl Scan {
    fn visit(&mut self, node: Node) {
        match node {
            Node::Open("row", tag) => {
                self.line = xml::number(tag, "r").unwrap_or(self.line.saturating_add(1));
                self.column = 0;
                let level = xml::number(tag, "outlineLevel").unwrap_or(0);
                self.details.add_row(self.line, level, xml::is_set(tag, "hidden"));
            }
            Node::Open("c", tag) => {
                let named = xml::attribute(tag, "r").map(|name| column_of(&name));
                self.column = named.unwrap_or(self.column.saturating_add(1));
                let is_text =
                    matches!(xml::attribute(tag, "t").as_deref(), Some("str" | "inlineStr"));
                self.cell = OpenCell { is_text, ..OpenCell::default() };
            }
            Node::Open("f", _) => self.cell.has_formula = true,
            Node::Open("v" | "is", _) if self.cell.has_formula => {
                (self.cell.is_in_value, self.cell.value) = (true, Some(String::new()));
            }
            Node::Text(text) if self.cell.is_in_value => {
                self.cell.value.get_or_insert_default().push_str(text.trim());
            }
            Node::Close("c") if self.cell.has_formula => {
                let at = (self.line.saturating_sub(1), self.column.saturating_sub(1));
                let cell = std::mem::take(&mut self.cell);
                match cell.value.as_deref() {
                    Some("") if cell.is_text => {}
                    None | Some("") => drop(self.details.uncalculated.insert(at)),
                    Some("0" | "0.0") => self.zeros.push(at),
                    Some(_) => self.has_results = true,
                }
            }
            _ => {}
        }
    }
}

/// 28 for `AB7`.
fn column_of(name: &str) -> u32 {
    let letters = name.bytes().take_while(u8::is_ascii_alphabetic).take(4);
    letters.fold(0, |column, letter| column * 26 + u32::from(letter.to_ascii_uppercase() - b'@'))
}
