use crate::limits::{MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROW_BYTES, MAX_TABLE_BYTES};

/// Why a file gave no table. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("The file is empty. Export it again, and check that it has rows.")]
    Empty,

    #[error("This is {kind}, which cannot be read here. {remedy}")]
    OtherFormat { kind: &'static str, remedy: &'static str },

    #[error(
        "This is a binary file, or UTF-16 text without a byte-order mark. \
         Save the table as CSV in UTF-8."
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
        "The table needs more than the limit of {} GB of memory. \
         Split the file, or export fewer rows or columns.",
        MAX_TABLE_BYTES >> 30
    )]
    TableTooLarge,

    #[error("The file changed while it was being read. Open it again.")]
    Changed,

    #[error("The file could not be read ({0}). Check that it is still there, and open it again.")]
    Io(#[from] std::io::Error),
}
