//! What a checked query does, for the checks that catch a plausible but wrong one.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::ops::ControlFlow;

use asktab_protocol::{Catalog, ColumnRef};
use sqlparser::ast::{
    BinaryOperator as Op, Expr, GroupByExpr, Query, Select, SelectItem, SetExpr, TableFactor,
    UnaryOperator, Value, Visit, VisitMut, Visitor, WindowType, visit_expressions,
};

use crate::functions::is_aggregate;
use crate::syntax::{arguments, as_text, function_name, print, unbracketed};
use crate::walk::contains;
use crate::{CheckedQuery, edit_expressions};

#[derive(Debug, Default, PartialEq)]
pub struct Shape {
    /// Whether a loaded table is read at all, and the result is more than constants.
    pub reads_table: bool,
    /// Whether the result is made of aggregates, not of rows.
    pub aggregates: bool,
    /// Whether the result has a row for every group, with no limit.
    pub is_breakdown: bool,
    /// Columns compared for equality with a text.
    pub filters: Vec<(ColumnRef, String)>,
    /// Columns that are summed or averaged after a join that can repeat their rows.
    pub multiplied: Vec<ColumnRef>,
    /// Columns whose plain sum is shown.
    pub summed: Vec<ColumnRef>,
    /// Columns whose values go into any sum.
    pub added: Vec<Added>,
    /// The tables whose rows are aggregated.
    pub aggregated: Vec<String>,
    /// The columns that the result depends on, and not those that a `WITH` table only passes on.
    pub used: Vec<ColumnRef>,
    /// Date columns grouped by month or quarter, with nothing to keep the years apart.
    pub yearless: Vec<ColumnRef>,
}

#[derive(Debug, PartialEq)]
pub struct Added {
    pub column: ColumnRef,
    /// The columns whose values that sum may keep apart: its `SELECT` groups or partitions by them, or
    /// tests them for equality.
    pub apart: Vec<ColumnRef>,
}

impl CheckedQuery {
    pub fn shape(&self, catalog: &Catalog) -> Shape {
        let mut reader = Reader {
            catalog,
            shape: Shape::default(),
            named: Vec::new(),
            names: BTreeSet::new(),
            has_wildcard: false,
        };
        let ControlFlow::Continue(()) = Visit::visit(self.tree(), &mut reader);
        if let Some(order) = &self.tree().order_by {
            each_own_part(order, |part| reader.names.extend(column_name(part)));
        }
        let mut shape = std::mem::take(&mut reader.shape);
        for need in self.needs() {
            let used = need
                .columns
                .iter()
                .filter(|it| reader.has_wildcard || reader.names.contains(&it.name));
            shape.used.extend(used.map(|it| ColumnRef::new(&need.table, &it.name)));
        }
        if let SetExpr::Select(select) = &*self.tree().body {
            shape.aggregates = outputs(select).any(|(expr, _)| contains(expr, is_aggregate));
            let is_computed = |item: &SelectItem| match item {
                SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } => {
                    contains(expr, |part| match part {
                        Expr::Function(call) => is_aggregate(part) || call.over.is_some(),
                        Expr::Identifier(_) | Expr::CompoundIdentifier(_) => true,
                        _ => matches!(
                            part,
                            Expr::Subquery(_) | Expr::Exists { .. } | Expr::InSubquery { .. }
                        ),
                    })
                }
                _ => true,
            };
            shape.reads_table &= select.projection.iter().any(is_computed);
            shape.is_breakdown = shape.aggregates
                && !group_keys(select).is_empty()
                && self.tree().limit_clause.is_none();
        }
        shape
    }

    /// The query's text, with the text value `new` wherever it had `old`.
    pub fn with_value(&self, old: &str, new: &str) -> String {
        let mut query: Query = self.tree().clone();
        edit_expressions(&mut query, |expr| {
            if as_text(expr) == Some(old) {
                *expr = Expr::value(Value::SingleQuotedString(new.to_owned()));
            }
        });
        print(&query, true)
    }
}

struct Reader<'a> {
    catalog: &'a Catalog,
    shape: Shape,
    /// The `WITH` tables of the enclosing queries, which hide loaded tables of the same name.
    named: Vec<Named>,
    /// Of the columns that are used.
    names: BTreeSet<String>,
    has_wildcard: bool,
}

struct Named {
    name: String,
    /// Its own query, for as long as that is unread: the name comes into sight only after it.
    unread: Option<*const Query>,
}

/// A loaded table in one `FROM`: the name that it goes by there, and its own.
type Source<'a> = (&'a str, &'a str);

/// A column of a loaded table, with the name that the table goes by.
type Located<'a> = (&'a str, ColumnRef);

