//! A condition on one field.

use asktab_protocol::{ColumnType, Field, Value};
use asktab_sql::{literal, quote_name, quote_text};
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
    pub(super) fn condition(&self) -> Result<Option<String>, Unfit> {
        let (column, text) = (quote_name(&self.field.name), self.value.trim());
        let sign = match self.test {
            Test::Blank => return Ok(Some(format!("{column} IS NULL"))),
            Test::Filled => return Ok(Some(format!("{column} IS NOT NULL"))),
            _ if text.is_empty() => return Ok(None),
            Test::Contains => {
                let needle = quote_text(&text.to_lowercase());
                return Ok(Some(format!("contains(lower(CAST({column} AS TEXT)), {needle})")));
            }
            Test::Is => "=",
            // A blank is not that value either.
            Test::IsNot => "IS DISTINCT FROM",
            Test::AtLeast => ">=",
            Test::AtMost => "<=",
        };
        let value = match self.field.kind {
            ColumnType::Text => Some(quote_text(text)),
            ColumnType::Boolean => {
                text.to_lowercase().parse().ok().map(|it| literal(&Value::Bool(it)))
            }
            ColumnType::Number => {
                let fraction =
                    || text.parse().ok().filter(|it: &f64| it.is_finite()).map(Value::Float);
                text.parse().ok().map(Value::Int).or_else(fraction).as_ref().map(literal)
            }
            ColumnType::Date | ColumnType::Datetime => {
                text.parse::<NaiveDate>().ok().map(|day| format!("DATE '{day}'"))
            }
        };
        let value = value.ok_or_else(|| Unfit::Value {
            column: self.field.name.clone(),
            text: text.to_owned(),
        })?;
        // A day stands for all of its hours.
        let column = if self.field.kind == ColumnType::Datetime {
            format!("CAST({column} AS DATE)")
        } else {
            column
        };
        Ok(Some(format!("({column} {sign} {value})")))
    }
}
