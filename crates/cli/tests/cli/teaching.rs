//! A person says what a word means, and later questions know it.

use serde_json::{Value, json};

use crate::support::{Folder, assert_has, text};

const STORES: &str =
    "Outlet,Wst,Sx,Revenue,Cost\nBath,4,F,100,60\nYork,7,M,200,150\nBath,1,M,50,10\n";

fn ask(encoder: &'static str, questions: &[&str]) -> Value {
    let folder = Folder::new().with("shop.csv", STORES).with_parser(encoder);
    folder.json("ask shop.csv", &Vec::from_iter(questions.iter().flat_map(|it| ["-q", it])))
}

#[test]
fn a_word_is_learned_as_a_column_some_rows_or_a_formula() {
    assert_eq!(ask("none", &["total spoilage by outlet"])["unknown_words"], json!(["spoilage"]));
    for (definition, question, rows) in [
        ("spoilage means Wst", "total spoilage by outlet", json!([["York", 7], ["Bath", 5]])),
        ("усушка это wst", "общая усушка", json!([[12]])),
        ("ladies means F", "total revenue of ladies", json!([[100]])),
        ("hefty means Revenue >= 100", "total cost of hefty", json!([[210]])),
        ("leftover means Revenue - Cost", "total leftover", json!([[130]])),
    ] {
        assert_has(text(&ask("none", &[definition])), definition.split(' ').next().unwrap());
        for encoder in ["none", ""] {
            assert_eq!(ask(encoder, &[definition, question])["rows"], rows, "{definition}");
        }
    }
}

#[test]
fn a_later_meaning_replaces_the_earlier_and_nonsense_teaches_nothing() {
    assert_eq!(
        ask("none", &["loss means Wst", "loss means Cost", "total loss"])["rows"],
        json!([[220]])
    );
    assert_eq!(ask("none", &["loss means a bad day"])["status"], "declined");
}

#[test]
fn a_period_after_the_data_offers_to_count_from_its_end() {
    let folder =
        Folder::new().with("t.csv", "Date,Revenue\n2024-05-10,1\n2024-06-03,20\n2024-06-30,300\n");
    let report = folder.json("ask t.csv --today 2026-12-15 -q", &["revenue last month"]);
    assert_has(&report.to_string(), "2024-06-30");
    assert_eq!(report["choices"][0]["query"], "sum(Revenue) where Date in 2024-06");
}
