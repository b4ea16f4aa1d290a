//! An ODS sheet's percentages, currencies, outline and hidden rows.

use std::ops::Range;

use quick_xml::events::BytesStart;

use super::details::{Details, Style};
use crate::ReadError;
use crate::cell::unit;
use crate::formats::number_format::NumberFormat;
use crate::formats::package::Package;
use crate::formats::xml::{self, Node};
use crate::limits::MAX_GRID_CELLS;

pub fn details(package: &mut Package, sheet: &str) -> Result<Details, ReadError> {
    let mut scan = Scan::default();
    let mut is_inside = false;
    package.walk("content.xml", |node| match node {
        Node::Open("table", tag) => {
            is_inside = xml::attribute(tag, "name").as_deref() == Some(sheet);
            Ok(())
        }
        _ if is_inside => scan.visit(node),
        _ => Ok(()),
    })?;
    Ok(scan.details)
}

#[derive(Default)]
struct Scan {
    details: Details,
    level: u8,
    /// The open row and cell, which may each stand for several.
    rows: Range<u32>,
    columns: Range<u32>,
    format: NumberFormat,
    /// The open cell's text, if it holds a number.
    shown: Option<String>,
}

impl Scan {
    fn visit(&mut self, node: Node) -> Result<(), ReadError> {
        let after = |end: u32, tag: &BytesStart, count| {
            end..end.saturating_add(xml::number(tag, count).unwrap_or(1))
        };
        match node {
            Node::Open("table-row-group", _) => self.level = self.level.saturating_add(1),
            Node::Close("table-row-group") => self.level = self.level.saturating_sub(1),
            Node::Open("table-row", tag) => {
                (self.rows, self.columns) =
                    (after(self.rows.end, tag, "number-rows-repeated"), 0..0);
                let is_hidden = xml::attribute(tag, "visibility").is_some_and(|it| it != "visible");
                self.details.add_row(self.rows.start.saturating_add(1), self.level, is_hidden);
            }
            Node::Open("table-cell" | "covered-table-cell", tag) => {
                self.columns = after(self.columns.end, tag, "number-columns-repeated");
                let kind = xml::attribute(tag, "value-type");
                let code = xml::attribute(tag, "currency").and_then(|it| unit::currency(&it));
                self.format = match kind.as_deref() {
                    Some("percentage") => NumberFormat::Percent,
                    _ => code.map_or(NumberFormat::Plain, NumberFormat::Currency),
                };
                self.shown =
                    matches!(kind.as_deref(), Some("currency" | "float")).then(String::new);
            }
            Node::Text(text) => self.shown.iter_mut().for_each(|it| it.push_str(text)),
            Node::Close("table-cell" | "covered-table-cell") => {
                // The sign that a person sees comes before the code.
                let is_figure =
                    |c: char| c.is_ascii_digit() || c.is_whitespace() || ".,-−()".contains(c);
                let format =
                    match self.shown.take().and_then(|it| unit::any(it.trim_matches(is_figure))) {
                        Some("%") => NumberFormat::Percent,
                        sign => sign.map_or(self.format, NumberFormat::Currency),
                    };
                self.add(Style { format, indent: 0 })?;
            }
            _ => {}
        }
        Ok(())
    }

    fn add(&mut self, style: Style) -> Result<(), ReadError> {
        if style == Style::default() {
            return Ok(());
        }
        let count = self.rows.len().saturating_mul(self.columns.len());
        if count.saturating_add(self.details.styles.len()) > MAX_GRID_CELLS {
            return Err(ReadError::TooManyCells);
        }
        for row in self.rows.clone() {
            self.columns
                .clone()
                .for_each(|column| self.details.add_style((row, column), Some(&style)));
        }
        Ok(())
    }
}
