//! One running worker. Dropping it ends the worker, whatever it is doing.

use std::cell::Cell;
use std::rc::Rc;

use asktab_protocol::{Envelope, Failure, FailureKind, Request, Response, WorkerEvent};
use futures::StreamExt;
use futures::channel::mpsc;
use js_sys::Array;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, BlobPropertyBag, ErrorEvent, Event, MessageEvent, Url, Worker};

use crate::locale::{t, tf};

/// The engine's code. The page holds it, so that starting again needs no network.
#[derive(Clone)]
pub struct Program {
    pub glue: String,
    pub module: JsValue,
}

pub struct Process {
    worker: Worker,
    script_url: String,
    events: mpsc::UnboundedReceiver<WorkerEvent>,
    sent: u64,
    /// What the last export wrote.
    pub exported: Rc<Cell<Option<Blob>>>,
    _listener: Closure<dyn FnMut(Event)>,
}

fn crashed(cause: &str) -> Failure {
    let message = tf(
        "The engine stopped ({0}). The query or file may need more memory than the tab has, or the file may be damaged. Your tables are being read again.",
        &[cause],
    );
    Failure::new(FailureKind::Crashed, message)
}

impl Process {
    /// Starts from a blob, since a worker loaded by URL would escape the page's policy. The
    /// compiled `module` comes by message, so the worker fetches no engine of its own.
    pub fn start(Program { glue, module }: &Program) -> Result<Self, JsValue> {
        let script = format!(
            "{glue}\nonmessage = (event) => wasm_bindgen.initSync({{ module: event.data }});"
        );
        let options = BlobPropertyBag::new();
        options.set_type("text/javascript");
        let blob = Blob::new_with_str_sequence_and_options(&Array::of1(&script.into()), &options)?;
        let script_url = Url::create_object_url_with_blob(&blob)?;
        let worker = Worker::new(&script_url)?;
        let (sender, events) = mpsc::unbounded();
        let exported = Rc::new(Cell::new(None));
        let received = exported.clone();
        let listener = Closure::<dyn FnMut(Event)>::new(move |event: Event| {
            let data = event.dyn_ref::<MessageEvent>().map(MessageEvent::data).unwrap_or_default();
            if let Some(file) = data.dyn_ref::<Blob>() {
                return received.set(Some(file.clone()));
            }
            let said = data.as_string().and_then(|json| serde_json::from_str(&json).ok());
            let message = event
                .dyn_ref::<ErrorEvent>()
                .map_or(t("no reason given").into(), ErrorEvent::message);
            event.prevent_default();
            sender.unbounded_send(said.unwrap_or(WorkerEvent::Panicked { message })).ok();
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        worker.post_message(module)?;
        Ok(Self { worker, script_url, events, sent: 0, exported, _listener: listener })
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
        self.worker.post_message(&message).map_err(|_| crashed(t("no reason given")))?;
        while let Some(event) = self.events.next().await {
            match event {
                WorkerEvent::Progress { fraction, .. } => on_progress(fraction),
                WorkerEvent::Done { id, outcome } if id == self.sent => return outcome,
                WorkerEvent::Panicked { message } => return Err(crashed(&message)),
                WorkerEvent::Ready | WorkerEvent::Done { .. } => {}
            }
        }
        Err(crashed(t("no reason given")))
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
