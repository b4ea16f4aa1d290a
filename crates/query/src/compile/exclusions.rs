//! Rows that totals leave out, such as cancelled payments.

use asktab_semantic::{Aggregate, Exclusion, Hop, Role};

use super::figures::{Fold, Leaf, Source, over_rows};
use super::{Compiler, Table};
use crate::{Expr, Name};

impl Compiler<'_> {
    /// The exclusions that these leaves set off. One whose column the select `names` is not among them.
    pub(super) fn exclusions(&self, leaves: &[Leaf], names: &[&Expr]) -> Vec<(Table, Exclusion)> {
        let mut found = Vec::new();
        for (leaf, rows) in over_rows(leaves).into_iter().filter(|it| !it.0.context.has_all_rows) {
            let read = leaf.amounts().into_iter().filter_map(|it| self.place(&rows.root, it).ok());
            // A price is money only in a total, as of price times quantity.
            let is_total = leaf.fold == Fold::Of(Aggregate::Sum);
            let read = Vec::from_iter(read.filter(|it| is_total || it.column.role != Role::Level));
            let others = self
                .model
                .tables
                .iter()
                .filter(|it| **it != rows.table && self.belongs_to(&rows.table, it));
            for table in [&rows.table].into_iter().chain(others) {
                for exclusion in &table.exclusions {
                    let is_its_amount = |own: &Vec<String>| {
                        // Rows are compared with the average of them all, since none of them is left out.
                        (is_total || !self.is_yardstick)
                            && read
                                .iter()
                                .any(|it| it.table == *table && own.contains(&it.column.name))
                    };
                    let pair = (table.clone(), exclusion.clone());
                    if exclusion.amounts.as_ref().is_none_or(is_its_amount)
                        && !is_named(exclusion, table, names)
                        && !found.contains(&pair)
                    {
                        found.push(pair);
                    }
                }
            }
        }
        found
    }

    /// Whether a row of one table is, or is part of, a row of another, as a line is of its order.
    fn belongs_to(&self, part: &Table, whole: &Table) -> bool {
        let is_onward = |hop: &Hop| self.model.hops().any(|it| it == *hop);
        !whole.exclusions.is_empty()
            && self.route(part, whole).is_ok_and(|it| it.iter().all(is_onward))
    }

    pub(super) fn leave_out(&mut self, leaves: &mut [Leaf], table: &Table, exclusion: &Exclusion) {
        let Exclusion { column, values, .. } = exclusion;
        self.note(exclusion.into());
        let kept = Expr::Name(Name::of(&table.name, column))
            .one_of(values.iter().cloned().map(Expr::Literal).collect())
            .negated();
        for leaf in leaves.iter_mut().filter(|it| !it.context.has_all_rows) {
            match &mut leaf.source {
                Source::Rows(rows) if self.belongs_to(&rows.table, table) => {
                    match &mut leaf.arguments[..] {
                        [amount]
                            if exclusion.is_subtracted && leaf.fold == Fold::Of(Aggregate::Sum) =>
                        {
                            let undone = Expr::number(0.0) - amount.clone();
                            *amount = kept.clone().choose(amount.clone(), undone);
                        }
                        _ => rows.kept.push(kept.clone()),
                    }
                }
                Source::Rows(_) => {}
                Source::Groups { leaves, .. } => self.leave_out(leaves, table, exclusion),
            }
        }
    }
}

pub fn is_named(exclusion: &Exclusion, table: &Table, names: &[&Expr]) -> bool {
    names.iter().any(|it| matches!(it, Expr::Name(name) if table.column(&name.name).is_some_and(|it| it.name == exclusion.column)))
}
