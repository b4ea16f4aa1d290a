//! A condition on one field.

use asktab_protocol::{ColumnType, Field, Value};
use asktab_query::{Expr, RowFunction, When};
use asktab_semantic::{Comparator, Grain};
use chrono::NaiveDate;

use super::Unfit;

#[derive(Debug, Clone, PartialEq)]
pub struct Filter {
    pub field: Field,
    pub test: Test,
    /// As a form's field gives it. While it is empty, the filter has no effect.
    pub value: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Test {
    Is,
    IsNot,
    AtLeast,
    AtMost,
    Contains,
    Blank,
    Filled,
}

impl Filter {
    pub(super) fn condition(&self) -> Result<Option<Expr>, Unfit> {
        let (column, text) = (Expr::column(&self.field.name), self.value.trim());
        let comparator = match self.test {
            Test::Blank => return Ok(Some(column.blank())),
            Test::Filled => return Ok(Some(column.filled())),
            _ if text.is_empty() => return Ok(None),
            Test::Contains => {
                let both = vec![column.apply(RowFunction::Text), Expr::literal(text)];
                return Ok(Some(Expr::call(RowFunction::Contains, both)));
            }
            Test::Is => Comparator::Equal,
            Test::IsNot => Comparator::Unequal,
            Test::AtLeast => Comparator::AtLeast,
            Test::AtMost => Comparator::AtMost,
        };
        let value = match self.field.kind {
            ColumnType::Text => Some(Expr::literal(text)),
            ColumnType::Boolean => {
                text.to_lowercase().parse().ok().map(Value::Bool).map(Expr::Literal)
            }
            ColumnType::Number => {
                let fraction =
                    || text.parse().ok().filter(|it: &f64| it.is_finite()).map(Expr::number);
                text.parse().ok().map(Value::Int).map(Expr::Literal).or_else(fraction)
            }
            ColumnType::Date | ColumnType::Datetime => {
                text.parse::<NaiveDate>().ok().map(|day| Expr::Period(When::Fixed(Grain::Day, day)))
            }
        };
        let value = value.ok_or_else(|| Unfit::Value {
            column: self.field.name.clone(),
            text: text.to_owned(),
        })?;
        Ok(Some(Expr::compare(column, comparator, value)))
    }
}
