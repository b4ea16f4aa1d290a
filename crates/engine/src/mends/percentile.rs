//! `percentile_cont` and `median` at full precision, where DataFusion's keep six digits of the
//! interpolation, and over a window without sorting the frame again for each row.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray, BooleanArray, Float64Array, ListArray};
use datafusion::arrow::datatypes::{DataType, Field, FieldRef, Float64Type};
use datafusion::common::{ScalarValue, plan_err};
use datafusion::error::Result;
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::utils::AggregateOrderSensitivity;
use datafusion::logical_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, EmitTo, GroupsAccumulator, Signature, Volatility,
};
use datafusion::physical_expr::expressions::Literal;

use super::ranked::Ranked;
use super::sum::{filled_runs, passing};
use crate::failure::OURS;

pub(crate) fn percentile_cont() -> Arc<AggregateUDF> {
    Percentile::build(false)
}

pub(crate) fn median() -> Arc<AggregateUDF> {
    Percentile::build(true)
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Percentile {
    signature: Signature,
    is_median: bool,
}

impl Percentile {
    fn build(is_median: bool) -> Arc<AggregateUDF> {
        let signature = Signature::user_defined(Volatility::Immutable);
        Arc::new(AggregateUDF::new_from_impl(Self { signature, is_median }))
    }

    fn share(&self, call: &AccumulatorArgs) -> Result<f64> {
        let Some(given) = call.exprs.get(1) else { return Ok(0.5) };
        match given.downcast_ref::<Literal>().map(Literal::value) {
            Some(&ScalarValue::Float64(Some(share @ 0.0..=1.0))) => Ok(share),
            _ => plan_err!("{OURS}percentile_cont() takes a constant share from 0 to 1."),
        }
    }
}

impl AggregateUDFImpl for Percentile {
    fn name(&self) -> &str {
        if self.is_median { "median" } else { "percentile_cont" }
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn coerce_types(&self, given: &[DataType]) -> Result<Vec<DataType>> {
        let count = if self.is_median { 1 } else { 2 };
        match given.len() == count && given.iter().all(|it| it.is_numeric() || it.is_null()) {
            true => Ok(vec![DataType::Float64; count]),
            false => plan_err!("{}() does not take the types {given:?}", self.name()),
        }
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Float64)
    }

    fn supports_within_group_clause(&self) -> bool {
        !self.is_median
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
        let (share, is_distinct) = (self.share(&call)?, call.is_distinct);
        Ok(Box::new(One { new: Vec::new(), ranked: None, share, is_distinct }))
    }

    fn groups_accumulator_supported(&self, call: AccumulatorArgs) -> bool {
        !call.is_distinct
    }

    fn create_groups_accumulator(
        &self,
        call: AccumulatorArgs,
    ) -> Result<Box<dyn GroupsAccumulator>> {
        Ok(Box::new(Groups { values: Vec::new(), count: 0, share: self.share(&call)? }))
    }
}

/// `at` gives the number at a place from 0, and the next.
fn interpolated(
    count: usize,
    share: f64,
    at: impl FnOnce(usize) -> Option<(f64, Option<f64>)>,
) -> Option<f64> {
    let place = share * count.checked_sub(1)? as f64;
    let (low, high) = at(place as usize)?;
    let high = high.filter(|it| place.fract() > 0.0 && *it != low);
    Some(high.map_or(low, |high| low + (high - low) * place.fract()))
}

fn percentile(values: &mut [f64], share: f64) -> Option<f64> {
    interpolated(values.len(), share, |place| {
        let (_, low, above) = values.select_nth_unstable_by(place, f64::total_cmp);
        Some((*low, above.iter().copied().min_by(f64::total_cmp)))
    })
}

fn as_lists<'a>(groups: impl Iterator<Item = &'a [f64]>) -> ListArray {
    let lists = groups.map(|it| Some(it.iter().copied().map(Some)));
    ListArray::from_iter_primitive::<Float64Type, _, _>(lists)
}

#[derive(Debug)]
struct One {
    /// Those that are not ranked yet.
    new: Vec<f64>,
    /// It is there from the first result on, since only a window asks for a second.
    ranked: Option<Ranked>,
    share: f64,
    is_distinct: bool,
}

