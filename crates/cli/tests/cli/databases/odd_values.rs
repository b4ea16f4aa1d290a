//! Values at and past the ends of the numbers and of the calendar.

use asktab_analyst::Database;
use serde_json::json;

use super::on_both;
use super::servers::{Kind, Server};
use crate::support::twins::{desk, with_stack};
use crate::support::{Folder, assert_has, assert_lacks};

const NOTE: &str = "has values that are no number or no date";

/// Each table has the rows A 1, A 2, B 4 and one of B whose `column` is odd.
fn odd_tables(server: &Server, column: &str, cases: &[(&str, &str)]) -> Vec<String> {
    let url = |(nth, (kind, odd)): (usize, &(&str, &str))| {
        let [amount, day] = [("amount", "int"), ("day", "date")]
            .map(|(name, usual)| if name == column { kind } else { usual });
        server.create(
            &format!("{column}{nth}"),
            &format!(
                "CREATE TABLE t (city text, amount {amount}, day {day});
                 INSERT INTO t VALUES ('A', 1, '2026-01-05'), ('A', 2, '2026-02-05'), ('B', 8, '2026-03-05'), ('B', 4, '2026-04-05');
                 UPDATE t SET {column} = '{odd}' WHERE amount = 8;"
            ),
        )
    };
    cases.iter().enumerate().map(url).collect()
}

#[test]
#[ignore = "needs PostgreSQL: cargo xtask test --databases"]
fn nan_and_infinities_are_blanks_with_a_note() {
    let server = Server::start(Kind::Postgres);
    let numbers = [
        ("float8", "NaN"),
        ("float8", "Infinity"),
        ("float4", "-Infinity"),
        ("float4", "NaN"),
        ("numeric(10, 2)", "NaN"),
        ("numeric(10)", "NaN"),
        ("numeric", "Infinity"),
        ("numeric", "-Infinity"),
    ];
    let dates = [
        ("date", "infinity"),
        ("date", "-infinity"),
        ("date", "0044-03-15 BC"),
        ("date", "999999-01-01"),
        ("timestamp", "infinity"),
        ("timestamptz", "infinity"),
        ("timestamptz", "-infinity"),
    ];
    let of_numbers = [
        ("total amount", "7"),
        ("total amount by city", "B 4, A 3"),
        ("SELECT count(amount), max(amount), min(amount), median(amount) FROM t", "3 4 1 2"),
        ("SELECT count(*) FROM t WHERE amount > 1 OR amount < 1", "2"),
        ("SELECT count(*) FROM t WHERE amount > 1", "2"),
        ("SELECT count(*) FROM t WHERE amount IS NULL", "1"),
        ("SELECT count(*) FROM t a JOIN t b ON a.amount = b.amount", "3"),
        ("SELECT amount FROM t GROUP BY 1 ORDER BY 1 DESC", "4, 2, 1, null"),
    ];
    let of_dates = [
        ("total amount", "15"),
        ("SELECT sum(amount) FROM t WHERE day >= '2026-02-01'", "6"),
        ("SELECT sum(amount) FROM t WHERE day < TIMESTAMP '2026-03-01 10:00:00'", "3"),
        ("SELECT year(day), sum(amount) FROM t GROUP BY 1 ORDER BY 1", "2026 7, null 8"),
        ("SELECT date(min(day)), date(max(day)) FROM t", "2026-01-05 2026-04-05"),
    ];
    for (column, kinds, cases) in
        [("amount", &numbers[..], &of_numbers[..]), ("day", &dates, &of_dates)]
    {
        for (url, kind) in odd_tables(&server, column, kinds).iter().zip(kinds) {
            let own_sql = format!("SELECT count({column}) FROM t");
            let report = Folder::new().json("sql --database", &[url, "-q", &own_sql]);
            assert_eq!(report["rows"], json!([[3]]), "{kind:?}");
            assert_has(&report["file_notes"].to_string(), &format!("“{column}” {NOTE}"));

            with_stack(|| {
                let mut desk = desk(&["--database", url]);
                for (question, wanted) in cases {
                    let outcome = desk.outcome(|it| it.ask(question, &[]));
                    let rows =
                        json!(outcome.rows).to_string().replace(".0", "").replace("],[", "; ");
                    let rows =
                        rows.replace(['[', ']', '"'], "").replace(',', " ").replace(';', ",");
                    assert_eq!(rows, *wanted, "{kind:?} {question}: {}", outcome.answer.text);
                    if question.contains(column) {
                        assert_has(&outcome.answer.warnings.concat(), &format!("“{column}”: 1"));
                    }
                }
                let table = desk.files.catalog().tables.remove(0);
                let stats = &table.column(column).unwrap().stats;
                assert_eq!((stats.blanks, stats.unreadable), (1, 1), "{kind:?}");
                assert_eq!(table.notes.concat().matches(NOTE).count(), 1, "{kind:?}");
            });
        }
    }
}

