use arrow_schema::DataType;

use crate::support::read_column;

#[test]
fn markers_are_blanks_but_words_are_not() {
    let table = read_column("plan", &["Gold", "N/A", "NULL", "н/д", "-", "NA", "None", "unknown"]);
    assert_eq!(table.column(1), ["Gold", "∅", "∅", "∅", "∅", "∅", "None", "unknown"]);
    table.assert_note("(5 cells)");
}

#[test]
fn markers_that_belong_with_their_column_are_kept() {
    assert_eq!(read_column("country", &["KZ", "NA", "N/A"]).column(1), ["KZ", "NA", "∅"]);
    assert_eq!(read_column("rhesus", &["+", "-"]).column(1), ["+", "-"]);
}

#[test]
fn text_that_looks_alike_is_alike() {
    let table = read_column("name", &["Zoe\u{308} Li", " Zoë\u{a0}Li\0"]);
    assert_eq!(table.column(1), ["Zoë Li", "Zoë Li"]);
}

#[test]
fn only_true_and_false_are_booleans() {
    let table = read_column("paid", &["TRUE", "false", ""]);
    assert_eq!(table.kind(1), DataType::Boolean);
    assert_eq!(table.column(1), ["true", "false", "∅"]);
    assert_eq!(read_column("paid", &["yes", "no"]).kind(1), DataType::Utf8);
}
