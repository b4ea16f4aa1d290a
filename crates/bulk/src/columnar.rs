//! Parquet, a row group at a time. Its columns keep the types that the file gives them.

use std::fs::File;
use std::sync::Arc;

use asktab_engine::{MOMENT, listed_column};
use asktab_ingest::ReadError;
use asktab_protocol::{Reading, Table, table_name};
use datafusion::arrow::array::{ArrayRef, AsArray, RecordBatch, RecordBatchOptions};
use datafusion::arrow::compute::{CastOptions, cast, cast_with_options};
use datafusion::arrow::datatypes::{DataType, Field, Float64Type, Schema, SchemaRef};
use datafusion::arrow::error::ArrowError;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};

use crate::scan::{Batches, Pieces};

const BATCH_ROWS: usize = 8192;

#[derive(Debug)]
struct RowGroups {
    index: ArrowReaderMetadata,
    schema: SchemaRef,
    /// Each column's place in the file.
    places: Vec<usize>,
}

fn damaged(cause: impl std::fmt::Display) -> ReadError {
    ReadError::damaged("Parquet file", cause)
}

pub(crate) fn open(file: File) -> Result<(Table, Arc<dyn Pieces>), ReadError> {
    let index = ArrowReaderMetadata::load(&file, Default::default()).map_err(damaged)?;
    let (mut fields, mut places, mut notes) = (Vec::<Field>::new(), Vec::new(), Vec::new());
    for (place, own) in index.schema().fields().iter().enumerate() {
        let name = table_name(own.name(), fields.iter().map(|it| it.name().as_str()));
        let Some(kind) = plain_type(own.data_type()) else {
            let kind = own.data_type();
            notes.push(format!("“{name}” is left out, since its type {kind} cannot be read here."));
            continue;
        };
        if let DataType::Timestamp(_, Some(_)) = own.data_type() {
            notes.push(format!("The times in “{name}” are in UTC."));
        }
        fields.push(Field::new(name, kind, true));
        places.push(place);
    }
    if fields.is_empty() {
        return Err(ReadError::Empty);
    }
    let table = Table {
        row_count: index.metadata().file_metadata().num_rows().unsigned_abs(),
        columns: fields.iter().map(listed_column).collect(),
        notes,
        reading: Reading { format: "Parquet".to_owned(), ..Reading::default() },
        ..Table::default()
    };
    Ok((table, Arc::new(RowGroups { index, schema: Schema::new(fields).into(), places })))
}

fn plain_type(own: &DataType) -> Option<DataType> {
    Some(match own {
        DataType::Dictionary(_, values) => plain_type(values)?,
        DataType::Boolean => DataType::Boolean,
        DataType::Date32 | DataType::Date64 => DataType::Date32,
        DataType::Timestamp(..) => MOMENT,
        DataType::Null | DataType::Time32(_) | DataType::Time64(_) => DataType::Utf8,
        _ if own.is_string() => DataType::Utf8,
        _ if own.is_integer() => DataType::Int64,
        _ if own.is_numeric() => DataType::Float64,
        _ => return None,
    })
}

fn plain(cells: &ArrayRef, kind: &DataType) -> Result<ArrayRef, ArrowError> {
    let strict = CastOptions { safe: false, ..CastOptions::default() };
    // By way of its digits, 0.1 stays 0.1.
    let cells = match cells.data_type() {
        DataType::Float16 | DataType::Float32 => &cast(cells, &DataType::Utf8)?,
        _ => cells,
    };
    let cells = cast_with_options(cells, kind, &strict)?;
    // A NaN would spoil every total, and -0 would be a group of its own.
    let mended = |value: f64| value.is_finite().then_some(value + 0.0);
    Ok(match cells.as_primitive_opt::<Float64Type>() {
        Some(numbers) => Arc::new(numbers.unary_opt::<_, Float64Type>(mended)),
        None => cells,
    })
}

impl Pieces for RowGroups {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn count(&self) -> usize {
        self.index.metadata().num_row_groups()
    }

    fn batches(&self, file: File, piece: usize, columns: &[usize]) -> Result<Batches, ReadError> {
        let schema = Arc::new(self.schema.project(columns).map_err(damaged)?);
        let places = Vec::from_iter(columns.iter().map(|at| self.places[*at]));
        let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(file, self.index.clone())
            .with_projection(ProjectionMask::roots(self.index.parquet_schema(), places.clone()))
            .with_row_groups(vec![piece])
            .with_batch_size(BATCH_ROWS)
            .build();
        let convert = move |read: RecordBatch| {
            // They are read in the file's order, whichever was asked for.
            let own = |place: &usize| read.column(places.iter().filter(|it| *it < place).count());
            let arrays = places.iter().zip(schema.fields());
            let arrays = arrays.map(|(place, field)| plain(own(place), field.data_type()));
            let options = RecordBatchOptions::new().with_row_count(Some(read.num_rows()));
            RecordBatch::try_new_with_options(
                schema.clone(),
                arrays.collect::<Result<_, _>>()?,
                &options,
            )
        };
        Ok(Box::new(reader.map_err(damaged)?.map(move |it| it.and_then(&convert).map_err(damaged))))
    }
}
