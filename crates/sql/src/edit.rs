//! Changes to a syntax tree. sqlparser compiles its whole walk anew for each type of visitor, some
//! 60 kB of download each time, so here they all pass as one type.

use std::convert::Infallible;
use std::ops::ControlFlow;

use sqlparser::ast::{self, Expr, VisitMut, VisitorMut};

pub fn edit(tree: &mut impl VisitMut, editor: &mut dyn VisitorMut<Break = Infallible>) {
    let ControlFlow::Continue(()) = tree.visit(&mut AnyEditor(editor));
}

/// Calls `change` on each expression, after its parts.
pub fn edit_expressions(tree: &mut impl VisitMut, change: impl FnMut(&mut Expr)) {
    struct Each<F>(F);
    impl<F: FnMut(&mut Expr)> VisitorMut for Each<F> {
        type Break = Infallible;

        fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Infallible> {
            self.0(expr);
            ControlFlow::Continue(())
        }
    }
    edit(tree, &mut Each(change));
}

struct AnyEditor<'a>(&'a mut dyn VisitorMut<Break = Infallible>);

macro_rules! pass_on {
    ($($node:ident: $($hook:ident)+;)+) => {$($(
        fn $hook(&mut self, node: &mut ast::$node) -> ControlFlow<Infallible> {
            self.0.$hook(node)
        }
    )+)+};
}

#[deny(clippy::missing_trait_methods, reason = "a hook left out would silently never run")]
impl VisitorMut for AnyEditor<'_> {
    type Break = Infallible;

    pass_on! {
        Expr: pre_visit_expr post_visit_expr;
        GroupByExpr: pre_visit_group_by post_visit_group_by;
        Ident: pre_visit_ident post_visit_ident;
        ObjectName: pre_visit_relation post_visit_relation;
        OrderBy: pre_visit_order_by post_visit_order_by;
        OrderByExpr: pre_visit_order_by_expr post_visit_order_by_expr;
        Query: pre_visit_query post_visit_query;
        Select: pre_visit_select post_visit_select;
        Statement: pre_visit_statement post_visit_statement;
        TableFactor: pre_visit_table_factor post_visit_table_factor;
        ValueWithSpan: pre_visit_value post_visit_value;
    }
}
