//! What the first rows suggest each column holds. It tells labels from data, and types nothing.

use crate::cell::Cell;
use crate::row::Row;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Text,
    Year,
    Number,
    Date,
    Boolean,
}

#[derive(Debug, Clone)]
pub struct Shape(Vec<Kind>);

/// How a row's cells sit in the columns that hold numbers, dates or booleans.
#[derive(Debug, Clone, Copy, Default)]
pub struct Fit {
    pub values: usize,
    /// Cells of another kind: words above numbers, but also years or dates above amounts.
    pub labels: usize,
}

impl Fit {
    pub fn is_labels(self) -> bool {
        self.labels > 0 && self.values == 0
    }
}

impl Shape {
    pub fn of(rows: &[Row]) -> Self {
        const KINDS: [Kind; 5] = [Kind::Text, Kind::Year, Kind::Number, Kind::Date, Kind::Boolean];
        let mut counts = vec![[0; KINDS.len()]; rows.iter().map(Row::extent).max().unwrap_or(0)];
        for (at, cell) in rows.iter().flat_map(Row::filled) {
            if let Some(kind) = Kind::of(cell) {
                counts[at][kind as usize] += 1;
            }
        }
        let commonest = |mut counts: [usize; KINDS.len()]| {
            if counts[Kind::Number as usize] > 0 {
                counts[Kind::Number as usize] += std::mem::take(&mut counts[Kind::Year as usize]);
            }
            let seen = KINDS.into_iter().filter(|&kind| counts[kind as usize] > 0);
            seen.max_by_key(|&kind| counts[kind as usize]).unwrap_or(Kind::Text)
        };
        Self(counts.into_iter().map(commonest).collect())
    }

    pub fn is_typed(&self, column: usize) -> bool {
        self.0.get(column).is_some_and(|&kind| kind != Kind::Text)
    }

    pub fn holds_dates(&self, column: usize) -> bool {
        self.0.get(column) == Some(&Kind::Date)
    }

    pub fn holds_years(&self, column: usize) -> bool {
        self.0.get(column) == Some(&Kind::Year)
    }

    pub fn typed(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(|&at| self.is_typed(at))
    }

    pub fn fit(&self, row: &Row) -> Fit {
        let mut fit = Fit::default();
        for (at, cell) in row.filled().filter(|&(at, _)| self.is_typed(at)) {
            match (Kind::of(cell), self.0[at]) {
                (None, _) => {}
                (Some(Kind::Year | Kind::Number), Kind::Year | Kind::Number) => fit.values += 1,
                (Some(kind), expected) if kind == expected => fit.values += 1,
                _ => fit.labels += 1,
            }
        }
        fit
    }

    /// Whether the row has nothing but years above the columns of amounts.
    pub fn has_years_above_amounts(&self, row: &Row) -> bool {
        let above = row.filled().filter(|&(at, _)| self.0.get(at) == Some(&Kind::Number));
        let mut kinds = above.map(|(_, cell)| Kind::of(cell)).peekable();
        kinds.peek().is_some() && kinds.all(|kind| kind == Some(Kind::Year))
    }

    /// Whether the row says anything in the columns of text.
    pub fn has_text(&self, row: &Row) -> bool {
        row.filled().any(|(at, cell)| !self.is_typed(at) && Kind::of(cell).is_some())
    }
}

impl Kind {
    /// `None` for a blank.
    fn of(text: &str) -> Option<Self> {
        let is_year = text.len() == 4 && text.parse().is_ok_and(|n: u32| (1900..2100).contains(&n));
        match Cell::of(text) {
            Cell::Empty | Cell::Marker(_) | Cell::Error => None,
            Cell::Number(_) if is_year => Some(Self::Year),
            Cell::Number(_) => Some(Self::Number),
            Cell::Date(_) => Some(Self::Date),
            Cell::Boolean(_) => Some(Self::Boolean),
            Cell::Text => Some(Self::Text),
        }
    }
}
