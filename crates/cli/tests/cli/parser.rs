//! The trained parser. Its accuracy is measured on question sets, and not here.

use serde_json::{Value, json};

use crate::support::{Folder, assert_has, assert_lacks};

const STAFF: &str = "\
emp_name,dept,sex,sal_usd,yrs
Ann Lee,Sales,F,52000,3
Bo Chan,Sales,M,48000,9
Cy Dorn,Legal,M,91000,4
Di Voss,Legal,F,87000,12
Eva Roy,Support,F,39000,1
Fay Oak,Support,F,41000,6
Gus Tam,Sales,M,60000,2
";

fn office() -> Folder {
    Folder::new().with("staff.csv", STAFF).with_parser("")
}

fn ask(folder: &Folder, questions: &[&str]) -> Value {
    folder.json("ask staff.csv", &Vec::from_iter(questions.iter().flat_map(|it| ["-q", it])))
}

/// The rows of the answer, or else of each reading that is offered.
fn offered(folder: &Folder, report: &Value) -> Vec<Value> {
    let run = |choice: &Value| {
        folder.json("sql staff.csv -q", &[choice["sql"].as_str().unwrap()])["rows"].take()
    };
    match report["status"].as_str().unwrap() {
        "answered" => vec![report["rows"].clone()],
        "clarify" => report["choices"].as_array().unwrap().iter().map(run).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn it_reads_what_the_grammar_declines() {
    let (with, without) = (office(), office().with_parser("none"));
    for (question, first) in [
        ("Which department has the second highest average salary?", json!("Sales")),
        ("What is the gap between the highest and the lowest salary?", json!(52000)),
        ("Какой отдел на втором месте по средней зарплате?", json!("Sales")),
    ] {
        assert_eq!(ask(&without, &[question])["status"], "declined", "{question}");
        let report = ask(&with, &[question]);
        assert!(offered(&with, &report).iter().any(|rows| rows[0][0] == first), "{report}");
    }
}

#[test]
fn an_answer_gives_a_query_that_runs_and_its_confidence() {
    let folder = office();
    let report = ask(&folder, &["average sal_usd by dept", "only Legal"]);
    assert!((0.8..=1.0).contains(&report["confidence"].as_f64().unwrap()), "{report}");
    assert_eq!(report["rows"][0].as_array().unwrap().last().unwrap().as_f64(), Some(89_000.0));
    let again = folder.json("query staff.csv -q", &[report["query"].as_str().unwrap()]);
    assert_eq!(again["rows"], report["rows"]);
}

#[test]
fn what_the_table_lacks_is_not_answered() {
    for question in
        ["average bonus by city", "total salary of employees who have children", "hello"]
    {
        assert_ne!(ask(&office(), &[question])["status"], "answered", "{question}");
    }
}

#[test]
fn missing_or_damaged_weights_are_named_and_the_grammar_still_answers() {
    let missing = office().with_parser("nowhere");
    let damaged = (office().with_parser("."))
        .with("encoder.safetensors", "x")
        .with("vocabulary.safetensors", "x");
    for (folder, cause) in [(missing, "nowhere"), (damaged, "encoder.safetensors is damaged")] {
        let report = ask(&folder, &["how many rows"]);
        assert_eq!(report["rows"], json!([[7]]));
        assert_has(&report["notes"].to_string(), "The trained parser is not available");
        assert_has(&report["notes"].to_string(), cause);
    }
    assert_lacks(&ask(&office(), &["how many rows"]).to_string(), "not available");
}

#[test]
fn a_column_is_found_among_two_thousand() {
    let headers = Vec::from_iter((0..2_000).map(|it| format!("gauge_{it}")));
    let row = |humidity: u32| format!("{}{humidity}\n", "1,".repeat(2_000));
    let wide = format!("{},humidity\n{}{}{}", headers.join(","), row(40), row(70), row(55));
    let folder = office().with("staff.csv", wide);
    let report = ask(&folder, &["what is the second highest humidity?"]);
    assert!(offered(&folder, &report).contains(&json!([[55]])), "{report}");
}

#[test]
fn a_denial_is_never_dropped() {
    let folder = office().with("leavers.csv", "emp_name,reason\nBo Chan,Moved\nGus Tam,Retired\n");
    let report = folder.json(
        "ask staff.csv leavers.csv -q",
        &["total salary by dept excluding those who have gone"],
    );
    assert!(
        report["status"] != "answered" || report["rows"].to_string().contains("52000"),
        "{report}"
    );
}
