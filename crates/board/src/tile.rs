//! Where a pin stands on its board.

use serde::{Deserialize, Serialize};

/// Saved work and links hold it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tile {
    /// The first board has no name.
    pub board: String,
    /// Tiles flow in this order. Equals keep the order in which they were pinned.
    pub place: u32,
    /// `None` is the size that suits what it shows.
    pub size: Option<Size>,
    /// In place of the question.
    pub title: Option<String>,
}

/// In the board's columns and rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "(i32, i32)", into = "(i32, i32)")]
pub struct Size {
    width: u8,
    height: u8,
}

impl Size {
    pub const COLUMNS: u8 = 4;
    const MOST_ROWS: u8 = 6;
    pub const FIGURE: Self = Self { width: 1, height: 1 };
    pub const CHART: Self = Self { width: 2, height: 2 };

    pub fn width(self) -> u8 {
        self.width
    }

    pub fn height(self) -> u8 {
        self.height
    }

    pub fn grown(self, across: i32, down: i32) -> Self {
        (i32::from(self.width) + across, i32::from(self.height) + down).into()
    }
}

impl From<(i32, i32)> for Size {
    fn from((width, height): (i32, i32)) -> Self {
        let within = |length: i32, most: u8| length.clamp(1, most.into()) as u8;
        Self { width: within(width, Self::COLUMNS), height: within(height, Self::MOST_ROWS) }
    }
}

impl From<Size> for (i32, i32) {
    fn from(size: Size) -> Self {
        (size.width.into(), size.height.into())
    }
}

/// With the item at `from` moved to `to`, or to the nearer end.
pub fn reordered<T>(mut all: Vec<T>, from: usize, to: usize) -> Vec<T> {
    let item = all.remove(from);
    all.insert(to.min(all.len()), item);
    all
}
