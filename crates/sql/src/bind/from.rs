//! The `FROM` clause: tables, subqueries and joins.

use sqlparser::ast::{
    BinaryOperator, Expr, JoinConstraint, JoinOperator, ObjectName, TableAlias, TableFactor,
    TableWithJoins, Value,
};

use super::expr::Clause;
use super::scope::{Definition, Field, Scope, Source, Used, find, unknown_column};
use super::{Binder, Cost, Naming};
use crate::Refusal;
use crate::limits::{MAX_JOINED_TABLES, at_most};
use crate::refusal::closest;
use crate::syntax::{fill, name, same_name, shorten};

impl Binder<'_> {
    pub(super) fn tables(&mut self, tables: &mut TableWithJoins) -> Result<(), Refusal> {
        self.factor(&mut tables.relation)?;
        for join in &mut tables.joins {
            let first_joined = self.scope().sources.len();
            self.factor(&mut join.relation)?;
            // Which side's value a column joined by USING takes.
            let (constraint, merge) = match &mut join.join_operator {
                JoinOperator::Join(on)
                | JoinOperator::Inner(on)
                | JoinOperator::Left(on)
                | JoinOperator::LeftOuter(on)
                | JoinOperator::CrossJoin(on) => (on, "$1"),
                JoinOperator::Right(on) | JoinOperator::RightOuter(on) => (on, "$2"),
                JoinOperator::FullOuter(on) => (on, "coalesce($1, $2)"),
                _ => return Err(Refusal::unsupported(format!("The join {join}"))),
            };
            let shared: Vec<String> = match constraint {
                JoinConstraint::None => continue,
                JoinConstraint::On(condition) => {
                    self.expr(condition, Clause::Rows)?;
                    continue;
                }
                JoinConstraint::Using(names) => names.iter().map(last_part).collect(),
                JoinConstraint::Natural => {
                    let (left, right) = self.scope().sources.split_at(first_joined);
                    let names = right.iter().flat_map(|source| &source.fields).map(|f| &f.name);
                    names.filter(|n| left.iter().any(|s| s.field(n).is_some())).cloned().collect()
                }
            };
            at_most(shared.len(), 64, "columns in USING")?;
            *constraint =
                JoinConstraint::On(merge_columns(self.scope(), first_joined, &shared, merge)?);
        }
        Ok(())
    }

    fn factor(&mut self, factor: &mut TableFactor) -> Result<(), Refusal> {
        let (own_name, fields, used, alias) = match factor {
            TableFactor::Table {
                name: written,
                alias,
                args: None,
                with_hints,
                version: None,
                with_ordinality: false,
                partitions,
                json_path: None,
                sample: None,
                index_hints,
            } if with_hints.is_empty() && partitions.is_empty() && index_hints.is_empty() => {
                let (found, fields, used) = self.table(written)?;
                *written = ObjectName::from(vec![name(&found)]);
                (Some(found), fields, used, alias)
            }
            TableFactor::Derived { lateral: false, subquery, alias, sample: None } => {
                // A subquery in FROM does not see the tables beside it.
                let beside = self.scopes.pop();
                let fields = self.query(subquery, Naming::Explicit);
                self.scopes.extend(beside);
                let place = self.scope().sources.len() + 1;
                alias.get_or_insert_with(|| TableAlias {
                    explicit: true,
                    name: name(&format!("subquery {place}")),
                    columns: Vec::new(),
                    at: None,
                });
                (None, fields?, Used::default(), alias)
            }
            TableFactor::NestedJoin { table_with_joins, alias: None } => {
                return self.tables(table_with_joins);
            }
            other => {
                return Err(Refusal::unsupported(format!(
                    "Only loaded tables can be read, so FROM {other}"
                )));
            }
        };
        let places = Default::default();
        let source = match alias {
            Some(alias) => {
                // Columns that are renamed by their places all count as used.
                let renamed = fields.iter().filter(|_| !alias.columns.is_empty());
                used.borrow_mut().extend(renamed.map(|field| field.name.clone()));
                let fields = apply_alias(alias, fields)?;
                Source {
                    name: alias.name.value.clone(),
                    hidden_name: own_name,
                    fields,
                    used,
                    places,
                }
            }
            None => Source {
                name: own_name.unwrap_or_default(),
                hidden_name: None,
                fields,
                used,
                places,
            },
        };
        let sources = &mut self.scope().sources;
        if sources.iter().any(|other| same_name(&other.name, &source.name)) {
            return Err(Refusal::RepeatedTable(shorten(&source.name)));
        }
        sources.push(source);
        at_most(sources.len(), MAX_JOINED_TABLES, "joined tables")
    }

    fn table(&mut self, written: &ObjectName) -> Result<(String, Vec<Field>, Used), Refusal> {
        let parts = written.0.iter().map(|part| part.as_ident().map_or("", |ident| &ident.value));
        let whole = parts.collect::<Vec<_>>().join(".");
        if let Some(named) = self.named.iter().rev().find(|named| same_name(&named.name, &whole)) {
            let found = (named.name.clone(), named.fields.clone(), Used::default());
            return self.spend(named.cost).map(|()| found);
        }
        let tables = &self.catalog.tables;
        let unprefixed = ["main.", "public."].iter().find_map(|schema| whole.strip_prefix(schema));
        let mut spellings = std::iter::once(whole.as_str()).chain(unprefixed);
        let Some(table) = spellings.find_map(|spelling| find(tables, spelling, |t| &t.name)) else {
            let known = closest(&whole, tables.iter().map(|table| table.name.as_str()));
            return Err(Refusal::UnknownTable { name: shorten(&whole), known });
        };
        self.spend(Cost { reads: 1, ..Cost::default() })?;
        let fields =
            table.columns.iter().map(|c| Field { name: c.name.clone(), kind: Some(c.kind) });
        let used = self.used.entry(table.name.clone()).or_default().clone();
        Ok((table.name.clone(), fields.collect(), used))
    }
}

