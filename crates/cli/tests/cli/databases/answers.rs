//! A server gives what the engine gives. The engine's rows are checked against outside sources elsewhere.

use std::collections::BTreeSet;

use asktab_analyst::Database;
use asktab_protocol::Row;
use futures::executor::block_on;
use serde_json::Value;

use super::on_both;
use super::servers::{Kind, Server};
use crate::queries;
use crate::support::Folder;
use crate::support::desk::Desk;
use crate::support::twins::{CASE_TABLES, desk, engine_cases, in_checkout, paths_in, with_stack};

on_both!(queries_agree);

/// A server adds floats with its own rounding.
const SERVERS_OWN: &str = "sum(price) = 0.3";

/// A query may be refused by name, as long as few are. None may give other rows.
pub fn queries_agree(server: &Server) {
    let mut held = desk(&paths_in(CASE_TABLES));
    let mut remote = desk(&["--database", &server.copy("cases", &mut held)]);
    let (cases, mut refused, mut faults) = (engine_cases(), Vec::new(), Vec::new());
    for sql in cases.iter().filter(|sql| !sql.contains(SERVERS_OWN)) {
        let [own, other] = [&mut held, &mut remote].map(|desk| desk.outcome(|it| it.run_sql(sql)));
        let refusals = ["Asktab cannot have", "correlated subquery is not supported"];
        match refusals.iter().any(|it| other.answer.text.contains(it)) {
            true => refused.push(format!("{sql}\n  {}", other.answer.text)),
            // Trino writes all names in small letters.
            false if server.kind == Kind::Trino => faults.extend(own.difference_in_rows(&other)),
            false => faults.extend(own.difference(&other)),
        }
    }
    println!("{} of {} were refused:\n{}", refused.len(), cases.len(), refused.join("\n"));
    assert!(faults.is_empty(), "{} differ:\n{}", faults.len(), faults.join("\n\n"));
    assert!(20 * refused.len() < cases.len());
}

on_both!(written_queries_agree);

/// Not those that need what only a file has: a percent sign, months across, or the order of its rows.
fn written_queries_agree(server: &Server) {
    let (mut faults, mut compared) = (Vec::new(), 0);
    let needs_file = ["Discount", " first ", " last 2", "budget", "stock"];
    let suits = |text: &str| needs_file.iter().all(|it| !text.contains(it));
    for (nth, (files, cases)) in queries::cases().into_iter().enumerate().filter(|it| suits(it.1.0))
    {
        let mut held = queries::desk_with(files);
        let mut remote = desk(&["--database", &server.copy(&format!("written{nth}"), &mut held)]);
        (remote.today, remote.profile) = (held.today, held.profile.clone());
        for case in cases.iter().filter(|it| it.expected.is_ok() && suits(it.query)) {
            faults.extend(queries::fault(&mut remote, case));
            compared += 1;
        }
    }
    assert!(compared > 80);
    assert!(faults.is_empty(), "{} differ:\n{}", faults.len(), faults.join("\n\n"));
}

on_both!(reconciliations_agree);

fn reconciliations_agree(server: &Server) {
    let files = ["bank", "cashbook"]
        .map(|it| in_checkout(&format!("eval/closing/nine/en/{it}.csv")).display().to_string());
    let mut held = desk(&files);
    let mut remote = desk(&["--database", &server.copy("ledgers", &mut held)]);
    let question = "reconcile cashbook with bank by amount and date within 3 days";
    let [own, other] =
        [&mut held, &mut remote].map(|desk| desk.outcome(|it| it.ask(question, &[])));
    // A server's rows have no order of their own to be listed in.
    let sorted = |rows: &[Row]| BTreeSet::from_iter(rows.iter().map(|it| format!("{it:?}")));
    assert!(own.rows.len() > 10);
    assert_eq!(sorted(&own.rows), sorted(&other.rows), "{}", other.answer.text);
}

on_both!(last_values_agree);

