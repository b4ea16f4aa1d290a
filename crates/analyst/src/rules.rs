//! Checks SQL that the compiler did not write against the semantic model's rules about totals.

use asktab_protocol::ColumnRef;
use asktab_semantic::{Additivity, Exclusion, SemanticModel, TableModel};
use asktab_sql::{Added, Shape};

use crate::voice::Voice;

/// A warning for each rule that the query seems to break.
pub(crate) fn broken(shape: &Shape, model: &SemanticModel, voice: Voice) -> Vec<String> {
    let mut warnings = Vec::from_iter(shape.added.iter().filter_map(|it| of_sum(it, model, voice)));
    for table in model.tables.iter().filter(|it| shape.aggregated.contains(&it.name)) {
        for Exclusion { column, values, .. } in
            table.exclusions.iter().filter(|it| ignores(shape, table, it))
        {
            let values = Vec::from_iter(values.iter().map(ToString::to_string)).join(", ");
            warnings.push(voice.tell(
                "This counts the rows where {0} is {1}, which totals leave out.",
                &[column, &values],
            ));
        }
    }
    warnings
}

fn of_sum(
    Added { column: at, apart }: &Added,
    model: &SemanticModel,
    voice: Voice,
) -> Option<String> {
    let column = model.table(&at.table)?.column(&at.column)?;
    let is_merged = |name: &&String| !apart.contains(&ColumnRef::new(&at.table, *name));
    if let Some(currency) = column.currency.as_ref().filter(is_merged) {
        return Some(
            voice.tell("This adds up {0} across the currencies in {1}.", &[&at.column, currency]),
        );
    }
    if matches!(&column.additivity, Additivity::LastOverTime { clock, .. } if is_merged(&clock)) {
        return Some(voice.tell(
            "This adds up {0} over time, though only its last value counts.",
            &[&at.column],
        ));
    }
    let key = column.once_per.as_ref()?;
    Some(voice.tell(
        "This adds up {0} on every row, though it counts once for each {1}.",
        &[&at.column, key],
    ))
}

fn ignores(shape: &Shape, table: &TableModel, exclusion: &Exclusion) -> bool {
    let at = |column: &String| ColumnRef::new(&table.name, column);
    let is_added = |column: &String| shape.added.iter().any(|it| it.column == at(column));
    exclusion.amounts.as_ref().is_none_or(|all| all.iter().any(is_added))
        && !shape.used.contains(&at(&exclusion.column))
}
