//! DataFusion names a key by its text without casts and brackets, and then cannot group by both
//! `sold_at` and `CAST(sold_at AS DATE)`. A numbered call that changes nothing keeps them apart.

use std::collections::HashSet;
use std::convert::Infallible;
use std::ops::ControlFlow::{self, Continue};
use std::sync::Arc;

use asktab_sql::{edit, edit_expressions};
use datafusion::logical_expr::ScalarUDF;
use datafusion::sql::sqlparser::ast::{
    Expr, GroupByExpr, Query, Select, SelectItem, VisitMut, VisitorMut,
};
use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::parser::Parser;

use super::kernel::Kernel;

/// The guard does not know it, so no query can call it.
pub(crate) fn numbered_key() -> Arc<ScalarUDF> {
    Kernel {
        name: "numbered_key",
        takes: |given| Some(given.to_vec()),
        returns: |call| call.arg_fields[0].data_type().clone(),
        compute: |arguments, _| Ok(arguments[0].clone()),
    }
    .build()
}

pub(crate) fn set_keys_apart(query: &mut Query) {
    edit(query, &mut Selects);
}

struct Selects;

impl VisitorMut for Selects {
    type Break = Infallible;

    fn post_visit_select(&mut self, select: &mut Select) -> ControlFlow<Infallible> {
        let mut keys = keys_of(select);
        // A column must keep its name, and is shorter than any cast of it.
        keys.sort_by_cached_key(|key| (key.to_string().len(), key.to_string()));
        keys.dedup();
        let mut names = HashSet::new();
        keys.retain(|key| !names.insert(abridged(key)));
        for (number, key) in keys.iter().enumerate().rev() {
            let call = format!("numbered_key(NULL, {number})");
            let call = Parser::new(&GenericDialect).try_with_sql(&call);
            let mut call = call.and_then(|mut it| it.parse_expr()).expect("it is a plain call");
            change(&mut call, |part| (part.to_string() == "NULL").then(|| key.clone()));
            change(select, |part| (part == key).then(|| call.clone()));
        }
        Continue(())
    }
}

/// With positions and aliases written out.
fn keys_of(select: &Select) -> Vec<Expr> {
    let GroupByExpr::Expressions(keys, _) = &select.group_by else { return Vec::new() };
    let meaning = |key: &Expr| {
        let written = key.to_string();
        let meant = select.projection.iter().zip(1..).find_map(|(item, place): (_, usize)| {
            let (expr, alias) = match item {
                SelectItem::ExprWithAlias { expr, alias } => (expr, Some(alias.to_string())),
                SelectItem::UnnamedExpr(expr) => (expr, None),
                _ => return None,
            };
            (written.parse() == Ok(place) || alias.as_ref() == Some(&written)).then_some(expr)
        });
        meant.unwrap_or(key).clone()
    };
    keys.iter().map(meaning).collect()
}

fn abridged(key: &Expr) -> String {
    let mut key = key.clone();
    change(&mut key, |part| match part {
        Expr::Cast { expr, .. } | Expr::Nested(expr) => Some(*expr.clone()),
        _ => None,
    });
    key.to_string()
}

fn change(tree: &mut impl VisitMut, replacement: impl Fn(&Expr) -> Option<Expr>) {
    edit_expressions(tree, |part| {
        if let Some(new) = replacement(part) {
            *part = new;
        }
    });
}
