//! DataFusion's rules for a physical plan, without those that do harm or only take time.

use std::sync::Arc;

use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_optimizer::optimizer::PhysicalOptimizer;
use datafusion::physical_optimizer::projection_pushdown::ProjectionPushdown;

/// No table here takes a filter or a sort, and the others are for options that are off.
const IDLE: [&str; 5] =
    ["FilterPushdown", "PushdownSort", "WindowTopN", "HashJoinBuffering", "TopKRepartition"];

pub(crate) fn step_rules() -> Vec<Arc<dyn PhysicalOptimizerRule + Send + Sync>> {
    let mut rules = PhysicalOptimizer::new().rules;
    rules.retain(|rule| !IDLE.iter().any(|it| rule.name().starts_with(it)));
    // Projections are pushed down twice. The first pass may fold one into a filter, and the second
    // can then take the places of that filter's own columns for those of its input.
    let mut has_pushed = false;
    rules.retain(|rule| {
        rule.name() != ProjectionPushdown::new().name() || !std::mem::replace(&mut has_pushed, true)
    });
    rules
}
