//! Adds one timestamp column where a Date column stands beside a Time column.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Date32Type;
use arrow_array::{ArrayRef, RecordBatch, TimestampMicrosecondArray};
use arrow_cast::cast;
use arrow_schema::{DataType, Field, TimeUnit};

use crate::cell::{MICROS_PER_DAY, Time};
use crate::column::hint;
use crate::notes::quote;
use crate::{ReadTable, value_type};

/// The file's own columns stay as they are. Nothing is added unless every time can be read.
pub fn join(table: &mut ReadTable) -> Option<()> {
    let fields = table.schema.fields();
    let at = fields.windows(2).position(|pair| {
        (pair[0].data_type(), value_type(pair[1].data_type()))
            == (&DataType::Date32, &DataType::Utf8)
            && hint::names_a_time(pair[1].name())
    })?;
    let (date, time) = (fields[at].name(), fields[at + 1].name());
    let name = format!("{date} {time}");
    if fields.iter().any(|field| field.name().to_lowercase() == name.to_lowercase()) {
        return None;
    }
    let joined = table.batches.iter().map(|batch| timestamps(batch, at));
    let joined = joined.collect::<Option<Vec<_>>>()?;

    let note = format!("{} was added, made of {} and {}.", quote(&name), quote(date), quote(time));
    let added = Field::new(name, DataType::Timestamp(TimeUnit::Microsecond, None), true);
    super::added::append(table, added, joined);
    let unreadable = table.columns[at].unreadable;
    table.columns.last_mut()?.unreadable = unreadable;
    table.notes.push(note);
    Some(())
}

fn timestamps(batch: &RecordBatch, at: usize) -> Option<ArrayRef> {
    let days = batch.column(at).as_primitive::<Date32Type>();
    let times = cast(batch.column(at + 1), &DataType::Utf8).ok()?;
    let times = times.as_string::<i32>();
    let micros = days.iter().zip(times).map(|(day, time)| {
        let (Some(day), Some(time)) = (day, time) else { return Some(None) };
        let time = Time::parse(time).filter(|time| time.offset_minutes.is_none())?;
        Some(Some(i64::from(day) * MICROS_PER_DAY + time.micros))
    });
    Some(Arc::new(micros.collect::<Option<TimestampMicrosecondArray>>()?))
}