fn last_values_agree(server: &Server) {
    let folder = Folder::new().with("shop.csv", crate::balances::SHOP);
    let mut held = desk(&[folder.path("shop.csv").display().to_string()]);
    let mut remote = desk(&["--database", &server.copy("shop", &mut held)]);
    for question in [
        "stock by month",
        "share of stock by product",
        "total sold and total stock by month",
        "total sold and total stock in January 2025",
    ] {
        let [own, other] =
            [&mut held, &mut remote].map(|desk| desk.outcome(|it| it.ask(question, &[])));
        assert!(!own.rows.is_empty(), "{question}");
        assert_eq!(own.difference_in_rows(&other), None, "{question}");
    }
}

#[test]
#[ignore = "needs MariaDB and PostgreSQL: cargo xtask test --databases"]
fn the_question_corpus_has_the_same_answers() {
    let servers = [Kind::MariaDb, Kind::Postgres].map(Server::start);
    let mut sets = paths_in("eval/questions");
    sets.retain(|it| !it.ends_with(".txt"));
    let outcomes = std::thread::scope(|scope| {
        let servers = &servers;
        let runs = sets
            .iter()
            .enumerate()
            .map(|(nth, set)| scope.spawn(move || with_stack(|| compare(servers, nth, set))));
        Vec::from_iter(runs).into_iter().flat_map(|it| it.join().unwrap()).collect::<Vec<_>>()
    });
    let faults = Vec::from_iter(outcomes.iter().flatten().cloned());
    assert!(outcomes.len() > 6_000);
    assert!(
        faults.is_empty(),
        "{} of {} differ:\n{}",
        faults.len(),
        outcomes.len(),
        faults.join("\n\n")
    );
}

/// For each question and server, how its answer differs. The resolver is slow here and reads only a
/// table's statistics and values, so those are compared, and only some questions are read again.
fn compare(servers: &[Server], nth: usize, folder: &str) -> Vec<Option<String>> {
    let text = std::fs::read_to_string(format!("{folder}/set.jsonl")).unwrap();
    let mut cases: Vec<Value> = text.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    cases.sort_by_key(|it| it["files"].to_string());
    let mut outcomes = Vec::new();
    for (group, cases) in cases.chunk_by(|a, b| a["files"] == b["files"]).enumerate() {
        let files = cases[0]["files"].as_array().unwrap().iter();
        let mut held =
            desk(&Vec::from_iter(files.map(|it| format!("{folder}/{}", it.as_str().unwrap()))));
        let copies = servers
            .iter()
            .map(|it| desk(&["--database", &it.copy(&format!("set{nth}x{group}"), &mut held)]));
        let mut copies = Vec::from_iter(copies);
        for copy in &mut copies {
            let names = Vec::from_iter(held.files.catalog().names().map(str::to_owned));
            block_on(copy.files.profile(&names)).unwrap();
            assert_eq!(known(copy), known(&held));
        }
        for (at, question) in cases.iter().map(|it| it["question"].as_str().unwrap()).enumerate() {
            let own = held.outcome(|it| it.ask(question, &[]));
            for (copy, server) in copies.iter_mut().zip(servers) {
                let other = match &own.answer.result {
                    _ if at % 15 == 0 => copy.outcome(|it| it.ask(question, &[])),
                    Some(result) => copy.outcome(|it| it.run_sql(&result.sql)),
                    None => continue,
                };
                outcomes.push(
                    own.difference(&other).map(|it| format!("{:?}: {question}\n{it}", server.kind)),
                );
            }
        }
    }
    outcomes
}

fn known(desk: &Desk) -> BTreeSet<String> {
    let catalog = desk.files.catalog();
    let columns = catalog.tables.iter().flat_map(|table| {
        table.columns.iter().map(|it| format!("{:?}", (&table.name, &it.name, it.kind, &it.stats)))
    });
    columns.chain(catalog.links.iter().map(|it| format!("{it:?}"))).collect()
}
