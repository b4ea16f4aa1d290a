//! The largest query of each kind runs, and the next larger one is refused.

use asktab_protocol::{FailureKind, Query, Value};
use asktab_sql::limits::*;

use crate::{counting, rows, with_engine};

fn joined(count: usize, separator: &str, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect::<Vec<_>>().join(separator)
}

fn nested(count: usize, core: &str, around: &str) -> String {
    (0..count).fold(core.to_owned(), |inner, _| around.replace('@', &inner))
}

/// `query(largest)` must give the one number `expected` on the numbers 0 to 2.
fn assert_limit(largest: usize, expected: usize, query: impl Fn(usize) -> String + Sync) {
    with_engine(&[("t", &counting(3))], |engine| {
        assert_eq!(rows(engine, &query(largest)), [[Value::Int(expected as i64)]]);
        let failure = engine.run(&Query::new(query(largest + 1))).unwrap_err();
        assert_eq!(failure.kind, FailureKind::Refused);
        assert!(failure.message.contains("the limit is"), "{failure}");
    });
}

#[test]
fn chained_conditions() {
    assert_limit(MAX_DEPTH - 1, 3, |count| {
        format!("SELECT count(*) FROM t WHERE {}", joined(count, " OR ", |i| format!("n = {i}")))
    });
}

#[test]
fn chained_sums() {
    assert_limit(MAX_DEPTH - 2, 2 * (MAX_DEPTH - 2), |count| {
        let sum = joined(count, " + ", |_| "n".to_owned());
        format!("SELECT CAST(0.5 + {sum} AS BIGINT) FROM t WHERE n = 2")
    });
}

#[test]
fn nested_calls() {
    assert_limit(MAX_NESTING, 2, |count| {
        format!("SELECT {} FROM t WHERE n = 2", nested(count, "n", "abs(@)"))
    });
}

#[test]
fn nested_cases() {
    assert_limit(MAX_NESTING, 2, |count| {
        format!(
            "SELECT {} FROM t WHERE n = 2",
            nested(count, "n", "CASE WHEN n = 0 THEN 0 ELSE @ END")
        )
    });
}

#[test]
fn nested_tables() {
    assert_limit(MAX_QUERY_CHAIN - 1, MAX_QUERY_CHAIN - 1, |count| {
        nested(count, "SELECT min(n) AS n FROM t", "SELECT n + 1 AS n FROM (@)")
    });
}

#[test]
fn nested_subqueries() {
    assert_limit(MAX_SUBQUERY_DEPTH, 2, |count| {
        nested(count, "SELECT max(n) FROM t", "SELECT n FROM t WHERE n IN (@)")
    });
}

#[test]
fn nested_single_values() {
    assert_limit(MAX_SUBQUERY_DEPTH, 2, |count| {
        nested(count, "SELECT max(n) FROM t", "SELECT n FROM t WHERE n = (@)")
    });
}

#[test]
fn groupings() {
    assert_limit(MAX_GROUPINGS.ilog2() as usize, MAX_GROUPINGS, |count| {
        let keys = joined(count, ", ", |i| format!("n + {i}"));
        format!("SELECT count(*) FROM (SELECT sum(n) FROM t WHERE n = 1 GROUP BY CUBE ({keys}))")
    });
}

#[test]
fn unions() {
    assert_limit(MAX_SET_OPERATIONS, 2, |count| {
        joined(count + 1, " UNION ", |_| "SELECT max(n) FROM t".to_owned())
    });
}

#[test]
fn intersections() {
    assert_limit(MAX_SET_OPERATIONS, 2, |count| {
        joined(count + 1, " INTERSECT ", |_| "SELECT max(n) FROM t".to_owned())
    });
}

#[test]
fn joins() {
    assert_limit(MAX_JOINED_TABLES, 3, |count| {
        let joins = joined(count - 1, " ", |i| format!("JOIN t AS t{i} ON t{i}.n = t.n"));
        format!("SELECT count(*) FROM t {joins}")
    });
}

/// `WITH` tables, each made from the last by `step`.
fn steps(count: usize, step: &str) -> String {
    let step = |i| format!("s{} AS ({})", i + 1, step.replace('@', &format!("s{i}")));
    let steps = joined(count, ", ", step);
    format!("WITH s0 AS (SELECT n FROM t), {steps} SELECT count(*) FROM s{count}")
}

#[test]
fn tables_built_one_on_another() {
    assert_limit(MAX_QUERY_CHAIN - 2, 3, |count| steps(count, "SELECT n FROM @ GROUP BY n"));
}

#[test]
fn tables_that_each_join_the_last_to_itself() {
    assert_limit(MAX_TABLE_READS.ilog2() as usize, 3, |count| {
        steps(count, "SELECT a.n FROM @ AS a JOIN @ AS b ON a.n = b.n")
    });
}

#[test]
fn calls_that_double_the_plan() {
    assert_limit(MAX_DOUBLINGS, 2, |count| {
        format!("SELECT {} FROM t WHERE n = 2", nested(count, "n", "coalesce(abs(@), 0)"))
    });
}

#[test]
fn directly_nested_coalesce_counts_as_one() {
    with_engine(&[("t", &counting(3))], |engine| {
        let sql = format!("SELECT {} FROM t WHERE n = 2", nested(15, "n", "coalesce(@, 0)"));
        assert_eq!(rows(engine, &sql), [[Value::Int(2)]]);
    });
}

#[test]
fn a_long_list_of_values_is_not_deep() {
    with_engine(&[("t", &counting(3))], |engine| {
        let list = joined(10_000, ", ", |i| (i + 1).to_string());
        let sql = format!("SELECT count(*) FROM t WHERE n IN ({list})");
        assert_eq!(rows(engine, &sql), [[Value::Int(2)]]);
    });
}

#[test]
fn a_query_that_is_too_large_fails_and_the_engine_carries_on() {
    with_engine(&[("t", &counting(40_000))], |engine| {
        for sql in [
            "SELECT count(*) FROM t AS a, t AS b WHERE a.n + b.n = 7",
            "SELECT repeat('x', 5000) FROM t AS a, (SELECT n FROM t LIMIT 3) AS b",
            "SELECT max(length(s)) FROM (SELECT string_agg(repeat('x', 99 + n % 2), ',') OVER (ORDER BY n) AS s FROM t)",
            "SELECT string_agg(CAST(n AS VARCHAR), ',') OVER () FROM t",
            &format!(
                "SELECT {} FROM t",
                nested(9, "CAST(n AS VARCHAR)", "regexp_replace(@, '.', 'xxxxxxxxxx', 'g')")
            ),
        ] {
            assert_eq!(engine.run(&Query::new(sql)).unwrap_err().kind, FailureKind::TooLarge);
        }
        assert_eq!(rows(engine, "SELECT count(*) FROM t"), [[Value::Int(40_000)]]);
    });
}
