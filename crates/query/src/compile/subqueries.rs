//! Lowers what reads other rows. Each is a left join to a table with one row for a key, so it
//! multiplies nothing, and can stand inside an `or` or an aggregate on any database.

use asktab_protocol::ColumnType;
use asktab_semantic::{Comparator, Grain, Hop};

use super::Compiler;
use super::scope::{Scope, Term};
use super::sql::{self, Function, Join, Select, Sql};
use super::stage::{Input, Stage};
use super::values::{in_units_of, misused, require};
use crate::diagnostic::Result;
use crate::{Call, Cause, Expr, Name, Query};

/// Left-joins a `WITH` table, whose columns `stored` are. Points them at the joined table.
pub fn join_stored(
    select: &mut Select,
    table: &str,
    own: &[Term],
    stored: &mut [Term],
    match_blanks: bool,
) {
    select.join(table, |alias| {
        for term in stored.iter_mut() {
            if let Sql::CompoundIdentifier(path) = &term.sql {
                term.sql = sql::column(alias, &path[1].value);
            }
        }
        let tests = own.iter().zip(&*stored).map(|(own, other)| {
            let may_be_blank = match_blanks && own.column.has_blanks && other.column.has_blanks;
            sql::same(own.sql.clone(), other.sql.clone(), may_be_blank)
        });
        sql::all(tests).map_or(Join::Cross, Join::Left)
    });
}

