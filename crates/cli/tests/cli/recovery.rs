//! What is done about a model's bad replies: repairs, a fresh start, votes and the self-check.

use asktab_analyst::Stage::{Repair, Restart, SelfCheck, Write};
use asktab_analyst::Status;
use serde_json::json;

use crate::support::desk::{Desk, model_stages, rows};
use crate::support::shop::{TOTAL_SQL, total};
use crate::support::{assert_has, query, saying};

const LARGEST_SQL: &str = "SELECT max(Revenue) FROM sales";

#[test]
fn a_failure_goes_back_twice_and_then_the_prompt_is_clean() {
    let mut desk = Desk::shop();
    let (misspelled, mistyped) = ("SELECT Revenu FROM sales", "SELECT sqrt(Date) FROM sales");
    let answer = desk.ask("total revenue", &[misspelled, mistyped, misspelled, TOTAL_SQL]);
    assert_eq!(rows(&answer), json!([[total()]]));
    assert_eq!(model_stages(&answer), [Write, Repair, Repair, Restart]);
    let prompts = desk.prompts();
    assert_has(&prompts[1][2], "no column named \"Revenu\"");
    assert_has(&prompts[2][4], "a type that it does not take");
    assert_eq!(prompts[3], prompts[0]);
}

#[test]
fn a_useless_reply_gets_a_clear_message_and_the_conversation_carries_on() {
    let mut desk = Desk::shop();
    let cases = [
        ("The total is 1,000,000.", "in prose"),
        (r#"{"action": "query", "sql": "SELECT sum(Revenue) FROM sales"#, "cut off"),
        ("```sql\nSELECT sum(Revenue) FROM sales", "no complete query"),
        ("", "was empty"),
        ("DROP TABLE sales", "Only a query that reads"),
        ("SELECT 1 FROM sales; DELETE FROM sales", "Only one query"),
        ("SELECT * FROM read_csv('cities.csv')", "read_csv"),
        ("SELECT 1000000 AS total", "reads no table"),
    ];
    for (reply, message) in cases {
        let answer = desk.ask("total revenue", &[reply; 4]);
        assert_eq!((answer.status, &answer.result), (Status::Error, &None), "{reply}");
        assert_has(&answer.text, message);
    }
    assert_eq!(rows(&desk.ask("total revenue", &[TOTAL_SQL])), json!([[total()]]));
}

#[test]
fn a_model_may_decline_and_its_placeholders_are_filled_in() {
    let answer = Desk::shop().ask("weather in Astana", &[&saying("decline", "No weather for $1.")]);
    assert_eq!(answer.status, Status::Declined);
    assert_has(&answer.text, "No weather for Astana.");
}

#[test]
fn candidates_are_chosen_by_their_results_and_not_their_text() {
    let mut desk = Desk::shop();
    desk.options.candidates = 3;
    let same = "SELECT sum(Revenue * 1.0) AS another FROM sales";
    let agreed = desk.ask("revenue", &[LARGEST_SQL, TOTAL_SQL, same]);
    assert_eq!((rows(&agreed), agreed.warnings), (json!([[total()]]), vec![]));
    let split = desk.ask("revenue", &[TOTAL_SQL, LARGEST_SQL, "prose"]);
    assert_eq!(split.warnings, ["Only 1 of the model's 3 tries gave this result."]);
    let declining = saying("decline", "No such column.");
    assert_eq!(desk.ask("profit", &[TOTAL_SQL, &declining, &declining]).status, Status::Declined);
}

#[test]
fn a_self_check_replaces_a_query_only_with_one_that_works() {
    let mut desk = Desk::shop();
    desk.options.self_check = Some(true);
    for replies in [[LARGEST_SQL, TOTAL_SQL], [TOTAL_SQL, "SELECT 5"], [TOTAL_SQL, "Looks fine."]] {
        let answer = desk.ask("total revenue", &replies);
        assert_eq!(
            (rows(&answer), model_stages(&answer)),
            (json!([[total()]]), vec![Write, SelfCheck])
        );
    }
}

#[test]
fn only_large_cloud_models_check_themselves_unasked() {
    let mut desk = Desk::shop();
    let reply = query(TOTAL_SQL);
    let small = ["qwen2.5-3b-instruct", "gemma-3n-e4b-it", "gemini-3.7-flash", "deepseek/r1:free"];
    let large = ["gemini-3.1-pro-preview", "llama-3.3-70b"];
    for (model, requests) in small.map(|it| (it, 1)).into_iter().chain(large.map(|it| (it, 2))) {
        desk.settings.model = model.into();
        assert_eq!(desk.ask("revenue", &vec![&*reply; requests]).attempts(), requests, "{model}");
    }
    desk.settings.endpoint = "http://127.0.0.1:1".parse().unwrap();
    assert_eq!(desk.ask("revenue", &[&reply]).attempts(), 1);
}
