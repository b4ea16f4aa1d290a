//! What features need of a query besides its result: its plain form, its filter alone, and the rows
//! behind one of its figures.

use asktab_protocol::Value;
use asktab_semantic::{Aggregate, Exclusion, Period, SemanticModel};
use chrono::NaiveDate;
use sqlparser::ast;

use super::currency::Amounts;
use super::figures::{Context, Surroundings, over_rows, unconverted};
use super::names::references;
use super::scope::Scope;
use super::stage::Input;
use super::{Compiler, Table};
use crate::diagnostic::Result;
use crate::{Cause, Expr, GroupFunction, Query, Select, When};

/// The query's first select with its table named, and with `value(x)` and the profile's measures and
/// sets written out.
pub fn explicit(query: &Query, model: &SemanticModel) -> Result<Query> {
    let (select, root) = Compiler::new(model, NaiveDate::default()).explicit(query)?;
    Ok(select.on_table(&root.name))
}

/// A test of one row of the table, as a SQL condition. It may read no other row.
pub fn compile_test(
    test: &Expr,
    table: &str,
    model: &SemanticModel,
    today: NaiveDate,
) -> Result<String> {
    let mut compiler = Compiler::new(model, today);
    let (root, mut test) = (compiler.table(table)?, test.clone());
    compiler
        .write_out_definitions(&mut test, &Input { table: Some(root.clone()), enclosing: None })?;
    let mut scope = Scope::of_rows(root);
    let mut sql = compiler.test(&mut scope, &test)?;
    if scope.select.sources.len() > 1 {
        return Err(Cause::Misplaced.at(test));
    }
    // The caller may know the table by another name.
    asktab_sql::edit_expressions(&mut sql, |part| {
        if let ast::Expr::CompoundIdentifier(path) = part {
            *part = ast::Expr::Identifier(path[1].clone());
        }
    });
    Ok(asktab_sql::print_part(sql))
}

/// What each column of a grouped result is. Besides its keys and items, it may have a currency, and
/// its figures with the rows that they leave out.
pub fn result_columns(query: &Query, model: &SemanticModel) -> Option<Vec<Expr>> {
    Some(Compiler::new(model, NaiveDate::default()).outline(query)?.columns)
}

/// SQL for the rows that the figure in one column of a grouped result was computed from: without those
/// that it leaves out, and for a stock only the last ones. `keys` are other columns, with a row's values.
///
/// `None` where the figure is not of its table's own rows, as that of a later step is not.
pub fn rows_behind(
    query: &Query,
    keys: &[(usize, Value)],
    figure: usize,
    model: &SemanticModel,
    today: NaiveDate,
) -> Option<String> {
    let mut compiler = Compiler::new(model, today);
    let outline = compiler.outline(query)?;
    let scope = compiler.rows_behind(outline, keys, figure)?;
    let mut shown = scope.own_columns();
    shown.truncate(scope.root.stored_columns().count());
    let select =
        scope.select.finish(shown.into_iter().map(|it| (it.sql, it.column.name)).collect());
    Some(asktab_sql::print(&compiler.whole(select), false))
}

/// A grouped select, as the compiler completes it.
struct Outline {
    root: Table,
    columns: Vec<Expr>,
    filter: Vec<Expr>,
    exclusions: Vec<(Table, Exclusion)>,
}

