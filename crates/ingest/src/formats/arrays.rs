//! Arrow's values as cells, for a file that is held and for one that is read in place.

use std::fmt::Write;
use std::ops::{Range, RangeInclusive};

use arrow_array::cast::AsArray;
use arrow_array::timezone::Tz;
use arrow_array::types::{Date32Type, Int64Type};
use arrow_array::{Array, ArrayRef, Float64Array, Int64Array, StringArray};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, Fields, TimeUnit};
use chrono::{DateTime, NaiveDateTime, Offset, TimeZone, Timelike};

use crate::cell::{Cell, Date, MAX_EXACT_DIGITS, MICROS_PER_DAY, Number};
use crate::row::trimmed;

/// The years 0 to 9999, in days since 1970.
const FOUR_DIGIT_YEARS: RangeInclusive<i64> = -719_528..=2_932_896;
/// For a value that no calendar has, as some writers store an infinite date. It is an unreadable cell.
const OUT_OF_RANGE: &str = "#NUM!";

/// The name and the type of each column. A struct's fields become columns such as `address.city`.
pub fn leaf_fields(fields: &Fields) -> Vec<(String, DataType)> {
    let leaves = fields.iter().flat_map(|field| match field.data_type() {
        DataType::Struct(inner) => {
            let named = |(name, kind)| (format!("{}.{name}", field.name()), kind);
            leaf_fields(inner).into_iter().map(named).collect()
        }
        kind => vec![(field.name().clone(), crate::value_type(kind).clone())],
    });
    leaves.collect()
}

/// An array for each of [`leaf_fields`].
pub fn leaves(array: &ArrayRef) -> Vec<ArrayRef> {
    match array.as_struct_opt() {
        Some(parts) => parts.flatten().1.iter().flat_map(leaves).collect(),
        None => vec![array.clone()],
    }
}

/// A column of one batch.
pub struct Cells {
    values: Values,
    pub are_numbers: bool,
}

/// Values stay as they are only where their text would be read back as just the same.
enum Values {
    Texts(StringArray),
    Numbers { values: Float64Array, is_whole: bool, stored: ArrayRef },
    Dates { micros: Int64Array, has_time: bool },
}

impl Cells {
    pub fn of(array: &ArrayRef) -> Result<Self, ArrowError> {
        let values = match array.data_type() {
            DataType::Dictionary(_, values) => return Self::of(&cast(array, values)?),
            DataType::Timestamp(unit, zone) => on_the_clock(array, *unit, zone.as_deref())?,
            _ => match numbers(array).or_else(|| dates(array)) {
                Some(values) => values,
                None => Values::Texts(shown(array)?),
            },
        };
        Ok(Self { values, are_numbers: array.data_type().is_numeric() })
    }

    /// A number or a date that needs no reading.
    #[inline(always)]
    pub fn value(&self, at: usize) -> Option<Cell> {
        match &self.values {
            Values::Texts(_) => None,
            Values::Numbers { values, is_whole, .. } => values
                .is_valid(at)
                .then(|| Cell::Number(Number::stored(values.value(at), *is_whole))),
            Values::Dates { micros, has_time } => {
                micros.is_valid(at).then(|| Cell::Date(Date::stored(micros.value(at), *has_time)))
            }
        }
    }

    /// Trimmed. A number or a date is written into `buffer`.
    #[inline]
    pub fn text<'a>(&'a self, at: usize, buffer: &'a mut String) -> &'a str {
        match &self.values {
            Values::Texts(_) => trimmed(self.sketch(at)),
            _ if self.sketch(at).is_empty() => "",
            _ => {
                buffer.clear();
                self.write_value(at, buffer).map_or(OUT_OF_RANGE, |()| buffer)
            }
        }
    }

    fn write_value(&self, at: usize, out: &mut String) -> Option<()> {
        match &self.values {
            Values::Texts(_) => None,
            Values::Numbers { values, is_whole: true, .. } => {
                write!(out, "{}", values.value(at) as i64).ok()
            }
            Values::Numbers { stored, .. } => {
                let formatter = ArrayFormatter::try_new(stored, &FormatOptions::default()).ok()?;
                formatter.value(at).write(out).ok()
            }
            Values::Dates { micros, has_time } => {
                let moment = DateTime::from_timestamp_micros(micros.value(at))?.naive_utc();
                if *has_time { write!(out, "{moment:?}") } else { write!(out, "{}", moment.date()) }
                    .ok()
            }
        }
    }

