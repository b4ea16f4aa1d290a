//! The only module that uses the network: for the site's own files, and for the chosen model.
//!
//! The page's policy lets it connect to the site alone. A model is reached through the `fetch` of a
//! hidden frame, whose own policy is narrowed to that one endpoint.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use asktab_llm::{Incoming, LedgerEntry, Outbound, Provider, Transport};
use futures::StreamExt;
use gloo_net::http::{Method, Request, RequestBuilder, Response};
use js_sys::{Promise, Uint8Array};
use leptos::prelude::{document, window};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, HtmlIFrameElement, ReferrerPolicy, RequestCredentials, RequestRedirect,
};

use crate::browser::{describe, device};
use crate::models::Models;

/// A file of the site, or `None` where it has no such file.
pub async fn site_file(url: &str) -> Result<Option<Vec<u8>>, String> {
    let response = Request::get(url).send().await.map_err(|error| error.to_string())?;
    match response.status() {
        200 => response.binary().await.map(Some).map_err(|error| error.to_string()),
        404 => Ok(None),
        status => Err(format!("{url} came with status {status}")),
    }
}

/// The hub, and the hosts that it hands its large files to.
const MODEL_HUB: &str = "https://huggingface.co https://*.hf.co";

pub async fn download_model(
    models: Models,
    url: &str,
    on_progress: JsValue,
) -> Result<(), JsValue> {
    // A frame of its own, so that a question to another model does not end the download.
    let frame = Frame::open(MODEL_HUB.to_owned())?;
    let window = narrowed(&frame.element, frame.loaded.clone(), MODEL_HUB).await?;
    let (url, headers) = (url.to_owned(), Vec::new());
    models.record(LedgerEntry {
        method: "GET",
        url: url.clone(),
        headers,
        body: None,
        level: None,
    });
    device::download(&window, &url, on_progress).await
}

/// A frame that can reach one origin. A policy never widens, so another origin needs another frame.
struct Frame {
    origin: String,
    element: HtmlIFrameElement,
    loaded: Promise,
}

thread_local! {
    static FRAME: RefCell<Option<Frame>> = const { RefCell::new(None) };
}

impl Frame {
    fn open(origin: String) -> Result<Self, JsValue> {
        let element: HtmlIFrameElement = document().create_element("iframe")?.unchecked_into();
        element.set_hidden(true);
        element.set_src("model-frame.html");
        let loaded = Promise::new(&mut |resolve, _| element.set_onload(Some(&resolve)));
        document().body().ok_or("the page has no body")?.append_child(&element)?;
        Ok(Self { origin, element, loaded })
    }

    async fn window_for(origin: &str) -> Result<web_sys::Window, JsValue> {
        let (element, loaded) = FRAME.with_borrow_mut(|current| {
            let frame = match current.take().filter(|frame| frame.origin == origin) {
                Some(frame) => frame,
                None => Self::open(origin.to_owned())?,
            };
            let frame = current.insert(frame);
            Ok::<_, JsValue>((frame.element.clone(), frame.loaded.clone()))
        })?;
        narrowed(&element, loaded, origin).await
    }
}

async fn narrowed(
    element: &HtmlIFrameElement,
    loaded: Promise,
    origin: &str,
) -> Result<web_sys::Window, JsValue> {
    JsFuture::from(loaded).await?;
    let unusable = || js_sys::Error::new("the site does not let model-frame.html open in a frame");
    let content = element.content_document().ok_or_else(unusable)?;
    if content.get_element_by_id("narrowed").is_none() {
        let policy = content.create_element("meta")?;
        policy.set_id("narrowed");
        policy.set_attribute("http-equiv", "Content-Security-Policy")?;
        policy.set_attribute("content", &format!("connect-src {origin}"))?;
        content.query_selector("head")?.ok_or_else(unusable)?.append_child(&policy)?;
    }
    Ok(element.content_window().ok_or_else(unusable)?)
}

impl Drop for Frame {
    fn drop(&mut self) {
        self.element.remove();
    }
}

/// Ends a request when whatever holds it is dropped, so that Cancel stops the model too.
struct Abort(AbortController);

impl Drop for Abort {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Serves one question or one test.
pub struct PageTransport {
    models: Models,
    context_tokens: usize,
    /// One "no" stands for all of the question's requests.
    refused: Cell<bool>,
    /// Several candidates go at once, and the person is asked for the first only.
    asking: futures::lock::Mutex<()>,
}

impl PageTransport {
    pub fn new(models: Models, context_tokens: usize) -> Self {
        Self { models, context_tokens, refused: Cell::new(false), asking: Default::default() }
    }

    async fn fetch(&self, request: &Outbound) -> Result<Incoming, JsValue> {
        let abort = Abort(AbortController::new()?);
        let response = Response::from(match request.provider() {
            Provider::Device => device::complete(
                request.body().unwrap_or_default(),
                self.context_tokens,
                &abort.0.signal(),
            ),
            _ => self.fetch_in_frame(request, &abort).await?,
        });
        let chunks = response.body().map(|body| {
            wasm_streams::ReadableStream::from_raw(body.unchecked_into()).into_stream()
        });
        let body = futures::stream::iter(chunks).flatten().map(move |chunk| {
            let _held_until_the_end = &abort;
            chunk.map(|bytes| bytes.unchecked_into::<Uint8Array>().to_vec()).map_err(describe)
        });
        let retry_after = response.headers().get("retry-after");
        Ok(Incoming { status: response.status(), retry_after, body: body.boxed_local() })
    }

    async fn fetch_in_frame(
        &self,
        request: &Outbound,
        abort: &Abort,
    ) -> Result<web_sys::Response, JsValue> {
        let frame = Frame::window_for(&request.endpoint().origin()).await?;
        let mut builder = RequestBuilder::new(request.url())
            .method(if request.body().is_some() { Method::POST } else { Method::GET })
            .credentials(RequestCredentials::Omit)
            .redirect(RequestRedirect::Error)
            .referrer_policy(ReferrerPolicy::NoReferrer)
            .abort_signal(Some(&abort.0.signal()));
        for (name, value) in request.headers() {
            builder = builder.header(name, &value);
        }
        let built = match request.body() {
            Some(body) => builder.body(body),
            None => builder.build(),
        };
        let built = built.map_err(|error| JsError::new(&error.to_string()))?;
        self.models.record(request.ledger_entry());
        let reply = JsFuture::from(frame.fetch_with_request(&built.into())).await?;
        Ok(reply.unchecked_into())
    }
}

impl Transport for PageTransport {
    async fn approve(&self, request: &Outbound) -> bool {
        let _turn = self.asking.lock().await;
        if !self.refused.get() {
            self.refused.set(!self.models.approve(request).await);
        }
        !self.refused.get()
    }

    async fn send(&self, request: &Outbound) -> Result<Incoming, String> {
        self.fetch(request).await.map_err(describe)
    }

    async fn sleep(&self, duration: Duration) {
        // A timer past this length fires at once.
        gloo_timers::future::sleep(duration.min(Duration::from_millis(i32::MAX as u64))).await;
    }

    fn page_origin(&self) -> Option<String> {
        window().location().origin().ok()
    }
}
