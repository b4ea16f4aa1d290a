//! Ties every name in a query to a loaded table or column, whatever its case, and vets and
//! rewrites each part on the way. After it, the engine has no name left to guess at.

mod expr;
mod from;
mod grouping;
mod lookup;
mod quoted_text;
mod scope;
mod select;

use std::collections::BTreeMap;

use asktab_protocol::{Catalog, Need};
use sqlparser::ast::{
    Expr, LimitClause, Offset, OffsetRows, OrderBy, OrderByExpr, OrderByKind, Query, SetExpr,
    SetOperator, SetQuantifier, TopQuantity, Value,
};

use self::expr::Clause;
use self::scope::{Field, Scope, Used};
use crate::limits::{MAX_QUERY_CHAIN, MAX_SUBQUERY_DEPTH, MAX_TABLE_READS, at_most};
use crate::syntax::{name, same_name};
use crate::{Refusal, vet};

/// Gives the names of the result's columns, and what the query reads.
pub(crate) fn bind(
    query: &mut Query,
    catalog: &Catalog,
) -> Result<(Vec<String>, Vec<Need>), Refusal> {
    let (named, scopes, cost, used) = Default::default();
    let mut binder = Binder { catalog, named, scopes, cost, terms: 0, used };
    let fields = binder.query(query, Naming::Loose)?;
    let needs = binder.used.into_iter().map(|(table, used)| {
        let all = catalog.table(&table).into_iter().flat_map(|table| &table.columns);
        let columns = all.filter(|column| used.borrow().contains(&column.name));
        let columns =
            columns.map(|it| asktab_protocol::Field { name: it.name.clone(), kind: it.kind });
        Need { columns: columns.collect(), table }
    });
    Ok((fields.into_iter().map(|field| field.name).collect(), needs.collect()))
}

struct Binder<'a> {
    catalog: &'a Catalog,
    /// The `WITH` tables in sight, innermost last.
    named: Vec<Named>,
    /// The `SELECT`s that enclose the place being bound, innermost last.
    scopes: Vec<Scope>,
    cost: Cost,
    /// Expressions added by writing out aliases and `*`.
    terms: usize,
    /// By the name of each loaded table that is read.
    used: BTreeMap<String, Used>,
}

struct Named {
    name: String,
    fields: Vec<Field>,
    cost: Cost,
}

/// What a query costs to plan, once each `WITH` table is written out where it is used.
#[derive(Clone, Copy, Default)]
struct Cost {
    reads: usize,
    chain: usize,
    /// Levels of subqueries in expressions.
    subqueries: usize,
}

/// Whether an outer query will refer to the columns, so that each needs an explicit name.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    Loose,
    Explicit,
}

impl Binder<'_> {
    fn spend(&mut self, cost: Cost) -> Result<(), Refusal> {
        self.cost.reads += cost.reads;
        self.cost.chain = self.cost.chain.max(cost.chain);
        self.cost.subqueries = self.cost.subqueries.max(cost.subqueries);
        at_most(self.cost.subqueries, MAX_SUBQUERY_DEPTH, "levels of subqueries")?;
        at_most(self.cost.reads, MAX_TABLE_READS, "reads of a table")?;
        at_most(self.cost.chain, MAX_QUERY_CHAIN, "queries built one on another")
    }

    fn query(&mut self, query: &mut Query, naming: Naming) -> Result<Vec<Field>, Refusal> {
        let (fields, cost) = self.priced_query(query, naming)?;
        self.spend(cost).map(|()| fields)
    }

    fn subquery(&mut self, query: &mut Query) -> Result<(), Refusal> {
        let (_, cost) = self.priced_query(query, Naming::Loose)?;
        self.spend(Cost { subqueries: cost.subqueries + 1, ..cost })
    }

    fn priced_query(
        &mut self,
        query: &mut Query,
        naming: Naming,
    ) -> Result<(Vec<Field>, Cost), Refusal> {
        vet::query(query)?;
        unify_limit(query)?;
        let outer_cost = std::mem::take(&mut self.cost);
        let outer_named = self.named.len();
        for table in query.with.iter_mut().flat_map(|with| &mut with.cte_tables) {
            let (fields, cost) = self.priced_query(&mut table.query, Naming::Explicit)?;
            let fields = from::apply_alias(&mut table.alias, fields)?;
            (table.from, table.materialized) = (None, None);
            self.named.push(Named { name: table.alias.name.value.clone(), fields, cost });
        }
        let order = order_terms(&mut query.order_by)?;
        let fields = match &mut *query.body {
            SetExpr::Select(select) => self.select(select, order, naming)?,
            body => {
                let naming = if order.is_empty() { naming } else { Naming::Explicit };
                let fields = self.body(body, naming)?;
                order.iter_mut().try_for_each(|term| order_by_output(&mut term.expr, &fields))?;
                fields
            }
        };
        self.within(Scope::default(), |binder| binder.expr(&mut query.limit_clause, Clause::Rows))?;
        self.named.truncate(outer_named);
        let cost = std::mem::replace(&mut self.cost, outer_cost);
        Ok((fields, Cost { reads: cost.reads.max(1), chain: cost.chain + 1, ..cost }))
    }

    fn body(&mut self, body: &mut SetExpr, naming: Naming) -> Result<Vec<Field>, Refusal> {
        match body {
            SetExpr::Select(select) => self.select(select, &mut [], naming),
            SetExpr::Query(query) => self.query(query, naming),
            SetExpr::SetOperation { left, op, set_quantifier, right } => {
                match (&op, &set_quantifier) {
                    (SetOperator::Minus, SetQuantifier::None) => *op = SetOperator::Except,
                    (_, SetQuantifier::None | SetQuantifier::Distinct)
                    | (SetOperator::Union, SetQuantifier::All) => {}
                    _ => return Err(Refusal::unsupported(format!("{op} {set_quantifier}"))),
                }
                let mut fields = self.body(left, naming)?;
                for (field, other) in fields.iter_mut().zip(self.body(right, Naming::Loose)?) {
                    field.kind = field.kind.filter(|kind| other.kind == Some(*kind));
                }
                Ok(fields)
            }
            SetExpr::Values(values) => {
                self.within(Scope::default(), |binder| binder.expr(values, Clause::Rows))?;
                let width = values.rows.first().map_or(0, |row| row.len());
                Ok((1..=width).map(|n| Field { name: format!("column{n}"), kind: None }).collect())
            }
            SetExpr::Table(_) => Err(Refusal::unsupported("TABLE")),
            _ => Err(Refusal::NotReadOnly("a change to a table".to_owned())),
        }
    }

    fn within<T>(&mut self, scope: Scope, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(scope);
        let outcome = work(self);
        self.scopes.pop();
        outcome
    }

    fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("expressions are bound within a scope")
    }
}

