//! Rewrites a plan, step by step, to pass codes on for as long as it can.

use std::sync::Arc;

use asktab_operators::batch_of;
use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::datatypes::{DataType, Field, Metadata, Schema, SchemaRef};
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{Column, DFSchema, DFSchemaRef, JoinType, internal_err};
use datafusion::datasource::provider_as_source;
use datafusion::error::Result;
use datafusion::logical_expr::execution_props::ExecutionProps;
use datafusion::logical_expr::{
    Aggregate, Expr, Filter, Join, Limit, LogicalPlan, Projection, Sort, SortExpr, SubqueryAlias,
    TableScan, TableScanBuilder, Window,
};

use super::Dictionary;
use super::expressions::{Input, Made};
use super::scan::Scan;
use crate::tables::Tables;

/// A plan with the same columns as the one that it was made from, some of them as codes.
pub(crate) struct CodedPlan {
    pub plan: LogicalPlan,
    dictionaries: Vec<Option<Dictionary>>,
    /// The columns as they were planned.
    planned: DFSchemaRef,
}

impl CodedPlan {
    pub fn new(plan: LogicalPlan, tables: &Tables, properties: &ExecutionProps) -> Result<Self> {
        Rewriter { tables, properties }.step(plan)
    }

    /// The schema of the plan's rows, once their codes have their dictionaries.
    pub fn attached_schema(&self, schema: &Schema) -> SchemaRef {
        let columns = schema.fields().iter().zip(self.planned.fields()).zip(&self.dictionaries);
        let fields = columns.map(|((field, planned), dictionary)| {
            let values = Box::new(planned.data_type().clone());
            let coded =
                dictionary.as_ref().map(|_| DataType::Dictionary(DataType::UInt32.into(), values));
            Field::new(field.name(), coded.unwrap_or_else(|| field.data_type().clone()), true)
        });
        Arc::new(Schema::new(fields.collect::<Vec<_>>()))
    }

    pub fn attach(&self, batch: &RecordBatch, schema: SchemaRef) -> Result<RecordBatch> {
        let columns = batch.columns().iter().zip(&self.dictionaries).map(|(column, dictionary)| {
            dictionary.as_ref().map_or_else(|| Ok(column.clone()), |it| it.attach(column))
        });
        batch_of(&schema, columns.collect::<Result<_>>()?, batch.num_rows())
    }
}

/// Gives each expression the name of its column in `columns`.
fn named(exprs: impl IntoIterator<Item = Expr>, columns: &[Column]) -> Vec<Expr> {
    let name = |(expr, column): (Expr, &Column)| match expr {
        Expr::Column(own) if own == *column => Expr::Column(own),
        other => other.unalias().alias_qualified(column.relation.clone(), &column.name),
    };
    exprs.into_iter().zip(columns).map(name).collect()
}

type Rewritten = Result<(LogicalPlan, Vec<Option<Dictionary>>)>;

struct Rewriter<'a> {
    tables: &'a Tables,
    properties: &'a ExecutionProps,
}

