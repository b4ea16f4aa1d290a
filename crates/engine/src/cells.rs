//! Arrow's values as the protocol's cells.

use asktab_ingest::value_type;
use asktab_protocol::{ColumnType, Value};
use chrono::{DateTime, NaiveDate};
use datafusion::arrow::array::{Array, ArrayRef, AsArray};
use datafusion::arrow::compute::{CastOptions, cast_with_options, take};
use datafusion::arrow::datatypes::{
    DataType, Date32Type, DurationMicrosecondType, Float64Type, Int64Type, TimeUnit,
    TimestampMicrosecondType,
};
use datafusion::arrow::error::ArrowError;

pub const MOMENT: DataType = DataType::Timestamp(TimeUnit::Microsecond, None);
pub(crate) const MICROS_IN_DAY: i64 = 86_400_000_000;

pub(crate) fn column_type(kind: &DataType) -> ColumnType {
    match value_type(kind) {
        DataType::Boolean => ColumnType::Boolean,
        DataType::Date32 | DataType::Date64 => ColumnType::Date,
        DataType::Timestamp(..) => ColumnType::Datetime,
        DataType::Duration(_) => ColumnType::Number,
        kind if kind.is_numeric() => ColumnType::Number,
        _ => ColumnType::Text,
    }
}

pub(crate) fn date(days: i32) -> Value {
    NaiveDate::from_epoch_days(days).map_or(Value::Null, |date| Value::Text(date.to_string()))
}

pub(crate) fn moment(micros: i64) -> Value {
    let time = DateTime::from_timestamp_micros(micros);
    time.map_or(Value::Null, |time| Value::Text(time.format("%Y-%m-%dT%H:%M:%S%.f").to_string()))
}

/// JSON has no infinity, and neither has an answer.
fn number(value: f64) -> Value {
    if value.is_finite() { Value::Float(value) } else { Value::Null }
}

/// The values of a column that may be held as codes.
pub(crate) fn decoded(array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    let coded = array.as_any_dictionary_opt();
    coded.map_or_else(|| Ok(array.clone()), |coded| take(coded.values(), coded.keys(), None))
}

pub(crate) fn values(array: &ArrayRef) -> Result<Vec<Value>, ArrowError> {
    fn each<T>(cells: impl IntoIterator<Item = Option<T>>, cell: fn(T) -> Value) -> Vec<Value> {
        cells.into_iter().map(|value| value.map_or(Value::Null, cell)).collect()
    }
    let strict = CastOptions { safe: false, ..CastOptions::default() };
    let cast = |kind: DataType| cast_with_options(array, &kind, &strict);
    Ok(match array.data_type() {
        DataType::Dictionary(..) => values(&decoded(array)?)?,
        DataType::Null => vec![Value::Null; array.len()],
        DataType::Boolean => each(array.as_boolean(), Value::Bool),
        DataType::Date32 | DataType::Date64 => {
            each(cast(DataType::Date32)?.as_primitive::<Date32Type>(), date)
        }
        DataType::Timestamp(..) => {
            each(cast(MOMENT)?.as_primitive::<TimestampMicrosecondType>(), moment)
        }
        // The time between two moments is in days, as between two dates.
        DataType::Duration(_) => each(
            cast(DataType::Duration(TimeUnit::Microsecond))?
                .as_primitive::<DurationMicrosecondType>(),
            |micros| number(micros as f64 / MICROS_IN_DAY as f64),
        ),
        kind if kind.is_integer() => {
            each(cast(DataType::Int64)?.as_primitive::<Int64Type>(), Value::Int)
        }
        kind if kind.is_numeric() => {
            each(cast(DataType::Float64)?.as_primitive::<Float64Type>(), number)
        }
        _ => each(cast(DataType::Utf8)?.as_string::<i32>(), Value::from),
    })
}
