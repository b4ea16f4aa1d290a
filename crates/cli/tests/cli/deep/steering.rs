//! A scripted model proves the loop and what it is told, and nothing of any model's judgement.

use asktab_analyst::Status;
use asktab_llm::Level;
use serde_json::{Value, json};

use super::questions::shop;
use crate::support::desk::{Desk, rows};
use crate::support::{assert_has, assert_lacks};

const WHY: &str = "why did profit fall in 2026?";

fn desk() -> Desk {
    let mut desk = super::desk(&shop());
    (desk.has_model, desk.settings.context_tokens) = (true, Some(16_000));
    desk
}

fn call(tool: &str, arguments: Value) -> String {
    json!({"thought": "Next.", "tool": tool, "arguments": arguments}).to_string()
}

fn finish(text: &str) -> String {
    call("finish", json!({"text": text}))
}

#[test]
fn a_model_drills_into_a_segment_that_it_never_sees() {
    let mut desk = desk();
    let compare = call(
        "compare_periods",
        json!({"measure": "sum(Revenue) / sum(Quantity)", "period": "2026-Q1", "base": "2025-Q1", "where": "City = $1"}),
    );
    let others = [
        call("describe_column", json!({"column": "City"})),
        call("forecast", json!({"measure": "Revenue", "ahead": "2 months"})),
        call("find_anomalies", json!({"measure": "Revenue"})),
    ];
    let answer = desk.ask(
        WHY,
        &[
            &compare,
            &others[0],
            &others[1],
            &others[2],
            &finish("In $1 a unit went from {r4.1.2} to {r4.1.3} in 2026."),
        ],
    );
    assert!(
        answer.text.starts_with("Profit fell")
            && answer.text.ends_with("In Oral a unit went from 100 to 80 in 2026."),
        "{}",
        answer.text
    );
    assert!(
        answer.steps.iter().all(|it| it.answer.status == Status::Answered),
        "{:#?}",
        answer.steps
    );
    let sent = desk.last_prompt();
    assert_has(&sent, r#"Row 1 is "City" = $1."#);
    for cell in ["Oral", "Aktau", "42400", "42,400", "July", "2026-07", "fell"] {
        assert_lacks(&sent, cell);
    }
}

#[test]
fn a_higher_level_shows_the_results() {
    for level in [Level::Summaries, Level::Samples] {
        let mut desk = desk().at(level);
        desk.ask(WHY, &[&finish("See above.")]);
        assert_has(&desk.last_prompt(), "84800, 42400, -42400");
    }
    let mut desk = desk().at(Level::Summaries);
    desk.ask(
        WHY,
        &[
            &call("run_analysis", json!({"sql": "SELECT Revenue + 77 FROM sales LIMIT 2"})),
            &finish("See above."),
        ],
    );
    assert_lacks(&desk.last_prompt(), "1077");
}

#[test]
fn a_figure_that_no_result_supports_is_never_shown() {
    let mut desk = desk();
    desk.options.steps = 5;
    let made_up = [
        "It fell by 37%.",
        "It fell by {r1.9.9}.",
        "It halved.",
        "It lost $500.",
        "It fell {r1.1.4}7.",
    ]
    .map(finish);
    let replies = made_up.each_ref().map(|it| it.replace("Next.", "Down 37 points."));
    let answer = desk.ask(WHY, &replies.each_ref().map(String::as_str));
    let shown = format!(
        "{} {:?}",
        answer.text,
        Vec::from_iter(answer.steps.iter().map(|it| (&it.thought, &it.arguments, &it.answer.text)))
    );
    ["37", "halved", "$500", "4007"].into_iter().for_each(|figure| assert_lacks(&shown, figure));
    assert_has(&answer.text, "City = Oral");
    assert_has(&answer.warnings[0], "did not finish within 5 steps");
}

#[test]
fn a_model_that_loops_or_invents_tools_is_shown_a_right_call_and_ends_on_what_it_found() {
    let mut desk = desk();
    let query = call("run_analysis", json!({"sql": "SELECT max(Revenue) FROM sales"}));
    let wrong = [
        call("google", json!({})),
        call("forecast", json!({"measure": "Takings"})),
        call("run_analysis", json!({"sql": "DROP TABLE sales"})),
    ];
    let answer = desk.ask(
        "the zaniest takings",
        &[&wrong[0], &wrong[1], &wrong[2], &query, &query, "I think so."],
    );
    assert_eq!(rows(&answer), json!([[1000]]));
    assert_eq!(answer.steps.iter().filter(|it| it.answer.result.is_some()).count(), 1);
    let sent = desk.last_prompt();
    assert_has(&sent, "There is no such tool. A right call:");
    assert_has(&sent, r#""tool": "forecast", "arguments": {"table": "sales""#);
    assert_has(&sent, "Only a query that reads");
    assert_has(&sent, "made already");
}

#[test]
fn a_model_that_finds_nothing_ends_in_a_clear_stop() {
    let mut desk = desk();
    desk.options.steps = 2;
    let answer = desk.ask(
        "the zaniest takings",
        &[&finish("All is well."), &call("run_analysis", json!({"sql": "SELECT 42"}))],
    );
    assert_eq!((answer.status, &answer.result), (Status::Declined, &None));
    assert_has(&answer.warnings[0], "did not finish");
}
