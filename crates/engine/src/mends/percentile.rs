//! `percentile_cont` at full precision, where DataFusion's keeps six digits of the interpolation.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray, ListArray};
use datafusion::arrow::datatypes::{DataType, Field, FieldRef, Float64Type};
use datafusion::common::{ScalarValue, plan_err};
use datafusion::error::Result;
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::utils::AggregateOrderSensitivity;
use datafusion::logical_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, Signature, Volatility,
};
use datafusion::physical_expr::expressions::Literal;

use crate::failure::OURS;

pub(crate) fn percentile_cont() -> Arc<AggregateUDF> {
    let signature = Signature::user_defined(Volatility::Immutable);
    Arc::new(AggregateUDF::new_from_impl(Percentile(signature)))
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Percentile(Signature);

impl AggregateUDFImpl for Percentile {
    fn name(&self) -> &str {
        "percentile_cont"
    }

    fn signature(&self) -> &Signature {
        &self.0
    }

    fn coerce_types(&self, given: &[DataType]) -> Result<Vec<DataType>> {
        match given {
            [value, share] if value.is_numeric() && share.is_numeric() => {
                Ok(vec![DataType::Float64; 2])
            }
            _ => plan_err!("percentile_cont() does not take the types {given:?}"),
        }
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Float64)
    }

    fn supports_within_group_clause(&self) -> bool {
        true
    }

    // The guard turns a descending order into the opposite share, so nothing needs sorting.
    fn order_sensitivity(&self) -> AggregateOrderSensitivity {
        AggregateOrderSensitivity::Insensitive
    }

    fn state_fields(&self, call: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        let values = DataType::new_list(DataType::Float64, true);
        Ok(vec![Arc::new(Field::new(format!("{}[values]", call.name), values, true))])
    }

    fn accumulator(&self, call: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        let Some(&ScalarValue::Float64(Some(share @ 0.0..=1.0))) =
            call.exprs[1].downcast_ref::<Literal>().map(Literal::value)
        else {
            return plan_err!("{OURS}percentile_cont() takes a constant share from 0 to 1.");
        };
        Ok(Box::new(Gathered { values: Vec::new(), share, distinct: call.is_distinct }))
    }
}

#[derive(Debug)]
struct Gathered {
    values: Vec<f64>,
    share: f64,
    distinct: bool,
}

impl Accumulator for Gathered {
    fn update_batch(&mut self, arguments: &[ArrayRef]) -> Result<()> {
        self.values.extend(arguments[0].as_primitive::<Float64Type>().iter().flatten());
        Ok(())
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        states[0].as_list::<i32>().iter().flatten().try_for_each(|part| self.update_batch(&[part]))
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        let values = Some(self.values.iter().copied().map(Some));
        let list = ListArray::from_iter_primitive::<Float64Type, _, _>([values]);
        Ok(vec![ScalarValue::List(Arc::new(list))])
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        if self.distinct {
            self.values.sort_unstable_by(f64::total_cmp);
            self.values.dedup();
        }
        let Some(last) = self.values.len().checked_sub(1) else {
            return Ok(ScalarValue::Float64(None));
        };
        let place = self.share * last as f64;
        let (_, &mut low, above) =
            self.values.select_nth_unstable_by(place as usize, f64::total_cmp);
        let high = above.iter().copied().reduce(f64::min).unwrap_or(low);
        Ok((low + (high - low) * place.fract()).into())
    }

    fn size(&self) -> usize {
        size_of_val(self) + self.values.capacity() * size_of::<f64>()
    }
}
