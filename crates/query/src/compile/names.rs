//! Finds the column that a name means, and the table whose rows a figure reads.

use asktab_semantic::{ColumnModel, Hop, NoRoute};
use asktab_sql::same_name;

use super::stage::Input;
use super::{Compiler, Table};
use crate::diagnostic::{Result, nearest};
use crate::{Cause, Expr, Name};

/// A column, as it is reached from some table.
#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    pub route: Vec<Hop>,
    pub table: Table,
    pub column: ColumnModel,
}

pub fn fans_out(route: &[Hop]) -> bool {
    route.iter().any(Hop::fans_out)
}

/// Whether a row at the end of one route meets at most one row at the end of another.
pub fn determines(own: &[Hop], other: &[Hop]) -> bool {
    let shared = own.iter().zip(other).take_while(|(own, other)| own == other).count();
    !own[shared..].iter().any(|it| it.reversed().fans_out()) && !fans_out(&other[shared..])
}

/// The names and whole rows that these expressions read.
pub fn references<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<&'e Expr> {
    let parts = exprs.into_iter().flat_map(Expr::walk);
    parts
        .filter(|it| match it {
            Expr::Row(path) => !path.is_empty(),
            _ => matches!(it, Expr::Name(_)),
        })
        .collect()
}

impl Compiler<'_> {
    pub(super) fn table(&self, name: &str) -> Result<Table> {
        let names = self.model.tables.iter().map(|it| it.name.as_str());
        let unknown = || Cause::UnknownTable { nearest: nearest(name, names) }.at(name);
        self.model.table(name).cloned().ok_or_else(unknown)
    }

    pub(super) fn route(&self, from: &Table, to: &Table) -> std::result::Result<Vec<Hop>, Cause> {
        self.model.route(&from.name, &to.name).map_err(|failure| {
            let (from, to) = (from.name.clone(), to.name.clone());
            match failure {
                NoRoute::Unlinked => Cause::Unlinked { from, to },
                NoRoute::Ambiguous => Cause::AmbiguousLink { from, to },
            }
        })
    }

    /// Each step of a path is a table or, to tell two links apart, a key column that leads to one.
    pub(super) fn follow_path(&self, root: &Table, path: &[String]) -> Result<(Vec<Hop>, Table)> {
        let (mut route, mut table) = (Vec::new(), root.clone());
        for step in path {
            if same_name(step, &table.name) {
                continue;
            }
            let is_key =
                |hop: &Hop| hop.from.table == table.name && same_name(&hop.from.column, step);
            let keyed = Vec::from_iter(self.model.hops().filter(is_key));
            let (hops, next) = match keyed.as_slice() {
                [hop] => (keyed.clone(), self.table(&hop.to.table)?),
                _ => {
                    let next = self.table(step)?;
                    (self.route(&table, &next).map_err(|it| it.at(step))?, next)
                }
            };
            route.extend(hops);
            table = next;
        }
        Ok((route, table))
    }

    /// A plain name is the table's own column, or else that of the nearest linked table.
    pub(super) fn place(&self, root: &Table, name: &Name) -> Result<Place> {
        let (route, table) = self.follow_path(root, &name.path)?;
        if let Some(column) = table.column(&name.name).cloned() {
            return Ok(Place { route, table, column });
        }
        let is_loaded = self.model.table(&root.name).is_some();
        let others = self.model.tables.iter().filter(|_| name.path.is_empty() && is_loaded);
        let (mut found, mut failure) = (Vec::new(), None);
        for (other, column) in others.filter_map(|it| Some((it, it.column(&name.name)?.clone()))) {
            match self.route(root, other) {
                Ok(route) => found.push(Place { route, table: other.clone(), column }),
                // The column of a table that is linked twice is likelier meant than a remoter one.
                Err(cause @ Cause::AmbiguousLink { .. }) => failure = Some(cause),
                Err(cause) => failure = failure.or(Some(cause)),
            }
        }
        if matches!(failure, Some(Cause::AmbiguousLink { .. })) {
            found.retain(|it| it.route.len() == 1 && !fans_out(&it.route));
        }
        let distance = |it: &Place| (fans_out(&it.route), it.route.len());
        let least = found.iter().map(distance).min();
        found.retain(|it| Some(distance(it)) == least);
        if found.len() > 1 {
            return Err(ambiguous(found.iter().map(|it| &it.table)).at(name));
        }
        found.pop().ok_or_else(|| failure.unwrap_or_else(|| unknown(&name.name, [&table])).at(name))
    }

    /// The route to the table of a name or of a whole row.
    pub(super) fn route_of(&self, root: &Table, reference: &Expr) -> Result<Vec<Hop>> {
        match reference {
            Expr::Name(name) => Ok(self.place(root, name)?.route),
            Expr::Row(path) => Ok(self.follow_path(root, path)?.0),
            _ => Ok(Vec::new()),
        }
    }

    pub(super) fn routes<'e>(
        &self,
        root: &Table,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<Vec<Vec<Hop>>> {
        references(exprs).into_iter().map(|it| self.route_of(root, it)).collect()
    }

    /// The tables whose rows have all that is read. Those that own some of it come before those that
    /// only look it up.
    pub(super) fn holders(&self, read: &[&Expr], input: &Input) -> Vec<Table> {
        let unloaded = input.enclosing.iter().filter(|it| self.model.table(&it.name).is_none());
        let mut found = Vec::new();
        for table in self.model.tables.iter().chain(unloaded) {
            let routes =
                read.iter().map(|it| self.route_of(table, it).ok().filter(|it| !fans_out(it)));
            if let Some(routes) = routes.collect::<Option<Vec<_>>>() {
                found.push((table.clone(), routes.iter().any(Vec::is_empty)));
            }
        }
        let has_owner = found.iter().any(|it| it.1);
        found.into_iter().filter(|it| it.1 || !has_owner).map(|it| it.0).collect()
    }

    /// The table for what is `read`. Where several could be it, the query says which or is refused:
    /// a guess would let a newly loaded file take a total over.
    ///
    /// `beside` is what the select's groups and filter read, and `likely` the tables of its other figures.
    pub(super) fn root(
        &self,
        read: &[&Expr],
        beside: &[&Expr],
        likely: &[Table],
        input: &Input,
        part: &dyn std::fmt::Display,
    ) -> Result<Table> {
        if let Some(table) = &input.table {
            return Ok(table.clone());
        }
        let mut found = match (read, likely) {
            ([], []) => self.holders(beside, input),
            ([], _) => likely.to_vec(),
            _ => self.holders(read, input),
        };
        let preferences: [&dyn Fn(&Table) -> bool; 4] = [
            &|table| beside.iter().all(|it| self.route_of(table, it).is_ok()),
            &|table| likely.contains(table),
            &|table| input.enclosing.as_ref() == Some(table),
            &|table| table.months_of.is_none(),
        ];
        for prefers in preferences {
            if found.iter().any(prefers) {
                found.retain(prefers);
            }
        }
        if found.len() > 1 {
            return Err(ambiguous(&found).at(part));
        }
        found.pop().ok_or_else(|| self.no_root(&[read, beside].concat(), input, part))
    }

    fn no_root(
        &self,
        read: &[&Expr],
        input: &Input,
        part: &dyn std::fmt::Display,
    ) -> crate::Diagnostic {
        let tables = || self.model.tables.iter().chain(&input.enclosing);
        let mut owners = Vec::new();
        for reference in read {
            let owns = |it: &&Table| self.route_of(it, reference).is_ok_and(|it| it.is_empty());
            match (tables().find(owns), reference) {
                (Some(owner), _) => owners.push(owner),
                (None, Expr::Name(name)) if name.path.is_empty() => {
                    return unknown(&name.name, tables()).at(name);
                }
                (None, _) => {}
            }
        }
        let first = owners.first().copied().or(tables().next());
        let failure =
            first.and_then(|table| read.iter().find_map(|it| self.route_of(table, it).err()));
        owners.dedup();
        failure.unwrap_or_else(|| ambiguous(owners).at(part))
    }
}

pub fn ambiguous<'a>(tables: impl IntoIterator<Item = &'a Table>) -> Cause {
    Cause::AmbiguousTable { tables: tables.into_iter().map(|it| it.name.clone()).collect() }
}

fn unknown<'a>(name: &str, tables: impl IntoIterator<Item = &'a Table>) -> Cause {
    let names = tables.into_iter().flat_map(|table| {
        let measures = table.measures.iter().flat_map(|it| &it.names);
        table.columns.iter().map(|it| &it.name).chain(measures).chain(table.sets.keys())
    });
    Cause::UnknownColumn { nearest: nearest(name, names.map(String::as_str)) }
}