/// Quotes an alias, and renames the columns where it lists names.
pub(super) fn apply_alias(
    alias: &mut TableAlias,
    mut fields: Vec<Field>,
) -> Result<Vec<Field>, Refusal> {
    if alias.at.is_some() || alias.columns.iter().any(|column| column.data_type.is_some()) {
        return Err(Refusal::unsupported(format!("The alias {alias}")));
    }
    alias.name = name(&alias.name.value);
    for (column, field) in alias.columns.iter_mut().zip(&mut fields) {
        column.name = name(&column.name.value);
        field.name.clone_from(&column.name.value);
    }
    Ok(fields)
}

pub(super) fn last_part(written: &ObjectName) -> String {
    let last = written.0.last().and_then(|part| part.as_ident());
    last.map(|ident| ident.value.clone()).unwrap_or_default()
}

/// Turns `USING` into `ON`, and records what each shared name now means.
fn merge_columns(
    scope: &mut Scope,
    first_joined: usize,
    shared: &[String],
    merge: &str,
) -> Result<Expr, Refusal> {
    let mut condition = None;
    for written in shared {
        let side = |sources: &[Source]| {
            let found = sources.iter().find_map(|source| Some((source, source.field(written)?)));
            let (source, field) = found
                .ok_or_else(|| unknown_column(written, sources.iter().flat_map(|s| &s.fields)))?;
            let merges = vec![source.name.clone()];
            Ok(Definition { name: field.name.clone(), expr: source.qualified(field), merges })
        };
        let (left, right) = scope.sources.split_at(first_joined);
        let earlier = scope.merged.iter().position(|merged| same_name(&merged.name, written));
        let mut left = earlier.map_or_else(|| side(left), |at| Ok(scope.merged.remove(at)))?;
        let right: Definition = side(right)?;
        let pair = |op, a, b| Expr::BinaryOp { left: Box::new(a), op, right: Box::new(b) };
        let equal = pair(BinaryOperator::Eq, left.expr.clone(), right.expr.clone());
        condition = Some(match condition {
            Some(so_far) => pair(BinaryOperator::And, so_far, equal),
            None => equal,
        });
        left.expr = fill(merge, &[&left.expr, &right.expr]);
        left.merges.extend(right.merges);
        scope.merged.push(left);
    }
    Ok(condition.unwrap_or(Expr::value(Value::Boolean(true))))
}
