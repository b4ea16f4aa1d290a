//! Arithmetic as in a spreadsheet: `7 / 2` is 3.5, a division by zero is blank, and whole numbers
//! never wrap around.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray, Float64Array, Int64Array};
use datafusion::arrow::compute::kernels::{cmp, numeric};
use datafusion::arrow::compute::nullif;
use datafusion::arrow::datatypes::{DataType, Int64Type};
use datafusion::common::{DFSchema, ScalarValue};
use datafusion::error::Result;
use datafusion::logical_expr::planner::{ExprPlanner, PlannerResult, RawBinaryExpr};
use datafusion::logical_expr::{Expr, ExprSchemable, ScalarUDF, cast};
use datafusion::sql::sqlparser::ast::BinaryOperator as Op;

use super::kernel::{Compute, Kernel};
use crate::cells::MOMENT;

#[derive(Debug)]
pub(crate) struct Operators {
    whole: [(Op, Arc<ScalarUDF>); 4],
    fractional: [(Op, Arc<ScalarUDF>); 2],
    join_texts: Arc<ScalarUDF>,
}

impl Operators {
    pub fn new() -> Self {
        let whole = |name, compute: Compute| {
            let takes = |_: &_| Some(vec![DataType::Int64; 2]);
            Kernel { name, takes, returns: |_| DataType::Int64, compute }.build()
        };
        let fractional = |name, compute: Compute| {
            let takes = |_: &_| Some(vec![DataType::Float64; 2]);
            Kernel { name, takes, returns: |_| DataType::Float64, compute }.build()
        };
        Self {
            whole: [
                (Op::Plus, whole("add", |a, _| Ok(numeric::add(&a[0], &a[1])?))),
                (Op::Minus, whole("subtract", |a, _| Ok(numeric::sub(&a[0], &a[1])?))),
                (Op::Multiply, whole("multiply", |a, _| Ok(numeric::mul(&a[0], &a[1])?))),
                (Op::Modulo, whole("remainder", |a, _| Ok(numeric::rem(&a[0], &divisor(&a[1])?)?))),
            ],
            fractional: [
                (
                    Op::Divide,
                    fractional("divide", |a, _| Ok(numeric::div(&a[0], &divisor(&a[1])?)?)),
                ),
                (Op::Modulo, fractional("fmod", |a, _| Ok(numeric::rem(&a[0], &divisor(&a[1])?)?))),
            ],
            join_texts: super::concat::operator(),
        }
    }
}

/// Blanks the zeros.
pub(super) fn divisor(array: &ArrayRef) -> Result<ArrayRef> {
    let zeros = match array.as_primitive_opt::<Int64Type>() {
        Some(whole) => cmp::eq(whole, &Int64Array::new_scalar(0))?,
        // Arrow tells 0.0 from -0.0, so the sign is dropped first by adding zero.
        None => {
            let zero = Float64Array::new_scalar(0.0);
            cmp::eq(&numeric::add(array, &zero)?, &zero)?
        }
    };
    Ok(nullif(array, &zeros)?)
}

impl ExprPlanner for Operators {
    fn plan_binary_op(
        &self,
        raw: RawBinaryExpr,
        schema: &DFSchema,
    ) -> Result<PlannerResult<RawBinaryExpr>> {
        if matches!(raw.op, Op::And | Op::Or) {
            return Ok(PlannerResult::Original(raw));
        }
        if raw.op == Op::StringConcat {
            return Ok(PlannerResult::Planned(self.join_texts.call(vec![raw.left, raw.right])));
        }
        let (Ok(left_type), Ok(right_type)) =
            (raw.left.get_type(schema), raw.right.get_type(schema))
        else {
            return Ok(PlannerResult::Original(raw));
        };
        let both = |test: fn(&DataType) -> bool| test(&left_type) && test(&right_type);
        let choices = if both(is_whole) { &self.whole[..] } else { &[] };
        let fractional = if both(is_number_like) { &self.fractional[..] } else { &[] };
        if let Some((_, function)) = choices.iter().chain(fractional).find(|(op, _)| *op == raw.op)
        {
            return Ok(PlannerResult::Planned(function.call(vec![raw.left, raw.right])));
        }
        let RawBinaryExpr { op, left, right } = raw;
        let left_needs = needs(&op, &left_type, &right, &right_type);
        let right_needs = needs(&op, &right_type, &left, &left_type);
        let converted = |side: Expr, to| if let Some(to) = to { cast(side, to) } else { side };
        let (left, right) = (converted(left, left_needs), converted(right, right_needs));
        Ok(PlannerResult::Original(RawBinaryExpr { op, left, right }))
    }
}

fn is_whole(kind: &DataType) -> bool {
    kind.is_integer() || matches!(kind, DataType::Boolean | DataType::Null)
}

fn is_number_like(kind: &DataType) -> bool {
    is_whole(kind) || kind.is_numeric() || kind.is_string()
}

/// The type that one side must be cast to, where DataFusion's own choice would fail or lose part.
fn needs(op: &Op, own: &DataType, other: &Expr, other_type: &DataType) -> Option<DataType> {
    let is_arithmetic = matches!(op, Op::Plus | Op::Minus | Op::Multiply);
    let is_hours = matches!(
        other,
        Expr::Literal(ScalarValue::IntervalMonthDayNano(Some(span)), _) if span.nanoseconds != 0
    );
    match (own, other_type) {
        // DataFusion would meet in nanoseconds, which end in the year 2262.
        (DataType::Date32 | DataType::Utf8 | DataType::Timestamp(..), DataType::Timestamp(..))
        | (DataType::Timestamp(..), DataType::Date32 | DataType::Utf8) => {
            (*own != MOMENT).then_some(MOMENT)
        }
        (DataType::Date32, _) if is_hours => Some(MOMENT),
        (DataType::Utf8, DataType::Date32) if is_arithmetic => Some(DataType::Date32),
        (DataType::Utf8, DataType::Interval(_)) if is_arithmetic => Some(MOMENT),
        (DataType::Utf8 | DataType::Boolean, _) if is_arithmetic && is_number_like(other_type) => {
            Some(DataType::Float64)
        }
        _ => None,
    }
}
