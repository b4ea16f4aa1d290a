//! Writes cells into Arrow arrays in one chosen format.

use std::borrow::Cow;

use arrow_array::ArrayRef;
use arrow_array::builder::{
    BooleanBuilder, Date32Builder, Float64Builder, Int64Builder, TimestampMicrosecondBuilder,
};
use arrow_schema::{DataType, TimeUnit};

use super::chunks::{Chunks, take_figures};
use super::format::Format;
use super::texts::Texts;
use crate::cell::duration::Duration;
use crate::cell::{
    Cell, MICROS_PER_DAY, Marker, Number, UNCALCULATED, as_birth, days_since_epoch, normalize,
};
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
    /// Text keeps its own.
    closed: Chunks,
    /// Cells that did not fit the format.
    pub strays: Examples,
    pub first_strays: Vec<(u64, String)>,
    /// The different ways in which "no value" was written.
    pub markers: Vec<String>,
    pub marked: u64,
    /// Each row's currency, in a column that has several.
    pub currencies: Vec<Option<&'static str>>,
    /// The sum so far, in a column of durations.
    pub hours: Option<f64>,
}

enum Values {
    Text(Box<Texts>),
    Boolean(BooleanBuilder),
    Whole(Int64Builder),
    Float(Float64Builder),
    Date(Date32Builder),
    Timestamp(TimestampMicrosecondBuilder),
}

impl Builder {
    /// Buffers start empty, so that a wide table of few rows stays small.
    pub fn new(format: Format, table_width: usize) -> Self {
        let values = match format {
            Format::Text { .. } => Values::Text(Box::new(Texts::new(table_width))),
            Format::Boolean => Values::Boolean(BooleanBuilder::with_capacity(0)),
            Format::Number { whole: true, .. } => Values::Whole(Int64Builder::with_capacity(0)),
            Format::Number { .. } | Format::Duration => {
                Values::Float(Float64Builder::with_capacity(0))
            }
            Format::Date { with_time: true, .. }
            | Format::SerialDate { with_time: true, .. }
            | Format::Epoch => Values::Timestamp(TimestampMicrosecondBuilder::with_capacity(0)),
            _ => Values::Date(Date32Builder::with_capacity(0)),
        };
        Self {
            format,
            values,
            closed: Chunks::default(),
            strays: Examples::default(),
            first_strays: Vec::new(),
            markers: Vec::new(),
            marked: 0,
            currencies: Vec::new(),
            hours: (format == Format::Duration).then_some(0.0),
        }
    }

    /// Takes a cell that repeats an earlier word of a text column. Gives whether it did.
    #[inline]
    pub fn push_repeat(&mut self, text: &str) -> bool {
        if let Values::Text(texts) = &mut self.values { texts.push_repeat(text) } else { false }
    }

    #[inline]
    pub fn takes_numbers(&self) -> bool {
        matches!(self.format, Format::Number { has_currencies: false, .. })
    }

    /// Takes a number or a date without its text, if that is what the column holds. Gives whether it did.
    #[inline(always)]
    pub fn push_stored(&mut self, cell: &Cell, line: u64) -> bool {
        match (cell, self.format) {
            (Cell::Number(number), _) if self.takes_numbers() => self.push_number(number, "", line),
            (Cell::Date(_), Format::Date { .. }) => self.push(cell, "", line),
            _ => return false,
        }
        true
    }

    /// Does as `push`, with the number kept in registers.
    #[inline(always)]
    pub fn push_number(&mut self, number: &Number, text: &str, line: u64) {
        match (amount(self.format, number), &mut self.values) {
            (Some(value), Values::Whole(values)) => values.append_value(value as i64),
            (Some(value), Values::Float(values)) => values.append_value(value),
            _ => self.push(&Cell::Number(*number), text, line),
        }
    }

