use asktab_chart::{Caption, Drawing, Frame, choose, draw};
use asktab_protocol::{ChartKind, ChartSpec, ColumnType, Field, ResultId, ResultSet, Row};
use serde_json::{Value, json};

/// The columns are named `a`, `b`, `c`, and typed by the first row.
fn result(rows: Value) -> ResultSet {
    let head: Vec<Row> = serde_json::from_value(rows).unwrap();
    let columns = head[0].iter().zip('a'..).map(|(cell, name)| Field {
        name: name.into(),
        kind: if cell.as_f64().is_some() { ColumnType::Number } else { ColumnType::Text },
    });
    let (columns, row_count) = (columns.collect(), head.len() as u64);
    ResultSet { id: ResultId(1), sql: String::new(), columns, row_count, head, elsewhere: None }
}

fn option(rows: Value, kind: ChartKind) -> Value {
    let result = result(rows);
    drawn(&choose(&result, Some(kind)).unwrap(), &result).option
}

fn drawn(spec: &ChartSpec, result: &ResultSet) -> Drawing {
    let frame = Frame {
        height: None,
        width: 800,
        blank: "(blank)",
        other: "(other)",
        write: &|value, _| value.to_string(),
    };
    draw(spec, result, &frame).unwrap()
}

fn spec(json: Value) -> ChartSpec {
    serde_json::from_value(json).unwrap()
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
        (
            json!([["Oral", 5_000, 7], ["Taraz", 3_000, 4]]),
            json!({"kind": "bar", "x": "a", "y": ["b"], "apart": ["c"]}),
        ),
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
    assert_eq!(option["xAxis"][0]["data"], json!(["2026-01", "2026-02"]));
    assert_eq!(option["series"][0]["data"], json!([1.0, 2.0]));
    assert_eq!(option["series"][1]["data"], json!([null, 5.0]));
}

#[test]
fn a_chart_of_part_of_the_rows_says_so() {
    let result = result((0..41).map(|n| json!([format!("item {n}"), n])).collect());
    let drawing = drawn(&choose(&result, None).unwrap(), &result);
    assert_eq!(drawing.option["series"][0]["data"].as_array().unwrap().len(), 40);
    assert_eq!(
        drawing.captions,
        [Caption::FirstValues { column: "a".into(), shown: 40, total: 41 }]
    );
}

#[test]
fn labels_stay_text() {
    let option = option(json!([["<b>", 1], ["#*#*#*#f()", 2]]), ChartKind::Bar);
    assert_eq!(option["yAxis"][0]["data"], json!(["<b>", "#*#*#*#f()"]));
    assert_eq!(option["tooltip"]["renderMode"], "richText");
}

#[test]
fn of_many_series_the_largest_are_drawn_and_small_slices_become_one() {
    let result = result((0..20).map(|n| json!(["x", format!("item {n}"), n])).collect());
    let bars = drawn(&spec(json!({"kind": "bar", "x": "a", "y": ["c"], "series": "b"})), &result);
    assert_eq!(bars.option["series"][0]["name"], "item 8");
    assert_eq!(
        bars.captions,
        [Caption::LargestValues { column: "b".into(), shown: 12, total: 20 }]
    );
    let pie = drawn(&spec(json!({"kind": "pie", "x": "b", "y": ["c"]})), &result);
    assert_eq!(pie.option["series"][0]["data"][11], json!({"name": "(other)", "value": 36.0}));
}

#[test]
fn panels_share_a_scale_unless_one_would_lie_flat() {
    let faceted = spec(json!({"kind": "line", "x": "a", "y": ["c"], "facet": "b"}));
    let alike = drawn(&faceted, &result(json!([["p", "x", 3], ["p", "y", 9]])));
    assert_eq!([&alike.option["yAxis"][0]["max"], &alike.option["yAxis"][1]["max"]], [10.0, 10.0]);
    let unlike = drawn(&faceted, &result(json!([["p", "x", 3], ["p", "y", 9_000]])));
    assert_eq!(
        (&unlike.option["yAxis"][0]["max"], &unlike.captions[..]),
        (&Value::Null, &[Caption::OwnScales][..])
    );
    assert_eq!(unlike.origins[1], ("c".to_owned(), vec![Some(1)]));
}

#[test]
fn a_blank_is_not_the_text_that_labels_it() {
    let result = result(json!([["(blank)", 1], [null, 2]]));
    let bars = drawn(&spec(json!({"kind": "bar", "x": "a", "y": ["b"]})), &result);
    assert_eq!(bars.option["series"][0]["data"], json!([1.0, 2.0]));
}
