//! The query language, through the guard and the engine.

mod random;

use std::path::PathBuf;

use asktab_analyst::{Answer, Database, Profile, Status};
use asktab_protocol::{Language, Request, Row, Step};
use futures::executor::block_on;
use serde_json::json;

use crate::support::desk::{Desk, rows};
use crate::support::twins::{desk, in_checkout, with_stack};
use crate::support::{Folder, assert_has, assert_lacks, text};

const TODAY: &str = "2026-04-15";

pub struct Case {
    pub query: &'static str,
    /// Its rows, or words of its error.
    pub expected: Result<Vec<Row>, &'static str>,
    notes: Vec<&'static str>,
}

fn table(name: &str) -> PathBuf {
    in_checkout("crates/cli/tests/cli/queries/tables").join(name)
}

fn read(name: &str) -> String {
    std::fs::read_to_string(table(name)).unwrap()
}

/// The cases, under the files that they are asked of.
pub fn cases() -> Vec<(&'static str, Vec<Case>)> {
    let mut groups = Vec::<(_, Vec<_>)>::new();
    for block in include_str!("cases.txt").split("\n\n").filter(|it| !it.starts_with('#')) {
        match Vec::from_iter(block.lines()).as_slice() {
            [files] => groups.push((&files[2..], Vec::new())),
            [query, expected, notes @ ..] => groups.last_mut().unwrap().1.push(Case {
                query,
                expected: expected
                    .strip_prefix("! ")
                    .map_or_else(|| Ok(serde_json::from_str(expected).unwrap()), Err),
                notes: notes.iter().map(|it| &it[2..]).collect(),
            }),
            [] => {}
        }
    }
    groups
}

pub fn desk_with(files: &str) -> Desk {
    let (profiles, tables): (Vec<_>, Vec<_>) =
        files.split(' ').partition(|it| it.ends_with(".toml"));
    let mut desk = desk(&Vec::from_iter(tables.iter().map(|it| table(it).display().to_string())));
    desk.today = TODAY;
    profiles.iter().for_each(|it| desk.profile = Profile::from_toml(&read(it)).unwrap());
    desk
}

impl Desk {
    pub fn run_query(&mut self, query: &str) -> Answer {
        self.turn(async |analyst| analyst.run_query(query, Language::English).await)
    }
}

/// In the same order, with numbers equal to five decimals.
pub fn are_same(given: &[Row], expected: &[Row]) -> bool {
    let is_same = |(given, expected): (&Row, &Row)| {
        given.len() == expected.len()
            && given.iter().zip(expected).all(|(a, b)| match a.as_f64().zip(b.as_f64()) {
                Some((a, b)) => (a - b).abs() < 1e-5,
                None => a == b,
            })
    };
    given.len() == expected.len() && given.iter().zip(expected).all(is_same)
}

pub fn fault(desk: &mut Desk, case: &Case) -> Option<String> {
    let answer = desk.run_query(case.query);
    let said = [&answer.notes[..], &answer.warnings].concat().join(" ");
    let is_right = match (&case.expected, &answer.result) {
        (Ok(expected), Some(result)) => {
            are_same(&result.head, expected)
                && answer.reading.as_deref() == Some(case.query)
                && case.notes.iter().all(|it| said.contains(it))
                && answer.warnings.iter().all(|it| case.notes.iter().any(|note| it.contains(note)))
        }
        (Err(words), None) => answer.status == Status::Error && answer.text.contains(words),
        _ => false,
    };
    let given = answer.result.map_or(answer.text, |it| format!("{}\n{}", json!(it.head), it.sql));
    (!is_right).then(|| format!("{}\n{}\n{given}\n{said}", case.query, json!(case.expected)))
}

#[test]
fn each_case_gives_its_rows_or_its_diagnostic() {
    let faults = with_stack(|| {
        let mut faults = Vec::new();
        for (files, cases) in cases() {
            let mut desk = desk_with(files);
            faults.extend(cases.iter().filter_map(|it| fault(&mut desk, it)));
        }
        faults
    });
    assert!(faults.is_empty(), "{} are wrong:\n\n{}", faults.len(), faults.join("\n\n"));
}

