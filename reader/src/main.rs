//! The web worker that reads one document and is then ended, so a damaged file harms nothing else.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DedicatedWorkerGlobalScope, FileReaderSync, MessageEvent};

use asktab_documents::{MAX_FILE_BYTES, Unreadable};

/// The message is the file's name and the file. The reply is JSON: its extracts, or why there are none.
fn read(message: &Array) -> String {
    let (name, file) =
        (message.get(0).as_string().unwrap_or_default(), message.get(1).unchecked_into::<Blob>());
    let bytes = match file.size() as u64 > MAX_FILE_BYTES {
        true => Err(Unreadable::TooLarge),
        false => (FileReaderSync::new().and_then(|it| it.read_as_array_buffer(&file)))
            .map_err(|_| Unreadable::Gone),
    };
    let extracts =
        bytes.and_then(|it| asktab_documents::read(&name, &Uint8Array::new(&it).to_vec()));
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