impl Visitor for Reader<'_> {
    type Break = Infallible;

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<Infallible> {
        self.named.extend(query.with.iter().flat_map(|with| &with.cte_tables).map(|table| Named {
            name: table.alias.name.value.clone(),
            unread: Some(&*table.query),
        }));
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, query: &Query) -> ControlFlow<Infallible> {
        let own = query.with.as_ref().map_or(0, |with| with.cte_tables.len());
        self.named.truncate(self.named.len() - own);
        for named in &mut self.named {
            named.unread.take_if(|unread| std::ptr::eq(*unread, query));
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<Infallible> {
        let factors = select.from.iter().flat_map(|from| {
            std::iter::once(&from.relation).chain(from.joins.iter().map(|join| &join.relation))
        });
        let sources: Vec<Source> = factors.filter_map(|factor| self.source(factor)).collect();
        self.shape.reads_table |= !sources.is_empty();
        self.note_names(select);
        let locate = |expr: &Expr| locate(expr, &sources, self.catalog);
        let mut apart = Vec::from_iter(group_keys(select).iter().filter_map(locate).map(|it| it.1));

        let mut equalities = Vec::new();
        let mut totals = Vec::new();
        each_own_part(select, |part| match part {
            Expr::BinaryOp { left, op: op @ (Op::Eq | Op::NotEq), right } => {
                for (side, other) in [(left, right), (right, left)] {
                    let Some(column) = locate(side) else { continue };
                    apart.extend((*op == Op::Eq).then(|| column.1.clone()));
                    match (as_text(other), locate(other)) {
                        (Some(text), _) => self.shape.filters.push((column.1, text.to_owned())),
                        (_, Some(joined)) if *op == Op::Eq => equalities.push((column, joined)),
                        _ => {}
                    }
                }
            }
            Expr::InList { expr, list, .. } => {
                apart.extend(locate(expr).filter(|_| list.len() == 1).map(|it| it.1));
                let texts = list.iter().filter_map(as_text);
                let filters = texts.filter_map(|text| Some((locate(expr)?.1, text.to_owned())));
                self.shape.filters.extend(filters);
            }
            Expr::InSubquery { expr, .. } => apart.extend(locate(expr).map(|it| it.1)),
            Expr::Function(call) => {
                if let Some(WindowType::WindowSpec(window)) = &call.over {
                    apart.extend(window.partition_by.iter().filter_map(locate).map(|it| it.1));
                }
                if is_aggregate(part) {
                    self.shape.aggregated.extend(sources.iter().map(|it| it.1.to_owned()));
                }
                if let name @ ("sum" | "avg") = &*function_name(call) {
                    let columns = arguments(call).into_iter().flat_map(amounts).filter_map(locate);
                    totals.push((name == "sum", Vec::from_iter(columns)));
                }
            }
            _ => {}
        });
        for (is_sum, columns) in totals {
            let added = columns.iter().filter(|_| is_sum);
            self.shape
                .added
                .extend(added.map(|it| Added { column: it.1.clone(), apart: apart.clone() }));
            if columns.iter().all(|(source, _)| repeats(source, &equalities, self.catalog)) {
                self.shape.multiplied.extend(columns.into_iter().next().map(|(_, column)| column));
            }
        }
        for (output, _) in outputs(select) {
            if let Expr::Function(call) = unbracketed(output)
                && let ("sum", [argument]) = (&*function_name(call), &arguments(call)[..])
            {
                self.shape.summed.extend(locate(argument).map(|(_, column)| column));
            }
        }
        self.shape.yearless.extend(yearless(select, &locate));
        ControlFlow::Continue(())
    }
}

impl Reader<'_> {
    fn note_names(&mut self, select: &Select) {
        let mut own = select.clone();
        if self.named.iter().any(|it| it.unread.is_some()) && own.distinct.is_none() {
            own.projection.retain(|item| match item {
                SelectItem::UnnamedExpr(it) => column_name(it).is_none(),
                _ => matches!(item, SelectItem::ExprWithAlias { .. }),
            });
        }
        self.has_wildcard |= outputs(&own).count() < own.projection.len();
        each_own_part(&own, |part| self.names.extend(column_name(part)));
    }

    fn source<'s>(&self, factor: &'s TableFactor) -> Option<Source<'s>> {
        let TableFactor::Table { name, alias, .. } = factor else { return None };
        let own = &name.0.last()?.as_ident()?.value;
        let is_hidden = self.named.iter().any(|named| named.unread.is_none() && named.name == *own);
        self.catalog.table(own).filter(|_| !is_hidden)?;
        Some((alias.as_ref().map_or(own, |alias| &alias.name.value), own))
    }
}

fn column_name(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Identifier(name) => Some(name.value.clone()),
        Expr::CompoundIdentifier(path) => Some(path.last()?.value.clone()),
        _ => None,
    }
}

