//! Groups by several coded columns as by one number, whose digits are their codes.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, UInt16Array, UInt32Array};
use datafusion::arrow::datatypes::{DataType, UInt16Type, UInt32Type};
use datafusion::logical_expr::Expr;

use super::Dictionary;
use super::lookup::call;

/// The place of one column's code in the number. Its highest value stands for a blank.
#[derive(Clone, Copy)]
pub(super) struct Digit {
    worth: u32,
    blank: u32,
}

/// A digit for each key, where there are several, all have codes, and the number can hold them.
pub(super) fn digits(keys: &[Option<Dictionary>]) -> Option<Vec<Digit>> {
    let mut next: u32 = 1;
    let digit = |key: &Option<Dictionary>| {
        let digit = Digit { worth: next, blank: key.as_ref()?.len() as u32 };
        next = next.checked_mul(digit.blank + 1)?;
        Some(digit)
    };
    keys.iter().map(digit).collect::<Option<Vec<_>>>().filter(|digits| digits.len() > 1)
}

impl Digit {
    pub fn write(self, codes: Expr) -> Expr {
        call(codes, DataType::UInt32, false, move |codes| {
            let codes = codes.as_primitive::<UInt16Type>();
            let worths: UInt32Array = match codes.nulls() {
                None => codes.unary(|code| u32::from(code) * self.worth),
                Some(_) => UInt32Array::from_iter_values(
                    codes.iter().map(|code| code.map_or(self.blank, u32::from) * self.worth),
                ),
            };
            Ok(Arc::new(worths) as ArrayRef)
        })
    }

    pub fn read(self, number: Expr) -> Expr {
        call(number, DataType::UInt16, true, move |numbers| {
            let numbers = numbers.as_primitive::<UInt32Type>().values().iter();
            let digits = numbers.map(|number| number / self.worth % (self.blank + 1));
            let codes = digits.map(|digit| (digit != self.blank).then_some(digit as u16));
            Ok(Arc::new(codes.collect::<UInt16Array>()) as ArrayRef)
        })
    }
}
