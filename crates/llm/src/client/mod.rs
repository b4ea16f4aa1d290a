//! One conversation partner: sends prompts within the host's policy, with time-outs and retries.

mod embedding;

use std::cell::{Cell, OnceCell};
use std::pin::pin;
use std::time::Duration;

use futures::StreamExt;
use futures::future::{Either, select};
use futures::lock::Mutex;
use serde_json::Value;

use crate::Transport;
use crate::wire::{self, Chat, Complaint, Events, Form, Listed, Wire};
use crate::{HostPolicy, Incoming, Level, ModelError, ModelSettings, Outbound, Prompt, Provider};

const RETRIES: u32 = 2;
/// A longer delay is reported, not waited out.
const LONGEST_WAIT: Duration = Duration::from_secs(65);
/// A whole reply may take this many time-outs.
const TIMEOUTS_IN_A_REPLY: u32 = 5;
const MAX_REPLY_BYTES: usize = 16 << 20;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Completion {
    pub text: String,
    pub prompt_tokens: Option<u64>,
    pub reply_tokens: Option<u64>,
}

impl Completion {
    pub(crate) fn count(&mut self, prompt: &Value, reply: &Value) {
        self.prompt_tokens = prompt.as_u64().or(self.prompt_tokens);
        self.reply_tokens = reply.as_u64().or(self.reply_tokens);
    }
}

/// Where prompts end up, and so how much they may hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Reach {
    pub level: Level,
    /// Known to run on this computer. A loopback port alone proves nothing: it may be a proxy.
    pub is_local: bool,
}

pub struct Client<T> {
    settings: ModelSettings,
    policy: HostPolicy,
    transport: T,
    reach: Cell<Option<Reach>>,
    form: Cell<Form>,
    takes_temperature: Cell<bool>,
    /// An embedding model of the same provider. Where the chosen model is local, so is this.
    embedder: OnceCell<String>,
    /// Held while the person is asked, so that candidates do not all ask at once.
    asking: Mutex<()>,
    refusals: Cell<u32>,
}

impl<T: Transport> Client<T> {
    pub fn new(settings: ModelSettings, policy: HostPolicy, transport: T) -> Self {
        let (reach, form) = (Cell::new(None), Cell::new(Form::Schema));
        Self {
            settings,
            policy,
            transport,
            reach,
            form,
            takes_temperature: true.into(),
            embedder: OnceCell::new(),
            asking: Mutex::new(()),
            refusals: 0.into(),
        }
    }

    pub fn settings(&self) -> &ModelSettings {
        &self.settings
    }

