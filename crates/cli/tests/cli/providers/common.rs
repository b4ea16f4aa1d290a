//! What holds whichever provider is chosen.

use std::time::Duration;

use asktab_llm::{Completion, HostPolicy, Level, ModelError, Provider};
use futures::executor::block_on;
use serde_json::json;

use super::{Line, error_of, prompt};
use crate::support::server::{Reply, StandIn, piece};
use crate::support::{KEY, SERVERS, assert_has, assert_lacks};

#[test]
fn a_reply_arrives_whole_though_its_characters_are_split() {
    for provider in SERVERS {
        let text = "Қарағанды, 北京 🙂";
        let line = Line::new(provider, &[Reply::spoken(provider, text)]);
        let shown = std::cell::RefCell::new(Vec::new());
        let on_text = |so_far: &str| shown.borrow_mut().push(so_far.to_owned());
        let reply = block_on(line.client.complete(&prompt(Level::Schema), 0, &on_text));
        let whole =
            Completion { text: text.into(), prompt_tokens: Some(11), reply_tokens: Some(5) };
        assert_eq!(reply, Ok(whole));
        assert!(shown.borrow()[0].len() < text.len(), "nothing was shown before the end");
    }
}

#[test]
fn a_reply_that_stops_early_or_has_a_hole_is_not_used() {
    for provider in SERVERS {
        let start = Reply::stream(provider, &[piece(provider, "SELECT sum(x) FROM t")]);
        let holed = start.clone().then("{\"torn\n").then(Reply::spoken(provider, "").body);
        for reply in [start, holed, Reply::new(200, "")] {
            assert_eq!(error_of(provider, reply), ModelError::CutOff);
        }
    }
}

#[test]
fn a_web_page_is_told_from_a_provider() {
    for provider in SERVERS {
        let page = "<!doctype html>\n<style>p {}</style>\n";
        assert_eq!(error_of(provider, Reply::new(200, page)), ModelError::NotThisProvider);
        for status in [200, 404] {
            let line =
                Line::custom(provider, &[Reply::new(status, page)], HostPolicy::default(), |_| {});
            assert_eq!(block_on(line.client.models()), Err(ModelError::NotThisProvider));
        }
        assert_lacks(&error_of(provider, Reply::new(502, page)).to_string(), "doctype");
    }
}

#[test]
fn a_silent_server_times_out() {
    for provider in SERVERS {
        let timeout = Duration::from_secs(7);
        let line = Line::custom(provider, &[Reply::SILENCE], HostPolicy::default(), |it| {
            it.timeout = timeout
        });
        assert_eq!(line.complete(), Err(ModelError::TimedOut(timeout)));
    }
}

#[test]
fn a_redirect_is_not_followed() {
    for provider in SERVERS {
        for status in [301, 302, 307, 308] {
            let elsewhere = StandIn::new([Reply::spoken(provider, "hello")]);
            let moved = Reply::new(status, "").with_header("location", &elsewhere.url());
            assert_has(&error_of(provider, moved).to_string(), "redirects");
            assert!(elsewhere.received().is_empty());
        }
    }
}

#[test]
fn a_key_goes_in_one_header_and_is_cleaned_from_whatever_comes_back() {
    for provider in SERVERS {
        let echo = json!({"error": {"message": format!("Incorrect key: {KEY}")}});
        let line = Line::new(provider, &[Reply::new(401, echo)]);
        assert_eq!(line.complete(), Err(ModelError::BadKey("Incorrect key: [your key]".into())));
        let chat = &line.chats()[0];
        let name = match provider {
            Provider::Gemini => "x-goog-api-key:",
            Provider::Anthropic => "x-api-key:",
            _ => "authorization: Bearer",
        };
        assert_has(&chat.headers, &format!("{name} {KEY}\n"));
        assert_lacks(&format!("{} {} {:?}", chat.path, chat.body, line.client.settings()), KEY);

        let line = Line::new(provider, &[Reply::spoken(provider, KEY)]);
        assert_eq!(line.complete().unwrap().text, "[your key]");
    }
}

#[test]
fn a_dummy_key_does_not_garble_a_reply() {
    let replies = [Reply::spoken(Provider::OpenAi, "max(x)")];
    let line = Line::custom(Provider::OpenAi, &replies, HostPolicy::default(), |it| {
        it.key = "x".parse().ok();
    });
    assert_eq!(line.complete().unwrap().text, "max(x)");
}

#[test]
fn a_prompt_too_long_for_the_context_is_not_sent() {
    let line = Line::custom(Provider::OpenAi, &[Reply::SILENCE], HostPolicy::default(), |it| {
        it.context_tokens = Some(1_100);
    });
    assert_eq!(line.complete(), Err(ModelError::ContextExceeded));
    assert!(line.server.received().is_empty());
}

#[test]
fn a_host_that_forbids_remote_models_trusts_no_loopback_proxy() {
    for provider in [Provider::Gemini, Provider::OpenAi] {
        let line = Line::custom(provider, &[Reply::SILENCE], HostPolicy::STRICTEST, |_| {});
        assert_eq!(line.complete(), Err(ModelError::RemoteForbidden));
        assert!(line.server.received().is_empty());
    }
}

#[test]
fn no_setting_passes_the_hosts_cap() {
    let policy = HostPolicy { max_disclosure: Level::Summaries, ..HostPolicy::default() };
    let line = Line::custom(Provider::OpenAi, &[Reply::SILENCE], policy, |it| {
        it.level = Some(Level::Samples);
    });
    assert_eq!(block_on(line.client.reach()).unwrap().level, Level::Summaries);
    let sent = block_on(line.client.complete(&prompt(Level::Samples), 0, &|_| {}));
    assert_eq!(sent, Err(ModelError::Withheld));
    assert!(line.server.received().is_empty());
}

#[test]
fn a_test_of_the_connection_fails_on_an_empty_or_cut_off_reply() {
    for provider in SERVERS {
        let test = |reply| block_on(Line::new(provider, &[reply]).client.test());
        assert_eq!(test(Reply::spoken(provider, " ")), Err(ModelError::Empty));
        assert_eq!(test(Reply::stream(provider, &[piece(provider, "{")])), Err(ModelError::CutOff));
    }
}

#[test]
fn a_proxy_on_this_computer_is_set_no_length_and_may_refuse_a_temperature() {
    let refusal =
        Reply::new(400, json!({"error": {"message": "Unsupported value: 'temperature'"}}));
    let line = Line::new(Provider::OpenAi, &[refusal, Reply::spoken(Provider::OpenAi, "ok")]);
    assert_eq!(line.complete().unwrap().text, "ok");
    let sent = line
        .chats()
        .into_iter()
        .map(|it| ["temperature", "max_tokens"].map(|key| it.body.get(key).is_some()));
    assert_eq!(Vec::from_iter(sent), [[true, false], [false, false]]);
}

#[test]
fn a_limit_of_zero_is_no_free_tier_and_gpt_oss_is_let_think() {
    let quota = json!({"error": {"code": 429, "message": "Quota exceeded for metric: x, limit: 0, model: pro"}});
    assert_eq!(error_of(Provider::Gemini, Reply::new(429, quota)), ModelError::NoFreeTier);
    let replies = [Reply::tags(), Reply::spoken(Provider::Ollama, "ok")];
    let line = Line::custom(Provider::Ollama, &replies, HostPolicy::default(), |it| {
        it.model = "gpt-oss:20b".into()
    });
    line.complete().unwrap();
    assert_eq!(line.chats()[0].body["think"], "low");
}
