//! SQL names its tables, and names change. So what holds SQL also holds which table each name meant.

use std::collections::{BTreeMap, BTreeSet};

use asktab_analyst::Database;
use asktab_protocol::{Failure, FailureKind, months_name};
use serde::{Deserialize, Serialize};

use crate::recipe::find;
use crate::{Scoped, TableId, TableRecipe};

/// Earlier names, each with the present name of its table.
pub(crate) type Renames = Vec<(String, String)>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Bindings(BTreeMap<String, TableId>);

pub(crate) fn refusal(why: impl ToString) -> Failure {
    Failure::new(FailureKind::Refused, why.to_string())
}

/// Text that is no query reads nothing, and the guard says what is wrong with it when it is run.
pub(crate) fn tables_read(sql: &str) -> BTreeSet<String> {
    asktab_sql::tables_read(sql).unwrap_or_default()
}

/// From the names in one list of tables to those in another.
pub(crate) fn renames(from: &[TableRecipe], to: &[TableRecipe]) -> Renames {
    Bindings::of(from).names(to)
}

impl Bindings {
    pub fn of(tables: &[TableRecipe]) -> Self {
        Self(tables.iter().map(|it| (it.name.clone(), it.id.clone())).collect())
    }

    /// The same, but that the second table of each pair goes by the first name.
    pub(crate) fn with_aliases(tables: &[TableRecipe], aliases: &Renames) -> Self {
        let mut own = Self::of(tables).0;
        let taken = Vec::from_iter(
            aliases.iter().filter_map(|it| Some((it.0.clone(), own.get(&it.1)?.clone()))),
        );
        own.retain(|_, id| taken.iter().all(|it| it.1 != *id));
        Self(own.into_iter().chain(taken).collect())
    }

    pub fn scope<'a, D: Database>(&self, database: &'a D, tables: &[TableRecipe]) -> Scoped<'a, D> {
        Scoped::new(database, self.names(tables))
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = &TableId> {
        self.0.values()
    }

    /// A sheet's table of months belongs to the sheet.
    pub(crate) fn id_of(&self, name: &str) -> Option<&TableId> {
        self.0.get(name).or_else(|| Some(self.0.iter().find(|it| months_name(it.0) == name)?.1))
    }

    pub(crate) fn read_by(&self, sql: &str) -> Self {
        let read = Vec::from_iter(tables_read(sql).iter().filter_map(|it| self.id_of(it)));
        Self(self.0.clone().into_iter().filter(|it| read.contains(&&it.1)).collect())
    }

    pub(crate) fn rebind(&mut self, changes: &[(TableId, TableId)]) {
        for id in self.0.values_mut() {
            changes.iter().find(|it| it.0 == *id).inspect(|it| id.clone_from(&it.1));
        }
    }

    /// The names of those that are still among `tables`. Absorbed ones come after the others.
    pub(crate) fn names(&self, tables: &[TableRecipe]) -> Renames {
        let mut found = Vec::from_iter(
            self.0.iter().filter_map(|(old, id)| Some((old, id, find(tables, id)?))),
        );
        found.sort_by_key(|(_, id, table)| table.id != **id);
        let own = found.iter().map(|(old, _, table)| ((*old).clone(), table.name.clone()));
        let months =
            found.iter().map(|(old, _, table)| (months_name(old), months_name(&table.name)));
        let is_free = |(old, new): &(String, String)| {
            !self.0.contains_key(old) && tables.iter().all(|it| it.name != *new)
        };
        own.chain(months.filter(is_free)).collect()
    }

    /// The names of the tables that a query reads. One that was never bound stands for itself.
    pub(crate) fn names_for(
        &self,
        read: &BTreeSet<String>,
        tables: &[TableRecipe],
    ) -> Result<Renames, Failure> {
        let (all, mut names) = (self.names(tables), Renames::new());
        for old in read {
            let new = match all.iter().find(|it| it.0 == *old) {
                Some((_, new)) => new,
                None if self.id_of(old).is_none() => old,
                None => return Err(refusal(format!("The table {old} is no longer here."))),
            };
            // Comparing the two would quietly compare a table with itself.
            if let Some((other, _)) = names.iter().find(|it| it.1 == *new) {
                return Err(refusal(format!("The tables {other} and {old} are now one table.")));
            }
            names.push((old.clone(), new.clone()));
        }
        Ok(names)
    }
}
