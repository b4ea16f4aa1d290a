//! Times as the days or hours that they fall in.

use datafusion::arrow::array::{Array, TimestampMicrosecondArray, UInt32Array};

use crate::ordinals::span;

/// The start of each tick that the times span, and the tick of each time, if there are far fewer ticks.
pub fn ticks(
    times: &TimestampMicrosecondArray,
    tick: i64,
) -> Option<(TimestampMicrosecondArray, UInt32Array)> {
    let (first, last) = span(times)?;
    let start = first.checked_sub(first.rem_euclid(tick))?;
    let count =
        Some(last.checked_sub(start)? / tick + 1).filter(|it| *it <= times.len() as i64 / 2)?;
    let starts = TimestampMicrosecondArray::from_iter_values((0..count).map(|n| start + n * tick));
    // Times mostly come in order, so a division is seldom needed.
    let (mut from, mut place) = (start, 0);
    let places = times.values().iter().map(|time| {
        if time.wrapping_sub(from) as u64 >= tick as u64 {
            // A blank's slot holds any number.
            place = ((*time).clamp(start, last) - start) / tick;
            from = start + place * tick;
        }
        place as u32
    });
    Some((starts, UInt32Array::new(Vec::from_iter(places).into(), times.nulls().cloned())))
}
