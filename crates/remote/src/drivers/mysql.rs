//! MariaDB and MySQL.

use std::time::{Duration, Instant};

use mysql::prelude::Queryable;
use mysql::{Conn, DriverError, Error, Opts, OptsBuilder, SslOpts, Value};

use super::{
    CONNECT_TIME, Canceller, Connected, Connection, Each, Fault, LINGER, Product, cause, tls,
};
use crate::address::{Address, Protocol};
use crate::security::Verification;

/// Warnings of a syntax that is going away, and of a plan that is not the best.
const HARMLESS: [u16; 4] = [1287, 1681, 1739, 3170];

struct MySql {
    connection: Conn,
    options: Opts,
    time_limit: Duration,
}

fn tls_options(verification: &Verification) -> Result<SslOpts, Fault> {
    let (path, checks_host) = match verification {
        Verification::None => return Ok(SslOpts::default().with_danger_accept_invalid_certs(true)),
        Verification::Authority(path) => (Some(path.clone()), false),
        Verification::Host(path) => (path.clone(), true),
    };
    // The driver would report a bad file as a fault of the network.
    path.as_deref().map(tls::authorities).transpose()?;
    Ok(SslOpts::default()
        .with_root_cert_path(path)
        .with_danger_skip_domain_validation(!checks_host))
}

pub(super) fn connect(address: &Address, is_encrypted: bool, time_limit: Duration) -> Connected {
    let tls = is_encrypted.then(|| tls_options(&address.security.verification)).transpose()?;
    let options: Opts = OptsBuilder::new()
        .ip_or_hostname(Some(address.bare_host()))
        .tcp_port(address.port)
        .user(Some(&address.user))
        .pass(address.password.as_ref())
        .db_name(Some(&address.database))
        .ssl_opts(tls)
        .prefer_socket(false)
        .stmt_cache_size(1)
        .tcp_connect_timeout(Some(CONNECT_TIME))
        .read_timeout(Some(time_limit + LINGER))
        .write_timeout(Some(time_limit + LINGER))
        .into();
    let mut connection = Conn::new(options.clone()).map_err(|error| match error.into() {
        Fault::Login(said) if !is_encrypted => Fault::LoginOrTls(said),
        fault => fault,
    })?;
    let version: Option<String> = connection.query_first("SELECT version()")?;
    // MariaDB joins by hashing only from this level.
    let (name, collation, own) = match version.is_some_and(|it| it.contains("MariaDB")) {
        true => (
            "MariaDB",
            "utf8mb4_nopad_bin",
            format!("max_statement_time = {}, join_cache_level = 4", time_limit.as_secs()),
        ),
        false => (
            "MySQL",
            "utf8mb4_0900_bin",
            format!("max_execution_time = {}", time_limit.as_millis()),
        ),
    };
    connection.query_drop(format!(
        "SET NAMES utf8mb4 COLLATE {collation}, sql_mode = 'NO_UNSIGNED_SUBTRACTION', sql_select_limit = 18446744073709551615, group_concat_max_len = 1048576, {own}"
    ))?;
    let product = Product { name, protocol: Protocol::MySql, collation, is_encrypted };
    Ok((Box::new(MySql { connection, options, time_limit }), product))
}

impl Connection for MySql {
    fn begin(&mut self) -> Result<(), Fault> {
        Ok(self.connection.query_drop("START TRANSACTION READ ONLY")?)
    }

    /// It is prepared, since the other way would run several statements as readily as one.
    fn rows(&mut self, sql: &str, each: &mut Each) -> Result<(), Fault> {
        let (cancel, start) = (self.canceller(), Instant::now());
        let mut rows = self.connection.exec_iter(sql, ())?;
        for row in rows.by_ref() {
            // Without the cancel, all other rows would still be read.
            each(row?.unwrap().into_iter().map(text).collect()).inspect_err(|_| cancel())?;
        }
        drop(rows);
        // Some functions, when the limit stops them, give a value and no error.
        if start.elapsed() > self.time_limit {
            return Err(Fault::TimeLimit);
        }
        // Where others fail, these servers take 'abc' for 0 or cut a text short, and only warn.
        if self.connection.warnings() > 0 {
            let mut warnings =
                self.connection.query::<(String, u16, String), _>("SHOW WARNINGS")?;
            warnings.retain(|(level, code, _)| level != "Note" && !HARMLESS.contains(code));
            return warnings.into_iter().next().map_or(Ok(()), |it| Err(Fault::Value(it.2)));
        }
        Ok(())
    }

    fn roll_back(&mut self) -> Result<(), Fault> {
        Ok(self.connection.query_drop("ROLLBACK")?)
    }

    fn canceller(&self) -> Canceller {
        let (options, id) = (self.options.clone(), self.connection.connection_id());
        let kill = move || Conn::new(options.clone())?.query_drop(format!("KILL QUERY {id}"));
        Box::new(move || drop::<Result<(), Error>>(kill()))
    }
}

fn text(value: Value) -> Option<String> {
    Some(match value {
        Value::NULL => return None,
        Value::Bytes(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        Value::Int(number) => number.to_string(),
        Value::UInt(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::Double(number) => number.to_string(),
        Value::Date(..) | Value::Time(..) => value.as_sql(true).replace('\'', ""),
    })
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::MySqlError(own) => match own.code {
                1045 | 1698 => Self::Login(own.message),
                3159 => Self::NeedsTls(own.message),
                1044 | 1142 | 1143 | 1227 | 1356 | 1370 => Self::Privilege(own.message),
                1969 | 3024 => Self::TimeLimit,
                1053 | 1927 => Self::Dropped(own.message),
                1292 | 1690 => Self::Value(own.message),
                _ => Self::Query(own.message),
            },
            Error::TlsError(own) => Self::Tls(cause(&own)),
            Error::DriverError(DriverError::TlsNotSupported) => Self::NoTls,
            Error::DriverError(DriverError::CouldNotConnect(Some((_, said, _)))) => {
                Self::Down(said)
            }
            Error::DriverError(own) => Self::Dropped(own.to_string()),
            // The handshake is made at the first write, and so fails as that does.
            other => match cause(&other) {
                said if said.contains("certificate") => Self::Tls(said),
                said => Self::Dropped(said),
            },
        }
    }
}
