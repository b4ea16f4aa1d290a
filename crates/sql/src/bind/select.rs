//! One `SELECT`: its clauses in the order that names come into sight, and its columns' names.

use std::collections::HashSet;

use sqlparser::ast::{
    Distinct, ExcludeSelectItem, Expr, GroupByExpr, NamedWindowDefinition, NamedWindowExpr,
    OrderByExpr, Select, SelectFlavor, SelectItem, SelectItemQualifiedWildcardKind, TableFactor,
    WildcardAdditionalOptions,
};

use super::expr::{Clause, fold_window_name};
use super::from::last_part;
use super::scope::{Definition, Field, Scope, find, unknown_column};
use super::{Binder, Naming, grouping};
use crate::syntax::{as_position, name, position, same_name, shorten, unbracketed};
use crate::walk::{Step, contains, walk};
use crate::{Refusal, vet};

/// One column of the result.
pub(super) struct Output {
    pub expr: Expr,
    pub field: Field,
    /// Whether the name must be written after `AS`.
    pub aliased: bool,
}

impl Binder<'_> {
    pub(super) fn select(
        &mut self,
        select: &mut Select,
        order: &mut [OrderByExpr],
        naming: Naming,
    ) -> Result<Vec<Field>, Refusal> {
        vet::select(select)?;
        let alias_names = select.projection.iter().filter_map(|item| match item {
            SelectItem::ExprWithAlias { alias, .. } => Some(alias.value.clone()),
            _ => None,
        });
        let qualifies = select.from.len() > 1
            || select.from.iter().any(|from| {
                !from.joins.is_empty() || matches!(from.relation, TableFactor::NestedJoin { .. })
            });
        let scope = Scope { qualifies, alias_names: alias_names.collect(), ..Scope::default() };
        self.within(scope, |binder| binder.clauses(select, order, naming))
    }

    fn clauses(
        &mut self,
        select: &mut Select,
        order: &mut [OrderByExpr],
        naming: Naming,
    ) -> Result<Vec<Field>, Refusal> {
        select.from.iter_mut().try_for_each(|tables| self.tables(tables))?;
        if select.projection.is_empty() && select.flavor != SelectFlavor::Standard {
            select.projection.push(SelectItem::Wildcard(WildcardAdditionalOptions::default()));
        }
        select.flavor = SelectFlavor::Standard;
        let keeps_star = self.scope().merged.is_empty()
            && matches!(&select.projection[..], [SelectItem::Wildcard(options)] if is_bare(options));
        let mut outputs = Vec::new();
        for item in &select.projection {
            self.item(item, &mut outputs)?;
        }
        if outputs.is_empty() {
            return Err(Refusal::Syntax("it selects no column".to_owned()));
        }
        name_apart(&mut outputs, naming);

        self.expr(&mut select.selection, Clause::Rows)?;
        if let GroupByExpr::Expressions(keys, _) = &mut select.group_by {
            crate::limits::check_groupings(keys)?;
            keys.iter_mut().try_for_each(|key| self.group_key(key, &outputs))?;
        }
        self.expr(&mut select.having, Clause::Groups)?;
        self.expr(&mut select.qualify, Clause::Groups)?;
        for NamedWindowDefinition(window, definition) in &mut select.named_window {
            fold_window_name(window);
            if !matches!(definition, NamedWindowExpr::WindowSpec(spec) if spec.window_name.is_none())
            {
                return Err(Refusal::unsupported("A named window that builds on another"));
            }
            self.expr(definition, Clause::Groups)?;
        }
        if let Some(Distinct::On(keys)) = &mut select.distinct {
            self.expr(keys, Clause::Groups)?;
        }
        order.iter_mut().try_for_each(|term| self.sort_key(&mut term.expr, &outputs))?;
        grouping::complete(select, &mut outputs, order, self.scope())?;

        let fields = outputs.iter().map(|output| output.field.clone()).collect();
        if !keeps_star || outputs.iter().any(|output| output.aliased) {
            let items = outputs.into_iter().map(|Output { expr, field, aliased }| match aliased {
                true => SelectItem::ExprWithAlias { expr, alias: name(&field.name) },
                false => SelectItem::UnnamedExpr(expr),
            });
            select.projection = items.collect();
        }
        Ok(fields)
    }

    fn item(&mut self, item: &SelectItem, outputs: &mut Vec<Output>) -> Result<(), Refusal> {
        let (written, alias) = match item {
            SelectItem::UnnamedExpr(expr) => (expr, None),
            SelectItem::ExprWithAlias { expr, alias } => (expr, Some(&alias.value)),
            SelectItem::Wildcard(options) => return self.star(None, options, outputs),
            SelectItem::QualifiedWildcard(
                SelectItemQualifiedWildcardKind::ObjectName(table),
                options,
            ) => return self.star(Some(&last_part(table)), options, outputs),
            other => return Err(Refusal::unsupported(format!("Selecting {other}"))),
        };
        let mut expr = written.clone();
        self.expr(&mut expr, Clause::Rows)?;
        crate::limits::check_tree(&expr)?;
        let scope = self.scope();
        let column = scope.field_of(unbracketed(&expr)).cloned();
        let kind = column.as_ref().and_then(|column| column.kind);
        let output = match (alias, column) {
            (Some(alias), _) => {
                let definition =
                    Definition { name: alias.clone(), expr: expr.clone(), merges: Vec::new() };
                scope.aliases.push(definition);
                Output { expr, field: Field { name: alias.clone(), kind }, aliased: true }
            }
            (None, Some(field)) => Output { expr, field, aliased: false },
            (None, None) => {
                // The engine leaves casts and brackets out of the names that it makes up, so those
                // could collide.
                let is_abridged = |part: &Expr| matches!(part, Expr::Cast { .. } | Expr::Nested(_));
                let is_rewritten = !same_name(&label(&expr), &label(written));
                let aliased = is_rewritten || contains(&expr, is_abridged);
                let name = label(if is_rewritten { written } else { &expr });
                Output { field: Field { name, kind }, expr, aliased }
            }
        };
        outputs.push(output);
        Ok(())
    }

    fn star(
        &mut self,
        table: Option<&str>,
        options: &WildcardAdditionalOptions,
        outputs: &mut Vec<Output>,
    ) -> Result<(), Refusal> {
        let excluded = excluded_names(options)?;
        let scope = &*self.scope();
        if let Some(name) = excluded.iter().find(|n| !scope.fields().any(|f| same_name(&f.name, n)))
        {
            return Err(unknown_column(name, scope.fields()));
        }
        let sources = match table {
            None => &scope.sources[..],
            Some(table) => std::slice::from_ref(scope.source(table).ok_or_else(|| {
                let known = scope.sources.iter().map(|source| source.name.clone()).collect();
                Refusal::UnknownTable { name: shorten(table), known }
            })?),
        };
        let mut columns = Vec::new();
        for source in sources {
            for field in &source.fields {
                let merged = find(&scope.merged, &field.name, |merged| &merged.name)
                    .filter(|merged| table.is_none() && merged.merges.contains(&source.name));
                let expr = match merged {
                    _ if excluded.iter().any(|name| same_name(name, &field.name)) => continue,
                    Some(merged) if merged.merges[0] != source.name => continue,
                    Some(merged) => merged.expr.clone(),
                    None => scope.reference(source, field),
                };
                columns.push((scope.field_of(&expr).is_none(), expr, field.clone()));
            }
        }
        for (aliased, expr, field) in columns {
            outputs.push(Output { expr: self.copied(expr)?, field, aliased });
        }
        Ok(())
    }

    /// A column wins over an alias here, unless only the alias is spelled exactly so.
    fn group_key(&mut self, key: &mut Expr, outputs: &[Output]) -> Result<(), Refusal> {
        let scope = self.scope();
        if let Expr::Identifier(written) = key
            && let Some(alias) = scope.alias(&written.value)
            && !scope.fields().any(|field| {
                field.name == written.value
                    || (alias.name != written.value && same_name(&field.name, &written.value))
            })
        {
            let meaning = alias.expr.clone();
            *key = match outputs.iter().position(|output| output.expr == meaning) {
                _ if scope.field_of(&meaning).is_some() => meaning,
                // The engine would write the alias out, and then take its number for a position.
                Some(index) if as_position(&meaning).is_some() => position(index),
                _ => bare(&alias.name),
            };
            return Ok(());
        }
        self.expr(key, Clause::Rows)
    }

    /// A name standing alone means the result's column first.
    fn sort_key(&mut self, key: &mut Expr, outputs: &[Output]) -> Result<(), Refusal> {
        if let Expr::Identifier(written) = key
            && let Some(output) = find(outputs, &written.value, |output| &output.field.name)
        {
            *key = match outputs.iter().position(|other| other.expr == output.expr) {
                _ if output.aliased => bare(&output.field.name),
                Some(index) if as_position(&output.expr).is_some() => position(index),
                _ => output.expr.clone(),
            };
            return Ok(());
        }
        self.expr(key, Clause::Groups)?;
        if as_position(key).is_none()
            && let Some(output) = outputs.iter().find(|it| it.aliased && it.expr == *key)
        {
            *key = bare(&output.field.name);
        }
        Ok(())
    }
}

