//! Sample data from fixed seeds. It uses only exact float arithmetic, so every platform writes the
//! same bytes.

mod chain;
mod energy;
mod market;
mod retail;

pub use energy::energy_files;
pub use market::market_files;
pub use retail::{Edition, retail_csv};

/// A file's name and its text.
pub type File = (&'static str, String);

/// Roughly normal, with a standard deviation of 1.
fn noise(random: &mut oorandom::Rand32) -> f64 {
    (0..12).map(|_| f64::from(random.rand_float())).sum::<f64>() - 6.0
}
