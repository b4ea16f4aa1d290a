//! The web worker that reads one document and is then ended, so a damaged file harms nothing else.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DedicatedWorkerGlobalScope, FileReaderSync, MessageEvent};

use asktab_documents::{Unreadable, check_size};

const SIGNATURE_BYTES: i32 = 16;

/// The message is the file's name and the file. The reply is JSON: its extracts, or why there are none.
fn read(message: &Array) -> String {
    let (name, file) =
        (message.get(0).as_string().unwrap_or_default(), message.get(1).unchecked_into::<Blob>());
    let bytes = |blob: Result<Blob, JsValue>| {
        let buffer = blob.and_then(|it| FileReaderSync::new()?.read_as_array_buffer(&it));
        buffer.map(|it| Uint8Array::new(&it).to_vec()).map_err(|_| Unreadable::Gone)
    };
    let extracts = bytes(file.slice_with_i32_and_i32(0, SIGNATURE_BYTES))
        .and_then(|head| check_size(&head, file.size() as u64))
        .and_then(|()| asktab_documents::read(&name, &bytes(Ok(file))?));
    serde_json::json!(extracts.map_err(|it| it.to_string())).to_string()
}

fn main() {
    let scope = || js_sys::global().unchecked_into::<DedicatedWorkerGlobalScope>();
    let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        scope()
            .post_message(&read(event.data().unchecked_ref()).into())
            .expect_throw("text can always be posted");
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
}
