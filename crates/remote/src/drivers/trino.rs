//! Trino's client protocol: a statement is posted, and its pages are fetched one after another.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::Value;
use ureq::http::{Request, Response, StatusCode};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body};
use url::{Position, Url};

use super::{CONNECT_TIME, Connection, Each, Fault, GRACE, Product, cause, tls};
use crate::address::{Address, Protocol, Tls};

const MOST_PAGE_BYTES: u64 = 256 << 20;
/// The protocol asks for another try after a gateway's error.
const TRIES: usize = 20;
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone)]
struct Trino {
    agent: Agent,
    origin: String,
    headers: Vec<(&'static str, String)>,
    transaction: Option<String>,
    /// The address of the running query's next page.
    next: Arc<Mutex<Option<String>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    next_uri: Option<String>,
    #[serde(default)]
    data: Vec<Vec<Value>>,
    error: Option<QueryError>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct QueryError {
    message: String,
    error_name: String,
}

pub(super) fn connect(
    address: &Address,
    time_limit: Duration,
) -> Result<(Box<dyn Connection>, Product), Fault> {
    let mut trust = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(tls::provider())
        .disable_verification(address.tls == Tls::Encrypted);
    if let Tls::Verified(Some(path)) = &address.tls {
        let own = tls::authorities(path)?;
        let own = Vec::from_iter(own.iter().map(|it| Certificate::from_der(it).to_owned()));
        trust = trust.root_certs(RootCerts::new_with_certs(&own));
    }
    let config = Agent::config_builder()
        .tls_config(trust.build())
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(None)
        .timeout_connect(Some(CONNECT_TIME))
        .timeout_global(Some(time_limit + GRACE));
    let mut headers = vec![
        ("X-Trino-User", address.user.clone()),
        ("X-Trino-Source", "asktab".to_owned()),
        ("X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME".to_owned()),
        ("X-Trino-Session", format!("query_max_run_time={}s", time_limit.as_secs())),
    ];
    headers.extend(address.password.as_ref().map(|password| {
        let pair = BASE64_STANDARD.encode(format!("{}:{password}", address.user));
        ("Authorization", format!("Basic {pair}"))
    }));
    let scheme = if address.tls == Tls::Off { "http" } else { "https" };
    let origin = format!("{scheme}://{}:{}", address.host, address.port);
    let agent = config.build().new_agent();
    let mut trino = Trino { agent, origin, headers, transaction: None, next: Arc::default() };
    trino.begin().and_then(|()| trino.roll_back())?;
    Ok((Box::new(trino), Product { name: "Trino", protocol: Protocol::Trino, collation: "" }))
}

impl Trino {
    fn send(&self, method: &str, path: &str, body: &str) -> Result<Response<Body>, Fault> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.origin));
        let request =
            self.headers.iter().fold(request, |it, (name, value)| it.header(*name, value));
        let request =
            request.header("X-Trino-Transaction-Id", self.transaction.as_deref().unwrap_or("NONE"));
        let request = request.body(body).map_err(|error| Fault::Down(error.to_string()))?;
        let sent = match body.is_empty() {
            true => self.agent.run(request.map(drop)),
            false => self.agent.run(request),
        };
        sent.map_err(|error| match cause(&error) {
            said if said.contains("certificate") => Fault::Tls(said),
            said => Fault::Dropped(said),
        })
    }

    fn page(&mut self, method: &str, path: &str, body: &str) -> Result<Page, Fault> {
        let mut reply = self.send(method, path, body)?;
        for _ in 1..TRIES {
            if !matches!(reply.status().as_u16(), 429 | 502..=504) {
                break;
            }
            std::thread::sleep(PAUSE);
            reply = self.send(method, path, body)?;
        }
        if let Some(id) = reply.headers().get("X-Trino-Started-Transaction-Id") {
            self.transaction = id.to_str().ok().map(str::to_owned);
        }
        let status = reply.status();
        let bytes = reply.body_mut().with_config().limit(MOST_PAGE_BYTES).read_to_vec();
        let bytes = bytes.map_err(|error| Fault::Dropped(cause(&error)))?;
        match status {
            StatusCode::OK => serde_json::from_slice(&bytes)
                .map_err(|_| Fault::Dropped("its reply is not Trino's".to_owned())),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                Err(Fault::Login(status.to_string()))
            }
            _ => Err(Fault::Dropped(status.to_string())),
        }
    }

    fn swap_next(&self, next: Option<String>) -> Option<String> {
        std::mem::replace(&mut self.next.lock().unwrap_or_else(PoisonError::into_inner), next)
    }

    fn cancel(&self) {
        self.swap_next(None).map(|path| self.send("DELETE", &path, ""));
    }
}

impl Connection for Trino {
    fn begin(&mut self) -> Result<(), Fault> {
        self.rows("START TRANSACTION READ ONLY", &mut |_| Ok(()))
    }

    fn rows(&mut self, sql: &str, each: &mut Each) -> Result<(), Fault> {
        let mut page = self.page("POST", "/v1/statement", sql)?;
        loop {
            // Only the path is followed, so that a password goes to no host but the one named.
            let next = page.next_uri.map(|it| Url::parse(&it)).transpose();
            let next = next.map_err(|error| Fault::Dropped(error.to_string()))?;
            let next = next.map(|it| it[Position::BeforePath..].to_owned());
            self.swap_next(next.clone());
            if let Some(QueryError { message, error_name }) = page.error {
                return Err(match &*error_name {
                    "PERMISSION_DENIED" => Fault::Privilege(message),
                    "EXCEEDED_TIME_LIMIT" => Fault::TimeLimit,
                    "INVALID_CAST_ARGUMENT" | "NUMERIC_VALUE_OUT_OF_RANGE" => Fault::Value(message),
                    _ => Fault::Query(message),
                });
            }
            for row in page.data {
                each(row.into_iter().map(text).collect()).inspect_err(|_| self.cancel())?;
            }
            let Some(next) = next else { return Ok(()) };
            page = self.page("GET", &next, "")?;
        }
    }

    fn roll_back(&mut self) -> Result<(), Fault> {
        self.rows("ROLLBACK", &mut |_| Ok(())).map(|()| self.transaction = None)
    }

    fn canceller(&self) -> Box<dyn Fn() + Send> {
        let own = self.clone();
        Box::new(move || own.cancel())
    }
}

fn text(value: Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    }
}
