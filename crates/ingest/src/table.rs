//! Drives rows into a table.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_schema::{DataType, Field, Schema};

use crate::row::{Row, Rows};
use crate::{ReadError, ReadTable};

pub fn read(rows: &mut dyn Rows) -> Result<ReadTable, ReadError> {
    let (mut row, mut all) = (Row::default(), Vec::new());
    while rows.next_into(&mut row)? {
        all.push(row.clone());
    }
    let (header, body) = all.split_first().ok_or(ReadError::Empty)?;
    let fields: Vec<_> =
        header.cells().map(|name| Field::new(name, DataType::Utf8, true)).collect();
    let column = |at| Arc::new(StringArray::from_iter_values(body.iter().map(|row| row.cell(at))));
    let arrays = (0..fields.len()).map(|at| column(at) as ArrayRef).collect();
    let schema = Arc::new(Schema::new(fields));
    let batch = RecordBatch::try_new(schema.clone(), arrays).expect("columns match the schema");
    let columns = vec![Default::default(); header.len()];
    Ok(ReadTable { schema, batches: vec![batch], columns, notes: rows.notes() })
}
