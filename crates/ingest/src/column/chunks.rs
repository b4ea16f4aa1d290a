//! The finished arrays of one column.

use std::sync::Arc;

use arrow_array::builder::{ArrayBuilder, PrimitiveBuilder};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, PrimitiveArray};

#[derive(Default)]
pub struct Chunks {
    pub arrays: Vec<ArrayRef>,
    pub bytes: u64,
}

impl Chunks {
    pub fn push(&mut self, mut array: impl Array + 'static) {
        array.shrink_to_fit();
        self.bytes += array.get_array_memory_size() as u64;
        self.arrays.push(Arc::new(array));
    }
}

/// The values so far. Room for as many again is left.
pub fn take_figures<T: ArrowPrimitiveType>(values: &mut PrimitiveBuilder<T>) -> PrimitiveArray<T> {
    let next = PrimitiveBuilder::with_capacity(values.len());
    std::mem::replace(values, next).finish()
}
