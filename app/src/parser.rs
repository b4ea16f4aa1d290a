//! The trained parser, in its worker. `public/parser.js` fetches its weights.

use asktab_parser::{Hypothesis, Input};
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use crate::browser::{describe, parser};

thread_local! {
    /// The share of the weights that has arrived, while they are being downloaded.
    pub static DOWNLOAD: ArcRwSignal<Option<f64>> = ArcRwSignal::new(None);
}

async fn with_progress<T>(work: impl AsyncFnOnce(JsValue) -> T) -> T {
    let show = |share: f64| DOWNLOAD.with(|it| it.set(Some(share).filter(|it| *it < 1.0)));
    let outcome = work(Closure::<dyn Fn(f64)>::new(show).into_js_value()).await;
    show(1.0);
    outcome
}

/// Has the parser ready ahead of need. A failure is reported by the question that meets it next.
pub async fn wake() {
    with_progress(parser::load).await.ok();
}

pub struct PageParser;

impl asktab_analyst::Parser for PageParser {
    fn is_ready(&self) -> bool {
        parser::has_loaded()
    }

    fn parse<'a>(
        &'a self,
        input: &'a Input,
    ) -> LocalBoxFuture<'a, Result<Vec<Hypothesis>, String>> {
        let parse = async move {
            let input = serde_json::json!(input).to_string();
            let reply = with_progress(async |on_progress| parser::parse(&input, on_progress).await);
            let reply = reply.await.map_err(describe)?.as_string();
            serde_json::from_str(&reply.unwrap_or_default()).map_err(|error| error.to_string())?
        };
        parse.boxed_local()
    }
}
