//! Text in double quotes, which SQLite and MySQL allow and standard SQL reads as a name.

use sqlparser::ast::{BinaryOperator as Op, Expr};

use super::Binder;
use crate::syntax::{function_name, text};
use crate::walk::contains;

impl Binder<'_> {
    /// Reads `"Astana"` as text, as SQLite and MySQL do, where no column has that name.
    fn read_as_text(&self, expr: &mut Expr) {
        if let Expr::Identifier(ident) = expr
            && ident.quote_style == Some('"')
            && self.unqualified(&ident.value, false) == Ok(None)
        {
            *expr = text(&ident.value);
        }
    }

    /// Only a place that takes a value may hold such text. Elsewhere it is a misspelled column,
    /// and taking it for text would give a wrong answer without a word.
    pub(super) fn read_values_as_text(&self, expr: &mut Expr) {
        let is_column = |side: &Expr| match side {
            Expr::Identifier(ident) => self.unqualified(&ident.value, false) != Ok(None),
            other => contains(other, |part| {
                matches!(part, Expr::Identifier(_) | Expr::CompoundIdentifier(_))
            }),
        };
        match expr {
            Expr::BinaryOp { left, op: Op::Eq | Op::NotEq, right } if is_column(right) => {
                self.read_as_text(if is_column(left) { right } else { left });
            }
            Expr::BinaryOp { right, op: Op::Eq | Op::NotEq, .. } => self.read_as_text(right),
            Expr::BinaryOp { right, op: Op::Lt | Op::LtEq | Op::Gt | Op::GtEq, .. } => {
                self.read_wordless_as_text(right);
            }
            Expr::BinaryOp { left, op: Op::StringConcat, right } => {
                [left, right].into_iter().for_each(|side| self.read_wordless_as_text(side));
            }
            Expr::Between { low, high, .. } => {
                [low, high].into_iter().for_each(|bound| self.read_wordless_as_text(bound));
            }
            Expr::Like { pattern, .. } | Expr::ILike { pattern, .. } => self.read_as_text(pattern),
            Expr::InList { list, .. } => list.iter_mut().for_each(|item| self.read_as_text(item)),
            Expr::Case { operand, conditions, else_result, .. } => {
                for branch in conditions.iter_mut().filter(|_| operand.is_some()) {
                    self.read_as_text(&mut branch.condition);
                }
                // Labels, unless a branch gives a column or a number.
                let results = conditions.iter_mut().map(|branch| &mut branch.result);
                let mut results: Vec<&mut Expr> =
                    results.chain(else_result.as_deref_mut()).collect();
                let is_label = |result: &Expr| match result {
                    Expr::Identifier(_) => !is_column(result),
                    other => crate::syntax::as_text(other).is_some(),
                };
                if results.len() > 1 && results.iter().all(|result| is_label(result)) {
                    results.iter_mut().for_each(|result| self.read_as_text(result));
                }
            }
            Expr::Function(call) => {
                let formats = ["strftime", "date_format"].contains(&&*function_name(call));
                for argument in crate::syntax::arguments_mut(call) {
                    if formats && argument.to_string().contains('%') {
                        self.read_as_text(argument);
                    }
                }
            }
            _ => {}
        }
    }

    /// Such as `"2024-01-31"` and `", "`, which no one means as a column.
    fn read_wordless_as_text(&self, expr: &mut Expr) {
        if matches!(expr, Expr::Identifier(ident) if !ident.value.contains(char::is_alphabetic)) {
            self.read_as_text(expr);
        }
    }
}
