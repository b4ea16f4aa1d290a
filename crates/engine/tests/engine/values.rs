//! Values that reach a query as parameters, and totals over many rows.

use asktab_protocol::{Query, Value};

use crate::{rows, with_engine};

#[test]
fn a_parameter_comes_back_as_it_went_in() {
    let texts = ["", "it's", "''", r"a\'b", r"\", "'; DROP TABLE t; --", "$1", "a\n  b", "Қ😀"];
    let others = [Value::Null, Value::Bool(true), Value::Int(i64::MIN), Value::Float(-1e-300)];
    with_engine(&[], |engine| {
        for value in texts.map(Value::from).into_iter().chain(others) {
            let query = Query { sql: "SELECT $1 AS x".to_owned(), parameters: vec![value.clone()] };
            let result = engine.run(&query).unwrap();
            assert_eq!(result.head, [[value]]);
            assert_eq!(rows(engine, &result.sql), result.head, "{}", result.sql);
        }
    });
}

#[test]
fn money_adds_up_to_the_cent() {
    let csv = format!("kind,amount\n{}", "a,0.1\nb,1234.57\n".repeat(20_000));
    with_engine(&[("t", &csv)], |engine| {
        assert_eq!(rows(engine, "SELECT sum(amount) FROM t"), [[Value::Float(24_693_400.0)]]);
        assert_eq!(
            rows(engine, "SELECT sum(amount) FROM t GROUP BY kind ORDER BY kind"),
            [[Value::Float(2_000.0)], [Value::Float(24_691_400.0)]]
        );
    });
}