#[test]
fn every_example_in_the_manual_is_a_case_and_every_function_is_in_the_manual() {
    let manual = std::fs::read_to_string(in_checkout("docs/query-language.md")).unwrap();
    let blocks = manual.split("```query\n").skip(1).filter_map(|it| it.split("```").next());
    let examples = Vec::from_iter(
        blocks.flat_map(str::lines).filter(|it| !it.is_empty() && !it.starts_with('#')),
    );
    let cases =
        Vec::from_iter(cases().into_iter().flat_map(|it| it.1).filter(|it| it.expected.is_ok()));
    assert!(examples.len() > 20);
    for example in examples {
        assert!(cases.iter().any(|it| it.query == example), "{example}");
    }
    for function in asktab_query::Function::all() {
        assert_has(&manual, &format!("`{}", function.name()));
    }
}

#[test]
fn the_command_prints_the_rows_with_the_query_in_its_one_form() {
    let folder = Folder::new().with("sales.csv", read("sales.csv"));
    let written =
        "SUM( \"Revenue\" )  by Store where ((Order Date = last month)) top 1 by sum(Revenue)";
    let report = folder.json("query sales.csv --today 2026-03-31 -q", &[written]);
    assert_eq!(report["query"], "sum(Revenue) by Store where Order Date in last month top 1");
    assert_eq!((&report["rows"], &report["source"]), (&json!([["Leeds", 128]]), &json!("query")));
    let again = folder.json("sql sales.csv -q", &[report["sql"].as_str().unwrap()]);
    assert_eq!(again["rows"], report["rows"]);
    assert_has(text(&folder.json("query sales.csv -q", &["sum(Takings)"])), "no such column");
}

#[test]
fn a_question_is_asked_on_the_day_that_is_given() {
    let folder = Folder::new().with("sales.csv", read("sales.csv"));
    let on = |day| folder.json(&format!("ask sales.csv --today {day} -q"), &["revenue last month"]);
    assert_eq!(on("2026-03-31")["rows"], json!([[81 + 117 + 128]]));
    assert_eq!(on("2026-02-01")["rows"], json!([[171 + 54 + 23]]));
}

#[test]
fn a_question_follows_what_the_profile_says_of_the_rows() {
    let folder =
        Folder::new().with("lines.csv", read("lines.csv")).with("lines.toml", read("lines.toml"));
    let report =
        folder.json("ask lines.csv --profile lines.toml -q", &["total amount in May 2026"]);
    assert_eq!(report["rows"], json!([[15 + 40, 15 + 40]]));
    assert_lacks(text(&report), "not applied");
    for (question, first) in [
        ("total amount", 30 + 20 + 15 + 40),
        ("total shipping", 5 + 5),
        ("total amount for large orders", 30 + 40),
        ("total tax", (30 + 20 + 15 + 40) / 5),
    ] {
        let report = folder.json("ask lines.csv --profile lines.toml -q", &[question]);
        assert_eq!(report["rows"][0][0].as_f64(), Some(first.into()), "{question}: {report}");
    }
    let report = folder.json("query lines.csv --profile lines.toml -q", &["basket value"]);
    assert_eq!(report["units"][0], "£");
}

#[test]
fn a_total_keeps_to_its_table_whatever_the_files_are_called() {
    let folder =
        Folder::new().with("stores.csv", read("sales.csv")).with("sales.csv", read("sales.csv"));
    let top =
        |files| folder.json(&format!("query {files} -q"), &["by Store top 1 by sum(Revenue)"]);
    assert_eq!(top("stores.csv")["rows"], json!([["York"]]));
    assert_has(text(&top("stores.csv sales.csv")), "any of these tables: stores, sales");
    assert_eq!(folder.json("query stores.csv -q", &["count(Store)"])["rows"], json!([[5]]));
}

