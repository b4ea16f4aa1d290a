//! DataFusion's errors as a kind, which is safe to pass on, and a message for the person.

use asktab_protocol::{Failure, FailureKind};
use datafusion::arrow::error::ArrowError;
use datafusion::error::DataFusionError;

use crate::mends::conversions::DATE_AND_NUMBER;

/// Marks a message that this crate wrote, and that needs no rewording.
pub(crate) const OURS: &str = "asktab: ";

pub fn explain(error: DataFusionError) -> Failure {
    let root = error.find_root();
    if let DataFusionError::External(cause) = root
        && let Some(failure) = cause.downcast_ref::<Failure>()
    {
        return failure.clone();
    }
    let message = match root {
        DataFusionError::ArrowError(arrow, _) => arrow.to_string(),
        other => other.message().into_owned(),
    };
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    let (kind, lead) = match root {
        DataFusionError::ResourcesExhausted(_) => (FailureKind::TooLarge, ""),
        DataFusionError::ArrowError(arrow, _) => match **arrow {
            ArrowError::ArithmeticOverflow(_) => {
                (FailureKind::Overflow, "A whole number grew too large; cast it to DOUBLE")
            }
            ArrowError::CastError(_) | ArrowError::ParseError(_) => {
                (FailureKind::Conversion, "A value is not of the type that the query needs")
            }
            _ => (FailureKind::Run, "The query failed while it ran"),
        },
        DataFusionError::Plan(_) | DataFusionError::Execution(_)
            if mentions(&["must appear in the GROUP BY", crate::mends::SEVERAL_VALUES]) =>
        {
            (FailureKind::Ungrouped, "A column is neither grouped nor aggregated")
        }
        _ if mentions(&[
            "Subquery(",
            "Exists(",
            "SetComparison",
            "orrelated",
            "OuterReference",
        ]) =>
        {
            return Failure::new(
                FailureKind::Plan,
                "The engine cannot run this subquery for each row. Write it as a join, or with \
                 a window function.",
            );
        }
        DataFusionError::Plan(_)
            if mentions(&["oerc", "No function matches", "requires", "type", DATE_AND_NUMBER]) =>
        {
            (FailureKind::Types, "The query mixes types that do not go together")
        }
        DataFusionError::Plan(_)
        | DataFusionError::SchemaError(..)
        | DataFusionError::SQL(..)
        | DataFusionError::NotImplemented(_)
        | DataFusionError::Internal(_) => (FailureKind::Plan, "The engine cannot run this query"),
        _ => (FailureKind::Run, "The query failed while it ran"),
    };
    let text = match message.split_once(OURS) {
        Some((_, ours)) => ours.to_owned(),
        None if kind == FailureKind::TooLarge => format!(
            "The query needs more than the {} MiB of memory that it may use. Filter or group the \
             rows first.",
            crate::size::WORKING_BYTES.div_ceil(1 << 20)
        ),
        None if let Some(call) = mistyped_call(&message) => {
            format!("{lead}: {call} cannot be computed. Use another column, or a CAST.")
        }
        None => format!("{lead}. {}", first_line(&message)),
    };
    Failure::new(kind, text)
}

/// The call that DataFusion found no signature for, with its types in plain words.
fn mistyped_call(message: &str) -> Option<String> {
    let (call, _) = message.split_once("argument types '")?.1.split_once('\'')?;
    let words = [
        ("Utf8", "text"),
        ("UInt64", "number"),
        ("Int64", "number"),
        ("Int32", "number"),
        ("Float64", "number"),
        ("Date32", "date"),
        ("Timestamp(µs)", "datetime"),
        ("Duration(µs)", "duration"),
        ("Boolean", "boolean"),
    ];
    Some(words.iter().fold(call.to_owned(), |call, (theirs, ours)| call.replace(theirs, ours)))
}

/// Later lines list signatures, or ask for a bug report.
fn first_line(message: &str) -> String {
    message.lines().next().unwrap_or_default().chars().take(400).collect()
}
