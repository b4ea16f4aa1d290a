//! From the shape of a result, or from a person's design, to a chart spec, and from that to an
//! ECharts option.

mod choose;
mod column;
mod design;
mod draw;
mod thin;

pub use choose::{choose, kinds_that_fit};
pub use design::{
    Aggregate, Bucket, Design, Filter, Look, Rows, Shelf, Sort, Test, Unfit, round_step,
};
pub use draw::{Caption, Drawing, Frame, Pivot, draw, keys, pivot, pivot_rows, runs_over_time};
pub use thin::thinning;
