//! `asktab serve`: the page on loopback, with this process in the place of its worker.

mod gate;
mod sessions;
mod site;

use std::io::Cursor;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use asktab_analyst::Database;
use asktab_loopback::Server;
use asktab_protocol::{Envelope, WorkerEvent};
use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use serde_json::json;

pub use self::gate::Gate;
use self::sessions::Sessions;
use self::site::Site;
pub use self::site::{kept_site, site_beside};
use crate::arguments::Serving;
use crate::files::Files;
use crate::interrupt::on_interrupt;
use crate::printout::Printout;

/// The browser keeps a person's work by port, so it is the same from start to start where it can be.
const USUAL_PORT: u16 = 8470;
/// The lengths of a body's parts: the message as JSON, and then any files.
const SIZES: &str = "asktab-sizes";
/// The engine holds no more than this.
const MOST_BODY_BYTES: usize = 2 << 30;

pub type Refusal = (StatusCode, &'static str);

const UNCLEAR: Refusal = (StatusCode::BAD_REQUEST, "The request cannot be read.");
const ENDED: Refusal =
    (StatusCode::GONE, "The companion no longer holds this page's tables. Ask again.");

struct Companion {
    gate: Gate,
    sessions: Sessions,
}

/// Prints its address, and then serves until it is interrupted.
pub fn run(serving: &Serving, as_json: bool) -> Result<Printout> {
    let site = Site::find(serving.site.as_deref())?;
    let files = Files::load(&serving.files)?;
    let server =
        Server::listen(serving.port, USUAL_PORT).context("Asktab cannot listen on that port")?;
    let gate = Gate::new(server.port)?;
    let (url, catalog) = (gate.url_of(""), files.catalog());
    let tables = catalog.tables.len();
    let companion = Arc::new(Companion { gate, sessions: Sessions::new(files.into_engine()) });
    let interrupted = companion.clone();
    on_interrupt(move || interrupted.sessions.close_all())?;
    let text = format!(
        "Asktab is at {url}\nTables: {tables}. Keep the address to yourself. Ctrl-C stops it."
    );
    Printout::plain(text, json!({"url": url})).with_servers(&catalog).print(as_json);

    let sessions = Router::new().route("/sessions/{name}", post(answer).delete(close));
    let routes = site.routes().merge(sessions.with_state(companion.clone()));
    let routes = routes.layer(from_fn_with_state(companion, admit));
    server.run(routes)?;
    Err(anyhow!("Asktab can take no more connections."))
}

async fn admit(
    companion: State<Arc<Companion>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let is_for_site = request.method().is_safe() && !request.uri().path().starts_with("/sessions/");
    if !companion.gate.is_for_us(request.headers()) {
        Err((
            StatusCode::FORBIDDEN,
            "Asktab answers only its own page, at the address that it printed.",
        ))
    } else if !is_for_site && !companion.gate.has_token(request.headers()) {
        Err((
            StatusCode::UNAUTHORIZED,
            "Open the whole address that asktab serve printed. It changes at each start.",
        ))
    } else {
        Ok(next.run(request).await)
    }
}

/// An engine blocks, and has a runtime of its own, so it is neither used nor dropped on the server's thread.
async fn apart<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Refusal> {
    let (sender, reply) = futures::channel::oneshot::channel();
    let thread = std::thread::Builder::new().stack_size(asktab_engine::STACK_BYTES);
    thread.spawn(move || sender.send(work()).is_ok()).map_err(|_| ENDED)?;
    reply.await.map_err(|_| ENDED)
}

async fn close(
    companion: State<Arc<Companion>>,
    Path(session): Path<String>,
) -> Result<StatusCode, Refusal> {
    apart(move || companion.sessions.close(&session)).await.map(|()| StatusCode::NO_CONTENT)
}

async fn parts_of(request: Request) -> Result<Vec<Bytes>, Refusal> {
    let sizes = field(request.headers(), SIZES).ok_or(UNCLEAR)?.split(',').map(str::parse);
    let sizes: Vec<usize> = sizes.collect::<Result<_, _>>().map_err(|_| UNCLEAR)?;
    let total = sizes.iter().fold(0, |sum: usize, it| sum.saturating_add(*it));
    if total > MOST_BODY_BYTES {
        let why = "A file over 2 GB is not held in memory. Name it when you start asktab serve.";
        return Err((StatusCode::PAYLOAD_TOO_LARGE, why));
    }
    let body = axum::body::to_bytes(request.into_body(), total).await;
    let mut body = body.ok().filter(|it| it.len() == total).ok_or(UNCLEAR)?;
    Ok(sizes.into_iter().map(|size| body.split_to(size)).collect())
}

async fn answer(
    companion: State<Arc<Companion>>,
    Path(session): Path<String>,
    request: Request,
) -> Result<Response, Refusal> {
    let mut parts = parts_of(request).await?;
    let Envelope { id, request } = serde_json::from_slice(&parts.remove(0)).map_err(|_| UNCLEAR)?;
    let work = move || {
        let session = companion.sessions.get(&session, id == 1).ok_or(ENDED)?;
        let mut file = None;
        let outcome =
            session.answer(request, parts.into_iter().map(Cursor::new), |it| file = Some(it));
        let mut body =
            serde_json::to_vec(&WorkerEvent::Done { id, outcome }).expect("events are plain data");
        let sizes = [body.len()].into_iter().chain(file.as_ref().map(Vec::len));
        let sizes = Vec::from_iter(sizes.map(|it| it.to_string())).join(",");
        body.extend(file.unwrap_or_default());
        Ok(([(SIZES, sizes)], body).into_response())
    };
    apart(work).await?
}

fn field<'a>(headers: &'a HeaderMap, name: &'static str) -> Option<&'a str> {
    // One that is no text must not pass for one that is absent.
    headers.get(name).map(|it| it.to_str().unwrap_or_default())
}
