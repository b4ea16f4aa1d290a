//! The query language: a typed [`Query`], its text form, and the compiler to SQL.
//!
//! A query says what is wanted, and names no join, `GROUP BY` or window. [`compile`] works those out
//! from the semantic model, and applies its rules to every figure. Nothing here speaks a human
//! language: a [`Diagnostic`] or a [`Note`] is data, which the caller words.

mod ast;
mod build;
mod compile;
mod convert;
mod diagnostic;
mod functions;
mod periods;
mod renaming;
mod request;
mod text;

pub use ast::{
    Call, Comparison, Cut, End, Expr, Name, Output, Query, Select, SetOperator, SortKey, Span,
    Step, When,
};
pub use compile::{
    Compiled, Pairing, RESULT, ResultColumn, compile, compile_test, compile_with_names, explicit,
    result_columns, rows_behind, sql,
};
pub use convert::{Conversion, Fidelity, Unconverted, formula_from_sql, from_sql};
pub use diagnostic::{Cause, Diagnostic, Note};
pub use functions::{Elapsed, Function, GroupFunction, RowFunction, WindowFunction};
pub use renaming::Renaming;
pub use request::{Direction, Request, Task};
pub use text::{MAX_CHARS, MAX_DEPTH, MAX_STEPS};
