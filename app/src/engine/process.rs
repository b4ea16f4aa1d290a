//! One running worker. Dropping it ends the worker, whatever it is doing.

use asktab_protocol::{Envelope, Failure, FailureKind, Request, Response, WorkerEvent};
use futures::StreamExt;
use futures::channel::mpsc;
use js_sys::Array;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, BlobPropertyBag, ErrorEvent, Event, MessageEvent, Url, Worker};

use crate::outbound::site_url;

pub struct Process {
    worker: Worker,
    script_url: String,
    events: mpsc::UnboundedReceiver<WorkerEvent>,
    sent: u64,
    _listener: Closure<dyn FnMut(Event)>,
}

fn crashed(cause: &str) -> Failure {
    let message = format!(
        "The engine stopped ({cause}). The query or file may need more memory than the tab has, or \
         the file may be damaged. Your tables are being read again."
    );
    Failure::new(FailureKind::Crashed, message)
}

impl Process {
    /// Starts from a blob, since a worker loaded by URL would escape the page's policy. The
    /// compiled `module` comes by message, so the worker fetches no engine of its own.
    pub fn start(module: &JsValue) -> Result<Self, JsValue> {
        let glue = serde_json::Value::from(site_url("asktab-worker.js"));
        let script = format!(
            "importScripts({glue}); onmessage = (event) => wasm_bindgen.initSync({{ module: event.data }});"
        );
        let options = BlobPropertyBag::new();
        options.set_type("text/javascript");
        let blob = Blob::new_with_str_sequence_and_options(&Array::of1(&script.into()), &options)?;
        let script_url = Url::create_object_url_with_blob(&blob)?;
        let worker = Worker::new(&script_url)?;
        let (sender, events) = mpsc::unbounded();
        let listener = Closure::<dyn FnMut(Event)>::new(move |event: Event| {
            let json = event.dyn_ref::<MessageEvent>().and_then(|it| it.data().as_string());
            let said = json.and_then(|json| serde_json::from_str(&json).ok());
            let message =
                event.dyn_ref::<ErrorEvent>().map_or("no reason given".into(), ErrorEvent::message);
            event.prevent_default();
            sender.unbounded_send(said.unwrap_or(WorkerEvent::Panicked { message })).ok();
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        worker.post_message(module)?;
        Ok(Self { worker, script_url, events, sent: 0, _listener: listener })
    }

    /// Whether the worker reported an error while it had nothing to do.
    pub fn has_failed(&mut self) -> bool {
        let mut unread = std::iter::from_fn(|| self.events.try_recv().ok());
        unread.any(|event| matches!(event, WorkerEvent::Panicked { .. }))
    }

    /// After a failure of the kind `Crashed`, the process must be dropped.
    pub async fn call(
        &mut self,
        request: Request,
        files: &[Blob],
        on_progress: &dyn Fn(f64),
    ) -> Result<Response, Failure> {
        self.sent += 1;
        let json = serde_json::json!(Envelope { id: self.sent, request }).to_string();
        let message = Array::of1(&json.into()).concat(&files.iter().collect());
        self.worker.post_message(&message).map_err(|_| crashed("it took no message"))?;
        while let Some(event) = self.events.next().await {
            match event {
                WorkerEvent::Progress { fraction, .. } => on_progress(fraction),
                WorkerEvent::Done { id, outcome } if id == self.sent => return outcome,
                WorkerEvent::Panicked { message } => return Err(crashed(&message)),
                WorkerEvent::Ready | WorkerEvent::Done { .. } => {}
            }
        }
        Err(crashed("it went silent"))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
        Url::revoke_object_url(&self.script_url).ok();
    }
}
