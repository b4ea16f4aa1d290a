//! Reads a document or an SQLite database into passages and tables, as files that the engine loads.
//! So the engine links none of these formats, and saved work opens without them.

mod markdown;
mod passages;
mod pdf;
mod plain;
mod sqlite;
mod word;

use asktab_protocol::{DocumentText, Extract, Part, ReadOptions};
use asktab_text::SQLITE_SIGNATURE;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

pub const MAX_FILE_BYTES: u64 = 100 << 20;
const MAX_TABLES: usize = 20;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error(
        "It is a scan: its pages are pictures, with no text. Run text recognition (OCR) on it, and open the result."
    )]
    Scanned,
    #[error("It is encrypted. Open it with its password, save a copy without one, and open that.")]
    Encrypted,
    #[error("It holds no text.")]
    Empty,
    #[error("A document may be {} MB at most. Split it, and open the parts.", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("A PDF may have {} pages at most. Split it, and open the parts.", pdf::MAX_PAGES)]
    TooManyPages,
    #[error(
        "A database may have {} tables at most. Export those that you need as CSV.",
        sqlite::MAX_TABLES
    )]
    TooManyTables,
    #[error("A database may be {} MB at most. Export the tables that you need as CSV.", MAX_FILE_BYTES >> 20)]
    DatabaseTooLarge,
    #[error("None of its tables has a row.")]
    NoRows,
    #[error("It is a folder, or it changed since it was chosen.")]
    Gone,
    #[error("It is damaged: {0}")]
    Damaged(String),
}

type Grid = Vec<Vec<String>>;

#[derive(Debug, Clone, PartialEq)]
enum Block {
    /// What follows is on this page.
    Page(u32),
    Heading(String),
    Paragraph(String),
    Table(Grid),
}

/// `head` is the file's start, so that one past the limit need not be read.
pub fn check_size(head: &[u8], bytes: u64) -> Result<(), Unreadable> {
    match bytes > MAX_FILE_BYTES {
        true if head.starts_with(SQLITE_SIGNATURE) => Err(Unreadable::DatabaseTooLarge),
        true => Err(Unreadable::TooLarge),
        false => Ok(()),
    }
}

/// Gives the document's text, named after the file, and then its tables. A database has only tables.
pub fn read(file_name: &str, bytes: &[u8]) -> Result<Vec<Extract>, Unreadable> {
    check_size(bytes, bytes.len() as u64)?;
    if bytes.starts_with(SQLITE_SIGNATURE) {
        return sqlite::extracts(file_name, bytes);
    }
    let (stem, extension) = file_name.rsplit_once('.').unwrap_or((file_name, ""));
    let mut notes = Vec::new();
    let blocks = match extension.to_lowercase().as_str() {
        _ if bytes.is_empty() => Vec::new(),
        extension if extension == "pdf" || bytes.starts_with(b"%PDF-") => {
            pdf::blocks(bytes, &mut notes)?
        }
        "docx" => word::blocks(bytes)?,
        "md" | "markdown" => markdown::blocks(&decoded(bytes)),
        _ => plain::blocks(&decoded(bytes)),
    };
    let passages = passages::of(&blocks);
    if passages.is_empty() {
        return Err(Unreadable::Empty);
    }
    let grids: Vec<&Grid> = blocks.iter().filter_map(Block::as_table).collect();
    if grids.len() > MAX_TABLES {
        notes.push(format!(
            "Only the first {MAX_TABLES} of its {} tables were loaded. The rest can be searched.",
            grids.len()
        ));
    }
    let extract = |name, content, options| Extract {
        name,
        content,
        part: Part { label: file_name.to_owned(), options },
    };
    let text = serde_json::json!(DocumentText { version: DocumentText::VERSION, passages, notes });
    let own = extract(
        stem.to_owned(),
        text.to_string(),
        ReadOptions { is_document: true, ..ReadOptions::default() },
    );
    let tables = grids.into_iter().zip(1..=MAX_TABLES).map(|(grid, number)| {
        extract(
            format!("{stem} table {number}"),
            csv(grid),
            ReadOptions { separator: Some(','), ..ReadOptions::default() },
        )
    });
    Ok([own].into_iter().chain(tables).collect())
}

impl Block {
    /// A single row or column is a frame around text.
    fn as_table(&self) -> Option<&Grid> {
        match self {
            Self::Table(grid) if grid.len() > 1 && grid.iter().any(|row| row.len() > 1) => {
                Some(grid)
            }
            _ => None,
        }
    }
}

fn decoded(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0.into_owned()
}

fn csv(grid: &Grid) -> String {
    let width = grid.iter().map(Vec::len).max().unwrap_or(0);
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in grid {
        let cells = (0..width).map(|at| row.get(at).map_or("", String::as_str));
        writer.write_record(cells).expect("rows of one width fit in memory");
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

/// With single spaces, and none between Chinese characters that a line's end had parted.
fn one_line(text: &str) -> String {
    let is_wide = |letter: char| letter >= '\u{2e80}';
    text.split_whitespace().fold(String::new(), |line, word| {
        let is_joined = line.is_empty() || (line.ends_with(is_wide) && word.starts_with(is_wide));
        line + if is_joined { "" } else { " " } + word
    })
}
