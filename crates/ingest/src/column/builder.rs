//! Writes cells into Arrow arrays in one chosen format.

use std::sync::Arc;

use arrow_array::builder::{
    ArrayBuilder, BooleanBuilder, Date32Builder, Float64Builder, Int64Builder, PrimitiveBuilder,
    StringBuilder, TimestampMicrosecondBuilder,
};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType};

use super::format::Format;
use crate::cell::{Cell, MICROS_PER_DAY, Marker, days_since_epoch, normalize};
use crate::notes::Examples;

/// The spreadsheet serial number of 1 January 1970.
const SERIAL_OF_EPOCH: f64 = 25_569.0;
const DAYS_FROM_1900_TO_1904: f64 = 1_462.0;
/// How many unreadable cells of a column are offered for correction.
const MAX_LISTED_STRAYS: usize = 50;
const MAX_LISTED_CHARACTERS: usize = 200;

pub struct Builder {
    format: Format,
    values: Values,
    /// Cells that did not fit the format.
    pub strays: Examples,
    pub first_strays: Vec<(u64, String)>,
    /// The different ways in which "no value" was written.
    pub markers: Vec<String>,
    pub marked: u64,
}

enum Values {
    Text(StringBuilder),
    Boolean(BooleanBuilder),
    Whole(Int64Builder),
    Float(Float64Builder),
    Date(Date32Builder),
    Timestamp(TimestampMicrosecondBuilder),
}

impl Builder {
    /// Buffers start empty, so that a wide table of few rows stays small.
    pub fn new(format: Format) -> Self {
        let values = match format {
            Format::Text { .. } => Values::Text(StringBuilder::with_capacity(0, 0)),
            Format::Boolean => Values::Boolean(BooleanBuilder::with_capacity(0)),
            Format::Number { whole: true, .. } => Values::Whole(Int64Builder::with_capacity(0)),
            Format::Number { .. } => Values::Float(Float64Builder::with_capacity(0)),
            Format::Date { with_time: true, .. } | Format::SerialDate { with_time: true, .. } => {
                Values::Timestamp(TimestampMicrosecondBuilder::with_capacity(0))
            }
            _ => Values::Date(Date32Builder::with_capacity(0)),
        };
        Self {
            format,
            values,
            strays: Examples::default(),
            first_strays: Vec::new(),
            markers: Vec::new(),
            marked: 0,
        }
    }

    #[inline]
    pub fn push(&mut self, cell: &Cell, text: &str, line: u64, is_ascii: bool) {
        let format = self.format;
        let is_written = match &mut self.values {
            Values::Text(values) => append(as_text(format, cell, text), |text| {
                if is_ascii {
                    values.append_option(text)
                } else {
                    values.append_option(text.map(normalize))
                }
            }),
            Values::Boolean(values) => append(as_boolean(cell), |it| values.append_option(it)),
            Values::Whole(values) => {
                append(as_number(format, cell), |it| values.append_option(it.map(|n| n as i64)))
            }
            Values::Float(values) => append(as_number(format, cell), |it| values.append_option(it)),
            Values::Date(values) => append(as_micros(format, cell), |micros| {
                values.append_option(micros.map(|it| it.div_euclid(MICROS_PER_DAY) as i32));
            }),
            Values::Timestamp(values) => {
                append(as_micros(format, cell), |it| values.append_option(it))
            }
        };
        if !is_written {
            self.record_blank(cell, text, line);
        }
    }

    /// The cells pushed since the last call. Room for as many again is left.
    pub fn take_array(&mut self) -> ArrayRef {
        fn shrunk(mut array: impl Array + 'static) -> ArrayRef {
            array.shrink_to_fit();
            Arc::new(array)
        }
        fn figures<T: ArrowPrimitiveType>(values: &mut PrimitiveBuilder<T>) -> ArrayRef {
            let next = PrimitiveBuilder::with_capacity(values.len());
            shrunk(std::mem::replace(values, next).finish())
        }
        match &mut self.values {
            Values::Text(values) => {
                let next =
                    StringBuilder::with_capacity(values.len(), values.values_slice().len() / 8 * 9);
                shrunk(std::mem::replace(values, next).finish())
            }
            Values::Boolean(values) => shrunk(values.finish()),
            Values::Whole(values) => figures(values),
            Values::Float(values) => figures(values),
            Values::Date(values) => figures(values),
            Values::Timestamp(values) => figures(values),
        }
    }

    fn record_blank(&mut self, cell: &Cell, text: &str, line: u64) {
        match cell {
            Cell::Empty => {}
            Cell::Marker(_) => {
                self.marked += 1;
                if !self.markers.iter().any(|marker| marker == text) {
                    self.markers.push(text.to_owned());
                }
            }
            _ => {
                self.strays.add_cell(line, text);
                if self.first_strays.len() < MAX_LISTED_STRAYS {
                    self.first_strays
                        .push((line, text.chars().take(MAX_LISTED_CHARACTERS).collect()));
                }
            }
        }
    }
}

/// Hands a value to `write`, and says whether there was one.
#[inline]
fn append<T>(value: Option<T>, write: impl FnOnce(Option<T>)) -> bool {
    let is_there = value.is_some();
    write(value);
    is_there
}

fn as_text<'a>(format: Format, cell: &Cell, text: &'a str) -> Option<&'a str> {
    let is_kept = match cell {
        Cell::Empty | Cell::Marker(Marker::Certain) => false,
        Cell::Marker(Marker::Na) => matches!(format, Format::Text { keeps_na: true, .. }),
        Cell::Marker(Marker::Sign) => matches!(format, Format::Text { keeps_signs: true, .. }),
        _ => true,
    };
    is_kept.then_some(text)
}

fn as_boolean(cell: &Cell) -> Option<bool> {
    if let Cell::Boolean(value) = cell { Some(*value) } else { None }
}

fn as_number(format: Format, cell: &Cell) -> Option<f64> {
    let (Format::Number { decimal_comma, .. }, Cell::Number(number)) = (format, cell) else {
        return None;
    };
    // Adding zero turns -0 into 0, which would otherwise be a group of its own.
    Some(number.reading(decimal_comma)?.value + 0.0)
}

fn as_micros(format: Format, cell: &Cell) -> Option<i64> {
    match (format, cell) {
        (Format::Date { month_first, to_utc, .. }, Cell::Date(date)) => {
            let time = date.time.map_or(0, |t| if to_utc { t.micros_in_utc() } else { t.micros });
            Some(i64::from(date.reading(month_first)?) * MICROS_PER_DAY + time)
        }
        (Format::SerialDate { decimal_comma, from_1904, .. }, Cell::Number(number)) => {
            let days = number.reading(decimal_comma)?.value - SERIAL_OF_EPOCH
                + if from_1904 { DAYS_FROM_1900_TO_1904 } else { 0.0 };
            ((days * 86_400.0).round() as i64).checked_mul(1_000_000)
        }
        (Format::CompactDate, Cell::Number(number)) => {
            let digits = number.with_point?.value as u32;
            let days = days_since_epoch(digits / 10_000, digits / 100 % 100, digits % 100)?;
            Some(i64::from(days) * MICROS_PER_DAY)
        }
        _ => None,
    }
}
