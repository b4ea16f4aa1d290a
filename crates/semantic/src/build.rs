//! Builds the model: the findings first, then what formulas inherit, with the profile over both.

use std::sync::Arc;

use asktab_protocol::{Catalog, Column, Step, Table};

use crate::formula::{self, Formula, Lineage};
use crate::{
    Additivity, ColumnModel, Exclusion, Grain, MeasureModel, MonthNames, Period, Role,
    SemanticModel, TableModel,
};

/// What a table's names and values suggest.
#[derive(Debug, Clone, Default)]
pub struct Findings {
    /// One for each of its columns.
    pub columns: Vec<ColumnFindings>,
    pub main_date: Option<String>,
    pub exclusions: Vec<Exclusion>,
}

#[derive(Debug, Clone, Default)]
pub struct ColumnFindings {
    pub role: Role,
    pub adds_up: bool,
    /// For a stock or a balance: the columns that say whose it is.
    pub level_of: Option<Vec<String>>,
    pub once_per: Option<String>,
    pub currency: Option<String>,
    pub currency_code: Option<&'static str>,
    pub coverage: Option<Period>,
}

impl SemanticModel {
    /// `catalog` has the profile laid over it.
    pub fn new(catalog: &Catalog, infer: impl Fn(&Table) -> Findings) -> Self {
        let tables = catalog.tables.iter().map(|table| Arc::new(table_model(table, infer(table))));
        Self { tables: tables.collect(), links: catalog.links.clone() }
    }

    /// The same, with a column of dates in each table whose months `name_months` finds.
    pub fn with_month_names(
        catalog: &Catalog,
        infer: impl Fn(&Table) -> Findings,
        name_months: impl Fn(&Table) -> Option<MonthNames>,
    ) -> Self {
        let tables = catalog.tables.iter().map(|table| {
            let (mut table, month_names) = (table.clone(), name_months(table));
            table.columns.extend(month_names.iter().map(|it| it.dates.clone()));
            Arc::new(TableModel { month_names, ..table_model(&table, infer(&table)) })
        });
        Self { tables: tables.collect(), links: catalog.links.clone() }
    }
}

/// What the profile says that totals leave out, or else what was found.
fn exclusions(table: &Table, found: Vec<Exclusion>) -> Vec<Exclusion> {
    let Some(declared) = &table.meaning.leave_out else { return found };
    let usable = declared.iter().filter(|it| table.column(it.0).is_some() && !it.1.is_empty());
    let exclusion = |(column, values): (&String, &Vec<_>)| Exclusion {
        column: column.clone(),
        values: values.clone(),
        amounts: None,
        is_subtracted: false,
    };
    usable.map(exclusion).collect()
}

fn table_model(table: &Table, found: Findings) -> TableModel {
    let dated = |name: &String| table.column(name).is_some_and(|it| it.kind.is_temporal());
    let main_date = table.meaning.date.clone().filter(dated).or(found.main_date);
    let clock = main_date.as_ref().filter(|it| dated(it));
    let columns = table.columns.iter().zip(found.columns);
    let columns = Vec::from_iter(columns.map(|(it, found)| column_model(it, found, table, clock)));
    let measures = table.measures.iter().filter_map(|measure| {
        Some(MeasureModel {
            names: [&measure.name].into_iter().chain(&measure.synonyms).cloned().collect(),
            formula: formula::read(&measure.formula, table).ok()?,
            unit: measure.unit.clone(),
        })
    });
    let mut model = TableModel {
        name: table.name.clone(),
        key: columns.iter().find(|it| is_key(it)).map(|it| it.name.clone()),
        columns,
        main_date,
        fiscal_start: table.fiscal_start,
        exclusions: exclusions(table, found.exclusions),
        measures: measures.collect(),
        sets: table.meaning.sets.clone(),
        is_ordered: !table.is_outside(),
        months_of: table.months_of.clone(),
        month_names: None,
    };
    for applied in &table.steps {
        if let Step::Formula { name, formula } = &applied.step
            && let Some(lineage) = Lineage::of(formula, table)
        {
            inherit(&mut model, name.trim(), &lineage, table);
        }
    }
    model
}

