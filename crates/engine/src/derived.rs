//! A query's result as a table, with the same few column types that a file's table has.

use std::sync::Arc;

use asktab_ingest::{ColumnReading, ReadTable, value_type};
use asktab_protocol::{ColumnOrigin, ColumnType, Reading, Table};
use datafusion::arrow::array::{ArrayRef, Float64Array, RecordBatch};
use datafusion::arrow::compute::{CastOptions, cast_with_options};
use datafusion::arrow::datatypes::{DataType, Field, Schema};
use datafusion::arrow::error::ArrowError;

use crate::cells;
use crate::tables::Batches;

pub(crate) const FORMAT: &str = "SQL";

/// A held table as it was read. Its dates lose their codes, which holding gives them again.
pub(crate) fn as_read(held: &Table, data: &Batches) -> ReadTable {
    let names = Vec::from_iter(held.columns.iter().map(|it| it.name.clone()));
    let rows =
        table(&names, Batches { schema: data.schema.clone(), batches: data.batches.clone() }, &[])
            .expect("a table holds only the stored types");
    let columns = held
        .columns
        .iter()
        .map(|it| ColumnReading { unit: it.unit.clone(), unreadable: it.stats.unreadable });
    ReadTable {
        columns: columns.collect(),
        notes: held.notes.clone(),
        reading: held.reading.clone(),
        ..rows
    }
}

pub(crate) fn table(
    names: &[String],
    rows: Batches,
    units: &[Option<String>],
) -> Result<ReadTable, ArrowError> {
    let fields = names.iter().zip(rows.schema.fields());
    let has_rows = !rows.batches.is_empty();
    let kind = |own: &DataType| {
        if has_rows && is_coded_text(own) { own.clone() } else { stored_type(own) }
    };
    let fields = fields.map(|(name, field)| Field::new(name, kind(field.data_type()), true));
    let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
    let batches = rows.batches.iter().map(|batch| {
        let columns = batch.columns().iter().map(stored).collect::<Result<_, _>>()?;
        RecordBatch::try_new(schema.clone(), columns)
    });
    let unit =
        |place: usize| ColumnReading { unit: units.get(place).cloned().flatten(), unreadable: 0 };
    Ok(ReadTable {
        batches: batches.collect::<Result<_, _>>()?,
        schema,
        columns: (0..names.len()).map(unit).collect(),
        notes: Vec::new(),
        reading: Reading {
            format: FORMAT.to_owned(),
            columns: vec![ColumnOrigin::default(); names.len()],
            ..Reading::default()
        },
    })
}

fn is_coded_text(kind: &DataType) -> bool {
    matches!(kind, DataType::Dictionary(_, values) if **values == DataType::Utf8)
}

fn stored_type(kind: &DataType) -> DataType {
    match cells::column_type(kind) {
        ColumnType::Number if value_type(kind).is_integer() => DataType::Int64,
        ColumnType::Number => DataType::Float64,
        ColumnType::Text => DataType::Utf8,
        ColumnType::Date => DataType::Date32,
        ColumnType::Datetime => cells::MOMENT,
        ColumnType::Boolean => DataType::Boolean,
    }
}

fn stored(column: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    if is_coded_text(column.data_type()) {
        return Ok(column.clone());
    }
    let column = &cells::decoded(column)?;
    // A cast would give a duration in its own unit, where the result showed days.
    if let DataType::Duration(_) = column.data_type() {
        let days: Float64Array = cells::values(column)?.iter().map(|it| it.as_f64()).collect();
        return Ok(Arc::new(days));
    }
    let strict = CastOptions { safe: false, ..CastOptions::default() };
    cast_with_options(column, &stored_type(column.data_type()), &strict)
}
