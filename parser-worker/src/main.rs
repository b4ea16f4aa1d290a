//! The web worker that runs the trained parser's network.

use asktab_parser::{Hypothesis, Network};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// The first message is the encoder's two files, and each later one an input as JSON.
fn answer(network: &mut Option<Network>, message: &JsValue) -> Result<Vec<Hypothesis>, Failure> {
    if let Some(files) = message.dyn_ref::<Array>() {
        let [layers, vocabulary] = [0, 1].map(|it| Uint8Array::new(&files.get(it)).to_vec());
        *network = Some(Network::load([&layers, &vocabulary])?);
        return Ok(Vec::new());
    }
    let input = serde_json::from_str(&message.as_string().unwrap_or_default())?;
    network.as_mut().ok_or("it has no weights")?.parse(&input)
}

fn main() {
    let scope = || js_sys::global().unchecked_into::<DedicatedWorkerGlobalScope>();
    let mut network = None;
    let on_message = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        let reply = answer(&mut network, &event.data()).map_err(|error| error.to_string());
        scope()
            .post_message(&serde_json::json!(reply).to_string().into())
            .expect_throw("text can always be posted");
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
}