/// An amount or a date may have no repeats by chance, and names no row.
fn is_key(column: &ColumnModel) -> bool {
    column.is_unique && !column.has_blanks && matches!(column.role, Role::Identifier | Role::Label)
}

fn column_model(
    column: &Column,
    found: ColumnFindings,
    table: &Table,
    clock: Option<&String>,
) -> ColumnModel {
    let exists = |name: &String| table.column(name).is_some();
    let declared = table.meaning.levels.get(&column.name).filter(|it| it.iter().all(exists));
    let is_inferred = !table.meaning.plain.contains(&column.name);
    let additivity = match (declared.cloned().or(found.level_of.filter(|_| is_inferred)), clock) {
        (Some(entities), Some(clock)) => {
            Additivity::LastOverTime { clock: clock.clone(), entities }
        }
        _ if found.adds_up => Additivity::Sum,
        _ => Additivity::Never,
    };
    let is_known = table.profiled.is_known();
    ColumnModel {
        name: column.name.clone(),
        synonyms: column.synonyms.clone(),
        kind: column.kind,
        role: found.role,
        unit: column.unit.clone(),
        currency: found.currency,
        currency_code: found.currency_code,
        additivity,
        once_per: (table.meaning.once_per.get(&column.name).cloned().filter(exists))
            .or(found.once_per.filter(|_| is_inferred)),
        several: crate::lists::several(column, table).filter(|_| is_inferred),
        grain: (found.role == Role::Year).then_some(Grain::Year),
        coverage: found.coverage,
        has_blanks: !is_known || column.stats.blanks > 0,
        is_unique: column.stats.unique,
    }
}

/// A formula's column adds up as the columns that it reads do.
fn inherit(model: &mut TableModel, name: &str, lineage: &Lineage, table: &Table) {
    let Some(place) = model.columns.iter().position(|it| it.name == name) else { return };
    let read = Vec::from_iter(lineage.columns.iter().filter_map(|it| model.column(it)));
    let level = read
        .iter()
        .map(|it| &it.additivity)
        .find(|it| !lineage.divides && matches!(it, Additivity::LastOverTime { .. }));
    let is_summed = |name: &&str| model.column(name).is_some_and(|it| it.additivity.is_total());
    let adds_up = |part: &Formula| !part.divides() && part.columns().iter().any(is_summed);
    // One that replaces a column which it reads has lost that part.
    let ratio = (lineage.arithmetic.as_ref().and_then(Formula::as_ratio))
        .filter(|(top, bottom)| adds_up(top) && adds_up(bottom))
        .filter(|_| lineage.columns.iter().all(|it| it != name));
    let additivity = level.cloned().or(ratio.map(|(top, bottom)| Additivity::Ratio(top, bottom)));
    let once_per = read.first().and_then(|it| it.once_per.clone());
    let once_per = once_per.filter(|key| read.iter().all(|it| it.once_per.as_ref() == Some(key)));

    let own = &mut model.columns[place];
    let is_declared =
        table.columns[place].rollup.is_some() || table.meaning.levels.contains_key(name);
    if let Some(additivity) = additivity.filter(|_| !is_declared) {
        own.additivity = additivity;
    }
    own.once_per = own.once_per.take().or(once_per);
    for amounts in model.exclusions.iter_mut().filter_map(|it| it.amounts.as_mut()) {
        if lineage.columns.iter().any(|it| amounts.contains(it)) {
            amounts.push(name.to_owned());
        }
    }
}

impl Additivity {
    /// Whether the figure of several rows is a sum, of all their values or of the last ones.
    pub fn is_total(&self) -> bool {
        matches!(self, Self::Sum | Self::LastOverTime { .. })
    }
}
