//! Several tables with the same columns as one, with a column that says where each row is from.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_cast::cast;
use arrow_schema::{DataType, Field, Schema};
use asktab_protocol::Reading;

use crate::notes::quote;
use crate::{ColumnReading, ReadError, ReadTable};

/// Columns are matched by name, whatever their order and case. Each part comes with its label.
pub fn stack(parts: &[(String, ReadTable)]) -> Result<ReadTable, ReadError> {
    let (first_label, first) = parts.first().ok_or(ReadError::Empty)?;
    let names = |table: &ReadTable| -> Vec<String> {
        table.schema.fields().iter().map(|field| field.name().to_lowercase()).collect()
    };
    let wanted = names(first);
    let mut places = Vec::new();
    for (label, table) in parts {
        let own = names(table);
        if let Some(odd) =
            wanted.iter().chain(&own).find(|it| !own.contains(it) || !wanted.contains(it))
        {
            let (label, odd) = (quote(label), quote(odd));
            return Err(ReadError::Unlike(format!(
                "only one of {} and {label} has {odd}",
                quote(first_label)
            )));
        }
        places.push(
            wanted
                .iter()
                .filter_map(|name| own.iter().position(|it| it == name))
                .collect::<Vec<_>>(),
        );
    }

    let (mut fields, mut columns) = (Vec::new(), Vec::new());
    for (at, field) in first.schema.fields().iter().enumerate() {
        let (mut kind, mut column) = (None, ColumnReading::default());
        for ((label, table), places) in parts.iter().zip(&places) {
            let (own, reading) =
                (table.schema.field(places[at]).data_type(), &table.columns[places[at]]);
            let unlike = |what| {
                ReadError::Unlike(format!("{} has {what} in {}", quote(field.name()), quote(label)))
            };
            if column.unit.is_some() && reading.unit.is_some() && column.unit != reading.unit {
                return Err(unlike("another unit"));
            }
            column.unit = column.unit.or(reading.unit.clone());
            column.unreadable += reading.unreadable;
            // A column with no values has no type of its own.
            if table
                .batches
                .iter()
                .any(|batch| batch.column(places[at]).null_count() < batch.num_rows())
            {
                kind = Some(
                    common_type(kind.as_ref().unwrap_or(own), own)
                        .ok_or_else(|| unlike("another type"))?,
                );
            }
        }
        fields.push(Field::new(field.name(), kind.unwrap_or(DataType::Utf8), true));
        columns.push(column);
    }
    let mut free = std::iter::once("File".to_owned()).chain((2..).map(|n| format!("File {n}")));
    fields.push(Field::new(
        free.find(|it| !wanted.contains(&it.to_lowercase())).unwrap_or_default(),
        DataType::Utf8,
        true,
    ));
    columns.push(ColumnReading::default());

    let schema = Arc::new(Schema::new(fields));
    let (mut batches, mut notes) = (Vec::new(), Vec::new());
    for ((label, table), places) in parts.iter().zip(&places) {
        notes.extend(table.notes.iter().map(|note| format!("{label}: {note}")));
        for batch in &table.batches {
            let origin: ArrayRef = Arc::new(StringArray::from_iter_values(std::iter::repeat_n(
                label,
                batch.num_rows(),
            )));
            let own = places
                .iter()
                .zip(schema.fields())
                .map(|(at, field)| cast(batch.column(*at), field.data_type()));
            let arrays: Result<Vec<_>, _> = own.chain([Ok(origin)]).collect();
            let stacked = arrays.and_then(|arrays| RecordBatch::try_new(schema.clone(), arrays));
            batches.push(stacked.map_err(|error| ReadError::Unlike(error.to_string()))?);
        }
    }
    let reading = Reading { format: "stacked files".to_owned(), ..Reading::default() };
    Ok(ReadTable { schema, batches, columns, notes, reading })
}

fn common_type(a: &DataType, b: &DataType) -> Option<DataType> {
    use DataType::{Date32, Float64, Int64, Timestamp, Utf8};
    match (a, b) {
        _ if a == b => Some(a.clone()),
        (Int64, wider @ (Float64 | Utf8)) | (wider @ (Float64 | Utf8), Int64) => {
            Some(wider.clone())
        }
        (Date32, wider @ Timestamp(..)) | (wider @ Timestamp(..), Date32) => Some(wider.clone()),
        _ => None,
    }
}
