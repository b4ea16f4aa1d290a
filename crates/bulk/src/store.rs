//! Runs a plan on all cores, within a fixed memory, with the temporary folder for the rest.

use std::sync::Arc;
use std::time::Duration;

use asktab_engine::{Done, Job, STACK_BYTES, Sink, Store, explain, optimised};
use asktab_protocol::{Failure, FailureKind};
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::memory_pool::FairSpillPool;
use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use datafusion::execution::{SessionState, SessionStateBuilder};
use datafusion::logical_expr::{Expr, LogicalPlan};
use datafusion::physical_plan::execute_stream;
use futures::TryStreamExt;

/// For sorts, joins and groups.
const WORKING_BYTES: usize = 512 << 20;
const STOP_CHECK: Duration = Duration::from_millis(50);

pub(crate) struct Local;

#[derive(Clone, Copy, PartialEq)]
enum Joins {
    /// Fast, but one side must fit in memory.
    Hashed,
    Sorted,
}

impl Store for Local {
    fn run(&self, job: Job, sink: &mut Sink) -> Result<Done, Failure> {
        let mut has_rows = false;
        let hashed = attempt(&job, Joins::Hashed, &mut |batch| {
            has_rows = true;
            sink(batch)
        });
        let has_join = || has(&job.plan, |step| matches!(step, LogicalPlan::Join(_)));
        let outcome = match hashed {
            Err(error) if is_for_memory(&error) && !has_rows && has_join() => {
                attempt(&job, Joins::Sorted, sink)
            }
            outcome => outcome,
        };
        outcome.map_err(|error| match is_for_memory(&error) {
            true => Failure::new(
                FailureKind::TooLarge,
                format!(
                    "The query needs more than the {} MiB of memory that it may use. Filter or group the rows first.",
                    WORKING_BYTES >> 20
                ),
            ),
            false => explain(error),
        })
    }
}

fn is_for_memory(error: &DataFusionError) -> bool {
    matches!(error.find_root(), DataFusionError::ResourcesExhausted(_))
}

fn has(plan: &LogicalPlan, is_wanted: impl Fn(&LogicalPlan) -> bool) -> bool {
    let walk = plan.apply_with_subqueries(|step| {
        Ok(if is_wanted(step) { TreeNodeRecursion::Stop } else { TreeNodeRecursion::Continue })
    });
    matches!(walk, Ok(TreeNodeRecursion::Stop))
}

/// `row_number() OVER ()` means the file's order, which only one core keeps.
fn needs_order(step: &LogicalPlan) -> bool {
    let LogicalPlan::Window(window) = step else { return false };
    window.window_expr.iter().any(|it| match it.clone().unalias() {
        Expr::WindowFunction(call) => {
            call.params.order_by.is_empty()
                && ["row_number", "lag", "lead", "ntile"].contains(&call.fun.name())
        }
        _ => false,
    })
}

fn state_for(job: &Job, joins: Joins) -> Result<SessionState> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let cores = if has(&job.plan, needs_order) { 1 } else { cores };
    let mut config = job.state.config().clone().with_target_partitions(cores);
    config.options_mut().optimizer.prefer_hash_join = joins == Joins::Hashed;
    let pool = Arc::new(FairSpillPool::new(WORKING_BYTES));
    let environment = RuntimeEnvBuilder::new().with_memory_pool(pool).build_arc()?;
    let builder = SessionStateBuilder::new_from_existing(job.state.clone());
    Ok(builder.with_config(config).with_runtime_env(environment).build())
}

fn attempt(job: &Job, joins: Joins, sink: &mut Sink) -> Result<Done> {
    let passed = |failure: Failure| DataFusionError::External(failure.into());
    let state = state_for(job, joins)?;
    let plan = optimised(job.plan.clone(), &state)?;
    // Its threads end with it, and so does all of a stopped query's work.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(STACK_BYTES)
        .enable_time()
        .build()?;
    runtime.block_on(async {
        let physical = state.query_planner().create_physical_plan(&plan, &state).await?;
        let schema = physical.schema();
        let mut stream = execute_stream(physical, state.task_ctx())?;
        loop {
            job.stop.check().map_err(passed)?;
            match tokio::time::timeout(STOP_CHECK, stream.try_next()).await.ok().transpose()? {
                Some(Some(batch)) => sink(batch).map_err(passed)?,
                Some(None) => return Ok(Done { schema, sql: None }),
                None => {}
            }
        }
    })
}
