//! The values that codes stand for.

use std::sync::Arc;

use datafusion::arrow::array::{
    Array, ArrayRef, AsArray, Date32Array, DictionaryArray, UInt32Array,
};
use datafusion::arrow::compute::take;
use datafusion::arrow::datatypes::{Date32Type, UInt32Type};
use datafusion::arrow::row::{RowConverter, SortField};
use datafusion::common::HashMap;
use datafusion::error::Result;

/// A short table is not given a dictionary of more days than this.
const FEW_DAYS: usize = 4_096;
const MOST_DAYS: usize = 60_000;

/// Its values differ from each other, and none is blank: a blank has a null code. Some may stand in
/// no row.
#[derive(Debug, Clone)]
pub(crate) struct Dictionary(ArrayRef);

impl Dictionary {
    pub fn of(column: &ArrayRef) -> Option<Self> {
        Some(Self(column.as_dictionary_opt::<UInt32Type>()?.values().clone()))
    }

    /// The different ones among `values`, and the code of each of `values`.
    pub(super) fn number(values: &ArrayRef) -> Result<(Self, UInt32Array)> {
        let converter = RowConverter::new(vec![SortField::new(values.data_type().clone())])?;
        let rows = converter.convert_columns(std::slice::from_ref(values))?;
        let (mut codes, mut firsts) = (HashMap::with_capacity(values.len()), Vec::new());
        let code = |at: usize| {
            values.is_valid(at).then(|| {
                *codes.entry(rows.row(at)).or_insert_with(|| {
                    firsts.push(at as u32);
                    firsts.len() as u32 - 1
                })
            })
        };
        let numbered = (0..values.len()).map(code).collect();
        Ok((Self(take(values, &UInt32Array::from(firsts), None)?), numbered))
    }

    pub(super) fn values(&self) -> &ArrayRef {
        &self.0
    }

    pub(super) fn is_text(&self) -> bool {
        self.0.data_type().is_string()
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn attach(&self, codes: &ArrayRef) -> Result<ArrayRef> {
        let codes: &UInt32Array = codes.as_primitive();
        Ok(Arc::new(DictionaryArray::try_new(codes.clone(), self.0.clone())?))
    }
}

/// The codes of a coded column, and any other as it is.
pub(crate) fn codes(column: &ArrayRef) -> ArrayRef {
    let coded = column.as_dictionary_opt::<UInt32Type>();
    coded.map_or_else(|| column.clone(), |coded| Arc::new(coded.keys().clone()))
}

/// A column of dates as days since its first, where they lie close enough together.
pub(crate) fn coded_dates(chunks: &[&ArrayRef]) -> Option<Vec<ArrayRef>> {
    let chunks: Vec<&Date32Array> =
        chunks.iter().map(|chunk| chunk.as_primitive_opt::<Date32Type>()).collect::<Option<_>>()?;
    let first = chunks.iter().filter_map(|chunk| datafusion::arrow::compute::min(chunk)).min()?;
    let last = chunks.iter().filter_map(|chunk| datafusion::arrow::compute::max(chunk)).max()?;
    let rows: usize = chunks.iter().map(|chunk| chunk.len()).sum();
    if last.abs_diff(first) as usize >= rows.clamp(FEW_DAYS, MOST_DAYS) {
        return None;
    }
    let days = Dictionary(Arc::new(Date32Array::from_iter_values(first..=last)));
    let coded = |chunk: &Date32Array| {
        // A blank's slot holds any number.
        let codes: UInt32Array = chunk.unary(|day| (day.clamp(first, last) - first) as u32);
        days.attach(&(Arc::new(codes) as ArrayRef)).ok()
    };
    chunks.into_iter().map(coded).collect()
}
