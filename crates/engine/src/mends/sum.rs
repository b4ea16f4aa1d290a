//! `sum` that never wraps around and leaves no floating-point dust on money.

use std::ops::Range;
use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, BooleanArray, ListArray, PrimitiveArray};
use datafusion::arrow::datatypes::{ArrowPrimitiveType, DataType, Field, FieldRef};
use datafusion::common::{HashMap, ScalarValue, plan_err};
use datafusion::error::Result;
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, EmitTo, GroupsAccumulator, Signature, Volatility,
};

use super::total::{Fractional, Total, Whole};

pub(crate) fn sum() -> Arc<AggregateUDF> {
    Arc::new(AggregateUDF::new_from_impl(Sum(Signature::user_defined(Volatility::Immutable))))
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Sum(Signature);

impl AggregateUDFImpl for Sum {
    fn name(&self) -> &str {
        "sum"
    }

    fn signature(&self) -> &Signature {
        &self.0
    }

    fn coerce_types(&self, given: &[DataType]) -> Result<Vec<DataType>> {
        match given {
            [DataType::Boolean | DataType::Null] => Ok(vec![DataType::Int64]),
            [kind] if kind.is_integer() => Ok(vec![DataType::Int64]),
            [kind] if kind.is_numeric() => Ok(vec![DataType::Float64]),
            _ => plan_err!("sum() takes one number, and was given the types {given:?}"),
        }
    }

    fn return_type(&self, given: &[DataType]) -> Result<DataType> {
        Ok(self.coerce_types(given)?.remove(0))
    }

    // Each side of a `UNION ALL` is summed apart. It hands on its total, or its different values.
    fn state_fields(&self, call: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        let total = call.return_type().clone();
        let kind = if call.is_distinct { DataType::new_list(total, true) } else { total };
        Ok(vec![Arc::new(Field::new(format!("{}[sum]", call.name), kind, true))])
    }

    fn accumulator(&self, call: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        let repeats = call.is_distinct.then(HashMap::new);
        Ok(match call.return_type() {
            DataType::Int64 => Box::new(One { total: Whole::default(), repeats }),
            _ => Box::new(One { total: Fractional::default(), repeats }),
        })
    }

    fn groups_accumulator_supported(&self, call: AccumulatorArgs) -> bool {
        !call.is_distinct
    }

    fn create_groups_accumulator(
        &self,
        call: AccumulatorArgs,
    ) -> Result<Box<dyn GroupsAccumulator>> {
        Ok(match call.return_type() {
            DataType::Int64 => Box::new(Groups::<Whole>(Vec::new())),
            _ => Box::new(Groups::<Fractional>(Vec::new())),
        })
    }
}

/// The stretches of rows that hold no blank.
pub(super) fn filled_runs(values: &dyn Array) -> impl Iterator<Item = Range<usize>> {
    let whole = values.nulls().is_none().then_some(0..values.len());
    let runs = values.nulls().into_iter().flat_map(|nulls| nulls.valid_slices());
    whole.into_iter().chain(runs.map(|(start, end)| start..end))
}

/// With blanks in the rows that fail the filter.
pub(super) fn passing(values: &ArrayRef, filter: Option<&BooleanArray>) -> Result<ArrayRef> {
    let Some(filter) = filter else { return Ok(values.clone()) };
    let kept = filter.nulls().map_or(filter.values().clone(), |it| it.inner() & filter.values());
    Ok(datafusion::arrow::compute::nullif(values, &BooleanArray::new(!&kept, None))?)
}

#[derive(Debug)]
struct One<T> {
    total: T,
    /// For `sum(DISTINCT x)`: how often each value is in the frame.
    repeats: Option<HashMap<u64, i64>>,
}

impl<T: Total> One<T> {
    fn apply(&mut self, values: &ArrayRef, sign: i64) {
        let values = values.as_primitive::<T::Arrow>();
        let Some(repeats) = &mut self.repeats else {
            for run in filled_runs(values).map(|it| &values.values()[it]) {
                match sign {
                    1 => self.total.add_all(run),
                    _ => run.iter().for_each(|it| self.total.add(*it, sign)),
                }
            }
            return;
        };
        for value in values.iter().flatten() {
            let count = repeats.entry(T::identity(value)).or_default();
            if *count == 0 || *count + sign == 0 {
                self.total.add(value, sign);
            }
            *count += sign;
        }
    }
}

impl<T: Total> Accumulator for One<T> {
    fn update_batch(&mut self, arguments: &[ArrayRef]) -> Result<()> {
        self.apply(&arguments[0], 1);
        Ok(())
    }

    fn retract_batch(&mut self, arguments: &[ArrayRef]) -> Result<()> {
        self.apply(&arguments[0], -1);
        Ok(())
    }

    fn supports_retract_batch(&self) -> bool {
        true
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        match states[0].as_list_opt::<i32>() {
            Some(lists) => lists.iter().flatten().for_each(|values| self.apply(&values, 1)),
            None => self.apply(&states[0], 1),
        }
        Ok(())
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        let Some(repeats) = &self.repeats else { return Ok(vec![self.evaluate()?]) };
        let values = repeats.keys().map(|identity| Some(T::from_identity(*identity)));
        let list = ListArray::from_iter_primitive::<T::Arrow, _, _>([Some(values)]);
        Ok(vec![ScalarValue::List(Arc::new(list))])
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        ScalarValue::new_primitive::<T::Arrow>(self.total.value()?, &T::Arrow::DATA_TYPE)
    }

    fn size(&self) -> usize {
        size_of_val(self) + self.repeats.as_ref().map_or(0, HashMap::allocation_size)
    }
}

struct Groups<T>(Vec<T>);

impl<T: Total> GroupsAccumulator for Groups<T> {
    fn update_batch(
        &mut self,
        arguments: &[ArrayRef],
        groups: &[usize],
        filter: Option<&BooleanArray>,
        group_count: usize,
    ) -> Result<()> {
        self.0.resize_with(group_count, T::default);
        let counted = passing(&arguments[0], filter)?;
        let values = counted.as_primitive::<T::Arrow>();
        let are_in_runs = groups.windows(2).take(64).filter(|it| it[0] != it[1]).count() < 8;
        for run in filled_runs(values) {
            let (groups, mut values) = (&groups[run.clone()], &values.values()[run]);
            if are_in_runs {
                for same in groups.chunk_by(PartialEq::eq) {
                    self.0[same[0]].add_all(values.split_off(..same.len()).unwrap_or_default());
                }
            } else {
                groups.iter().zip(values).for_each(|(group, value)| self.0[*group].add(*value, 1));
            }
        }
        Ok(())
    }

    fn convert_to_state(
        &self,
        arguments: &[ArrayRef],
        filter: Option<&BooleanArray>,
    ) -> Result<Vec<ArrayRef>> {
        Ok(vec![passing(&arguments[0], filter)?])
    }

    fn merge_batch(&mut self, states: &[ArrayRef], groups: &[usize], count: usize) -> Result<()> {
        self.update_batch(states, groups, None, count)
    }

    fn evaluate(&mut self, emit: EmitTo) -> Result<ArrayRef> {
        let totals = emit.take_needed(&mut self.0);
        let values: Result<PrimitiveArray<T::Arrow>, _> = totals.iter().map(T::value).collect();
        Ok(Arc::new(values?))
    }

    fn state(&mut self, emit: EmitTo) -> Result<Vec<ArrayRef>> {
        Ok(vec![self.evaluate(emit)?])
    }

    fn size(&self) -> usize {
        self.0.capacity() * size_of::<T>()
    }
}
