//! Queries CSV and Parquet files that are too large to hold, where they lie.

mod scan;
mod store;

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use asktab_engine::{Attachment, listed_column, unreadable};
use asktab_ingest::{ReadError, Survey};
use asktab_protocol::{Failure, Place, ReadOptions, Table};

use crate::scan::{FileTable, Stamp};

/// Enough for the cores of any one machine to finish together.
const PIECES: u64 = 256;
const LEAST_PIECE_BYTES: u64 = 1 << 20;

/// Reads the file through once, to find its rows and types as those of a held file are found.
pub fn open(name: &str, path: &Path, options: &ReadOptions) -> Result<Attachment, Failure> {
    let read = || -> Result<_, ReadError> {
        let (stamp, piece_bytes) = (Stamp::of(path)?, path.metadata()?.len() / PIECES);
        let survey = Survey::of(File::open(path)?, options, LEAST_PIECE_BYTES.max(piece_bytes))?;
        Ok(FileTable { path: path.to_owned(), stamp, survey: Arc::new(survey) })
    };
    let file = read().map_err(unreadable)?;
    let (found, file_name) = (&file.survey.table, path.file_name().unwrap_or_default());
    let columns = found.schema.fields().iter().zip(&found.columns).map(|(field, reading)| {
        let mut column = listed_column(field);
        (column.unit, column.stats.unreadable) = (reading.unit.clone(), reading.unreadable);
        column
    });
    let mut table = Table {
        name: name.to_owned(),
        row_count: file.survey.row_count(),
        columns: columns.collect(),
        notes: found.notes.clone(),
        reading: found.reading.clone(),
        ..Table::default()
    };
    let file_name = file_name.to_string_lossy().into_owned();
    table.reading.titles.push(file_name.clone());
    Ok(Attachment::new(table, Place::File(file_name), Arc::new(file), Arc::new(store::Local)))
}
