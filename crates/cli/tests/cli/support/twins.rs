//! Compares tables that are held in memory with the same tables somewhere else.

use std::path::{Path, PathBuf};

use asktab_analyst::{Answer, Status};
use asktab_protocol::{Row, Value};
use clap::Parser;
use futures::executor::block_on;

use super::desk::Desk;
use crate::files::Files;
use crate::inputs::Inputs;

#[derive(Parser)]
struct Words {
    #[command(flatten)]
    inputs: Inputs,
}

/// With the resolver and no model, on what these words of a command line name.
pub fn desk(words: &[impl AsRef<str>]) -> Desk {
    let words = ["asktab"].into_iter().chain(words.iter().map(AsRef::as_ref));
    let mut desk = Desk::over(Files::load(&Words::parse_from(words).inputs).unwrap());
    (desk.has_model, desk.options.resolver) = (false, true);
    desk
}

/// Planning recurses.
pub fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(asktab_engine::STACK_BYTES);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn paths_in(folder: &str) -> Vec<String> {
    let entries = in_checkout(folder).read_dir().unwrap();
    let mut paths = Vec::from_iter(entries.map(|it| it.unwrap().path().display().to_string()));
    paths.sort();
    paths
}

pub const CASE_TABLES: &str = "crates/engine/tests/engine/tables";

/// The queries whose rows the engine's own tests take from DuckDB, SQLite or arithmetic.
pub fn engine_cases() -> Vec<String> {
    let mut queries = Vec::new();
    for path in paths_in("crates/engine/tests/engine/cases") {
        let text = std::fs::read_to_string(path).unwrap();
        let lines = Vec::from_iter(text.lines().filter(|it| !it.starts_with('#')));
        let cases =
            lines.split(|it| it.is_empty()).filter(|it| it.len() > 1 && !it[1].starts_with('!'));
        queries.extend(cases.map(|it| it[0].to_owned()));
    }
    // Which of a union's rows comes first is up to the cores.
    queries.retain(|it| {
        !(it.contains("UNION ALL") && it.contains("LIMIT") && !it.contains("ORDER BY"))
    });
    assert!(queries.len() > 300);
    queries
}

pub struct Outcome {
    pub answer: Answer,
    pub rows: Vec<Row>,
}

impl Desk {
    pub fn outcome(&mut self, work: impl FnOnce(&mut Self) -> Answer) -> Outcome {
        self.answers.clear();
        let answer = work(self);
        Outcome { rows: block_on(self.files.rows(&answer)).unwrap(), answer }
    }
}

impl Outcome {
    pub fn difference(&self, other: &Self) -> Option<String> {
        let [own, others] =
            [self, other].map(|it| it.answer.result.as_ref().map(|it| (&it.columns, &it.sql)));
        // Only a file has an order of rows to break ties by.
        let is_by_file = own.is_some_and(|it| it.1.contains("\"#row\""));
        self.difference_in_rows(other)
            .or_else(|| (own != others && !is_by_file).then(|| format!("{own:?}\n{others:?}")))
    }

    /// Order counts where the query asks for one. Numbers agree to ten digits.
    pub fn difference_in_rows(&self, other: &Self) -> Option<String> {
        let result = |it: &Self| it.answer.result.clone().map(|it| (it.columns, it.sql));
        let types = |it: &Self| result(it).map(|it| Vec::from_iter(it.0.iter().map(|it| it.kind)));
        let sql = result(self).map(|it| it.1).unwrap_or_default();
        let is_sorted = sql
            .rsplit_once("ORDER BY")
            .is_some_and(|(before, _)| before.matches('(').count() == before.matches(')').count());
        let mut left = Vec::from_iter(&other.rows);
        let has_rows = self.rows.iter().all(|own| {
            let found = left.iter().position(|it| own.iter().zip(*it).all(|(a, b)| agree(a, b)));
            found.filter(|at| *at == 0 || !is_sorted).map(|at| left.remove(at)).is_some()
        });
        let is_same = self.answer.status == other.answer.status
            && types(self) == types(other)
            && has_rows
            && left.is_empty();
        let shown = |it: &Self| match it.answer.status {
            Status::Answered => format!("{:?}", &it.rows[..it.rows.len().min(8)]),
            _ => it.answer.text.clone(),
        };
        let other_sql = result(other).map(|it| it.1).filter(|it| *it != sql).unwrap_or_default();
        (!is_same).then(|| {
            format!("{sql}\n  held: {}\n  else: {} {other_sql}", shown(self), shown(other))
        })
    }
}

fn agree(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Float(a), Value::Float(b)) => (a - b).abs() <= 1e-10 * a.abs().max(1.0),
        _ => a == b,
    }
}