impl Rewriter<'_> {
    fn input<'a>(&'a self, coded: &'a CodedPlan) -> Input<'a> {
        Input {
            schema: &coded.planned,
            dictionaries: &coded.dictionaries,
            properties: self.properties,
        }
    }

    fn below(&self, plan: Arc<LogicalPlan>) -> Result<CodedPlan> {
        self.step(Arc::unwrap_or_clone(plan))
    }

    fn step(&self, plan: LogicalPlan) -> Result<CodedPlan> {
        let planned = plan.schema().clone();
        let plan = plan.map_subqueries(|query| self.decoded(query).map(Transformed::yes))?.data;
        let (plan, dictionaries) = match plan {
            LogicalPlan::TableScan(scan) => self.scan(scan, None),
            LogicalPlan::Projection(step) => self.projection(step),
            LogicalPlan::Aggregate(step)
                if !matches!(step.group_expr[..], [Expr::GroupingSet(_)]) =>
            {
                self.aggregate(step)
            }
            LogicalPlan::Join(step) => self.join(step),
            LogicalPlan::Filter(step) => self.filter(step),
            LogicalPlan::Window(step) => self.window(step),
            LogicalPlan::Sort(step) => self.passing(step.input, |input, below| {
                let key = |key: SortExpr| Ok(SortExpr { expr: input.sort_key(key.expr)?, ..key });
                let expr = step.expr.into_iter().map(key).collect::<Result<_>>()?;
                Ok(LogicalPlan::Sort(Sort { expr, input: below, fetch: step.fetch }))
            }),
            LogicalPlan::Limit(Limit { skip, fetch, input }) => {
                self.passing(input, |_, input| Ok(LogicalPlan::Limit(Limit { skip, fetch, input })))
            }
            LogicalPlan::SubqueryAlias(step) => self.passing(step.input, |_, below| {
                SubqueryAlias::try_new(below, step.alias).map(LogicalPlan::SubqueryAlias)
            }),
            other => other
                .map_children(|child| self.decoded(child).map(Transformed::yes))
                .map(|plan| (plan.data, vec![None; planned.fields().len()])),
        }?;
        if plan.schema().fields().len() != planned.fields().len() {
            return internal_err!("a step changed its columns when it was given codes");
        }
        Ok(CodedPlan { plan, dictionaries, planned })
    }

    /// For a step that knows nothing of codes: its input with just the columns that it was planned for.
    fn decoded(&self, plan: LogicalPlan) -> Result<LogicalPlan> {
        let coded = self.step(plan)?;
        if coded.dictionaries.iter().all(Option::is_none) {
            return Ok(coded.plan);
        }
        let (input, columns) = (self.input(&coded), coded.planned.columns());
        let values = columns.iter().map(|column| input.decoded(column.clone()));
        let exprs = named(values.collect::<Result<Vec<_>>>()?, &columns);
        Projection::try_new(exprs, Arc::new(coded.plan)).map(LogicalPlan::Projection)
    }

    /// For a step whose columns are those of its input.
    fn passing(
        &self,
        input: Arc<LogicalPlan>,
        step: impl FnOnce(&Input, Arc<LogicalPlan>) -> Result<LogicalPlan>,
    ) -> Rewritten {
        let CodedPlan { plan, dictionaries, planned } = self.below(input)?;
        let input =
            Input { schema: &planned, dictionaries: &dictionaries, properties: self.properties };
        Ok((step(&input, Arc::new(plan))?, dictionaries))
    }

    fn filter(&self, step: Filter) -> Rewritten {
        let planned = step.input.schema().clone();
        let (plan, dictionaries) = match Arc::unwrap_or_clone(step.input) {
            LogicalPlan::TableScan(scan) => self.scan(scan, Some(&step.predicate))?,
            other => self.step(other).map(|it| (it.plan, it.dictionaries))?,
        };
        let below = CodedPlan { plan, dictionaries, planned };
        let step =
            Filter::try_new(self.input(&below).filter(step.predicate)?, Arc::new(below.plan))?;
        Ok((LogicalPlan::Filter(step), below.dictionaries))
    }

    fn window(&self, step: Window) -> Rewritten {
        let (columns, mut made) = (step.schema.columns(), Made::new());
        let (plan, mut dictionaries) = self.passing(step.input, |input, below| {
            let calls = step.window_expr.into_iter().map(|it| input.window(it, &mut made));
            let calls =
                named(calls.collect::<Result<Vec<_>>>()?, &columns[input.dictionaries.len()..]);
            Window::try_new(calls, below).map(LogicalPlan::Window)
        })?;
        dictionaries.resize(columns.len(), None);
        Ok((plan, dictionaries))
    }

    /// It leaves out the batches that have no row for `filter`.
    fn scan(&self, scan: TableScan, filter: Option<&Expr>) -> Rewritten {
        let name = scan.table_name.table();
        let Some((table, described)) = (self.tables.get(name))
            .zip(self.tables.catalog().table(name))
            .filter(|_| scan.filters.is_empty() && scan.skip.is_none())
        else {
            return internal_err!("a scan of {} does more than read it", scan.table_name);
        };
        let places = scan.projection.unwrap_or_else(|| (0..table.schema.fields().len()).collect());
        let dictionaries: Vec<_> =
            places.iter().map(|at| Dictionary::of(table.batches.first()?.column(*at))).collect();
        let fields =
            scan.projected_schema.fields().iter().zip(&dictionaries).map(|(field, coded)| {
                let kind = coded.as_ref().map_or(field.data_type(), |_| &DataType::UInt32);
                Field::new(field.name(), kind.clone(), true)
            });
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        let (planned, properties) = (&scan.projected_schema, self.properties);
        let input = Input { schema: planned, dictionaries: &dictionaries, properties };
        let mut batches = Vec::from_iter(table.batches.iter().enumerate());
        for (column, range) in filter.into_iter().flat_map(|it| input.bounds(it)) {
            let spans = self.tables.spans(name, places[planned.index_of_column(&column)?]);
            let meets = |(low, high)| low <= *range.end() && *range.start() <= high;
            batches.retain(|(at, _)| spans[*at].is_some_and(meets));
        }
        let distinct = places.iter().map(|at| described.columns.get(*at)?.stats.distinct).collect();
        let batches = batches.into_iter().map(|it| it.1.clone()).collect();
        let source = provider_as_source(Arc::new(Scan { schema, places, batches, distinct }));
        let scan = TableScanBuilder::new(scan.table_name, source).with_fetch(scan.fetch).build()?;
        Ok((LogicalPlan::TableScan(scan), dictionaries))
    }

    fn projection(&self, step: Projection) -> Rewritten {
        let below = self.below(step.input)?;
        let input = self.input(&below);
        let (exprs, dictionaries): (Vec<_>, _) =
            step.expr.into_iter().map(|expr| input.codes(expr)).collect::<Result<_>>()?;
        let step = Projection::try_new(named(exprs, &step.schema.columns()), Arc::new(below.plan))?;
        Ok((LogicalPlan::Projection(step), dictionaries))
    }

    fn aggregate(&self, step: Aggregate) -> Rewritten {
        let (below, columns) = (self.below(step.input)?, step.schema.columns());
        let input = self.input(&below);
        let (keys, mut dictionaries): (Vec<_>, Vec<_>) =
            step.group_expr.into_iter().map(|expr| input.codes(expr)).collect::<Result<_>>()?;
        let figure_columns = &columns[keys.len()..];
        let figures = step.aggr_expr.into_iter().map(|expr| input.values(expr));
        let figures = named(figures.collect::<Result<Vec<_>>>()?, figure_columns);
        let step = Aggregate::try_new(Arc::new(below.plan), named(keys, &columns), figures)?;
        let plan = LogicalPlan::Aggregate(step);
        dictionaries.resize(columns.len(), None);
        Ok((plan, dictionaries))
    }

    fn join(&self, step: Join) -> Rewritten {
        let (left, right) = (self.below(step.left)?, self.below(step.right)?);
        let on = step.on.into_iter().map(|(a, b)| {
            self.input(&left).join_keys(a, &self.input(&right), b, &self.tables.translations)
        });
        let on = on.collect::<Result<_>>()?;
        let both = [&left.dictionaries[..], &right.dictionaries].concat();
        let filter = step.filter.map(|filter| {
            let columns = left.planned.iter().chain(right.planned.iter());
            let columns = columns.map(|(table, field)| (table.cloned(), field.clone()));
            let schema = DFSchema::new_with_metadata(columns.collect(), Metadata::default())?;
            Input { schema: &schema, dictionaries: &both, properties: self.properties }
                .values(filter)
        });
        let filter = filter.transpose()?;
        let mut dictionaries = match step.join_type {
            JoinType::Inner | JoinType::Left | JoinType::Right | JoinType::Full => both,
            JoinType::LeftSemi | JoinType::LeftAnti | JoinType::LeftMark => left.dictionaries,
            JoinType::RightSemi | JoinType::RightAnti | JoinType::RightMark => right.dictionaries,
        };
        // A mark is one more column.
        dictionaries.resize(step.schema.fields().len(), None);
        let Join { join_type, join_constraint, null_equality, null_aware, .. } = step;
        let (left, right) = (Arc::new(left.plan), Arc::new(right.plan));
        let join = Join::try_new(
            left,
            right,
            on,
            filter,
            join_type,
            join_constraint,
            null_equality,
            null_aware,
        )?;
        Ok((
            LogicalPlan::Join(join.with_null_aware_value_keys(step.null_aware_value_keys)),
            dictionaries,
        ))
    }
}
