//! Keeps an ordinary question from adding up currencies, balances over time, or cancelled payments.

use asktab_protocol::{Catalog, ColumnRef, Language, Table};

use super::cues::tell;
use super::levels::{keep_from_adding, level_in, summed_levels};
use super::money::{currencies_of, name_one, picks_one, split};
use super::statement::{Statement, cancelled, is_level};
use super::view::View;
use crate::Plan;
use crate::intent::{Condition, Dimension, Intent, Measure, Quantity};
use crate::lexicon::Pack;

fn figures_of(intent: &Intent) -> Vec<&ColumnRef> {
    let parts = intent.all_measures().flat_map(Measure::parts);
    parts.filter(|it| matches!(it, Measure::Of(..))).flat_map(Measure::columns).collect()
}

/// The column of currencies, where the intent's figures are in several.
fn mixed_by(intent: &Intent, view: &View) -> Option<ColumnRef> {
    view.inspect(|scope| {
        let of = |at: &ColumnRef| Some(ColumnRef::new(&at.table, &currencies_of(at, scope)?.name));
        figures_of(intent).into_iter().find_map(of)
    })
}

/// Whether the figure's total would add up a balance or a stock over time.
pub fn adds_level(figure: &Quantity, table: &Table, catalog: &Catalog) -> bool {
    level_in(figure, &View::plain(table, catalog)).is_some()
}

/// An analysis adds up all the rows of each period, so it can neither split currencies nor take
/// last values. `condition` is SQL that the rows also meet.
pub fn check_analysable(
    intent: &Intent,
    condition: Option<&str>,
    catalog: &Catalog,
    language: Language,
) -> Result<(), String> {
    let Some(table) = catalog.table(&intent.table) else { return Ok(()) };
    let view = View::plain(table, catalog);
    let is_picked = |at: &ColumnRef| {
        picks_one(&intent.filters, at)
            || condition.is_some_and(|it| it.to_lowercase().contains(&at.column.to_lowercase()))
    };
    if let Some(at) = mixed_by(intent, &view).filter(|it| !is_picked(it)) {
        return Err(name_one(&at, language));
    }
    summed_levels(intent, &view).first().map_or(Ok(()), |it| {
        Err(tell(language, "{0} is not added up over time. Ask about its average.", &[&it.name]))
    })
}

/// Or why the question is declined.
pub fn mended(plan: Plan, catalog: &Catalog) -> Result<Plan, String> {
    let (mut intent, language) = (plan.intent.clone(), plan.language);
    let Some(table) = catalog.table(&intent.table).filter(|_| !intent.lists_rows()) else {
        return Ok(plan);
    };
    let parts = Vec::from_iter(plan.intent.all_measures().flat_map(Measure::parts));
    let figures = figures_of(&plan.intent);
    let might_need = table.columns.iter().any(is_level)
        || cancelled(table).is_some()
        || catalog.tables.iter().any(|it| super::money::currency_column(it).is_some());
    if figures.is_empty() || !might_need {
        return Ok(plan);
    }
    let mut view = View::plain(table, catalog);
    view.catalog = Catalog {
        tables: view.catalog.tables[..1]
            .iter()
            .chain(catalog.tables.iter().filter(|it| it.name != table.name))
            .cloned()
            .collect(),
        ..catalog.clone()
    };
    let is_read = |column: &str| {
        plan.intent.columns().iter().any(|it| it.table == table.name && it.column == column)
    };
    let is_moved = |it: &Statement| {
        it.is_plain && figures.iter().any(|at| it.amounts.iter().any(|own| own.name == at.column))
    };
    if let Some(void) = cancelled(table)
        .filter(|it| !is_read(it.column) && Statement::of(table).is_some_and(|it| is_moved(&it)))
    {
        intent.filters.push(Condition::OneOf(view.at(void.column), void.values.clone()).negated());
        view.notes.push(void.note(&table.name, language));
    }
    let currency = mixed_by(&intent, &view);
    if let Some(at) = &currency
        && intent.dimensions == [Dimension::plain(at)]
        && parts.iter().any(|it| matches!(it, Measure::Share { .. }))
    {
        return Err(name_one(at, language));
    }
    if currency.as_ref().is_some_and(|it| split(&mut intent, it)) {
        view.notes.push(tell(
            language,
            "Each currency is shown apart, since they cannot be added up.",
            &[],
        ));
    }
    let mut shown = intent.clone();
    keep_from_adding(&mut shown, &mut view, language)?;
    let lists_rows = currency.is_some_and(|it| intent.dimensions.contains(&Dimension::plain(&it)));
    if view.notes.is_empty() {
        return Ok(plan.with_unlike_rows(lists_rows));
    }
    view.notes.splice(..0, plan.own_assumptions.clone());
    let mut mended = view.plan(shown, Pack::of(language)).with_unlike_rows(lists_rows);
    mended.chart = plan.chart.filter(|_| mended.intent.dimensions == plan.intent.dimensions);
    Ok(mended)
}
