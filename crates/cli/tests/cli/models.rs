//! The binary with a model behind it.

use asktab_llm::Provider::{Ollama, OpenAi};
use serde_json::{Value, json};

use crate::support::server::{Reply, StandIn};
use crate::support::{KEY, SERVERS, assert_has, assert_lacks, query, shop, text};

#[test]
fn every_provider_answers_and_only_a_local_ollama_sees_cells() {
    for provider in SERVERS {
        let sql = "SELECT sum(Revenue) FROM sales WHERE City = $1";
        let tags = (provider == Ollama).then(Reply::tags);
        let replies = tags.into_iter().chain([Reply::spoken(provider, &query(sql))]);
        let (server, folder) = (StandIn::new(replies.collect::<Vec<_>>()), shop::folder());
        let words = format!("ask sales.csv {} --trace trace.jsonl -q", server.flags(provider));
        let report = folder.json(&words, &["how is Astana faring"]);
        assert_eq!(report["rows"], json!([[shop::revenue_in("Astana")]]), "{report}");
        assert_eq!((&report["source"], &report["model"]), (&json!("model"), &json!("tiny")));
        assert_has(report["sql"].as_str().unwrap(), "'Astana'");
        let sent = server.received().pop().unwrap().body.to_string();
        assert_eq!(sent.contains("Astana"), provider == Ollama, "{sent}");

        let trace = folder.read("trace.jsonl");
        let steps: Vec<Value> = trace.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
        let stages: Vec<&Value> = steps.iter().map(|step| &step["stage"]).collect();
        assert_eq!(stages, ["match", "resolve", "disclose", "write", "run", "check"]);
        let written = ["attempt", "prompt_tokens", "reply_tokens"].map(|it| steps[3][it].as_u64());
        assert_eq!(written, [Some(1), Some(11), Some(5)]);
        assert_lacks(&trace, KEY);
    }
}

#[test]
fn a_question_that_the_resolver_understands_sends_nothing() {
    let server = StandIn::new([Reply::new(500, "")]);
    let words = format!("ask sales.csv {} -q", server.flags(Ollama));
    assert_eq!(shop::folder().json(&words, &["total revenue"])["rows"], json!([[shop::total()]]));
    assert!(server.received().is_empty());
}

#[test]
fn models_lists_and_tests() {
    let server = StandIn::new([Reply::tags(), Reply::tags(), Reply::spoken(Ollama, "ok")]);
    let (folder, flags) = (shop::folder(), server.flags(Ollama));
    let listed = folder.json(&format!("models --provider ollama --endpoint {}", server.url()), &[]);
    assert_eq!(listed["models"], json!(["tiny:latest", "big:cloud"]));
    assert_eq!(folder.json(&format!("models {flags}"), &[])["disclose"], "samples");

    let echo = StandIn::new([Reply::new(401, json!({"error": {"message": KEY}}))]);
    let refused = folder.json(&format!("models {}", echo.flags(OpenAi)), &[]);
    assert_has(text(&refused), "did not accept the key");
}

#[test]
fn a_password_in_an_endpoint_is_refused_and_not_repeated() {
    let server = StandIn::new([Reply::new(500, "")]);
    let endpoint = server.url().replace("//", "//me:hunter2@");
    let report = shop::folder().json("models --provider openai --endpoint", &[&endpoint]);
    assert_has(text(&report), "no password");
    assert_lacks(text(&report), "hunter2");
    assert!(server.received().is_empty());
}

/// The resolver answers this question, so no connection is opened whether or not it is refused.
#[test]
fn a_key_does_not_go_over_plain_http_beyond_loopback() {
    let ask = |endpoint| {
        let words = format!("ask sales.csv --provider openai --model m --endpoint {endpoint} -q");
        shop::folder().json(&words, &["total revenue"])
    };
    for endpoint in ["http://models.invalid/v1", "http://localhost.invalid"] {
        assert_has(text(&ask(endpoint)), "The key in ASKTAB_API_KEY would go to http://");
    }
    for endpoint in ["https://models.invalid/v1", "http://localhost:1"] {
        assert_eq!(ask(endpoint)["rows"], json!([[shop::total()]]));
    }
}
