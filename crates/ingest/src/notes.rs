//! Wording that the notes share.

use crate::row::Row;

const MAX_EXAMPLES: usize = 5;
const MAX_QUOTED_CHARACTERS: usize = 60;

/// Counts occurrences and remembers the first few, so that a note stays short for any file.
#[derive(Debug, Clone, Default)]
pub struct Examples {
    pub count: u64,
    first: Vec<String>,
}

impl Examples {
    #[inline]
    pub fn add(&mut self, describe: impl FnOnce() -> String) {
        self.count += 1;
        if self.first.len() < MAX_EXAMPLES {
            self.remember(describe);
        }
    }

    #[cold]
    #[inline(never)]
    fn remember(&mut self, describe: impl FnOnce() -> String) {
        self.first.push(describe());
    }

    pub fn add_line(&mut self, line: u64) {
        self.add(|| format!("line {line}"));
    }

    #[inline]
    pub fn add_cell(&mut self, line: u64, cell: &str) {
        self.add(move || format!("{} (line {line})", quote(cell)));
    }

    pub fn add_row(&mut self, row: &Row) {
        self.add(|| format!("{} (line {})", quote_row(row), row.line));
    }

    /// "`what`: a, b and 3 more.", if there was anything.
    pub fn note(&self, what: &str) -> Option<String> {
        let list = self.first.join(", ");
        match self.count - self.first.len() as u64 {
            _ if self.count == 0 => None,
            0 => Some(format!("{what}: {list}.")),
            more => Some(format!("{what}: {list} and {more} more.")),
        }
    }
}

pub fn quote(text: &str) -> String {
    let mut characters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = characters.by_ref().take(MAX_QUOTED_CHARACTERS).collect();
    let ellipsis = if characters.next().is_some() { "…" } else { "" };
    format!("“{start}{ellipsis}”")
}

pub fn quote_row(row: &Row) -> String {
    quote(&row.filled().map(|(_, cell)| cell).collect::<Vec<_>>().join(", "))
}

/// "1 row", "2 rows".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
