//! `date_trunc` for any year, where DataFusion's ends in 2262. A day or more gives a date.

use std::sync::Arc;

use chrono::{Datelike, NaiveDate};
use datafusion::arrow::array::{ArrayRef, AsArray, new_empty_array};
use datafusion::arrow::datatypes::{DataType, Date32Type, TimestampMicrosecondType};
use datafusion::error::Result;
use datafusion::logical_expr::ScalarUDF;

use super::kernel::Kernel;
use crate::cells::{MICROS_IN_DAY, MOMENT};

pub(crate) fn date_trunc() -> Arc<ScalarUDF> {
    Kernel {
        name: "date_trunc",
        takes: |given| {
            let fits = |kind: &DataType| kind.is_temporal() || kind.is_string() || kind.is_null();
            fits(given.get(1)?).then(|| vec![DataType::Utf8, MOMENT])
        },
        returns: |call| {
            let unit = call.scalar_arguments.first().and_then(|unit| (*unit)?.try_as_str()?);
            if unit.and_then(micros_in).is_some() { MOMENT } else { DataType::Date32 }
        },
        compute,
    }
    .build()
}

fn micros_in(unit: &str) -> Option<i64> {
    match unit {
        "hour" => Some(3_600_000_000),
        "minute" => Some(60_000_000),
        "second" => Some(1_000_000),
        _ => None,
    }
}

/// The guard passes only a constant unit, and only one of those named here.
fn compute(arguments: &[ArrayRef], returns: &DataType) -> Result<ArrayRef> {
    let moments = arguments[1].as_primitive::<TimestampMicrosecondType>();
    if moments.is_empty() {
        return Ok(new_empty_array(returns));
    }
    let unit = arguments[0].as_string::<i32>().value(0);
    if let Some(length) = micros_in(unit) {
        let floored = |micros: i64| micros.saturating_sub(micros.rem_euclid(length));
        return Ok(Arc::new(moments.unary::<_, TimestampMicrosecondType>(floored)));
    }
    let start: fn(NaiveDate) -> Option<NaiveDate> = match unit {
        "year" => |date| date.with_ordinal(1),
        "quarter" => |date| NaiveDate::from_ymd_opt(date.year(), date.month0() / 3 * 3 + 1, 1),
        "month" => |date| date.with_day(1),
        "week" => |date| date.week(chrono::Weekday::Mon).checked_first_day(),
        _ => Some,
    };
    Ok(Arc::new(moments.unary_opt::<_, Date32Type>(|micros| {
        let date = NaiveDate::from_epoch_days(micros.div_euclid(MICROS_IN_DAY).try_into().ok()?)?;
        Some(start(date)?.to_epoch_days())
    })))
}
