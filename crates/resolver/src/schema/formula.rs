//! Reads the formula of a profile's measure.

use asktab_protocol::{ColumnRef, ColumnType, NamedMeasure, Table};
use sqlparser::ast::{
    BinaryOperator, DuplicateTreatment, Expr, Function, FunctionArg, FunctionArgExpr,
    FunctionArguments, Value,
};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::{Figure, Operand, Role};
use crate::intent::{Aggregate, Dimension, Measure, Operator, Quantity};

/// In characters. It bounds the depth of the recursion.
const LONGEST_FORMULA: usize = 400;

/// A formula with no aggregate is a figure of each row, which is added up unless asked otherwise.
pub fn read(measure: &NamedMeasure, table: &Table) -> Result<Figure, String> {
    if measure.formula.chars().count() > LONGEST_FORMULA {
        return Err(format!("the formula is longer than {LONGEST_FORMULA} characters"));
    }
    let parse = |mut parser: Parser| {
        let formula = parser.parse_expr()?;
        parser.expect_token(&Token::EOF).map(|_| formula)
    };
    let parser = Parser::new(&GenericDialect).try_with_sql(&measure.formula);
    let formula = parser.and_then(parse).map_err(|error| error.to_string())?;
    let mut read = figure(&formula, table)?;
    if let Measure::Combined { name, .. } | Measure::Cell(Quantity::Derived { concept: name, .. }) =
        &mut read
    {
        *name = Some(measure.name.clone());
    }
    match read {
        Measure::Cell(quantity) if quantity.columns().is_empty() => {
            Err("the formula names no column".to_owned())
        }
        Measure::Cell(quantity) => Ok(Figure::Bare(Operand { quantity, role: Role::Count })),
        settled => Ok(Figure::Settled(settled)),
    }
}

fn figure(formula: &Expr, table: &Table) -> Result<Measure, String> {
    let unsupported = || format!("{formula} is not arithmetic on columns or their aggregates");
    match formula {
        Expr::Nested(inner) => figure(inner, table),
        Expr::Identifier(_) => match column(formula, table)? {
            (at, ColumnType::Number) => Ok(Measure::Cell(Quantity::Column(at))),
            (at, _) => Err(format!("“{}” does not hold numbers", at.column)),
        },
        Expr::Value(literal) if let Value::Number(digits, _) = &literal.value => {
            let number = digits.parse().ok().filter(|it: &f64| it.is_finite());
            Ok(Measure::Cell(Quantity::Constant(number.ok_or_else(unsupported)?)))
        }
        Expr::BinaryOp { left, op, right } => {
            let operator = match op {
                BinaryOperator::Plus => Operator::Plus,
                BinaryOperator::Minus => Operator::Minus,
                BinaryOperator::Multiply => Operator::Times,
                BinaryOperator::Divide => Operator::Divide,
                _ => return Err(unsupported()),
            };
            match [figure(left, table)?, figure(right, table)?] {
                [Measure::Cell(left), Measure::Cell(right)] => {
                    let parts = Box::new([left, right]);
                    Ok(Measure::Cell(Quantity::Derived { concept: None, operator, parts }))
                }
                [Measure::Cell(cell), _] | [_, Measure::Cell(cell)]
                    if !cell.columns().is_empty() =>
                {
                    Err(format!("{formula} mixes a figure of one row with an aggregate"))
                }
                parts => Ok(Measure::Combined { name: None, operator, parts: Box::new(parts) }),
            }
        }
        Expr::Function(call) => aggregate(call, table)?.ok_or_else(unsupported),
        _ => Err(unsupported()),
    }
}

fn aggregate(call: &Function, table: &Table) -> Result<Option<Measure>, String> {
    let FunctionArguments::List(list) = &call.args else { return Ok(None) };
    let [FunctionArg::Unnamed(argument)] = &list.args[..] else { return Ok(None) };
    let is_distinct = list.duplicate_treatment == Some(DuplicateTreatment::Distinct);
    // A clause such as FILTER or OVER would otherwise be dropped without a word.
    let marker = if is_distinct { "DISTINCT " } else { "" };
    if call.to_string() != format!("{}({marker}{argument})", call.name) {
        return Ok(None);
    }
    let name = call.name.to_string().to_lowercase();
    let (aggregate, argument) = match (name.as_str(), argument, is_distinct) {
        ("count", FunctionArgExpr::Wildcard, false) => return Ok(Some(Measure::Rows)),
        ("count", FunctionArgExpr::Expr(it), true) => {
            return Ok(Some(Measure::Distinct(Dimension::plain(&column(it, table)?.0))));
        }
        ("sum", FunctionArgExpr::Expr(it), false) => (Aggregate::Sum, it),
        ("avg", FunctionArgExpr::Expr(it), false) => (Aggregate::Average, it),
        ("median", FunctionArgExpr::Expr(it), false) => (Aggregate::Median, it),
        ("min", FunctionArgExpr::Expr(it), false) => (Aggregate::Minimum, it),
        ("max", FunctionArgExpr::Expr(it), false) => (Aggregate::Maximum, it),
        _ => return Ok(None),
    };
    Ok(match figure(argument, table)? {
        Measure::Cell(quantity) => Some(Measure::Of(aggregate, quantity)),
        _ => None,
    })
}

fn column(name: &Expr, table: &Table) -> Result<(ColumnRef, ColumnType), String> {
    let Expr::Identifier(name) = name else { return Err(format!("{name} is not a column")) };
    let is_named =
        |it: &&asktab_protocol::Column| it.name.to_lowercase() == name.value.to_lowercase();
    let column = table.column(&name.value).or_else(|| table.columns.iter().find(is_named));
    let column = column.ok_or_else(|| format!("{} has no column “{}”", table.name, name.value))?;
    Ok((ColumnRef::new(&table.name, &column.name), column.kind))
}