/// The parts whose values make up the expression's own. A test only chooses between them.
fn amounts(expr: &Expr) -> Vec<&Expr> {
    let parts = match unbracketed(expr) {
        Expr::BinaryOp { left, op: Op::Plus | Op::Minus | Op::Multiply | Op::Divide, right } => {
            vec![&**left, right]
        }
        Expr::UnaryOp { op: UnaryOperator::Minus | UnaryOperator::Plus, expr }
        | Expr::Cast { expr, .. } => vec![&**expr],
        Expr::Case { conditions, else_result, .. } => {
            conditions.iter().map(|it| &it.result).chain(else_result.as_deref()).collect()
        }
        Expr::Function(call) if !is_aggregate(unbracketed(expr)) => arguments(call),
        other => return vec![other],
    };
    parts.into_iter().flat_map(amounts).collect()
}

fn locate<'a>(expr: &Expr, sources: &[Source<'a>], catalog: &Catalog) -> Option<Located<'a>> {
    let (source, column) = match unbracketed(expr) {
        Expr::Identifier(column) => (sources.first()?, column),
        Expr::CompoundIdentifier(parts) => {
            (sources.iter().find(|(name, _)| *name == parts[0].value)?, parts.get(1)?)
        }
        _ => return None,
    };
    let at = ColumnRef::new(source.1, &column.value);
    catalog.column(&at).map(|_| (source.0, at))
}

fn each_part(tree: &impl Visit, mut look: impl FnMut(&Expr)) {
    let ControlFlow::<Infallible>::Continue(()) = visit_expressions(tree, |part| {
        look(part);
        ControlFlow::Continue(())
    });
}

/// Looks at the expressions of one `SELECT`, and not at those of its subqueries.
fn each_own_part(select: &(impl VisitMut + Clone), mut look: impl FnMut(&Expr)) {
    let mut visit = |part: &mut Expr| {
        look(part);
        crate::walk::Step::Descend
    };
    crate::walk::walk(&mut select.clone(), &mut visit).expect("looking refuses nothing");
}

/// Whether following the joins from `start` ever meets several rows for one.
fn repeats(start: &str, equalities: &[(Located, Located)], catalog: &Catalog) -> bool {
    let mut reached = vec![start];
    while let Some((_, (next, _))) = equalities
        .iter()
        .find(|((from, _), (to, _))| reached.contains(from) && !reached.contains(to))
    {
        let keys: Vec<&ColumnRef> = (equalities.iter())
            .filter(|((from, _), (to, _))| to == next && reached.contains(from))
            .map(|(_, (_, key))| key)
            .collect();
        // Several columns may be unique together, which the catalog does not know.
        if let [key] = keys[..]
            && catalog.column(key).is_some_and(|column| !column.stats.unique)
        {
            return true;
        }
        reached.push(next);
    }
    false
}

fn outputs(select: &Select) -> impl Iterator<Item = (&Expr, Option<&str>)> {
    select.projection.iter().filter_map(|item| match item {
        SelectItem::UnnamedExpr(expr) => Some((expr, None)),
        SelectItem::ExprWithAlias { expr, alias } => Some((expr, Some(alias.value.as_str()))),
        _ => None,
    })
}

/// What the query groups by, with positions and aliases written out.
fn group_keys(select: &Select) -> Vec<Expr> {
    let GroupByExpr::Expressions(keys, _) = &select.group_by else {
        let plain = outputs(select).filter(|(expr, _)| !contains(expr, is_aggregate));
        return plain.map(|(expr, _)| expr.clone()).collect();
    };
    let written_out = keys.iter().map(|key| {
        let named = match key {
            Expr::Identifier(name) => {
                outputs(select).find(|(_, alias)| *alias == Some(&name.value))
            }
            _ => {
                crate::syntax::as_position(key).and_then(|n| outputs(select).nth(n.checked_sub(1)?))
            }
        };
        named.map_or(key, |(expr, _)| expr).clone()
    });
    written_out.collect()
}

fn yearless<'a>(
    select: &Select,
    locate: &dyn Fn(&Expr) -> Option<Located<'a>>,
) -> Option<ColumnRef> {
    let (mut within_year, mut has_year) = (None, false);
    each_part(&group_keys(select), |part| {
        let Expr::Function(call) = part else { return };
        let (code, of) = match (&*function_name(call), &arguments(call)[..]) {
            ("date_part", [code, of]) | ("to_char", [of, code]) => (as_text(code), *of),
            ("date_trunc", _) => return has_year = true,
            _ => return,
        };
        let says = |codes: &[&str]| code.is_some_and(|code| codes.iter().any(|c| code.contains(c)));
        has_year |= says(&["year", "%Y", "%y", "%G", "%F"]);
        if says(&["month", "quarter", "%m", "%-m", "%b", "%B", "%q"]) {
            within_year = locate(of).map(|(_, column)| column);
        }
    });
    let column = within_year.filter(|_| !has_year)?;
    let mut is_filtered = false;
    each_part(&select.selection, |part| {
        is_filtered |= locate(part).is_some_and(|(_, filtered)| filtered == column);
    });
    (!is_filtered).then_some(column)
}
