//! SQLite databases as files.

use serde_json::json;

use crate::support::{Folder, assert_has};

fn database(sql: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("made");
    rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();
    std::fs::read(path).unwrap()
}

const SHOP: &str = r#"PRAGMA journal_mode = WAL;
    CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, land TEXT, photo BLOB);
    CREATE TABLE "the ""sales""" (id INTEGER PRIMARY KEY, buyer INTEGER REFERENCES People, harga REAL);
    CREATE TABLE unused (x);
    CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT * FROM n;
    INSERT INTO people VALUES (1, 'Peru', x'00ff'), (2, 'Fiji', NULL);
    INSERT INTO "the ""sales""" VALUES (1, 1, 1.125), (2, 1, 2.125), (3, 2, 7.375);"#;

#[test]
fn tables_are_joined_by_their_declared_keys() {
    let folder = Folder::new().with("shop.db", database(SHOP));
    let answer = folder.json("query shop.db -q", &["sum(harga) by land sort land"]);
    assert_eq!(answer["rows"], json!([["Fiji", 7.375], ["Peru", 3.25]]), "{answer}");
    assert_eq!(folder.json("inspect shop.db", &[])["tables"].as_array().unwrap().len(), 2);
}

#[test]
fn a_database_that_cannot_be_read_says_why() {
    let many = String::from_iter((0..101).map(|it| format!("CREATE TABLE t{it} (x);")));
    for (bytes, cause) in [
        (database(SHOP)[..5000].to_vec(), "It is damaged"),
        (b"SQLite format 3\0".to_vec(), "It is damaged"),
        (database("CREATE TABLE t (x)"), "None of its tables has a row"),
        (database(&format!("BEGIN; {many} COMMIT;")), "100 tables at most"),
    ] {
        let report = Folder::new().with("a.sqlite", bytes).json("inspect a.sqlite", &[]);
        assert_has(report["text"].as_str().unwrap(), cause);
    }
}
