//! The page's dealings with a model: the choice, the host's policy, approvals and the ledger.

use std::collections::{HashMap, HashSet};

use asktab_llm::{Client, HostPolicy, LedgerEntry, Level, Outbound};
use futures::channel::oneshot;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::outbound::{self, PageTransport};
use crate::preferences::Preferences;

/// A request that waits for the person's word.
#[derive(Clone)]
pub struct Pending {
    pub request: LedgerEntry,
    pub origin: String,
    pub new_names: Vec<String>,
}

/// An endpoint, a model and a level. Approval of one is no approval of another.
type Recipient = (String, String, Option<Level>);

#[derive(Clone, Copy)]
pub struct Models {
    pub preferences: RwSignal<Preferences>,
    /// The strictest until the site's own is read.
    pub policy: RwSignal<HostPolicy>,
    pub policy_problem: RwSignal<Option<String>>,
    pub ledger: RwSignal<Vec<(String, LedgerEntry)>>,
    pub pending: RwSignal<Option<Pending>>,
    /// The share of a model's weights that is on this device, while they arrive.
    pub arriving: RwSignal<Option<f64>>,
    verdict: StoredValue<Option<oneshot::Sender<bool>>>,
    approved: StoredValue<HashMap<Recipient, HashSet<String>>>,
}

impl Models {
    pub fn new() -> Self {
        let models = Self {
            preferences: RwSignal::new(Preferences::stored()),
            policy: RwSignal::new(HostPolicy::STRICTEST),
            policy_problem: RwSignal::default(),
            ledger: RwSignal::default(),
            pending: RwSignal::default(),
            arriving: RwSignal::default(),
            verdict: StoredValue::default(),
            approved: StoredValue::default(),
        };
        spawn_local(async move {
            match host_policy().await {
                Ok(policy) => models.policy.set(policy),
                Err(cause) => models.policy_problem.set(Some(cause)),
            }
        });
        models
    }

    pub fn client(
        self,
        preferences: &Preferences,
    ) -> Result<Option<Client<PageTransport>>, String> {
        let policy = self.policy.get_untracked();
        Ok(preferences.settings()?.map(|settings| {
            let transport = PageTransport::new(self, settings.context());
            Client::new(settings, policy, transport)
        }))
    }

    pub fn record(self, request: LedgerEntry) {
        self.ledger.update(|ledger| ledger.push((crate::locale::time_of_day(), request)));
    }

    /// Shows the first request to a remote model, and any later one that holds new names: a misread
    /// header turns cells into names.
    pub async fn approve(self, request: &Outbound) -> bool {
        if !request.is_remote() {
            return true;
        }
        let entry = request.ledger_entry();
        let model = self.preferences.read_untracked().model.clone();
        let recipient = (request.endpoint().to_string(), model, entry.level);
        let seen = self.approved.with_value(|approved| approved.get(&recipient).cloned());
        let is_new = |name: &&String| seen.as_ref().is_none_or(|seen| !seen.contains(*name));
        let new_names: Vec<String> = request.names().iter().filter(is_new).cloned().collect();
        if seen.is_some() && new_names.is_empty() {
            return true;
        }
        let (sender, verdict) = oneshot::channel();
        self.verdict.set_value(Some(sender));
        let origin = request.endpoint().origin();
        self.pending.set(Some(Pending { request: entry, origin, new_names: new_names.clone() }));
        let is_approved = verdict.await.unwrap_or(false);
        if is_approved {
            self.approved.write_value().entry(recipient).or_default().extend(new_names);
        }
        is_approved
    }

    pub fn decide(self, is_approved: bool) {
        self.pending.set(None);
        if let Some(sender) = self.verdict.write_value().take() {
            sender.send(is_approved).ok();
        }
    }
}

async fn host_policy() -> Result<HostPolicy, String> {
    let Some(json) = outbound::site_file("config.json").await? else {
        return Ok(HostPolicy::default());
    };
    serde_json::from_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&json))
        .map_err(|error| error.to_string())
}
