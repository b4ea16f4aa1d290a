//! A server that stops answering is waited for only as long as the time limit.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use asktab_protocol::{FailureKind, Query, Value};

use super::on_both;
use super::servers::Server;
use crate::support::twins::desk;
use crate::support::{Folder, assert_has, text};

/// For a limit of a second or two. It is less than any limit of the drivers' own.
pub const SOON: Duration = Duration::from_secs(9);

#[test]
fn a_port_that_never_greets_is_given_up() {
    // The system takes the connections, and nothing reads them.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = listener.local_addr().unwrap();
    std::thread::scope(|threads| {
        for url in [
            format!("mysql://ann@{host}/shop"),
            format!("postgresql://ann@{host}/shop"),
            format!("postgresql://ann@{host}/shop?sslmode=disable"),
            format!("trino://ann@{host}/memory/shop"),
            format!("trino://ann@{host}/memory/shop?ssl=true"),
        ] {
            threads.spawn(move || {
                let start = Instant::now();
                let report = Folder::new().json("inspect --time-limit 1 --database", &[&url]);
                assert_has(text(&report), "gave no answer within the time limit of 1 s");
                assert!(start.elapsed() < SOON, "{url}");
            });
        }
    });
}

/// Passes bytes both ways until a client sends `mark`. From then on, while the flag that it gives
/// is up, it keeps every connection open and passes nothing.
fn proxy(port: u16, mark: &'static [u8]) -> (u16, Arc<AtomicBool>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (own, is_silent) = (listener.local_addr().unwrap().port(), Arc::<AtomicBool>::default());
    let flag = is_silent.clone();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let Ok(server) = TcpStream::connect(("127.0.0.1", port)) else { continue };
            for (from, to, is_client) in [(&client, &server, true), (&server, &client, false)] {
                let [mut from, mut to] = [from, to].map(|it| it.try_clone().unwrap());
                let is_silent = is_silent.clone();
                std::thread::spawn(move || {
                    let mut buffer = [0; 8192];
                    while let Ok(length @ 1..) = from.read(&mut buffer) {
                        let has_mark =
                            is_client && buffer[..length].windows(mark.len()).any(|it| it == mark);
                        if !(is_silent.fetch_or(has_mark, Ordering::Relaxed) || has_mark) {
                            to.write_all(&buffer[..length]).ok();
                        }
                    }
                    if is_client {
                        to.shutdown(Shutdown::Both).ok();
                    }
                });
            }
        }
    });
    (own, flag)
}

on_both!(silence_at_any_point_ends_the_wait);

fn silence_at_any_point_ends_the_wait(server: &Server) {
    let url = server.create("shop", "CREATE TABLE t (n int);\nINSERT INTO t VALUES (5);\n");
    let through = |port: u16| url.replace(&server.port.to_string(), &port.to_string());
    let sql = "SELECT n + 271828 FROM t";
    // The TLS handshake, the login, the transaction's start, the query, and its end.
    for (mark, mode) in [
        (&b"\x16\x03\x01"[..], "prefer"),
        (b"reader", "disable"),
        (b"READ ONLY", "disable"),
        (b"271828", "disable"),
        (b"ROLLBACK", "disable"),
    ] {
        let (url, start) = (through(proxy(server.port, mark).0), Instant::now());
        let url = format!("{url}?sslmode={mode}");
        let report = Folder::new().json("sql --time-limit 1 --database", &[&url, "-q", sql]);
        assert_has(text(&report), "gave no answer within the time limit of 1 s");
        assert!(start.elapsed() < SOON, "{mark:?}");
    }

    let (port, is_silent) = proxy(server.port, b"271828");
    let url = format!("{}?sslmode=disable", through(port));
    let mut engine = desk(&["--time-limit", "2", "--database", &url]).files.into_engine();
    assert_eq!(engine.run(&Query::new(sql)).unwrap_err().kind, FailureKind::Unreachable);
    is_silent.store(false, Ordering::Relaxed);
    assert_eq!(engine.run(&Query::new("SELECT n FROM t")).unwrap().head, [[Value::Int(5)]]);

    // Cancel does not wait for the limit.
    let mut engine = desk(&["--time-limit", "3600", "--database", &url]).files.into_engine();
    let (stop, start) = (engine.stop.clone(), Instant::now());
    std::thread::spawn(move || {
        super::servers::wait_until("the query is sent", || is_silent.load(Ordering::Relaxed));
        stop.raise();
    });
    assert_eq!(engine.run(&Query::new(sql)).unwrap_err().kind, FailureKind::Cancelled);
    assert!(start.elapsed() < SOON);
}