#[test]
#[ignore = "needs PostgreSQL: cargo xtask test --databases"]
fn a_long_table_keeps_its_indexes_and_has_its_last_nan_counted() {
    let server = Server::start(Kind::Postgres);
    let url = server.create(
        "shop",
        "CREATE TABLE t AS SELECT n::numeric(10) AS id, DATE '2000-01-01' + n / 20 AS day, 1::float8 AS amount FROM generate_series(1, 110000) n;
         INSERT INTO t VALUES (0, NULL, 'NaN');
         CREATE INDEX ON t (id); CREATE INDEX ON t (day); ANALYZE t;",
    );
    for test in [
        "id = 7",
        "id IN (7, 8)",
        "day BETWEEN '2001-01-01' AND '2001-01-03'",
        "day < '2000-01-03'",
    ] {
        let sql = format!("SELECT sum(amount) FROM t WHERE {test}");
        let report = Folder::new().json("sql --database", &[&url, "-q", &sql]);
        let sent = report["server_sql"].as_str().unwrap();
        assert_has(&server.run("shop", &format!("EXPLAIN {sent};")), "Index Cond");
    }
    let report = Folder::new().json("ask --database", &[&url, "-q", "total amount"]);
    assert_eq!(report["rows"][0][0].as_f64(), Some(110_000.0));
    assert_has(&report["file_notes"].to_string(), &format!("“amount” {NOTE}"));
    assert_lacks(&report["file_notes"].to_string(), "“day”");
}

on_both!(the_calendars_ends_are_reached);

fn the_calendars_ends_are_reached(server: &Server) {
    let moment = server.pick(["datetime(6)", "timestamp"]);
    let url = server.create(
        "shop",
        &format!(
            "CREATE TABLE t (d date, m {moment});
             INSERT INTO t VALUES ('0001-01-01', '0001-01-01 00:00:00'), ('2000-02-29', '2000-02-29 12:00:00'), ('9999-12-31', '9999-12-31 23:59:59');"
        ),
    );
    let mut desk = desk(&["--database", &url]);
    let month_ends = ["0001-01-31", "2000-02-29", "9999-12-31"];
    let same = ["0001-01-01", "2000-02-29", "9999-12-31"];
    for (expression, wanted) in [
        ("last_day(d)", month_ends),
        ("last_day(m)", month_ends),
        ("date(d, 'start of month', '+1 month', '-1 day')", month_ends),
        ("date_trunc('month', d + INTERVAL '1 month') - INTERVAL '1 day'", month_ends),
        ("date_trunc('month', d) + INTERVAL '1 month -1 day'", month_ends),
        ("date_trunc('month', d) + INTERVAL '1 month' - 1", month_ends),
        (
            "date_trunc('quarter', m) + INTERVAL '3 months' - INTERVAL '1 day'",
            ["0001-03-31", "2000-03-31", "9999-12-31"],
        ),
        (
            "date_trunc('year', d) + INTERVAL '1 year' - INTERVAL '1 day'",
            ["0001-12-31", "2000-12-31", "9999-12-31"],
        ),
        ("date_trunc('week', d)", ["0001-01-01", "2000-02-28", "9999-12-27"]),
        ("d - INTERVAL '800 days' + INTERVAL '800 days'", same),
        ("d + 1 - 1", same),
        ("date(m + INTERVAL '1 hour' - INTERVAL '60 minutes')", same),
    ] {
        let outcome =
            desk.outcome(|it| it.run_sql(&format!("SELECT {expression} FROM t ORDER BY d")));
        assert_eq!(
            json!(outcome.rows.concat()),
            json!(wanted),
            "{expression}: {}",
            outcome.answer.text
        );
    }
    for (test, count) in [
        ("year(d) = 9999", 1),
        ("d < DATE '9999-12-31' + 1", 3),
        ("m < DATE '9999-12-31' + INTERVAL '1 day'", 3),
        ("d > DATE '0001-01-01' - 400", 3),
        ("DATE '9999-12-31' BETWEEN d - 400 AND d + 1", 1),
        ("(d + 2) - d = 2", 3),
        ("(m + INTERVAL '1 day') - m > INTERVAL '23 hours'", 3),
        ("d + 1 = DATE '2000-03-01'", 1),
        ("d + 1 > DATE '2000-02-29'", 2),
        ("datediff(d + 1, DATE '9999-12-01') = 31", 1),
    ] {
        let outcome =
            desk.outcome(|it| it.run_sql(&format!("SELECT count(*) FROM t WHERE {test}")));
        assert_eq!(json!(outcome.rows), json!([[count]]), "{test}: {}", outcome.answer.text);
    }
}
