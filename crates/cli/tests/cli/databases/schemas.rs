//! What is read of a server's tables, and when.

use asktab_analyst::{Database, Status};
use asktab_protocol::{ColumnRef, Link, Profiled};
use serde_json::json;

use super::on_both;
use super::servers::{Kind, Server};
use crate::support::twins::desk;
use crate::support::{Folder, assert_has, text};

on_both!(
    keys_and_comments_are_read_and_few_tables_looked_into,
    odd_columns_spoil_nothing,
    a_large_table_is_known_whole
);

fn keys_and_comments_are_read_and_few_tables_looked_into(server: &Server) {
    let mut statements: String = (0..60)
        .map(|nth| format!("CREATE TABLE log_{nth} (id int PRIMARY KEY, entry text);\n"))
        .collect();
    statements += "CREATE TABLE clients (id int PRIMARY KEY, city varchar(20));
        CREATE TABLE invoices (id int PRIMARY KEY, payer int, amount decimal(9, 2), FOREIGN KEY (payer) REFERENCES clients (id));
        INSERT INTO clients VALUES (1, 'Almaty'), (2, 'Astana'), (3, 'Almaty');
        INSERT INTO invoices VALUES (1, 1, 0.10), (2, 3, 0.20), (3, 2, 5), (4, 2, 7);\n";
    statements += server.pick([
        "ALTER TABLE invoices MODIFY amount decimal(9, 2) COMMENT 'Without VAT';\n",
        "COMMENT ON COLUMN invoices.amount IS 'Without VAT';\n",
    ]);
    let url = server.create("shop", &statements);
    let mut desk = desk(&["--database", &url]);
    let listed = desk.files.catalog();
    assert_eq!(
        listed.links,
        [Link { from: ColumnRef::new("invoices", "payer"), to: ColumnRef::new("clients", "id") }]
    );
    assert_eq!(
        listed.column(&ColumnRef::new("invoices", "amount")).unwrap().description.as_deref(),
        Some("Without VAT")
    );
    assert!(
        listed.tables.len() == 62 && listed.tables.iter().all(|it| it.profiled == Profiled::NotYet)
    );

    assert_eq!(
        json!(desk.outcome(|it| it.ask("total amount in Almaty", &[])).rows),
        json!([[0.3]])
    );
    let known = desk.files.catalog().tables.into_iter().filter(|it| it.profiled.is_known());
    assert_eq!(Vec::from_iter(known.map(|it| it.name)), ["clients", "invoices"]);
    assert_has(&desk.ask("what is the weather", &[]).notes.concat(), "Of 62 tables");

    let folder = Folder::new().with("goals.csv", "city,goal\nAlmaty,3\nAstana,4\n");
    let report = folder.json("report --no-pdf --table invoices --out out --database", &[&url]);
    assert_eq!(report["status"], "answered", "{report}");
    let mixed =
        folder.json("sql goals.csv --database", &[&url, "-q", "SELECT * FROM clients, goals"]);
    assert_has(text(&mixed), "different places");
}

fn odd_columns_spoil_nothing(server: &Server) {
    let own = server.pick([
        "CREATE TABLE things (n int unsigned, spot point, weight float, day date, flag boolean, size enum('S', 'L'), code char(4) CHARACTER SET latin1);
         INSERT INTO things VALUES (1, NULL, 0.1, '2025-01-31', TRUE, 'S', 'é'), (2, NULL, 0.2, '0000-00-00', FALSE, 'L', 'b');",
        "CREATE TYPE size AS ENUM ('S', 'L'); CREATE DOMAIN tally AS int;
         CREATE TABLE things (n tally, spot point, weight real, day date, flag smallint, size size, code char(4) COLLATE \"POSIX\");
         INSERT INTO things VALUES (1, NULL, 0.1, '2025-01-31', 1, 'S', 'é'), (2, NULL, 0.2, NULL, 0, 'L', 'b');",
    ]);
    let url = server.create(
        "shop",
        &format!("{own} CREATE TABLE wages (wage int); CREATE TABLE staff (name text, pin int);"),
    );
    let take_all = server
        .pick(["REVOKE ALL ON shop.* FROM reader;", "REVOKE ALL ON wages, staff FROM reader;"]);
    server.run("shop", &format!("{take_all} GRANT SELECT ON things TO reader; GRANT INSERT ON wages TO reader; GRANT SELECT (name), INSERT ON staff TO reader;"));
    let run = |sql: &str| Folder::new().json("sql --database", &[&url, "-q", sql]);

    let all = run("SELECT *, n - 2 FROM things WHERE code <> 'Қ' ORDER BY size");
    assert_eq!(
        all["rows"],
        json!([[2, 0.2, null, 0, "L", "b", 0], [1, 0.1, "2025-01-31", 1, "S", "é", -1]]),
        "{all}"
    );
    assert_has(&all["file_notes"].to_string(), "“spot” is left out, since its type point");
    assert_eq!(
        run("SELECT count(*) FROM things WHERE code = 'Қ' AND day < '2026-01-01'")["rows"],
        json!([[0]])
    );
    assert_has(
        text(&run("SELECT sum(CAST(code AS INT)) FROM things")),
        "met a value that the query cannot use",
    );
    assert_has(text(&run("SELECT * FROM wages")), "lacks a privilege");
    assert_has(
        &run("SELECT * FROM staff")["file_notes"].to_string(),
        "“pin” is left out, since the user lacks the privilege",
    );

    let mut desk = desk(&["--database", &url]);
    assert_eq!(json!(desk.outcome(|it| it.ask("highest weight", &[])).rows), json!([[0.2]]));
    let closed = desk.ask("total wage", &[]);
    assert_eq!(closed.status, Status::Declined);
    assert_has(&closed.notes.concat(), "lacks a privilege");
}

/// The last rows hold a city, a day and a blank that the first 100,000 lack.
fn a_large_table_is_known_whole(server: &Server) {
    let numbers = if server.kind == Kind::MariaDb {
        "seq_1_to_120000"
    } else {
        "generate_series(1, 120000) AS seq"
    };
    let url = server.create("shop", &format!(
        "CREATE TABLE sales (city varchar(20), day date, amount int);
         INSERT INTO sales SELECT CASE WHEN seq % 2 = 0 THEN 'Almaty' ELSE 'Astana' END, DATE '2024-05-01', seq % 7 FROM {numbers};
         INSERT INTO sales VALUES ('Shymkent', '2025-02-03', 40), ('Shymkent', '2025-02-04', 2), (NULL, '2025-02-04', 9);"
    ));
    let mut desk = desk(&["--database", &url]);
    assert_eq!(
        json!(desk.outcome(|it| it.ask("total amount in Shymkent", &[])).rows),
        json!([[42]])
    );
    let table = desk.files.catalog().tables.remove(0);
    let [city, day, _] = [0, 1, 2].map(|at| &table.columns[at].stats);
    assert_eq!((table.row_count, table.profiled), (120_003, Profiled::FirstRows(100_001)));
    assert_eq!((city.distinct, city.blanks, day.max.as_str()), (Some(3), 1, Some("2025-02-04")));
}
