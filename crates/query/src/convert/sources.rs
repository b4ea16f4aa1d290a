//! Turns `FROM` and its joins into one table and the routes from it.

use std::sync::Arc;

use asktab_protocol::{ColumnRef, ColumnType, Link};
use asktab_semantic::{Cardinality, ColumnModel, Hop, TableModel};
use asktab_sql::same_name;
use sqlparser::ast::{self, BinaryOperator, JoinConstraint, JoinOperator, ObjectName, TableFactor};

use super::{Converted, Converter, Result, Typed, passed_name, unconverted};
use crate::compile::{fans_out, route_to};
use crate::{Expr, Name, Query, Select};

#[derive(Default)]
pub struct Sources {
    tables: Vec<Source>,
    /// The loaded table that the routes start from.
    pub root: Option<Arc<TableModel>>,
    /// The query whose result is read instead.
    pub before: Option<Query>,
    /// The select's columns, with their names.
    pub aliases: Vec<(Option<String>, Typed)>,
}

struct Source {
    alias: String,
    table: Arc<TableModel>,
    /// Whether a row that has no match in it is dropped.
    is_required: bool,
    route: Vec<Hop>,
}

/// A source's place, and a column of it.
type End = (usize, String);

pub fn last_part(name: &ObjectName) -> Option<&str> {
    Some(&name.0.last()?.as_ident()?.value)
}

fn conjuncts(test: &ast::Expr) -> Vec<&ast::Expr> {
    match test {
        ast::Expr::BinaryOp { left, op: BinaryOperator::And, right } => {
            [conjuncts(left), conjuncts(right)].concat()
        }
        ast::Expr::Nested(inner) => conjuncts(inner),
        other => vec![other],
    }
}

impl Sources {
    pub fn of(table: &Arc<TableModel>) -> Self {
        let (alias, table) = (table.name.clone(), table.clone());
        let source = Source { alias, table: table.clone(), is_required: true, route: Vec::new() };
        Self { tables: vec![source], root: Some(table), ..Self::default() }
    }

    /// The source and column that the expression names, if it is a name.
    fn find(&self, expr: &ast::Expr) -> Option<(usize, &ColumnModel)> {
        let (table, name) = match expr {
            ast::Expr::Identifier(name) => (None, name),
            ast::Expr::CompoundIdentifier(path) if let [table, name] = &path[..] => {
                (Some(table), name)
            }
            _ => return None,
        };
        let mut tables = self
            .tables
            .iter()
            .enumerate()
            .filter(|it| table.is_none_or(|own| same_name(&own.value, &it.1.alias)));
        tables.find_map(|(at, it)| Some((at, it.table.column(&name.value)?)))
    }

    fn joining(&self, test: &ast::Expr) -> Option<[End; 2]> {
        let ast::Expr::BinaryOp { left, op: BinaryOperator::Eq, right } = test else { return None };
        let ends =
            [self.find(left)?, self.find(right)?].map(|(at, column)| (at, column.name.clone()));
        (ends[0].0 != ends[1].0).then_some(ends)
    }
}

