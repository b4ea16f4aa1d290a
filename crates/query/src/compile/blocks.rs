//! Computes leaves. Those that read the same rows share a block, which is one grouped `SELECT`.

use asktab_protocol::ColumnType;
use asktab_semantic::{Additivity, Aggregate, Hop, Role};

use super::aggregates::or_zero;
use super::earlier::{Shift, Zero};
use super::figures::{Fold, Leaf, Rows, Source, over_rows, slot};
use super::levels::Level;
use super::names::{determines, fans_out};
use super::scope::{Scope, Term};
use super::sql::{self, Function, Select, Sql};
use super::values::in_units_of;
use super::{Compiler, Table, dates};
use crate::diagnostic::Result;
use crate::{Cause, Expr, Name, Note};

pub struct Grouping {
    pub keys: Vec<Expr>,
    /// The keys that even a coarser figure keeps.
    pub currencies: Vec<Expr>,
    pub filter: Vec<Expr>,
    /// The table that gives the groups where no leaf does.
    pub root: Table,
}

/// The rows that a block reads, and how it groups them.
#[derive(Debug, Clone, PartialEq)]
struct Reading {
    root: Table,
    keys: Vec<Expr>,
    filter: Vec<Expr>,
    /// The routes that multiply the rows.
    fanned: Vec<Vec<Hop>>,
    once: Option<Once>,
    shift: Option<Shift>,
    level: Option<Level>,
}

/// What counts once in a group, though several of the joined rows have it.
#[derive(Debug, Clone, PartialEq)]
struct Once {
    route: Vec<Hop>,
    table: Table,
    /// Where that is coarser than the table's rows, the column that names it.
    key: Option<String>,
}

/// A leaf within a block: its place among all, and the tests that only it applies.
type Member<'a> = (usize, &'a Leaf, Vec<Expr>);

pub struct Block {
    pub select: Select,
    /// The places of its keys among the grouping's.
    pub places: Vec<usize>,
    pub keys: Vec<Term>,
    /// Each with its leaf's place, and where it is 0 in a group that the block lacks.
    pub values: Vec<(usize, Term, Zero)>,
}

