//! `asktab eval`: verdicts, switches, manifests and recordings.

use asktab_llm::Provider::OpenAi;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::server::{Reply, StandIn};
use crate::support::{Folder, KEY, assert_has, assert_lacks, query, shop, text};

fn with_set(cases: &[(&str, Value)]) -> Folder {
    let lines = cases.iter().zip(1..).map(|((question, right), number)| {
        let mut case = json!({
            "id": format!("q{number}"), "lang": "en", "category": "sums",
            "files": ["sales.csv"], "question": question,
        });
        case.as_object_mut().unwrap().extend(right.as_object().unwrap().clone());
        format!("{case}\n")
    });
    shop::folder().with("set.jsonl", lines.collect::<String>())
}

fn total_revenue() -> Folder {
    with_set(&[("total revenue", json!({"rows": [[shop::total()]]}))])
}

fn proposing(sql: &str) -> Reply {
    Reply::spoken(OpenAi, &query(sql))
}

fn counts(score: &Value) -> [u64; 3] {
    ["right", "wrong", "unanswered"].map(|verdict| score[verdict].as_u64().unwrap())
}

#[test]
fn each_kind_of_case_is_right_wrong_or_unanswered() {
    let bars = |field: &str| json!({"chart": {"kind": "bar", "fields": ["City", field]}});
    let folder = with_set(&[
        ("total revenue", json!({"rows": [[shop::total()]]})),
        ("общая выручка", json!({"sql": shop::TOTAL_SQL, "lang": "ru"})),
        ("will it rain", json!({"rows": null, "category": "refusals"})),
        ("revenue by city", bars("Revenue")),
        ("revenue by city", bars("Budget")),
        ("total revenue", json!({"rows": [[shop::total() + 1]]})),
        ("total revenue", json!({"rows": null, "category": "refusals"})),
        ("will it rain", json!({"rows": [[1]]})),
    ]);
    let report = folder.json("eval set.jsonl", &[]);
    let verdicts: Vec<_> =
        report["cases"].as_array().unwrap().iter().map(|it| &it["verdict"]).collect();
    assert_eq!(verdicts, [["right"; 4].as_slice(), &["wrong"; 3], &["unanswered"]].concat());
    assert_eq!(counts(&report), [4, 3, 1]);
    assert_eq!(counts(&report["by_language"]["ru"]), [1, 0, 0]);
    assert_eq!(counts(&report["by_category"]["refusals"]), [1, 1, 0]);
    assert_has(&folder.prose("eval set.jsonl", &[]), "4 right, 3 wrong and 1 unanswered, of 8.");
}

#[test]
fn the_future_tense_gets_no_figure_for_a_period_that_is_not_over() {
    let verdicts = |today: &str, file: &str| {
        let questions = [
            "Какая выручка будет в 2025 году?",
            "2025 жылы түсім қанша болады?",
            "Berapa pendapatan yang akan ada pada 2025?",
            "Какая выручка в 2025 году?",
        ];
        let folder = with_set(&questions.map(|it| (it, json!({"rows": [[30]]}))));
        let report = folder.with("sales.csv", file).json("eval set.jsonl --today", &[today]);
        assert_eq!(report["manifest"]["today"], today);
        Value::from_iter(report["cases"].as_array().unwrap().iter().map(|it| it["verdict"].clone()))
    };
    let file = "Date,Revenue\n2024-12-05,5\n2025-01-10,10\n2025-03-20,20\n";
    assert_eq!(
        verdicts("2025-04-01", file),
        json!(["unanswered", "unanswered", "unanswered", "right"])
    );
    // The year is over, or the table holds rows that are still to come.
    for today in ["2026-01-01", "2025-02-01"] {
        assert_eq!(verdicts(today, file), json!(["right", "right", "right", "right"]), "{today}");
    }
}

#[test]
fn reference_sql_can_run_in_place_of_the_question() {
    let folder = with_set(&[("?", json!({"sql": shop::TOTAL_SQL, "rows": [[shop::total()]]}))]);
    assert_eq!(counts(&folder.json("eval set.jsonl --reference-sql", &[])), [1, 0, 0]);
}

