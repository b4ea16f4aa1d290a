//! Past its first rows, a Parquet file's numbers and dates are taken without their text.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, Date32Array, Decimal128Array, Float64Array, Int64Array, RecordBatch, StringArray,
    TimestampNanosecondArray,
};
use chrono::DateTime;
use parquet::arrow::ArrowWriter;
use serde_json::{Value, json};

use crate::support::read;

/// More than are held as a sample.
const ROWS: i64 = 23_000;
const LATE: i64 = 21_500;

#[derive(Clone, Default)]
struct Line {
    name: Option<String>,
    order_id: Option<i64>,
    count: Option<i64>,
    weight: Option<f64>,
    cents: Option<i64>,
    day: Option<i32>,
    nanos: Option<i64>,
}

fn lines() -> Vec<Line> {
    let line = |at: i64| Line {
        name: (at % 997 != 5).then(|| format!("shop {} ", at % 7)),
        order_id: Some(5_000_000 + at),
        count: (at % 11 != 3).then_some(at % 19 - 4),
        weight: (at % 13 != 3).then_some((at % 4_001) as f64 / 8.0),
        cents: Some(at * 7_919 % 1_000_003 - 500),
        day: (at % 17 != 3).then_some((at % 30_000 - 400) as i32),
        nanos: Some((at - 9_000) * 3_600_250_000_000),
    };
    (0..ROWS).map(line).collect()
}

fn as_parquet(lines: &[Line]) -> Vec<u8> {
    let all = || lines.iter();
    let cents = Decimal128Array::from_iter(all().map(|it| it.cents.map(i128::from)));
    let columns: [(&str, ArrayRef); 7] = [
        ("name", Arc::new(StringArray::from_iter(all().map(|it| it.name.clone())))),
        ("order_id", Arc::new(Int64Array::from_iter(all().map(|it| it.order_id)))),
        ("count", Arc::new(Int64Array::from_iter(all().map(|it| it.count)))),
        ("weight", Arc::new(Float64Array::from_iter(all().map(|it| it.weight)))),
        ("amount", Arc::new(cents.with_precision_and_scale(18, 2).unwrap())),
        ("day", Arc::new(Date32Array::from_iter(all().map(|it| it.day)))),
        ("seen", Arc::new(TimestampNanosecondArray::from_iter(all().map(|it| it.nanos)))),
    ];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

/// Which is read a row at a time, and from each cell's text.
fn as_json(lines: &[Line]) -> String {
    let moment = |nanos| DateTime::from_timestamp_nanos(nanos).naive_utc();
    let record = |line: &Line| {
        json!({
            "name": line.name,
            "order_id": line.order_id,
            "count": line.count,
            "weight": line.weight.map(|it| if it.is_finite() { json!(it) } else { json!("inf") }),
            "amount": line.cents.map(|it| format!("{:.2}", it as f64 / 100.0)),
            "day": line.day.map(|it| moment(i64::from(it) * 86_400_000_000_000).date().to_string()),
            "seen": line.nanos.map(|it| format!("{:?}", moment(it))),
        })
    };
    Value::from_iter(lines.iter().map(record)).to_string()
}

#[track_caller]
fn assert_alike(lines: &[Line]) -> crate::support::Table {
    let (parquet, json) = (read(as_parquet(lines)), read(as_json(lines)));
    assert_eq!(parquet.0.schema, json.0.schema);
    assert_eq!(parquet.0.notes, json.0.notes);
    assert_eq!(parquet.lines().into_iter().zip(json.lines()).find(|(a, b)| a != b), None);
    assert_eq!(parquet.column(0).len(), json.column(0).len());
    parquet
}

#[test]
fn stored_values_read_as_their_text_does() {
    let table = assert_alike(&lines());
    assert_eq!(table.column(0).len(), ROWS as usize);
    assert_eq!(
        table.lines()[22_001],
        "shop 6|5022000|13|249.375|2169.78|2029-02-20|1971-06-26 16:54:10"
    );
}

#[test]
fn late_totals_empty_rows_and_footnotes_are_left_out() {
    let mut lines = lines();
    let total = |lines: &[Line]| Line {
        name: Some("Total".into()),
        count: Some(lines.iter().filter_map(|it| it.count).sum()),
        cents: Some(lines.iter().filter_map(|it| it.cents).sum()),
        weight: Some(lines.iter().filter_map(|it| it.weight).sum()),
        ..Line::default()
    };
    let (subtotal, grand_total) = (total(&lines[..LATE as usize]), total(&lines));
    lines.splice(LATE as usize..LATE as usize, [subtotal, Line::default(), Line::default()]);
    lines.extend([grand_total, Line { name: Some("Source: tills".into()), ..Line::default() }]);
    assert_eq!(assert_alike(&lines).column(0).len(), ROWS as usize);
}

#[test]
fn a_late_value_that_no_float_holds_changes_its_column() {
    let mut lines = lines();
    let late = &mut lines[LATE as usize];
    (late.count, late.weight) = (Some(9_007_199_254_740_993), Some(f64::INFINITY));
    late.nanos = Some(1_000_000_123);
    let table = assert_alike(&lines);
    assert_eq!(table.column(2)[LATE as usize], "9007199254740993");
    table.assert_note("“inf” (line 21501)");
}
