//! Lowers a select's outputs, and what picks and orders its rows: `having`, `sort` and the cut.

use asktab_protocol::ColumnType;
use asktab_semantic::Comparator;

use super::Compiler;
use super::scope::{Scope, Term};
use super::sql::{self, Function, Ordering, Select};
use super::stage::Prepared;
use super::windows::Frame;
use crate::diagnostic::Result;
use crate::{Cause, Cut, End, Expr, WindowFunction};

/// A term to sort by, and whether it descends.
type Key = (Term, bool);

fn orderings<'a>(keys: impl IntoIterator<Item = &'a Key>) -> Vec<Ordering> {
    keys.into_iter().map(|(term, descending)| term.ordering(*descending)).collect()
}

fn has_call(expr: &Expr, is_wanted: fn(WindowFunction) -> bool) -> bool {
    expr.walk().iter().any(|it| matches!(it, Expr::Call(call) if matches!(call.function, crate::Function::Window(it) if is_wanted(it))))
}

/// Every term of a select.
#[derive(Default)]
struct Terms {
    outputs: Vec<Term>,
    having: Option<Term>,
    sort: Vec<Key>,
    /// What `top` or `bottom` ranks by.
    rank: Option<Key>,
    per: Vec<Term>,
    /// What orders the rows that nothing else tells apart.
    ties: Vec<Key>,
}

impl Terms {
    fn all(&mut self) -> impl Iterator<Item = &mut Term> {
        let keys =
            self.sort.iter_mut().chain(&mut self.rank).chain(&mut self.ties).map(|it| &mut it.0);
        self.outputs.iter_mut().chain(&mut self.having).chain(&mut self.per).chain(keys)
    }
}

impl Compiler<'_> {
    /// Completes the scope's `SELECT`, and gives its outputs.
    pub(super) fn arrange(&mut self, prepared: &mut Prepared) -> Result<Vec<Term>> {
        let mut terms = self.terms(prepared)?;
        let Prepared { scope: Scope { select, .. }, select: asked, is_grouped, .. } = prepared;
        // A window sees the rows before any is dropped, and cannot stand inside another.
        if (terms.having.is_some() || asked.cut.is_some())
            && terms.all().any(|it| sql::has_window(&it.sql))
        {
            let tested = std::mem::take(select);
            *select = Select::from(&self.store("all rows", tested, terms.all()));
        }
        let Terms { outputs, having, mut sort, rank, per, ties } = terms;
        having.into_iter().for_each(|it| select.restrict(it.sql));

        // With no order given, time runs forward and categories go by size.
        if let ([], None, [key], [_, figure, ..]) = (&sort[..], &rank, &ties[..], &outputs[..])
            && *is_grouped
            && key.0.column.kind == ColumnType::Text
            && key.0.labels.is_empty()
            && !sql::is_constant(&figure.sql)
        {
            sort.push((figure.clone(), true));
        }
        let grouped = per.iter().filter(|_| asked.sort.is_empty()).map(|it| it.ordering(false));
        select.order = grouped.chain(orderings(sort.iter().chain(&rank).chain(&ties))).collect();
        let Some(Cut { end, count, skip, .. }) = asked.cut else { return Ok(outputs) };

        if let Some((key, _)) = rank.as_ref().filter(|it| it.0.column.has_blanks) {
            select.restrict(sql::is_filled(key.sql.clone()));
        }
        let (function, mut order) = match &rank {
            Some(key) if count == 1 => ("dense_rank", orderings([key])),
            Some(key) if !per.is_empty() => ("rank", orderings([key])),
            Some(key) => ("row_number", orderings([key].into_iter().chain(&ties))),
            None => ("row_number", orderings(sort.iter().chain(&ties))),
        };
        order.iter_mut().for_each(|it| it.1 ^= end == End::Last);
        if function == "row_number" && per.is_empty() && order == select.order {
            select.limit = Some((count, skip));
            return Ok(outputs);
        }
        let place =
            Function::new(function, []).over(per.into_iter().map(|it| it.sql).collect(), order);
        let last = sql::int(i64::from(skip) + i64::from(count));
        if count > 1 && skip > 0 {
            select.qualify.push(sql::compare(place.clone(), Comparator::Greater, sql::int(skip)));
        }
        select.qualify.push(sql::compare(
            place,
            if count == 1 { Comparator::Equal } else { Comparator::AtMost },
            last,
        ));
        Ok(outputs)
    }

    fn terms(&mut self, prepared: &mut Prepared) -> Result<Terms> {
        let Prepared { scope, select, currencies, is_grouped, .. } = prepared;
        let runs = select.shown_mut().any(|it| has_call(it, |it| it != WindowFunction::Rank));
        let keys = self.lower_each(scope, select.by.iter().map(|it| &it.expr))?;
        let currencies = self.lower_each(scope, &*currencies)?;
        let ranked =
            select.cut.as_ref().and_then(|cut| Some((cut.key.as_ref()?, cut.end == End::Top)));
        let sorted = Vec::from_iter(select.sort.iter().map(|it| (&it.expr, it.descending)));

        let mut terms =
            Terms { ties: keys.iter().map(|it| (it.clone(), false)).collect(), ..Terms::default() };
        let needs_order = !*is_grouped && (runs || select.cut.is_some());
        if needs_order && scope.root.is_ordered {
            let root = scope.root.clone();
            terms.ties.push((self.row_number(scope, &[], &root), false));
        }
        let mut order = Vec::new();
        for (expr, descending) in
            sorted.iter().chain(&ranked).filter(|it| runs && !has_call(it.0, |_| true))
        {
            order.push(self.lower(scope, expr)?.ordering(*descending));
        }
        if !order.is_empty() || !*is_grouped {
            order.extend(orderings(&terms.ties));
        }
        scope.frame = Some(Frame {
            keys: keys.clone(),
            currencies: currencies.iter().map(|it| it.sql.clone()).collect(),
            order,
        });

        terms.outputs =
            [keys, self.lower_each(scope, select.items.iter().map(|it| &it.expr))?].concat();
        let having = select.having.as_ref().map(|it| self.lower_as(scope, it, ColumnType::Boolean));
        terms.having = having.transpose()?;
        let mut key = |(expr, descending): (&Expr, bool)| match self.lower(scope, expr)? {
            term if sql::is_constant(&term.sql) => Err(Cause::Constant.at(expr)),
            term => Ok((term, descending)),
        };
        terms.sort = sorted.into_iter().map(&mut key).collect::<Result<_>>()?;
        terms.rank = ranked.map(&mut key).transpose()?;
        let Some(cut) = &select.cut else { return Ok(terms) };
        terms.per = cut.per.iter().map(|it| Ok(key((it, false))?.0)).collect::<Result<_>>()?;
        if terms.rank.is_some() {
            let apart = Vec::from_iter(currencies.into_iter().filter(|it| !terms.per.contains(it)));
            terms.per.extend(apart);
        }
        if needs_order && terms.ties.is_empty() {
            if terms.sort.is_empty() && terms.rank.is_none() {
                return Err(Cause::NeedsOrder.at(cut));
            }
            let varying = terms.outputs.iter().filter(|it| !sql::is_constant(&it.sql));
            terms.ties = varying.map(|it| (it.clone(), false)).collect();
        }
        Ok(terms)
    }
}
