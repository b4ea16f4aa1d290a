//! Sets blocks side by side, so that one table's rows never multiply another's, and a group that only
//! one of them has is kept.

use asktab_semantic::Comparator;

use super::aggregates::or_zero;
use super::blocks::{Block, Grouping};
use super::earlier::Zero;
use super::sql::{self, Select};
use super::subqueries::join_stored;
use super::values::are_alike;
use super::{Compiler, dates};
use crate::Cause;
use crate::diagnostic::Result;

impl Compiler<'_> {
    /// One row for each group that any block with all the keys has. Coarser blocks are looked up.
    pub(super) fn side_by_side(
        &mut self,
        blocks: Vec<Block>,
        grouping: &Grouping,
    ) -> Result<Block> {
        let is_several = blocks.len() > 1;
        let all = Vec::from_iter(0..grouping.keys.len());
        let (mut full, mut coarse): (Vec<_>, Vec<_>) =
            blocks.into_iter().partition(|it| it.places == all);
        if all.is_empty() {
            coarse = full.split_off(1);
        }
        let mut base = match full.len() {
            1 => full.remove(0),
            _ => self.stacked(full, grouping)?,
        };
        let terms = base.keys.iter_mut().chain(base.values.iter_mut().map(|it| &mut it.1));
        base.select = Select::from(&self.store("groups", base.select, terms));
        for Block { select, places, keys, mut values } in coarse {
            let mut stored =
                Vec::from_iter(keys.into_iter().chain(values.iter().map(|it| it.1.clone())));
            let table =
                self.store(if all.is_empty() { "groups" } else { "overall" }, select, &mut stored);
            let own = Vec::from_iter(places.iter().map(|it| base.keys[*it].clone()));
            join_stored(&mut base.select, &table, &own, &mut stored, true);
            for ((_, value, zero), stored) in values.iter_mut().zip(stored.split_off(own.len())) {
                *value = stored;
                value.column.has_blanks |= !own.is_empty();
                if let Zero::From(at, _) = zero {
                    *at = places[*at];
                }
            }
            base.values.extend(values);
        }
        for (_, value, zero) in
            base.values.iter_mut().filter(|it| is_several && it.1.column.has_blanks)
        {
            match *zero {
                Zero::Always => *value = or_zero(value),
                Zero::From(at, period) => {
                    let is_known = dates::against(&base.keys[at], Comparator::AtLeast, period);
                    let zero = is_known.map(|test| sql::case([(test, sql::int(0))], None));
                    value.sql = sql::call("coalesce", [value.sql.clone()].into_iter().chain(zero));
                }
                Zero::Never => {}
            }
        }
        Ok(base)
    }

    /// Stacks the blocks, each with blanks for the others' figures, and groups them again. Unlike a
    /// full join, that matches blank keys and runs on every database.
    fn stacked(&mut self, blocks: Vec<Block>, grouping: &Grouping) -> Result<Block> {
        let mut keys = blocks[0].keys.clone();
        let mut values = Vec::from_iter(blocks.iter().flat_map(|it| it.values.clone()));
        let mut names = Vec::<String>::new();
        for term in keys.iter().chain(values.iter().map(|it| &it.1)) {
            names.push(asktab_protocol::table_name(
                &term.column.name,
                names.iter().map(String::as_str),
            ));
        }
        let mut sides = Vec::new();
        for block in blocks {
            for ((key, own), written) in keys.iter_mut().zip(&block.keys).zip(&grouping.keys) {
                if !are_alike(own.column.kind, key.column.kind) {
                    return Err(Cause::WrongType {
                        found: own.column.kind,
                        wanted: key.column.kind,
                    }
                    .at(written));
                }
                key.column.has_blanks |= own.column.has_blanks;
            }
            let figure = |(at, ..): &(usize, _, _)| {
                block.values.iter().find(|it| it.0 == *at).map(|it| it.1.sql.clone())
            };
            let figures = values.iter().map(|it| figure(it).unwrap_or_else(sql::null));
            let shown =
                block.keys.iter().map(|it| it.sql.clone()).chain(figures).zip(names.clone());
            sides.push(block.select.clone().finish(shown.collect()));
        }
        let table = self
            .define("stacked", sides.into_iter().reduce(sql::stacked).expect("there are several"));
        let (key_names, value_names) = names.split_at(keys.len());
        keys.iter_mut().zip(key_names).for_each(|(key, name)| key.sql = sql::column(&table, name));
        for ((_, value, _), name) in values.iter_mut().zip(value_names) {
            (value.sql, value.column.has_blanks) =
                (sql::call("max", [sql::column(&table, name)]), true);
        }
        let mut select = Select::from(&table);
        select.group = Some(keys.iter().map(|it| it.sql.clone()).collect());
        Ok(Block { select, places: (0..keys.len()).collect(), keys, values })
    }
}
