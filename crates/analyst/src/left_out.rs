//! Says how many rows an answer lacks because their cells could not be read.

use asktab_protocol::{Catalog, Column, Language, UNCALCULATED};
use asktab_sql::quote_name;

/// The guard writes every name in full and in quotes, so the SQL's text shows what it reads.
pub(crate) fn warnings(sql: &str, catalog: &Catalog, language: Language) -> Vec<String> {
    let is_named = |name: &str| sql.contains(&quote_name(name));
    let tables = catalog.tables.iter().filter(|table| is_named(&table.name));
    let origins = tables.clone().flat_map(|table| table.columns.iter().zip(&table.reading.columns));
    let uncalculated = origins
        .filter(|(column, it)| {
            is_named(&column.name) && it.strays.iter().any(|it| it.text == UNCALCULATED)
        })
        .map(|(column, _)| asktab_resolver::say(language, "uncalculated", &[&column.name]));
    let columns = tables.flat_map(|table| &table.columns);
    let lacking = columns.filter(|column| column.stats.unreadable > 0 && is_named(&column.name));
    let warning = |column: &Column| {
        asktab_resolver::say(
            language,
            "unreadable",
            &[&column.name, &column.stats.unreadable.to_string()],
        )
    };
    uncalculated.chain(lacking.map(warning)).collect()
}
