//! Runs the queries in `cases/` on the files in `tables/`.
//!
//! A case is one line of SQL, then `> cell | cell` for each row, or `(no rows)`, or
//! `! Kind: part of the message`. Rows are in order only where the query ends with an `ORDER BY`,
//! and numbers are compared to twelve digits. Expected rows come from DuckDB, SQLite or arithmetic,
//! never from this engine.

use std::fs::{self, File};
use std::path::Path;

use asktab_engine::Engine;
use asktab_protocol::{Query, ResultSet, Value};

use crate::with_engine;

macro_rules! case_files {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            run_all(include_str!(concat!("cases/", stringify!($name), ".txt")));
        }
    )*};
}

case_files!(traps, numbers, nulls, dates, text, names, windows);

fn run_all(file: &str) {
    with_engine(&[], |engine| {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/engine/tables");
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_stem().unwrap().to_str().unwrap();
            engine.load(name, File::open(&path).unwrap()).unwrap();
        }
        let lines: Vec<&str> = file.lines().filter(|line| !line.starts_with('#')).collect();
        let cases = lines.split(|line| line.is_empty()).filter_map(<[_]>::split_first);
        let faults: Vec<String> = cases
            .filter_map(|(sql, expected)| Some(format!("{sql}\n{}", fault(engine, sql, expected)?)))
            .collect();
        assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    });
}

fn fault(engine: &mut Engine, sql: &str, expected: &[&str]) -> Option<String> {
    match (engine.run(&Query::new(sql)), expected[0].strip_prefix("! ")) {
        (Err(failure), Some(wanted)) => {
            let (kind, part) = wanted.split_once(':').unwrap_or((wanted, ""));
            let fits =
                format!("{:?}", failure.kind) == kind && failure.message.contains(part.trim());
            (!fits).then(|| format!("failed with {failure:?}"))
        }
        (Err(failure), None) => Some(format!("failed with {failure:?}")),
        (Ok(result), wanted)
            if wanted.is_some() || !has_rows(&result, expected, is_sorted(sql)) =>
        {
            Some(format!("gave {:?}", result.head))
        }
        (Ok(result), _) => {
            let again = engine.run(&Query::new(&result.sql));
            let again = again.map(|again| ResultSet { id: result.id, ..again });
            (again.as_ref() != Ok(&result)).then(|| format!("the SQL shown gave {again:?}"))
        }
    }
}

fn has_rows(result: &ResultSet, expected: &[&str], in_order: bool) -> bool {
    let mut left: Vec<&str> = expected.iter().filter_map(|line| line.strip_prefix("> ")).collect();
    let all_found = result.head.iter().all(|row| {
        let is_row = |line: &&str| {
            line.split(" | ").count() == row.len() && row.iter().zip(line.split(" | ")).all(is_cell)
        };
        let found = left.iter().position(is_row).filter(|at| *at == 0 || !in_order);
        found.map(|at| left.remove(at)).is_some()
    });
    all_found && left.is_empty()
}

fn is_cell((cell, written): (&Value, &str)) -> bool {
    match cell {
        Value::Null => written == "NULL",
        Value::Text(text) if text.is_empty() => written == "''",
        Value::Float(number) => {
            written.parse().is_ok_and(|wanted: f64| (number - wanted).abs() <= wanted.abs() * 1e-11)
        }
        other => other.to_string() == written,
    }
}

fn is_sorted(sql: &str) -> bool {
    sql.rsplit_once("ORDER BY")
        .is_some_and(|(before, _)| before.matches('(').count() == before.matches(')').count())
}
