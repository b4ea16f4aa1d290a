//! Documents are read by a worker of their own, into text and tables that the engine loads.

use asktab_protocol::{Extract, Failure, FailureKind};
use asktab_text::DOCUMENT_HEAD_BYTES;
use js_sys::{Array, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, MessageEvent, Worker};

use crate::browser::start_worker;
use crate::locale::t;

/// A file that cannot be opened is left to the engine, which names the cause.
pub async fn is_document(file_name: &str, file: &Blob) -> bool {
    let head = async {
        let start = file.slice_with_i32_and_i32(0, DOCUMENT_HEAD_BYTES as i32)?;
        JsFuture::from(start.array_buffer()).await
    };
    head.await.is_ok_and(|it| asktab_text::is_document(file_name, &Uint8Array::new(&it).to_vec()))
}

/// Ends with the reading, also when that is cancelled.
struct Reader(Worker);

impl Drop for Reader {
    fn drop(&mut self) {
        self.0.terminate();
    }
}

pub async fn extracts(file_name: &str, file: &Blob) -> Result<Vec<Extract>, Failure> {
    let failed = |message: &str| Failure::new(FailureKind::File, message);
    let no_code =
        t("The code for documents could not be downloaded. Check the connection, and try again.");
    let reader =
        Reader(start_worker("reader").await.map_err(|_| failed(no_code))?.unchecked_into());
    let reply = Promise::new(&mut |replied, crashed| {
        reader.0.set_onmessage(Some(&replied));
        reader.0.set_onerror(Some(&crashed));
    });
    let said = async {
        reader.0.post_message(&Array::of2(&file_name.into(), file)).ok()?;
        let event = JsFuture::from(reply).await.ok()?;
        let json = event.unchecked_into::<MessageEvent>().data().as_string()?;
        serde_json::from_str::<Result<Vec<Extract>, String>>(&json).ok()
    };
    let crashed = t("It is damaged, or needs more memory than the tab has.");
    said.await.ok_or_else(|| failed(crashed))?.map_err(|why| failed(&why))
}
