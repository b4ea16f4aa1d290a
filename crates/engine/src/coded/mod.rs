//! Runs a query on codes.
//!
//! Text whose values repeat, and dates, are held as codes into a dictionary. A query is planned
//! and optimised as if they were not, so DataFusion's rules of types and comparison never meet a
//! dictionary. Only then is the plan rewritten: whatever depends on one such column alone is worked
//! out once for each of its values, and rows are grouped and joined by their codes.

mod dictionary;
mod expressions;
mod filters;
mod keys;
mod lookup;
mod plan;
mod scan;
mod ticks;

pub(crate) use dictionary::{Dictionary, coded_dates, codes};
pub(crate) use keys::Translations;
pub(crate) use plan::CodedPlan;
