use asktab_llm::ModelError;
use asktab_llm::Provider::Gemini;
use futures::executor::block_on;
use serde_json::{Value, json};

use super::{Line, error_of};
use crate::support::assert_has;
use crate::support::server::{Reply, piece};

fn error(code: u16, status: &str, details: Value) -> Value {
    json!({"error": {"code": code, "message": "why", "status": status, "details": details}})
}

fn failure(code: u16, status: &str) -> Reply {
    Reply::new(code, error(code, status, json!([])))
}

fn exhausted(quota: &str, delay: &str) -> Reply {
    let details = json!([
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": quota}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
    ]);
    Reply::new(429, error(429, "RESOURCE_EXHAUSTED", details))
}

#[test]
fn a_request_asks_for_json_and_sets_no_sampling() {
    let line = Line::new(Gemini, &[Reply::spoken(Gemini, "ok")]);
    line.complete().unwrap();
    let chat = &line.chats()[0];
    assert_eq!(chat.path, "/v1beta/models/tiny:streamGenerateContent?alt=sse");
    assert_eq!(chat.body["contents"][0]["role"], "user");
    assert_has(chat.body["systemInstruction"]["parts"][0]["text"].as_str().unwrap(), "SQL");
    let settings: Vec<&String> =
        chat.body["generationConfig"].as_object().unwrap().keys().collect();
    assert_eq!(settings, ["responseMimeType", "responseJsonSchema"]);
}

#[test]
fn thoughts_and_events_with_no_content_are_skipped() {
    let parts = json!([{"text": "hmm", "thought": true}, {"text": "o"}, {"thoughtSignature": "x"}]);
    let events = [
        json!({"usageMetadata": {}}),
        json!({"candidates": [{"content": {}, "finishReason": "FINISH_REASON_UNSPECIFIED"}]}),
        json!({"candidates": [{"content": {"parts": parts}}]}),
    ];
    let reply = Reply::stream(Gemini, &events).then(Reply::spoken(Gemini, "k").body);
    assert_eq!(Line::new(Gemini, &[reply]).complete().unwrap().text, "ok");
}

#[test]
fn every_finish_and_block_reason_is_named() {
    let ending = |event| error_of(Gemini, Reply::stream(Gemini, &[event]));
    let finish = |reason: &str| ending(json!({"candidates": [{"finishReason": reason}]}));
    assert_eq!(finish("MAX_TOKENS"), ModelError::TooLong);
    let shared = ["SAFETY", "BLOCKLIST", "PROHIBITED_CONTENT", "IMAGE_SAFETY", "OTHER"];
    for reason in
        shared.into_iter().chain(["RECITATION", "LANGUAGE", "SPII", "MALFORMED_FUNCTION_CALL"])
    {
        assert_eq!(finish(reason), ModelError::Blocked(reason.into()));
    }
    for reason in shared {
        let blocked = ending(json!({"promptFeedback": {"blockReason": reason}}));
        assert_eq!(blocked, ModelError::Blocked(reason.into()));
    }
}

#[test]
fn each_status_has_its_meaning() {
    let why = || "why".to_owned();
    let bad_key = error(400, "INVALID_ARGUMENT", json!([{"reason": "API_KEY_INVALID"}]));
    let cases = [
        (failure(400, "INVALID_ARGUMENT"), ModelError::Rejected { status: 400, detail: why() }),
        (Reply::new(400, &bad_key), ModelError::BadKey(why())),
        (Reply::new(400, json!([bad_key])), ModelError::BadKey(why())),
        (failure(400, "FAILED_PRECONDITION"), ModelError::Region(why())),
        (failure(403, "PERMISSION_DENIED"), ModelError::Forbidden(why())),
        (
            failure(404, "NOT_FOUND"),
            ModelError::UnknownModel { model: "tiny".into(), detail: why() },
        ),
        (
            exhausted("GenerateRequestsPerDayPerProjectPerModel-FreeTier", "36s"),
            ModelError::DailyQuota,
        ),
    ];
    for (reply, expected) in cases {
        let line = Line::new(Gemini, &[reply]);
        assert_eq!(line.complete(), Err(expected));
        assert_eq!(line.chats().len(), 1, "a retry would only spend the quota");
    }
}

#[test]
fn retries_wait_as_told_or_back_off() {
    let (fine, minute) =
        (Reply::spoken(Gemini, "ok"), "GenerateRequestsPerMinutePerProjectPerModel");
    let line = Line::new(Gemini, &[exhausted(minute, "36s"), fine.clone()]);
    assert_eq!((line.complete().is_ok(), line.waits()), (true, vec![36]));
    let line = Line::new(Gemini, &[failure(500, "INTERNAL"), failure(503, "UNAVAILABLE"), fine]);
    assert_eq!((line.complete().is_ok(), line.waits()), (true, vec![1, 2]));
    assert_has(&error_of(Gemini, exhausted(minute, "3600s")).to_string(), "in 3600 s");
}

#[test]
fn a_bare_error_within_a_stream_is_retried_from_the_start() {
    let overloaded = error(503, "UNAVAILABLE", json!([]));
    for bare in [format!("{overloaded}"), format!("{overloaded:#}\n"), format!("[{overloaded:#}]")]
    {
        let broken = Reply::stream(Gemini, &[piece(Gemini, "SEL")]).then(bare);
        let line = Line::new(Gemini, &[broken, Reply::spoken(Gemini, "ok")]);
        assert_eq!(line.complete().unwrap().text, "ok");
    }
}

#[test]
fn a_schema_that_is_refused_gives_way_to_plain_json() {
    let refusal =
        json!({"error": {"code": 400, "message": "The specified schema has too many states"}});
    let line = Line::new(Gemini, &[Reply::new(400, refusal), Reply::spoken(Gemini, "ok")]);
    line.complete().unwrap();
    assert_eq!(
        line.chats()[1].body["generationConfig"],
        json!({"responseMimeType": "application/json"})
    );
}

#[test]
fn models_are_listed_from_every_page_if_they_can_write() {
    let model =
        |name: &str, method: &str| json!({"name": name, "supportedGenerationMethods": [method]});
    let first = [model("models/a", "generateContent"), model("models/e", "embedContent")];
    let pages = [
        Reply::new(200, json!({"models": first, "nextPageToken": "p+2"})),
        Reply::new(200, json!({"models": [model("models/b", "generateContent")]})),
    ];
    let line = Line::new(Gemini, &pages);
    assert_eq!(block_on(line.client.models()).unwrap(), ["a", "b"]);
    assert_eq!(line.server.received()[1].path, "/v1beta/models?pageSize=1000&pageToken=p%2B2");
}
