//! Numbers and dates as the reader's browser writes them.

use asktab_protocol::{ColumnType, Value};
use js_sys::{Array, Date, Function, Intl, JSON, Object};
use wasm_bindgen::{JsCast, JsValue};

fn options(json: &str) -> Object {
    JSON::parse(json).unwrap_or_default().unchecked_into()
}

fn date_format(json: &str) -> Function {
    Intl::DateTimeFormat::new(&Array::new(), &options(json)).format()
}

thread_local! {
    static NUMBER: Function = Intl::NumberFormat::new(&Array::new(), &options(
        r#"{"maximumFractionDigits": 2, "maximumSignificantDigits": 3, "roundingPriority": "morePrecision"}"#,
    ))
    .format();
    // A cell's time has no zone. It is read and written as UTC, so that it never shifts.
    static DATE: Function = date_format(r#"{"dateStyle": "medium", "timeZone": "UTC"}"#);
    static MOMENT: Function =
        date_format(r#"{"dateStyle": "medium", "timeStyle": "medium", "timeZone": "UTC"}"#);
}

fn apply(format: &Function, value: JsValue) -> Option<String> {
    format.call1(&JsValue::NULL, &value).ok()?.as_string()
}

pub fn count(count: u64) -> String {
    NUMBER.with(|format| apply(format, count.into())).unwrap_or_else(|| count.to_string())
}

pub fn rows(rows: u64) -> String {
    format!("{} {}", count(rows), if rows == 1 { "row" } else { "rows" })
}

/// The type to write a column as. Years are numbers that take no separator.
pub fn written_as<'a>(kind: ColumnType, mut cells: impl Iterator<Item = &'a Value>) -> ColumnType {
    let is_year = |cell: &Value| matches!(cell, Value::Null | Value::Int(1_800..=2_200));
    if cells.all(is_year) { ColumnType::Text } else { kind }
}

pub fn cell(value: &Value, kind: ColumnType) -> String {
    let instant = |iso: String| JsValue::from(Date::parse(&iso));
    let formatted = match (value, kind) {
        (Value::Int(whole), ColumnType::Number) => {
            NUMBER.with(|format| apply(format, (*whole).into()))
        }
        (Value::Float(number), _) => NUMBER.with(|format| apply(format, (*number).into())),
        (Value::Text(iso), ColumnType::Date) => {
            DATE.with(|format| apply(format, instant(iso.clone())))
        }
        (Value::Text(iso), ColumnType::Datetime) => {
            MOMENT.with(|it| apply(it, instant(format!("{iso}Z"))))
        }
        _ => None,
    };
    formatted.unwrap_or_else(|| value.to_string())
}

pub fn duration(millis: f64) -> String {
    if millis < 1_000.0 {
        format!("{millis:.0} ms")
    } else {
        format!("{} s", cell(&Value::Float((millis / 100.0).round() / 10.0), ColumnType::Number))
    }
}

pub fn time_of_day() -> String {
    apply(&date_format(r#"{"timeStyle": "medium"}"#), Date::now().into()).unwrap_or_default()
}
