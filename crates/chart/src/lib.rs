//! From the shape of a result to a chart spec, and from that to an ECharts option.

mod choose;
mod column;
mod option;

pub use choose::{choose, kinds_that_fit};
pub use option::{Drawing, draw};
