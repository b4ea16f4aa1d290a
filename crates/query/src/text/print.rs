//! Writes the text form, with no more quotes or brackets than it needs.

use std::fmt::{Display, Formatter, Result};

use asktab_protocol::Value;
use asktab_semantic::{Comparator, Grain, Operator};
use asktab_sql::{quote_name, quote_text};
use chrono::Datelike;

use super::{COMPARISONS, ENDS, KEYWORDS, SET_OPERATORS, continues_word, starts_word};
use crate::{Call, Cut, Expr, Name, Output, Query, Select, SortKey, Span, Step, When};

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Or,
    And,
    Not,
    Test,
    Sum,
    Product,
    Operand,
}

fn word_for<T: PartialEq>(words: &[(&'static str, T)], meaning: &T) -> &'static str {
    words.iter().find(|it| it.1 == *meaning).expect("every variant has a word").0
}

fn name(name: &str) -> String {
    let is_plain = |word: &str| {
        word.starts_with(starts_word)
            && word.chars().all(continues_word)
            && !KEYWORDS.contains(&word)
    };
    if name.split(' ').all(is_plain) { name.to_owned() } else { quote_name(name) }
}

fn path(path: &[String]) -> String {
    path.iter().map(|it| name(it) + ".").collect()
}

fn joined<T: Display>(all: impl IntoIterator<Item = T>, separator: &str) -> String {
    Vec::from_iter(all.into_iter().map(|it| it.to_string())).join(separator)
}

/// Nothing where there are no parts.
fn clause<T: Display>(keyword: &str, parts: impl IntoIterator<Item = T>) -> String {
    match joined(parts, ", ") {
        list if list.is_empty() => list,
        list => format!("{keyword} {list}"),
    }
}

fn spaced(clauses: impl IntoIterator<Item = String>) -> String {
    joined(clauses.into_iter().filter(|it| !it.is_empty()), " ")
}

fn select(select: &Select, table: Option<&String>) -> String {
    spaced([
        joined(&select.items, ", "),
        clause("from", table.map(|it| name(it))),
        clause("by", &select.by),
        clause("where", &select.filter),
        clause("having", &select.having),
        clause("sort", &select.sort),
        joined(&select.cut, ""),
    ])
}

impl Display for Query {
    fn fmt(&self, out: &mut Formatter) -> Result {
        out.write_str(&select(&self.select, self.table.as_ref()))?;
        self.steps.iter().try_for_each(|step| write!(out, " {step}"))
    }
}

impl Display for Step {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Self::Then(next) => write!(out, "| {next}"),
            Self::Combine(operator, other) => {
                write!(out, "{} {{{other}}}", word_for(&SET_OPERATORS, operator))
            }
        }
    }
}

impl Display for Select {
    fn fmt(&self, out: &mut Formatter) -> Result {
        out.write_str(&select(self, None))
    }
}

impl Display for Output {
    fn fmt(&self, out: &mut Formatter) -> Result {
        out.write_str(&spaced([
            self.expr.to_string(),
            clause("as", self.name.as_deref().map(name)),
        ]))
    }
}

impl Display for SortKey {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}{}", self.expr, if self.descending { " desc" } else { "" })
    }
}

impl Display for Cut {
    fn fmt(&self, out: &mut Formatter) -> Result {
        out.write_str(&spaced([
            clause(word_for(&ENDS, &self.end), [self.count]),
            clause("by", &self.key),
            clause("skip", Some(self.skip).filter(|it| *it > 0)),
            clause("per", &self.per),
        ]))
    }
}

impl Display for Name {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}{}", path(&self.path), name(&self.name))
    }
}

impl Display for Call {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let inside = [
            joined(&self.arguments, ", "),
            clause("per", &self.per),
            clause("where", &self.filter),
        ];
        write!(out, "{}({})", self.function.name(), spaced(inside))
    }
}

impl Display for Span {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(
            out,
            "{} {}{}",
            self.count,
            self.grain.name(),
            if self.count == 1 { "" } else { "s" }
        )
    }
}

