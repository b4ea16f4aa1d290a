//! What `shape` tells about a query.

use asktab_protocol::ColumnRef;
use asktab_sql::Shape;

use crate::{catalog, checked};

fn shape(sql: &str) -> Shape {
    checked(sql).shape(&catalog())
}

#[test]
fn a_query_may_read_no_table() {
    assert!(shape("SELECT (SELECT max(qty) FROM sales)").reads_table);
    assert!(shape("WITH sales AS (SELECT * FROM sales) SELECT qty FROM sales").reads_table);
    assert!(shape("SELECT count(*) FROM sales").reads_table);
    assert!(!shape("SELECT 42").reads_table);
    assert!(!shape("SELECT round(1000000 / 3) AS total FROM sales LIMIT 1").reads_table);
    assert!(!shape("WITH made_up AS (SELECT 42 AS n) SELECT n FROM made_up").reads_table);
    assert!(!shape("WITH sales AS (SELECT 42 AS qty) SELECT qty FROM sales").reads_table);
}

#[test]
fn a_breakdown_has_every_group() {
    for (sql, expected) in [
        ("SELECT qty FROM sales", (false, false)),
        ("SELECT sum(qty) OVER () FROM sales", (false, false)),
        ("SELECT sum(qty) FROM sales", (true, false)),
        ("SELECT City, sum(qty) FROM sales GROUP BY City", (true, true)),
        ("SELECT City, sum(qty) FROM sales GROUP BY ALL", (true, true)),
        ("SELECT City, sum(qty) FROM sales GROUP BY 1 ORDER BY 2 LIMIT 1", (true, false)),
    ] {
        let shape = shape(sql);
        assert_eq!((shape.aggregates, shape.is_breakdown), expected, "{sql}");
    }
}

#[test]
fn filters_name_the_table_behind_an_alias() {
    let sql = "SELECT id FROM sales s WHERE 'Astana' = s.city AND store IN \
               (SELECT store FROM stores WHERE name IN ('North', 'South'))";
    let filter = |table, column, text: &str| (ColumnRef::new(table, column), text.to_owned());
    assert_eq!(
        shape(sql).filters,
        [
            filter("sales", "City", "Astana"),
            filter("stores", "name", "North"),
            filter("stores", "name", "South")
        ]
    );
}

#[test]
fn a_join_multiplies_only_the_side_that_it_repeats() {
    let multiplied =
        |total| shape(&format!("SELECT {total} FROM sales JOIN stores USING (store)")).multiplied;
    assert_eq!(multiplied("sum(area)"), [ColumnRef::new("stores", "area")]);
    assert_eq!(
        multiplied("sum(CASE WHEN qty > 1 THEN area END)"),
        [ColumnRef::new("stores", "area")]
    );
    let conditional = ["sum(CASE WHEN area > 5 THEN 1 ELSE 0 END)", "avg(CAST(area > 5 AS INT))"];
    for total in
        ["sum(qty)", "sum(qty * area)", "max(area)", "sum(1)"].into_iter().chain(conditional)
    {
        assert_eq!(multiplied(total), [], "{total}");
    }
}

#[test]
fn months_are_yearless_unless_a_key_or_a_filter_keeps_years_apart() {
    for (rest, is_yearless) in [
        ("GROUP BY month(day)", true),
        ("GROUP BY strftime('%m', day)", true),
        ("GROUP BY quarter(day), City", true),
        ("GROUP BY year(day), month(day)", false),
        ("GROUP BY strftime('%Y-%m', day)", false),
        ("GROUP BY date_trunc('month', day)", false),
        ("WHERE year(day) = 2024 GROUP BY month(day)", false),
    ] {
        let expected = Vec::from_iter(is_yearless.then(|| ColumnRef::new("sales", "day")));
        assert_eq!(
            shape(&format!("SELECT sum(qty) FROM sales {rest}")).yearless,
            expected,
            "{rest}"
        );
    }
    assert_eq!(shape("SELECT month(day) AS m, sum(qty) FROM sales GROUP BY m").yearless.len(), 1);
}

#[test]
fn a_column_is_used_where_the_result_depends_on_it() {
    let used = |sql| Vec::from_iter(shape(sql).used.into_iter().map(|it| it.column));
    assert_eq!(used("SELECT sum(qty) AS \"City\" FROM sales"), ["qty"]);
    assert_eq!(used("WITH u AS (SELECT City, qty FROM sales) SELECT sum(qty) FROM u"), ["qty"]);
    assert_eq!(used("WITH u AS (SELECT qty FROM sales) SELECT * FROM u"), ["qty"]);
}

#[test]
fn a_value_can_be_swapped() {
    let swapped =
        checked("SELECT id FROM sales WHERE City = 'Astna'").with_value("Astna", "N'dola");
    assert_eq!(swapped, checked("SELECT id FROM sales WHERE City = 'N''dola'").sql());
}