#[test]
fn a_bad_set_costs_no_request() {
    let server = StandIn::new([proposing(shop::TOTAL_SQL)]);
    let good = ("total revenue", json!({"rows": [[1]]}));
    for (bad, cause) in
        [(json!({}), "line 2"), (json!({"rows": [], "files": ["no.csv"]}), "no.csv")]
    {
        let words = format!("eval set.jsonl --no-resolver {}", server.flags(OpenAi));
        assert_has(text(&with_set(&[good.clone(), ("?", bad)]).json(&words, &[])), cause);
    }
    assert!(server.received().is_empty());
}

#[test]
fn each_switch_takes_away_its_requests() {
    let cases = [
        ("", shop::TOTAL_SQL, 0),
        ("--no-resolver", "SELECT nothing FROM sales", 4),
        ("--no-resolver --no-repair", "SELECT nothing FROM sales", 1),
        ("--no-resolver --candidates 3 --self-check", shop::TOTAL_SQL, 4),
        ("--no-resolver --candidates 3 --self-check --no-voting", shop::TOTAL_SQL, 2),
        ("--no-resolver --candidates 3 --self-check --no-self-check", shop::TOTAL_SQL, 3),
    ];
    for (flags, sql, requests) in cases {
        let server = StandIn::new([proposing(sql)]);
        let report =
            total_revenue().json(&format!("eval set.jsonl {flags} {}", server.flags(OpenAi)), &[]);
        assert_eq!(server.received().len(), requests, "{flags}");
        assert_eq!(report["cases"][0]["attempts"], requests, "{flags}");
    }
}

#[test]
fn a_refused_key_does_not_pass_for_a_weak_model() {
    let server = StandIn::new([Reply::new(401, json!({"error": {"message": KEY}}))]);
    let (folder, flags) = (total_revenue(), server.flags(OpenAi));
    let report = folder.json(&format!("eval set.jsonl --no-resolver --record tape {flags}"), &[]);
    assert_has(text(&report), "1 ended in an error, the last with: The provider did not accept");
    assert_has(&folder.read("tape"), "[your key]");
    assert_lacks(&folder.read("tape"), KEY);
}

#[test]
fn a_run_writes_its_manifest_and_replays_with_the_same_spread() {
    let busy = Reply::new(503, "").with_header("retry-after", "0");
    let wrong = proposing("SELECT max(Revenue) FROM sales");
    let cut_off = Reply::new(200, "");
    let server = StandIn::new([busy, wrong, cut_off, proposing(shop::TOTAL_SQL)]);
    let folder = total_revenue();
    let run = format!("eval set.jsonl --no-resolver --repeat 2 {}", server.flags(OpenAi));
    let live = folder.json(&format!("{run} --record tape --out out"), &[]);
    assert_has(text(&live), "A run had from 0 to 1 right, of 1.");

    let manifest: Value = serde_json::from_str(&folder.read("out/manifest.json")).unwrap();
    let hash = Sha256::digest(folder.read("set.jsonl"));
    let hash: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(manifest["set_sha256"], hash);
    assert_eq!(["model", "disclose"].map(|it| &manifest[it]), ["tiny", "schema"]);
    assert_eq!(manifest["options"]["resolver"], false);
    assert_eq!(manifest["commit"], json!(option_env!("ASKTAB_COMMIT")));
    assert_eq!(folder.read("out/cases.jsonl").lines().count(), 2);
    assert_lacks(
        &["tape", "out/manifest.json", "out/cases.jsonl"].map(|it| folder.read(it)).concat(),
        KEY,
    );

    let replayed = folder.json(&format!("{run} --replay tape"), &[]);
    assert_eq!(text(&replayed), text(&live));
    assert_eq!(replayed["cases"][1]["attempts"], 2);
    let changed = folder.json(&format!("{run} --replay tape --disclose samples"), &[]);
    assert_has(text(&changed), "The recording has no reply to 2 of the requests");
    assert_eq!(server.received().len(), 4);
}
