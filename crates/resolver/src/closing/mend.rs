//! Keeps an ordinary question from adding up currencies, balances over time, or cancelled payments.

use asktab_protocol::{Catalog, ColumnRef};

use super::cues::tell;
use super::levels::keep_from_adding;
use super::money::{currencies_of, split};
use super::statement::{Statement, cancelled, is_level};
use super::view::View;
use crate::Plan;
use crate::intent::{Condition, Dimension, Measure};
use crate::lexicon::Pack;

/// Or why the question is declined.
pub fn mended(plan: Plan, catalog: &Catalog) -> Result<Plan, String> {
    let (mut intent, language) = (plan.intent.clone(), plan.language);
    let Some(table) = catalog.table(&intent.table).filter(|_| !intent.lists_rows()) else {
        return Ok(plan);
    };
    let parts = Vec::from_iter(plan.intent.all_measures().flat_map(Measure::parts));
    let figures = Vec::from_iter(
        parts.iter().filter(|it| matches!(it, Measure::Of(..))).flat_map(|it| it.columns()),
    );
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
    let currency = view.inspect(|scope| {
        figures
            .iter()
            .find_map(|at| Some(ColumnRef::new(&at.table, &currencies_of(at, scope)?.name)))
    });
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
