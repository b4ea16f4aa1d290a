//! The terminal's one way out to a model.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use asktab_llm::{Incoming, Outbound, Transport};
use futures::StreamExt;
use futures::channel::{mpsc, oneshot};
use ureq::http::Response;
use ureq::tls::{TlsConfig, TlsConfigBuilder};
use ureq::{Agent, Body};

pub struct Http;

impl Transport for Http {
    /// ureq blocks, so each request has a thread, and time-outs and candidates run meanwhile.
    async fn send(&self, request: &Outbound) -> Result<Incoming, String> {
        let (head_sender, head) = oneshot::channel();
        let (chunks, body) = mpsc::unbounded();
        let request = request.clone();
        std::thread::spawn(move || match call(&request) {
            Err(error) => drop(head_sender.send(Err(error.to_string()))),
            Ok(response) => {
                let header = response.headers().get("retry-after");
                let retry_after = header.and_then(|value| value.to_str().ok()).map(str::to_owned);
                if head_sender.send(Ok((response.status().as_u16(), retry_after))).is_ok() {
                    forward(response.into_body().into_reader(), &chunks);
                }
            }
        });
        let (status, retry_after) = head.await.map_err(|error| error.to_string())??;
        Ok(Incoming { status, retry_after, body: body.boxed_local() })
    }

    async fn sleep(&self, duration: Duration) {
        futures_timer::Delay::new(duration).await;
    }
}

pub fn tls() -> TlsConfigBuilder {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds with no cmake")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    TlsConfig::builder().unversioned_rustls_crypto_provider(crypto)
}

fn call(request: &Outbound) -> Result<Response<Body>, ureq::Error> {
    let tls = tls().build();
    let mut config =
        Agent::config_builder().tls_config(tls).http_status_as_error(false).max_redirects(0);
    // A prompt for this computer must not pass through a proxy named in the environment.
    if request.endpoint().is_loopback() {
        config = config.proxy(None);
    }
    let agent = config.build().new_agent();
    let headers = request.headers().into_iter();
    match request.body() {
        Some(body) => {
            headers.fold(agent.post(request.url()), |it, (k, v)| it.header(k, v)).send(body)
        }
        None => headers.fold(agent.get(request.url()), |it, (k, v)| it.header(k, v)).call(),
    }
}

/// Ends when the reply does, or when no one listens any more.
fn forward(mut reader: impl Read, chunks: &mpsc::UnboundedSender<Result<Vec<u8>, String>>) {
    let mut buffer = [0; 8 << 10];
    loop {
        let chunk = match reader.read(&mut buffer) {
            Ok(0) => return,
            Ok(length) => Ok(buffer[..length].to_vec()),
            Err(error) => Err(error.to_string()),
        };
        let failed = chunk.is_err();
        if chunks.unbounded_send(chunk).is_err() || failed {
            return;
        }
    }
}
