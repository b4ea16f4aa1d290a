//! Each provider's client against a stand-in that speaks its documented format, over real HTTP.

mod anthropic;
mod common;
mod gemini;
mod llama_cpp;
mod ollama;
mod openai;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use asktab_llm::{
    Client, Completion, HostPolicy, Incoming, Level, Masker, Material, ModelError, ModelSettings,
    Outbound, Prompt, Provider, Transport, disclose,
};
use asktab_protocol::{Catalog, Column, Request, Response, Table};
use futures::executor::block_on;
use futures::{StreamExt, TryStreamExt, stream};

use crate::http::Http;
use crate::support::KEY;
use crate::support::server::{Received, Reply, StandIn};

const PAGE: &str = "https://page.invalid";

/// HTTP as a page would see it. Replies come a byte at a time, so that every character and every
/// event is split, and a retry's delay is noted in place of being waited out.
struct Dripping {
    waits: Rc<RefCell<Vec<u64>>>,
}

impl Transport for Dripping {
    async fn send(&self, request: &Outbound) -> Result<Incoming, String> {
        let incoming = Http.send(request).await?;
        let bytes = |chunk: Vec<u8>| stream::iter(chunk).map(|byte| Ok(vec![byte]));
        Ok(Incoming { body: incoming.body.map_ok(bytes).try_flatten().boxed_local(), ..incoming })
    }

    async fn sleep(&self, duration: Duration) {
        if duration >= ModelSettings::USUAL_TIMEOUT {
            Http.sleep(duration).await;
        }
        self.waits.borrow_mut().push(duration.as_secs());
    }

    fn page_origin(&self) -> Option<String> {
        Some(PAGE.to_owned())
    }
}

struct Line {
    server: StandIn,
    client: Client<Dripping>,
    waits: Rc<RefCell<Vec<u64>>>,
}

impl Line {
    /// Ollama is first asked for its list, which this answers.
    fn new(provider: Provider, replies: &[Reply]) -> Self {
        let tags = (provider == Provider::Ollama).then(Reply::tags);
        let replies: Vec<Reply> = tags.into_iter().chain(replies.to_vec()).collect();
        Self::custom(provider, &replies, HostPolicy::default(), |_| {})
    }

    fn custom(
        provider: Provider,
        replies: &[Reply],
        policy: HostPolicy,
        adjust: impl FnOnce(&mut ModelSettings),
    ) -> Self {
        let server = StandIn::new(replies);
        let mut settings = ModelSettings::new(provider, server.url().parse().unwrap(), "tiny");
        settings.key = KEY.parse().ok();
        adjust(&mut settings);
        let waits = Rc::<RefCell<_>>::default();
        Self {
            server,
            client: Client::new(settings, policy, Dripping { waits: waits.clone() }),
            waits,
        }
    }

    fn complete(&self) -> Result<Completion, ModelError> {
        block_on(self.client.complete(&prompt(Level::Schema), 0, &|_| {}))
    }

    fn chats(&self) -> Vec<Received> {
        self.server.received().into_iter().filter(|it| !it.body.is_null()).collect()
    }

    fn waits(&self) -> Vec<u64> {
        self.waits.borrow().clone()
    }
}

fn prompt(level: Level) -> Prompt {
    let columns = vec![Column { name: "Revenue".into(), ..Column::default() }];
    let tables = vec![Table { name: "sales".into(), columns, ..Table::default() }];
    let material = Material {
        question: "total revenue",
        catalog: &Catalog { documents: Vec::new(), tables, links: Vec::new() },
        asked_back: &[],
        history: &[],
        examples: &[],
        masked: &[],
        allowed_words: &[],
        today: "2026-02-01",
        context_tokens: 4_096,
    };
    let no_values = async |request| match request {
        Request::FindParts { .. } => Ok(Response::Parts(Vec::new())),
        _ => Ok(Response::Matches(Vec::new())),
    };
    let masker = Masker::new(material.catalog, &no_values, &[], true);
    block_on(disclose(level, &material, &masker)).unwrap().opening()
}

/// The error that a provider's one and only reply leads to.
#[track_caller]
fn error_of(provider: Provider, reply: Reply) -> ModelError {
    Line::new(provider, &[reply]).complete().unwrap_err()
}
