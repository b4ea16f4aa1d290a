//! `only_value(x)`: the one value that `x` has in a group, and an error where it has several.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, BooleanArray};
use datafusion::arrow::compute::filter;
use datafusion::arrow::compute::kernels::cmp::distinct;
use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::common::{ScalarValue, exec_err};
use datafusion::error::Result;
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, Signature, Volatility,
};

use crate::failure::OURS;

pub(crate) const SEVERAL_VALUES: &str = "has several values in one group";

pub(crate) fn only_value() -> Arc<AggregateUDF> {
    Arc::new(AggregateUDF::new_from_impl(OnlyValue(Signature::any(1, Volatility::Immutable))))
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct OnlyValue(Signature);

impl AggregateUDFImpl for OnlyValue {
    fn name(&self) -> &str {
        "only_value"
    }

    fn signature(&self) -> &Signature {
        &self.0
    }

    fn return_type(&self, given: &[DataType]) -> Result<DataType> {
        Ok(given[0].clone())
    }

    fn state_fields(&self, call: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        Ok(vec![
            Arc::new(Field::new(format!("{}[value]", call.name), call.return_type().clone(), true)),
            Arc::new(Field::new(format!("{}[seen]", call.name), DataType::Boolean, true)),
        ])
    }

    fn accumulator(&self, call: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        let column = call.expr_fields[0].clone();
        Ok(Box::new(Seen { value: column.data_type().try_into()?, seen: false, column }))
    }
}

#[derive(Debug)]
struct Seen {
    column: FieldRef,
    value: ScalarValue,
    seen: bool,
}

impl Accumulator for Seen {
    fn update_batch(&mut self, arguments: &[ArrayRef]) -> Result<()> {
        let values = &arguments[0];
        if values.is_empty() {
            return Ok(());
        }
        if !std::mem::replace(&mut self.seen, true) {
            self.value = ScalarValue::try_from_array(values, 0)?;
        }
        if distinct(values, &self.value.to_scalar()?)?.true_count() > 0 {
            return exec_err!(
                "{OURS}The column \"{}\" {SEVERAL_VALUES}. Add it to GROUP BY, or aggregate it.",
                self.column.name()
            );
        }
        Ok(())
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        let seen: &BooleanArray = states[1].as_boolean();
        self.update_batch(&[filter(&states[0], seen)?])
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        Ok(vec![self.value.clone(), self.seen.into()])
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        Ok(self.value.clone())
    }

    fn size(&self) -> usize {
        size_of_val(self) + self.value.size()
    }
}
