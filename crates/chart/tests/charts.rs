use asktab_chart::{choose, draw};
use asktab_protocol::{ChartKind, ColumnType, Field, ResultId, ResultSet, Row};
use serde_json::{Value, json};

/// The columns are named `a`, `b`, `c`, and typed by the first row.
fn result(rows: Value) -> ResultSet {
    let head: Vec<Row> = serde_json::from_value(rows).unwrap();
    let columns = head[0].iter().zip('a'..).map(|(cell, name)| Field {
        name: name.into(),
        kind: if cell.as_f64().is_some() { ColumnType::Number } else { ColumnType::Text },
    });
    let (columns, row_count) = (columns.collect(), head.len() as u64);
    ResultSet { id: ResultId(1), sql: String::new(), columns, row_count, head }
}

fn option(rows: Value, kind: ChartKind) -> Value {
    let result = result(rows);
    draw(&choose(&result, Some(kind)).unwrap(), &result).unwrap().option
}

#[test]
fn the_kind_follows_the_shape() {
    let spec = |kind, x, y: &[&str]| json!({"kind": kind, "x": x, "y": y});
    let split = |kind, x, series| json!({"kind": kind, "x": x, "y": ["c"], "series": series});
    for (rows, expected) in [
        (json!([[42]]), Value::Null),
        (json!([["Oral"], ["Taraz"]]), Value::Null),
        (json!([["Oral", 5], ["Oral", 3]]), Value::Null),
        (json!([["Oral", 5], ["Taraz", 3]]), spec("bar", "a", &["b"])),
        (json!([["Oral", 5, 7], ["Taraz", 3, 4]]), spec("bar", "a", &["b", "c"])),
        (json!([["Oral", 5_000, 7], ["Taraz", 3_000, 4]]), spec("bar", "a", &["b"])),
        (json!([["Oral", 62.5], ["Taraz", 37.5]]), spec("pie", "a", &["b"])),
        (
            json!([["2025-Q4", 1], ["2026-Q1", 2], ["2026-Q2", 3], ["2026-Q3", 4]]),
            spec("line", "a", &["b"]),
        ),
        (json!([[2023, 1], [2024, 2], [2025, 3], [2026, 4]]), spec("line", "a", &["b"])),
        (json!([[1.5, 2.5], [2.5, 1.5], [3.5, 9.5]]), spec("scatter", "a", &["b"])),
        (json!([[4, 20.5], [6, 15.5], [8, 11.5]]), spec("bar", "a", &["b"])),
        (json!([[4, "US", 9], [6, "US", 7], [8, "US", 2], [4, "EU", 5]]), split("bar", "a", "b")),
        (json!([["Oral", 2025, 1], ["Oral", 2026, 2], ["Taraz", 2026, 3]]), split("bar", "b", "a")),
    ] {
        assert_eq!(json!(choose(&result(rows.clone()), None)), expected, "{rows}");
    }
}

#[test]
fn losses_are_never_slices() {
    let spec = choose(&result(json!([["Oral", 5], ["Taraz", -3]])), Some(ChartKind::Pie));
    assert_eq!(spec.unwrap().kind, ChartKind::Bar);
}

#[test]
fn a_line_runs_forward_in_time_and_a_missing_value_is_no_zero() {
    let rows = json!([["2026-02", "x", 2], ["2026-01", "x", 1], ["2026-02", "y", 5]]);
    let option = option(rows, ChartKind::Line);
    assert_eq!(option["xAxis"]["data"], json!(["2026-01", "2026-02"]));
    assert_eq!(option["series"][0]["data"], json!([1.0, 2.0]));
    assert_eq!(option["series"][1]["data"], json!([null, 5.0]));
}

#[test]
fn a_chart_of_part_of_the_rows_says_so() {
    let result = result((0..41).map(|n| json!([format!("item {n}"), n])).collect());
    let drawing = draw(&choose(&result, None).unwrap(), &result).unwrap();
    assert_eq!(drawing.option["series"][0]["data"].as_array().unwrap().len(), 40);
    assert!(drawing.caption.unwrap().contains("first 40"));
}

#[test]
fn labels_stay_text() {
    let option = option(json!([["<b>", 1], ["#*#*#*#f()", 2]]), ChartKind::Bar);
    assert_eq!(option["yAxis"]["data"], json!(["<b>", "#*#*#*#f()"]));
    assert_eq!(option["tooltip"]["renderMode"], "richText");
}
