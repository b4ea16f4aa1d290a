//! The resolver's harder readings, on tables small enough to check by eye.

use asktab_llm::Provider::Ollama;
use serde_json::{Value, json};

use crate::support::server::{Reply, StandIn};
use crate::support::{Folder, assert_has, saying, text};

const ORDERS: &str = "\
Time,Customer ID,Product,Revenue,Weight
2025-03-01 09:10,C1,Tea,10,0.1
2025-03-02 18:00,C1,Coffee,20,0.3
2025-03-03 23:30,C2,Tea,30,0.35
2026-03-01 07:59,C2,Tea,40,1.2
2026-03-02 12:00,C3,Coffee,80,1.25
";
const CUSTOMERS: &str = "Customer ID,Name,Age\nC1,Oak,30\nC2,Elm,40\nC3,Ash,50\nC4,Fir,70\n";

fn ask(question: &str, flags: &str) -> Value {
    let folder = Folder::new().with("orders.csv", ORDERS).with("customers.csv", CUSTOMERS);
    folder.json(&format!("ask orders.csv customers.csv {flags} -q"), &[question])
}

#[test]
fn things_are_picked_by_all_of_their_rows() {
    let names = |question| {
        let rows = ask(question, "")["rows"].as_array().unwrap().clone();
        rows.iter().map(|row| row[0].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(names("which customers bought both tea and coffee"), ["Oak"]);
    assert_eq!(names("which customers never bought tea"), ["Ash", "Fir"]);
    assert_eq!(names("customers with no orders in 2026"), ["Fir", "Oak"]);
    assert_eq!(names("customers who bought tea but not coffee"), ["Elm"]);
    // Elm bought tea twice, and counts once.
    assert_eq!(ask("average age of customers who bought tea", "")["rows"], json!([[35.0]]));
}

#[test]
fn two_values_or_periods_are_set_side_by_side() {
    assert_eq!(
        ask("difference in revenue between coffee and tea", "")["rows"],
        json!([[100, 80, 20]])
    );
    let change = ask("revenue change in March 2026 vs March 2025", "");
    assert_eq!(change["rows"], json!([[120, 60, 60, 100.0]]));
    assert_has(text(&change), "Incomplete: March 2026.");
}

#[test]
fn hours_hold_their_start_and_not_their_end() {
    for (question, revenue) in [
        ("revenue after 18:00", 50),
        ("revenue between 8 am and noon", 10),
        ("revenue from 11 pm to 8 am", 70),
        ("下午6点之后的销售额", 50),
    ] {
        assert_eq!(ask(question, "")["rows"], json!([[revenue]]), "{question}");
    }
}

#[test]
fn a_histogram_has_even_bands() {
    let answer = ask("histogram of weight with bin size 0.1", "");
    assert_eq!(answer["rows"], json!([[0.1, 1], [0.3, 2], [1.2, 2]]));
    assert_eq!(answer["chart"]["kind"], "histogram");
    assert_has(text(&answer), "0.3–0.4 and 1.2–1.3 tie for the highest number of rows (2)");
}

#[test]
fn a_declined_question_names_its_words_and_offers_ones_that_work() {
    let answer = ask("organic revenue by product", "");
    assert_eq!(answer["status"], "declined");
    assert_has(text(&answer), "“organic”");
    let near = answer["near_questions"].as_array().unwrap();
    assert_eq!(answer["unknown_words"], json!(["organic"]));
    assert!(!near.is_empty());
    for question in near {
        assert_eq!(ask(question.as_str().unwrap(), "")["status"], "answered", "{question}");
    }
}

#[test]
fn only_a_local_embedding_model_proposes_columns() {
    let ask_with = |embedder: Value| {
        let tags = Reply::new(200, json!({"models": [{"name": "tiny"}, embedder]}));
        // The phrase, then the eight columns, of which the fourth is Revenue.
        let vectors = [1, 0, 0, 0, 1, 0, 0, 0, 0].map(|near| [near, 1 - near]);
        let refusal = Reply::spoken(Ollama, &saying("decline", "No such column."));
        let server = StandIn::new([tags, Reply::new(200, json!({"embeddings": vectors})), refusal]);
        (ask("total moolah", &server.flags(Ollama)), server.received())
    };
    let (answer, requests) = ask_with(json!({"name": "nomic-embed-text"}));
    assert_eq!(
        (&*requests[1].path, &requests[1].body["input"][0]),
        ("/api/embed", &json!("moolah"))
    );
    assert_has(answer["choices"][0]["label"].as_str().unwrap(), "Total Revenue");
    assert_eq!(answer["rows"], json!([]));

    let (_, requests) =
        ask_with(json!({"name": "embed:cloud", "remote_host": "https://cloud.invalid"}));
    assert!(requests.iter().all(|request| request.path != "/api/embed"));
}

#[test]
fn occasions_units_and_money_are_told_apart() {
    let sales = "Product,Quantity,Revenue\nTea,5,50\nRice,1,7\nTea,4,40\n";
    let folder = Folder::new().with("log.csv", sales);
    let figure = |question| folder.json("ask log.csv -q", &[question])["rows"].clone();
    for question in [
        "how many times was Tea sold",
        "how often was Tea bought",
        "сколько раз отгрузили Tea",
        "Tea неше рет сатылды",
        "berapa kali Tea terjual",
        "Tea卖了多少次",
        "how frequently was Tea sold",
        "frequency of Tea sold",
        "Tea қаншалықты жиі сатылды",
        "seberapa sering Tea terjual",
        "frekuensi Tea terjual",
        "Tea卖出的次数",
    ] {
        assert_eq!(figure(question), json!([[2]]), "{question}");
    }
    assert_eq!(figure("frequency of product"), json!([["Tea", 2], ["Rice", 1]]));
    assert_eq!(figure("how many Tea were sold"), json!([[9]]));
    assert_eq!(figure("на сколько тенге купили Tea"), json!([[90]]));
}
