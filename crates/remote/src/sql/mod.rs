//! Writes a plan as one SELECT in a server's dialect, so that it gives what the engine would.
//!
//! DataFusion's unparser writes the operators. It would keep each server's own meaning of the rest,
//! where `7 / 2` is 3, `'a' = 'A '` holds or blanks sort first, so the rest is written here. What
//! cannot be given the engine's meaning is refused by name.

mod aggregates;
mod calendar;
mod casts;
mod date_text;
mod dialect;
mod expressions;
mod functions;
mod joins;
mod operators;
mod select;
mod source;
mod steps;
mod templates;
mod windows;

use std::collections::{HashMap, HashSet};

use asktab_protocol::{Failure, FailureKind};
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::common::{DFSchema, DFSchemaRef};
use datafusion::error::{DataFusionError, Result};
use datafusion::execution::SessionState;
use datafusion::logical_expr::simplify::SimplifyContext;
use datafusion::logical_expr::{Expr, LogicalPlan};
use datafusion::optimizer::simplify_expressions::ExprSimplifier;

pub(crate) use self::aggregates::SEVERAL_VALUES;
pub(crate) use self::source::{Source, SourceColumn};
use crate::drivers::Product;

/// Templates repeat their arguments, and a CTE is written wherever it is used.
const MOST_BYTES: usize = 900_000;

/// What an expression may name: the planned columns, and the SQL of each.
#[derive(Clone, Copy)]
struct Scope<'a> {
    schema: &'a DFSchemaRef,
    columns: &'a [String],
}

struct Writer<'a> {
    product: &'a Product,
    sources: &'a HashMap<String, Source>,
    simplifier: ExprSimplifier,
    /// The names of all columns that the plan mentions.
    mentioned: HashSet<String>,
    /// The scopes around a subquery, the innermost last.
    outer: Vec<(DFSchemaRef, Vec<String>)>,
    /// By the SQL that reads a stored column: the column itself, and its collation.
    stored: HashMap<String, (String, &'a str)>,
    /// By the SQL that reads a column and blanks some of its values: the SQL that keeps them.
    unblanked: HashMap<String, String>,
    aliases: usize,
}

pub(crate) fn write(
    plan: &LogicalPlan,
    product: &Product,
    sources: &HashMap<String, Source>,
    state: &SessionState,
) -> Result<String, Failure> {
    let context = SimplifyContext::builder()
        .with_schema(DFSchema::empty().into())
        .with_config_options(state.config_options().clone())
        .with_query_execution_start_time(state.execution_props().query_execution_start_time);
    let write = || {
        let (simplifier, mentioned) = (ExprSimplifier::new(context.build()), mentioned(plan)?);
        let (outer, stored, unblanked, aliases) = Default::default();
        Writer { product, sources, simplifier, mentioned, outer, stored, unblanked, aliases }
            .statement(plan)
    };
    write().map_err(asktab_engine::explain)
}

fn mentioned(plan: &LogicalPlan) -> Result<HashSet<String>> {
    let mut names = HashSet::new();
    let mut note = |part: &Expr| {
        if let Expr::Column(column) | Expr::OuterReferenceColumn(_, column) = part {
            names.insert(column.name.clone());
        }
        Ok(TreeNodeRecursion::Continue)
    };
    plan.apply_with_subqueries(|step| step.apply_expressions(|it| it.apply(&mut note)))?;
    Ok(names)
}

impl Writer<'_> {
    fn statement(&mut self, plan: &LogicalPlan) -> Result<String> {
        let mut select = self.step(plan)?;
        for (column, field) in select.columns.iter_mut().zip(plan.schema().fields()) {
            *column = self.output(column, field.data_type())?;
        }
        self.bounded(self.render(&select, true))
    }

    fn alias(&mut self) -> String {
        self.aliases += 1;
        format!("t{}", self.aliases)
    }

    fn bounded(&self, sql: String) -> Result<String> {
        if sql.len() > MOST_BYTES { self.lacks("a query this long") } else { Ok(sql) }
    }

    fn lacks<T>(&self, what: impl std::fmt::Display) -> Result<T> {
        let text = format!(
            "Asktab cannot have {} run {what}. Write it another way, or keep the rows as a table and ask about that.",
            self.product.name
        );
        Err(DataFusionError::External(Failure::new(FailureKind::Plan, text).into()))
    }
}
