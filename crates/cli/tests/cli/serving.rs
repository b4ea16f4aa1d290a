//! Whom `asktab serve` answers. What the page does with it is tested in a browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Folder, assert_has, assert_lacks};

struct Served {
    process: Child,
    host: String,
    token: String,
}

impl Served {
    fn start(folder: &Folder) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_asktab"));
        let command = command
            .current_dir(folder.path(""))
            .args("serve --json --port 0 --site site t.csv".split(' '));
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let said: Value = serde_json::from_str(&line).unwrap();
        let (host, token) = said["url"]
            .as_str()
            .unwrap()
            .trim_start_matches("http://")
            .split_once("/?token=")
            .unwrap();
        Self { process, host: host.to_owned(), token: token.to_owned() }
    }

    fn send(&self, start: &str, headers: &str, body: &str) -> String {
        let (mut socket, mut reply, size) =
            (TcpStream::connect(&self.host).unwrap(), String::new(), body.len());
        write!(socket, "{start} HTTP/1.1\r\n{headers}Connection: close\r\nAsktab-Sizes: {size}\r\nContent-Length: {size}\r\n\r\n{body}").unwrap();
        socket.read_to_string(&mut reply).unwrap();
        reply
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

#[test]
fn only_the_page_with_this_starts_token_is_answered() {
    let folder = Folder::new().with("t.csv", "word,n\nhidden,1\nother,2\n");
    std::fs::create_dir(folder.path("site")).unwrap();
    let folder = folder.with("site/index.html", "<head></head>");
    let (served, earlier) = (Served::start(&folder), Served::start(&folder));
    assert!(served.host.starts_with("127.0.0.1:"));
    let (host, token) = (
        format!("Host: {}\r\n", served.host),
        format!("Authorization: Bearer {}\r\n", served.token),
    );
    let run = |id: u64| {
        json!({"id": id, "request": {"Run": {"sql": "SELECT word FROM t", "parameters": []}}})
            .to_string()
    };
    let ask = |headers: &str| served.send("POST /sessions/a", headers, &run(1));

    assert_has(&ask(&format!("{host}{token}Origin: http://{}\r\n", served.host)), "hidden");
    for (status, headers) in [
        ("401", host.clone()),
        ("401", format!("{host}Authorization: Bearer {}\r\n", earlier.token)),
        ("403", format!("{host}{token}Origin: https://site.example\r\n")),
        ("403", format!("{host}{token}Origin: http://{}\r\n", earlier.host)),
        ("403", format!("{host}{token}Origin: null\r\n")),
        ("403", format!("{}{token}", host.replace("127.0.0.1", "site.example"))),
        ("403", token.clone()),
    ] {
        let reply = ask(&headers);
        assert_has(&reply, &format!("HTTP/1.1 {status}"));
        assert_lacks(&reply, "hidden");
    }
    let page = served.send("GET /", &host, "");
    assert_has(&page, "asktab-companion");
    assert_lacks(&page, &served.token);
    assert_has(&served.send("GET /../t.csv", &host, ""), "HTTP/1.1 404");

    let own = format!("{host}{token}");
    assert_has(&served.send("POST /sessions/a", &own, "{"), "HTTP/1.1 400");
    assert_has(&served.send("DELETE /sessions/a", &own, ""), "HTTP/1.1 204");
    assert_has(&served.send("POST /sessions/a", &own, &run(2)), "HTTP/1.1 410");
}
