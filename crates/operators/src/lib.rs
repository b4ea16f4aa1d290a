//! Faster steps for a physical plan, where its keys are codes, dates or numbers.
//!
//! DataFusion hashes and compares keys of any type. These index an array by them instead. Each takes
//! the place of one of DataFusion's steps and gives the same rows, and any other step stays as it is.

mod group;
mod join;
mod numbering;
mod operator;
mod ordinals;
mod rank;
mod sort;
mod ticks;

use std::sync::Arc;

use datafusion::error::Result;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::execution_plan::replace_children_if_necessary;

pub use crate::operator::{batch_of, used_bytes};
pub use crate::ordinals::{has_ordinals, ordinals, span};
pub use crate::ticks::ticks;

/// It comes after the last of the optimiser's rules, which cannot see into these steps.
pub fn specialise(plan: Arc<dyn ExecutionPlan>) -> Result<Arc<dyn ExecutionPlan>> {
    let children = plan.children().into_iter().map(|it| specialise(it.clone()));
    let plan = replace_children_if_necessary(plan.clone(), children.collect::<Result<_>>()?)?;
    let start = (plan.downcast_ref().and_then(group::start))
        .or_else(|| plan.downcast_ref().and_then(sort::start))
        .or_else(|| plan.downcast_ref().and_then(rank::start))
        .or_else(|| join::start(&plan));
    Ok(match start {
        Some(start) => Arc::new(operator::Operator { replaced: plan, start }),
        None => plan,
    })
}
