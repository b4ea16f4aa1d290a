//! A walk over one expression that can skip parts of it and stays out of its subqueries.

use std::ops::ControlFlow;

use sqlparser::ast::{Expr, Query, VisitMut, VisitorMut};

use crate::Refusal;

pub(crate) enum Step {
    Descend,
    Skip,
}

pub(crate) trait Walker {
    fn enter(&mut self, expr: &mut Expr) -> Result<Step, Refusal>;

    /// Follows the children of each expression that was descended into.
    fn leave(&mut self, _expr: &mut Expr) -> Result<(), Refusal> {
        Ok(())
    }

    fn subquery(&mut self, _query: &mut Query) -> Result<(), Refusal> {
        Ok(())
    }
}

impl<F: FnMut(&mut Expr) -> Step> Walker for F {
    fn enter(&mut self, expr: &mut Expr) -> Result<Step, Refusal> {
        Ok(self(expr))
    }
}

pub(crate) fn walk(tree: &mut impl VisitMut, walker: &mut dyn Walker) -> Result<(), Refusal> {
    tree.visit(&mut Adapter { walker, muted: 0 }).break_value().map_or(Ok(()), Err)
}

/// Whether `test` holds for any part of `expr` outside its subqueries.
pub(crate) fn contains(expr: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
    let mut found = false;
    let mut look = |part: &mut Expr| {
        found |= test(part);
        Step::Descend
    };
    walk(&mut expr.clone(), &mut look).is_ok() && found
}

/// sqlparser's visitor cannot skip children, so they are visited with the walker muted.
struct Adapter<'a> {
    walker: &'a mut dyn Walker,
    muted: usize,
}

fn flow(outcome: Result<(), Refusal>) -> ControlFlow<Refusal> {
    outcome.map_or_else(ControlFlow::Break, ControlFlow::Continue)
}

impl VisitorMut for Adapter<'_> {
    type Break = Refusal;

    fn pre_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Refusal> {
        if self.muted > 0 {
            self.muted += 1;
            return ControlFlow::Continue(());
        }
        let step = self.walker.enter(expr);
        flow(step.map(|step| self.muted = usize::from(matches!(step, Step::Skip))))
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Refusal> {
        if self.muted > 0 {
            self.muted -= 1;
            return ControlFlow::Continue(());
        }
        flow(self.walker.leave(expr))
    }

    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<Refusal> {
        self.muted += 1;
        flow(if self.muted == 1 { self.walker.subquery(query) } else { Ok(()) })
    }

    fn post_visit_query(&mut self, _query: &mut Query) -> ControlFlow<Refusal> {
        self.muted -= 1;
        ControlFlow::Continue(())
    }
}
