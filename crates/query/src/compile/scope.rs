//! What an expression can read: the rows of joined tables, or the keys and figures of groups.

use asktab_protocol::{ColumnType, table_name};
use asktab_semantic::{ColumnModel, Hop};

use super::earlier::Shift;
use super::names::Place;
use super::sql::{self, Function, Join, Select, Sql};
use super::windows::Frame;
use super::{Compiler, Table};
use crate::Expr;

/// A lowered expression.
#[derive(Debug, Clone, PartialEq)]
pub struct Term {
    pub sql: Sql,
    /// What it would be as a column of a result.
    pub column: ColumnModel,
    /// Its texts in their own order, where they have one, as the labels of bands do.
    pub labels: Vec<String>,
    /// Whether its numbers are days of the week.
    pub is_weekday: bool,
}

impl Term {
    pub fn new(sql: Sql, kind: ColumnType, has_blanks: bool) -> Self {
        Self::like(sql, &ColumnModel { kind, has_blanks, ..ColumnModel::default() })
    }

    pub fn like(sql: Sql, column: &ColumnModel) -> Self {
        Self { sql, column: column.clone(), labels: Vec::new(), is_weekday: false }
    }

    /// What is worked out from some terms is blank where any of them is.
    pub fn derived(sql: Sql, kind: ColumnType, parts: &[&Self]) -> Self {
        Self::new(sql, kind, parts.iter().any(|it| it.column.has_blanks))
    }

    pub fn named(mut self, name: impl ToString) -> Self {
        self.column.name = name.to_string();
        self
    }

    pub fn ordering(&self, descending: bool) -> sql::Ordering {
        let places = self.labels.iter().zip(0..).map(|(label, place): (_, u32)| {
            (sql::same(self.sql.clone(), sql::text(label), false), sql::int(place))
        });
        (
            if self.labels.is_empty() { self.sql.clone() } else { sql::case(places, None) },
            descending,
        )
    }
}

pub struct Scope {
    pub select: Select,
    /// The table that routes start from, and that a subquery prefers.
    pub root: Table,
    /// The route to each joined table, with its alias. Empty among groups, where no row can be read.
    joined: Vec<(Vec<Hop>, String)>,
    /// Expressions whose terms are already there.
    pub known: Vec<(Expr, Term)>,
    pub shift: Option<Shift>,
    /// `None` where a window cannot stand.
    pub frame: Option<Frame>,
}

impl Scope {
    pub fn of_rows(root: Table) -> Self {
        let mut scope = Self::of_groups(Select::from(&root.name), root, Vec::new());
        scope.joined.push((Vec::new(), scope.select.sources[0].alias.clone()));
        scope
    }

    pub fn of_groups(select: Select, root: Table, known: Vec<(Expr, Term)>) -> Self {
        Self { select, root, joined: Vec::new(), known, shift: None, frame: None }
    }

    pub fn reads_rows(&self) -> bool {
        !self.joined.is_empty()
    }

    pub fn own_columns(&self) -> Vec<Term> {
        let term = |it: &ColumnModel| Term::like(sql::column(&self.joined[0].1, &it.name), it);
        self.root.columns.iter().map(term).collect()
    }

    /// Joins the tables along a route, though that may multiply the rows. Gives the last one's alias.
    /// A left join loses no row to a missing key.
    pub fn follow(&mut self, route: &[Hop]) -> String {
        if let Some((_, alias)) = self.joined.iter().find(|it| it.0 == route) {
            return alias.clone();
        }
        let (Hop { from, to, .. }, before) = route.split_last().expect("the root is always joined");
        let key = sql::column(&self.follow(before), &from.column);
        let on = |alias: &str| Join::Left(sql::same(key, sql::column(alias, &to.column), false));
        let alias = self.select.join(&to.table, on);
        self.joined.push((route.to_vec(), alias.clone()));
        alias
    }

    /// Or the hop that would multiply the rows.
    pub fn read<'p>(&mut self, place: &'p Place) -> Result<Term, &'p Hop> {
        let is_joined = |length: usize| self.joined.iter().any(|it| it.0 == place.route[..length]);
        let mut hops = place.route.iter().zip(1..);
        if let Some((hop, _)) = hops.find(|(hop, length)| hop.fans_out() && !is_joined(*length)) {
            return Err(hop);
        }
        let mut term =
            Term::like(sql::column(&self.follow(&place.route), &place.column.name), &place.column);
        term.column.has_blanks |= !place.route.is_empty();
        Ok(term)
    }

    /// Whether the join found a row at the end of the route.
    pub fn has_row(&mut self, route: &[Hop]) -> Option<Sql> {
        let key = &route.last()?.to.column;
        Some(sql::is_filled(sql::column(&self.follow(route), key)))
    }
}

impl Compiler<'_> {
    /// The place of each row in the table at the end of the route, in file order where it has one.
    pub(super) fn row_number(&mut self, scope: &mut Scope, route: &[Hop], table: &Table) -> Term {
        let alias = scope.follow(route);
        let name = table_name("#row", table.columns.iter().map(|it| it.name.as_str()));
        let source = scope.select.sources.iter_mut().find(|it| it.alias == alias);
        let source = source.expect("the route was just followed");
        let own = |name: &String| (sql::column(&source.table, name), name.clone());
        let number = Function::new("row_number", []).over(Vec::new(), Vec::new());
        let shown = table.columns.iter().map(|it| own(&it.name)).chain([(number, name.clone())]);
        let numbered = Select::from(&source.table).finish(shown.collect());
        source.table = self.define("numbered", numbered);
        Term::new(sql::column(&alias, &name), ColumnType::Number, false).named(name)
    }
}
