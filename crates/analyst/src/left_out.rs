//! Says how many rows an answer lacks because their cells could not be read.

use asktab_protocol::{Catalog, ColumnRef, Language, UNCALCULATED, Value};

use crate::{Answer, Status};

fn is_uncalculated(at: &ColumnRef, catalog: &Catalog) -> bool {
    let table = catalog.table(&at.table).into_iter();
    let mut origins = table.flat_map(|it| it.columns.iter().zip(&it.reading.columns));
    origins.any(|(own, it)| {
        own.name == at.column && it.strays.iter().any(|it| it.text == UNCALCULATED)
    })
}

/// A lone blank that comes of formulas with no saved result is no answer.
pub(crate) fn unless_uncalculated(answer: Answer, catalog: &Catalog) -> Answer {
    let blank = answer.result.as_ref().filter(|it| it.head == [[Value::Null]]);
    let used = blank
        .and_then(|it| Some(asktab_sql::check(&it.sql, &[], catalog).ok()?.shape(catalog).used));
    match used.iter().flatten().find(|at| is_uncalculated(at, catalog)) {
        Some(at) => {
            let text = asktab_resolver::say(answer.language, "uncalculated", &[&at.column]);
            Answer {
                status: Status::Declined,
                text,
                result: None,
                chart: None,
                warnings: Vec::new(),
                ..answer
            }
        }
        None => answer,
    }
}

pub(crate) fn warnings(used: &[ColumnRef], catalog: &Catalog, language: Language) -> Vec<String> {
    // Few columns have such cells, and a query may use thousands.
    let troubled = Vec::from_iter(catalog.tables.iter().flat_map(|table| {
        let has_strays =
            |at: usize| table.reading.columns.get(at).is_some_and(|it| !it.strays.is_empty());
        let own = table
            .columns
            .iter()
            .enumerate()
            .filter(move |(at, it)| it.stats.unreadable > 0 || has_strays(*at));
        own.map(|(_, it)| ColumnRef::new(&table.name, &it.name))
    }));
    let used = used.iter().filter(|it| troubled.contains(it));
    let uncalculated = used.clone().filter(|at| is_uncalculated(at, catalog));
    let unreadable = used.filter_map(|at| {
        let count = Some(catalog.column(at)?.stats.unreadable).filter(|it| *it > 0)?;
        Some(asktab_resolver::say(language, "unreadable", &[&at.column, &count.to_string()]))
    });
    uncalculated
        .map(|at| asktab_resolver::say(language, "uncalculated", &[&at.column]))
        .chain(unreadable)
        .collect()
}
