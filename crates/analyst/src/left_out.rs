//! Says how many rows an answer lacks because their cells could not be read.

use asktab_protocol::{Catalog, ColumnRef, Language, UNCALCULATED};

pub(crate) fn warnings(used: &[ColumnRef], catalog: &Catalog, language: Language) -> Vec<String> {
    let is_uncalculated = |at: &&ColumnRef| {
        let mut origins = catalog
            .table(&at.table)
            .into_iter()
            .flat_map(|it| it.columns.iter().zip(&it.reading.columns));
        origins.any(|(own, it)| {
            own.name == at.column && it.strays.iter().any(|it| it.text == UNCALCULATED)
        })
    };
    let uncalculated = used.iter().filter(is_uncalculated);
    let unreadable = used.iter().filter_map(|at| {
        let count = Some(catalog.column(at)?.stats.unreadable).filter(|it| *it > 0)?;
        Some(asktab_resolver::say(language, "unreadable", &[&at.column, &count.to_string()]))
    });
    uncalculated
        .map(|at| asktab_resolver::say(language, "uncalculated", &[&at.column]))
        .chain(unreadable)
        .collect()
}
