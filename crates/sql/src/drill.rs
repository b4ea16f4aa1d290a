//! From one row of a result back to the rows that it was computed from.

use asktab_protocol::Value as Cell;
use sqlparser::ast::{
    BinaryOperator, Expr, GroupByExpr, SelectItem, SetExpr, TableFactor, WildcardAdditionalOptions,
};

use crate::CheckedQuery;
use crate::functions::is_aggregate;
use crate::parse::literal_of;
use crate::syntax::{
    arguments, fill, function_name, name, operand, print, print_part, unbracketed,
};
use crate::walk::{Step, contains, walk};

/// A figure over time, in the terms of the one table that it is computed from.
#[derive(Debug, PartialEq)]
pub struct FigureSource {
    pub table: String,
    pub date_column: String,
    pub formula: String,
    /// The query's filters, but for those on the date.
    pub condition: Option<String>,
}

impl CheckedQuery {
    fn output(&self, column: &str) -> Option<Expr> {
        let SetExpr::Select(select) = &*self.tree().body else { return None };
        let place = self.columns().iter().position(|own| own == column)?;
        match (&select.projection[..], select.projection.get(place)) {
            ([SelectItem::Wildcard(_)], _) => Some(Expr::Identifier(name(column))),
            (_, Some(SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. })) => {
                Some(expr.clone())
            }
            _ => None,
        }
    }

    fn tests_for(&self, keys: &[(String, Cell)]) -> Option<Vec<Expr>> {
        let test = |(column, value): &(String, Cell)| {
            let key = of_one_row(self.output(column)?)?;
            Some(match value {
                Cell::Null => fill("$1 IS NULL", &[&key]),
                _ => fill("$1 = $2", &[&key, &literal_of(value)]),
            })
        };
        keys.iter().map(test).collect()
    }

    /// Where `figure` comes from, along the dates in `time`, for the series that `keys` name.
    pub fn figure_source(
        &self,
        time: &str,
        figure: &str,
        keys: &[(String, Cell)],
    ) -> Option<FigureSource> {
        let (SetExpr::Select(select), [need], None) =
            (&*self.tree().body, self.needs(), &self.tree().with)
        else {
            return None;
        };
        if !matches!(&select.from[..], [from] if from.joins.is_empty() && matches!(from.relation, TableFactor::Table { .. }))
        {
            return None;
        }
        let bare = |mut expr: Expr| {
            let mut unqualify = |part: &mut Expr| {
                if let Expr::CompoundIdentifier(parts) = part {
                    *part = Expr::Identifier(parts[parts.len() - 1].clone());
                }
                Step::Descend
            };
            walk(&mut expr, &mut unqualify).ok().map(|()| expr)
        };
        let reads = |expr: &Expr, column: &str| {
            contains(expr, |part| matches!(part, Expr::Identifier(it) if it.value == column))
        };
        let time = bare(self.output(time)?)?;
        let date_column = need.columns.iter().find(|it| reads(&time, &it.name))?.name.clone();
        let (mut open, mut tests) =
            (Vec::from_iter(select.selection.clone()), self.tests_for(keys)?);
        while let Some(test) = open.pop() {
            match unbracketed(&test) {
                Expr::BinaryOp { left, op: BinaryOperator::And, right } => {
                    open.extend([(**right).clone(), (**left).clone()])
                }
                _ => tests.push(test),
            }
        }
        let (on_date, others): (Vec<_>, Vec<_>) =
            tests.into_iter().filter_map(bare).partition(|it| reads(it, &date_column));
        // A test on the date and more cannot be dropped without changing which rows count.
        if on_date.iter().any(|test| {
            need.columns.iter().any(|it| it.name != date_column && reads(test, &it.name))
        }) {
            return None;
        }
        let others: Vec<String> = others.into_iter().map(|it| print_part(operand(it))).collect();
        let condition = (!others.is_empty()).then(|| others.join(" AND "));
        Some(FigureSource {
            table: need.table.clone(),
            date_column,
            formula: print_part(bare(self.output(figure)?)?),
            condition,
        })
    }

    /// A query for the rows behind the `figure` whose labels are `keys`: columns of the result, with
    /// their values. `None` where a label is no property of single rows, as in a `UNION`.
    pub fn rows_behind(&self, keys: &[(String, Cell)], figure: &str) -> Option<String> {
        let mut query = self.tree().clone();
        let SetExpr::Select(select) = &mut *query.body else { return None };
        let mut conditions = Vec::from_iter(select.selection.clone());
        conditions.extend(self.tests_for(keys)?);
        if let Some(Expr::Function(call)) = self.output(figure).as_ref().map(unbracketed) {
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
