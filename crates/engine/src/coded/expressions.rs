//! Rewrites the expressions of one step of a plan for an input that holds codes.

use std::sync::Arc;

use asktab_ingest::MAX_CODED_BYTES;
use datafusion::arrow::array::{Array, ArrayRef, AsArray, RecordBatch, new_null_array};
use datafusion::arrow::compute::{concat, take};
use datafusion::arrow::datatypes::{DataType, Metadata};
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::common::{Column, DFSchema, HashMap};
use datafusion::error::Result;
use datafusion::logical_expr::execution_props::ExecutionProps;
use datafusion::logical_expr::physical_planning_context::PhysicalPlanningContext;
use datafusion::logical_expr::{Expr, ExprSchemable};
use datafusion::physical_expr::create_physical_expr;

use super::Dictionary;
use super::lookup::{call, lookup};
use super::ticks::{by_ticks, tick_of};
use crate::cells::MOMENT;

/// The columns that a step reads: as they were planned, and with the dictionary of each coded one.
pub(super) struct Input<'a> {
    pub schema: &'a DFSchema,
    pub dictionaries: &'a [Option<Dictionary>],
    pub properties: &'a ExecutionProps,
}

/// What an expression gives for each value of one coded column, and last for a blank.
pub(super) struct Tabulated {
    pub column: Column,
    pub results: ArrayRef,
    pub is_nullable: bool,
}

/// The parts that have been rewritten. Equal ones must stay equal, as in
/// `string_agg(DISTINCT x ORDER BY x)`.
pub(super) type Made = HashMap<Expr, Expr>;

impl Tabulated {
    pub fn lookup(self) -> Expr {
        lookup(Expr::Column(self.column), self.results, self.is_nullable)
    }

    /// Fractions stay out, since 0 and -0 are one group but two values.
    pub fn can_be_coded(&self) -> bool {
        let kind = self.results.data_type();
        kind.is_integer() || matches!(kind, DataType::Utf8 | DataType::Date32 | DataType::Boolean)
    }
}