    pub fn push(&mut self, cell: &Cell, text: &str, line: u64) {
        let format = self.format;
        if matches!(format, Format::Number { has_currencies: true, .. }) {
            self.currencies.push(if let Cell::Number(number) = cell { number.unit } else { None });
        }
        let is_written = match &mut self.values {
            Values::Text(values) => append(as_text(format, cell, text), |text| {
                let text = text.map(normalize);
                let is_word = cell.is_text() && matches!(text, Some(Cow::Borrowed(_)));
                values.push(text.as_deref(), is_word);
            }),
            Values::Boolean(values) => append(as_boolean(cell), |it| values.append_option(it)),
            Values::Whole(values) => {
                append(as_number(format, cell), |it| values.append_option(it.map(|n| n as i64)))
            }
            Values::Float(values) if format == Format::Duration => {
                let hours = as_hours(cell, text);
                self.hours = self.hours.map(|sum| sum + hours.unwrap_or(0.0));
                append(hours, |it| values.append_option(it))
            }
            Values::Float(values) => append(as_number(format, cell), |it| values.append_option(it)),
            Values::Date(values) => append(as_micros(format, cell, text), |micros| {
                values.append_option(micros.map(|it| it.div_euclid(MICROS_PER_DAY) as i32));
            }),
            Values::Timestamp(values) => {
                append(as_micros(format, cell, text), |it| values.append_option(it))
            }
        };
        if !is_written {
            self.record_blank(cell, text, line);
        }
    }

    pub fn close_chunk(&mut self) {
        match &mut self.values {
            Values::Text(texts) => texts.close_chunk(),
            Values::Boolean(values) => self.closed.push(values.finish()),
            Values::Whole(values) => self.closed.push(take_figures(values)),
            Values::Float(values) => self.closed.push(take_figures(values)),
            Values::Date(values) => self.closed.push(take_figures(values)),
            Values::Timestamp(values) => self.closed.push(take_figures(values)),
        }
    }

    pub fn drop_chunks(&mut self) {
        self.currencies.clear();
        match &mut self.values {
            Values::Text(texts) => texts.drop_chunks(),
            _ => self.closed = Chunks::default(),
        }
    }

    pub fn bytes(&self) -> u64 {
        if let Values::Text(texts) = &self.values { texts.bytes() } else { self.closed.bytes }
    }

    pub fn kind(&self) -> DataType {
        match self.values {
            Values::Text(_) => DataType::Utf8,
            Values::Boolean(_) => DataType::Boolean,
            Values::Whole(_) => DataType::Int64,
            Values::Float(_) => DataType::Float64,
            Values::Date(_) => DataType::Date32,
            Values::Timestamp(_) => DataType::Timestamp(TimeUnit::Microsecond, None),
        }
    }

    pub fn take_chunks(&mut self) -> Vec<ArrayRef> {
        match &mut self.values {
            Values::Text(texts) => std::mem::take(texts).finish(),
            _ => std::mem::take(&mut self.closed).arrays,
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
        Cell::Error => text != UNCALCULATED,
        _ => true,
    };
    is_kept.then_some(text)
}

fn as_boolean(cell: &Cell) -> Option<bool> {
    if let Cell::Boolean(value) = cell { Some(*value) } else { None }
}

fn as_number(format: Format, cell: &Cell) -> Option<f64> {
    if let Cell::Number(number) = cell { amount(format, number) } else { None }
}

#[inline]
fn amount(format: Format, number: &Number) -> Option<f64> {
    let Format::Number { decimal_comma, negative_side, .. } = format else { return None };
    let value = number.reading(decimal_comma)?.value;
    let is_negative = number.mark.is_some() && number.mark == negative_side;
    // Adding zero turns -0 into 0, which would otherwise be a group of its own.
    Some(if is_negative { -value.abs() } else { value } + 0.0)
}

fn as_hours(cell: &Cell, text: &str) -> Option<f64> {
    // The only bare number among durations is zero.
    Duration::parse(text).map(|it| it.hours).or(matches!(cell, Cell::Number(_)).then_some(0.0))
}

fn as_micros(format: Format, cell: &Cell, text: &str) -> Option<i64> {
    match (format, cell) {
        (Format::Date { month_first, period: Some(period), .. }, Cell::Text) => {
            as_micros(format, &Cell::Date(period.date(text, month_first)?), text)
        }
        (Format::Epoch, Cell::Number(number)) => {
            (number.with_point?.value as i64).checked_mul(1_000)
        }
        (Format::Date { month_first, to_utc, is_birth, .. }, Cell::Date(date)) => {
            let days = date.reading(month_first)?;
            let days = if is_birth && date.short_year { as_birth(days)? } else { days };
            let time = date.time.map_or(0, |t| if to_utc { t.micros_in_utc() } else { t.micros });
            Some(i64::from(days) * MICROS_PER_DAY + time)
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
