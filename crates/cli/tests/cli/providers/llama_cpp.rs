use asktab_llm::Provider::LlamaCpp;

use crate::support::server::{Reply, StandIn};
use crate::support::{Folder, assert_has, assert_lacks};

#[test]
fn the_grammar_has_the_tables_names_as_json_would_write_them_and_no_cell() {
    let reply =
        r#"{"action": "query", "sql": "SELECT max(qty) FROM t", "chart": "auto", "message": ""}"#;
    let server = StandIn::new([Reply::spoken(LlamaCpp, reply)]);
    let folder = Folder::new().with("t.csv", "\"Size \"\"XL\"\"\",qty\nZelda,1\nOtto,2\n");
    let command = format!("ask t.csv --no-resolver {} -q", server.flags(LlamaCpp));
    assert_eq!(folder.json(&command, &["the most"])["rows"][0][0], 2);
    let body = &server.received()[0].body;
    let grammar = body["grammar"].as_str().unwrap();
    assert_has(grammar, r#"table ::= "\\\"t\\\"" | "t""#);
    assert_has(grammar, r#"column ::= "\\\"Size \\\"\\\"XL\\\"\\\"\\\"" | "\\\"qty\\\"" | "qty""#);
    assert_lacks(&body.to_string(), "Zelda");
    assert!(body["response_format"].is_null());
}
