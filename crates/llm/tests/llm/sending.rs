//! The client's side of the transport: approvals, the ledger, silence and no connection.

use std::cell::{Cell, RefCell};
use std::task::Poll;
use std::time::Duration;

use asktab_llm::{
    Client, HostPolicy, Incoming, LedgerEntry, ModelError, ModelSettings, Outbound, Provider,
    Transport,
};
use futures::executor::block_on;
use futures::future::{join_all, poll_fn};
use futures::{StreamExt, stream};

const KEY: &str = "sk-test-0123456789abcdef";

/// Sends nothing anywhere. A reply is `events` and then silence, and every time-out is over at once.
#[derive(Default)]
struct Page {
    events: Option<&'static str>,
    refuses: bool,
    dialogs: Cell<u32>,
    is_asking: Cell<bool>,
    ledger: RefCell<Vec<LedgerEntry>>,
}

impl Transport for &Page {
    async fn approve(&self, _: &Outbound) -> bool {
        assert!(!self.is_asking.replace(true), "a second dialog opened over the first");
        self.dialogs.set(self.dialogs.get() + 1);
        let mut has_waited = false;
        poll_fn(|context| {
            context.waker().wake_by_ref();
            if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
        self.is_asking.set(false);
        !self.refuses
    }

    async fn send(&self, request: &Outbound) -> Result<Incoming, String> {
        self.ledger.borrow_mut().push(request.ledger_entry());
        let events = self.events.ok_or("Failed to fetch")?;
        let body = stream::iter([Ok(events.into())]).chain(stream::pending()).boxed_local();
        Ok(Incoming { status: 200, retry_after: None, body })
    }

    async fn sleep(&self, _: Duration) {}

    fn page_origin(&self) -> Option<String> {
        Some("https://page.invalid".into())
    }
}

fn client(provider: Provider, page: &Page) -> Client<&Page> {
    let usual = ModelSettings::new(provider, "https://models.invalid".parse().unwrap(), "tiny");
    Client::new(ModelSettings { key: KEY.parse().ok(), ..usual }, HostPolicy::default(), page)
}

#[test]
fn requests_at_once_are_approved_in_turn_and_one_refusal_stops_them_all() {
    let events = "data: {\"choices\": [{\"delta\": {\"content\": \"ok\"}}]}\ndata: [DONE]\n";
    for (refuses, dialogs, sent) in [(false, 3, 3), (true, 1, 0)] {
        let page = Page { events: Some(events), refuses, ..Page::default() };
        let client = client(Provider::OpenAi, &page);
        let outcomes = block_on(join_all([(); 3].map(|()| client.test())));
        assert!(outcomes.iter().all(|outcome| outcome.is_err() == refuses), "{outcomes:?}");
        assert_eq!((page.dialogs.get(), page.ledger.borrow().len()), (dialogs, sent));
    }
}

#[test]
fn silence_within_a_reply_times_out() {
    let page = Page { events: Some("data: {\"choices\": []}\n"), ..Page::default() };
    let outcome = block_on(client(Provider::OpenAi, &page).test());
    assert_eq!(outcome, Err(ModelError::TimedOut(ModelSettings::USUAL_TIMEOUT)));
}

#[test]
fn no_connection_says_what_to_check_and_the_ledger_has_no_key() {
    let advice = [
        (Provider::Ollama, "OLLAMA_ORIGINS=https://page.invalid"),
        (Provider::OpenAi, "requests from https://page.invalid (CORS"),
        (Provider::Gemini, "Check the endpoint"),
    ];
    for (provider, remedy) in advice {
        let page = Page::default();
        let message = block_on(client(provider, &page).test()).unwrap_err().to_string();
        assert!(message.contains(remedy), "{message}");
        let ledger = serde_json::to_string(&page.ledger).unwrap();
        assert!(ledger.contains("[your key]") && !ledger.contains(KEY), "{ledger}");
    }
}
