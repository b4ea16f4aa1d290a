//! Several tables with the same columns as one, with a column that says where each row is from.

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;
use arrow_cast::cast;
use arrow_schema::DataType;
use asktab_protocol::{ColumnOrigin, Reading};

use crate::column::Texts;
use crate::notes::quote;
use crate::table::{NamedColumn, batches};
use crate::{ColumnReading, ReadError, ReadTable, value_type};

/// Columns are matched by name, whatever their order and case. Each part comes with its label,
/// and the rows of a part that is itself a stack keep theirs.
pub fn stack(parts: &[(String, ReadTable)]) -> Result<ReadTable, ReadError> {
    let (first_label, first) = parts.first().ok_or(ReadError::Empty)?;
    let names = |table: &ReadTable| -> Vec<String> {
        table.schema.fields().iter().map(|field| field.name().to_lowercase()).collect()
    };
    let data_names = |table: &ReadTable| {
        let mut names = names(table);
        label_place(table).inspect(|place| drop(names.remove(*place)));
        names
    };
    let wanted = data_names(first);
    let mut places = Vec::new();
    for (label, table) in parts {
        let (own, all) = (data_names(table), names(table));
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
                .filter_map(|name| all.iter().position(|it| it == name))
                .collect::<Vec<_>>(),
        );
    }

    let (mut arrays, mut columns) = (Vec::<NamedColumn>::new(), Vec::new());
    let mut origins = Vec::new();
    for (at, field) in places[0].iter().map(|place| first.schema.field(*place)).enumerate() {
        let (mut kind, mut column) = (None, ColumnReading::default());
        for ((label, table), places) in parts.iter().zip(&places) {
            let (own, reading) = (
                value_type(table.schema.field(places[at]).data_type()),
                &table.columns[places[at]],
            );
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
        let kind = kind.unwrap_or(DataType::Utf8);
        let chunks = parts.iter().zip(&places).flat_map(|((_, table), places)| {
            table.batches.iter().map(|batch| batch.column(places[at]))
        });
        arrays.push((field.name().clone(), kind.clone(), converted(chunks, &kind, wanted.len())?));
        columns.push(column);
        let own = parts
            .iter()
            .zip(&places)
            .filter_map(|((_, table), places)| table.reading.columns.get(places[at]));
        origins.push(own.fold(ColumnOrigin::default(), |earlier, own| ColumnOrigin {
            chosen: own.chosen.or(earlier.chosen),
            proven: own.proven.or(earlier.proven),
            ..earlier
        }));
    }
    let mut free = std::iter::once("File".to_owned()).chain((2..).map(|n| format!("File {n}")));
    let name = free.find(|it| !wanted.contains(&it.to_lowercase())).unwrap_or_default();
    arrays.push((name.clone(), DataType::Utf8, labels(parts)?));
    columns.push(ColumnReading::default());
    origins.push(ColumnOrigin::default());

    let (schema, batches) = batches(&arrays);
    let notes = parts.iter().flat_map(|(label, table)| {
        table.notes.iter().map(move |note| match table.reading.file_column {
            Some(_) => note.clone(),
            None => format!("{label}: {note}"),
        })
    });
    let reading = Reading {
        format: "stacked files".to_owned(),
        columns: origins,
        file_column: Some(name),
        ..Reading::default()
    };
    Ok(ReadTable { schema, batches, columns, notes: notes.collect(), reading })
}

fn label_place(table: &ReadTable) -> Option<usize> {
    table.schema.index_of(table.reading.file_column.as_ref()?).ok()
}

fn labels(parts: &[(String, ReadTable)]) -> Result<Vec<ArrayRef>, ReadError> {
    let mut labels = Texts::new(1);
    for (label, table) in parts {
        for batch in &table.batches {
            match label_place(table) {
                Some(place) => {
                    push_texts(&mut labels, &cast_to(batch.column(place), &DataType::Utf8)?)
                }
                None => (0..batch.num_rows()).for_each(|_| labels.push(Some(label), false)),
            }
            labels.close_chunk();
        }
    }
    Ok(labels.finish())
}

fn cast_to(chunk: &ArrayRef, kind: &DataType) -> Result<ArrayRef, ReadError> {
    cast(chunk, kind).map_err(|it| ReadError::Unlike(it.to_string()))
}

fn push_texts(texts: &mut Texts, chunk: &ArrayRef) {
    chunk.as_string::<i32>().iter().for_each(|text| texts.push(text, false));
}

/// Each part has codes of its own for its text, so the whole is coded anew.
fn converted<'a>(
    chunks: impl Iterator<Item = &'a ArrayRef>,
    kind: &DataType,
    table_width: usize,
) -> Result<Vec<ArrayRef>, ReadError> {
    let chunks = chunks.map(|it| cast_to(it, kind));
    if *kind != DataType::Utf8 {
        return chunks.collect();
    }
    let mut texts = Texts::new(table_width);
    for chunk in chunks {
        push_texts(&mut texts, &chunk?);
        texts.close_chunk();
    }
    Ok(texts.finish())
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
