//! Joins texts within a bound, since each level of a query could double them.

use std::fmt::Write;
use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, StringArray, StringBuilder};
use datafusion::arrow::compute::kernels::concat_elements::concat_elements_utf8;
use datafusion::arrow::datatypes::DataType::Utf8;
use datafusion::logical_expr::ScalarUDF;

use super::kernel::{Compute, Kernel};
use crate::size::check_text;

fn of_texts(name: &'static str, compute: Compute) -> Arc<ScalarUDF> {
    let takes = |given: &[_]| (!given.is_empty()).then(|| vec![Utf8; given.len()]);
    Kernel { name, takes, returns: |_| Utf8, compute }.build()
}

fn bytes(array: &ArrayRef) -> u64 {
    let offsets = array.as_string::<i32>().value_offsets();
    (offsets[array.len()] - offsets[0]) as u64
}

/// `||`, which gives a blank for a blank.
pub(super) fn operator() -> Arc<ScalarUDF> {
    of_texts("join_texts", |both, _| {
        check_text(both.iter().map(bytes).sum())?;
        Ok(Arc::new(concat_elements_utf8::<i32>(both[0].as_string(), both[1].as_string())?))
    })
}

pub(crate) fn concat() -> Arc<ScalarUDF> {
    of_texts("concat", |parts, _| {
        check_text(parts.iter().map(bytes).sum())?;
        Ok(join(std::iter::repeat_n(Some(""), parts[0].len()), parts))
    })
}

pub(crate) fn concat_ws() -> Arc<ScalarUDF> {
    of_texts("concat_ws", |arguments, _| {
        let (separators, parts) = (&arguments[0], &arguments[1..]);
        check_text(parts.iter().map(|part| bytes(part) + bytes(separators)).sum())?;
        Ok(join(separators.as_string::<i32>().iter(), parts))
    })
}

/// Blank parts are skipped, and a blank separator gives a blank.
fn join<'a>(separators: impl Iterator<Item = Option<&'a str>>, parts: &[ArrayRef]) -> ArrayRef {
    let parts: Vec<&StringArray> = parts.iter().map(AsArray::as_string).collect();
    let mut joined = StringBuilder::new();
    for (row, separator) in separators.enumerate() {
        let Some(separator) = separator else {
            joined.append_null();
            continue;
        };
        let filled = parts.iter().filter(|part| part.is_valid(row));
        for text in filled.flat_map(|part| [separator, part.value(row)]).skip(1) {
            joined.write_str(text).expect("a builder takes any text");
        }
        joined.append_value("");
    }
    Arc::new(joined.finish())
}
