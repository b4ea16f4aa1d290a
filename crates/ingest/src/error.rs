use crate::limits::{
    MAX_ARCHIVED_FILES, MAX_COLUMNS, MAX_EXPANSION, MAX_FILE_BYTES, MAX_GRID_CELLS, MAX_ROW_BYTES,
    MAX_TABLE_BYTES, MAX_WHOLE_FILE_BYTES,
};

/// Why a file gave no table. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("The file is empty. Export it again, and check that it has rows.")]
    Empty,

    #[error("This is {kind}, which cannot be read here. {remedy}")]
    OtherFormat { kind: &'static str, remedy: &'static str },

    #[error(
        "This is a binary file, or UTF-16 text without a byte-order mark. \
         Save the table as CSV in UTF-8, or as XLSX."
    )]
    Binary,

    #[error(
        "Line {line} has more than {MAX_COLUMNS} columns, which is the limit. \
         Remove the columns that you do not need."
    )]
    TooManyColumns { line: u64 },

    #[error(
        "The row at line {line} is longer than the limit of {} MB. \
         Shorten its cells, or close the quotation mark that opens there.",
        MAX_ROW_BYTES >> 20
    )]
    RowTooLong { line: u64 },

    #[error(
        "The file is larger than the limit of {} GB. \
         Split it, or export fewer rows or columns.",
        MAX_FILE_BYTES >> 30
    )]
    FileTooLarge,

    #[error(
        "The tables would need more than the limit of {} GB of memory. \
         Remove other tables, split the file, or export fewer rows or columns.",
        MAX_TABLE_BYTES >> 30
    )]
    TableTooLarge,

    #[error("The file changed while it was being read. Open it again.")]
    Changed,
    #[error("Part of the engine could not be downloaded. Check the connection, and try again.")]
    NoCode,

    #[error("The file could not be read ({0}). Check that it is still there, and open it again.")]
    Io(std::io::Error),

    #[error("This {kind} is damaged or cut off ({cause}). Export or download it again.")]
    Damaged { kind: &'static str, cause: String },

    #[error("The file is protected by a password. Save a copy without one, and open that.")]
    Password,

    #[error(
        "The archive unpacks to more than {MAX_EXPANSION} times its size or more than {} GB, which \
         is the limit. Unpack it, or save the table as CSV.",
        MAX_FILE_BYTES >> 30
    )]
    Expansion,

    #[error(
        "A workbook, Parquet, Arrow or JSON file may be {} GB at most. Split it, or save it as CSV.",
        MAX_WHOLE_FILE_BYTES >> 30
    )]
    WholeFileTooLarge,

    #[error(
        "A sheet or JSON file may hold {} million cells and {} GB of text at most. Split it, or save it as CSV.",
        MAX_GRID_CELLS / 1_000_000,
        MAX_WHOLE_FILE_BYTES >> 30
    )]
    TooManyCells,

    #[error(
        "The archive holds more than {MAX_ARCHIVED_FILES} tables, which is the limit. \
         Unpack it, and open those that you need."
    )]
    TooManyFiles,

    #[error(
        "A file in the archive is larger than the limit of {} GB. Unpack it, and open that file.",
        MAX_WHOLE_FILE_BYTES >> 30
    )]
    ArchivedFileTooLarge,

    #[error("Only Parquet and unpacked CSV or other delimited text can be read in place.")]
    NotInPlace,

    #[error("The workbook has no sheet {0}.")]
    NoSuchSheet(String),

    #[error("{0} cannot be used here. Choose another, or let it be found.")]
    BadChoice(String),

    #[error("The files cannot be stacked: {0}.")]
    Unlike(String),
}

impl ReadError {
    /// Whether the file might be read in place, though it cannot be held.
    pub fn is_for_size(&self) -> bool {
        matches!(self, Self::FileTooLarge | Self::TableTooLarge | Self::WholeFileTooLarge)
    }

    pub fn damaged(kind: &'static str, cause: impl std::fmt::Display) -> Self {
        Self::Damaged { kind, cause: cause.to_string().chars().take(200).collect() }
    }
}

/// A refusal from within a reader travels as an I/O error, and is taken out again here.
impl From<std::io::Error> for ReadError {
    fn from(error: std::io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Io)
    }
}
