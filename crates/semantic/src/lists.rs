//! Columns of which a row has several values.

use asktab_protocol::{Column, ColumnType, Distribution, Table};

use crate::Several;

/// Only a table that is held whole shows how long its lists get.
pub(crate) fn several(column: &Column, table: &Table) -> Option<Several> {
    let in_cell = || column.stats.list.clone().map(Several::InCell);
    in_cell().or_else(|| beside(column, table)).filter(|_| !table.is_outside())
}

/// A header that repeats is read as `Labels`, `Labels 2` and so on. A list fills them from the left.
fn beside(column: &Column, table: &Table) -> Option<Several> {
    let own = Some(common_values(column)).filter(|it| !it.is_empty())?;
    let named = (2..).map_while(|nth| table.column(&format!("{} {nth}", column.name)));
    let further = Vec::from_iter(named.take_while(|it| it.kind == ColumnType::Text));
    let blanks = [column].into_iter().chain(further.clone()).map(|it| it.stats.blanks);
    let is_list = further.last()?.stats.blanks > column.stats.blanks
        && blanks.is_sorted()
        && common_values(further[0]).iter().any(|it| own.contains(it));
    is_list.then(|| Several::Beside(further.iter().map(|it| it.name.clone()).collect()))
}

fn common_values(column: &Column) -> Vec<&String> {
    match &column.stats.distribution {
        Distribution::Top(values) if column.kind == ColumnType::Text => {
            values.iter().map(|it| &it.0).collect()
        }
        _ => Vec::new(),
    }
}
