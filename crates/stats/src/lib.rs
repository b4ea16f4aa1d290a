//! The statistics of deep analysis. It takes sums and series, and knows no table, query or language.

pub mod anomalies;
pub mod cycles;
pub mod drivers;
pub mod forecast;
mod robust;
