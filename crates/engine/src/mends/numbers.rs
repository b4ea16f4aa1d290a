//! Rounding by the digits that a person sees, and functions that are blank where they have no value.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray, Float64Array, Int64Array};
use datafusion::arrow::compute::kernels::numeric;
use datafusion::arrow::compute::{binary, cast};
use datafusion::arrow::datatypes::DataType::{Float64, Int64};
use datafusion::arrow::datatypes::{DataType, Float64Type, Int64Type};
use datafusion::arrow::error::ArrowError;
use datafusion::error::Result;
use datafusion::logical_expr::ScalarUDF;

use super::kernel::{Compute, Kernel};
use super::operators::divisor;

pub(crate) fn numbers() -> Vec<Arc<ScalarUDF>> {
    vec![
        rounding("round", |a, _| to_digits(a, f64::round, |whole, unit| whole + unit / 2)),
        rounding("trunc", |a, _| to_digits(a, f64::trunc, |whole, _| whole)),
        quotient(),
        partial::<1>("sqrt", |a, _| finite(a, |x, _| x.sqrt())),
        partial::<1>("exp", |a, _| finite(a, |x, _| x.exp())),
        partial::<1>("ln", |a, _| finite(a, |x, _| x.ln())),
        partial::<1>("log10", |a, _| finite(a, |x, _| x.log10())),
        partial::<1>("log2", |a, _| finite(a, |x, _| x.log2())),
        partial::<1>("asin", |a, _| finite(a, |x, _| x.asin())),
        partial::<1>("acos", |a, _| finite(a, |x, _| x.acos())),
        partial::<2>("log", |a, _| finite(a, |base, x| x.log10() / base.log10())),
        partial::<2>("power", |a, _| finite(a, f64::powf)),
    ]
}

fn are_numbers(given: &[DataType]) -> bool {
    given.iter().all(|kind| kind.is_numeric() || kind.is_null())
}

fn partial<const ARGUMENTS: usize>(name: &'static str, compute: Compute) -> Arc<ScalarUDF> {
    let takes = |given: &_| are_numbers(given).then(|| vec![Float64; ARGUMENTS]);
    Kernel { name, takes, returns: |_| Float64, compute }.build()
}

/// A NaN would count as a value, sort above every number and spoil any total that it enters.
fn finite(arguments: &[ArrayRef], function: fn(f64, f64) -> f64) -> Result<ArrayRef> {
    let column = |index: usize| arguments[index].as_primitive::<Float64Type>();
    let values: Float64Array = binary(column(0), column(arguments.len() - 1), function)?;
    if values.values().iter().all(|value| value.is_finite()) {
        return Ok(Arc::new(values));
    }
    Ok(Arc::new(values.unary_opt::<_, Float64Type>(|value| value.is_finite().then_some(value))))
}

fn rounding(name: &'static str, compute: Compute) -> Arc<ScalarUDF> {
    let takes = |given: &[DataType]| {
        let value = if given.first()?.is_integer() { Int64 } else { Float64 };
        are_numbers(given).then(|| [value, Int64].into_iter().take(given.len()).collect())
    };
    let returns = |call: &datafusion::logical_expr::ReturnFieldArgs| {
        if call.arg_fields[0].data_type().is_integer() { Int64 } else { Float64 }
    };
    Kernel { name, takes, returns, compute }.build()
}

/// `cut` drops a fraction. `bias` moves a whole number before its last digits are zeroed.
fn to_digits(
    arguments: &[ArrayRef],
    cut: fn(f64) -> f64,
    bias: fn(i128, i128) -> i128,
) -> Result<ArrayRef> {
    let mut given = arguments.get(1).map(|digits| digits.as_primitive::<Int64Type>().iter());
    let mut digits = move || given.as_mut().map_or(Some(0), |all| all.next().flatten());
    if let Some(wholes) = arguments[0].as_primitive_opt::<Int64Type>() {
        let rounded = wholes.iter().map(|whole| {
            let Some((whole, digits)) = whole.zip(digits()) else { return Ok(None) };
            let unit = 10_i128.pow(digits.clamp(-20, 0).unsigned_abs() as u32);
            let rounded = bias(i128::from(whole).abs(), unit) / unit * unit;
            let signed = i64::try_from(rounded * i128::from(whole.signum()));
            signed.map(Some).map_err(|_| ArrowError::ArithmeticOverflow(format!("round({whole})")))
        });
        return Ok(Arc::new(rounded.collect::<Result<Int64Array, _>>()?));
    }
    let rounded = arguments[0].as_primitive::<Float64Type>().iter().map(|value| {
        let (value, digits) = value.zip(digits())?;
        let scale = 10_f64.powi(digits.clamp(-300, 300).abs() as i32);
        let scaled = if digits < 0 { value / scale } else { value * scale };
        if scaled.abs() >= 1e16 {
            return Some(value);
        }
        let whole = cut(as_written(scaled)) + 0.0;
        Some(if digits < 0 { whole * scale } else { whole / scale })
    });
    Ok(Arc::new(rounded.collect::<Float64Array>()))
}

/// 1.005 is stored a hair below itself, and would round down. This lifts it by that hair, as long
/// as the hair is far smaller than a digit.
fn as_written(value: f64) -> f64 {
    if value.abs() < 1e12 { value * (1.0 + 2.0 * f64::EPSILON) } else { value }
}

/// `div(a, b)`: division that drops the fraction.
fn quotient() -> Arc<ScalarUDF> {
    let takes = |given: &[DataType]| {
        let kind = if given.iter().all(DataType::is_integer) { Int64 } else { Float64 };
        are_numbers(given).then(|| vec![kind; 2])
    };
    let compute: Compute = |arguments, _| {
        let exact = numeric::div(&arguments[0], &divisor(&arguments[1])?)?;
        let Some(fractions) = exact.as_primitive_opt::<Float64Type>() else { return Ok(exact) };
        if fractions.iter().flatten().any(|value| value.abs() >= i64::MAX as f64) {
            return Err(ArrowError::ArithmeticOverflow("div()".to_owned()).into());
        }
        Ok(cast(&fractions.unary::<_, Float64Type>(as_written), &Int64)?)
    };
    Kernel { name: "div", takes, returns: |_| Int64, compute }.build()
}
