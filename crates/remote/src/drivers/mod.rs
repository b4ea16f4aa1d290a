//! The three wire protocols behind one trait.

mod https;
mod mysql;
mod postgres;
mod tls;
mod trino;

use std::time::Duration;

use asktab_protocol::Failure;

use crate::address::{Address, Protocol};
use crate::security::Encryption;

const CONNECT_TIME: Duration = Duration::from_secs(10);
/// How long past the time limit a driver holds on to a silent server, though no one waits for it.
const LINGER: Duration = Duration::from_secs(10);

pub(crate) type Cells = Vec<Option<String>>;
pub(crate) type Each<'a> = dyn FnMut(Cells) -> Result<(), Fault> + 'a;
pub(crate) type Canceller = Box<dyn Fn() + Send>;

/// Each text is the server's or the network's own.
pub(crate) enum Fault {
    Down(String),
    Dropped(String),
    Tls(String),
    /// The server offers no TLS at all.
    NoTls,
    Login(String),
    /// Without TLS, MySQL says the same of a wrong password and of an account that requires TLS.
    LoginOrTls(String),
    /// The server's rules keep this user out without TLS.
    NeedsTls(String),
    /// The server's rules keep this user out, whatever the password.
    Barred(String),
    Privilege(String),
    Value(String),
    Query(String),
    TimeLimit,
    /// Nothing came within the time limit.
    Silent,
    /// It asks for a wait that would pass the time limit.
    Busy(Duration),
    Ours(Failure),
}

pub(crate) struct Product {
    pub name: &'static str,
    pub protocol: Protocol,
    /// For MySQL's protocol, the collation that compares by code point and pads nothing. For
    /// PostgreSQL, the one that knows the cases of the most letters.
    pub collation: &'static str,
    pub is_encrypted: bool,
}

pub(crate) trait Connection: Send {
    /// Starts a read-only transaction.
    fn begin(&mut self) -> Result<(), Fault>;

    /// Runs one statement. After a fault, the connection is only dropped.
    fn rows(&mut self, sql: &str, each: &mut Each) -> Result<(), Fault>;

    fn roll_back(&mut self) -> Result<(), Fault>;

    /// What ends this connection's running query on the server, from another thread.
    fn canceller(&self) -> Canceller;
}

pub(crate) type Connected = Result<(Box<dyn Connection>, Product), Fault>;

pub(crate) fn connect(address: &Address, time_limit: Duration) -> Connected {
    let open = |is_encrypted| match address.protocol {
        Protocol::MySql => mysql::connect(address, is_encrypted, time_limit),
        Protocol::Postgres => postgres::connect(address, is_encrypted, time_limit),
        Protocol::Trino => trino::connect(address, is_encrypted, time_limit),
    };
    let connected = match address.security.encryption {
        Encryption::Never => open(false),
        Encryption::Always => open(true),
        // A wrong password is not sent again in the clear.
        Encryption::IfOffered => open(true).or_else(|fault| match fault {
            Fault::NoTls | Fault::Dropped(_) => open(false),
            Fault::Tls(_) | Fault::Barred(_) => open(false).map_err(|second| match second {
                Fault::Login(_) | Fault::LoginOrTls(_) => second,
                _ => fault,
            }),
            _ => Err(fault),
        }),
        Encryption::IfRefused => open(false).or_else(|fault| match fault {
            Fault::Down(_) | Fault::Query(_) | Fault::Privilege(_) | Fault::Busy(_) => Err(fault),
            _ => {
                open(true).map_err(|second| if let Fault::NoTls = second { fault } else { second })
            }
        }),
    };
    connected
        .map_err(|fault| if let Fault::Dropped(said) = fault { Fault::Down(said) } else { fault })
}

/// The innermost cause, which says the most.
fn cause(error: &(dyn std::error::Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |it| it.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
