//! Small builders and readers of the syntax tree, and the way back to text.

use std::convert::Infallible;
use std::ops::ControlFlow;

use sqlparser::ast::{
    Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, Query, Value,
    ValueWithSpan, VisitMut, VisitorMut,
};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::Parser;

use crate::{edit, edit_expressions};

pub fn quote_name(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub fn quote_text(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// A cell as it is written in a query.
pub fn literal(cell: &asktab_protocol::Value) -> String {
    cell.as_str().map_or_else(|| crate::parse::literal_of(cell).to_string(), quote_text)
}

pub fn print_part(mut tree: impl VisitMut + std::fmt::Display) -> String {
    // sqlparser guesses that a quote is already escaped when another or a backslash stands next
    // to it. Escaping all of them first makes that guess always right.
    struct Escape;
    impl VisitorMut for Escape {
        type Break = Infallible;

        fn pre_visit_ident(&mut self, ident: &mut Ident) -> ControlFlow<Infallible> {
            if let Some(quote) = ident.quote_style {
                ident.value = ident.value.replace(quote, &format!("{quote}{quote}"));
            }
            ControlFlow::Continue(())
        }

        fn pre_visit_value(&mut self, literal: &mut ValueWithSpan) -> ControlFlow<Infallible> {
            if let Value::SingleQuotedString(text) = &mut literal.value {
                *text = text.replace('\'', "''");
            }
            ControlFlow::Continue(())
        }
    }
    edit(&mut tree, &mut Escape);
    tree.to_string()
}

/// A tree as text that parses back to it, whatever quotes its names and values hold.
pub fn print(query: &Query, on_several_lines: bool) -> String {
    let line = print_part(query.clone());
    let indented = on_several_lines.then(|| crate::layout::by_clauses(&line));
    // Indenting must not make the text too long to be checked again.
    indented.filter(|text| text.len() <= crate::limits::MAX_BYTES).unwrap_or(line)
}

/// Cuts text that a message quotes.
pub(crate) fn shorten(text: &str) -> String {
    match text.char_indices().nth(160) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub(crate) fn name(value: &str) -> Ident {
    Ident::with_quote('"', value)
}

pub(crate) fn text(value: &str) -> Expr {
    Expr::value(Value::SingleQuotedString(value.to_owned()))
}

pub(crate) fn as_text(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Value(ValueWithSpan { value: Value::SingleQuotedString(text), .. }) => Some(text),
        _ => None,
    }
}

pub(crate) fn as_position(expr: &Expr) -> Option<usize> {
    match expr {
        Expr::Value(ValueWithSpan { value: Value::Number(digits, _), .. }) => digits.parse().ok(),
        _ => None,
    }
}

/// The way that `GROUP BY` and `ORDER BY` name the result's column at `index`.
pub(crate) fn position(index: usize) -> Expr {
    Expr::value(Value::Number((index + 1).to_string(), false))
}

pub(crate) fn unbracketed(mut expr: &Expr) -> &Expr {
    while let Expr::Nested(inner) = expr {
        expr = inner;
    }
    expr
}

/// Brackets an expression unless it binds tighter than any operator.
pub fn operand(expr: Expr) -> Expr {
    match expr {
        Expr::Identifier(_)
        | Expr::CompoundIdentifier(_)
        | Expr::Value(_)
        | Expr::TypedString(_)
        | Expr::Interval(_)
        | Expr::Function(_)
        | Expr::Cast { .. }
        | Expr::Case { .. }
        | Expr::Subquery(_)
        | Expr::Nested(_) => expr,
        other => Expr::Nested(Box::new(other)),
    }
}

pub(crate) fn function_name(call: &Function) -> String {
    call.name.to_string().to_lowercase()
}

/// The arguments that are plain expressions, so not `*`.
pub(crate) fn arguments(call: &Function) -> Vec<&Expr> {
    let FunctionArguments::List(list) = &call.args else { return Vec::new() };
    let plain = list.args.iter().filter_map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr),
        _ => None,
    });
    plain.collect()
}

pub(crate) fn arguments_mut(call: &mut Function) -> Vec<&mut Expr> {
    let FunctionArguments::List(list) = &mut call.args else { return Vec::new() };
    let plain = list.args.iter_mut().filter_map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr),
        _ => None,
    });
    plain.collect()
}

/// Builds an expression from one of this crate's own patterns, with `parts` for `$1`, `$2`…
pub(crate) fn fill(pattern: &str, parts: &[&Expr]) -> Expr {
    let mut built = Parser::new(&GenericDialect)
        .try_with_sql(pattern)
        .and_then(|mut parser| parser.parse_expr())
        .expect("the guard's patterns are valid SQL");
    edit_expressions(&mut built, |expr| {
        if let Expr::Value(ValueWithSpan { value: Value::Placeholder(slot), .. }) = expr {
            let index: usize = slot[1..].parse().expect("a pattern's slots are numbered");
            *expr = operand(parts[index - 1].clone());
        }
    });
    operand(built)
}

/// Whether two names are the same to a person.
pub fn same_name(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}
