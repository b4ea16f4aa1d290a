//! Stocks and balances. Their sum reads a snapshot: each entity's last row at the end of each period.

use asktab_protocol::{ColumnType, table_name};
use asktab_semantic::{Additivity, Aggregate, Comparator, Operator, Period};

use super::figures::{Fold, Leaf, Rows};
use super::names::references;
use super::scope::{Scope, Term};
use super::sql::{self, Function, Join, Select, Sql};
use super::{Compiler, dates};
use crate::diagnostic::Result;
use crate::{Cause, Expr, Name, Note};

#[derive(Debug, Clone, PartialEq)]
pub struct Level {
    /// The columns that a row must have a value in, to be a reading of the level.
    columns: Vec<String>,
    clock: String,
    entities: Vec<String>,
    kept: Vec<Expr>,
}

impl Compiler<'_> {
    /// The level that a leaf adds up, if any.
    pub(super) fn level(&mut self, leaf: &Leaf, rows: &Rows) -> Result<Option<Level>> {
        let mut level = None::<Level>;
        for name in leaf.amounts().into_iter().filter(|_| leaf.fold == Fold::Of(Aggregate::Sum)) {
            let place = self.place(&rows.root, name)?;
            let Additivity::LastOverTime { clock, entities } = place.column.additivity else {
                continue;
            };
            let column = place.column.name;
            if !place.route.is_empty() {
                return Err(Cause::LevelOverTime { column }.at(&leaf.text));
            }
            self.note(Note::LastValue { column: column.clone() });
            let fresh = || Level { columns: Vec::new(), clock, entities, kept: rows.kept.clone() };
            level.get_or_insert_with(fresh).columns.push(column);
        }
        Ok(level)
    }

    /// Has the scope read the snapshot, in which each row's date is that of the end of its period,
    /// if a key is one. Gives the tests of `filter` that are left to apply.
    pub(super) fn snapshot(
        &mut self,
        scope: &mut Scope,
        level: &Level,
        keys: &[Expr],
        filter: Vec<Expr>,
    ) -> Result<Vec<Expr>> {
        let root = scope.root.clone();
        let is_clock = |it: &&Expr| {
            matches!(it, Expr::Name(name)
                if self.place(&root, name).is_ok_and(|it| it.route.is_empty() && it.column.name == level.clock))
        };
        let is_timed = |it: &Expr| references([it]).iter().any(is_clock);
        let (timed, rest): (Vec<_>, Vec<_>) = filter.into_iter().partition(is_timed);
        let periods = Vec::from_iter(keys.iter().filter(|it| is_timed(it)));
        let mixed = timed.iter().find(|it| !references([*it]).iter().all(is_clock));
        if let Some(part) =
            mixed.or(periods.iter().copied().find(|it| self.clock(&root, it).is_none()))
        {
            return Err(Cause::LevelOverTime { column: level.columns[0].clone() }.at(part));
        }

        let clock = Expr::Name(Name::plain(&level.clock));
        let mut ends = Scope::of_rows(root.clone());
        ends.shift.clone_from(&scope.shift);
        for test in &timed {
            // What stood at the end of March may have been counted in January.
            let sql = match self
                .timing(&root, test)
                .and_then(|it| it.1.end)
                .filter(|_| periods.is_empty())
            {
                Some(end) => dates::against(
                    &self.dated(&mut ends, &clock)?,
                    Comparator::Less,
                    Period { start: Some(end), end: None },
                ),
                None => Some(self.test(&mut ends, test)?),
            };
            ends.select.filter.extend(sql);
        }
        let tests = self.shift_tests(&mut ends);
        ends.select.filter.extend(tests);
        let has_periods = !periods.is_empty();
        let periods = periods.into_iter().map(|it| Ok(self.dated(&mut ends, it)?.sql));
        ends.select.group = Some(periods.collect::<Result<_>>()?);
        let date = self.lower(&mut ends, &clock)?;
        let mut end = Term::like(sql::call("max", [date.sql]), &date.column).named("moment");
        let ends = self.store("period ends", ends.select, [&mut end]);

        let (readings, mut columns, until) = self.readings(scope, level)?;
        let mut snapshot = Select::from(&readings);
        let date = columns
            .iter_mut()
            .find(|it| it.column.name == level.clock)
            .expect("the clock is a column");
        let is_current = sql::any([
            sql::is_blank(until.clone()),
            sql::compare(until, Comparator::Greater, end.sql.clone()),
        ]);
        let on = sql::all(
            [sql::compare(date.sql.clone(), Comparator::AtMost, end.sql.clone())]
                .into_iter()
                .chain(is_current),
        );
        snapshot.join(&ends, |_| on.map_or(Join::Cross, Join::Inner));
        if has_periods {
            date.sql = end.sql;
        }
        let shown = columns.into_iter().map(|it| (it.sql, it.column.name));
        scope.select.sources[0].table = self.define("snapshot", snapshot.finish(shown.collect()));
        Ok(rest)
    }

    /// A table of the level's readings, its columns, and the date of the same entity's next reading.
    fn readings(&mut self, scope: &Scope, level: &Level) -> Result<(String, Vec<Term>, Sql)> {
        let root = scope.root.clone();
        let free = |wanted| table_name(wanted, root.columns.iter().map(|it| it.name.as_str()));
        let mut numbered = Scope::of_rows(root.clone());
        let row = self.row_number(&mut numbered, &[], &root);
        let date = self.lower(&mut numbered, &Expr::Name(Name::plain(&level.clock)))?;
        let mut turn = Term::like(turn(&row, &date), &row.column).named(free("#turn"));
        let mut columns = numbered.own_columns();
        let turned = self.store("in turn", numbered.select, columns.iter_mut().chain([&mut turn]));

        let mut readings = Scope::of_rows(root.clone());
        readings.select.sources[0].table = turned;
        let alias = readings.select.sources[0].alias.clone();
        let own = |name: &String| sql::column(&alias, name);
        let filled = level.columns.iter().chain([&level.clock]).map(|it| sql::is_filled(own(it)));
        let kept = self.tests(&mut readings, &level.kept)?;
        readings.select.filter.extend(filled.chain(kept));
        let order = vec![(own(&level.clock), false), (own(&turn.column.name), false)];
        let next = Function::new("lead", [own(&level.clock)])
            .over(level.entities.iter().map(own).collect(), order);
        let mut until = Term::new(next, ColumnType::Date, true).named(free("#until"));
        let mut columns = readings.own_columns();
        let name = self.store("readings", readings.select, columns.iter_mut().chain([&mut until]));
        Ok((name, columns, until.sql))
    }
}

/// The order of rows within a day: the file's, or its reverse where the newest come first.
fn turn(row: &Term, date: &Term) -> Sql {
    let overall = |name, value| Function::new(name, [value]).over(Vec::new(), Vec::new());
    let times = |left, right| sql::arithmetic(left, Operator::Times, right);
    let (time, row, date) = (dates::part("epoch", date).sql, &row.sql, &date.sql);
    let dated_row = sql::case([(sql::is_filled(date.clone()), row.clone())], None);
    // The sign of a covariance, spelt out since MariaDB has none over a window.
    let falls = sql::compare(
        overall("avg", times(row.clone(), time.clone())),
        Comparator::Less,
        times(overall("avg", dated_row), overall("avg", time)),
    );
    let varies =
        sql::compare(overall("min", date.clone()), Comparator::Less, overall("max", date.clone()));
    let reversed = sql::all([varies, falls]).map(|test| (test, times(sql::int(-1), row.clone())));
    sql::case(reversed, Some(row.clone()))
}
