//! Where in a request a chosen expression goes.

use asktab_query::{Expr, GroupFunction, Output, Request, Select};
use asktab_semantic::Operator;

/// A place that is past the end adds one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Item(usize),
    /// After this item and the operator.
    Operand(usize, Operator),
    Key(usize),
    Filter(usize),
    Having(usize),
    /// The test of a rate, which takes this item's place.
    Rate(usize),
    /// A test that keeps rows for this item alone. For a rate, it is the denominator.
    Among(usize),
}

pub(crate) const NEW: usize = usize::MAX;

pub(crate) fn conjuncts(test: &Option<Expr>) -> Vec<Expr> {
    test.iter().cloned().flat_map(Expr::into_conjuncts).collect()
}

fn put<T>(all: &mut Vec<T>, at: usize, new: T) {
    match all.get_mut(at) {
        Some(old) => *old = new,
        None => all.push(new),
    }
}

impl Slot {
    /// What stands there now.
    pub(crate) fn held(self, select: &Select) -> Option<Expr> {
        match self {
            Self::Item(at) => select.items.get(at).map(|it| it.expr.clone()),
            Self::Key(at) => select.by.get(at).map(|it| it.expr.clone()),
            Self::Filter(at) => conjuncts(&select.filter).get(at).cloned(),
            Self::Having(at) => conjuncts(&select.having).get(at).cloned(),
            _ => None,
        }
    }

    pub(crate) fn filled(self, before: &Request, expr: Expr) -> Request {
        let mut request = before.clone();
        let select = &mut request.query.select;
        let item = |at| Self::Item(at).held(select).unwrap_or_else(Expr::count_rows);
        let (slot, expr) = match self {
            Self::Operand(at, operator) => {
                (Self::Item(at), Expr::arithmetic(item(at), operator, expr))
            }
            Self::Rate(at) => (Self::Item(at), expr.apply(GroupFunction::Rate)),
            Self::Among(at) => (Self::Item(at), among(item(at), expr)),
            other => (other, expr),
        };
        let put_test = |test: &mut Option<Expr>, at, new| {
            let mut all = conjuncts(test);
            put(&mut all, at, new);
            *test = Expr::all(all);
        };
        match slot {
            Self::Item(at) => {
                let (lists_rows, old) = (!expr.aggregates(), slot.held(select));
                let ranks = select.cut.iter_mut().flat_map(|it| &mut it.key);
                let uses = select
                    .sort
                    .iter_mut()
                    .map(|it| &mut it.expr)
                    .chain(ranks)
                    .chain(&mut select.having);
                uses.for_each(|it| replace(it, old.as_ref(), &expr));
                put(&mut select.items, at, Output::from(expr));
                // Rows and figures of groups cannot stand side by side.
                select.items.retain(|it| it.expr.aggregates() != lists_rows);
                select.by.retain(|_| !lists_rows);
            }
            Self::Key(at) => {
                put(&mut select.by, at, Output::from(expr));
                if select.items.iter().any(|it| !it.expr.aggregates()) {
                    select.items = vec![Expr::count_rows().into()];
                }
            }
            Self::Filter(at) => put_test(&mut select.filter, at, expr),
            Self::Having(at) => put_test(&mut select.having, at, expr),
            _ => {}
        }
        tidy(&mut request, before);
        request
    }
}

fn among(figure: Expr, test: Expr) -> Expr {
    match figure {
        Expr::Call(mut call) if call.function == GroupFunction::Rate.into() => {
            call.filter = Some(test);
            Expr::Call(call)
        }
        other => other.among(test),
    }
}

fn replace(expr: &mut Expr, old: Option<&Expr>, new: &Expr) {
    match Some(&*expr) == old {
        true => expr.clone_from(new),
        false => expr.parts_mut().into_iter().for_each(|it| replace(it, old, new)),
    }
}

/// Drops the order that hung on a key or an item which is now gone.
pub(crate) fn tidy(request: &mut Request, before: &Request) {
    let shown =
        |it: &Select| Vec::from_iter(it.items.iter().chain(&it.by).map(|it| it.expr.clone()));
    let select = &mut request.query.select;
    let (then, now) = (shown(&before.query.select), shown(select));
    let stays = |it: &Expr| now.contains(it) || !then.contains(it);
    select.sort.retain(|it| stays(&it.expr));
    select.cut.iter_mut().for_each(|it| it.per.retain(stays));
    if select.by.is_empty() && select.items.iter().any(|it| it.expr.aggregates()) {
        (select.having, select.sort, select.cut) = (None, Vec::new(), None);
    }
}