    fn wire(&self) -> &'static dyn Wire {
        wire::of(self.settings.provider)
    }

    pub async fn reach(&self) -> Result<Reach, ModelError> {
        if let Some(reach) = self.reach.get() {
            return Ok(reach);
        }
        if self.settings.model.trim().is_empty() {
            return Err(ModelError::NoModel);
        }
        let mut is_local = self.settings.provider == Provider::Device;
        if self.settings.provider == Provider::Ollama && self.settings.endpoint.is_loopback() {
            // Only the list says whether Ollama runs a model itself. Where it does not say, the
            // model counts as remote.
            let listed = self.listed().await;
            if let Some(model) = listed.iter().flatten().find(|it| it.embeds && !it.is_relayed) {
                self.embedder.get_or_init(|| model.name.clone());
            }
            match listed.and_then(|listed| self.chosen(listed)) {
                Ok(model) if model.is_relayed => self.form.set(Form::Free),
                Ok(_) => is_local = true,
                Err(error @ (ModelError::Unreachable { .. } | ModelError::TimedOut(_))) => {
                    return Err(error);
                }
                Err(error) if !self.policy.remote_models => return Err(error),
                Err(_) => {}
            }
        }
        if !is_local && !self.policy.remote_models {
            return Err(ModelError::RemoteForbidden);
        }
        let usual = if is_local { Level::Samples } else { Level::Schema };
        let level = self.settings.level.unwrap_or(usual).min(self.policy.max_disclosure);
        self.reach.set(Some(Reach { level, is_local }));
        Ok(Reach { level, is_local })
    }

    pub async fn models(&self) -> Result<Vec<String>, ModelError> {
        Ok(self
            .listed()
            .await?
            .into_iter()
            .filter(|model| !model.is_mute)
            .map(|model| model.name)
            .collect())
    }

    /// Checks the endpoint, the key, the model and the quota with one tiny request.
    pub async fn test(&self) -> Result<Reach, ModelError> {
        match self.complete(&Prompt::greeting(), 0, &|_| {}).await?.text.trim() {
            "" => Err(ModelError::Empty),
            _ => self.reach().await,
        }
    }

    /// Streams one reply, showing `on_text` what has come so far.
    pub async fn complete(
        &self,
        prompt: &Prompt,
        variant: u32,
        on_text: &dyn Fn(&str),
    ) -> Result<Completion, ModelError> {
        let reach = self.reach().await?;
        if prompt.level() > Some(reach.level) {
            return Err(ModelError::Withheld);
        }
        if !prompt.fits(self.settings.context()) {
            return Err(ModelError::ContextExceeded);
        }
        let mut retries = 0;
        loop {
            let (form, takes_temperature) = (self.form.get(), self.takes_temperature.get());
            let (url, body) = self.wire().chat(&Chat {
                settings: &self.settings,
                prompt,
                form,
                variant,
                takes_temperature,
            });
            let request = Outbound {
                body: Some(body.to_string()),
                level: prompt.level(),
                names: prompt.names().to_vec(),
                is_remote: !reach.is_local,
                ..self.bare_request(url.into())
            };
            if !self.is_approved(&request).await {
                return Err(ModelError::Withheld);
            }
            let whole = self.settings.timeout.saturating_mul(TIMEOUTS_IN_A_REPLY);
            let error = match self.within(whole, self.stream(&request, on_text)).await? {
                Ok(reply) => {
                    return Ok(Completion { text: request.without_key(&reply.text), ..reply });
                }
                Err(error) => error,
            };
            match &error {
                ModelError::Rejected { detail, .. }
                    if takes_temperature && detail.contains("temperature") =>
                {
                    self.takes_temperature.set(false);
                }
                ModelError::Rejected { detail, .. } | ModelError::Busy { detail, .. }
                    if form != Form::Free && wire::is_about_form(detail) =>
                {
                    self.form.set(if form == Form::Schema { Form::AnyJson } else { Form::Free });
                }
                ModelError::RateLimited { delay, .. } | ModelError::Busy { delay, .. }
                    if retries < RETRIES && delay.is_none_or(|delay| delay <= LONGEST_WAIT) =>
                {
                    self.transport.sleep(delay.unwrap_or(Duration::from_secs(1 << retries))).await;
                    retries += 1;
                }
                _ => return Err(error),
            }
        }
    }

    /// `None` if there is no time, or no reply within it.
    pub async fn complete_within(
        &self,
        time: Duration,
        prompt: &Prompt,
        variant: u32,
    ) -> Option<Result<Completion, ModelError>> {
        match time.is_zero() {
            true => None,
            false => self.within(time, self.complete(prompt, variant, &|_| {})).await.ok(),
        }
    }

    /// One refusal answers for all the requests that were waiting for it.
    async fn is_approved(&self, request: &Outbound) -> bool {
        let refusals = self.refusals.get();
        let _turn = self.asking.lock().await;
        let is_approved = refusals == self.refusals.get() && self.transport.approve(request).await;
        self.refusals.set(self.refusals.get() + u32::from(!is_approved));
        is_approved
    }

    async fn stream(
        &self,
        request: &Outbound,
        on_text: &dyn Fn(&str),
    ) -> Result<Completion, ModelError> {
        let mut incoming = self.open(request).await?;
        let (mut events, mut reply) = (Events::default(), Completion::default());
        let (mut bytes, mut understood, mut is_whole) = (0, false, false);
        loop {
            let chunk = self.within(self.settings.timeout, incoming.body.next()).await?;
            let chunk = chunk.and_then(Result::ok);
            let arrived = match &chunk {
                Some(chunk) => events.push(chunk),
                None => events.end_line().into_iter().collect(),
            };
            for event in arrived {
                if !event["error"].is_null() {
                    return Err(self.explain(request, 200, &event, "", None));
                }
                understood = true;
                is_whole |= self.wire().absorb(&event, &mut reply)?;
                on_text(&reply.text);
                // A proxy may hold the connection open after the last event.
                if event["done"] == true && is_whole {
                    return Ok(reply);
                }
            }
            match chunk {
                Some(_) if bytes > MAX_REPLY_BYTES => return Err(ModelError::TooLong),
                Some(chunk) => bytes += chunk.len(),
                None if is_whole => return Ok(reply),
                None if understood || bytes == 0 => return Err(ModelError::CutOff),
                None => return Err(ModelError::NotThisProvider),
            }
        }
    }

    async fn listed(&self) -> Result<Vec<Listed>, ModelError> {
        let (mut all, mut page) = (Vec::new(), None);
        for _ in 0..20 {
            let url = self.wire().models_url(&self.settings, page.as_deref());
            let body = match self.open(&self.bare_request(url.into())).await {
                Err(ModelError::UnknownModel { .. } | ModelError::NotPulled(_)) => String::new(),
                opened => self.read_all(opened?).await?,
            };
            let listing =
                serde_json::from_str(&body).ok().and_then(|json| self.wire().models(&json));
            let (models, next) = listing.ok_or(ModelError::NotThisProvider)?;
            all.extend(models);
            page = next;
            if page.is_none() {
                break;
            }
        }
        Ok(all)
    }

    fn chosen(&self, listed: Vec<Listed>) -> Result<Listed, ModelError> {
        let name = &self.settings.model;
        let mut listed = listed.into_iter();
        let found =
            listed.find(|it| it.name == *name || it.name.strip_suffix(":latest") == Some(name));
        found.ok_or_else(|| ModelError::NotPulled(name.clone()))
    }

    fn bare_request(&self, url: String) -> Outbound {
        let ModelSettings { provider, endpoint, key, .. } = self.settings.clone();
        let is_remote = !endpoint.is_loopback();
        Outbound {
            provider,
            endpoint,
            key,
            url,
            body: None,
            level: None,
            names: Vec::new(),
            is_remote,
        }
    }

    /// Every request goes through here. Gives the reply only where its status is a success.
    async fn open(&self, request: &Outbound) -> Result<Incoming, ModelError> {
        if request.is_remote && !self.policy.remote_models {
            return Err(ModelError::RemoteForbidden);
        }
        let sent = self.within(self.settings.timeout, self.transport.send(request)).await?;
        let incoming = sent.map_err(|cause| ModelError::Unreachable {
            provider: self.settings.provider,
            endpoint: self.settings.endpoint.to_string(),
            origin: self.transport.page_origin(),
            cause: request.without_key(&cause),
        })?;
        if (200..300).contains(&incoming.status) {
            return Ok(incoming);
        }
        let (status, delay) =
            (incoming.status, incoming.retry_after.as_deref().and_then(wire::seconds));
        let body = self.read_all(incoming).await?;
        let json: Value = serde_json::from_str(&body).unwrap_or_default();
        // Gemini wraps the error of a streaming call in an array.
        Err(self.explain(request, status, json.get(0).unwrap_or(&json), &body, delay))
    }

    fn explain(
        &self,
        request: &Outbound,
        status: u16,
        reply: &Value,
        raw: &str,
        delay: Option<Duration>,
    ) -> ModelError {
        let (status, detail) = wire::read_error(status, reply, raw);
        let complaint = Complaint {
            status,
            error: &reply["error"],
            detail: request.without_key(detail).chars().take(600).collect(),
            delay,
            model: &self.settings.model,
            origin: self.transport.page_origin(),
        };
        wire::explain(self.wire(), complaint)
    }

    async fn read_all(&self, mut incoming: Incoming) -> Result<String, ModelError> {
        let mut bytes = Vec::new();
        let read = async {
            while bytes.len() < MAX_REPLY_BYTES
                && let Some(Ok(chunk)) = incoming.body.next().await
            {
                bytes.extend(chunk);
            }
        };
        self.within(self.settings.timeout, read).await?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    async fn within<O>(
        &self,
        limit: Duration,
        work: impl Future<Output = O>,
    ) -> Result<O, ModelError> {
        match select(pin!(work), pin!(self.transport.sleep(limit))).await {
            Either::Left((outcome, _)) => Ok(outcome),
            Either::Right(_) => Err(ModelError::TimedOut(limit)),
        }
    }
}