    /// A text as it is, and a digit in place of a number or a date.
    #[inline]
    pub fn sketch(&self, at: usize) -> &str {
        match &self.values {
            Values::Texts(texts) if texts.is_valid(at) => texts.value(at),
            Values::Numbers { values, .. } if values.is_valid(at) => "0",
            Values::Dates { micros, .. } if micros.is_valid(at) => "0",
            _ => "",
        }
    }

    /// Those of texts alone.
    pub fn bytes(&self, rows: &Range<usize>) -> usize {
        let Values::Texts(texts) = &self.values else { return 0 };
        (texts.value_offsets()[rows.end] - texts.value_offsets()[rows.start]) as usize
    }
}

/// A 32-bit float is left to its text, which says 0.1 where its bits say 0.10000000149.
fn numbers(array: &ArrayRef) -> Option<Values> {
    let below = |scale: i8| 10f64.powi(MAX_EXACT_DIGITS as i32 - i32::from(scale));
    let (limit, is_whole) = match array.data_type() {
        DataType::Float64 => (f64::INFINITY, false),
        DataType::Decimal128(_, scale @ 0..=15) => (below(*scale), *scale == 0),
        kind if kind.is_integer() => (below(0), true),
        _ => return None,
    };
    let values: Float64Array = cast(array, &DataType::Float64).ok()?.as_primitive().clone();
    let are_exact = values.iter().flatten().all(|value| value.abs() < limit);
    are_exact.then(|| Values::Numbers { values, is_whole, stored: array.clone() })
}

fn dates(array: &ArrayRef) -> Option<Values> {
    let days = array.as_primitive_opt::<Date32Type>()?;
    let are_usual = days.iter().flatten().all(|day| FOUR_DIGIT_YEARS.contains(&day.into()));
    let micros = || days.unary(|day| i64::from(day).wrapping_mul(MICROS_PER_DAY));
    are_usual.then(|| Values::Dates { micros: micros(), has_time: false })
}

/// As the zone's clock showed them. With their offsets, summer and winter would be taken for two zones.
fn on_the_clock(
    array: &ArrayRef,
    unit: TimeUnit,
    zone: Option<&str>,
) -> Result<Values, ArrowError> {
    let zone: Option<Tz> = zone.map(str::parse).transpose()?;
    let local = |count: i64| {
        let utc = match unit {
            TimeUnit::Second => DateTime::from_timestamp(count, 0)?,
            TimeUnit::Millisecond => DateTime::from_timestamp_millis(count)?,
            TimeUnit::Microsecond => DateTime::from_timestamp_micros(count)?,
            TimeUnit::Nanosecond => DateTime::from_timestamp_nanos(count),
        }
        .naive_utc();
        zone.map_or(Some(utc), |it| utc.checked_add_offset(it.offset_from_utc_datetime(&utc).fix()))
    };
    let in_micros = |moment: NaiveDateTime| {
        let micros = moment.and_utc().timestamp_micros();
        let is_usual = FOUR_DIGIT_YEARS.contains(&micros.div_euclid(MICROS_PER_DAY));
        (is_usual && moment.nanosecond().is_multiple_of(1_000)).then_some(micros)
    };
    let counts = cast(array, &DataType::Int64)?;
    let counts = counts.as_primitive::<Int64Type>();
    let micros: Int64Array = counts.unary_opt(|count| in_micros(local(count)?));
    if micros.null_count() == counts.null_count() {
        return Ok(Values::Dates { micros, has_time: true });
    }
    let text = |count| local(count).map_or_else(|| OUT_OF_RANGE.to_owned(), |it| format!("{it:?}"));
    Ok(Values::Texts(counts.iter().map(|it| it.map(text)).collect()))
}

/// Old writers store text as bytes. Bytes that are no text are shown in hexadecimal. Each cell is
/// judged alone, so that its text does not depend on where a batch ends.
fn shown(array: &ArrayRef) -> Result<StringArray, ArrowError> {
    let cast = cast(array, &DataType::Utf8).ok();
    let texts = cast.as_ref().map(|it| it.as_string::<i32>());
    if let Some(all) = texts.filter(|it| it.null_count() == array.logical_null_count()) {
        return Ok(all.clone());
    }
    let formatter = ArrayFormatter::try_new(array, &FormatOptions::default())?;
    let cell = |at: usize| match texts.filter(|it| it.is_valid(at)) {
        Some(texts) => texts.value(at).to_owned(),
        None => formatter.value(at).try_to_string().unwrap_or_else(|_| OUT_OF_RANGE.to_owned()),
    };
    Ok(StringArray::from_iter_values((0..array.len()).map(cell)))
}
