//! DataFusion pushes projections down twice. The first pass may fold one into a filter, and the
//! second can then take the places of that filter's own columns for those of its input.

use std::sync::Arc;

use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_optimizer::optimizer::PhysicalOptimizer;
use datafusion::physical_optimizer::projection_pushdown::ProjectionPushdown;

/// DataFusion's rules for a physical plan, without that second pass.
pub(crate) fn step_rules() -> Vec<Arc<dyn PhysicalOptimizerRule + Send + Sync>> {
    let mut rules = PhysicalOptimizer::new().rules;
    let mut has_pushed = false;
    rules.retain(|rule| {
        rule.name() != ProjectionPushdown::new().name() || !std::mem::replace(&mut has_pushed, true)
    });
    rules
}
