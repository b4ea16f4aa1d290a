use serde_json::json;

use crate::support::{Folder, assert_has, text};

fn folder() -> Folder {
    Folder::new()
        .with("book.xlsx", include_bytes!("../../../ingest/tests/fixtures/months.xlsx"))
        .with("locked.xlsx", include_bytes!("../../../ingest/tests/fixtures/locked.xlsx"))
        .with("t.csv", "day,city,paid\n01/02/2026,Oral,10\n03/04/2026,ORAL,oops!\n05/06/2026,Taraz,5\n05/06/2026,Taraz,5\n")
}

#[test]
fn sheets_are_tables_and_can_be_chosen_or_stacked() {
    let rows = |words, sql| folder().json(words, &[sql])["rows"].clone();
    assert_eq!(rows("sql book.xlsx -q", "SELECT sum(amount) FROM \"Sales Feb\""), json!([[70]]));
    assert_eq!(
        rows(
            "sql book.xlsx --stack all_months -q",
            "SELECT sum(amount), count(DISTINCT File) FROM all_months"
        ),
        json!([[73, 2]])
    );
    let one = folder()
        .json("sql book.xlsx --sheet", &["Sales Jan", "-q", "SELECT sum(amount) FROM book"]);
    assert_eq!(one["rows"], json!([[3]]));
    assert_has(text(&folder().json("inspect locked.xlsx", &[])), "password");
}

#[test]
fn a_type_is_chosen_by_the_columns_name() {
    let first = |words| folder().json(words, &["SELECT min(day) FROM t"]);
    assert_eq!(first("sql t.csv -q")["rows"], json!([["2026-02-01"]]));
    assert_eq!(first("sql t.csv --type day=month-first -q")["rows"], json!([["2026-01-02"]]));
    assert_has(text(&first("sql t.csv --type date=month-first -q")), "no file has that column");
}

#[test]
fn only_an_answer_that_uses_a_column_counts_its_unreadable_cells() {
    let answer = folder().json("ask t.csv -q", &["total paid"]);
    assert_eq!(answer["rows"], json!([[20]]));
    assert_has(text(&answer), "Rows with an unreadable “paid”: 1.");
    assert_eq!(folder().json("sql t.csv -q", &["SELECT city FROM t"])["warnings"], json!([]));
}

#[test]
fn inspect_lists_problems_of_quality() {
    let amounts: String =
        (1..=40).map(|n| format!("{}\n", if n == 7 { 70_000 } else { 100 + n })).collect();
    let report =
        folder().with("n.csv", format!("amount\n{amounts}")).json("inspect t.csv n.csv", &[]);
    let expected = [
        "Rows that repeat an earlier row exactly: 1.",
        "“city” has values spelled several ways, which count apart: “ORAL” and “Oral”.",
        "“paid” is blank in 1 of 4 rows.",
    ];
    assert_eq!(report["tables"][0]["problems"], json!(expected));
    assert_has(&report["tables"][1]["problems"].to_string(), "in 1 of its rows, such as 70,000");
}
