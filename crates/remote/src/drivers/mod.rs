//! The three wire protocols behind one trait.

mod mysql;
mod postgres;
mod tls;
mod trino;

use std::time::Duration;

use asktab_protocol::Failure;

use crate::address::{Address, Protocol};

const CONNECT_TIME: Duration = Duration::from_secs(10);
/// A server that is silent this long past the time limit is gone.
const GRACE: Duration = Duration::from_secs(10);

pub(crate) type Cells = Vec<Option<String>>;
pub(crate) type Each<'a> = dyn FnMut(Cells) -> Result<(), Fault> + 'a;

/// Each text is the server's or the network's own.
pub(crate) enum Fault {
    Down(String),
    Dropped(String),
    Tls(String),
    Login(String),
    Privilege(String),
    Value(String),
    Query(String),
    TimeLimit,
    Ours(Failure),
}

pub(crate) struct Product {
    pub name: &'static str,
    pub protocol: Protocol,
    /// For MySQL's protocol, the collation that compares by code point and pads nothing. For
    /// PostgreSQL, the one that knows the cases of the most letters.
    pub collation: &'static str,
}

pub(crate) trait Connection: Send {
    /// Starts a read-only transaction.
    fn begin(&mut self) -> Result<(), Fault>;

    /// Runs one statement. After a fault, the connection is only dropped.
    fn rows(&mut self, sql: &str, each: &mut Each) -> Result<(), Fault>;

    fn roll_back(&mut self) -> Result<(), Fault>;

    /// What ends this connection's running query on the server, from another thread.
    fn canceller(&self) -> Box<dyn Fn() + Send>;
}

pub(crate) fn connect(
    address: &Address,
    time_limit: Duration,
) -> Result<(Box<dyn Connection>, Product), Fault> {
    let connected = match address.protocol {
        Protocol::MySql => mysql::connect(address, time_limit),
        Protocol::Postgres => postgres::connect(address, time_limit),
        Protocol::Trino => trino::connect(address, time_limit),
    };
    connected
        .map_err(|fault| if let Fault::Dropped(said) = fault { Fault::Down(said) } else { fault })
}

/// The innermost cause, which says the most.
fn cause(error: &(dyn std::error::Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |it| it.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
