//! A query that follows its tables to new names.

use asktab_sql::{check, rename_tables, tables_read};

use crate::{catalog, checked};

const QUERIES: [&str; 5] = [
    "SELECT sum(qty) FROM sales WHERE City = 'sales'",
    "SELECT name, sum(qty) FROM sales JOIN stores USING (store) GROUP BY 1",
    "SELECT s.qty FROM sales AS s WHERE EXISTS (SELECT 1 FROM stores WHERE stores.store = s.store)",
    "WITH sales AS (SELECT qty FROM sales), totals AS (SELECT area FROM stores) SELECT qty, area FROM sales, totals",
    "WITH totals AS (SELECT area FROM stores) SELECT totals.area, qty FROM totals, sales",
];

#[test]
fn a_renamed_query_needs_the_same_columns_of_the_same_tables() {
    for names in [["shop", "stores"], ["stores", "sales"], ["Totals", "s"], ["a\"b", "qty"]] {
        let pairs =
            [("sales".to_owned(), names[0].to_owned()), ("stores".to_owned(), names[1].to_owned())];
        let mut renamed = catalog();
        renamed.tables.iter_mut().zip(names).for_each(|(table, name)| table.name = name.to_owned());
        for before in QUERIES.map(checked) {
            let sql = rename_tables(&before.sql(), &pairs).unwrap();
            let after =
                check(&sql, &[], &renamed).unwrap_or_else(|refusal| panic!("{sql}: {refusal}"));
            assert_eq!(
                (after.columns(), after.needs().len()),
                (before.columns(), before.needs().len()),
                "{sql}"
            );
            for need in before.needs() {
                let name = &pairs.iter().find(|it| it.0 == need.table).unwrap().1;
                assert!(
                    after.needs().iter().any(|it| it.table == *name && it.columns == need.columns),
                    "{sql}"
                );
            }
        }
    }
}

#[test]
fn a_plain_query_gets_no_alias_and_a_with_table_is_not_read() {
    let renamed =
        rename_tables(&checked(QUERIES[0]).sql(), &[("sales".into(), "shop".into())]).unwrap();
    assert_eq!(renamed, checked(QUERIES[0]).sql().replace("FROM \"sales\"", "FROM \"shop\""));
    assert_eq!(
        Vec::from_iter(tables_read(&checked(QUERIES[4]).sql()).unwrap()),
        ["sales", "stores"]
    );
}
