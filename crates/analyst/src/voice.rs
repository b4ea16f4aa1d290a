//! Sentences and figures in the reader's language, for reports and answers from texts.

use asktab_llm::Told;
use asktab_protocol::{ColumnType, Language, Value};
use asktab_text::{format_number, format_value};

#[derive(Clone, Copy)]
pub(crate) struct Voice(pub Language);

impl Voice {
    /// A phrase of `crates/phrases/prose.toml`, kept apart from its values so that a model can
    /// reword it without seeing them.
    pub fn tells(self, english: &'static str, values: &[&str]) -> Told {
        let values = values.iter().map(|it| (*it).to_owned()).collect();
        Told { template: asktab_phrases::prose(self.0, english), values }
    }

    pub fn tell(self, english: &'static str, values: &[&str]) -> String {
        asktab_phrases::fill(asktab_phrases::prose(self.0, english), values)
    }

    pub fn filled(told: &Told) -> String {
        asktab_phrases::fill(told.template, &Vec::from_iter(told.values.iter().map(String::as_str)))
    }

    /// Sentences as the language sets them in a row.
    pub fn joined(self, sentences: impl IntoIterator<Item = String>) -> String {
        Vec::from_iter(sentences).join(if self.0 == Language::Chinese { "" } else { " " })
    }

    pub fn number(self, value: f64) -> String {
        // Cents on a large sum would only hide its size.
        format_number(if value.abs() >= 1e4 { value.round() } else { value }, self.0)
    }

    pub fn figure(self, value: f64, unit: Option<&str>) -> String {
        match unit {
            None => self.number(value),
            Some("%") => self.number(value) + "%",
            Some(unit) => format!("{} {unit}", self.number(value)),
        }
    }

    pub fn signed(self, change: f64, unit: Option<&str>) -> String {
        format!("{}{}", if change < 0.0 { "-" } else { "+" }, self.figure(change.abs(), unit))
    }

    /// An ISO date or time, without seconds that are zero.
    pub fn date(self, cell: &Value) -> String {
        let text = format_value(cell, ColumnType::Date, self.0);
        text.strip_suffix(":00").unwrap_or(&text).to_owned()
    }

    pub fn label(self, cell: &Value) -> String {
        match cell {
            Value::Null => asktab_resolver::say(self.0, "blank_label", &[]),
            Value::Bool(_) => format_value(cell, ColumnType::Boolean, self.0),
            _ => cell.to_string().replace(char::is_control, " "),
        }
    }
}
