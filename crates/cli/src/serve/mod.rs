//! `asktab serve`: the page on loopback, with this process in the place of its worker.

mod gate;
mod sessions;
mod site;

use std::io::{Cursor, Read, Write};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use asktab_analyst::Database;
use asktab_protocol::{Envelope, WorkerEvent};
use serde_json::json;
use tiny_http::{HTTPVersion, Header, Method, Request, Response, ResponseBox, Server};

pub use self::gate::Gate;
use self::sessions::Sessions;
use self::site::Site;
use crate::arguments::Serving;
use crate::files::Files;
use crate::interrupt::on_interrupt;
use crate::printout::Printout;

/// The browser keeps a person's work by port, so it is the same from start to start where it can be.
const USUAL_PORT: u16 = 8470;
/// The lengths of a body's parts: the message as JSON, and then any files.
const SIZES: &str = "Asktab-Sizes";
/// The engine holds no more than this.
const MOST_BODY_BYTES: u64 = 2 << 30;

struct Companion {
    gate: Gate,
    site: Site,
    sessions: Sessions,
}

/// Prints its address, and then serves until it is interrupted.
pub fn run(serving: &Serving, as_json: bool) -> Result<Printout> {
    let site = Site::find(serving.site.as_deref())?;
    let files = Files::load(&serving.files)?;
    let listen = |port: u16| Server::http(("127.0.0.1", port));
    let server = (serving.port)
        .map_or_else(|| listen(USUAL_PORT).or_else(|_| listen(0)), listen)
        .map_err(|error| anyhow!("Asktab cannot listen on that port: {error}"))?;
    let gate = Gate::new(server.server_addr().to_ip().map_or(0, |it| it.port()))?;
    let (url, catalog) = (gate.url_of(""), files.catalog());
    let tables = catalog.tables.len();
    let companion =
        Arc::new(Companion { gate, site, sessions: Sessions::new(files.into_engine()) });
    let interrupted = companion.clone();
    on_interrupt(move || interrupted.sessions.close_all())?;
    let text = format!(
        "Asktab is at {url}\nTables: {tables}. Keep the address to yourself. Ctrl-C stops it."
    );
    Printout::plain(text, json!({"url": url})).with_servers(&catalog).print(as_json);

    for mut request in server.incoming_requests() {
        let companion = companion.clone();
        std::thread::Builder::new().stack_size(asktab_engine::STACK_BYTES).spawn(move || {
            let response = companion.respond(&mut request);
            // A page that has left is no fault of the companion's.
            send(request, response.with_header(header("X-Content-Type-Options", "nosniff"))).ok()
        })?;
    }
    Err(anyhow!("Asktab can take no more connections."))
}

impl Companion {
    fn respond(&self, request: &mut Request) -> ResponseBox {
        if !self.gate.is_for_us(request) {
            return refusal(
                403,
                "Asktab answers only its own page, at the address that it printed.",
            );
        }
        let path = request.url().split('?').next().unwrap_or_default().to_owned();
        match (request.method(), path.strip_prefix("/sessions/")) {
            (Method::Get | Method::Head, None) => self.site.file(&path),
            _ if !self.gate.has_token(request) => refusal(
                401,
                "Open the whole address that asktab serve printed. It changes at each start.",
            ),
            (Method::Post, Some(session)) => self.answer(session, request).unwrap_or_else(|it| it),
            (Method::Delete, Some(session)) => {
                self.sessions.close(session);
                Response::empty(204).boxed()
            }
            _ => refusal(404, "There is nothing here."),
        }
    }

    fn answer(&self, session: &str, request: &mut Request) -> Result<ResponseBox, ResponseBox> {
        let unclear = || refusal(400, "The request cannot be read.");
        let sizes = field(request, SIZES).ok_or_else(unclear)?.split(',').map(str::parse);
        let sizes: Vec<u64> = sizes.collect::<Result<_, _>>().map_err(|_| unclear())?;
        if sizes.iter().fold(0, |sum: u64, it| sum.saturating_add(*it)) > MOST_BODY_BYTES {
            return Err(refusal(
                413,
                "A file over 2 GB is not held in memory. Name it when you start asktab serve.",
            ));
        }
        let mut parts = Vec::new();
        for size in sizes {
            let mut part = Vec::new();
            let read = request.as_reader().take(size).read_to_end(&mut part);
            read.ok().filter(|it| *it as u64 == size).ok_or_else(unclear)?;
            parts.push(part);
        }
        let Envelope { id, request } =
            serde_json::from_slice(&parts.remove(0)).map_err(|_| unclear())?;
        let ended = || refusal(410, "The companion no longer holds this page's tables. Ask again.");
        let session = self.sessions.get(session, id == 1).ok_or_else(ended)?;

        let mut file = None;
        let outcome =
            session.answer(request, parts.into_iter().map(Cursor::new), |it| file = Some(it));
        let mut body =
            serde_json::to_vec(&WorkerEvent::Done { id, outcome }).expect("events are plain data");
        let sizes = [body.len()].into_iter().chain(file.as_ref().map(Vec::len));
        let sizes = Vec::from_iter(sizes.map(|it| it.to_string())).join(",");
        body.extend(file.unwrap_or_default());
        let response = Response::from_data(body).with_header(header(SIZES, &sizes));
        Ok(response.with_header(header("Cache-Control", "no-store")).boxed())
    }
}

/// As HTTP/1.0, so that the browser closes the connection. Of several that come at once, tiny_http
/// may leave one waiting until another has ended.
pub fn send(request: Request, response: ResponseBox) -> std::io::Result<()> {
    let (is_head, mut socket) = (*request.method() == Method::Head, request.into_writer());
    response.raw_print(&mut socket, HTTPVersion(1, 0), &[], is_head, None)?;
    socket.flush()
}

fn field<'a>(request: &'a Request, name: &'static str) -> Option<&'a str> {
    request.headers().iter().find(|it| it.field.equiv(name)).map(|it| it.value.as_str())
}

pub fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("these headers are ASCII")
}

pub fn refusal(status: u16, why: &str) -> ResponseBox {
    Response::from_string(why).with_status_code(status).boxed()
}
