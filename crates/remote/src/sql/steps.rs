//! A plan's steps as clauses.

use datafusion::common::tree_node::TreeNode;
use datafusion::common::{DFSchema, internal_datafusion_err};
use datafusion::error::Result;
use datafusion::logical_expr::{
    Distinct, DistinctOn, Expr, FetchType, Limit, LogicalPlan, SkipType, SortExpr, TableScan,
    Values,
};

use super::select::{BLANK, Key, Select};
use super::{Scope, Writer};

/// A longer expression gets a name, so that it is not written again for each use.
const LONGEST_COLUMN: usize = 2_000;

impl Writer<'_> {
    pub(super) fn step(&mut self, plan: &LogicalPlan) -> Result<Select> {
        let mut select = match plan {
            LogicalPlan::TableScan(scan) => self.scan(scan)?,
            LogicalPlan::SubqueryAlias(alias) => self.step(&alias.input)?,
            LogicalPlan::Subquery(inner) => self.step(&inner.subquery)?,
            LogicalPlan::Projection(step) => {
                let input = self.step(&step.input)?;
                self.project(input, &step.input, &step.expr)?
            }
            LogicalPlan::Filter(step) => {
                let mut select = self.unlimited(&step.input)?;
                // MySQL's HAVING knows only some expressions, so it is kept for where a derived
                // table might not see the columns around it.
                if self.outer.is_empty() || looks_out(&step.predicate) {
                    select = self.open(select);
                }
                let scope = Scope { schema: step.input.schema(), columns: &select.columns };
                match &mut select.groups {
                    Some(groups) => groups.filters.push(self.expr(&step.predicate, scope)?),
                    None => select.filters.extend(self.tests(&step.predicate, scope)?),
                }
                Select { is_bare: false, ..select }
            }
            LogicalPlan::Sort(step) => {
                let mut select = self.step(&step.input)?;
                if select.is_limited() || step.expr.iter().any(|it| looks_out(&it.expr)) {
                    select = self.open(select);
                }
                let scope = Scope { schema: step.input.schema(), columns: &select.columns };
                Select { order: self.keys(&step.expr, scope)?, fetch: step.fetch, ..select }
            }
            LogicalPlan::Limit(step) => self.limit(step)?,
            LogicalPlan::Distinct(Distinct::All(input)) => {
                let select = self.unlimited(input)?;
                self.wrap(Select { is_distinct: true, order: Vec::new(), ..select })
            }
            LogicalPlan::Distinct(Distinct::On(step)) => self.distinct_on(step)?,
            LogicalPlan::Union(step) => {
                let parts = step.inputs.iter().map(|it| self.unlimited(it));
                let parts = parts.collect::<Result<Vec<_>>>()?;
                self.united(&parts)
            }
            LogicalPlan::EmptyRelation(step) => {
                let filters = Vec::from_iter((!step.produce_one_row).then(|| "FALSE".to_owned()));
                Select {
                    filters,
                    ..self.one_row(vec![BLANK.to_owned(); step.schema.fields().len()])
                }
            }
            LogicalPlan::Values(step) => self.values(step)?,
            LogicalPlan::Join(step) => self.join(step)?,
            LogicalPlan::Aggregate(step) => self.aggregate(step)?,
            LogicalPlan::Window(step) => self.window(step)?,
            _ => return self.lacks("this kind of query"),
        };
        select.from = self.bounded(select.from)?;
        Ok(select)
    }

    pub(super) fn open_step(&mut self, plan: &LogicalPlan) -> Result<Select> {
        self.step(plan).map(|select| self.open(select))
    }

    pub(super) fn unlimited(&mut self, plan: &LogicalPlan) -> Result<Select> {
        self.step(plan).map(|it| if it.is_limited() { self.wrap(it) } else { it })
    }

    fn scan(&mut self, scan: &TableScan) -> Result<Select> {
        let source = self.sources.get(scan.table_name.table());
        let source =
            source.ok_or_else(|| internal_datafusion_err!("no table {}", scan.table_name))?;
        let (alias, mut columns) = (self.alias(), Vec::new());
        for (column, field) in source.columns.iter().zip(scan.projected_schema.fields()) {
            let stored = format!("{alias}.{}", column.name);
            let mut read = self.fill(column.reading, &[&stored]);
            if let Some(test) = column.validity {
                let valid = format!("CASE WHEN {} THEN {read} END", self.fill(test, &[&stored]));
                self.unblanked.insert(valid.clone(), std::mem::replace(&mut read, valid));
            }
            if read != stored {
                self.stored.insert(read.clone(), (stored, &column.collation));
            }
            columns.push(if self.mentioned.contains(field.name()) {
                read
            } else {
                BLANK.to_owned()
            });
        }
        Ok(Select {
            columns,
            from: format!("{} AS {alias}", source.path),
            is_bare: true,
            ..Select::default()
        })
    }

    fn project(
        &mut self,
        mut select: Select,
        input: &LogicalPlan,
        exprs: &[Expr],
    ) -> Result<Select> {
        if exprs.iter().any(looks_out) {
            select = self.open(select);
        }
        let columns =
            self.each(exprs, Scope { schema: input.schema(), columns: &select.columns })?;
        let is_bare = select.is_bare && exprs.iter().all(|it| matches!(it, Expr::Column(_)));
        let needs_names = exprs.iter().any(Expr::is_volatile)
            || columns.iter().any(|it| it.len() > LONGEST_COLUMN);
        let select = Select { columns, is_bare, ..select };
        Ok(if needs_names { self.wrap(select) } else { select })
    }

    pub(super) fn keys(&mut self, keys: &[SortExpr], scope: Scope) -> Result<Vec<Key>> {
        let key = |key: &SortExpr| {
            let sql = self.in_order(&key.expr, scope)?;
            Ok(Key { sql, is_ascending: key.asc, has_blanks_first: key.nulls_first })
        };
        keys.iter().map(key).collect()
    }

    fn limit(&mut self, step: &Limit) -> Result<Select> {
        let mut folded = step.clone();
        for bound in [&mut folded.skip, &mut folded.fetch].into_iter().flatten() {
            **bound = self.simplifier.simplify(std::mem::take(bound))?;
        }
        let (SkipType::Literal(skip), FetchType::Literal(fetch)) =
            (folded.get_skip_type()?, folded.get_fetch_type()?)
        else {
            return self.lacks("a LIMIT that is not a number");
        };
        Ok(Select { skip, fetch, is_bare: false, ..self.unlimited(&step.input)? })
    }

    fn distinct_on(&mut self, step: &DistinctOn) -> Result<Select> {
        let mut select = self.open_step(&step.input)?;
        let scope = Scope { schema: step.input.schema(), columns: &select.columns };
        let parts = self.each(&step.on_expr, scope)?;
        let order = self.keys(step.sort_expr.as_deref().unwrap_or_default(), scope)?;
        let within = if order.is_empty() { Self::any_order(&select) } else { order.clone() };
        select.columns.push(format!("row_number(){}", self.over(&parts, &within, "")));
        let mut select = self.wrap(Select { order, ..select });
        select.filters.extend(select.columns.pop().map(|place| format!("{place} = 1")));
        self.project(Select { is_bare: false, ..select }, &step.input, &step.select_expr)
    }

    fn values(&mut self, step: &Values) -> Result<Select> {
        let (schema, mut rows) = (DFSchema::empty().into(), Vec::new());
        for row in &step.values {
            let columns = self.each(row, Scope { schema: &schema, columns: &[] })?;
            rows.push(self.one_row(columns));
        }
        Ok(self.united(&rows))
    }
}

/// Whether it has a subquery that names the columns around it, which must then be no aggregates.
fn looks_out(expr: &Expr) -> bool {
    let is_correlated = |part: &Expr| {
        let subquery = match part {
            Expr::ScalarSubquery(it) => it,
            Expr::Exists(it) => &it.subquery,
            Expr::InSubquery(it) => &it.subquery,
            _ => return Ok(false),
        };
        Ok(!subquery.outer_ref_columns.is_empty())
    };
    expr.exists(is_correlated).unwrap_or(true)
}