impl Converter {
    /// Also gives the tests of `WHERE` and `ON` that are no joins.
    pub(super) fn sources<'s>(
        &mut self,
        select: &'s ast::Select,
    ) -> Result<(Sources, Vec<&'s ast::Expr>)> {
        let (mut sources, mut tests, mut joins) =
            (Sources::default(), Vec::new(), Vec::<[End; 2]>::new());
        for from in &select.from {
            self.add_source(&from.relation, true, &mut sources)?;
            for join in &from.joins {
                let (constraint, is_required) = match &join.join_operator {
                    JoinOperator::Join(it)
                    | JoinOperator::Inner(it)
                    | JoinOperator::CrossJoin(it) => (it, true),
                    JoinOperator::Left(it) | JoinOperator::LeftOuter(it) => (it, false),
                    _ => return Err(unconverted(join)),
                };
                self.add_source(&join.relation, is_required, &mut sources)?;
                match constraint {
                    JoinConstraint::On(test) if is_required || conjuncts(test).len() == 1 => {
                        tests.extend(conjuncts(test))
                    }
                    JoinConstraint::Using(names) if let [name] = &names[..] => {
                        let name = last_part(name).unwrap_or_default();
                        let end = |at: usize| {
                            Some((at, sources.tables[at].table.column(name)?.name.clone()))
                        };
                        let last = sources.tables.len() - 1;
                        let ends = (0..last)
                            .find_map(end)
                            .zip(end(last))
                            .ok_or_else(|| unconverted(join))?;
                        joins.push(ends.into());
                    }
                    JoinConstraint::None => {}
                    _ => return Err(unconverted(join)),
                }
            }
        }
        tests.extend(select.selection.iter().flat_map(conjuncts));
        tests.retain(|test| {
            let ends = sources.joining(test).filter(|_| joins.len() + 1 < sources.tables.len());
            ends.map(|it| joins.push(it)).is_none()
        });
        if sources.before.is_some() && sources.tables.len() > 1 {
            return Err(unconverted(&select.from[0]));
        }
        if sources.before.is_none() && !sources.tables.is_empty() {
            let shown = select.projection.iter().find_map(|item| match item {
                ast::SelectItem::UnnamedExpr(expr) => Some(sources.find(expr)?.0),
                _ => None,
            });
            self.link(&mut sources, &joins, shown.unwrap_or(0))
                .ok_or_else(|| unconverted(&select.from[0]))?;
        }
        Ok((sources, tests))
    }

    fn add_source(
        &mut self,
        factor: &TableFactor,
        is_required: bool,
        sources: &mut Sources,
    ) -> Result<()> {
        let (name, alias, converted) = match factor {
            TableFactor::Table { name, alias, .. } => {
                let name = last_part(name).unwrap_or_default();
                (
                    name,
                    alias,
                    self.defined.iter().rfind(|it| same_name(&it.0, name)).map(|it| it.1.clone()),
                )
            }
            TableFactor::Derived { subquery, alias, .. } => {
                ("", alias, Some(self.query(subquery, true)?))
            }
            _ => return Err(unconverted(factor)),
        };
        let table = match converted {
            None => self.model.table(name).cloned().ok_or_else(|| unconverted(factor))?,
            Some(Converted { query, columns }) => {
                sources.before = Some(query);
                let column =
                    |((name, kind), place): ((Option<String>, ColumnType), _)| ColumnModel {
                        name: passed_name(place),
                        synonyms: Vec::from_iter(name),
                        kind,
                        has_blanks: true,
                        ..ColumnModel::default()
                    };
                Arc::new(TableModel {
                    columns: columns.into_iter().zip(0..).map(column).collect(),
                    ..TableModel::default()
                })
            }
        };
        let alias = alias.as_ref().map_or(name, |it| &it.name.value).to_owned();
        sources.tables.push(Source { alias, table, is_required, route: Vec::new() });
        Ok(())
    }

    /// Finds or adds a link for each join, and takes for the root the table whose rows are the joined
    /// rows. Where none is, it takes the `shown` one.
    fn link(&mut self, sources: &mut Sources, joins: &[[End; 2]], shown: usize) -> Option<()> {
        let mut steps = Vec::new();
        for [near, far] in joins {
            let at =
                |(place, column): &End| ColumnRef::new(&sources.tables[*place].table.name, column);
            let is_unique = |(place, column): &End| {
                sources.tables[*place].table.column(column).is_some_and(|it| it.is_unique)
            };
            let cardinality = match (is_unique(near), is_unique(far)) {
                (true, true) => Cardinality::OneToOne,
                (false, true) => Cardinality::ManyToOne,
                (true, false) => Cardinality::OneToMany,
                (false, false) => return None,
            };
            let hop = Hop { from: at(near), to: at(far), cardinality };
            if !self.model.hops().any(|it| it == hop || it == hop.reversed()) {
                // Of two unique columns, the one that comes first in its table is likelier its key.
                let place = |(at, column): &End| {
                    sources.tables[*at].table.columns.iter().position(|it| it.name == *column)
                };
                let is_back = hop.fans_out()
                    || (cardinality == Cardinality::OneToOne && place(near) < place(far));
                let Hop { from, to, .. } = if is_back { hop.reversed() } else { hop.clone() };
                self.model.links.push(Link { from, to });
            }
            steps.extend([(far.0, near.0, hop.reversed()), (near.0, far.0, hop)]);
        }
        let routes = |root: usize| {
            let mut routes = vec![None::<Vec<Hop>>; sources.tables.len()];
            routes[root] = Some(Vec::new());
            while let Some((near, far, hop)) =
                steps.iter().find(|it| routes[it.0].is_some() && routes[it.1].is_none())
            {
                routes[*far] =
                    Some([routes[*near].as_deref()?, std::slice::from_ref(hop)].concat());
            }
            routes.into_iter().collect::<Option<Vec<_>>>()
        };
        let is_finest = |root: &usize| {
            sources.tables[*root].is_required
                && routes(*root).is_some_and(|all| !all.iter().any(|it| fans_out(it)))
        };
        let against_links = |root: &usize| {
            routes(*root)
                .into_iter()
                .flatten()
                .flatten()
                .filter(|hop| !self.model.hops().any(|it| it == *hop))
                .count()
        };
        let finest = (0..sources.tables.len()).filter(is_finest).min_by_key(against_links);
        let root = finest.unwrap_or(if sources.tables[shown].is_required { shown } else { 0 });
        let routes = routes(root)?;
        sources.tables.iter_mut().zip(routes).for_each(|(source, route)| source.route = route);
        sources.root = Some(sources.tables[root].table.clone());
        Some(())
    }

    /// The shortest name that leads from `root` to the column along this route.
    fn name(&self, root: Option<&Arc<TableModel>>, route: &[Hop], column: &str) -> Option<Expr> {
        let Some(root) = root else { return Some(Expr::Name(Name::plain(column))) };
        let is_onward = |hop: &Hop| self.model.hops().any(|it| it == *hop);
        let by_tables = Vec::from_iter(route.iter().map(|it| it.to.table.clone()));
        let by_keys = route
            .iter()
            .map(|it| if is_onward(it) { it.from.column.clone() } else { it.to.table.clone() });
        let paths = [
            Vec::new(),
            Vec::from_iter(by_tables.last().cloned()),
            by_tables.clone(),
            by_keys.collect(),
        ];
        let mut names =
            paths.into_iter().map(|path| Expr::Name(Name { path, name: column.to_owned() }));
        names.find(|it| route_to(&self.model, root, it).as_deref() == Some(route))
    }

    pub(super) fn route_of(&self, name: &Expr, sources: &Sources) -> Vec<Hop> {
        sources.root.as_ref().and_then(|root| route_to(&self.model, root, name)).unwrap_or_default()
    }

    /// With what the model knows of the column.
    pub(super) fn column(
        &self,
        expr: &ast::Expr,
        sources: &Sources,
    ) -> Option<Result<(Expr, ColumnModel)>> {
        let (at, column) = sources.find(expr)?;
        let route = &sources.tables[at].route;
        let name =
            self.name(sources.root.as_ref(), route, &column.name).ok_or_else(|| unconverted(expr));
        let has_blanks = column.has_blanks || !sources.tables[at].is_required;
        Some(name.map(|it| (it, ColumnModel { has_blanks, ..column.clone() })))
    }

    pub(super) fn all_columns(
        &self,
        table: Option<&str>,
        sources: &Sources,
    ) -> Result<Vec<(Option<String>, Typed)>> {
        let mut all = Vec::new();
        for source in
            sources.tables.iter().filter(|it| table.is_none_or(|own| same_name(own, &it.alias)))
        {
            for column in &source.table.columns {
                let expr = self.name(sources.root.as_ref(), &source.route, &column.name);
                let name = if sources.before.is_some() {
                    column.synonyms.first()
                } else {
                    Some(&column.name)
                };
                all.push((
                    name.cloned(),
                    Typed { expr: expr.ok_or_else(|| unconverted("*"))?, kind: column.kind },
                ));
            }
        }
        Ok(all)
    }

    /// The tests as one. Those on rows that the select neither shows nor looks up go inside `has`.
    pub(super) fn filter(
        &mut self,
        tests: &[&ast::Expr],
        sources: &Sources,
        select: &mut Select,
    ) -> Result<Option<Expr>> {
        let tests = tests.iter().map(|it| self.test(it, sources)).collect::<Result<Vec<_>>>()?;
        let read = select.by.iter().chain(&select.items).flat_map(|it| it.expr.walk());
        let read = Vec::from_iter(read.map(|it| self.route_of(it, sources)));
        // The start of a route, up to its first hop to rows that are not read.
        let branch = |route: &[Hop]| {
            let is_apart = |end: &usize| {
                route[end - 1].fans_out() && !read.iter().any(|it| it.starts_with(&route[..*end]))
            };
            (1..=route.len()).find(is_apart).map(|end| route[..end].to_vec())
        };
        let (mut all, mut branches) = (Vec::new(), Vec::<(Vec<Hop>, Vec<Expr>)>::new());
        for test in tests {
            match test.walk().into_iter().find_map(|it| branch(&self.route_of(it, sources))) {
                None => all.push(test),
                Some(route) => match branches.iter_mut().find(|it| it.0 == route) {
                    Some((_, tests)) => tests.push(test),
                    None => branches.push((route, vec![test])),
                },
            }
        }
        for Source { route, .. } in
            sources.tables.iter().filter(|it| it.is_required && !it.route.is_empty())
        {
            match branch(route) {
                Some(start) if branches.iter().all(|it| it.0 != start) => {
                    branches.push((start, Vec::new()))
                }
                None if self.is_literal() || fans_out(route) => {
                    let key = route
                        .last()
                        .and_then(|it| self.name(sources.root.as_ref(), route, &it.to.column));
                    all.extend(key.map(|it| Expr::IsBlank(Box::new(it)).negated()));
                }
                _ => {}
            }
        }
        for (start, mut tests) in branches {
            let table = start.last().and_then(|it| self.model.table(&it.to.table)).cloned();
            let table = table.ok_or_else(|| unconverted("JOIN"))?;
            tests.iter_mut().try_for_each(|it| self.move_root(it, sources, &start, &table))?;
            all.push(Expr::Has(table.name.clone(), Expr::all(tests).map(Box::new)));
        }
        Ok(Expr::all(all))
    }

    /// Has the expression's names start from the table at the end of `start`.
    fn move_root(
        &self,
        expr: &mut Expr,
        sources: &Sources,
        start: &[Hop],
        table: &Arc<TableModel>,
    ) -> Result<()> {
        let Expr::Name(Name { name, .. }) = &*expr else {
            return expr
                .parts_mut()
                .into_iter()
                .try_for_each(|it| self.move_root(it, sources, start, table));
        };
        let route = self.route_of(expr, sources);
        let moved = route.strip_prefix(start).and_then(|rest| self.name(Some(table), rest, name));
        *expr = moved.ok_or_else(|| unconverted(&*expr))?;
        Ok(())
    }
}
