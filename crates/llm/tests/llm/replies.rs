use asktab_llm::{Proposal, read_reply};
use asktab_protocol::ChartKind;

#[test]
fn a_query_is_found_in_each_form_that_models_use() {
    let replies = [
        r#"{"action": "query", "sql": "SELECT a FROM t", "chart": "auto", "message": ""}"#,
        "Here it is:\n```json\n{\"query\": \"SELECT a FROM t\"}\n```",
        r#"{"sql": "```sql\nSELECT a FROM t\n```"}"#,
        "A draft:\n```sql\nSELECT b FROM t\n```\nBetter:\n```SQL\nSELECT a FROM t\n```",
        "```\nSELECT a FROM t\n```",
        "SELECT b FROM t, perhaps</think>\nSELECT a FROM t",
    ];
    for reply in replies {
        let query = Proposal::Query { sql: "SELECT a FROM t".into(), chart: None };
        assert_eq!(read_reply(reply), Ok(query), "{reply}");
    }
}

#[test]
fn a_chart_a_refusal_and_a_question_back_are_read() {
    let pie = Proposal::Query { sql: "SELECT a".into(), chart: Some(ChartKind::Pie) };
    assert_eq!(read_reply(r#"{"sql": "SELECT a", "chart": "pie"}"#), Ok(pie));
    let declined = read_reply(r#"{"action": "Decline", "sql": "SELECT a", "message": "No."}"#);
    assert_eq!(declined, Ok(Proposal::Decline("No.".into())));
    let asked = read_reply(r#"{"action": "ask", "sql": "", "message": "Which?"}"#);
    assert_eq!(asked, Ok(Proposal::Ask("Which?".into())));
}

#[test]
fn half_a_reply_is_no_query() {
    for reply in ["<think>SELECT a FROM t", r#"{"sql": "SELECT a FROM t"#, "```sql\nSELECT a", "{}"]
    {
        assert!(read_reply(reply).is_err(), "{reply}");
    }
}
