//! The engine through its public API.

mod batches;
mod cases;
mod exports;
mod limits;
mod links;
mod profiles;
mod results;
mod tables;
mod values;

use std::io::Cursor;

use asktab_engine::{Engine, STACK_BYTES};
use asktab_protocol::{Query, Row};

/// Runs `test` on an engine that holds `tables`, each a name and its CSV text.
fn with_engine(tables: &[(&str, &str)], test: impl FnOnce(&mut Engine) + Send) {
    let work = || {
        let mut engine = Engine::default();
        for (name, csv) in tables {
            engine.load(name, Cursor::new(csv)).unwrap();
        }
        test(&mut engine);
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).unwrap();
    });
}

fn rows(engine: &mut Engine, sql: &str) -> Vec<Row> {
    engine.run(&Query::new(sql)).unwrap_or_else(|failure| panic!("{sql}: {failure}")).head
}

/// A table of one column, `n`, that counts from 0.
fn counting(rows: u64) -> String {
    (0..rows).fold("n\n".to_owned(), |csv, n| csv + &format!("{n}\n"))
}
