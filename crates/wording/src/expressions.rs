//! Expressions as phrases, with brackets wherever their parts could be read in two ways.

use asktab_protocol::{ColumnType, Value};
use asktab_query::{Comparison, Expr};
use asktab_semantic::Operator;
use asktab_text::{format_number, format_value};

use crate::scope::Scope;

/// Whole numbers below this have no separator, since they are often years.
const LEAST_GROUPED: u64 = 10_000;

/// From the tightest to the loosest.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Binding {
    Word,
    /// "total Revenue"
    Noun,
    Product,
    Sum,
    /// A test, or a figure with words that trail after it.
    Clause,
    /// Tests joined by "and" or "or".
    Junction,
}

#[derive(Debug, Clone)]
pub struct Phrase {
    pub text: String,
    pub binding: Binding,
}

impl Phrase {
    pub fn new(text: String, binding: Binding) -> Self {
        Self { text, binding }
    }
}

impl Scope<'_> {
    pub fn text(&self, expr: &Expr) -> String {
        self.phrase(expr).text
    }

    /// In brackets, if it binds more loosely than its place allows.
    pub fn within(&self, expr: &Expr, loosest: Binding) -> String {
        self.enclose(self.phrase(expr), loosest)
    }

    pub fn enclose(&self, Phrase { text, binding }: Phrase, loosest: Binding) -> String {
        if binding > loosest { self.say("join.brackets", &[&text]) } else { text }
    }

    /// "a, b and c". One alone needs no brackets.
    pub fn all(&self, phrases: impl IntoIterator<Item = Phrase>, loosest: Binding) -> String {
        let phrases = Vec::from_iter(phrases);
        let loosest = if phrases.len() == 1 { Binding::Junction } else { loosest };
        self.messages.list("join.and", phrases.into_iter().map(|it| self.enclose(it, loosest)))
    }

    /// The keys after `per`.
    pub fn keys(&self, keys: &[Expr]) -> String {
        self.all(keys.iter().map(|it| self.phrase(it)), Binding::Sum)
    }

    pub fn phrase(&self, expr: &Expr) -> Phrase {
        let word = |text| Phrase::new(text, Binding::Word);
        match expr {
            Expr::Name(name) => self.name(name),
            Expr::Row(path) if path.is_empty() => word(self.say("value.rows", &[])),
            Expr::Row(path) => word(self.say("value.rows_of", &[&path.join(" → ")])),
            Expr::Literal(value) => word(self.literal(value)),
            Expr::Period(when) => word(self.messages.when(*when, self.wording.today)),
            Expr::Lookup(query) => word(self.say("join.brackets", &[&self.lookup(query)])),
            Expr::Call(call) => self.call(call),
            Expr::Arithmetic(operator, parts) => {
                let (sign, own, right) = match operator {
                    Operator::Plus => ("+", Binding::Sum, Binding::Product),
                    Operator::Minus => ("−", Binding::Sum, Binding::Product),
                    Operator::Times => ("×", Binding::Product, Binding::Noun),
                    Operator::Divide => ("/", Binding::Product, Binding::Noun),
                };
                let (left, right) = (self.within(&parts[0], own), self.within(&parts[1], right));
                Phrase::new(format!("{left} {sign} {right}"), own)
            }
            Expr::Earlier(comparison, figure, span) => {
                let id = match comparison {
                    Comparison::Previous => "figure.previous",
                    Comparison::Change => "figure.change",
                    Comparison::Growth => "figure.growth",
                };
                let figure = self.within(figure, Binding::Noun);
                Phrase::new(
                    self.say(id, &[&figure, &self.messages.earlier(*span)]),
                    Binding::Clause,
                )
            }
            Expr::And(tests) => self.junction("join.both", tests),
            Expr::Or(tests) => self.junction("join.either", tests),
            Expr::Not(denied) => {
                let text = self.test(denied, true);
                let whole = || self.say("test.not", &[&self.within(denied, Binding::Word)]);
                Phrase::new(text.unwrap_or_else(whole), Binding::Clause)
            }
            Expr::Compare(..)
            | Expr::Between(_)
            | Expr::In(..)
            | Expr::InQuery(..)
            | Expr::IsBlank(_)
            | Expr::Has(..) => {
                Phrase::new(self.test(expr, false).unwrap_or_default(), Binding::Clause)
            }
        }
    }

    fn junction(&self, id: &str, tests: &[Expr]) -> Phrase {
        let tests = tests.iter().map(|it| self.within(it, Binding::Clause));
        Phrase::new(self.messages.join(id, tests), Binding::Junction)
    }

    /// A number is never rounded: the reading must show the very one that is compared with.
    fn literal(&self, value: &Value) -> String {
        let language = self.messages.language;
        match value {
            Value::Null => self.say("sentence.blank", &[]),
            Value::Text(text) => self.say("value.text", &[text]),
            Value::Int(number) if number.unsigned_abs() < LEAST_GROUPED => number.to_string(),
            Value::Float(number) => {
                let decimal_mark = format_number(0.5, language).replace(['0', '5'], "");
                number.to_string().replace('.', &decimal_mark)
            }
            Value::Int(_) | Value::Bool(_) => format_value(value, ColumnType::Number, language),
        }
    }
}
