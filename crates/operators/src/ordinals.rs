//! Values of a fixed width as whole numbers that are equal, and ordered, just as they are.

use datafusion::arrow::array::{Array, AsArray};
use datafusion::arrow::buffer::ScalarBuffer;
use datafusion::arrow::datatypes::{
    ArrowPrimitiveType, DataType, Date32Type, Float64Type, Int32Type, Int64Type, TimeUnit,
    TimestampMicrosecondType, UInt32Type, UInt64Type,
};

pub fn has_ordinals(kind: &DataType) -> bool {
    use DataType::{Boolean, Date32, Float64, Int32, Int64, Timestamp, UInt32, UInt64};
    matches!(kind, Boolean | Date32 | Float64 | Int32 | Int64 | UInt32 | UInt64)
        || matches!(kind, Timestamp(TimeUnit::Microsecond, _))
}

/// A blank's slot holds any number.
///
/// # Panics
/// Where the type has no ordinals.
pub fn ordinals(array: &dyn Array) -> ScalarBuffer<i64> {
    fn each<T: ArrowPrimitiveType>(
        array: &dyn Array,
        ordinal: impl Fn(T::Native) -> i64,
    ) -> ScalarBuffer<i64> {
        Vec::from_iter(array.as_primitive::<T>().values().iter().map(|it| ordinal(*it))).into()
    }
    match array.data_type() {
        DataType::Boolean => array.as_boolean().values().iter().map(i64::from).collect(),
        DataType::Date32 => each::<Date32Type>(array, i64::from),
        DataType::Float64 => each::<Float64Type>(array, of_fraction),
        DataType::Int32 => each::<Int32Type>(array, i64::from),
        DataType::UInt32 => each::<UInt32Type>(array, i64::from),
        DataType::UInt64 => each::<UInt64Type>(array, |it| it as i64 ^ i64::MIN),
        DataType::Int64 => array.as_primitive::<Int64Type>().values().clone(),
        _ => array.as_primitive::<TimestampMicrosecondType>().values().clone(),
    }
}

/// The order of `f64::total_cmp`, with -0 as 0.
fn of_fraction(value: f64) -> i64 {
    let bits = (value + 0.0).to_bits() as i64;
    bits ^ (bits >> 63 & i64::MAX)
}

/// The least and the greatest ordinal, unless every value is blank.
pub fn span(array: &dyn Array) -> Option<(i64, i64)> {
    let widen = |(low, high): (i64, i64), it: i64| (low.min(it), high.max(it));
    let (all, none) = (ordinals(array), (i64::MAX, i64::MIN));
    let (low, high) = match array.nulls() {
        None if all.is_sorted() => (*all.first()?, *all.last()?),
        Some(nulls) => nulls.valid_indices().map(|at| all[at]).fold(none, widen),
        None => all.iter().copied().fold(none, widen),
    };
    (low <= high).then_some((low, high))
}
