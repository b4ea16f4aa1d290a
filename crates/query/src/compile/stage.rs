//! Compiles one select: its rows or groups, and its columns with their names.

use asktab_protocol::table_name;
use asktab_semantic::Exclusion;

use super::blocks::{Grouping, has_subquery};
use super::currency::Amounts;
use super::definitions::write_out_aliases;
use super::exclusions::is_named;
use super::figures::{Context, Surroundings, over_rows, shows_slot, unconverted};
use super::names::references;
use super::scope::{Scope, Term};
use super::{Compiler, ResultColumn, Table, sql};
use crate::diagnostic::Result;
use crate::{Cause, End, Expr, Function, GroupFunction, Name, Output, Select};

pub struct Input {
    /// The table that the select must read, if the query says.
    pub table: Option<Table>,
    /// The table that the query around it reads.
    pub enclosing: Option<Table>,
}

pub struct Stage {
    pub select: sql::Select,
    pub outputs: Vec<Term>,
    /// Each output in the query language.
    pub written: Vec<Output>,
    /// What the first outputs are, where it is grouped.
    pub keys: Option<Vec<Expr>>,
    /// The places of the first and the last output that were asked for.
    pub ends: [usize; 2],
    /// The place of the output that gives each row's currency.
    pub currency: Option<usize>,
    /// Those that are still to be applied to its rows.
    pub exclusions: Vec<Exclusion>,
}

impl Stage {
    pub fn of_rows(select: sql::Select, outputs: Vec<Term>) -> Self {
        let ends = [0, outputs.len().saturating_sub(1)];
        let name = |it: &Term| Expr::Name(Name::plain(&it.column.name)).into();
        let written = outputs.iter().map(name).collect();
        Self { select, outputs, written, keys: None, ends, currency: None, exclusions: Vec::new() }
    }

    pub fn columns(&self) -> Vec<ResultColumn> {
        let column = |(at, (term, output)): (usize, (&Term, &Output))| ResultColumn {
            output: output.clone(),
            model: term.column.clone(),
            is_currency: self.currency == Some(at),
        };
        self.outputs.iter().zip(&self.written).enumerate().map(column).collect()
    }

    /// An output past the last of `names` keeps its own. No two are left alike.
    pub fn rename(&mut self, names: &[String]) {
        for at in 0..self.outputs.len() {
            let (before, rest) = self.outputs.split_at_mut(at);
            let column = &mut rest[0].column;
            let wanted = names.get(at).unwrap_or(&column.name);
            column.name = table_name(wanted, before.iter().map(|it| it.column.name.as_str()));
        }
    }
}

/// A select that is ready to be lowered in its scope.
pub struct Prepared {
    pub scope: Scope,
    pub select: Select,
    pub currencies: Vec<Expr>,
    pub is_grouped: bool,
    /// The places of the items that are shown again with the rows that totals leave out.
    pub with_all_rows: Vec<usize>,
}

