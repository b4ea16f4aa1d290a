//! Times have too many values for a dictionary, but their year or month is the same all day. Such a
//! part is worked out once for each day or hour that a batch spans.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray};
use datafusion::arrow::compute::take;
use datafusion::arrow::datatypes::DataType;
use datafusion::error::Result;
use datafusion::logical_expr::{Cast, Expr};

use crate::cells::MICROS_IN_DAY;

const MICROS_IN_HOUR: i64 = MICROS_IN_DAY / 24;

/// The operand of `expr`, and the length of the ticks within which its time makes no difference.
pub(super) fn tick_of(expr: &Expr) -> Option<(&Expr, i64)> {
    let call = match expr {
        Expr::Cast(Cast { expr, field }) if *field.data_type() == DataType::Date32 => {
            return tick_of(expr).or(Some((expr, MICROS_IN_DAY)));
        }
        Expr::Cast(Cast { expr, .. }) => return tick_of(expr),
        Expr::ScalarFunction(call) => call,
        _ => return None,
    };
    match (call.name(), &call.args[..]) {
        ("date_part" | "date_trunc", [unit, of]) => match unit.as_literal()?.try_as_str()?? {
            "year" | "quarter" | "month" | "week" | "day" | "dow" | "doy" => {
                Some((of, MICROS_IN_DAY))
            }
            "hour" => Some((of, MICROS_IN_HOUR)),
            _ => None,
        },
        ("to_char", [of, format]) => Some((of, format_tick(format.as_literal()?.try_as_str()??)?)),
        _ => None,
    }
}

fn format_tick(format: &str) -> Option<i64> {
    format.split('%').skip(1).try_fold(MICROS_IN_DAY, |tick, after| {
        match after.trim_start_matches(['-', '_', '0']).chars().next()? {
            letter if "YyCGgqmbBhdeaAuwjUWVFD".contains(letter) => Some(tick),
            letter if "HIklpP".contains(letter) => Some(MICROS_IN_HOUR),
            _ => None,
        }
    })
}

pub(super) fn by_ticks(
    moments: &ArrayRef,
    tick: i64,
    compute: impl Fn(ArrayRef) -> Result<ArrayRef>,
) -> Result<ArrayRef> {
    let Some((starts, places)) = asktab_operators::ticks(moments.as_primitive(), tick) else {
        return compute(moments.clone());
    };
    // A cast may fail on a tick that no row has.
    let Ok(results) = compute(Arc::new(starts)) else { return compute(moments.clone()) };
    // Each of these functions gives a blank for a blank, as `take` does.
    Ok(take(&results, &places, None)?)
}
