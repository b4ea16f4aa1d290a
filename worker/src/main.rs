//! The web worker: messages and files in, engine calls out. It knows nothing of models or keys.

mod file;

use std::cell::RefCell;
use std::io::BufReader;
use std::rc::Rc;

use asktab_engine::{Engine, Extras, Learner};
use asktab_protocol::{Envelope, Request, WorkerEvent};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_split_helpers::{SplitLoaderError, wasm_split};
use web_sys::{Blob, DedicatedWorkerGlobalScope, MessageEvent};

use crate::file::BlobReader;

/// Each slice of a file is a round trip to the browser's process, so they are large.
const SLICE_BYTES: f64 = (16 << 20) as f64;
/// Work that was waiting for the engine arrives within this time, and then nothing is rehearsed.
const IDLE_MS: i32 = 100;

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(event: &WorkerEvent) {
    let json = serde_json::to_string(event).expect_throw("events are plain data");
    scope().post_message(&json.into()).expect_throw("text can always be posted");
}

fn post_file(bytes: Vec<u8>) {
    let parts = Array::of1(&Uint8Array::from(&bytes[..]));
    let file = Blob::new_with_u8_array_sequence(&parts).expect_throw("bytes make a blob");
    scope().post_message(&file).expect_throw("a blob can always be posted");
}

#[wasm_split(extras, fallible)]
fn extras() -> Result<Extras, SplitLoaderError> {
    Ok(Extras::linked())
}

#[wasm_split(learner, fallible)]
fn learner() -> Result<Learner, SplitLoaderError> {
    Ok(Learner::linked())
}

/// A message is an array: the envelope as JSON and, after it, any files. The page sends the next
/// only after this one's answer.
async fn receive(engine: Rc<RefCell<Engine>>, message: Array) {
    let json = message.get(0).as_string().unwrap_or_default();
    let envelope: Envelope = serde_json::from_str(&json).expect_throw("the page sends envelopes");
    let needs_readers =
        |file: JsValue| asktab_engine::needs_readers(BlobReader::new(file.into(), drop));
    let needs_extras = match envelope.request {
        Request::Export { .. } | Request::Extend { .. } | Request::Search(_) => true,
        Request::Load { ref parts, .. } if parts.iter().any(|it| it.options.is_document) => true,
        Request::Load { .. } | Request::Sheets => message.iter().skip(1).any(needs_readers),
        _ => false,
    };
    if needs_extras {
        // Where the download fails, the engine says so.
        let extras = extras().await.ok();
        engine.borrow_mut().extras = extras;
    }
    if matches!(envelope.request, Request::Learn(_)) {
        let learner = learner().await.ok();
        engine.borrow_mut().learner = learner;
    }
    answer(&mut engine.borrow_mut(), envelope, &message);
}

fn answer(engine: &mut Engine, Envelope { id, request }: Envelope, message: &Array) {
    let count = f64::from(message.length() - 1);
    let files = message.iter().skip(1).zip(0..).map(|(file, before): (_, u32)| {
        let fraction = move |own: f64| (f64::from(before) + own) / count;
        let report = move |own| post(&WorkerEvent::Progress { id, fraction: fraction(own) });
        let file: Blob = file.unchecked_into();
        BufReader::with_capacity(
            file.size().clamp(1.0, SLICE_BYTES) as usize,
            BlobReader::new(file, report),
        )
    });
    let outcome = engine.answer(request, files, post_file);
    post(&WorkerEvent::Done { id, outcome });
}

fn main() {
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.payload_as_str().unwrap_or("an internal error").to_owned();
        post(&WorkerEvent::Panicked { message });
    }));
    let engine = Rc::new(RefCell::new(Engine::without_extras()));
    let rehearse = Closure::once_into_js(|| drop(asktab_engine::rehearse()));
    let rehearsal = scope()
        .set_timeout_with_callback_and_timeout_and_arguments_0(rehearse.unchecked_ref(), IDLE_MS)
        .expect_throw("a worker has timers");
    let on_message = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        scope().clear_timeout_with_handle(rehearsal);
        wasm_bindgen_futures::spawn_local(receive(engine.clone(), event.data().unchecked_into()));
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    post(&WorkerEvent::Ready);
}
