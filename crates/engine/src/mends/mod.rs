//! Replacements for the parts of DataFusion that do not give what a person expects.

mod date_trunc;
mod kernel;
mod only_value;
mod operators;
mod sum;
pub(crate) mod text;
mod total;

pub(crate) use date_trunc::date_trunc;
pub(crate) use only_value::{SEVERAL_VALUES, only_value};
pub(crate) use operators::Operators;
pub(crate) use sum::sum;
