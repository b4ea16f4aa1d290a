//! Reads the formulas that people write: a profile's measures, and the steps that add a column.

use asktab_protocol::{Column, ColumnType, Table};
use sqlparser::ast::{
    BinaryOperator, DuplicateTreatment, Expr, Function, FunctionArg, FunctionArgExpr,
    FunctionArguments, Value,
};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

use crate::model::named;
use crate::{Aggregate, Operator};

/// In characters. It bounds the depth of the recursion.
const LONGEST_FORMULA: usize = 400;

/// Arithmetic on one table's columns, or on their aggregates.
#[derive(Debug, Clone, PartialEq)]
pub enum Formula {
    Column(String),
    Number(f64),
    Arithmetic(Operator, Box<[Formula; 2]>),
    Rows,
    Distinct(String),
    /// Of a formula that has no aggregate itself.
    Aggregate(Aggregate, Box<Formula>),
}

/// What a step's formula reads, however its names were typed.
#[derive(Debug, Clone, PartialEq)]
pub struct Lineage {
    pub columns: Vec<String>,
    /// Whether it divides by anything but a number.
    pub divides: bool,
    /// `None` where it is more than arithmetic.
    pub arithmetic: Option<Formula>,
}

impl Lineage {
    pub fn of(formula: &str, table: &Table) -> Option<Self> {
        let checked = asktab_sql::formula(formula, &[], table, None).ok()?;
        let mut tree = parse(&checked.sql).ok()?;
        let mut divides = false;
        asktab_sql::edit_expressions(&mut tree, |part| {
            divides |= matches!(part, Expr::BinaryOp { op: BinaryOperator::Divide, right, .. }
                if !matches!(**right, Expr::Value(_)));
        });
        Some(Self { columns: checked.columns, divides, arithmetic: figure(&tree, table).ok() })
    }
}

impl Formula {
    /// With repeats.
    pub fn columns(&self) -> Vec<&str> {
        match self {
            Self::Column(name) | Self::Distinct(name) => vec![name],
            Self::Number(_) | Self::Rows => Vec::new(),
            Self::Arithmetic(_, parts) => parts.iter().flat_map(Self::columns).collect(),
            Self::Aggregate(_, of) => of.columns(),
        }
    }

    pub fn aggregates(&self) -> bool {
        match self {
            Self::Column(_) | Self::Number(_) => false,
            Self::Arithmetic(_, parts) => parts.iter().any(Self::aggregates),
            Self::Rows | Self::Distinct(_) | Self::Aggregate(..) => true,
        }
    }

    pub(crate) fn divides(&self) -> bool {
        let Self::Arithmetic(operator, parts) = self else { return false };
        (*operator == Operator::Divide && !parts[1].columns().is_empty())
            || parts.iter().any(Self::divides)
    }

    /// The top and the bottom of a quotient. A constant factor goes with the top.
    pub(crate) fn as_ratio(&self) -> Option<(Self, Self)> {
        let Self::Arithmetic(operator, parts) = self else { return None };
        match (operator, &**parts) {
            (Operator::Divide, [top, bottom]) => Some((top.clone(), bottom.clone())),
            (
                Operator::Times,
                [factor @ Self::Number(_), rest] | [rest, factor @ Self::Number(_)],
            ) => {
                let (top, bottom) = rest.as_ratio()?;
                Some((Self::Arithmetic(Operator::Times, Box::new([factor.clone(), top])), bottom))
            }
            _ => None,
        }
    }

    fn reads_a_row(&self) -> bool {
        !self.aggregates() && !self.columns().is_empty()
    }
}

/// The formula of a profile's measure, or why it cannot be worked out on this table.
pub fn read(text: &str, table: &Table) -> Result<Formula, String> {
    if text.chars().count() > LONGEST_FORMULA {
        return Err(format!("the formula is longer than {LONGEST_FORMULA} characters"));
    }
    let formula = figure(&parse(text).map_err(|error| error.to_string())?, table)?;
    match formula.aggregates() || formula.reads_a_row() {
        true => Ok(formula),
        false => Err("the formula names no column".to_owned()),
    }
}

fn parse(text: &str) -> Result<Expr, ParserError> {
    let mut parser = Parser::new(&GenericDialect).try_with_sql(text)?;
    let formula = parser.parse_expr()?;
    parser.expect_token(&Token::EOF).map(|_| formula)
}

fn figure(formula: &Expr, table: &Table) -> Result<Formula, String> {
    let unsupported = || format!("{formula} is not arithmetic on columns or their aggregates");
    match formula {
        Expr::Nested(inner) => figure(inner, table),
        Expr::Identifier(_) => match column(formula, table)? {
            Column { name, kind: ColumnType::Number, .. } => Ok(Formula::Column(name.clone())),
            Column { name, .. } => Err(format!("“{name}” does not hold numbers")),
        },
        Expr::Value(literal) if let Value::Number(digits, _) = &literal.value => {
            let number = digits.parse().ok().filter(|it: &f64| it.is_finite());
            Ok(Formula::Number(number.ok_or_else(unsupported)?))
        }
        Expr::BinaryOp { left, op, right } => {
            let operator = match op {
                BinaryOperator::Plus => Operator::Plus,
                BinaryOperator::Minus => Operator::Minus,
                BinaryOperator::Multiply => Operator::Times,
                BinaryOperator::Divide => Operator::Divide,
                _ => return Err(unsupported()),
            };
            let parts = [figure(left, table)?, figure(right, table)?];
            if parts.iter().any(Formula::aggregates) && parts.iter().any(Formula::reads_a_row) {
                return Err(format!("{formula} mixes a figure of one row with an aggregate"));
            }
            Ok(Formula::Arithmetic(operator, Box::new(parts)))
        }
        Expr::Function(call) => aggregate(call, table)?.ok_or_else(unsupported),
        _ => Err(unsupported()),
    }
}

fn aggregate(call: &Function, table: &Table) -> Result<Option<Formula>, String> {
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
        ("count", FunctionArgExpr::Wildcard, false) => return Ok(Some(Formula::Rows)),
        ("count", FunctionArgExpr::Expr(it), true) => {
            return Ok(Some(Formula::Distinct(column(it, table)?.name.clone())));
        }
        ("sum", FunctionArgExpr::Expr(it), false) => (Aggregate::Sum, it),
        ("avg", FunctionArgExpr::Expr(it), false) => (Aggregate::Average, it),
        ("median", FunctionArgExpr::Expr(it), false) => (Aggregate::Median, it),
        ("min", FunctionArgExpr::Expr(it), false) => (Aggregate::Minimum, it),
        ("max", FunctionArgExpr::Expr(it), false) => (Aggregate::Maximum, it),
        _ => return Ok(None),
    };
    let of = figure(argument, table)?;
    Ok((!of.aggregates()).then(|| Formula::Aggregate(aggregate, Box::new(of))))
}

fn column<'a>(name: &Expr, table: &'a Table) -> Result<&'a Column, String> {
    let Expr::Identifier(name) = name else { return Err(format!("{name} is not a column")) };
    let column = named(&table.columns, &name.value, |it| &it.name);
    column.ok_or_else(|| format!("{} has no column “{}”", table.name, name.value))
}