impl One {
    fn ranked(&mut self) -> &mut Ranked {
        let ranked = self.ranked.get_or_insert_default();
        for value in self.new.drain(..) {
            if !(self.is_distinct && ranked.contains(value)) {
                ranked.insert(value);
            }
        }
        ranked
    }
}

impl Accumulator for One {
    fn update_batch(&mut self, arguments: &[ArrayRef]) -> Result<()> {
        let values = arguments[0].as_primitive::<Float64Type>();
        filled_runs(values)
            .for_each(|run| self.new.extend(values.values()[run].iter().map(|it| it + 0.0)));
        Ok(())
    }

    fn retract_batch(&mut self, arguments: &[ArrayRef]) -> Result<()> {
        let ranked = self.ranked();
        arguments[0]
            .as_primitive::<Float64Type>()
            .iter()
            .flatten()
            .for_each(|it| ranked.remove(it + 0.0));
        Ok(())
    }

    fn supports_retract_batch(&self) -> bool {
        !self.is_distinct
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        states[0].as_list::<i32>().iter().flatten().try_for_each(|part| self.update_batch(&[part]))
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        Ok(vec![ScalarValue::List(Arc::new(as_lists([&self.new[..]].into_iter())))])
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        if self.ranked.is_some() {
            let (share, ranked) = (self.share, self.ranked());
            return Ok(interpolated(ranked.len(), share, |place| ranked.at(place)).into());
        }
        self.ranked = Some(Ranked::default());
        if self.is_distinct {
            self.new.sort_unstable_by(f64::total_cmp);
            self.new.dedup();
        }
        Ok(percentile(&mut self.new, self.share).into())
    }

    fn size(&self) -> usize {
        let ranked = self.ranked.as_ref().map_or(0, Ranked::len);
        size_of_val(self) + (self.new.capacity() + 4 * ranked) * size_of::<f64>()
    }
}

struct Groups {
    values: Vec<Vec<f64>>,
    count: usize,
    share: f64,
}

impl Groups {
    fn take(&mut self, emit: EmitTo) -> Vec<Vec<f64>> {
        let taken = emit.take_needed(&mut self.values);
        self.count -= taken.iter().map(Vec::len).sum::<usize>();
        taken
    }
}

impl GroupsAccumulator for Groups {
    fn update_batch(
        &mut self,
        arguments: &[ArrayRef],
        groups: &[usize],
        filter: Option<&BooleanArray>,
        group_count: usize,
    ) -> Result<()> {
        self.values.resize_with(group_count, Vec::new);
        let counted = passing(&arguments[0], filter)?;
        let values = counted.as_primitive::<Float64Type>();
        for run in filled_runs(values) {
            self.count += run.len();
            for (group, value) in groups[run.clone()].iter().zip(&values.values()[run]) {
                self.values[*group].push(*value);
            }
        }
        Ok(())
    }

    fn convert_to_state(
        &self,
        arguments: &[ArrayRef],
        filter: Option<&BooleanArray>,
    ) -> Result<Vec<ArrayRef>> {
        let values = Vec::from_iter(passing(&arguments[0], filter)?.as_primitive::<Float64Type>());
        Ok(vec![Arc::new(as_lists(values.iter().map(Option::as_slice)))])
    }

    fn merge_batch(&mut self, states: &[ArrayRef], groups: &[usize], count: usize) -> Result<()> {
        self.values.resize_with(count, Vec::new);
        for (group, part) in groups.iter().zip(states[0].as_list::<i32>().iter()) {
            let Some(part) = part else { continue };
            self.values[*group].extend(part.as_primitive::<Float64Type>().values());
            self.count += part.len();
        }
        Ok(())
    }

    fn evaluate(&mut self, emit: EmitTo) -> Result<ArrayRef> {
        let results = self.take(emit).into_iter().map(|mut it| percentile(&mut it, self.share));
        Ok(Arc::new(results.collect::<Float64Array>()))
    }

    fn state(&mut self, emit: EmitTo) -> Result<Vec<ArrayRef>> {
        Ok(vec![Arc::new(as_lists(self.take(emit).iter().map(Vec::as_slice)))])
    }

    // A list has room for up to twice its values.
    fn size(&self) -> usize {
        self.values.capacity() * size_of::<Vec<f64>>() + 2 * self.count * size_of::<f64>()
    }
}
