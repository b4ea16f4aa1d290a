//! Chooses what an analysis of a measure looks at: its dates, its dimensions, its revenue and units.

use asktab_protocol::{Catalog, ColumnRef, Language, NamedMeasure, table_name};

use super::{Analysis, Subject};
use crate::intent::{Aggregate, Dimension, Intent, Measure, Quantity};
use crate::lexicon::Pack;
use crate::schema::{Field, Figure, Role, Schema, Scope, formula};
use crate::sql::{Extras, subject_rows};
use crate::wording::{capitalised, measure_name, quantity_name};

const FEW_VALUES: u64 = 12;
const MOST_VALUES: u64 = 1_000;
/// A value needs about this many rows for a change in it to be told from noise.
const ROWS_FOR_A_VALUE: u64 = 10;

pub(super) fn is_clock(field: &Field) -> bool {
    matches!(field.role, Role::Moment | Role::Year)
}

/// The header of the figure that a question means when it names none.
pub(super) fn usual_measure<'a>(schema: &'a Schema) -> Option<&'a str> {
    let is_dated = |field: &&Field| schema.fields_of(&field.at.table).any(is_clock);
    let figures = schema.fields.iter().filter(|it| it.role.is_measure()).filter(is_dated);
    let rank = |it: &&Field| {
        (
            std::cmp::Reverse(it.table.row_count),
            !it.name.is("revenue"),
            it.role != Role::Money,
            !it.role.is_amount(),
        )
    };
    figures.min_by_key(rank).map(|field| field.at.column.as_str())
}

pub(crate) fn usual_clock<'a>(scope: &Scope<'a>) -> Option<&'a ColumnRef> {
    let found = || scope.clocks().into_iter().min_by_key(|it| !it.name.is("date"));
    scope.declared_clock().or_else(found).map(|it| &it.at)
}

/// Says which dates were taken, where the table has several and the question named none.
pub(super) fn clock_note(
    intent: &Intent,
    named: Option<&ColumnRef>,
    schema: &Schema,
    pack: &Pack,
) -> Option<String> {
    let scope = Scope::new(schema, schema.catalog.table(&intent.table)?);
    let clock = usual_clock(&scope).filter(|_| named.is_none() && scope.clocks().len() > 1)?;
    Some(pack.say("default_date", &[&clock.column]))
}

/// The intent's own dimensions, if it has any, are the only ones searched. An error is for the person.
pub(super) fn of_intent(
    intent: &Intent,
    clock: Option<&ColumnRef>,
    condition: Option<&str>,
    schema: &Schema,
    pack: &Pack,
) -> Result<Subject, String> {
    let say = |template| pack.say(template, &[]);
    let table = schema.catalog.table(&intent.table).ok_or_else(|| say("no_tables"))?;
    let scope = Scope::new(schema, table);
    let clock = clock.or(usual_clock(&scope)).ok_or_else(|| say("no_dates"))?;
    let measure = intent.measures.first().ok_or_else(|| say("no_measure"))?;
    crate::closing::check_analysable(intent, condition, schema.catalog, pack.language)?;
    let mut dimensions: Vec<(ColumnRef, String)> = Vec::new();
    let named = intent.dimensions.iter().map(|it| &it.column);
    for at in
        named.chain(telling_columns(&scope).into_iter().filter(|_| intent.dimensions.is_empty()))
    {
        let name = table_name(&at.column, dimensions.iter().map(|(_, name)| name.as_str()));
        dimensions.push((at.clone(), name));
    }
    let quantity_of = |concept| {
        scope.figure(concept).as_ref().and_then(Figure::bare).map(|it| it.quantity.clone())
    };
    let summed = |measure: &Measure| {
        if let Measure::Of(Aggregate::Sum, quantity) = measure {
            Some(quantity.clone())
        } else {
            None
        }
    };
    let (top, bottom) = match measure {
        Measure::Ratio { parts, .. } => (summed(&parts[0]), Some(summed(&parts[1]))),
        other => (summed(other), None),
    };
    let is_profit = top.is_some() && top == quantity_of("profit");
    let revenue = quantity_of("revenue")
        .filter(|it| is_profit && bottom.as_ref().is_none_or(|per| per.as_ref() == Some(it)));
    let is_money = |it: &Quantity| {
        it.columns().iter().any(|at| scope.field(at).is_some_and(|it| it.role == Role::Money))
            || Some(it) == quantity_of("revenue").as_ref()
    };
    let units = quantity_of("quantity")
        .filter(|_| revenue.is_some() || (bottom.is_none() && top.as_ref().is_some_and(is_money)));

    let extras = Extras {
        clock,
        dimensions: &dimensions,
        revenue: revenue.as_ref(),
        units: units.as_ref(),
        condition,
    };
    let (rows, top, bottom, percent) = subject_rows(intent, &extras, schema.catalog, pack)
        .ok_or_else(|| say("deep.not_analysable"))?;
    Ok(Subject {
        rows,
        name: capitalised(
            &summed(measure)
                .map_or_else(|| measure_name(measure, pack), |it| quantity_name(&it, pack)),
        ),
        unit: crate::plan::measure_unit(measure, schema.catalog),
        top,
        bottom,
        percent,
        has_cost: revenue.is_some(),
        has_units: units.is_some(),
        dimensions: dimensions.into_iter().map(|(_, name)| name).collect(),
    })
}

