//! DataFusion cannot sort by a column whose name is also an alias, as in
//! `SELECT round(price) AS price … ORDER BY sales.price`. The guard knows the result's names, so
//! the engine is free to plan with others.

use datafusion::sql::sqlparser::ast::{Expr, GroupByExpr, OrderByKind, Query, SelectItem, SetExpr};

/// The guard writes such a column with its table, and leaves an alias only as a whole key.
pub(crate) fn set_aliases_apart(query: &mut Query) {
    let SetExpr::Select(select) = &mut *query.body else { return };
    let Some(OrderByKind::Expressions(terms)) = query.order_by.as_mut().map(|by| &mut by.kind)
    else {
        return;
    };
    let mut keys: Vec<&mut Expr> = terms.iter_mut().map(|term| &mut term.expr).collect();
    if let GroupByExpr::Expressions(groups, _) = &mut select.group_by {
        keys.extend(groups);
    }
    for (index, item) in select.projection.iter_mut().enumerate() {
        let SelectItem::ExprWithAlias { alias, .. } = item else { continue };
        let apart = format!("{} (column {})", alias.value, index + 1);
        let written = std::mem::replace(&mut alias.value, apart);
        for key in &mut keys {
            if matches!(key, Expr::Identifier(name) if name.value == written) {
                **key = Expr::Identifier(alias.clone());
            }
        }
    }
}
