//! Delimited text in pieces.

use std::fs::File;
use std::sync::Arc;

use asktab_engine::listed_column;
use asktab_ingest::{ReadError, Survey};
use asktab_protocol::{ReadOptions, Table};
use datafusion::arrow::datatypes::SchemaRef;

use crate::scan::{Batches, Pieces};

/// Enough for the cores of any one machine to finish together.
const PIECES: u64 = 256;
const LEAST_PIECE_BYTES: u64 = 1 << 20;

pub(crate) fn open(
    file: File,
    options: &ReadOptions,
) -> Result<(Table, Arc<dyn Pieces>), ReadError> {
    let piece_bytes = LEAST_PIECE_BYTES.max(file.metadata()?.len() / PIECES);
    let survey = Survey::of(file, options, piece_bytes)?;
    let read = &survey.table;
    let columns = read.schema.fields().iter().zip(&read.columns).map(|(field, reading)| {
        let mut column = listed_column(field);
        (column.unit, column.stats.unreadable) = (reading.unit.clone(), reading.unreadable);
        column
    });
    let table = Table {
        row_count: survey.row_count(),
        columns: columns.collect(),
        notes: read.notes.clone(),
        reading: read.reading.clone(),
        ..Table::default()
    };
    Ok((table, Arc::new(survey)))
}

impl Pieces for Survey {
    fn schema(&self) -> SchemaRef {
        self.table.schema.clone()
    }

    fn count(&self) -> usize {
        self.piece_count()
    }

    fn batches(&self, file: File, piece: usize, columns: &[usize]) -> Result<Batches, ReadError> {
        Ok(Box::new(self.read(file, piece, columns)?))
    }
}