impl Compiler<'_> {
    /// A scope with the keys, and a slot for each leaf. `will_join` asks for one that can take joins.
    pub(super) fn grouped(
        &mut self,
        grouping: &Grouping,
        leaves: &[Leaf],
        will_join: bool,
    ) -> Result<Scope> {
        let roots = Vec::from_iter(over_rows(leaves).into_iter().map(|it| it.1.root.clone()));
        let all = Vec::from_iter(0..grouping.keys.len());
        let (mut blocks, mut shared): (Vec<Block>, _) =
            (Vec::new(), Vec::<(Vec<usize>, Reading, Vec<Member>)>::new());
        for (at, leaf) in leaves.iter().enumerate() {
            let places = places(grouping, leaf)?;
            let keys = Vec::from_iter(places.iter().map(|it| grouping.keys[*it].clone()));
            match &leaf.source {
                Source::Groups { per, leaves } => {
                    let (select, keys, value) =
                        self.over_groups(grouping, keys, leaf, per, leaves)?;
                    blocks.push(Block {
                        select,
                        places,
                        keys,
                        values: vec![(at, value, Zero::Never)],
                    });
                }
                Source::Rows(rows) => {
                    let (reading, tests) =
                        self.reading(keys, &grouping.filter, leaf, rows, &roots)?;
                    match shared.iter_mut().find(|it| it.0 == places && it.1 == reading) {
                        Some((.., members)) => members.push((at, leaf, tests)),
                        None => shared.push((places, reading, vec![(at, leaf, tests)])),
                    }
                }
            }
        }
        // A block that applies a leaf's own tests before it groups may lack some of the groups.
        let is_whole = |at: usize| leaves[at].context.filter.is_empty();
        let has_all_groups = blocks.iter().any(|it| it.places == all && is_whole(it.values[0].0))
            || shared.iter().any(|it| it.0 == all && (it.1.level.is_none() || is_whole(it.2[0].0)));
        let is_one_row = all.is_empty() && !leaves.is_empty();
        if !has_all_groups && !is_one_row {
            let (root, keys, filter) =
                (grouping.root.clone(), grouping.keys.clone(), grouping.filter.clone());
            let fanned = self.routes(&root, &keys)?;
            let reading =
                Reading { root, keys, filter, fanned, once: None, shift: None, level: None };
            shared.push((all, reading, Vec::new()));
        }
        for (places, reading, members) in shared {
            blocks.push(self.block(places, reading, &members)?);
        }
        let Block { select, keys, values, .. } = match blocks.len() {
            1 if !will_join => blocks.remove(0),
            _ => self.side_by_side(blocks, grouping)?,
        };
        let known = grouping
            .keys
            .iter()
            .cloned()
            .zip(keys)
            .chain(values.into_iter().map(|it| (slot(it.0), it.1)));
        Ok(Scope::of_groups(select, grouping.root.clone(), known.collect()))
    }

    fn reading(
        &mut self,
        mut keys: Vec<Expr>,
        filter: &[Expr],
        leaf: &Leaf,
        rows: &Rows,
        roots: &[Table],
    ) -> Result<(Reading, Vec<Expr>)> {
        let root = rows.root.clone();
        let (mut filter, mut tests) = (filter.to_vec(), leaf.context.filter.clone());
        for expr in keys.iter_mut().chain(&mut filter).chain(&mut tests) {
            self.use_own_dates(expr, &root, roots);
        }
        let all_tests = Vec::from_iter(filter.iter().chain(&tests));
        let shift =
            leaf.context.earlier.map(|span| self.shift(&root, span, &keys, &all_tests, &leaf.text));
        let (shift, level) = (shift.transpose()?, self.level(leaf, rows)?);
        // A snapshot is taken for the leaf's own periods, and of only the rows that are kept.
        match level {
            Some(_) => filter.append(&mut tests),
            None => tests.extend(rows.kept.iter().cloned()),
        }
        let mut routes = self.routes(&root, keys.iter().chain(&leaf.arguments))?;
        let is_repeated = routes.iter().chain([&Vec::new()]).any(|it| !determines(&rows.home, it));
        routes.retain(|it| fans_out(it));
        routes.dedup();
        let coarser = Vec::from_iter(
            leaf.amounts().into_iter().map(|it| self.place(&root, it).ok()?.column.once_per),
        );
        let key = coarser
            .first()
            .cloned()
            .flatten()
            .filter(|key| coarser.iter().all(|it| it.as_ref() == Some(key)));
        let minds_repeats = !matches!(
            leaf.fold,
            Fold::Distinct
                | Fold::Of(Aggregate::Minimum | Aggregate::Maximum)
                | Fold::At { .. }
                | Fold::Only
        );
        let once = (minds_repeats && (is_repeated || key.is_some())).then(|| Once {
            route: rows.home.clone(),
            table: rows.table.clone(),
            key,
        });
        if let Some(Once { table, key, .. }) = &once {
            self.note(Note::CountedOnce { of: key.clone().unwrap_or(table.name.clone()) });
        }
        Ok((Reading { root, keys, filter, fanned: routes, once, shift, level }, tests))
    }

    /// Beside another table's figures, that table's main date stands for this one's own.
    fn use_own_dates(&mut self, expr: &mut Expr, root: &Table, roots: &[Table]) {
        let (Expr::Name(name), Some(own)) = (&*expr, &root.main_date) else {
            return expr.parts_mut().into_iter().for_each(|it| self.use_own_dates(it, root, roots));
        };
        let is_main_date = |other: &Table| {
            let place = self.place(other, name);
            place.is_ok_and(|it| {
                it.route.is_empty() && other.main_date.as_ref() == Some(&it.column.name)
            })
        };
        if !self.place(root, name).is_ok_and(|it| !fans_out(&it.route))
            && roots.iter().any(is_main_date)
        {
            self.note(Note::DatedBy { table: root.name.clone(), column: own.clone() });
            *expr = Expr::Name(Name::plain(own));
        }
    }

    fn block(&mut self, places: Vec<usize>, reading: Reading, members: &[Member]) -> Result<Block> {
        let mut scope = Scope::of_rows(reading.root.clone());
        scope.shift.clone_from(&reading.shift);
        let mut filter = reading.filter;
        if let Some(level) = &reading.level {
            filter = self.snapshot(&mut scope, level, &reading.keys, filter)?;
        }
        reading.fanned.iter().for_each(|route| drop(scope.follow(route)));
        let mut keys = Vec::new();
        for key in &reading.keys {
            let term = self.dated(&mut scope, key)?;
            let term = self.spread(&mut scope, key, term)?;
            if sql::is_constant(&term.sql) {
                return Err(Cause::Constant.at(key));
            }
            keys.push(if let Expr::Name(_) = key { term } else { term.named(key) });
        }
        let mut tests = self.tests(&mut scope, &filter)?;
        if reading.level.is_none() {
            tests.extend(self.shift_tests(&mut scope));
        }
        scope.select.filter.extend(tests);

        let mut inputs = Vec::new();
        for (_, leaf, tests) in members {
            let mut tests = self.tests(&mut scope, tests)?;
            let is_filtered = !tests.is_empty();
            let shift = scope.shift.take();
            let values = self.lower_each(
                &mut scope,
                leaf.arguments.iter().filter(|_| leaf.fold != Fold::Rows),
            )?;
            scope.shift = shift;
            if let Source::Rows(rows) = &leaf.source
                && !matches!(leaf.arguments[..], [Expr::Name(_)])
            {
                tests.extend(scope.has_row(&rows.home));
            }
            inputs.push((values, sql::all(tests), is_filtered));
        }
        let mut select = match &reading.once {
            Some(once) => self.each_once(scope, once, &mut keys, &mut inputs),
            None => scope.select,
        };
        select.group = Some(keys.iter().map(|it| it.sql.clone()).collect());

        let mut values = Vec::new();
        for ((at, leaf, _), (arguments, test, is_filtered)) in members.iter().zip(inputs) {
            let mut term = self.fold(leaf, &arguments, test, keys.is_empty())?;
            let is_total =
                matches!(leaf.fold, Fold::Rows | Fold::Distinct | Fold::Of(Aggregate::Sum));
            let zero = match &reading.shift {
                _ if !is_total || reading.level.is_some() => Zero::Never,
                Some(shift) => shift.zero,
                None => Zero::Always,
            };
            let is_alone = keys.is_empty() && !is_filtered;
            match (leaf.fold, zero) {
                // One total with no rows behind it stays blank, which shows that nothing matched.
                (Fold::Of(Aggregate::Sum), Zero::Always) if term.column.has_blanks && !is_alone => {
                    term = or_zero(&term)
                }
                // Before the data starts, a count is unknown and not 0.
                (Fold::Rows | Fold::Distinct, Zero::Never | Zero::From(..))
                    if keys.is_empty() || is_filtered =>
                {
                    term = in_units_of(
                        &term,
                        sql::call("nullif", [term.sql.clone(), sql::int(0)]),
                        true,
                    );
                }
                _ => {}
            }
            if reading.level.is_some() && keys.iter().any(|it| dates::grain_of(it).is_some()) {
                (term.column.additivity, term.column.role) = (Additivity::Never, Role::Rate);
            }
            values.push((*at, term.named(&leaf.text), zero));
        }
        Ok(Block { select, places, keys, values })
    }

    /// Folds the joined rows into one for each group and counted thing, and points the terms at those.
    fn each_once(
        &mut self,
        mut scope: Scope,
        once: &Once,
        keys: &mut [Term],
        inputs: &mut [(Vec<Term>, Option<Sql>, bool)],
    ) -> Select {
        let alias = scope.follow(&once.route);
        let by_link = once.route.last().filter(|it| !it.fans_out()).map(|it| &it.to.column);
        let key = once.key.as_ref().or(by_link).or(once.table.key.as_ref());
        let mut identity = Vec::from_iter(key.map(|it| sql::column(&alias, it)));
        // Rows with a blank key are each a thing of their own.
        if key.is_none()
            || once
                .key
                .as_ref()
                .and_then(|it| once.table.column(it))
                .is_some_and(|it| it.has_blanks)
        {
            let row = self.row_number(&mut scope, &once.route, &once.table).sql;
            let alone = identity
                .first()
                .map(|key| sql::case([(sql::is_blank(key.clone()), row.clone())], None));
            identity.push(alone.unwrap_or(row));
        }
        scope.select.group = Some(keys.iter().map(|it| it.sql.clone()).chain(identity).collect());
        let mut counted = Vec::new();
        for (at, (values, test, _)) in inputs.iter_mut().enumerate() {
            if values.is_empty() {
                values.push(Term::new(sql::int(1), ColumnType::Number, false));
                counted.push(at);
            }
            let test = test.take();
            for value in values {
                value.sql = Function::new("max", [value.sql.clone()]).filter(test.clone()).into();
                value.column.has_blanks |= test.is_some();
            }
        }
        let values = inputs.iter_mut().flat_map(|it| &mut it.0);
        let table = self.store("each once", scope.select, keys.iter_mut().chain(values));
        for (values, test, _) in
            inputs.iter_mut().enumerate().filter(|it| counted.contains(&it.0)).map(|it| it.1)
        {
            *test = values.pop().filter(|it| it.column.has_blanks).map(|it| sql::is_filled(it.sql));
        }
        Select::from(&table)
    }

    /// A leaf with `per`: the finer groups first, and then their figures folded.
    fn over_groups(
        &mut self,
        outer: &Grouping,
        keys: Vec<Expr>,
        leaf: &Leaf,
        per: &[Expr],
        leaves: &[Leaf],
    ) -> Result<(Select, Vec<Term>, Term)> {
        let finer = Grouping {
            keys: keys.iter().chain(per.iter().filter(|it| !keys.contains(it))).cloned().collect(),
            currencies: outer.currencies.clone(),
            filter: outer.filter.iter().chain(&leaf.context.filter).cloned().collect(),
            root: outer.root.clone(),
        };
        let mut scope = self.grouped(&finer, leaves, leaf.arguments.iter().any(has_subquery))?;
        let mut keys = self.lower_each(&mut scope, &keys)?;
        let mut units = self.lower_each(&mut scope, per)?;
        units.retain(|it| it.column.has_blanks);
        let mut values =
            self.lower_each(&mut scope, &leaf.arguments).map_err(|it| it.cause.at(&leaf.text))?;
        let mut select = Select::from(&self.store(
            "finer groups",
            scope.select,
            keys.iter_mut().chain(&mut values).chain(&mut units),
        ));
        select.group = Some(keys.iter().map(|it| it.sql.clone()).collect());
        // Rows with no day are not a day.
        let is_unit = sql::all(units.into_iter().map(|it| sql::is_filled(it.sql)));
        let value = self.fold(leaf, &values, is_unit, keys.is_empty())?.named(&leaf.text);
        Ok((select, keys, value))
    }
}

pub fn has_subquery(expr: &Expr) -> bool {
    expr.walk().iter().any(|it| matches!(it, Expr::InQuery(..) | Expr::Lookup(_)))
}

/// The places of the leaf's own keys among the grouping's.
fn places(grouping: &Grouping, leaf: &Leaf) -> Result<Vec<usize>> {
    let Grouping { keys, currencies, .. } = grouping;
    let Some(within) = &leaf.context.within else { return Ok((0..keys.len()).collect()) };
    if let Some(stray) = within.iter().find(|it| !keys.contains(it)) {
        return Err(Cause::Ungrouped.at(stray));
    }
    Ok((0..keys.len())
        .filter(|at| within.contains(&keys[*at]) || currencies.contains(&keys[*at]))
        .collect())
}