impl Display for When {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Self::Fixed(Grain::Year, start) => write!(out, "{}", start.year()),
            Self::Fixed(Grain::Quarter, start) => {
                write!(out, "{}-Q{}", start.year(), start.month0() / 3 + 1)
            }
            Self::Fixed(Grain::Month, start) => {
                write!(out, "{}-{:02}", start.year(), start.month())
            }
            Self::Fixed(_, day) => write!(out, "{day}"),
            Self::This(Grain::Day) => out.write_str("today"),
            Self::This(grain) => write!(out, "this {}", grain.name()),
            Self::Last(grain) => write!(out, "last {}", grain.name()),
            Self::Next(grain) => write!(out, "next {}", grain.name()),
            Self::Past(span) => write!(out, "last {span}"),
            Self::Coming(span) => write!(out, "next {span}"),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, out: &mut Formatter) -> Result {
        out.write_str(&written(self).0)
    }
}

/// In brackets, if it binds more loosely than its place needs.
fn within(expr: &Expr, place: Binding) -> String {
    match written(expr) {
        (text, binding) if binding < place => format!("({text})"),
        (text, _) => text,
    }
}

fn written(expr: &Expr) -> (String, Binding) {
    let value = |it: &Expr| within(it, Binding::Sum);
    let operand = |text| (text, Binding::Operand);
    match expr {
        Expr::Name(name) => operand(name.to_string()),
        Expr::Row(tables) => operand(path(tables) + "*"),
        Expr::Literal(Value::Text(text)) => operand(quote_text(text)),
        Expr::Literal(other) => operand(other.to_string()),
        Expr::Period(when) => operand(when.to_string()),
        Expr::Lookup(query) => operand(format!("{{{query}}}")),
        Expr::Call(call) => operand(call.to_string()),
        Expr::Has(table, filter) => {
            operand(format!("has({})", spaced([name(table), clause("where", filter)])))
        }
        Expr::Earlier(comparison, figure, span) => {
            let span =
                if span.count == 1 { span.grain.name().to_owned() } else { span.to_string() };
            operand(format!("{}({figure}, {span})", word_for(&COMPARISONS, comparison)))
        }
        Expr::Arithmetic(operator, parts) => {
            let (own, right) = match operator {
                Operator::Plus | Operator::Minus => (Binding::Sum, Binding::Product),
                Operator::Times | Operator::Divide => (Binding::Product, Binding::Operand),
            };
            let symbol = operator.symbol();
            (format!("{} {symbol} {}", within(&parts[0], own), within(&parts[1], right)), own)
        }
        Expr::And(all) => {
            (joined(all.iter().map(|it| within(it, Binding::Not)), " and "), Binding::And)
        }
        Expr::Or(all) => {
            (joined(all.iter().map(|it| within(it, Binding::And)), " or "), Binding::Or)
        }
        Expr::Not(denied) => match test(denied, true) {
            Some(text) => (text, Binding::Test),
            None => (format!("not {}", within(denied, Binding::Not)), Binding::Not),
        },
        Expr::Compare(comparator, parts) if *comparator != Comparator::Equal => {
            let [left, right] = parts.each_ref().map(value);
            (format!("{left} {} {right}", comparator.symbol()), Binding::Test)
        }
        Expr::Compare(..)
        | Expr::Between(_)
        | Expr::In(..)
        | Expr::InQuery(..)
        | Expr::IsBlank(_) => (test(expr, false).unwrap_or_default(), Binding::Test),
    }
}

/// The tests that have their denial inside them, as `not in` has.
fn test(expr: &Expr, is_denied: bool) -> Option<String> {
    let value = |it: &Expr| within(it, Binding::Sum);
    let not = if is_denied { "not " } else { "" };
    Some(match expr {
        Expr::Compare(Comparator::Equal, parts) => match &**parts {
            [subject, Expr::Period(when)] => format!("{} {not}in {when}", value(subject)),
            [left, right] => {
                format!("{} {} {}", value(left), if is_denied { "!=" } else { "=" }, value(right))
            }
        },
        Expr::Between(parts) => {
            let [subject, low, high] = parts.each_ref().map(value);
            format!("{subject} {not}between {low} and {high}")
        }
        Expr::In(subject, values) => {
            format!("{} {not}in ({})", value(subject), joined(values, ", "))
        }
        Expr::InQuery(subject, query) => format!("{} {not}in {{{query}}}", value(subject)),
        Expr::IsBlank(subject) => format!("{} is {not}blank", value(subject)),
        _ => return None,
    })
}