impl Compiler<'_> {
    /// `is_shown` says whether its result is the query's.
    pub(super) fn stage(
        &mut self,
        written: &Select,
        input: &Input,
        is_shown: bool,
    ) -> Result<Stage> {
        let mut select = written.clone();
        if let Some(cut) = select.cut.as_mut().filter(|it| matches!(it.end, End::Top | End::Bottom))
        {
            cut.key = cut.key.take().or(written.usual_key().cloned());
        }
        let (items, named) =
            (std::mem::take(&mut select.items), [&written.by[..], &written.items].concat());
        select.shown_mut().for_each(|it| write_out_aliases(it, &named));
        select.items = items;
        let mut computed = Vec::new();
        for output in select.by.iter_mut().chain(&mut select.items) {
            let is_column =
                matches!(&output.expr, Expr::Name(name) if self.definer(name, input)?.is_none());
            if output.name.is_some() || !(is_column || matches!(output.expr, Expr::Row(_))) {
                computed.push(output.clone());
                output.name.get_or_insert(match &output.expr {
                    Expr::Name(name) => name.name.clone(),
                    other => other.to_string(),
                });
            }
        }
        for expr in select.by.iter_mut().map(|it| &mut it.expr).chain(&mut select.filter) {
            self.write_out_definitions(expr, input)?;
        }
        select.shown_mut().try_for_each(|it| self.write_out_definitions(it, input))?;

        let is_grouped = !select.by.is_empty() || select.shown_mut().any(|it| it.aggregates());
        let mut prepared = match is_grouped {
            true => self.groups(select, input, is_shown)?,
            false => self.listing(select, input)?,
        };
        let mut outputs = self
            .arrange(&mut prepared)
            .map_err(|it| if shows_slot(&it.part) { it.cause.at(written) } else { it })?;
        let Prepared { scope, select, currencies, with_all_rows, .. } = prepared;
        let all = Vec::from_iter(select.by.iter().chain(&select.items));
        let asked = written.by.iter().enumerate().chain((select.by.len()..).zip(&written.items));
        for (at, output) in asked.filter(|_| {
            is_grouped || !written.items.iter().any(|it| matches!(it.expr, Expr::Row(_)))
        }) {
            let column = &mut outputs[at].column;
            column.unit = self.declared_unit(&output.expr, input).or(column.unit.take());
            if output.name.is_none() && !matches!(output.expr, Expr::Name(_)) {
                column.synonyms = Vec::from_iter(output.expr.short_name());
            }
        }
        let name = |(output, term): (&&Output, &Term)| {
            output.name.as_ref().unwrap_or(&term.column.name).clone()
        };
        let names = Vec::from_iter(all.iter().zip(&outputs).map(name));
        let mut stage = Stage::of_rows(scope.select, outputs);
        stage.rename(&names);
        let whole = with_all_rows.iter().map(|at| {
            let Output { expr, name } = &written.items[*at];
            let figure = name.as_ref().map_or(expr.clone(), |it| Expr::Name(Name::plain(it)));
            Expr::call(GroupFunction::AllRows, vec![figure]).into()
        });
        // Only a plain column has no name, and it alone is still as it was written.
        let mut computed = computed.into_iter().chain(whole);
        let as_written =
            |it: &&Output| it.name.as_ref().and_then(|_| computed.next()).unwrap_or((*it).clone());
        stage.written = all.iter().map(as_written).collect();
        stage.currency = all.iter().position(|it| currencies.first() == Some(&it.expr));
        if is_grouped {
            let keys = select.by.len();
            let last = if written.items.is_empty() {
                written.by.len()
            } else {
                keys + written.items.len()
            };
            stage.ends = [if written.by.is_empty() { keys } else { 0 }, last - 1];
            stage.keys = Some(select.by.into_iter().map(|it| it.expr).collect());
        } else {
            let tested = references(&select.filter);
            let pending =
                scope.root.exclusions.iter().filter(|it| !is_named(it, &scope.root, &tested));
            stage.exclusions = pending.cloned().collect();
            stage.ends[1] = stage.ends[1].min(written.items.len() - 1);
        }
        Ok(stage)
    }

    fn groups(&mut self, mut select: Select, input: &Input, is_shown: bool) -> Result<Prepared> {
        let filter =
            Vec::from_iter(select.filter.take().into_iter().flat_map(Expr::into_conjuncts));
        let mut keys = Vec::from_iter(select.by.iter().map(|it| it.expr.clone()));
        let (asked_keys, items) = (keys.clone(), select.items.clone());
        let figures = Vec::from_iter(select.shown_mut().map(|it| it.clone()));
        let likely = self.likely_tables(&Vec::from_iter(&figures), input);
        let around =
            Surroundings { input, beside: references(asked_keys.iter().chain(&filter)), likely };
        let mut leaves = Vec::new();
        for expr in select.shown_mut() {
            *expr = self.reduce(expr, &Context::default(), &around, &mut leaves)?;
        }

        let exclusions =
            self.exclusions(&leaves, &[&around.beside[..], &references(&figures)].concat());
        // The figure with every row stands beside the one that leaves some out.
        let mut with_all_rows = Vec::new();
        let items = items.iter().enumerate().filter(|_| is_shown && !exclusions.is_empty());
        for (at, item) in items.filter(|it| it.1.expr.aggregates()) {
            let whole = Expr::call(GroupFunction::AllRows, vec![item.expr.clone()]);
            let name = Some(format!(
                "{}({})",
                Function::from(GroupFunction::AllRows).name(),
                item.name.as_deref().unwrap_or_default()
            ));
            if let Ok(expr) = self.reduce(&whole, &Context::default(), &around, &mut leaves) {
                select.items.push(Output { expr, name });
                with_all_rows.push(at);
            }
        }
        exclusions
            .iter()
            .for_each(|(table, exclusion)| self.leave_out(&mut leaves, table, exclusion));

        let read = Vec::from_iter(over_rows(&leaves).into_iter().map(|(leaf, rows)| Amounts {
            root: &rows.root,
            names: leaf.values().flat_map(unconverted).collect(),
            filter: filter.iter().chain(&leaf.context.filter).collect(),
        }));
        let currencies = self.currencies(&read, &keys);
        // Each currency would be the whole of itself.
        let is_idle = !keys.is_empty() && keys.iter().all(|it| currencies.contains(it));
        let whole = leaves.iter().find(|it| is_idle && it.context.within == Some(Vec::new()));
        if let Some((leaf, amounts)) = whole.zip(read.first()) {
            return Err(
                Cause::SeveralCurrencies { table: amounts.root.name.clone() }.at(&leaf.text)
            );
        }
        keys.extend(currencies.iter().filter(|it| !asked_keys.contains(it)).cloned());
        select.by.extend(keys[asked_keys.len()..].iter().cloned().map(Output::from));

        let root = match read.first() {
            Some(amounts) => amounts.root.clone(),
            None => self.root(&references(&asked_keys), &around.beside, &[], input, &select)?,
        };
        let will_join = select.shown_mut().any(|it| has_subquery(it));
        let grouping =
            Grouping { keys, currencies: currencies.clone(), filter: filter.clone(), root };
        let scope = self.grouped(&grouping, &leaves, will_join)?;
        Ok(Prepared { scope, select, currencies, is_grouped: true, with_all_rows })
    }

    fn listing(&mut self, mut select: Select, input: &Input) -> Result<Prepared> {
        let written = select.clone();
        let beside = written.filter.iter().chain(written.sort.iter().map(|it| &it.expr));
        let beside = references(beside.chain(written.cut.iter().flat_map(|it| &it.key)));
        let root = self.root(
            &references(written.items.iter().map(|it| &it.expr)),
            &beside,
            &[],
            input,
            &written,
        )?;
        select.items.clear();
        for item in written.items {
            let Expr::Row(path) = &item.expr else {
                select.items.push(item);
                continue;
            };
            let (_, table) = self.follow_path(&root, path)?;
            let names =
                table.stored_columns().map(|it| Name { path: path.clone(), name: it.name.clone() });
            select.items.extend(names.map(|it| Output::from(Expr::Name(it))));
        }
        let shown = Vec::from_iter(select.items.iter().map(|it| it.expr.clone()));
        if shown.is_empty() {
            return Err(Cause::Constant.at("*"));
        }
        let filter =
            Vec::from_iter(select.filter.clone().into_iter().flat_map(Expr::into_conjuncts));
        let ranked = select.cut.as_ref().and_then(|it| it.key.clone());
        let read = |exprs: &[Expr]| Vec::from_iter(exprs.iter().flat_map(unconverted).cloned());
        let names = [read(&shown), read(ranked.as_slice())].concat();
        let read =
            Amounts { root: &root, names: names.iter().collect(), filter: filter.iter().collect() };
        let currencies = self.currencies(&[read], &shown);
        select
            .items
            .extend(currencies.iter().filter(|it| !shown.contains(it)).cloned().map(Output::from));

        let mut scope = Scope::of_rows(root.clone());
        self.routes(&root, &shown)?.iter().for_each(|route| drop(scope.follow(route)));
        let tests = self.tests(&mut scope, &filter)?;
        scope.select.filter.extend(tests);
        Ok(Prepared { scope, select, currencies, is_grouped: false, with_all_rows: Vec::new() })
    }
}
