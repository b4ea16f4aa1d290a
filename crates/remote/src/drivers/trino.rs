//! Trino's client protocol: a statement is posted, and its pages are fetched one after another.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::pki_types::ServerName;
use serde::Deserialize;
use serde_json::Value;
use ureq::http::{Request, Response, StatusCode};
use ureq::{Agent, Body};
use url::{Position, Url};

use super::{
    CONNECT_TIME, Canceller, Connected, Connection, Each, Fault, LINGER, Product, cause, https, tls,
};
use crate::address::{Address, Protocol};

const MOST_PAGE_BYTES: u64 = 256 << 20;
/// The protocol asks for another try after a gateway's error.
const TRIES: usize = 20;
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone)]
struct Trino {
    agent: Agent,
    origin: String,
    headers: Vec<(&'static str, String)>,
    time_limit: Duration,
    transaction: Option<String>,
    /// The address of the running query's next page.
    next: Arc<Mutex<Option<String>>>,
    is_cancelled: Arc<AtomicBool>,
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

pub(super) fn connect(address: &Address, is_encrypted: bool, time_limit: Duration) -> Connected {
    let config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(None)
        .timeout_connect(Some(CONNECT_TIME))
        .timeout_global(Some(time_limit + LINGER))
        .build();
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
    let (scheme, agent) = if is_encrypted {
        let host = ServerName::try_from(address.bare_host().to_owned());
        let host = host.map_err(|error| Fault::Tls(error.to_string()))?;
        ("https", https::agent(config, tls::config(&address.security.verification)?, host))
    } else {
        ("http", config.new_agent())
    };
    let origin = format!("{scheme}://{}:{}", address.host, address.port);
    let (transaction, next, is_cancelled) = Default::default();
    let mut trino = Trino { agent, origin, headers, time_limit, transaction, next, is_cancelled };
    trino.begin().and_then(|()| trino.roll_back())?;
    let product = Product { name: "Trino", protocol: Protocol::Trino, collation: "", is_encrypted };
    Ok((Box::new(trino), product))
}

/// The header holds either seconds or a date.
fn retry_after(reply: &Response<Body>) -> Option<Duration> {
    let text = reply.headers().get("Retry-After")?.to_str().ok()?.trim();
    text.parse().map(Duration::from_secs).ok().or_else(|| {
        let date = httpdate::parse_http_date(text).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    })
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
        sent.map_err(|error| match error {
            ureq::Error::Rustls(own) => Fault::Tls(own.to_string()),
            other => Fault::Dropped(cause(&other)),
        })
    }

    /// Sends a request, and again for as long as the server asks for that and `limit` allows.
    fn reply(
        &self,
        method: &str,
        path: &str,
        body: &str,
        limit: Instant,
    ) -> Result<Response<Body>, Fault> {
        let mut unasked_tries = 1..TRIES;
        loop {
            if self.is_cancelled.load(Ordering::Relaxed) || Instant::now() > limit {
                return Err(Fault::TimeLimit);
            }
            let reply = self.send(method, path, body)?;
            let pause = match (reply.status().as_u16(), retry_after(&reply)) {
                (429 | 502..=504, Some(asked)) => asked.max(PAUSE),
                (429 | 502..=504, None) if unasked_tries.next().is_some() => PAUSE,
                _ => return Ok(reply),
            };
            if pause > limit.saturating_duration_since(Instant::now()) {
                return Err(Fault::Busy(pause));
            }
            std::thread::sleep(pause);
        }
    }

    fn page(
        &mut self,
        method: &str,
        path: &str,
        body: &str,
        limit: Instant,
    ) -> Result<Page, Fault> {
        let mut reply = self.reply(method, path, body, limit).inspect_err(|fault| {
            if matches!(fault, Fault::TimeLimit | Fault::Busy(_)) {
                self.cancel();
            }
        })?;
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
        self.is_cancelled.store(true, Ordering::Relaxed);
        self.swap_next(None).map(|path| self.send("DELETE", &path, ""));
    }
}

impl Connection for Trino {
    fn begin(&mut self) -> Result<(), Fault> {
        self.rows("START TRANSACTION READ ONLY", &mut |_| Ok(()))
    }

    fn rows(&mut self, sql: &str, each: &mut Each) -> Result<(), Fault> {
        let limit = Instant::now() + self.time_limit;
        let mut page = self.page("POST", "/v1/statement", sql, limit)?;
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
            page = self.page("GET", &next, "", limit)?;
        }
    }

    fn roll_back(&mut self) -> Result<(), Fault> {
        self.rows("ROLLBACK", &mut |_| Ok(())).map(|()| self.transaction = None)
    }

    fn canceller(&self) -> Canceller {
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
