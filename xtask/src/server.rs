//! Serves a folder on loopback.

use std::fs::File;
use std::io::Write;
use std::path::{Component, Path};

use anyhow::{Result, anyhow};
use tiny_http::{HTTPVersion, Header, Method, Request, Response, Server};

const USUAL_PORT: u16 = 8080;

/// With no port given, any free one stands in where the usual one is taken.
pub fn serve(site: &Path, port: Option<u16>) -> Result<()> {
    let listen = |port: u16| Server::http(("127.0.0.1", port));
    let server = port
        .map_or_else(|| listen(USUAL_PORT).or_else(|_| listen(0)), listen)
        .map_err(|error| anyhow!("cannot listen on that port: {error}"))?;
    println!("Asktab is at http://{}/ (Ctrl+C stops it)", server.server_addr());
    std::thread::scope(|threads| {
        for request in server.incoming_requests() {
            // A browser that leaves in mid-download is no fault of the server's.
            threads.spawn(|| respond(site, request).ok());
        }
    });
    Ok(())
}

fn respond(site: &Path, request: Request) -> std::io::Result<()> {
    let asked = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
    let asked = Path::new(if asked.is_empty() { "index.html" } else { asked });
    let path = site.join(asked);
    if !asked.components().all(|part| matches!(part, Component::Normal(_))) || !path.is_file() {
        return request.respond(Response::empty(404));
    }
    let kind = mime_guess::from_path(&path).first_or_octet_stream();
    let mut response = Response::from_file(File::open(path)?);
    for (name, value) in [("Content-Type", kind.as_ref()), ("Cache-Control", "no-cache")] {
        response.add_header(Header::from_bytes(name, value).expect("these headers are ASCII"));
    }
    // As HTTP/1.0, so that the browser closes the connection. Of several that come at once, tiny_http
    // may leave one waiting until another has ended.
    let (is_head, mut socket) = (*request.method() == Method::Head, request.into_writer());
    response.raw_print(&mut socket, HTTPVersion(1, 0), &[], is_head, None)?;
    socket.flush()
}
