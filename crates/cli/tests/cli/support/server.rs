//! A stand-in for a provider, on a loopback port of its own.

use std::sync::{Arc, Mutex};

use asktab_llm::Provider;
use serde_json::{Value, json};
use tiny_http::{Header, Response};

#[derive(Clone)]
pub struct Reply {
    /// `None` leaves the request unanswered.
    status: Option<u16>,
    headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl Reply {
    pub const SILENCE: Self = Self { status: None, headers: Vec::new(), body: String::new() };

    pub fn new(status: u16, body: impl ToString) -> Self {
        Self { status: Some(status), headers: Vec::new(), body: body.to_string() }
    }

    pub fn with_header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    pub fn stream(provider: Provider, events: &[Value]) -> Self {
        let framed = events.iter().map(|event| match provider {
            Provider::Ollama => format!("{event}\n"),
            Provider::Gemini => format!("data: {event}\r\n\r\n"),
            Provider::Anthropic => {
                format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or("error"))
            }
            _ => format!("data: {event}\n\n"),
        });
        Self::new(200, framed.collect::<String>())
    }

    pub fn then(mut self, more: impl AsRef<str>) -> Self {
        self.body += more.as_ref();
        self
    }

    /// A whole reply, of 11 tokens in and 5 out.
    pub fn spoken(provider: Provider, text: &str) -> Self {
        let (last, end) = match provider {
            Provider::Ollama => (
                json!({"done": true, "done_reason": "stop", "prompt_eval_count": 11, "eval_count": 5}),
                "",
            ),
            Provider::Gemini => (
                json!({
                    "candidates": [{"finishReason": "STOP"}],
                    "usageMetadata": {"promptTokenCount": 11, "candidatesTokenCount": 5},
                }),
                "",
            ),
            Provider::Anthropic => (
                json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 5}}),
                "event: message_stop\ndata: {\"type\": \"message_stop\"}\n\n",
            ),
            _ => (
                json!({"choices": [], "usage": {"prompt_tokens": 11, "completion_tokens": 5}}),
                "data: [DONE]\n\n",
            ),
        };
        let (start, rest) = text.split_at(text.floor_char_boundary(text.len() / 2));
        let mut events = vec![piece(provider, start), piece(provider, rest), last];
        if provider == Provider::Anthropic {
            events.insert(
                0,
                json!({"type": "message_start", "message": {"usage": {"input_tokens": 11}}}),
            );
        }
        Self::stream(provider, &events).then(end)
    }

    /// Ollama's list, with one model that it runs and one that it relays.
    pub fn tags() -> Self {
        let relayed = json!({"name": "big:cloud", "remote_host": "https://cloud.invalid"});
        Self::new(200, json!({"models": [{"name": "tiny:latest", "size": 1}, relayed]}))
    }
}

/// An event that carries some text, and is not the last.
pub fn piece(provider: Provider, text: &str) -> Value {
    match provider {
        Provider::Ollama => json!({"message": {"content": text}, "done": false}),
        Provider::Gemini => json!({"candidates": [{"content": {"parts": [{"text": text}]}}]}),
        Provider::Anthropic => {
            json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}})
        }
        _ => {
            json!({"choices": [{"delta": {"content": text}, "finish_reason": null}]})
        }
    }
}

#[derive(Clone)]
pub struct Received {
    pub path: String,
    /// One on each line, with its name in lower case.
    pub headers: String,
    pub body: Value,
}

pub struct StandIn {
    server: Arc<tiny_http::Server>,
    received: Arc<Mutex<Vec<Received>>>,
}

impl StandIn {
    /// Gives the replies in order, and then the last one for good.
    pub fn new(replies: impl Into<Vec<Reply>>) -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let stand_in = Self { server: server.clone(), received: Arc::default() };
        let (replies, received) = (replies.into(), stand_in.received.clone());
        std::thread::spawn(move || {
            let mut unanswered = Vec::new();
            for (index, mut request) in server.incoming_requests().enumerate() {
                let line = |it: &Header| {
                    format!("{}: {}\n", it.field.to_string().to_lowercase(), it.value)
                };
                let headers = request.headers().iter().map(line).collect();
                let body = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                received.lock().unwrap().push(Received {
                    path: request.url().into(),
                    headers,
                    body,
                });
                let reply = &replies[index.min(replies.len() - 1)];
                let Some(status) = reply.status else {
                    unanswered.push(request);
                    continue;
                };
                let mut response = Response::from_data(reply.body.clone()).with_status_code(status);
                for (name, value) in &reply.headers {
                    response.add_header(Header::from_bytes(*name, value.as_str()).unwrap());
                }
                // The client may have stopped listening, as it does after an error in a stream.
                request.respond(response).ok();
            }
        });
        stand_in
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// The options that point the binary here.
    pub fn flags(&self, provider: Provider) -> String {
        format!("--provider {} --endpoint {} --model tiny", provider.id(), self.url())
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
