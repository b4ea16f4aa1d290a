//! One running worker. Dropping it ends the worker, whatever it is doing.

use std::cell::Cell;
use std::rc::Rc;

use asktab_protocol::{Envelope, Failure, FailureKind, Request, Response, WorkerEvent};
use futures::StreamExt;
use futures::channel::mpsc;
use js_sys::{Array, Function};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, ErrorEvent, Event, MessageEvent, Worker};

use crate::locale::{t, tf};

pub struct Process {
    worker: Worker,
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
    pub fn start(start_worker: &Function) -> Result<Self, JsValue> {
        let worker: Worker = start_worker.call0(&JsValue::NULL)?.unchecked_into();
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
        Ok(Self { worker, events, sent: 0, exported, _listener: listener })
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
    }
}