fn bare(alias: &str) -> Expr {
    Expr::Identifier(name(alias))
}

fn is_bare(options: &WildcardAdditionalOptions) -> bool {
    options.to_string().is_empty()
}

fn excluded_names(options: &WildcardAdditionalOptions) -> Result<Vec<String>, Refusal> {
    let mut rest = options.clone();
    let mut names = match rest.opt_exclude.take() {
        Some(ExcludeSelectItem::Single(one)) => vec![last_part(&one)],
        Some(ExcludeSelectItem::Multiple(several)) => several.iter().map(last_part).collect(),
        None => Vec::new(),
    };
    if let Some(except) = rest.opt_except.take() {
        let idents = std::iter::once(except.first_element).chain(except.additional_elements);
        names.extend(idents.map(|ident| ident.value));
    }
    if is_bare(&rest) { Ok(names) } else { Err(Refusal::unsupported(format!("*{rest}"))) }
}

/// A heading for an expression that was given none: its text, without quotes and tables.
pub(super) fn label(expr: &Expr) -> String {
    let mut plain = expr.clone();
    let mut simplify = |part: &mut Expr| {
        match part {
            Expr::CompoundIdentifier(parts) if !parts.is_empty() => {
                *part = Expr::Identifier(parts[parts.len() - 1].value.as_str().into());
            }
            Expr::Identifier(ident) => ident.quote_style = None,
            _ => {}
        }
        Step::Descend
    };
    walk(&mut plain, &mut simplify).map_or_else(|_| String::new(), |()| shorten(&plain.to_string()))
}

/// Numbers the repeats of a name, and spells out the names that an outer query needs.
fn name_apart(outputs: &mut [Output], naming: Naming) {
    let written: HashSet<String> = outputs.iter().map(|o| o.field.name.to_lowercase()).collect();
    let mut taken = HashSet::new();
    for (index, output) in outputs.iter_mut().enumerate() {
        if !taken.insert(output.field.name.to_lowercase()) {
            let mut numbered = (2..).map(|n| format!("{} {n}", output.field.name));
            let free = |name: &String| {
                !written.contains(&name.to_lowercase()) && taken.insert(name.to_lowercase())
            };
            // Past a few repeats, the column's place is a number that is sure to be free.
            let short = numbered.by_ref().take(8).find(free);
            output.field.name = short.unwrap_or_else(|| format!("{} #{index}", output.field.name));
            output.aliased = true;
        }
        let is_column = matches!(output.expr, Expr::Identifier(_) | Expr::CompoundIdentifier(_));
        output.aliased |= naming == Naming::Explicit && !is_column;
    }
}