impl Input<'_> {
    pub fn dictionary(&self, column: &Column) -> Option<&Dictionary> {
        self.dictionaries[self.schema.maybe_index_of_column(column)?].as_ref()
    }

    /// An expression with the same values and type as `expr`.
    pub fn values(&self, expr: Expr) -> Result<Expr> {
        self.values_beside(expr, &mut Made::new())
    }

    pub fn values_beside(&self, expr: Expr, made: &mut Made) -> Result<Expr> {
        let rewritten = expr.transform_down(|part| {
            let new = match made.get(&part) {
                Some(new) => new.clone(),
                None if let Some(new) = self.replacement(&part)? => new,
                None => return Ok(Transformed::no(part)),
            };
            made.insert(part, new.clone());
            Ok(Transformed::new(new, true, TreeNodeRecursion::Jump))
        });
        Ok(rewritten?.data)
    }

    /// What takes the place of the whole of `part`, if anything does.
    fn replacement(&self, part: &Expr) -> Result<Option<Expr>> {
        Ok(match part {
            Expr::Column(column) => Some(self.decoded(column.clone())?),
            // Codes are blank, and equal, just where their values are.
            Expr::AggregateFunction(count)
                if count.func.name() == "count"
                    && matches!(count.params.args[..], [Expr::Column(_)])
                    && count.params.filter.is_none()
                    && count.params.order_by.is_empty() =>
            {
                Some(part.clone())
            }
            _ if let Some(column) = self.sole_coded_column(part) => {
                match self.tabulate(part, column) {
                    Some(table) => Some(table.lookup()),
                    // It fails for some value, which perhaps no row brings to it.
                    None => Some(self.with_columns_decoded(part.clone())?),
                }
            }
            _ => self.per_tick(part),
        })
    }

    /// Codes with their dictionary where `expr` can be had so, and otherwise its values.
    pub fn codes(&self, expr: Expr) -> Result<(Expr, Option<Dictionary>)> {
        let bare = expr.unalias();
        if let Expr::Column(column) = &bare {
            let dictionary = self.dictionary(column).cloned();
            return Ok((bare, dictionary));
        }
        let table = match self.tabulated(&bare) {
            Some(table) if table.can_be_coded() => table,
            Some(table) => return Ok((table.lookup(), None)),
            None => return Ok((self.values(bare)?, None)),
        };
        let (dictionary, codes) = Dictionary::number(&table.results)?;
        Ok((Tabulated { results: Arc::new(codes), ..table }.lookup(), Some(dictionary)))
    }

    pub fn decoded(&self, column: Column) -> Result<Expr> {
        let values = self.dictionary(&column).map(|it| it.values().clone());
        let codes = Expr::Column(column);
        let Some(values) = values else { return Ok(codes) };
        let (kind, is_nullable) = (values.data_type().clone(), codes.nullable(self.schema)?);
        Ok(call(codes, kind, is_nullable, move |codes| Ok(take(&values, codes, None)?)))
    }

    fn with_columns_decoded(&self, expr: Expr) -> Result<Expr> {
        let decoded = expr.transform_up(|part| match part {
            Expr::Column(column) => self.decoded(column).map(Transformed::yes),
            other => Ok(Transformed::no(other)),
        });
        Ok(decoded?.data)
    }

    /// The coded column whose value alone decides `expr`, if there is one.
    pub fn sole_coded_column<'e>(&self, expr: &'e Expr) -> Option<&'e Column> {
        let mut sole = None;
        let walk = expr.apply(|part| {
            let fits = match part {
                Expr::Column(column) => {
                    *sole.get_or_insert(column) == column && self.dictionary(column).is_some()
                }
                Expr::AggregateFunction(_)
                | Expr::WindowFunction(_)
                | Expr::ScalarSubquery(_)
                | Expr::InSubquery(_)
                | Expr::Exists(_)
                | Expr::SetComparison(_)
                | Expr::OuterReferenceColumn(..) => false,
                other => !other.is_volatile_node(),
            };
            Ok(if fits { TreeNodeRecursion::Continue } else { TreeNodeRecursion::Stop })
        });
        sole.filter(|_| matches!(walk, Ok(TreeNodeRecursion::Continue)))
    }

    pub fn tabulated(&self, expr: &Expr) -> Option<Tabulated> {
        self.tabulate(expr, self.sole_coded_column(expr)?)
    }

    fn tabulate(&self, expr: &Expr, column: &Column) -> Option<Tabulated> {
        let (values, compute) =
            (self.dictionary(column)?.values(), self.function(expr, column).ok()?);
        let [filled, blank] = [values.clone(), new_null_array(values.data_type(), 1)].map(compute);
        let results = concat(&[&filled.ok()?, &blank.ok()?]).ok()?;
        let (_, field) = expr.to_field(self.schema).ok()?;
        // A long text, copied to every row, would pass the limits that text functions keep.
        let is_short = results
            .as_string_opt::<i32>()
            .is_none_or(|texts| texts.offsets().lengths().all(|length| length <= MAX_CODED_BYTES));
        (is_short && results.data_type() == field.data_type()).then(|| Tabulated {
            column: column.clone(),
            results,
            is_nullable: field.is_nullable(),
        })
    }

    fn per_tick(&self, expr: &Expr) -> Option<Expr> {
        let (operand @ Expr::Column(column), tick) = tick_of(expr)? else { return None };
        if operand.get_type(self.schema).ok()? != MOMENT || self.dictionary(column).is_some() {
            return None;
        }
        let ((_, field), compute) =
            (expr.to_field(self.schema).ok()?, self.function(expr, column).ok()?);
        let each = move |moments: &ArrayRef| by_ticks(moments, tick, &compute);
        Some(call(operand.clone(), field.data_type().clone(), field.is_nullable(), each))
    }

    /// `expr` as a function of the values of `column`, the only one that it reads.
    fn function(
        &self,
        expr: &Expr,
        column: &Column,
    ) -> Result<impl Fn(ArrayRef) -> Result<ArrayRef> + use<>> {
        let (table, field) = self.schema.qualified_field_from_column(column)?;
        let field = Arc::new(field.as_ref().clone().with_nullable(true));
        let alone =
            DFSchema::new_with_metadata(vec![(table.cloned(), field)], Metadata::default())?;
        let physical = create_physical_expr(
            expr,
            &alone,
            self.properties,
            &PhysicalPlanningContext::default(),
        )?;
        let schema = alone.inner().clone();
        Ok(move |values: ArrayRef| {
            let batch = RecordBatch::try_new(schema.clone(), vec![values])?;
            physical.evaluate(&batch)?.into_array(batch.num_rows())
        })
    }
}