/// The columns of categories, those with the fewest values first.
pub(crate) fn telling_columns<'a>(scope: &Scope<'a>) -> Vec<&'a ColumnRef> {
    let most = (scope.table.row_count / ROWS_FOR_A_VALUE).clamp(FEW_VALUES, MOST_VALUES);
    let is_key = |field: &Field| {
        scope.schema.catalog.links.iter().any(|link| link.from == field.at || link.to == field.at)
    };
    // A column of months' names would only say that the months differ.
    let is_time =
        |field: &Field| ["calendar", "date", "year"].iter().any(|it| field.name.mentions(it));
    let is_category = |field: &Field| match field.role {
        Role::Label | Role::Flag => !is_time(field),
        Role::Identifier => !is_time(field) && (!is_key(field) || scope.owns(&field.at)),
        _ => false,
    };
    let size = |field: &Field| field.column.stats.distinct.filter(|it| (2..=most).contains(it));
    let mut fields: Vec<_> =
        scope.fields.iter().filter(|it| is_category(it) && size(it).is_some()).collect();
    fields.sort_by_key(|field| (size(field), field.role == Role::Identifier));
    fields.into_iter().take(Analysis::MOST_DIMENSIONS).map(|field| &field.at).collect()
}

/// A subject as a model or a chart gives it, in SQL.
#[derive(Debug, Clone, Copy, Default)]
pub struct Formula<'a> {
    pub table: &'a str,
    pub name: &'a str,
    /// Arithmetic on the table's columns or their aggregates.
    pub measure: &'a str,
    pub condition: Option<&'a str>,
    pub clock: Option<&'a str>,
    pub dimension: Option<&'a str>,
}

impl Formula<'_> {
    /// An error is for the person.
    pub fn subject(&self, catalog: &Catalog, language: Language) -> Result<Subject, String> {
        let (schema, pack) = (Schema::new(catalog), Pack::of(language));
        let unfit = || pack.say("deep.not_analysable", &[]);
        let table = catalog.table(self.table).ok_or_else(unfit)?;
        let column = |name: Option<&str>| {
            let found = |name: &str| {
                schema
                    .fields_of(self.table)
                    .find(|it| it.at.column.to_lowercase() == name.trim_matches('"').to_lowercase())
            };
            name.map(|name| found(name).ok_or_else(unfit)).transpose()
        };
        let named = NamedMeasure {
            name: self.name.to_owned(),
            formula: self.measure.to_owned(),
            ..NamedMeasure::default()
        };
        let measure = match formula::read(&named, table).map_err(|_| unfit())? {
            Figure::Bare(operand) => operand.sum(),
            Figure::Settled(measure) => measure,
        };
        let dimensions = Vec::from_iter(column(self.dimension)?.map(|it| Dimension::plain(&it.at)));
        let intent = Intent {
            table: table.name.clone(),
            measures: vec![measure],
            dimensions,
            ..Intent::default()
        };
        let clock = column(self.clock)?.filter(|it| is_clock(it)).map(|it| &it.at);
        of_intent(&intent, clock, self.condition, &schema, pack)
    }
}

impl Subject {
    /// The subject of a question that the resolver answered over time.
    pub fn of_timeline(intent: &Intent, catalog: &Catalog, language: Language) -> Option<Self> {
        let ([_], clock) = (&intent.dimensions[..], &intent.timeline()?.column) else {
            return None;
        };
        let filters = intent.filters.iter().filter(|it| it.periods().is_empty()).cloned().collect();
        let measures = match intent.measures.first()? {
            Measure::Running(of) | Measure::Change { of, .. } => vec![(**of).clone()],
            other => vec![other.clone()],
        };
        let plain = Intent { table: intent.table.clone(), measures, filters, ..Intent::default() };
        of_intent(&plain, Some(clock), None, &Schema::new(catalog), Pack::of(language)).ok()
    }
}
