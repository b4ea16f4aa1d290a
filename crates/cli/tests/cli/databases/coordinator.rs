//! Trino's client protocol, against a stand-in on loopback that is slow, busy or encrypted.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use chrono::Utc;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

use super::silence::SOON;
use super::tls::ISSUED;
use crate::support::{Folder, assert_has, text};

const SQL: &str = "SELECT n + 271828 FROM t";

/// The reply to the nth request for the query, or `None` for silence.
type Script = fn(usize) -> Option<String>;
/// The method of each request for the query, and when it came.
type Log = Mutex<Vec<(String, Instant)>>;

fn reply(head: &str, body: Value) -> Option<String> {
    let body = body.to_string();
    Some(format!(
        "HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    ))
}

fn last_page() -> Option<String> {
    reply("200 OK", json!({"data": [[271_833]]}))
}

/// Its host is never contacted, since only the path is followed.
fn to_next_page() -> Option<String> {
    reply("200 OK", json!({"nextUri": "http://127.0.0.1/next/271828"}))
}

fn busy(wait: &str) -> Option<String> {
    reply(&format!("429 Too Many Requests\r\nRetry-After: {wait}"), Value::Null)
}

fn serve(stream: impl Read + Write, script: Script, log: &Log) -> Option<()> {
    let mut stream = BufReader::new(stream);
    let lines = stream.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty());
    let head = Vec::from_iter(lines.map(|it| it.to_lowercase()));
    let length = head.iter().find_map(|it| it.strip_prefix("content-length: ")?.parse().ok());
    let mut request = head.first()?.clone();
    stream.by_ref().take(length.unwrap_or(0)).read_to_string(&mut request).ok()?;
    let answer = if request.contains("271828") {
        let mut log = log.lock().unwrap();
        log.push((request.split(' ').next()?.to_owned(), Instant::now()));
        script(log.len() - 1)
    } else if request.contains("system.jdbc.columns") {
        reply(
            "200 OK",
            json!({"data": [["shop", "t", "t", "", "", "n", "bigint", "", "true", ""]]}),
        )
    } else {
        reply("200 OK", json!({}))
    };
    match answer {
        Some(answer) => stream.get_mut().write_all(answer.as_bytes()).ok(),
        None => stream.read_to_end(&mut Vec::new()).ok().map(drop),
    }
}

/// Gives its URL.
fn stand_in(script: Script, tls: Option<Arc<ServerConfig>>) -> (String, Arc<Log>) {
    let (listener, log) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Log>::default());
    let own = (format!("trino://ann@{}/memory/shop", listener.local_addr().unwrap()), log.clone());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let (log, tls) =
                (log.clone(), tls.clone().map(|it| ServerConnection::new(it).unwrap()));
            std::thread::spawn(move || match tls {
                Some(tls) => serve(StreamOwned::new(tls, socket), script, &log),
                None => serve(socket, script, &log),
            });
        }
    });
    own
}

fn ask(time_limit: u8, script: Script) -> (Value, Vec<(String, Instant)>) {
    let (url, log) = stand_in(script, None);
    let words = format!("sql --time-limit {time_limit} --database");
    (Folder::new().json(&words, &[&url, "-q", SQL]), log.lock().unwrap().clone())
}

#[test]
fn retry_after_is_waited_for_as_seconds_and_as_a_date() {
    let (report, log) = ask(60, |nth| match nth {
        0 => busy("1"),
        1 => to_next_page(),
        2 => busy(&(Utc::now() + Duration::from_secs(3)).format("%a, %d %b %Y %T GMT").to_string()),
        3 => reply("503 Service Unavailable", Value::Null),
        _ => last_page(),
    });
    assert_eq!(report["rows"], json!([[271_833]]), "{report}");
    assert_eq!(report["place"]["encrypted"], false);
    assert_eq!(Vec::from_iter(log.iter().map(|it| &it.0)), ["post", "post", "get", "get", "get"]);
    assert!(log[1].1 - log[0].1 >= Duration::from_secs(1));
    assert!(log[3].1 - log[2].1 >= Duration::from_secs(2));
}

#[test]
fn a_wait_past_the_time_limit_is_not_begun() {
    let (report, log) = ask(60, |nth| if nth == 0 { to_next_page() } else { busy("120") });
    assert_has(text(&report), "asks for a wait of 120 s");
    assert_eq!(Vec::from_iter(log.iter().map(|it| &it.0)), ["post", "get", "delete"]);
}

#[test]
fn silence_and_endless_pages_end_at_the_time_limit_with_a_cancel() {
    let scripts: [Script; 2] = [|nth| to_next_page().filter(|_| nth == 0), |_| to_next_page()];
    for script in scripts {
        let (report, log) = ask(1, script);
        assert_has(text(&report), "time limit of 1 s");
        assert!(log[0].1.elapsed() < SOON);
        assert_eq!(log.last().unwrap().0, "delete");
    }
}

#[test]
#[ignore = "needs OpenSSL: cargo xtask test --databases"]
fn certificates_are_checked_as_the_mode_says() {
    let folder = Folder::new();
    for line in ISSUED {
        let mut openssl = Command::new("openssl");
        let done = openssl.args(line.split(' ').skip(1)).current_dir(folder.path("")).output();
        assert!(done.unwrap().status.success());
    }
    let certificate = CertificateDer::from_pem_file(folder.path("server.crt")).unwrap();
    let key = PrivateKeyDer::from_pem_file(folder.path("server.key")).unwrap();
    #[expect(deprecated, reason = "ring is the only provider that is built")]
    let tls =
        ServerConfig::builder().with_no_client_auth().with_single_cert(vec![certificate], key);
    let (url, _) = stand_in(|_| last_page(), Some(Arc::new(tls.unwrap())));
    let over =
        |options: &str| folder.json("sql --database", &[&format!("{url}?{options}"), "-q", SQL]);
    for options in [
        "sslmode=allow",
        "sslmode=prefer",
        "sslmode=require",
        "sslmode=verify-ca&sslrootcert=ca.crt",
    ] {
        assert_eq!(over(options)["place"]["encrypted"], true, "{}", over(options));
    }
    for options in ["ssl=true", "sslrootcert=ca.crt", "sslmode=verify-ca&sslrootcert=other.crt"] {
        assert_has(text(&over(options)), "no TLS connection that can be trusted");
    }
}
