//! Scores columns by how well they predict a yes or no, with boosted trees.
//!
//! As in OpenFE (Zhang et al., 2023), the table's own columns are learned once, and a new column is
//! judged by how much of the remaining error it explains.

mod auc;
mod factors;
mod score;
mod search;
mod study;
mod trees;
mod values;

pub use study::Study;
pub use values::Values;
