//! One expression over one table, from a person or a model, made safe to set inside another query.

use asktab_protocol::{Catalog, Table, Value};
use sqlparser::ast::{Expr, Query, SelectItem, SetExpr};

use crate::functions::is_aggregate;
use crate::syntax::{function_name, name, print_part};
use crate::{Refusal, check, edit_expressions, parse, quote_name};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Formula {
    pub tree: Expr,
    pub sql: String,
    pub aggregates: bool,
    pub columns: Vec<String>,
}

/// It reads one row, or aggregates rows, and gives the same at any time. Its columns are written
/// with `alias` before them, if there is one.
pub fn formula(
    text: &str,
    parameters: &[Value],
    table: &Table,
    alias: Option<&str>,
) -> Result<Formula, Refusal> {
    let query = |expr: &str| format!("SELECT {expr}\nFROM {}", quote_name(&table.name));
    let not_one = || Refusal::unsupported("Anything but one expression");
    let written = parse::single_query(&query(text))?;
    let own = first_item(&written).ok_or_else(not_one)?;
    if parse::single_query(&query(&print_part(own)))?.to_string() != written.to_string() {
        return Err(not_one());
    }
    let checked = check(
        &query(text),
        parameters,
        &Catalog { tables: vec![table.clone()], ..Catalog::default() },
    )?;
    let mut expr = first_item(checked.tree()).ok_or_else(not_one)?;
    let (mut aggregates, mut refusal) = (false, None);
    edit_expressions(&mut expr, |part| {
        aggregates |= is_aggregate(part);
        let column = match part {
            Expr::Identifier(column) => column.clone(),
            Expr::CompoundIdentifier(path) if let Some(column) = path.last() => column.clone(),
            Expr::Subquery(_) | Expr::InSubquery { .. } | Expr::Exists { .. } => {
                return refusal = Some("A subquery in a formula");
            }
            Expr::Function(call) if call.over.is_some() => {
                return refusal = Some("A window function in a formula");
            }
            Expr::Function(call)
                if ["random", "now", "current_date"].contains(&&*function_name(call)) =>
            {
                return refusal = Some("A formula that changes from run to run");
            }
            _ => return,
        };
        *part = match alias {
            Some(alias) => Expr::CompoundIdentifier(vec![name(alias), column]),
            None => Expr::Identifier(column),
        };
    });
    let columns =
        checked.needs().iter().flat_map(|it| &it.columns).map(|it| it.name.clone()).collect();
    refusal.map_or_else(
        || Ok(Formula { sql: print_part(expr.clone()), tree: expr, aggregates, columns }),
        |it| Err(Refusal::unsupported(it)),
    )
}

fn first_item(query: &Query) -> Option<Expr> {
    let SetExpr::Select(select) = &*query.body else { return None };
    match select.projection.first()? {
        SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } => {
            Some(expr.clone())
        }
        _ => None,
    }
}
