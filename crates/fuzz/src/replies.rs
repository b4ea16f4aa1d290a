//! What a model says: a proposal, or a call of a tool.

use asktab_llm::{Call, Proposal, read_reply};

pub fn check(reply: &str) -> bool {
    let call = Call::read(reply);
    assert!(call.iter().flat_map(|it| it.arguments.values()).all(|value| !value.is_empty()));
    let proposal = read_reply(reply);
    if let Ok(Proposal::Ask(question)) = &proposal {
        assert!(!question.is_empty());
    }
    call.is_some() || proposal.is_ok()
}

pub fn seeds() -> Vec<String> {
    [
        r#"{"action": "query", "sql": "SELECT a FROM t", "chart": "pie", "message": ""}"#,
        r#"{"action": "ask", "sql": "", "message": "Какой год?"}"#,
        r#"{"action": "decline", "message": "No."}"#,
        r#"{"thought": "Look.", "tool": "finish", "arguments": {"text": "a", "n": 1, "x": null}}"#,
        "Here:\n```json\n{\"query\": \"```sql\\nSELECT 1\\n```\"}\n```",
        "<think>SELECT 2</think>\n```SQL\nWITH a AS (SELECT 1) SELECT * FROM a\n```",
    ]
    .map(String::from)
    .into()
}
