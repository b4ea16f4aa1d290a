//! Serves HTTP to this computer alone.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use axum::Router;
use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use tower_http::services::ServeDir;
use tower_http::set_header::SetResponseHeaderLayer;

pub struct Server {
    listener: TcpListener,
    pub port: u16,
}

impl Server {
    /// With no port given, any free one stands in where the usual one is taken.
    pub fn listen(port: Option<u16>, usual: u16) -> io::Result<Self> {
        let bind = |port: u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = port.map_or_else(|| bind(usual).or_else(|_| bind(0)), bind)?;
        Ok(Self { port: listener.local_addr()?.port(), listener })
    }

    /// Serves until the process ends.
    pub fn run(self, routes: Router) -> io::Result<()> {
        let always = |name, value| {
            SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value))
        };
        let routes = routes
            .layer(always(CACHE_CONTROL, "no-store"))
            .layer(always(X_CONTENT_TYPE_OPTIONS, "nosniff"));
        self.listener.set_nonblocking(true)?;
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(self.listener)?, routes).await
        })
    }
}

/// The files of a folder, for every address that has no route of its own.
pub fn files(folder: &Path) -> Router {
    let revalidate =
        SetResponseHeaderLayer::overriding(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    Router::new().fallback_service(ServeDir::new(folder)).layer(revalidate)
}
