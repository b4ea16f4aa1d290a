//! From one row of a result back to the rows that it was computed from.

use asktab_protocol::Value as Cell;
use sqlparser::ast::{
    BinaryOperator, Expr, GroupByExpr, SelectItem, SetExpr, WildcardAdditionalOptions,
};

use crate::CheckedQuery;
use crate::functions::is_aggregate;
use crate::parse::literal_of;
use crate::syntax::{arguments, fill, function_name, name, operand, print, unbracketed};
use crate::walk::contains;

impl CheckedQuery {
    /// A query for the rows behind the `figure` whose labels are `keys`: columns of the result, with
    /// their values. `None` where a label is no property of single rows, as in a `UNION`.
    pub fn rows_behind(&self, keys: &[(String, Cell)], figure: &str) -> Option<String> {
        let mut query = self.tree().clone();
        let SetExpr::Select(select) = &mut *query.body else { return None };
        let output = |column: &str| {
            let place = self.columns().iter().position(|own| own == column)?;
            match &select.projection[..] {
                [SelectItem::Wildcard(_)] => Some(Expr::Identifier(name(column))),
                items => match items.get(place)? {
                    SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } => {
                        Some(expr.clone())
                    }
                    _ => None,
                },
            }
        };
        let mut conditions = Vec::from_iter(select.selection.clone());
        for (column, value) in keys {
            let key = of_one_row(output(column)?)?;
            conditions.push(match value {
                Cell::Null => fill("$1 IS NULL", &[&key]),
                _ => fill("$1 = $2", &[&key, &literal_of(value)]),
            });
        }
        if let Some(Expr::Function(call)) = output(figure).as_ref().map(unbracketed) {
            conditions.extend(call.filter.as_deref().cloned());
        }
        select.selection = conditions.into_iter().reduce(|left, right| Expr::BinaryOp {
            left: Box::new(operand(left)),
            op: BinaryOperator::And,
            right: Box::new(operand(right)),
        });
        select.projection = vec![SelectItem::Wildcard(WildcardAdditionalOptions::default())];
        select.group_by = GroupByExpr::Expressions(Vec::new(), Vec::new());
        (select.distinct, select.having, select.qualify) = (None, None, None);
        select.named_window.clear();
        (query.order_by, query.limit_clause) = (None, None);
        Some(print(&query, true))
    }
}

fn of_one_row(label: Expr) -> Option<Expr> {
    let label = match unbracketed(&label) {
        Expr::Function(call) if function_name(call) == "only_value" => {
            (*arguments(call).first()?).clone()
        }
        _ => label,
    };
    let spans_rows = |part: &Expr| {
        is_aggregate(part) || matches!(part, Expr::Function(call) if call.over.is_some())
    };
    (!contains(&label, spans_rows)).then_some(label)
}
