//! The guard, and what the editor and the charts do with any SQL.

use std::sync::LazyLock;

use asktab_protocol::{Catalog, Column, ColumnType, Table, Value};

/// The tables that the seeds read.
pub static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let table = |name: &str, csv: &str| {
        let column = |name: &str| {
            let kind = match name {
                "City" | "note" | "name" => ColumnType::Text,
                "day" | "opened" | "closes" => ColumnType::Date,
                "sold_at" => ColumnType::Datetime,
                "paid" => ColumnType::Boolean,
                _ => ColumnType::Number,
            };
            Column { name: name.to_owned(), kind, ..Column::default() }
        };
        let columns = csv.lines().take(1).flat_map(|header| header.split(',')).map(column);
        Table { name: name.to_owned(), columns: columns.collect(), ..Table::default() }
    };
    let tables = vec![
        table("sales", include_str!("../../engine/tests/engine/tables/sales.csv")),
        table("stores", include_str!("../../engine/tests/engine/tables/stores.csv")),
    ];
    Catalog { documents: Vec::new(), tables, links: Vec::new() }
});

pub fn check(sql: &str) -> bool {
    assert!(asktab_sql::colours(sql).into_iter().all(|(span, _)| sql.get(span).is_some()));
    assert!(sql.is_char_boundary(asktab_sql::completions(sql, &CATALOG).0));
    let first = match asktab_sql::check(sql, &[Value::Int(-5), r"a\'b".into()], &CATALOG) {
        Ok(first) => first,
        Err(refusal) => {
            assert!(refusal.place(sql).is_none_or(|span| sql.get(span).is_some()));
            return false;
        }
    };
    // What is shown must be what runs.
    let second = asktab_sql::check(&first.sql(), &[], &CATALOG)
        .unwrap_or_else(|refusal| panic!("{}\nis refused: {refusal}", first.sql()));
    assert_eq!(second.sql(), first.sql());
    assert_eq!(second.columns(), first.columns());
    assert!(first.needs().iter().all(|need| CATALOG.table(&need.table).is_some()));
    first.shape(&CATALOG);
    first.masked(&CATALOG, &[], &mut |_| "$1".to_owned());
    if let [key, .., figure] = first.columns() {
        first.rows_behind(&[(key.clone(), Value::Null)], figure);
        first.figure_source(key, figure, &[]);
    }
    true
}

pub fn seeds() -> Vec<String> {
    let cases = [
        include_str!("../../engine/tests/engine/cases/dates.txt"),
        include_str!("../../engine/tests/engine/cases/names.txt"),
        include_str!("../../engine/tests/engine/cases/nulls.txt"),
        include_str!("../../engine/tests/engine/cases/numbers.txt"),
        include_str!("../../engine/tests/engine/cases/text.txt"),
        include_str!("../../engine/tests/engine/cases/traps.txt"),
        include_str!("../../engine/tests/engine/cases/windows.txt"),
        include_str!("../../sql/tests/guard/refusals.txt"),
    ];
    let query = |case: &str| {
        let lines = case.lines().filter(|line| !line.starts_with(['#', '>', '!', '(']));
        lines.collect::<Vec<_>>().join("\n")
    };
    cases.iter().flat_map(|file| file.split("\n\n")).map(query).collect()
}