#[test]
fn a_formula_adds_up_as_its_parts_do_however_it_was_typed() {
    with_stack(|| {
        let mut desk = desk_with("sales.csv stock.csv");
        for (table, name, formula) in [
            ("sales", "Margin", "revenue - Cost"),
            ("sales", "Markup", "100 * Margin / [Cost]"),
            ("stock", "Worth", "Stock * Price"),
        ] {
            let step = Step::Formula { name: name.into(), formula: formula.into() };
            block_on(desk.files.request(Request::Prepare { table: table.into(), step })).unwrap();
        }
        let of_ely =
            desk.run_query("value(Margin), value(Markup) where Store = 'Ely' or Order ID = 'A101'");
        assert!(are_same(
            &of_ely.result.unwrap().head,
            &serde_json::from_value::<Vec<Row>>(json!([[37, 3700.0 / 82.0]])).unwrap()
        ));
        assert_eq!(rows(&desk.run_query("value(Worth)")), json!([[24 * 2 + 16 * 3]]));
        assert_eq!(rows(&desk.ask("margin by store in January 2025", &[]))[0], json!(["York", 86]));
    });
}

#[test]
fn amounts_in_several_currencies_are_not_compared_in_words() {
    let answer =
        with_stack(|| desk_with("bank.csv").run_query("sum(Amount) where Status = 'Done'").text);
    assert_has(&answer, "in EUR, amount came to ");
    assert_lacks(&answer, "highest");
}

#[test]
fn reference_sql_converts_to_a_query_with_the_same_rows() {
    let files = |names: &[&str]| json!(Vec::from_iter(names.iter().map(|it| table(it))));
    let (shop, air) =
        (files(&["sales.csv", "stores.csv", "tags.csv"]), files(&["flights.csv", "airports.csv"]));
    let cases = [
        (
            &shop,
            "SELECT sum(Revenue) FROM sales WHERE strftime('%Y-%m', [Order Date]) = '2026-02'",
            "sum(Revenue) from sales where Order Date in 2026-02",
            json!([[81 + 117 + 128]]),
        ),
        (
            &shop,
            "SELECT Region FROM sales JOIN stores USING (Store) GROUP BY 1 ORDER BY count(*) DESC LIMIT 1",
            "from sales by Region top 1 by count()",
            json!([["North"]]),
        ),
        // SQL counts York's staff once for each of its two orders, which takes the literal form.
        (
            &shop,
            "SELECT sum(Staff) FROM sales s JOIN stores t ON s.Store = t.Store WHERE `Order ID` < 'A103'",
            "Staff as c1 from sales where Order ID < 'A103' and stores.Store is not blank | sum(c1)",
            json!([[14]]),
        ),
        (
            &air,
            "SELECT Flight FROM flights JOIN airports a ON Origin = a.Code JOIN airports b ON Destination = b.Code WHERE a.City = \"Almaty\" AND b.City LIKE 'shy%'",
            "Flight from flights where Origin.City = 'Almaty' and starts(Destination.City, 'shy')",
            json!([["K3"]]),
        ),
        (
            &air,
            "SELECT Code FROM airports EXCEPT SELECT Origin FROM flights WHERE Seats > 100",
            "Code from airports except {Origin from flights where Seats > 100}",
            json!([["CIT"]]),
        ),
    ];
    let line = |(files, sql, _, rows): &(_, _, _, _)| {
        json!({"id": sql, "files": files, "question": "", "sql": sql, "rows": rows}).to_string()
            + "\n"
    };
    let folder = Folder::new().with("set.jsonl", String::from_iter(cases.iter().map(line)));
    let report = folder.json("eval --reference-query set.jsonl", &[]);
    for (nth, (_, _, query, _)) in cases.iter().enumerate() {
        let scored = &report["cases"][nth];
        assert_eq!(
            (&scored["query"], &scored["verdict"]),
            (&json!(query), &json!("right")),
            "{scored}"
        );
    }
}

#[test]
fn a_diagnostic_is_in_the_persons_language() {
    let answer =
        desk_with("deals.csv").turn(async |it| it.run_query("sum(stag)", Language::Russian).await);
    assert_eq!(
        answer.text,
        "В «stag»: Такого столбца нет. Ближайший: «stage». Значение пишется в одинарных кавычках."
    );
}
