//! PostgreSQL.

use std::time::Duration;

use postgres::config::SslMode;
use postgres::fallible_iterator::FallibleIterator;
use postgres::{Client, Config, Error};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{CONNECT_TIME, Connection, Each, Fault, GRACE, Product, cause, tls};
use crate::address::{Address, Protocol, Tls};

struct Postgres {
    client: Client,
    tls: MakeRustlsConnect,
    time_limit: Duration,
}

pub(super) fn connect(
    address: &Address,
    time_limit: Duration,
) -> Result<(Box<dyn Connection>, Product), Fault> {
    let mut config = Config::new();
    config
        .host(address.bare_host())
        .port(address.port)
        .user(&address.user)
        .dbname(&address.database);
    config.application_name("asktab").connect_timeout(CONNECT_TIME);
    config.keepalives_idle(GRACE).keepalives_interval(GRACE).keepalives_retries(2);
    config.ssl_mode(if address.tls == Tls::Off { SslMode::Disable } else { SslMode::Require });
    address.password.as_ref().map(|password| config.password(password));
    let tls = MakeRustlsConnect::new(tls::config(&address.tls)?);
    let mut client = greeted(config, tls.clone())?;
    let has_icu = "SELECT 1 FROM pg_catalog.pg_collation WHERE collname = 'und-x-icu'";
    let collation = if client.query(has_icu, &[])?.is_empty() { "default" } else { "und-x-icu" };
    let product = Product { name: "PostgreSQL", protocol: Protocol::Postgres, collation };
    Ok((Box::new(Postgres { client, tls, time_limit }), product))
}

/// The driver's own limit ends once a socket is open, and a server of another kind may then be silent.
fn greeted(config: Config, tls: MakeRustlsConnect) -> Result<Client, Fault> {
    let (sender, connected) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(config.connect(tls)).ok());
    Ok(connected.recv_timeout(CONNECT_TIME).map_err(|error| Fault::Down(error.to_string()))??)
}

impl Connection for Postgres {
    /// The settings last only as long as the transaction, so a pooler passes none on to others.
    /// Compiling would take most of the time that listing the tables does.
    fn begin(&mut self) -> Result<(), Fault> {
        Ok(self.client.batch_execute(&format!(
            "BEGIN READ ONLY; SET LOCAL statement_timeout = {}; SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 1; SET LOCAL jit = off",
            self.time_limit.as_millis()
        ))?)
    }

    fn rows(&mut self, sql: &str, each: &mut Each) -> Result<(), Fault> {
        let cancel = self.canceller();
        let mut rows = self.client.query_raw(sql, [0; 0])?;
        while let Some(row) = rows.next()? {
            let cells = (0..row.len()).map(|at| row.try_get(at)).collect::<Result<_, _>>()?;
            each(cells).inspect_err(|_| cancel())?;
        }
        Ok(())
    }

    fn roll_back(&mut self) -> Result<(), Fault> {
        Ok(self.client.batch_execute("ROLLBACK")?)
    }

    fn canceller(&self) -> Box<dyn Fn() + Send> {
        let (token, tls) = (self.client.cancel_token(), self.tls.clone());
        Box::new(move || drop(token.cancel_query(tls.clone())))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let Some(own) = error.as_db_error() else {
            return match error.to_string() {
                kind if kind.contains("TLS") => Self::Tls(cause(&error)),
                kind if kind.contains("configuration") => Self::Login(cause(&error)),
                _ => Self::Dropped(cause(&error)),
            };
        };
        let (code, said) = (own.code().code(), own.message().to_owned());
        match (&code[..2], code) {
            (_, "57014") if !said.contains("user request") => Self::TimeLimit,
            (_, "42501") => Self::Privilege(said),
            ("28", _) => Self::Login(said),
            ("22", _) => Self::Value(said),
            ("08", _) | (_, "57P01" | "57P02" | "57P03") => Self::Dropped(said),
            _ => Self::Query(said),
        }
    }
}
