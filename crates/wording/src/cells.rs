//! A result's cells as they stand in a sentence.

use asktab_protocol::{ColumnType, Value};
use asktab_query::{Expr, Function, ResultColumn, RowFunction};
use asktab_semantic::{Grain, Period, Role};
use asktab_text::{format_number, format_value};

use crate::conditions::value_names;
use crate::messages::Messages;

const CURRENCY_SIGNS: [&str; 6] = ["$", "€", "£", "¥", "₹", "Rp"];

/// The calendar period that each of the column's values stands for.
pub fn grain(column: &ResultColumn) -> Option<Grain> {
    column.model.grain.or((column.model.kind == ColumnType::Date).then_some(Grain::Day))
}

/// Whether its numbers are amounts, and not ids, years or codes.
pub fn is_quantity(column: &ResultColumn) -> bool {
    let is_name = matches!(column.output.expr, Expr::Name(_));
    let is_code = matches!(column.model.role, Role::Identifier | Role::Year | Role::Flag);
    column.model.kind == ColumnType::Number
        && !(is_name && is_code)
        && grain(column).is_none()
        && value_names(&column.output.expr).is_none()
}

impl Messages {
    pub fn cell(self, value: &Value, column: &ResultColumn) -> String {
        let call = if let Expr::Call(call) = &column.output.expr { Some(call) } else { None };
        let function = call.map(|it| it.function);
        let start = || Period::parse(&value.to_string())?.start;
        if let Some((grain, start)) = grain(column).and_then(|it| Some((it, start()?))) {
            let name = self.bucket(grain, start);
            let is_fiscal = matches!(
                function,
                Some(Function::Row(RowFunction::FiscalYear | RowFunction::FiscalQuarter))
            );
            return if is_fiscal { self.say("calendar.fiscal", &[&name]) } else { name };
        }
        let Some(number) = value.as_f64() else {
            return match value {
                Value::Null => self.say("sentence.blank", &[]),
                _ => format_value(value, column.model.kind, self.language),
            };
        };
        let text = match call.map(|it| (it.function, &it.arguments[..])) {
            _ if let Some(list) = value_names(&column.output.expr) => {
                return self.nth(list, number as u32).unwrap_or_else(|| value.to_string());
            }
            _ if !is_quantity(column) => return value.to_string(),
            Some((Function::Row(RowFunction::Band), [_, Expr::Literal(width)])) => {
                let ends = [number, number + width.as_f64().unwrap_or_default()];
                ends.map(|it| format_number(it, self.language)).join("–")
            }
            _ => format_value(value, ColumnType::Number, self.language),
        };
        match column.model.unit.as_deref() {
            None => text,
            Some("%") => text + "%",
            Some(sign) if CURRENCY_SIGNS.contains(&sign) => self.money(&text, sign),
            Some(unit) => format!("{text}\u{a0}{unit}"),
        }
    }

    fn money(self, amount: &str, sign: &str) -> String {
        let (minus, digits) = amount.split_at(usize::from(amount.starts_with('-')));
        let has_one_decimal = digits.chars().nth_back(1).is_some_and(|it| ".,".contains(it));
        let digits = format!("{digits}{}", if has_one_decimal { "0" } else { "" });
        format!("{minus}{}", self.say("value.money", &[&digits, sign]))
    }
}
