//! The stated limits. They leave half of a 4 GB WASM memory for queries.

pub const MIB: usize = 1 << 20;

/// As many as a spreadsheet has.
pub const MAX_COLUMNS: usize = 16_384;
pub const MAX_ROW_BYTES: usize = 16 * MIB;
pub const MAX_FILE_BYTES: u64 = 2 << 30;
pub const MAX_TABLE_BYTES: u64 = 2 << 30;
