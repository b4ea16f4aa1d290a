//! What a sheet's file says of its rows and cells, and calamine does not pass on.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::formats::number_format::NumberFormat;
use crate::notes::Examples;

/// A row and a column, from 0.
pub type Position = (u32, u32);

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Style {
    pub format: NumberFormat,
    pub indent: u8,
}

#[derive(Default)]
pub struct Details {
    /// By line.
    pub outline: BTreeMap<u32, u8>,
    pub hidden_rows: Examples,
    /// Formulas with no saved result.
    pub uncalculated: HashSet<Position>,
    /// Of the cells that are not plain. An XLSX cell comes with its own.
    pub styles: HashMap<Position, Style>,
}

impl Details {
    pub fn add_row(&mut self, line: u32, level: u8, is_hidden: bool) {
        self.outline.extend((level > 0).then_some((line, level)));
        if is_hidden {
            self.hidden_rows.add_line(line.into());
        }
    }

    pub fn add_style(&mut self, at: Position, style: Option<&Style>) {
        self.styles.extend(style.filter(|it| **it != Style::default()).map(|it| (at, *it)));
    }
}
