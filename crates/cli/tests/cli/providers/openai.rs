use asktab_llm::Provider::OpenAi;
use asktab_llm::{ModelError, Proposal, read_reply};
use futures::executor::block_on;
use serde_json::json;

use super::{Line, error_of};
use crate::support::assert_has;
use crate::support::server::{Reply, piece};

fn failure(status: u16, code: &str, message: &str) -> Reply {
    Reply::new(status, json!({"error": {"message": message, "code": code}}))
}

#[test]
fn a_request_nests_its_schema() {
    let line = Line::new(OpenAi, &[Reply::spoken(OpenAi, "ok")]);
    line.complete().unwrap();
    let chat = &line.chats()[0];
    assert_eq!((&*chat.path, &chat.body["stream"]), ("/chat/completions", &json!(true)));
    let format = &chat.body["response_format"];
    assert_eq!(
        (&format["type"], &format["json_schema"]["strict"]),
        (&json!("json_schema"), &json!(true))
    );
    assert_eq!(format["json_schema"]["schema"]["type"], "object");
}

#[test]
fn comments_pings_empty_choices_and_reasoning_are_skipped() {
    let events = [
        json!({"choices": []}),
        json!({"choices": [{"delta": {"role": "assistant", "content": null, "reasoning": "hmm"}}]}),
        json!({"choices": [{"delta": {"reasoning_content": "hmm"}}]}),
    ];
    let reply = Reply::stream(OpenAi, &events)
        .then(": OPENROUTER PROCESSING\n\nevent: ping\ndata: ping\n\n")
        .then(Reply::spoken(OpenAi, "ok").body.replace("data: ", "data:"));
    assert_eq!(Line::new(OpenAi, &[reply]).complete().unwrap().text, "ok");
}

#[test]
fn a_think_block_is_dropped_though_its_tags_are_split() {
    let pieces = ["<thi", r#"nk>{"sql": "SELECT 1"}</th"#, r#"ink>{"sql": "SELECT 2"}"#];
    let reply = Reply::stream(OpenAi, &pieces.map(|it| piece(OpenAi, it))).then("data: [DONE]\n\n");
    let text = Line::new(OpenAi, &[reply]).complete().unwrap().text;
    assert_eq!(read_reply(&text), Ok(Proposal::Query { sql: "SELECT 2".into(), chart: None }));
}

#[test]
fn a_server_that_does_not_stream_is_understood() {
    let whole = json!({"choices": [{"message": {"content": "ok"}, "finish_reason": "stop"}]});
    let line = Line::new(OpenAi, &[Reply::new(200, format!("{whole:#}"))]);
    assert_eq!(line.complete().unwrap().text, "ok");
}

#[test]
fn a_stream_that_ends_badly_is_never_taken_as_whole() {
    let ending = |last: String| {
        let start = Reply::stream(OpenAi, &[piece(OpenAi, "SELECT sum(x) FROM t")]);
        error_of(OpenAi, start.then(last).then("\n\ndata: [DONE]\n\n"))
    };
    let finish =
        |reason| ending(format!("data: {}", json!({"choices": [{"finish_reason": reason}]})));
    assert_eq!(finish("length"), ModelError::TooLong);
    assert_eq!(finish("content_filter"), ModelError::Blocked("content_filter".into()));
    assert!(matches!(finish("error"), ModelError::Interrupted(_)));
    let lost = ModelError::Interrupted("lost".into());
    assert_eq!(ending(r#"data: {"error": {"message": "lost"}}"#.into()), lost);
    assert_eq!(ending(r#"error: {"message": "lost"}"#.into()), lost);
    let unpaid = ending(r#"data: {"error": {"code": 402, "message": "pay"}}"#.into());
    assert_eq!(unpaid, ModelError::NoCredit("pay".into()));
}

#[test]
fn each_status_has_its_meaning() {
    let why = || "why".to_owned();
    let too_long =
        json!({"object": "error", "message": "This model's maximum context length is 9"});
    let cases = [
        (failure(400, "", "why"), ModelError::Rejected { status: 400, detail: why() }),
        (failure(400, "context_length_exceeded", "why"), ModelError::ContextExceeded),
        (Reply::new(400, too_long), ModelError::ContextExceeded),
        (failure(401, "invalid_api_key", "why"), ModelError::BadKey(why())),
        (failure(402, "", "why"), ModelError::NoCredit(why())),
        (failure(403, "", "why"), ModelError::Forbidden(why())),
        (failure(404, "", "why"), ModelError::UnknownModel { model: "tiny".into(), detail: why() }),
        (failure(429, "insufficient_quota", "why"), ModelError::NoCredit(why())),
        (failure(429, "", "Rate limit exceeded: free-models-per-day"), ModelError::DailyQuota),
    ];
    for (reply, expected) in cases {
        let line = Line::new(OpenAi, &[reply]);
        assert_eq!((line.complete(), line.chats().len()), (Err(expected), 1));
    }
}

#[test]
fn retry_after_is_honoured_where_it_is_given() {
    let limited = failure(429, "", "slow down");
    let after = |seconds| limited.clone().with_header("retry-after", seconds);
    let line = Line::new(OpenAi, &[after("17"), limited.clone(), Reply::spoken(OpenAi, "ok")]);
    assert_eq!((line.complete().is_ok(), line.waits()), (true, vec![17, 2]));
    let line = Line::new(OpenAi, &[after("900")]);
    assert_has(&line.complete().unwrap_err().to_string(), "in 900 s");
    assert_eq!(line.chats().len(), 1);
}

#[test]
fn a_server_with_no_structured_output_is_asked_for_less_and_remembered() {
    let replies = [
        failure(400, "", "json_schema is not supported"),
        Reply::new(400, json!({"error": "'response_format.type' must be 'json_schema' or 'text'"})),
        Reply::spoken(OpenAi, "ok"),
    ];
    let line = Line::new(OpenAi, &replies);
    assert!(line.complete().is_ok() && line.complete().is_ok());
    let chats = line.chats();
    let forms: Vec<_> =
        chats.iter().map(|it| it.body["response_format"]["type"].as_str()).collect();
    assert_eq!(forms, [Some("json_schema"), Some("json_object"), None, None]);
    // DashScope takes json_object only with this word in the prompt.
    assert_has(&chats[1].body["messages"].to_string().to_lowercase(), "json");
}

#[test]
fn models_are_listed() {
    let line = Line::new(OpenAi, &[Reply::new(200, json!({"data": [{"id": "a"}, {"id": "b"}]}))]);
    assert_eq!(block_on(line.client.models()).unwrap(), ["a", "b"]);
}
