//! A Parquet file's row groups as pieces.

use std::fs::File;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{ArrayRef, BooleanArray, RecordBatch};
use arrow_cast::cast;
use arrow_schema::{ArrowError, DataType};
use arrow_select::filter::filter_record_batch;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};

use super::{BATCH_ROWS, Chunks, Trail, finish, push};
use crate::ReadError;
use crate::column::{Builder, Format};
use crate::formats::arrays::{Cells, leaf_fields, leaves};
use crate::formats::columnar::{Columnar, Kind};

#[derive(Debug)]
pub struct RowGroups {
    index: ArrowReaderMetadata,
    /// For each column: the file's field that holds it, and which of that field's leaves it is.
    sources: Vec<(usize, usize)>,
}

fn damaged(cause: impl std::fmt::Display) -> ReadError {
    Kind::Parquet.damaged(cause)
}

impl RowGroups {
    pub fn of(file: &File) -> Result<Self, ReadError> {
        let index = ArrowReaderMetadata::load(file, Default::default()).map_err(damaged)?;
        let sources = index.schema().fields().iter().enumerate().flat_map(|(root, field)| {
            (0..leaf_fields(&[field.clone()].into()).len()).map(move |leaf| (root, leaf))
        });
        Ok(Self { sources: sources.collect(), index })
    }

    pub fn rows(&self, file: File) -> Result<Columnar, ReadError> {
        let index = self.index.clone();
        Columnar::open(
            Kind::Parquet,
            Box::new(move || {
                let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(
                    file.try_clone()?,
                    index.clone(),
                );
                Ok(Box::new(reader.build().map_err(damaged)?))
            }),
        )
    }

    pub fn count(&self) -> usize {
        self.index.metadata().num_row_groups()
    }

    pub(super) fn read(
        &self,
        file: File,
        piece: usize,
        trail: &Trail,
        columns: Vec<(usize, Format)>,
    ) -> Result<Chunks, ReadError> {
        let rows_of = |at: usize| self.index.metadata().row_group(at).num_rows().unsigned_abs();
        let mut line: u64 = (0..piece).map(rows_of).sum();
        let mut kept = trail.within(line + 1..=line + rows_of(piece));
        let columns = Vec::from_iter(columns.into_iter().map(|it| (self.sources[it.0], it.1)));
        // Fields come once each and in the file's order, whichever was asked for.
        let mut roots = Vec::from_iter(columns.iter().map(|((root, _), _)| *root));
        roots.sort_unstable();
        roots.dedup();
        let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(file, self.index.clone())
            .with_projection(ProjectionMask::roots(self.index.parquet_schema(), roots.clone()))
            .with_row_groups(vec![piece])
            .with_batch_size(BATCH_ROWS)
            .build()
            .map_err(damaged)?;
        let data = reader.map(move |batch| {
            let batch = batch?;
            let lines = line + 1..=line + batch.num_rows() as u64;
            line = *lines.end();
            filter_record_batch(&batch, &BooleanArray::from_iter(lines.map(|it| kept.has(it))))
        });
        let chunk = move |batch: RecordBatch| {
            let arrays = columns.iter().map(|((root, leaf), format)| {
                let field = batch.column(roots.partition_point(|it| it < root));
                typed(&leaves(field)[*leaf], *format)
            });
            Ok((batch.num_rows(), arrays.collect::<Result<_, _>>()?))
        };
        let filled = data.filter(|it| !it.as_ref().is_ok_and(|it| it.num_rows() == 0));
        Ok(Box::new(filled.map(move |it| it.and_then(&chunk).map_err(damaged))))
    }
}

fn typed(array: &ArrayRef, format: Format) -> Result<ArrayRef, ArrowError> {
    match (array.data_type(), format) {
        // Most of a query's cells are these, and their text would give the same numbers back.
        (kind, Format::Number { whole: true, .. }) if kind.is_integer() => {
            cast(array, &DataType::Int64)
        }
        (DataType::Float64, Format::Number { whole: false, .. }) => {
            let finite = |value: f64| value.is_finite().then_some(value + 0.0);
            Ok(Arc::new(array.as_primitive::<Float64Type>().unary_opt::<_, Float64Type>(finite)))
        }
        _ => {
            let (cells, mut builder) = (Cells::of(array)?, Builder::new(format, 1));
            let mut buffer = String::new();
            for at in 0..array.len() {
                if !cells.value(at).is_some_and(|cell| builder.push_stored(&cell, 0)) {
                    push(&mut builder, cells.text(at, &mut buffer), cells.are_numbers);
                }
            }
            Ok(finish(builder))
        }
    }
}
