//! Arrow's values as the text of cells, for a file that is held and for one that is read in place.

use arrow_array::cast::AsArray;
use arrow_array::timezone::Tz;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef, StringArray};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, Fields, TimeUnit};
use chrono::{DateTime, Offset, TimeZone};

use crate::row::Row;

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

pub struct Texts {
    cells: StringArray,
    are_numbers: bool,
}

impl Texts {
    pub fn of(array: &ArrayRef) -> Result<Self, ArrowError> {
        let cells = match array.data_type() {
            DataType::Dictionary(_, values) => return Self::of(&cast(array, values)?),
            DataType::Timestamp(unit, zone) => on_the_clock(array, *unit, zone.as_deref())?,
            _ => shown(array)?,
        };
        Ok(Self { cells, are_numbers: array.data_type().is_numeric() })
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn push_cell(&self, at: usize, row: &mut Row) {
        let text = if self.cells.is_null(at) { "" } else { self.cells.value(at) };
        row.push_typed(text, self.are_numbers);
    }
}

/// As the zone's clock showed them. With their offsets, summer and winter would be taken for two zones.
fn on_the_clock(
    array: &ArrayRef,
    unit: TimeUnit,
    zone: Option<&str>,
) -> Result<StringArray, ArrowError> {
    let zone: Tz = zone.unwrap_or("+00:00").parse()?;
    let text = |count: i64| {
        let utc = match unit {
            TimeUnit::Second => DateTime::from_timestamp(count, 0)?,
            TimeUnit::Millisecond => DateTime::from_timestamp_millis(count)?,
            TimeUnit::Microsecond => DateTime::from_timestamp_micros(count)?,
            TimeUnit::Nanosecond => DateTime::from_timestamp_nanos(count),
        }
        .naive_utc();
        Some(format!("{:?}", utc.checked_add_offset(zone.offset_from_utc_datetime(&utc).fix())?))
    };
    let counts = cast(array, &DataType::Int64)?;
    let cell = |count| text(count).unwrap_or_else(|| OUT_OF_RANGE.to_owned());
    Ok(counts.as_primitive::<Int64Type>().iter().map(|it| it.map(cell)).collect())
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