impl Compiler<'_> {
    pub(super) fn in_query(
        &mut self,
        scope: &mut Scope,
        whole: &Expr,
        subject: &Expr,
        query: &Query,
    ) -> Result<Term> {
        let stage = self.query(query, Some(&scope.root), false)?;
        let first = stage.ends[0];
        let (listed, value) = self.column_of(stage, first);
        let own = self.lower_as(scope, subject, value.column.kind)?;
        Ok(self.is_among(scope, whole, own, listed, value))
    }

    pub(super) fn has(
        &mut self,
        scope: &mut Scope,
        whole: &Expr,
        table: &str,
        filter: Option<&Expr>,
    ) -> Result<Term> {
        if !scope.reads_rows() {
            return Err(Cause::Ungrouped.at(whole));
        }
        let (route, other) = self.follow_path(&scope.root, &[table.to_owned()])?;
        let Some((first, rest)) = route.split_first() else {
            let (from, to) = (other.name.clone(), other.name.clone());
            return Err(Cause::Unlinked { from, to }.at(whole));
        };
        let mut inner = Scope::of_rows(other.clone());
        let back = Vec::from_iter(rest.iter().rev().map(Hop::reversed));
        let key = sql::column(&inner.follow(&back), &first.to.column);
        if let Some(mut filter) = filter.cloned() {
            self.write_out_definitions(
                &mut filter,
                &Input { table: Some(other), enclosing: None },
            )?;
            let test = self.test(&mut inner, &filter)?;
            inner.select.filter.push(test);
        }
        let own = self.lower(scope, &Expr::Name(Name::plain(&first.from.column)))?;
        let key = Term::like(key, &own.column).named(&first.to.column);
        Ok(self.is_among(scope, whole, own, inner.select, key))
    }

    fn is_among(
        &mut self,
        scope: &mut Scope,
        whole: &Expr,
        own: Term,
        mut listed: Select,
        value: Term,
    ) -> Term {
        listed.is_distinct = true;
        let mut stored = [value];
        let table = self.store("found", listed, &mut stored);
        join_stored(&mut scope.select, &table, &[own], &mut stored, false);
        let [value] = stored;
        let term = Term::new(sql::is_filled(value.sql), ColumnType::Boolean, false);
        scope.known.push((whole.clone(), term.clone()));
        term
    }

    pub(super) fn lookup(
        &mut self,
        scope: &mut Scope,
        whole: &Expr,
        query: &Query,
    ) -> Result<Term> {
        let outer = std::mem::replace(&mut self.is_yardstick, true);
        let stage = self.query(query, Some(&scope.root), false);
        self.is_yardstick = outer;
        let stage = stage?;
        let last = stage.ends[1];
        let (keys, mut select, mut stored) =
            match stage.keys.clone().filter(|_| query.steps.is_empty()) {
                Some(keys) => {
                    let stored = stage.outputs[..keys.len()].iter().chain([&stage.outputs[last]]);
                    let stored = Vec::from_iter(stored.cloned());
                    (keys, stage.select, stored)
                }
                None => {
                    let (listed, value) = self.column_of(stage, last);
                    let only =
                        in_units_of(&value, sql::call("only_value", [value.sql.clone()]), true);
                    (Vec::new(), listed, vec![only])
                }
            };
        select.forget_idle_order();
        let is_cut = query.select.having.is_some() || query.select.cut.is_some();
        // The row is looked up where it is, though the figure that reads it is of an earlier period.
        let shift = scope.shift.take();
        let own = keys
            .iter()
            .zip(&stored)
            .map(|(key, other)| require(self.lower(scope, key)?, other.column.kind, key));
        let own = own.collect::<Result<Vec<_>>>()?;
        scope.shift = shift;
        let mut table = self.store("looked up", select, &mut stored);
        // A join with no key to a table with no row would lose every row.
        if own.is_empty() && is_cut {
            stored[0].sql = sql::call("only_value", [stored[0].sql.clone()]);
            table = self.store("looked up", Select::from(&table), &mut stored);
        }
        join_stored(&mut scope.select, &table, &own, &mut stored, true);
        let value = &stored[own.len()];
        let is_count = !value.column.has_blanks && value.column.additivity.is_total() && !is_cut;
        let mut term = match is_count {
            true => {
                in_units_of(value, sql::call("coalesce", [value.sql.clone(), sql::int(0)]), false)
            }
            false => in_units_of(value, value.sql.clone(), true),
        };
        term.column.grain = value.column.grain;
        scope.known.push((whole.clone(), term.clone()));
        Ok(term)
    }

    /// The query's keys are any that must be equal, and then its date. The call gives the row's date first.
    pub(super) fn as_of(&mut self, scope: &mut Scope, call: &Call) -> Result<Term> {
        let [Expr::Lookup(query), date, equal @ ..] = &call.arguments[..] else {
            return Err(misused(call));
        };
        let Stage { mut select, outputs, keys, ends, .. } =
            self.query(query, Some(&scope.root), false)?;
        let count = equal.len();
        if !scope.reads_rows() {
            return Err(Cause::Ungrouped.at(call));
        } else if keys.is_none_or(|it| it.len() != count + 1)
            || !outputs[count].column.kind.is_temporal()
        {
            return Err(misused(call));
        }
        let own =
            equal.iter().zip(&outputs).map(|(it, key)| self.lower_as(scope, it, key.column.kind));
        let mut own = own.collect::<Result<Vec<_>>>()?;
        own.push(self.bucket(scope, date, Grain::Day)?);

        select.forget_idle_order();
        let mut stored =
            Vec::from_iter(outputs[..=count].iter().chain([&outputs[ends[1]]]).cloned());
        let values = self.store("dated values", select, &mut stored);
        let since = stored[count].clone();
        let next = Function::new("lead", [since.sql.clone()]).over(
            stored[..count].iter().map(|it| it.sql.clone()).collect(),
            vec![since.ordering(false)],
        );
        let mut until = Term::like(next, &since.column).named("until");
        let spans =
            self.store("spans", Select::from(&values), stored.iter_mut().chain([&mut until]));

        // Only the different dates meet the spans, since that join has to compare each with each.
        let mut rows = Select::default();
        (rows.sources, rows.is_distinct) = (scope.select.sources.clone(), true);
        let mut needed = own.clone();
        let mut found = Select::from(&self.store("needed", rows, &mut needed));
        let day = || needed[count].sql.clone();
        let same = needed.iter().zip(&stored).take(count);
        let tests = same
            .map(|(own, other)| sql::same(own.sql.clone(), other.sql.clone(), false))
            .chain([sql::compare(stored[count].sql.clone(), Comparator::AtMost, day())])
            .chain(sql::any([
                sql::is_blank(until.sql.clone()),
                sql::compare(until.sql, Comparator::Greater, day()),
            ]));
        let on = sql::all(tests);
        found.join(&spans, |_| on.map_or(Join::Cross, Join::Inner));
        needed.extend(stored.pop());
        let found = self.store("as of", found, &mut needed);
        join_stored(&mut scope.select, &found, &own, &mut needed, false);
        let value = &needed[count + 1];
        let term = in_units_of(value, value.sql.clone(), true);
        scope.known.push((Expr::Call(Box::new(call.clone())), term.clone()));
        Ok(term)
    }

    /// A `SELECT` from a stage's result, and one of its columns.
    fn column_of(&mut self, stage: Stage, place: usize) -> (Select, Term) {
        let Stage { mut select, mut outputs, .. } = stage;
        select.forget_idle_order();
        let mut value = outputs.swap_remove(place);
        if select.group.is_some()
            || select.limit.is_some()
            || !select.qualify.is_empty()
            || sql::has_window(&value.sql)
        {
            select = Select::from(&self.store("listed", select, [&mut value]));
        }
        (select, value)
    }
}
