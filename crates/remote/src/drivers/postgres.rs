//! PostgreSQL.

use std::time::Duration;

use postgres::config::SslMode;
use postgres::fallible_iterator::FallibleIterator;
use postgres::{Client, Config, Error};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{
    CONNECT_TIME, Canceller, Connected, Connection, Each, Fault, LINGER, Product, cause, tls,
};
use crate::address::{Address, Protocol};

struct Postgres {
    client: Client,
    tls: MakeRustlsConnect,
    time_limit: Duration,
}

pub(super) fn connect(address: &Address, is_encrypted: bool, time_limit: Duration) -> Connected {
    let mut config = Config::new();
    config
        .host(address.bare_host())
        .port(address.port)
        .user(&address.user)
        .dbname(&address.database);
    config.application_name("asktab").connect_timeout(CONNECT_TIME);
    config.keepalives_idle(LINGER).keepalives_interval(LINGER).keepalives_retries(2);
    config.ssl_mode(if is_encrypted { SslMode::Require } else { SslMode::Disable });
    config.channel_binding(address.security.channel_binding);
    address.password.as_ref().map(|password| config.password(password));
    let tls = MakeRustlsConnect::new(tls::config(&address.security.verification)?);
    let mut client = greeted(config, tls.clone()).map_err(|fault| match fault {
        Fault::Barred(said) if !is_encrypted => Fault::NeedsTls(said),
        fault => fault,
    })?;
    let has_icu = "SELECT 1 FROM pg_catalog.pg_collation WHERE collname = 'und-x-icu'";
    let collation = if client.query(has_icu, &[])?.is_empty() { "default" } else { "und-x-icu" };
    let product =
        Product { name: "PostgreSQL", protocol: Protocol::Postgres, collation, is_encrypted };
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

    fn canceller(&self) -> Canceller {
        let (token, tls) = (self.client.cancel_token(), self.tls.clone());
        Box::new(move || drop(token.cancel_query(tls.clone())))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let Some(own) = error.as_db_error() else {
            // The driver tells its kinds of error apart only in words.
            return match (error.to_string(), cause(&error)) {
                (_, said) if said.contains("does not support TLS") => Self::NoTls,
                (kind, said) if kind.contains("TLS") || said.contains("channel binding") => {
                    Self::Tls(said)
                }
                (kind, said) if kind.contains("configuration") => Self::Login(said),
                (_, said) => Self::Dropped(said),
            };
        };
        let (code, said) = (own.code().code(), own.message().to_owned());
        match (&code[..2], code) {
            (_, "57014") if !said.contains("user request") => Self::TimeLimit,
            (_, "42501") => Self::Privilege(said),
            (_, "28P01") => Self::Login(said),
            ("28", _) => Self::Barred(said),
            ("22", _) => Self::Value(said),
            ("08", _) | (_, "57P01" | "57P02" | "57P03") => Self::Dropped(said),
            _ => Self::Query(said),
        }
    }
}
