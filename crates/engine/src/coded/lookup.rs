//! Expressions that answer from something worked out beforehand.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, BooleanArray, UInt32Array};
use datafusion::arrow::buffer::Buffer;
use datafusion::arrow::compute::take;
use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::error::Result;
use datafusion::logical_expr::{
    ColumnarValue, Expr, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature,
    Volatility,
};

/// The entry of `table` at each of `codes`. Its last entry is for a null code.
pub(super) fn lookup(codes: Expr, table: ArrayRef, is_nullable: bool) -> Expr {
    let blank = table.len() - 1;
    // Without the blank's entry there are mostly no nulls to gather.
    let filled = table.slice(0, blank);
    let flags = filled.as_boolean_opt().filter(|flags| flags.null_count() == 0);
    let flags: Option<Vec<bool>> = flags.map(|flags| flags.values().iter().collect());
    call(codes, table.data_type().clone(), is_nullable, move |codes| {
        let codes: &UInt32Array = codes.as_primitive();
        Ok(if codes.null_count() > 0 {
            let places = codes.iter().map(|code| code.unwrap_or(blank as u32));
            take(&table, &UInt32Array::from_iter_values(places), None)?
        } else if let Some(flags) = &flags {
            Arc::new(take_flags(flags, codes.values()))
        } else {
            take(&filled, codes, None)?
        })
    })
}

/// Most filters end here, and Arrow's `take` moves bits one at a time.
fn take_flags(flags: &[bool], codes: &[u32]) -> BooleanArray {
    let bit = |code: u32| u8::from(flags[code as usize]);
    let byte = |codes: &[u32]| codes.iter().rfold(0, |bits, code| bits << 1 | bit(*code));
    let (eights, rest) = codes.as_chunks::<8>();
    let bytes: Vec<u8> = eights.iter().map(|eight| byte(eight)).chain([byte(rest)]).collect();
    BooleanArray::new_from_packed(Buffer::from_vec(bytes), 0, codes.len())
}

pub(super) fn call(
    argument: Expr,
    returns: DataType,
    is_nullable: bool,
    compute: impl Fn(&ArrayRef) -> Result<ArrayRef> + Send + Sync + 'static,
) -> Expr {
    call_with(vec![argument], returns, is_nullable, move |arguments| compute(&arguments[0]))
}

pub(super) fn call_with(
    arguments: Vec<Expr>,
    returns: DataType,
    is_nullable: bool,
    compute: impl Fn(&[ArrayRef]) -> Result<ArrayRef> + Send + Sync + 'static,
) -> Expr {
    // Messages name a value by its field.
    let name = arguments[0].try_as_col().map_or(NAME, |column| &column.name);
    let function = Closure {
        returns: Arc::new(Field::new(name, returns, is_nullable)),
        signature: Signature::any(arguments.len(), Volatility::Immutable),
        compute: Arc::new(compute),
    };
    ScalarUDF::new_from_impl(function).call(arguments)
}

pub(super) fn is_lookup(expr: &Expr) -> bool {
    matches!(expr, Expr::ScalarFunction(call) if call.name() == NAME)
}

const NAME: &str = "lookup";

type Compute = dyn Fn(&[ArrayRef]) -> Result<ArrayRef> + Send + Sync;

/// Equal only to its own copies, so that the planner never takes one table for another.
struct Closure {
    returns: FieldRef,
    signature: Signature,
    compute: Arc<Compute>,
}

impl fmt::Debug for Closure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(NAME)
    }
}

impl PartialEq for Closure {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.compute, &other.compute)
    }
}

impl Eq for Closure {}

impl Hash for Closure {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.compute).cast::<()>().hash(state);
    }
}

impl ScalarUDFImpl for Closure {
    fn name(&self) -> &str {
        NAME
    }

    // A join's keys become columns, whose names must differ.
    fn schema_name(&self, _: &[Expr]) -> Result<String> {
        Ok(format!("{NAME} {:p}", Arc::as_ptr(&self.compute).cast::<()>()))
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(self.returns.data_type().clone())
    }

    fn return_field_from_args(&self, _: ReturnFieldArgs) -> Result<FieldRef> {
        Ok(self.returns.clone())
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let arguments = call.args.into_iter().map(|it| it.into_array(call.number_rows));
        (self.compute)(&arguments.collect::<Result<Vec<_>>>()?).map(ColumnarValue::Array)
    }
}
