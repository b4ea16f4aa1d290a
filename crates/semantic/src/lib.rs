//! What the rows, columns and links of the loaded tables mean.
//!
//! A [`SemanticModel`] is built once for a catalog. It starts from [`Findings`], which the caller
//! infers from names and values, follows them through formula columns, and lets the profile
//! override them. It knows nothing of questions or queries.

mod build;
pub mod formula;
mod links;
mod lists;
mod model;
mod months;
mod operators;
mod period;

pub use build::{ColumnFindings, Findings};
pub use links::{Cardinality, Hop, NoRoute, path};
pub use model::{
    Additivity, ColumnModel, Exclusion, MeasureModel, Role, SemanticModel, Several, TableModel,
};
pub use months::{MonthNames, months_column};
pub use operators::{Aggregate, Comparator, Operator};
pub use period::{Grain, Period};
