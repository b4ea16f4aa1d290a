//! What must never happen on a server, and what is said when something goes wrong there.

use std::process::{Command, Stdio};

use asktab_analyst::{Database, Status};
use asktab_protocol::{Query, Value};
use futures::executor::block_on;

use super::on_both;
use super::servers::{Kind, PASSWORD, Server, free_port, signal_to, wait_until};
use crate::support::twins::{desk, with_stack};
use crate::support::{Folder, assert_has, assert_lacks, text};

on_both!(values_stay_values, nothing_writes, a_bad_address_is_explained, a_long_query_ends);

const NUMBERS: &str = "CREATE TABLE t (n int);\nINSERT INTO t VALUES (1), (2), (3), (4), (5), (6), (7), (8), (9), (10);\n";
/// The number tells it among a server's running queries.
const ENDLESS: &str = "SELECT max(a.n + b.n + c.n + d.n + e.n + f.n + g.n + h.n + i.n + j.n + k.n + 271828) FROM t a, t b, t c, t d, t e, t f, t g, t h, t i, t j, t k";

fn sql(url: &str, query: &str) -> serde_json::Value {
    let report = Folder::new().json("sql --database", &[url, "-q", query]);
    assert_lacks(&report.to_string(), &PASSWORD[..6]);
    report
}

pub fn values_stay_values(server: &Server) {
    let values = [
        "it's",
        "''",
        "\\",
        "\\\\",
        "a\\'b",
        "\\'; DROP TABLE t; --",
        "' OR '1' = '1",
        "\" `x` $0 @int $$ ? :name %_",
        "/* a */ # b -- c",
        "line\nbreak\ttab",
        "縗' 😀 Қ",
        "a",
        "A",
        "a ",
    ];
    let (table, column) = ("t`\"'\\ $1; --", "c`\"'\\ @int ?");
    let [table, column] = [table, column].map(asktab_sql::quote_name);
    let rows =
        values.iter().enumerate().map(|(nth, it)| format!("({nth}, '{}')", it.replace('\'', "''")));
    let rows = Vec::from_iter(rows).join(", ");
    let url = server.create("quotes", &format!("CREATE TABLE {table} (n int, {column} varchar(99));\nINSERT INTO {table} VALUES {rows};\n"));
    let files = desk(&["--database", &url]).files;
    for (nth, value) in values.into_iter().enumerate() {
        let sql = format!(
            "SELECT n, {column}, $1, length($1 || {column}) FROM {table} WHERE {column} = $1"
        );
        let found =
            block_on(files.run(Query { sql, parameters: vec![value.into()] })).unwrap().head;
        let length = Value::Int(2 * value.chars().count() as i64);
        assert_eq!(found, [[Value::Int(nth as i64), value.into(), value.into(), length]]);
    }
}

#[test]
#[ignore = "needs MariaDB and PostgreSQL: cargo xtask test --databases"]
fn values_stay_values_under_the_other_rule_for_backslashes() {
    for kind in [Kind::MariaDb, Kind::Postgres] {
        with_stack(|| values_stay_values(&Server::start(kind).with_other_escapes()));
    }
}

/// The user may write, and the guard cannot know that reading the view would.
fn nothing_writes(server: &Server) {
    let function = server.pick([
        "DELIMITER //\nCREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM t; RETURN 1; END//\nDELIMITER ;\n",
        "CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM t; SELECT 1' LANGUAGE sql;\n",
    ]);
    let url = server
        .create("shop", &format!("{NUMBERS}{function}CREATE VIEW trap AS SELECT wipe() AS n;\n"));
    assert_has(
        &text(&sql(&url, "SELECT n FROM trap")).to_lowercase().replace('-', " "),
        "read only",
    );
    for query in [
        "DELETE FROM t",
        "SELECT 1; DELETE FROM t",
        "WITH gone AS (DELETE FROM t RETURNING n) SELECT n FROM gone",
        "SELECT n INTO u FROM t",
        "SELECT n FROM t FOR UPDATE",
        "SELECT wipe()",
        "SELECT set_config('transaction_read_only', 'off', true)",
    ] {
        assert_eq!(sql(&url, query)["status"], "error", "{query}");
    }
    // MariaDB would run what is in such a comment.
    assert_lacks(
        &sql(&url, "SELECT count(*) /*! , wipe() */ FROM t")["server_sql"].to_string(),
        "wipe",
    );
    assert_eq!(server.run("shop", "SELECT count(*) FROM t;"), "10");
}

fn a_bad_address_is_explained(server: &Server) {
    let url = server.create("shop", NUMBERS);
    let said = |url: &str| text(&sql(url, "SELECT count(*) FROM t")).to_owned();
    assert_has(&said(&url.replace("pass@", "wrong@")), "refused the user name or the password");
    assert_has(
        &said(&url.replace(&server.port.to_string(), &free_port().to_string())),
        "cannot be reached: Connection refused",
    );
    assert_has(&said(&url.replace("/shop", "/other")), "other");
    assert_lacks(text(&Folder::new().json("inspect", &[&url])), "s3cret");

    let bare =
        format!("{}://reader@127.0.0.1:{}/shop", server.pick(["mysql", "postgres"]), server.port);
    let mut command = Command::new(env!("CARGO_BIN_EXE_asktab"));
    let output = command
        .args(["inspect", "--database", &bare])
        .env("ASKTAB_DATABASE_PASSWORD", PASSWORD)
        .output()
        .unwrap();
    assert_has(&String::from_utf8_lossy(&output.stdout), "t: 10 rows");
}

/// By the time limit, and by Ctrl-C.
pub fn a_query_ends_on_the_server(server: &Server, url: &str, endless: &str) {
    let limited = Folder::new().json("sql --time-limit 3 --database", &[url, "-q", endless]);
    assert_has(text(&limited), "time limit of 3 s");
    wait_until("the query has ended", || server.running("271828").is_empty());

    let mut command = Command::new(env!("CARGO_BIN_EXE_asktab"));
    let command = command.args(["sql", "--time-limit", "3600", "--database", url, "-q", endless]);
    let mut running = command.stderr(Stdio::null()).spawn().unwrap();
    wait_until("the query runs", || !server.running("271828").is_empty());
    signal_to(&running, "INT");
    assert!(!running.wait().unwrap().success());
    wait_until("the query has ended", || server.running("271828").is_empty());
}

fn a_long_query_ends(server: &Server) {
    let url = server.create("shop", NUMBERS);
    a_query_ends_on_the_server(server, &url, ENDLESS);

    let mut desk = desk(&["--database", &url]);
    let dropped = std::thread::scope(|scope| {
        scope.spawn(|| {
            wait_until("the query runs", || !server.running("271828").is_empty());
            let kill = server.pick(["KILL CONNECTION $;", "SELECT pg_terminate_backend($);"]);
            server.run("", &kill.replace('$', &server.running("271828")));
        });
        desk.run_sql(ENDLESS)
    });
    assert_has(&dropped.text, "dropped the connection");
    assert_eq!(desk.outcome(|it| it.run_sql("SELECT sum(n) FROM t")).rows, [[Value::Int(55)]]);
    // An idle connection that the server has closed is replaced with no word.
    server.run("", server.pick(["KILL USER reader;", "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE usename = 'reader';"]));
    assert_eq!(desk.run_sql("SELECT sum(n) FROM t").status, Status::Answered);
}
