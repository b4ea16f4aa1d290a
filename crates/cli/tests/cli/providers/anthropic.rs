use asktab_llm::ModelError;
use asktab_llm::Provider::Anthropic;
use futures::executor::block_on;
use serde_json::json;

use super::{Line, error_of};
use crate::support::assert_has;
use crate::support::server::Reply;

#[test]
fn a_request_has_its_headers_and_keeps_the_instructions_apart() {
    let line = Line::new(Anthropic, &[Reply::spoken(Anthropic, "ok")]);
    line.complete().unwrap();
    let chat = &line.chats()[0];
    assert_eq!(chat.path, "/v1/messages");
    assert_has(&chat.headers, "anthropic-version: 2023-06-01\n");
    assert_has(&chat.headers, "anthropic-dangerous-direct-browser-access: true\n");
    assert_eq!(chat.body["messages"][0]["role"], "user");
    assert_has(chat.body["system"].as_str().unwrap(), "SQL");
    assert_eq!(chat.body["output_config"]["format"]["schema"]["type"], "object");
}

#[test]
fn a_reply_that_ends_badly_says_why() {
    let stopped = |why| {
        Reply::stream(Anthropic, &[json!({"type": "message_delta", "delta": {"stop_reason": why}})])
    };
    assert_eq!(error_of(Anthropic, stopped("max_tokens")), ModelError::TooLong);
    assert_eq!(error_of(Anthropic, stopped("refusal")), ModelError::Blocked("refusal".into()));
    let long = json!({"type": "error", "error": {"type": "invalid_request_error", "message": "prompt is too long: 9 > 8"}});
    assert_eq!(error_of(Anthropic, Reply::new(400, long)), ModelError::ContextExceeded);
}

#[test]
fn an_overload_within_a_stream_is_waited_out() {
    let busy =
        json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}});
    let line =
        Line::new(Anthropic, &[Reply::stream(Anthropic, &[busy]), Reply::spoken(Anthropic, "ok")]);
    assert_eq!(line.complete().unwrap().text, "ok");
}

#[test]
fn the_list_is_read_to_its_last_page() {
    let page = |id, has_more| {
        Reply::new(200, json!({"data": [{"id": id}], "has_more": has_more, "last_id": id}))
    };
    let line = Line::new(Anthropic, &[page("a", true), page("b", false)]);
    assert_eq!(block_on(line.client.models()).unwrap(), ["a", "b"]);
    assert_has(&line.server.received()[1].path, "after_id=a");
}
