//! SQL as SQLite, DuckDB, MySQL and PostgreSQL spell it, turned into the engine's spelling.
//! Every rewrite leaves its own output alone, so checked SQL can be checked again.

mod calls;
mod dates;
mod formats;
mod spellings;

use asktab_protocol::ColumnType;
use sqlparser::ast::{
    BinaryOperator as Op, CastKind, DataType, ExactNumberInfo, Expr, TimezoneInfo, TrimWhereField,
    UnaryOperator, Value,
};

pub(crate) use dates::{quote_unit, unit};
pub(crate) use spellings::is_aggregate;

use crate::Refusal;
use crate::syntax::{as_text, fill, operand, text, unbracketed};

/// Tells the type of a column reference, where it is known.
pub(crate) type Kinds<'a> = &'a dyn Fn(&Expr) -> Option<ColumnType>;

/// Rewrites one node, whose children are already rewritten. Gives whether it was replaced.
pub(crate) fn rewrite(expr: &mut Expr, kinds: Kinds) -> Result<bool, Refusal> {
    let replacement = match expr {
        Expr::Function(call) => calls::rewrite(call, kinds)?,
        Expr::Cast { kind, data_type, .. } => {
            let decimals = decimals(data_type);
            *data_type = engine_type(data_type)?;
            *kind = match kind {
                CastKind::TryCast | CastKind::SafeCast => CastKind::TryCast,
                CastKind::Cast | CastKind::DoubleColon => CastKind::Cast,
            };
            decimals.map(|decimals| fill(&format!("round($1, {decimals})"), &[expr]))
        }
        Expr::TypedString(literal) => {
            literal.data_type = engine_type(&literal.data_type)?;
            None
        }
        Expr::Value(literal) => match &literal.value {
            Value::NationalStringLiteral(value) | Value::EscapedStringLiteral(value) => {
                Some(text(value))
            }
            _ => None,
        },
        // LIKE ignores case in SQLite, MySQL and spreadsheets, and people expect that.
        Expr::Like { negated, any, expr, pattern, escape_char }
        | Expr::ILike { negated, any, expr, pattern, escape_char } => Some(Expr::ILike {
            negated: *negated,
            any: *any,
            expr: Box::new(as_string(expr, kinds)),
            pattern: pattern.clone(),
            escape_char: escape_char.clone(),
        }),
        Expr::RLike { negated, expr, pattern, .. } => {
            let not = if *negated { "NOT " } else { "" };
            Some(fill(&format!("{not}regexp_like($1, $2, 'i')"), &[expr, pattern]))
        }
        Expr::BinaryOp { left, op, right } => binary(left, op, right, kinds),
        // Printed side by side, two minus signs would start a comment.
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => {
            **expr = operand((**expr).clone());
            None
        }
        Expr::Extract { field, expr, .. } => Some(dates::part(&field.to_string(), expr, kinds)?),
        Expr::Position { expr, r#in } => Some(fill("strpos($1, $2)", &[r#in, expr])),
        Expr::Substring { expr, substring_from, substring_for, .. } => {
            let whole = as_string(expr, kinds);
            let from = substring_from.as_deref().cloned().unwrap_or_else(|| fill("1", &[]));
            Some(match substring_for {
                Some(length) => call("substr", &[&whole, &from, length]),
                None => call("substr", &[&whole, &from]),
            })
        }
        Expr::Trim { trim_where, trim_what, expr, trim_characters } => {
            let name = match trim_where {
                Some(TrimWhereField::Leading) => "ltrim",
                Some(TrimWhereField::Trailing) => "rtrim",
                Some(TrimWhereField::Both) | None => "btrim",
            };
            let whole = as_string(expr, kinds);
            let cut = trim_what.as_deref().into_iter().chain(trim_characters.iter().flatten());
            Some(call(name, &std::iter::once(&whole).chain(cut).collect::<Vec<_>>()))
        }
        _ => None,
    };
    Ok(replacement.map(|replacement| *expr = replacement).is_some())
}

/// Builds a plain call with any number of arguments.
fn call(name: &str, arguments: &[&Expr]) -> Expr {
    let mut built = fill("f()", &[]);
    if let Expr::Function(call) = &mut built {
        calls::rename(call, name);
        calls::set_arguments(call, arguments.iter().map(|&argument| argument.clone()));
    }
    built
}

fn binary(left: &Expr, op: &Op, right: &Expr, kinds: Kinds) -> Option<Expr> {
    let flag = |side: &Expr| kinds(side) == Some(ColumnType::Boolean);
    match op {
        Op::DuckIntegerDivide | Op::MyIntegerDivide => Some(call("div", &[left, right])),
        Op::Spaceship => Some(fill("$1 IS NOT DISTINCT FROM $2", &[left, right])),
        Op::Eq | Op::NotEq if flag(left) => {
            let truth = match as_text(right).map_or(right.to_string(), str::to_lowercase).as_str() {
                "1" | "t" | "true" | "y" | "yes" => true,
                "0" | "f" | "false" | "n" | "no" => false,
                _ => return None,
            };
            let right = Box::new(Expr::value(Value::Boolean(truth)));
            Some(Expr::BinaryOp { left: Box::new(left.clone()), op: op.clone(), right })
        }
        _ => None,
    }
}

/// Makes text of a number or date column that is used as text.
fn as_string(expr: &Expr, kinds: Kinds) -> Expr {
    match kinds(expr) {
        Some(ColumnType::Text) | None => expr.clone(),
        Some(_) => fill("CAST($1 AS TEXT)", &[expr]),
    }
}

fn is_condition(expr: &Expr, kinds: Kinds) -> bool {
    match unbracketed(expr) {
        Expr::BinaryOp { op, .. } => {
            matches!(
                op,
                Op::Eq | Op::NotEq | Op::Lt | Op::LtEq | Op::Gt | Op::GtEq | Op::And | Op::Or
            )
        }
        Expr::UnaryOp { op, .. } => *op == UnaryOperator::Not,
        Expr::IsNull(_)
        | Expr::IsNotNull(_)
        | Expr::InList { .. }
        | Expr::Between { .. }
        | Expr::ILike { .. } => true,
        other => kinds(other) == Some(ColumnType::Boolean),
    }
}

/// The places that a cast to `DECIMAL` rounds to. The engine's own decimals wrap around, and
/// their averages are cut short.
fn decimals(written: &DataType) -> Option<i64> {
    let (DataType::Decimal(size) | DataType::Numeric(size) | DataType::Dec(size)) = written else {
        return None;
    };
    match size {
        ExactNumberInfo::None => None,
        ExactNumberInfo::Precision(_) => Some(0),
        ExactNumberInfo::PrecisionAndScale(_, scale) => Some(*scale),
    }
}

/// The widest type of each family: the engine's `REAL` has seven digits, its `INT` ends at two
/// billion and its `TIMESTAMP` in the year 2262.
fn engine_type(written: &DataType) -> Result<DataType, Refusal> {
    let spelled = written.to_string().to_lowercase();
    let family = spelled.split(['(', ' ']).next().unwrap_or_default();
    Ok(match family {
        _ if spelled.contains(['[', '<']) || spelled.contains("with time zone") => {
            return Err(Refusal::unsupported(format!("The type {written}")));
        }
        "int" | "integer" | "bigint" | "smallint" | "tinyint" | "hugeint" | "int2" | "int4"
        | "int8" | "int64" | "signed" | "unsigned" => DataType::BigInt(None),
        "real" | "float" | "float4" | "float8" | "float64" | "double" | "decimal" | "numeric"
        | "dec" => DataType::Double(ExactNumberInfo::None),
        "text" | "varchar" | "nvarchar" | "char" | "character" | "string" => DataType::Text,
        "bool" | "boolean" => DataType::Boolean,
        "date" => DataType::Date,
        "time" => DataType::Time(None, TimezoneInfo::None),
        "timestamp" | "datetime" => DataType::Timestamp(Some(6), TimezoneInfo::None),
        "interval" => written.clone(),
        _ => return Err(Refusal::unsupported(format!("The type {written}"))),
    })
}
