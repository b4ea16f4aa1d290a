//! Running totals of whole and of fractional numbers.

use std::fmt::Debug;

use datafusion::arrow::datatypes::{ArrowPrimitiveType, Float64Type, Int64Type};
use datafusion::arrow::error::ArrowError;

type Native<T> = <<T as Total>::Arrow as ArrowPrimitiveType>::Native;

pub(super) trait Total: Debug + Default + Send + Sync + 'static {
    type Arrow: ArrowPrimitiveType;

    /// `sign` is 1, or -1 to take a value out of a moving window.
    fn add(&mut self, value: Native<Self>, sign: i64);

    fn merge(&mut self, other: Self);

    /// Two totals are kept, in registers, so that no addition waits for the one before.
    #[inline(always)]
    fn add_all(&mut self, values: &[Native<Self>]) {
        let (pairs, rest) = values.as_chunks::<2>();
        let (mut even, mut odd) = (std::mem::take(self), Self::default());
        for [first, second] in pairs {
            even.add(*first, 1);
            odd.add(*second, 1);
        }
        rest.iter().for_each(|it| even.add(*it, 1));
        even.merge(odd);
        *self = even;
    }

    /// `None` where nothing was added.
    fn value(&self) -> Result<Option<Native<Self>>, ArrowError>;

    fn identity(value: Native<Self>) -> u64;

    fn from_identity(identity: u64) -> Native<Self>;
}

#[derive(Debug, Default)]
pub(super) struct Whole {
    sum: i128,
    count: i64,
}

impl Total for Whole {
    type Arrow = Int64Type;

    #[inline(always)]
    fn add(&mut self, value: i64, sign: i64) {
        self.sum += if sign < 0 { -i128::from(value) } else { i128::from(value) };
        self.count += sign;
    }

    #[inline(always)]
    fn merge(&mut self, other: Self) {
        (self.sum, self.count) = (self.sum + other.sum, self.count + other.count);
    }

    fn value(&self) -> Result<Option<i64>, ArrowError> {
        let overflow = |_| ArrowError::ArithmeticOverflow(format!("the sum is {}", self.sum));
        (self.count > 0).then(|| self.sum.try_into().map_err(overflow)).transpose()
    }

    fn identity(value: i64) -> u64 {
        value as u64
    }

    fn from_identity(identity: u64) -> i64 {
        identity as i64
    }
}

/// A compensated sum: `lost` gathers what each addition rounds away.
#[derive(Debug, Default)]
pub(super) struct Fractional {
    sum: f64,
    lost: f64,
    magnitude: f64,
    count: i64,
}

impl Total for Fractional {
    type Arrow = Float64Type;

    #[inline(always)]
    fn add(&mut self, value: f64, sign: i64) {
        let value = value * sign as f64;
        let sum = self.sum + value;
        let taken = sum - self.sum;
        self.lost += (self.sum - (sum - taken)) + (value - taken);
        self.sum = sum;
        self.magnitude += value.abs();
        self.count += sign;
    }

    #[inline(always)]
    fn merge(&mut self, other: Self) {
        let (magnitude, count) = (self.magnitude + other.magnitude, self.count + other.count);
        self.add(other.sum, 1);
        (self.lost, self.magnitude, self.count) = (self.lost + other.lost, magnitude, count);
    }

    fn value(&self) -> Result<Option<f64>, ArrowError> {
        let sum = self.sum + self.lost;
        // Decimal fractions are stored inexactly, and together they can be off by this much. Where
        // a short decimal lies that close, it is the sum of what the file said.
        let doubt = 2.0 * f64::EPSILON * self.magnitude;
        let scale = [1e8, 1e6, 1e4, 1e2].into_iter().find(|scale| doubt * scale < 0.1);
        let short = scale.map(|scale| (sum * scale).round() / scale + 0.0);
        Ok((self.count > 0)
            .then(|| short.filter(|short| (short - sum).abs() <= doubt).unwrap_or(sum)))
    }

    fn identity(value: f64) -> u64 {
        (value + 0.0).to_bits()
    }

    fn from_identity(identity: u64) -> f64 {
        f64::from_bits(identity)
    }
}
