//! Loading, replacing and removing tables.

use std::io::Cursor;

use asktab_engine::Engine;
use asktab_protocol::{ColumnRef, FailureKind, Query, Request, Response, Value};

use crate::{rows, with_engine};

const TABLES: &[(&str, &str)] =
    &[("stores", "id,city\n1,Astana\n2,Almaty\n"), ("sales", "store_id,qty\n1,5\n1,6\n2,7\n")];

fn mentioned(engine: &mut Engine, text: &str) -> Vec<String> {
    match engine.handle(&Request::MatchValues { text: text.to_owned() }) {
        Ok(Response::Matches(found)) => found.into_iter().map(|found| found.value).collect(),
        other => panic!("matching gave {other:?}"),
    }
}

#[test]
fn replacing_a_table_replaces_its_rows_values_and_links() {
    with_engine(TABLES, |engine| {
        assert_eq!(engine.catalog().links.len(), 1);
        assert_eq!(mentioned(engine, "astana or taraz"), ["Astana"]);
        let catalog = engine.load("stores", Cursor::new("id,city\n8,Taraz\n9,Aktau\n")).unwrap();
        assert_eq!((catalog.tables.len(), catalog.links.len()), (2, 0));
        assert_eq!(mentioned(engine, "astana or taraz"), ["Taraz"]);
        assert_eq!(rows(engine, "SELECT sum(id) FROM stores"), [[Value::Int(17)]]);
    });
}

#[test]
fn removing_a_table_leaves_nothing_of_it() {
    with_engine(TABLES, |engine| {
        engine.handle(&Request::Remove { table: "stores".to_owned() }).unwrap();
        assert_eq!((engine.catalog().tables.len(), engine.catalog().links.len()), (1, 0));
        assert!(mentioned(engine, "astana").is_empty());
        let failure = engine.run(&Query::new("SELECT * FROM stores")).unwrap_err();
        assert_eq!(failure.kind, FailureKind::Refused);
        assert_eq!(rows(engine, "SELECT sum(qty) FROM sales"), [[Value::Int(18)]]);
    });
}

#[test]
fn a_failed_load_changes_nothing() {
    with_engine(TABLES, |engine| {
        let before = engine.catalog().clone();
        assert_eq!(engine.load("sales", Cursor::new("")).unwrap_err().kind, FailureKind::File);
        let without_file = engine.handle(&Request::Load {
            branches: Vec::new(),
            table: "sales".to_owned(),
            parts: Vec::new(),
            steps: Vec::new(),
        });
        assert_eq!(without_file.unwrap_err().kind, FailureKind::File);
        assert_eq!(engine.catalog(), &before);
        assert_eq!(rows(engine, "SELECT sum(qty) FROM sales"), [[Value::Int(18)]]);
    });
}

#[test]
fn values_are_completed_and_corrected() {
    with_engine(TABLES, |engine| {
        let column = ColumnRef::new("stores", "city");
        let astana = Ok(Response::Values(vec![(column.clone(), "Astana".to_owned())]));
        assert_eq!(engine.handle(&Request::CompleteValue { prefix: "ast".to_owned() }), astana);
        let text = "Astanna".to_owned();
        assert_eq!(engine.handle(&Request::NearestValues { column, text }), astana);
    });
}