fn order_terms(order_by: &mut Option<OrderBy>) -> Result<&mut [OrderByExpr], Refusal> {
    match order_by.as_mut().map(|order| &mut order.kind) {
        None => Ok(&mut []),
        Some(OrderByKind::Expressions(terms)) if terms.iter().all(|t| t.with_fill.is_none()) => {
            Ok(terms)
        }
        Some(_) => Err(Refusal::unsupported("This form of ORDER BY")),
    }
}

/// After a `UNION`, only the result's columns can be sorted by.
fn order_by_output(term: &mut Expr, fields: &[Field]) -> Result<(), Refusal> {
    let written = match &*term {
        Expr::Value(literal) if matches!(literal.value, Value::Number(..)) => return Ok(()),
        Expr::Identifier(ident) => ident.value.clone(),
        Expr::CompoundIdentifier(parts) if parts.len() == 2 => parts[1].value.clone(),
        other => select::label(other),
    };
    match fields.iter().find(|field| same_name(&field.name, &written)) {
        Some(field) => {
            *term = Expr::Identifier(name(&field.name));
            Ok(())
        }
        None => Err(scope::unknown_column(&written, fields.iter())),
    }
}

/// Writes `TOP n`, `FETCH FIRST n` and `LIMIT skip, n` as `LIMIT n OFFSET skip`.
fn unify_limit(query: &mut Query) -> Result<(), Refusal> {
    let (mut limit, offset) = match query.limit_clause.take() {
        None => (None, None),
        Some(LimitClause::OffsetCommaLimit { offset, limit }) => (Some(limit), Some(offset)),
        Some(LimitClause::LimitOffset { limit, offset, limit_by }) if limit_by.is_empty() => {
            (limit, offset.map(|offset| offset.value))
        }
        Some(_) => return Err(Refusal::unsupported("LIMIT BY")),
    };
    let number = |count: u64| Expr::value(Value::Number(count.to_string(), false));
    if let Some(fetch) = query.fetch.take() {
        if fetch.with_ties || fetch.percent {
            return Err(Refusal::unsupported(fetch));
        }
        limit = fetch.quantity.or(Some(number(1)));
    }
    if let SetExpr::Select(select) = &mut *query.body
        && let Some(top) = select.top.take_if(|top| !top.with_ties && !top.percent)
    {
        limit = top.quantity.map(|quantity| match quantity {
            TopQuantity::Expr(expr) => expr,
            TopQuantity::Constant(count) => number(count),
        });
    }
    let offset = offset.map(|value| Offset { value, rows: OffsetRows::None });
    if limit.is_some() || offset.is_some() {
        query.limit_clause = Some(LimitClause::LimitOffset { limit, offset, limit_by: Vec::new() });
    }
    Ok(())
}
