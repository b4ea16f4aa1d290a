//! What a sheet's file says of its rows and cells, and calamine does not pass on.

use std::collections::{BTreeMap, HashSet};

use crate::notes::Examples;

/// A row and a column, from 0.
pub type Position = (u32, u32);

#[derive(Default)]
pub struct Details {
    /// By line.
    pub outline: BTreeMap<u32, u8>,
    pub hidden_rows: Examples,
    /// Formulas with no saved result.
    pub uncalculated: HashSet<Position>,
}
