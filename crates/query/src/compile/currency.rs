//! Amounts in several currencies are never added or ranked together: the currency becomes a key.

use asktab_semantic::Comparator;

use super::{Compiler, Table};
use crate::{Expr, Name, Note};

/// Amounts as they are read from a table, with the tests that their rows meet.
pub struct Amounts<'a> {
    pub root: &'a Table,
    pub names: Vec<&'a Name>,
    pub filter: Vec<&'a Expr>,
}

impl Compiler<'_> {
    /// The columns of currencies that must be kept apart. One that is among `shown` is given as it
    /// stands there.
    pub(super) fn currencies(&mut self, read: &[Amounts], shown: &[Expr]) -> Vec<Expr> {
        let mut found = Vec::new();
        for Amounts { root, names, filter } in read {
            for name in names {
                let Ok(amount) = self.place(root, name) else { continue };
                let Some(currency) = &amount.column.currency else { continue };
                let is_it = |expr: &Expr| {
                    let Expr::Name(name) = expr else { return false };
                    self.place(root, name)
                        .is_ok_and(|it| it.route == amount.route && it.column.name == *currency)
                };
                let picks_one = |test: &&Expr| {
                    matches!(test, Expr::Compare(Comparator::Equal, parts)
                        if is_it(&parts[0]) && matches!(parts[1], Expr::Literal(_)))
                };
                if filter.iter().any(picks_one) || found.iter().any(is_it) {
                    continue;
                }
                if let Some(own) = shown.iter().find(|it| is_it(it)) {
                    found.push(own.clone());
                    continue;
                }
                let path = match &name.path[..] {
                    _ if amount.route.is_empty() => Vec::new(),
                    [] => vec![amount.table.name.clone()],
                    path => path.to_vec(),
                };
                found.push(Expr::Name(Name { path, name: currency.clone() }));
                self.note(Note::SplitByCurrency);
            }
        }
        found
    }
}
