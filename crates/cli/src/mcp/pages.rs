//! The pages on loopback where the person sees the answers, and the ledger.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, anyhow};
use asktab_analyst::{Answer, board_report};
use tiny_http::{Request, Response, ResponseBox, Server};

use crate::serve::{Gate, header, refusal, send};

/// Older answers are forgotten.
const MOST_ANSWERS: usize = 200;
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'";

#[derive(Default)]
struct Kept {
    answers: VecDeque<(String, String)>,
    count: usize,
    ledger: String,
}

#[derive(Clone)]
pub struct Pages {
    gate: Arc<Gate>,
    kept: Arc<Mutex<Kept>>,
}

impl Pages {
    pub fn start() -> Result<Self> {
        let server = Server::http(("127.0.0.1", 0))
            .map_err(|error| anyhow!("Asktab cannot listen: {error}"))?;
        let gate = Gate::new(server.server_addr().to_ip().map_or(0, |it| it.port()))?;
        let pages = Self { gate: gate.into(), kept: Arc::default() };
        let serving = pages.clone();
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                let response =
                    serving.respond(&request).with_header(header("Cache-Control", "no-store"));
                send(request, response.with_header(header("Content-Security-Policy", POLICY))).ok();
            }
        });
        Ok(pages)
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn ledger_url(&self) -> String {
        self.gate.url_of("ledger")
    }

    pub fn record(&self, entry: &serde_json::Value) {
        self.kept().ledger += &format!("{entry}\n");
    }

    /// Gives its address.
    pub fn add(&self, title: &str, answer: &Answer) -> String {
        let title = if title.is_empty() { "Answer" } else { title };
        let page = asktab_report::html(&board_report(
            &[(title.to_owned(), answer.clone())],
            answer.language,
        ));
        let mut kept = self.kept();
        kept.count += 1;
        let path = format!("answers/{}", kept.count);
        if kept.answers.len() == MOST_ANSWERS {
            kept.answers.pop_front();
        }
        kept.answers.push_back((path.clone(), page));
        self.gate.url_of(&path)
    }

    fn respond(&self, request: &Request) -> ResponseBox {
        let (path, token) = request.url().split_once("?token=").unwrap_or_default();
        if !self.gate.is_for_us(request) || !self.gate.is_token(token) {
            return refusal(
                403,
                "Open the whole address. It works only while the assistant's Asktab runs.",
            );
        }
        let (kept, path) = (self.kept(), path.trim_start_matches('/'));
        let (text, kind) = match kept.answers.iter().find(|it| it.0 == path) {
            Some((_, page)) => (page, "text/html; charset=utf-8"),
            None if path == "ledger" => (&kept.ledger, "text/plain; charset=utf-8"),
            None => return refusal(404, "This answer is no longer kept. Ask again."),
        };
        Response::from_data(text.clone()).with_header(header("Content-Type", kind)).boxed()
    }
}
