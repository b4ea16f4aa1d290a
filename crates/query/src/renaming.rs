//! Has a query follow its tables and columns to other names.

use crate::{Expr, Name, Query, Step};

/// The new name of a table, or of one of its columns, if it has one.
pub type Renaming<'a> = &'a dyn Fn(&str, Option<&str>) -> Option<String>;

impl Query {
    pub fn rename(&mut self, renaming: Renaming) {
        rename_query(self, "", renaming);
    }
}

fn rename_query(query: &mut Query, enclosing: &str, renaming: Renaming) {
    let table = query.table.clone().unwrap_or(enclosing.to_owned());
    query.table.iter_mut().for_each(|it| rename_table(it, renaming));
    let select = &mut query.select;
    let outputs = select.items.iter_mut().chain(&mut select.by).map(|it| &mut it.expr);
    let sort = select.sort.iter_mut().map(|it| &mut it.expr);
    let cut = select.cut.iter_mut().flat_map(|it| it.key.iter_mut().chain(&mut it.per));
    for expr in outputs.chain(&mut select.filter).chain(&mut select.having).chain(sort).chain(cut) {
        rename_expr(expr, &table, renaming);
    }
    for step in &mut query.steps {
        if let Step::Combine(_, other) = step {
            rename_query(other, enclosing, renaming);
        }
    }
}

fn rename_table(name: &mut String, renaming: Renaming) {
    if let Some(new) = renaming(name, None) {
        *name = new;
    }
}

fn rename_expr(expr: &mut Expr, table: &str, renaming: Renaming) {
    match expr {
        Expr::Name(Name { path, name }) => {
            if let Some(new) = renaming(path.last().map_or(table, String::as_str), Some(name)) {
                *name = new;
            }
            path.iter_mut().for_each(|it| rename_table(it, renaming));
        }
        Expr::Row(path) => path.iter_mut().for_each(|it| rename_table(it, renaming)),
        Expr::Has(other, filter) => {
            filter.iter_mut().for_each(|it| rename_expr(it, other, renaming));
            rename_table(other, renaming);
        }
        Expr::Lookup(query) | Expr::InQuery(_, query) => rename_query(query, table, renaming),
        _ => {}
    }
    expr.parts_mut().into_iter().for_each(|it| rename_expr(it, table, renaming));
}
