//! A server's rows, which come as text, as batches of the planned types.

use std::sync::Arc;

use asktab_engine::{MOMENT, Sink};
use asktab_protocol::{Failure, FailureKind};
use datafusion::arrow::array::{RecordBatch, StringArray, StringBuilder};
use datafusion::arrow::compute::{CastOptions, cast_with_options};
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::common::DFSchema;

use crate::drivers::Cells;

const BATCH_ROWS: usize = 8192;
const BATCH_BYTES: usize = 8 << 20;

pub(crate) struct Rows {
    schema: SchemaRef,
    columns: Vec<StringBuilder>,
    open_rows: usize,
    open_bytes: usize,
}

impl Rows {
    pub fn new(planned: &DFSchema) -> Self {
        let kind = |planned: &DataType| match planned {
            DataType::Boolean | DataType::Date32 => planned.clone(),
            DataType::Timestamp(..) => MOMENT,
            DataType::Duration(_) => DataType::Float64,
            _ if planned.is_integer() => DataType::Int64,
            _ if planned.is_numeric() => DataType::Float64,
            _ => DataType::Utf8,
        };
        let fields =
            planned.fields().iter().map(|it| Field::new(it.name(), kind(it.data_type()), true));
        let schema = Arc::new(Schema::new(Vec::from_iter(fields)));
        let columns = schema.fields().iter().map(|_| StringBuilder::new()).collect();
        Self { schema, columns, open_rows: 0, open_bytes: 0 }
    }

    pub fn push(&mut self, cells: Cells, sink: &mut Sink) -> Result<(), Failure> {
        for (column, cell) in self.columns.iter_mut().zip(cells) {
            self.open_bytes += cell.as_ref().map_or(0, String::len);
            column.append_option(cell);
        }
        self.open_rows += 1;
        match self.open_rows == BATCH_ROWS || self.open_bytes >= BATCH_BYTES {
            true => self.close(sink),
            false => Ok(()),
        }
    }

    pub fn finish(mut self, sink: &mut Sink) -> Result<SchemaRef, Failure> {
        if self.open_rows > 0 {
            self.close(sink)?;
        }
        Ok(self.schema)
    }

    fn close(&mut self, sink: &mut Sink) -> Result<(), Failure> {
        (self.open_rows, self.open_bytes) = (0, 0);
        let strict = CastOptions { safe: false, ..CastOptions::default() };
        let arrays = self.columns.iter_mut().zip(self.schema.fields()).map(|(column, field)| {
            let texts = column.finish();
            match field.data_type() {
                DataType::Int64 => {
                    cast_with_options(&without_zero_fractions(&texts), &DataType::Int64, &strict)
                }
                kind => cast_with_options(&texts, kind, &strict),
            }
        });
        let batch = arrays
            .collect::<Result<_, _>>()
            .and_then(|it| RecordBatch::try_new(self.schema.clone(), it));
        sink(batch.map_err(|error| {
            let text = format!("The server gave a value that is out of range here. {error}");
            Failure::new(FailureKind::Conversion, text)
        })?)
    }
}

/// A server may compute a whole number as a decimal one, and write it as 3.00.
fn without_zero_fractions(texts: &StringArray) -> StringArray {
    fn whole(text: &str) -> &str {
        let is_zero = |(_, fraction): &(&str, &str)| fraction.bytes().all(|digit| digit == b'0');
        text.split_once('.').filter(is_zero).map_or(text, |it| it.0)
    }
    texts.iter().map(|it| it.map(whole)).collect()
}
