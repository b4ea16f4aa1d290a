use asktab_llm::Provider::Ollama;
use asktab_llm::{HostPolicy, Level, ModelError, Reach};
use futures::executor::block_on;
use serde_json::json;

use super::{Line, PAGE, error_of};
use crate::support::assert_has;
use crate::support::server::{Reply, piece};

fn failure(status: u16, text: &str) -> Reply {
    Reply::new(status, json!({"error": text}))
}

fn with_model(model: &str, replies: &[Reply], policy: HostPolicy) -> Line {
    Line::custom(Ollama, replies, policy, |it| it.model = model.into())
}

#[test]
fn a_request_sets_the_context_and_forbids_truncation() {
    let line = Line::new(Ollama, &[Reply::spoken(Ollama, "ok")]);
    line.complete().unwrap();
    let chat = &line.chats()[0];
    assert_eq!(chat.path, "/api/chat");
    for switch in ["truncate", "shift", "think"] {
        assert_eq!(chat.body[switch], false, "{switch}");
    }
    assert_eq!(chat.body["options"]["num_ctx"], 8_192);
    assert_eq!(chat.body["format"]["type"], "object");
}

#[test]
fn thinking_is_left_out_and_the_last_line_needs_no_reason_or_counts() {
    let thought = json!({"message": {"content": "", "thinking": "hmm"}, "done": false});
    let reply = Reply::stream(Ollama, &[thought, piece(Ollama, "ok")]).then(r#"{"done":true}"#);
    let reply = Line::new(Ollama, &[reply]).complete().unwrap();
    assert_eq!((&*reply.text, reply.reply_tokens), ("ok", None));
}

#[test]
fn each_error_has_its_remedy() {
    let missing = error_of(Ollama, failure(404, "model 'tiny' not found"));
    assert_has(&missing.to_string(), "ollama pull tiny");
    let origin = error_of(Ollama, Reply::new(403, ""));
    assert_has(&origin.to_string(), &format!("OLLAMA_ORIGINS={PAGE}"));
    let overflow = failure(400, "the input length exceeds the context length");
    assert_eq!(error_of(Ollama, overflow), ModelError::ContextExceeded);
    let thinking = error_of(Ollama, failure(400, "\"tiny\" does not support thinking"));
    assert_has(&thinking.to_string(), "does not support thinking");
}

#[test]
fn a_stream_can_end_in_an_error_or_at_the_length_limit() {
    let ending = |last| error_of(Ollama, Reply::stream(Ollama, &[piece(Ollama, "SEL"), last]));
    assert_eq!(
        ending(json!({"error": "out of memory"})),
        ModelError::Interrupted("out of memory".into())
    );
    assert_eq!(ending(json!({"done": true, "done_reason": "length"})), ModelError::TooLong);
}

#[test]
fn a_model_that_was_only_loaded_or_unloaded_gives_an_empty_reply() {
    for reason in ["load", "unload"] {
        let reply = Reply::stream(Ollama, &[json!({"done": true, "done_reason": reason})]);
        assert_eq!(Line::new(Ollama, &[reply]).complete().unwrap().text, "");
    }
}

#[test]
fn a_full_queue_is_tried_twice_more() {
    let line = Line::new(Ollama, &[failure(503, "server busy, please try again")]);
    assert!(matches!(line.complete(), Err(ModelError::Busy { status: 503, .. })));
    assert_eq!((line.waits(), line.chats().len()), (vec![1, 2], 3));
}

#[test]
fn only_a_listed_model_with_no_remote_host_is_local() {
    let reach =
        |model, list| block_on(with_model(model, &[list], HostPolicy::default()).client.reach());
    let remote = Ok(Reach { level: Level::Schema, is_local: false });
    assert_eq!(reach("tiny", Reply::tags()), Ok(Reach { level: Level::Samples, is_local: true }));
    assert_eq!(reach("big:cloud", Reply::tags()), remote);
    assert_eq!(reach("unlisted", Reply::tags()), remote);
    assert_eq!(reach("tiny", failure(500, "no list")), remote);
}

#[test]
fn a_relayed_model_is_sent_no_format() {
    let replies = [Reply::tags(), Reply::spoken(Ollama, "ok")];
    let line = with_model("big:cloud", &replies, HostPolicy::default());
    line.complete().unwrap();
    assert!(line.chats()[0].body["format"].is_null());
}

#[test]
fn a_host_that_forbids_remote_models_allows_only_a_local_one() {
    let replies = [Reply::tags(), Reply::spoken(Ollama, "ok")];
    assert!(with_model("tiny", &replies, HostPolicy::STRICTEST).complete().is_ok());
    let relayed = with_model("big:cloud", &replies, HostPolicy::STRICTEST);
    assert_eq!(relayed.complete(), Err(ModelError::RemoteForbidden));
    assert!(relayed.chats().is_empty());
}
