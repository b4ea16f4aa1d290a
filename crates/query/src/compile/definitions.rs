//! Writes out the names that stand for expressions: a profile's measures and sets, and `as` names.

use asktab_semantic::formula::Formula;
use asktab_semantic::{Aggregate, TableModel};
use asktab_sql::same_name;

use super::names::ambiguous;
use super::stage::Input;
use super::{Compiler, Table};
use crate::diagnostic::Result;
use crate::{Cause, Expr, Function, GroupFunction, Name, Output, RowFunction, text};

/// A stored formula reads a percent as the number that it is stored as.
pub fn formula(stored: &Formula, table: &TableModel, path: &[String]) -> Expr {
    let name = |name: &String| Expr::Name(Name { path: path.to_vec(), name: name.clone() });
    let part = |it: &Formula| formula(it, table, path);
    match stored {
        Formula::Column(own) if table.column(own).is_some_and(super::values::is_percent) => {
            Expr::call(RowFunction::Number, vec![name(own)])
        }
        Formula::Column(own) => name(own),
        Formula::Number(number) => Expr::number(*number),
        Formula::Arithmetic(operator, parts) => {
            Expr::arithmetic(part(&parts[0]), *operator, part(&parts[1]))
        }
        Formula::Rows => Expr::call(GroupFunction::Count, vec![Expr::Row(path.to_vec())]),
        Formula::Distinct(own) => Expr::call(GroupFunction::Count, vec![name(own)]),
        Formula::Aggregate(aggregate, of) => Expr::call(*aggregate, vec![part(of)]),
    }
}

/// Outside aggregates, an `as` name means its output.
pub fn write_out_aliases(expr: &mut Expr, outputs: &[Output]) {
    match expr {
        Expr::Name(Name { path, name }) if path.is_empty() => {
            let is_meant = |it: &&Output| it.name.as_ref().is_some_and(|it| same_name(it, name));
            if let Some(output) = outputs.iter().find(is_meant) {
                *expr = output.expr.clone();
            }
        }
        Expr::Call(call) if matches!(call.function, Function::Group(_)) => {}
        _ => expr.parts_mut().into_iter().for_each(|it| write_out_aliases(it, outputs)),
    }
}

fn qualify(expr: &mut Expr, table: &TableModel) {
    match expr {
        Expr::Name(Name { path, name }) if path.is_empty() && table.column(name).is_some() => {
            path.push(table.name.clone());
        }
        _ => expr.parts_mut().into_iter().for_each(|it| qualify(it, table)),
    }
}

impl Compiler<'_> {
    /// The table whose profile defines the name, if that is what the name means here.
    pub(super) fn definer(&self, name: &Name, input: &Input) -> Result<Option<Table>> {
        let defines = |it: &Table| it.measure(&name.name).is_some() || it.set(&name.name).is_some();
        let knows = |it: &&Table| defines(it) || it.column(&name.name).is_some();
        if !name.path.is_empty() {
            return Ok(None);
        }
        if let Some(near) = input.table.as_ref().or(input.enclosing.as_ref()).filter(knows) {
            return Ok(Some(near.clone()).filter(defines));
        }
        let is_linked =
            |it: &&Table| input.table.as_ref().is_none_or(|own| self.route(own, it).is_ok());
        let knowing = Vec::from_iter(self.model.tables.iter().filter(knows).filter(is_linked));
        match knowing[..] {
            _ if !knowing.iter().any(|it| defines(it)) => Ok(None),
            [only] => Ok(Some(only.clone())),
            _ => Err(ambiguous(knowing).at(name)),
        }
    }

    pub(super) fn write_out_definitions(&self, expr: &mut Expr, input: &Input) -> Result<()> {
        if let Expr::Name(name) = expr
            && let Some(table) = self.definer(name, input)?
        {
            if let Some(measure) = table.measure(&name.name) {
                *expr = formula(&measure.formula, &table, std::slice::from_ref(&table.name));
            } else if let Some(set) = table.set(&name.name) {
                *expr = text::condition(set).map_err(|it| Cause::BadSet(Box::new(it)).at(name))?;
                qualify(expr, &table);
            }
            return Ok(());
        }
        // A measure that is a figure of each row is added up.
        if let Expr::Call(call) = expr
            && call.function == GroupFunction::Value.into()
            && let [Expr::Name(name)] = &call.arguments[..]
            && let Some(table) = self.definer(name, input)?
            && table.measure(&name.name).is_some_and(|it| !it.formula.aggregates())
        {
            call.function = Aggregate::Sum.into();
        }
        expr.parts_mut().into_iter().try_for_each(|it| self.write_out_definitions(it, input))
    }

    /// The unit that the profile gives a measure, where the expression is that or its total.
    pub(super) fn declared_unit(&self, expr: &Expr, input: &Input) -> Option<String> {
        match expr {
            Expr::Name(name) => self.definer(name, input).ok()??.measure(&name.name)?.unit.clone(),
            Expr::Call(call)
                if matches!(
                    call.function,
                    Function::Group(GroupFunction::Value | GroupFunction::Of(_))
                ) =>
            {
                self.declared_unit(call.arguments.first()?, input)
            }
            _ => None,
        }
    }
}
