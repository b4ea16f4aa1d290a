//! The guard through its public API. What its queries compute is tested in the engine.

mod editing;
mod masking;
mod properties;
mod refusals;
mod renaming;
mod shapes;

use asktab_protocol::{Catalog, Column, ColumnStats, ColumnType, Table};
use asktab_sql::{CheckedQuery, check};

/// The first column is the table's key.
fn table(name: &str, columns: &[(&str, ColumnType)]) -> Table {
    let columns = columns.iter().enumerate().map(|(index, (name, kind))| Column {
        name: (*name).to_owned(),
        kind: *kind,
        stats: ColumnStats { unique: index == 0, ..ColumnStats::default() },
        ..Column::default()
    });
    Table { name: name.to_owned(), columns: columns.collect(), ..Table::default() }
}

fn catalog() -> Catalog {
    use ColumnType::{Date, Number, Text};
    let sales = [("id", Number), ("store", Number), ("City", Text), ("qty", Number), ("day", Date)];
    let stores = [("store", Number), ("name", Text), ("area", Number)];
    Catalog {
        documents: Vec::new(),
        tables: vec![table("sales", &sales), table("stores", &stores)],
        links: Vec::new(),
    }
}

fn checked(sql: &str) -> CheckedQuery {
    check(sql, &[], &catalog()).unwrap_or_else(|refusal| panic!("{sql}: {refusal}"))
}
