//! The stated limits. They leave half of a 4 GB WASM memory for queries.

pub const MIB: usize = 1 << 20;

/// As many as a spreadsheet has.
pub const MAX_COLUMNS: usize = 16_384;
pub const MAX_ROW_BYTES: usize = 16 * MIB;
pub const MAX_FILE_BYTES: u64 = 2 << 30;
/// For all tables together.
pub const MAX_TABLE_BYTES: u64 = 2 << 30;
/// A text column is held as codes while it has no more different values than this, and none longer.
pub const MAX_CODES: usize = 1 << 20;
/// As many as it may have even if none repeats.
pub const FREE_CODES: usize = 1 << 17;
pub const MAX_CODED_BYTES: usize = 512;
/// For the formats that are held whole while they are read: workbooks, Parquet, Arrow and JSON.
pub const MAX_WHOLE_FILE_BYTES: u64 = 1 << 30;
/// How many files with tables a ZIP archive may hold.
pub const MAX_ARCHIVED_FILES: usize = 100;
/// For a sheet or a JSON file, blank cells within its rows included.
pub const MAX_GRID_CELLS: usize = 50_000_000;
/// Tables pack to a fifth or a fiftieth. Small archives may unpack to `FREE_EXPANSION` regardless.
pub const MAX_EXPANSION: u64 = 200;
const FREE_EXPANSION: u64 = 64 << 20;

pub fn check_expansion(packed: u64, unpacked: u64) -> Result<(), crate::ReadError> {
    let allowed = packed.saturating_mul(MAX_EXPANSION).clamp(FREE_EXPANSION, MAX_FILE_BYTES);
    if unpacked > allowed { Err(crate::ReadError::Expansion) } else { Ok(()) }
}

/// Whether a table that takes `stored` bytes for a `share` of its file is past `room`, or plainly
/// will be. The start of a file may be unlike the rest, so the forecast must pass it by a quarter.
pub fn outgrows(room: u64, stored: u64, share: f64) -> bool {
    stored > room || (stored > room / 32 && stored as f64 > 1.25 * room as f64 * share)
}

/// A longer table is an export: its blanks are blanks, and it gains no labels of groups.
pub(crate) const MOST_LABELLED_ROWS: usize = 20_000;

/// A larger file is reviewed only if it ends within its sample, so that it holds no more rows.
pub(crate) const MOST_REVIEWED_BYTES: u64 = 4 << 20;
