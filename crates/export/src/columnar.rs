//! Parquet, a row group at a time.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Float64Array, RecordBatch, StringArray};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{ArrowError, DataType, Field, Schema, TimeUnit};
use asktab_protocol::{ColumnType, Failure, Row, Value};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use crate::{Sheet, unwritten};

pub(crate) fn write(mut sheet: Sheet) -> Result<Vec<u8>, Failure> {
    let first = sheet.windows.next().transpose()?.unwrap_or_default();
    let fields = sheet.columns.iter().enumerate().map(|(place, column)| {
        let filled = first.iter().map(|row| &row[place]).find(|cell| **cell != Value::Null);
        let kind = match (column.kind, filled) {
            (ColumnType::Number, Some(Value::Int(_))) => DataType::Int64,
            (ColumnType::Number, _) => DataType::Float64,
            (ColumnType::Text, _) => DataType::Utf8,
            (ColumnType::Date, _) => DataType::Date32,
            (ColumnType::Datetime, _) => DataType::Timestamp(TimeUnit::Microsecond, None),
            (ColumnType::Boolean, _) => DataType::Boolean,
        };
        Field::new(&column.name, kind, true)
    });
    let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
    let options = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut file =
        ArrowWriter::try_new(Vec::new(), schema.clone(), Some(options)).map_err(unwritten)?;
    for window in [Ok(first)].into_iter().chain(sheet.windows) {
        let (rows, fields) = (window?, schema.fields().iter().enumerate());
        let columns = fields.map(|(place, field)| array(&rows, place, field.data_type()));
        let batch = columns
            .collect::<Result<_, _>>()
            .and_then(|it| RecordBatch::try_new(schema.clone(), it));
        file.write(&batch.map_err(unwritten)?).map_err(unwritten)?;
    }
    file.into_inner().map_err(unwritten)
}

fn array(rows: &[Row], place: usize, kind: &DataType) -> Result<ArrayRef, ArrowError> {
    let cells = rows.iter().map(|row| Some(&row[place]).filter(|cell| **cell != Value::Null));
    Ok(match kind {
        DataType::Float64 => Arc::new(cells.map(|cell| cell?.as_f64()).collect::<Float64Array>()),
        DataType::Boolean => {
            Arc::new(cells.map(|cell| Some(*cell? == Value::Bool(true))).collect::<BooleanArray>())
        }
        _ => {
            let texts: StringArray = cells.map(|cell| cell.map(Value::to_string)).collect();
            cast_with_options(&texts, kind, &CastOptions { safe: false, ..CastOptions::default() })?
        }
    })
}