impl Compiler<'_> {
    fn explicit(&mut self, query: &Query) -> Result<(Select, Table)> {
        let table = query.table.as_deref().map(|it| self.table(it)).transpose()?;
        let (input, mut select) = (Input { table, enclosing: None }, query.select.clone());
        let outputs = select.by.iter_mut().chain(&mut select.items).map(|it| &mut it.expr);
        for expr in outputs.chain(&mut select.filter) {
            self.write_out_definitions(expr, &input)?;
        }
        let keys =
            Vec::from_iter(select.by.iter().map(|it| &it.expr).chain(&select.filter).cloned());
        let around = Surroundings { input: &input, beside: references(&keys), likely: Vec::new() };
        for item in &mut select.items {
            self.write_out_values(&mut item.expr, &around)?;
        }
        let read = references(select.items.iter().map(|it| &it.expr));
        let root = self.root(&read, &around.beside, &[], &input, &select)?;
        Ok((select, root))
    }

    fn write_out_values(&mut self, expr: &mut Expr, around: &Surroundings) -> Result<()> {
        expr.parts_mut().into_iter().try_for_each(|it| self.write_out_values(it, around))?;
        if let Expr::Call(call) = expr
            && call.function == GroupFunction::Value.into()
            && let [of] = &call.arguments[..]
        {
            let figure = match of {
                Expr::Name(name) => self.usual_figure(name, around)?,
                _ if of.aggregates() => of.clone(),
                _ => of.clone().apply(Aggregate::Sum),
            };
            *expr = call.filter.clone().into_iter().fold(figure, Expr::among);
        }
        Ok(())
    }

    fn outline(&mut self, query: &Query) -> Option<Outline> {
        let (select, root) = self.explicit(query).ok().filter(|_| query.steps.is_empty())?;
        let input = Input { table: Some(root.clone()), enclosing: None };
        let filter = Vec::from_iter(select.filter.into_iter().flat_map(Expr::into_conjuncts));
        let [mut columns, items] =
            [select.by, select.items].map(|all| Vec::from_iter(all.into_iter().map(|it| it.expr)));
        let around = Surroundings { input: &input, beside: Vec::new(), likely: Vec::new() };
        let mut leaves = Vec::new();
        for item in &items {
            self.reduce(item, &Context::default(), &around, &mut leaves).ok()?;
        }
        let exclusions =
            self.exclusions(&leaves, &references(columns.iter().chain(&filter).chain(&items)));
        let read = Vec::from_iter(over_rows(&leaves).into_iter().map(|(leaf, rows)| Amounts {
            root: &rows.root,
            names: leaf.values().flat_map(unconverted).collect(),
            filter: filter.iter().chain(&leaf.context.filter).collect(),
        }));
        let mut currencies = self.currencies(&read, &columns);
        currencies.retain(|it| !columns.contains(it));
        columns.extend(currencies.into_iter().chain(items.iter().cloned()));
        let whole = items.into_iter().filter(|it| !exclusions.is_empty() && it.aggregates());
        columns.extend(whole.map(|it| it.apply(GroupFunction::AllRows)));
        (!leaves.is_empty()).then_some(Outline { root, columns, filter, exclusions })
    }

    fn rows_behind(
        &mut self,
        outline: Outline,
        keys: &[(usize, Value)],
        figure: usize,
    ) -> Option<Scope> {
        let Outline { root, columns, mut filter, exclusions } = outline;
        let input = Input { table: Some(root.clone()), enclosing: None };
        let around = Surroundings { input: &input, beside: Vec::new(), likely: Vec::new() };
        let mut leaves = Vec::new();
        self.reduce(columns.get(figure)?, &Context::default(), &around, &mut leaves).ok()?;
        exclusions.iter().for_each(|(table, it)| self.leave_out(&mut leaves, table, it));
        let mut own = over_rows(&leaves);
        own.retain(|(leaf, _)| leaf.context.earlier.is_none() && leaf.context.within.is_none());
        if own.is_empty() || own.iter().any(|it| !it.1.home.is_empty()) {
            return None;
        }
        let mut scope = Scope::of_rows(root.clone());
        for (place, value) in keys {
            let key = columns.get(*place).filter(|it| !it.aggregates())?;
            self.routes(&root, [key]).ok()?.iter().for_each(|route| drop(scope.follow(route)));
            filter.push(self.labelled(&root, key, value));
        }
        let (leaf, rows) = own[0];
        let is_shared = |test: &&Expr| own.iter().all(|it| it.0.context.filter.contains(test));
        filter.extend(leaf.context.filter.iter().filter(is_shared).cloned());
        match self.level(leaf, rows).ok()? {
            Some(level) => filter = self.snapshot(&mut scope, &level, &[], filter).ok()?,
            None => filter.extend(rows.kept.iter().cloned()),
        }
        let tests = self.tests(&mut scope, &filter).ok()?;
        scope.select.filter.extend(tests);
        Some(scope)
    }

    /// The test that a key is shown as this value. A month is shown as a text.
    fn labelled(&self, root: &Table, key: &Expr, value: &Value) -> Expr {
        let period = Period::parse(&value.to_string());
        match (self.clock(root, key), key, period) {
            (Some(clock), Expr::Call(call), Some(Period { start: Some(start), .. }))
                if !clock.is_fiscal
                    && let Some(period) = Period::bucket(clock.grain, start, 0) =>
            {
                call.arguments[0].clone().in_period(period)
            }
            // A time of day is no period, and is compared as it is.
            (Some(_), _, Some(period))
                if value.as_str().is_some_and(|it| !it.contains(':'))
                    && let Some((grain, start)) = period.grain().zip(period.start) =>
            {
                key.clone().one_of(vec![Expr::Period(When::Fixed(grain, start))])
            }
            _ => key.clone().holds(value),
        }
    }
}
