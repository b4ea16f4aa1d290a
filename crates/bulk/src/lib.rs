//! Queries CSV and Parquet files that are too large to hold, where they lie.

mod columnar;
mod delimited;
mod scan;
mod store;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use asktab_engine::{Attachment, unreadable};
use asktab_ingest::ReadError;
use asktab_protocol::{Failure, Place, ReadOptions, Table};

use crate::scan::{FileTable, Stamp};

/// Of text, which is read through once here. Of Parquet, only the index is.
pub fn open(name: &str, path: &Path, options: &ReadOptions) -> Result<Attachment, Failure> {
    let read = || -> Result<_, ReadError> {
        let (stamp, mut mark) = (Stamp::of(path)?, Vec::new());
        File::open(path)?.take(4).read_to_end(&mut mark)?;
        let (table, pieces) = match mark == b"PAR1" {
            true => columnar::open(File::open(path)?)?,
            false => delimited::open(File::open(path)?, options)?,
        };
        Ok((FileTable { path: path.to_owned(), stamp, rows: table.row_count, pieces }, table))
    };
    let (rows, table) = read().map_err(unreadable)?;
    let place = Place::File(path.file_name().unwrap_or_default().to_string_lossy().into_owned());
    let table = Table { name: name.to_owned(), ..table };
    Ok(Attachment::new(table, place, Arc::new(rows), Arc::new(store::Local)))
}
