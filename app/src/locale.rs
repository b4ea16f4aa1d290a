//! The interface's language, and numbers and dates as its reader writes them.

use std::cell::RefCell;

use asktab_protocol::{Catalog, ColumnType, Language, Value};
use js_sys::{Array, Date, Function, Intl, JSON, Object};
use leptos::prelude::{document, window};
use wasm_bindgen::{JsCast, JsValue};

use crate::browser::{set_setting, setting};

/// The number is the format's version.
const STORAGE_KEY: &str = "asktab.language.1";

struct Locale {
    language: Language,
    number: Function,
    date: Function,
    moment: Function,
    time: Function,
}

thread_local! {
    static LOCALE: RefCell<Locale> = RefCell::new(Locale::new(setting(STORAGE_KEY).and_then(|tag| language_of(&tag))));
}

pub fn language_of(tag: &str) -> Option<Language> {
    Language::ALL.into_iter().find(|language| tag.split('-').next() == Some(language.tag()))
}

/// The interface's language. English is also what shows when none was chosen, so there the headers decide.
pub fn language_for(catalog: &Catalog) -> Language {
    match language() {
        Language::English => asktab_resolver::language_of_headers(catalog),
        chosen => chosen,
    }
}

impl Locale {
    /// Figures follow the browser, unless the person chose a language that the browser lacks.
    fn new(chosen: Option<Language>) -> Self {
        let tags: Vec<String> =
            window().navigator().languages().iter().filter_map(|it| it.as_string()).collect();
        let language =
            chosen.or_else(|| tags.iter().find_map(|tag| language_of(tag))).unwrap_or_default();
        let own = tags.iter().find(|tag| chosen.is_none() || language_of(tag) == chosen);
        // Some systems give tags such as `en-US@posix`, which `Intl` refuses.
        let is_valid =
            |tag: &&String| tag.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
        let tag = own.filter(is_valid).map_or(language.tag(), String::as_str);
        if let Some(root) = document().document_element() {
            root.set_attribute("lang", language.tag())
                .and(root.set_attribute("data-locale", tag))
                .ok();
        }
        let locales = Array::of1(&tag.into());
        let options = |json: &str| JSON::parse(json).unwrap_or_default().unchecked_into::<Object>();
        let dates = |json: &str| Intl::DateTimeFormat::new(&locales, &options(json)).format();
        let digits = r#"{"maximumFractionDigits": 2, "maximumSignificantDigits": 3, "roundingPriority": "morePrecision"}"#;
        Self {
            language,
            number: Intl::NumberFormat::new(&locales, &options(digits)).format(),
            // A cell's time has no zone. It is read and written as UTC, so that it never shifts.
            date: dates(r#"{"dateStyle": "medium", "timeZone": "UTC"}"#),
            moment: dates(r#"{"dateStyle": "medium", "timeStyle": "medium", "timeZone": "UTC"}"#),
            time: dates(r#"{"timeStyle": "medium"}"#),
        }
    }
}

pub fn language() -> Language {
    LOCALE.with_borrow(|locale| locale.language)
}

pub fn choose(language: Language) {
    set_setting(STORAGE_KEY, language.tag());
    LOCALE.set(Locale::new(Some(language)));
}

/// A phrase of `crates/phrases/interface.toml`.
pub fn t(english: &'static str) -> &'static str {
    asktab_phrases::phrase(language(), english)
}

/// The same, with its slots filled.
pub fn tf(english: &'static str, values: &[&str]) -> String {
    asktab_phrases::fill(t(english), values)
}

/// A message from one of the library crates.
pub fn tm(english: impl ToString) -> String {
    asktab_phrases::message(language(), &english.to_string())
}

fn apply(format: fn(&Locale) -> &Function, value: JsValue) -> Option<String> {
    LOCALE.with_borrow(|locale| format(locale).call1(&JsValue::NULL, &value).ok()?.as_string())
}

pub fn count(count: u64) -> String {
    apply(|it| &it.number, count.into()).unwrap_or_else(|| count.to_string())
}

pub fn rows(rows: u64) -> String {
    if rows == 1 { t("1 row").to_owned() } else { tf("{0} rows", &[&count(rows)]) }
}

pub fn decimal_mark() -> char {
    if cell(&Value::Float(0.5), ColumnType::Number).contains(',') { ',' } else { '.' }
}

/// The type to write a column as. Years are numbers that take no separator.
pub fn written_as<'a>(kind: ColumnType, mut cells: impl Iterator<Item = &'a Value>) -> ColumnType {
    let is_year = |cell: &Value| matches!(cell, Value::Null | Value::Int(1_800..=2_200));
    if cells.all(is_year) { ColumnType::Text } else { kind }
}

pub fn cell(value: &Value, kind: ColumnType) -> String {
    // Saved or shared rows may hold any text in a column of dates.
    let instant = |iso: &str| Some(Date::parse(iso)).filter(|it| it.is_finite()).map(JsValue::from);
    let formatted = match (value, kind) {
        (Value::Int(whole), ColumnType::Number) => apply(|it| &it.number, (*whole).into()),
        (Value::Float(number), _) => apply(|it| &it.number, (*number).into()),
        (Value::Text(iso), ColumnType::Date) => {
            instant(iso).and_then(|at| apply(|it| &it.date, at))
        }
        (Value::Text(iso), ColumnType::Datetime) => {
            instant(&format!("{iso}Z")).and_then(|at| apply(|it| &it.moment, at))
        }
        _ => None,
    };
    formatted.unwrap_or_else(|| value.to_string())
}

/// A number with its unit.
pub fn figure(value: &Value, unit: Option<&str>) -> String {
    let number = match value {
        // Cents on a large sum would only hide its size.
        Value::Float(it) if it.abs() >= 1e6 => cell(&Value::Float(it.round()), ColumnType::Number),
        _ => cell(value, ColumnType::Number),
    };
    with_unit(number, unit)
}

pub fn with_unit(number: String, unit: Option<&str>) -> String {
    match unit {
        None => number,
        Some("%") => number + "%",
        Some(unit) => format!("{number} {unit}"),
    }
}

pub fn duration(millis: f64) -> String {
    if millis < 1_000.0 {
        tf("{0} ms", &[&format!("{millis:.0}")])
    } else {
        tf("{0} s", &[&cell(&Value::Float((millis / 100.0).round() / 10.0), ColumnType::Number)])
    }
}

pub fn time_of_day() -> String {
    apply(|it| &it.time, Date::now().into()).unwrap_or_default()
}
