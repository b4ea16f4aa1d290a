//! DataFusion's functions that can build text without bound, made to stop in time.

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use datafusion::arrow::array::{ArrayRef, AsArray};
use datafusion::arrow::compute::concat;
use datafusion::arrow::datatypes::{DataType, FieldRef};
use datafusion::common::{ScalarValue, plan_err};
use datafusion::error::Result;
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, ColumnarValue, Expr, LogicalPlan,
    ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, WindowFunctionDefinition,
};

use super::conversions::rewrite;
use crate::size::{MAX_TEXT_BYTES, RESULT_ALLOWANCE_BYTES, check_text, too_much_text};

pub(crate) fn regexp_replace() -> Arc<ScalarUDF> {
    Arc::new(ScalarUDF::new_from_impl(Replace(datafusion::functions::regex::regexp_replace())))
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Replace(Arc<ScalarUDF>);

impl ScalarUDFImpl for Replace {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn signature(&self) -> &Signature {
        self.0.signature()
    }

    fn coerce_types(&self, given: &[DataType]) -> Result<Vec<DataType>> {
        match given.len() {
            3 | 4 => Ok(vec![DataType::Utf8; given.len()]),
            _ => plan_err!("regexp_replace() does not take the types {given:?}"),
        }
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Utf8)
    }

    /// Rows that might grow too much together are taken half at a time, and what they give is measured.
    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let rows = call.number_rows;
        let [(all, _), (_, longest)] = [0, 2].map(|at| text_bytes(&call.args[at], rows));
        // A match at every place, and a replacement made wholly of references to it.
        let most = (2 * all + rows as u64).saturating_mul(longest);
        if most <= MAX_TEXT_BYTES || (rows == 1 && most <= 8 * MAX_TEXT_BYTES) {
            return self.0.invoke_with_args(call);
        } else if rows == 1 {
            return Err(too_much_text());
        }
        let half = |start: usize, number_rows: usize| {
            let args = call.args.iter().map(|it| match it {
                ColumnarValue::Array(all) => ColumnarValue::Array(all.slice(start, number_rows)),
                constant => constant.clone(),
            });
            let call = ScalarFunctionArgs { args: args.collect(), number_rows, ..call.clone() };
            self.invoke_with_args(call)?.into_array(number_rows)
        };
        let joined = concat(&[&half(0, rows / 2)?, &half(rows / 2, rows - rows / 2)?])?;
        let joined = ColumnarValue::Array(joined);
        check_text(text_bytes(&joined, rows).0.saturating_sub(all)).map(|()| joined)
    }
}

/// Of all the rows, and of the longest.
fn text_bytes(texts: &ColumnarValue, rows: usize) -> (u64, u64) {
    match texts {
        ColumnarValue::Scalar(text) => (rows as u64 * bytes_of(text), bytes_of(text)),
        ColumnarValue::Array(texts) => (texts.as_string_opt::<i32>().into_iter())
            .flat_map(|it| it.offsets().lengths())
            .fold((0, 0), |(all, longest), it| (all + it as u64, longest.max(it as u64))),
    }
}

fn bytes_of(text: &ScalarValue) -> u64 {
    text.try_as_str().flatten().map_or(0, |it| it.len() as u64)
}

/// Over a window, `string_agg` gives every row a text that may be as long as all the rows' together.
pub(crate) fn bound_window_texts(plan: LogicalPlan) -> Result<LogicalPlan> {
    rewrite(plan, |expr, _| {
        let Expr::WindowFunction(call) = expr else { return Ok(false) };
        let WindowFunctionDefinition::AggregateUDF(function) = &mut call.fun else {
            return Ok(false);
        };
        let joins_text = function.name() == "string_agg";
        if joins_text {
            *function =
                Arc::new(AggregateUDF::new_from_impl(Joined(function.clone(), Arc::default())));
        }
        Ok(joins_text)
    })
}

/// With the bytes that it has given, in all partitions.
#[derive(Debug)]
struct Joined(Arc<AggregateUDF>, Arc<AtomicU64>);

impl PartialEq for Joined {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Joined {}

impl Hash for Joined {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl AggregateUDFImpl for Joined {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn signature(&self) -> &Signature {
        self.0.signature()
    }

    fn return_type(&self, given: &[DataType]) -> Result<DataType> {
        self.0.return_type(given)
    }

    fn state_fields(&self, call: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        self.0.state_fields(call)
    }

    fn accumulator(&self, call: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        Ok(Box::new(Metered { own: self.0.accumulator(call)?, new_rows: 0, given: self.1.clone() }))
    }
}

#[derive(Debug)]
struct Metered {
    own: Box<dyn Accumulator>,
    /// Since the last text, which each of them gets.
    new_rows: u64,
    given: Arc<AtomicU64>,
}

impl Accumulator for Metered {
    fn update_batch(&mut self, arguments: &[ArrayRef]) -> Result<()> {
        self.new_rows += arguments[0].len() as u64;
        self.own.update_batch(arguments)
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        let text = self.own.evaluate()?;
        let bytes = std::mem::take(&mut self.new_rows).max(1) * bytes_of(&text);
        match self.given.fetch_add(bytes, Ordering::Relaxed) + bytes > RESULT_ALLOWANCE_BYTES as u64
        {
            true => Err(too_much_text()),
            false => Ok(text),
        }
    }

    fn size(&self) -> usize {
        self.own.size()
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        self.own.state()
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        self.own.merge_batch(states)
    }
}
