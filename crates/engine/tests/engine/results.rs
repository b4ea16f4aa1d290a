//! Long results: their head, windows into them, and their expiry.

use asktab_engine::Engine;
use asktab_protocol::{
    ColumnType, FailureKind, Query, Request, Response, ResultId, ResultSet, Row, Value,
};

use crate::{counting, with_engine};

fn window(
    engine: &mut Engine,
    result: ResultId,
    offset: u64,
    count: u64,
) -> Result<Vec<Row>, FailureKind> {
    match engine.handle(&Request::Window { result, offset, count }) {
        Ok(Response::Rows(rows)) => Ok(rows),
        Ok(other) => panic!("a window gave {other:?}"),
        Err(failure) => Err(failure.kind),
    }
}

fn numbers(range: std::ops::Range<i64>) -> Vec<Row> {
    range.map(|n| vec![Value::Int(n)]).collect()
}

fn all(engine: &mut Engine) -> ResultSet {
    engine.run(&Query::new("SELECT n FROM t ORDER BY n")).unwrap()
}

#[test]
fn windows_cross_batches_and_stop_at_the_end() {
    with_engine(&[("t", &counting(20_000))], |engine| {
        let result = all(engine);
        assert_eq!(result.row_count, 20_000);
        assert_eq!(result.head, numbers(0..ResultSet::HEAD_ROWS as i64));
        assert_eq!(window(engine, result.id, 8_000, 9_000), Ok(numbers(8_000..17_000)));
        assert_eq!(window(engine, result.id, 19_998, u64::MAX), Ok(numbers(19_998..20_000)));
        assert_eq!(window(engine, result.id, u64::MAX, 5), Ok(Vec::new()));
    });
}

#[test]
fn only_newer_long_results_push_one_out() {
    with_engine(&[("t", &counting(6_000))], |engine| {
        let [first, second] = [all(engine).id, all(engine).id];
        for _ in 0..20 {
            engine.run(&Query::new("SELECT count(*) FROM t")).unwrap();
        }
        assert_eq!(window(engine, first, 0, 1), Ok(numbers(0..1)));
        for _ in 0..15 {
            all(engine);
        }
        assert_eq!(window(engine, first, 0, 1), Err(FailureKind::Expired));
        assert_eq!(window(engine, second, 0, 1), Ok(numbers(0..1)));
    });
}

#[test]
fn a_result_outlives_its_table() {
    with_engine(&[("t", &counting(6_000))], |engine| {
        let result = all(engine);
        engine.handle(&Request::Remove { table: "t".to_owned() }).unwrap();
        assert_eq!(window(engine, result.id, 5_999, 1), Ok(numbers(5_999..6_000)));
    });
}

#[test]
fn wide_rows_make_a_shorter_head() {
    with_engine(&[("t", &counting(4_000))], |engine| {
        let sql = format!("SELECT {} FROM t", ["n"; 30].join(", "));
        let result = engine.run(&Query::new(sql)).unwrap();
        assert_eq!((result.head.len(), result.row_count), (2_000, 4_000));
        assert_eq!(window(engine, result.id, 3_999, 1), Ok(vec![vec![Value::Int(3_999); 30]]));
    });
}

#[test]
fn columns_have_plain_names_and_types_even_with_no_rows() {
    with_engine(&[("t", "City,Day\nAstana,2024-01-31\n")], |engine| {
        let sql = "SELECT city, t.city, year(day), MAX(day), now() AS at, 1 > 0 FROM t \
                   WHERE false GROUP BY 1, 3";
        let columns = engine.run(&Query::new(sql)).unwrap().columns;
        assert_eq!(
            columns.iter().map(|field| (&*field.name, field.kind)).collect::<Vec<_>>(),
            [
                ("City", ColumnType::Text),
                ("City 2", ColumnType::Text),
                ("year(day)", ColumnType::Number),
                ("max(Day)", ColumnType::Date),
                ("at", ColumnType::Datetime),
                ("1 > 0", ColumnType::Boolean),
            ]
        );
    });
}
