//! Where values of two types meet, DataFusion picks a conversion. These passes over the plan
//! correct the picks that lose part of a value, fail on the year 9999, or mean nothing.

use std::iter::once;

use datafusion::arrow::datatypes::{DataType, TimeUnit};
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{DFSchema, plan_err};
use datafusion::error::Result;
use datafusion::functions::datetime::to_char;
use datafusion::logical_expr::expr_rewriter::NamePreserver;
use datafusion::logical_expr::utils::merge_schema;
use datafusion::logical_expr::{
    Cast, Expr, ExprSchemable, LogicalPlan, Operator, TryCast, Union, cast, lit,
};

use crate::cells::MOMENT;
use crate::failure::OURS;

pub(crate) const DATE_AND_NUMBER: &str = "A date and a number do not go together";

/// Runs before DataFusion adds its casts, while a written cast can still be told from an added one.
pub(crate) fn mend_operands(plan: LogicalPlan) -> Result<LogicalPlan> {
    rewrite(plan, |expr, schema| match expr {
        Expr::BinaryExpr(pair) if compares(pair.op) => {
            unify(vec![&mut pair.left, &mut pair.right], schema)
        }
        Expr::Between(range) => {
            unify(vec![&mut range.expr, &mut range.low, &mut range.high], schema)
        }
        Expr::InList(set) => unify(once(&mut *set.expr).chain(&mut set.list).collect(), schema),
        Expr::Case(case) => {
            let results = case.when_then_expr.iter_mut().map(|(_, result)| result);
            unquote_numbers(results.chain(&mut case.else_expr).map(|r| &mut **r).collect(), schema)
        }
        Expr::ScalarFunction(call) if call.name() == "now" => {
            *expr = cast(std::mem::take(expr), MOMENT);
            Ok(true)
        }
        // Of a duration, DataFusion gives all the hours and not those past the last whole day.
        Expr::ScalarFunction(call) if call.name() == "date_part" => {
            let [unit, of] = &call.args[..] else { return Ok(false) };
            let cycle = match (as_text(unit), of.get_type(schema)?) {
                (Some("hour"), DataType::Duration(_)) => 24,
                (Some("minute" | "second"), DataType::Duration(_)) => 60,
                _ => return Ok(false),
            };
            *expr = std::mem::take(expr) % lit(cycle);
            Ok(true)
        }
        _ => Ok(false),
    })
}

fn as_text(expr: &Expr) -> Option<&str> {
    expr.as_literal()?.try_as_str()?
}

fn types_of(sides: &[&mut Expr], schema: &DFSchema) -> Result<Vec<DataType>> {
    sides.iter().map(|side| side.get_type(schema)).collect()
}

fn unify(mut sides: Vec<&mut Expr>, schema: &DFSchema) -> Result<bool> {
    let kinds = types_of(&sides, schema)?;
    let Some(common) = common_type(&sides, &kinds) else { return Ok(false) };
    for (side, _) in sides.iter_mut().zip(kinds).filter(|(_, kind)| *kind != common) {
        **side = cast(std::mem::take(*side), common.clone());
    }
    Ok(true)
}

/// One `ELSE '0'` would turn every result into text, where 7 is greater than 10.
fn unquote_numbers(results: Vec<&mut Expr>, schema: &DFSchema) -> Result<bool> {
    let mut texts = results.iter().filter_map(|result| as_text(result)).peekable();
    let quoted = texts.peek().is_some() && texts.all(|text| text.parse::<f64>().is_ok());
    if !quoted || !types_of(&results, schema)?.iter().any(DataType::is_numeric) {
        return Ok(false);
    }
    for result in results {
        let Some(text) = as_text(result) else { continue };
        *result = text.parse::<i64>().map_or_else(|_| cast(lit(text), DataType::Float64), lit);
    }
    Ok(true)
}

fn compares(op: Operator) -> bool {
    use Operator::{Eq, Gt, GtEq, IsDistinctFrom, IsNotDistinctFrom, Lt, LtEq, NotEq};
    matches!(op, Eq | NotEq | Lt | LtEq | Gt | GtEq | IsDistinctFrom | IsNotDistinctFrom)
}

fn common_type(sides: &[&mut Expr], kinds: &[DataType]) -> Option<DataType> {
    let has_text = |mark| sides.iter().filter_map(|side| as_text(side)).any(|t| t.contains(mark));
    // `1 < x < 5` compares a truth with 5, which nobody means, so it stays an error.
    let is_chained = sides.iter().any(|side| matches!(side, Expr::BinaryExpr(p) if compares(p.op)));
    let has_whole = kinds.iter().any(DataType::is_integer);
    if kinds.contains(&DataType::Date32) && has_text(':') {
        Some(MOMENT)
    } else if has_whole && has_text('.') {
        Some(DataType::Float64)
    } else if has_whole && kinds.contains(&DataType::Boolean) && !is_chained {
        Some(DataType::Int64)
    } else {
        None
    }
}

/// Runs once every conversion is a cast.
pub(crate) fn mend_casts(plan: LogicalPlan) -> Result<LogicalPlan> {
    rewrite(plan, |expr, schema| {
        let (Expr::Cast(Cast { expr: inner, field })
        | Expr::TryCast(TryCast { expr: inner, field })) = expr
        else {
            return Ok(false);
        };
        let (from, to) = (inner.get_type(schema)?, field.data_type());
        let is_date = |kind: &DataType| matches!(kind, DataType::Date32 | DataType::Timestamp(..));
        match (&from, to) {
            // Arrow would count days from 1970, so `day > 2024` would hold for every date.
            (a, b) | (b, a) if is_date(a) && b.is_numeric() => {
                return plan_err!(
                    "{OURS}{DATE_AND_NUMBER}. Write a date as '2024-01-31', or take a part of \
                     one, as year(…) does."
                );
            }
            // Nanoseconds end in the year 2262.
            (_, DataType::Timestamp(TimeUnit::Nanosecond, _)) => {
                *field = field.as_ref().clone().with_data_type(MOMENT).into();
            }
            // Arrow writes a `T` before the time, and every database a space.
            (DataType::Timestamp(..), to) if to.is_string() => {
                let text = to_char().call(vec![*inner.clone(), lit("%Y-%m-%d %H:%M:%S%.f")]);
                **inner = text;
            }
            _ => return Ok(false),
        }
        Ok(true)
    })
}

/// Applies `mend` to every expression, innermost first, and keeps the names of all columns.
pub(super) fn rewrite(
    plan: LogicalPlan,
    mend: fn(&mut Expr, &DFSchema) -> Result<bool>,
) -> Result<LogicalPlan> {
    let mut changed = false;
    let rewritten = plan.transform_up_with_subqueries(|step| {
        let schema = merge_schema(&step.inputs());
        let names = NamePreserver::new(&step);
        let step = step.map_expressions(|whole| {
            let name = names.save(&whole);
            let mended = whole.transform_up(|mut part| {
                mend(&mut part, &schema).map(|mended| Transformed::new_transformed(part, mended))
            })?;
            Ok(mended.update_data(|whole| name.restore(whole)))
        })?;
        changed |= step.transformed;
        Ok(match step.data {
            step if !changed => Transformed::no(step),
            LogicalPlan::Union(union) => {
                Transformed::yes(LogicalPlan::Union(Union::try_new_with_loose_types(union.inputs)?))
            }
            step => Transformed::yes(step.recompute_schema()?),
        })
    });
    Ok(rewritten?.data)
}
