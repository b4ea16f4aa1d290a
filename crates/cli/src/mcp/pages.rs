//! The pages on loopback where the person sees the answers, and the ledger.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use asktab_analyst::{Answer, board_report};
use asktab_loopback::Server;
use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

use crate::serve::{Gate, Refusal};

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
        let server = Server::listen(None, 0).context("Asktab cannot listen")?;
        let pages = Self { gate: Gate::new(server.port)?.into(), kept: Arc::default() };
        let serving = pages.clone();
        let routes =
            Router::new().fallback(async move |request: Request| serving.respond(&request));
        std::thread::spawn(move || server.run(routes));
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

    fn respond(&self, request: &Request) -> Result<Response, Refusal> {
        let token = request.uri().query().and_then(|it| it.strip_prefix("token="));
        if !self.gate.is_for_us(request.headers())
            || !token.is_some_and(|it| self.gate.is_token(it))
        {
            let why = "Open the whole address. It works only while the assistant's Asktab runs.";
            return Err((StatusCode::FORBIDDEN, why));
        }
        let (kept, path) = (self.kept(), request.uri().path().trim_start_matches('/'));
        let (text, kind) = match kept.answers.iter().find(|it| it.0 == path) {
            Some((_, page)) => (page, "text/html; charset=utf-8"),
            None if path == "ledger" => (&kept.ledger, "text/plain; charset=utf-8"),
            None => {
                return Err((StatusCode::NOT_FOUND, "This answer is no longer kept. Ask again."));
            }
        };
        Ok(([(CONTENT_TYPE, kind), (CONTENT_SECURITY_POLICY, POLICY)], text.clone())
            .into_response())
    }
}
