//! A database's URL. No message here repeats any of it, since any part might be a mistyped password.

use std::fmt::{Display, Formatter};

use percent_encoding::percent_decode_str;
use url::Url;

use crate::security::{Environment, Security, TlsOptions, folded};

const FORM: &str = "Write it as mysql://USER:PASSWORD@HOST:PORT/DATABASE, the same with postgresql://, or trino://USER@HOST:PORT/CATALOG/SCHEMA";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Protocol {
    MySql,
    Postgres,
    Trino,
}

/// It has no `Debug`, and its `Display` leaves out the user and the password.
#[derive(Clone)]
pub struct Address {
    pub(crate) protocol: Protocol,
    /// An IPv6 address is in brackets.
    pub(crate) host: String,
    pub(crate) port: u16,
    pub(crate) user: String,
    pub(crate) password: Option<String>,
    /// For Trino, the catalog.
    pub(crate) database: String,
    pub(crate) schema: Option<String>,
    pub(crate) security: Security,
}

impl Address {
    /// What the URL leaves out of the password and of TLS comes from the environment.
    pub fn parse(text: &str, environment: Environment) -> Result<Self, String> {
        let unclear = || {
            format!(
                "The database's address cannot be read. {FORM}. In a password, write / ? # and @ as %2F %3F %23 and %40."
            )
        };
        let url = Url::parse(text.trim()).map_err(|_| unclear())?;
        if url.path().contains('@') || url.fragment().is_some() {
            return Err(unclear());
        }
        let (protocol, usual_port) = match url.scheme() {
            "mysql" | "mariadb" => (Protocol::MySql, 3306),
            "postgres" | "postgresql" => (Protocol::Postgres, 5432),
            "trino" => (Protocol::Trino, 8080),
            _ => return Err(format!("That kind of database is not known. {FORM}.")),
        };
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let mut path = url.path().split('/').filter(|it| !it.is_empty()).map(decoded);
        let host = url.host_str().filter(|it| !it.is_empty()).ok_or_else(unclear)?.to_owned();
        let port = url.port().unwrap_or(usual_port);
        let database = path.next().ok_or(format!("The address names no database. {FORM}."))?;
        let (mut user, mut password) = (decoded(url.username()), url.password().map(decoded));
        let (mut schema, mut tls) = (path.next(), TlsOptions::default());
        for (key, value) in url.query_pairs() {
            match (&*folded(&key), &*folded(&value)) {
                ("user", _) => user = value.into(),
                ("password", _) => password = Some(value.into()),
                ("schema", _) => schema = Some(value.into()),
                ("sslmode", _) => tls.mode = Some(value.into()),
                ("ssl", "false") => tls.mode = Some("disable".to_owned()),
                ("ssl", "true") => tls.mode = Some("verify-full".to_owned()),
                ("sslrootcert", _) => tls.root_cert = Some(value.into()),
                ("sslca", _) => tls.ca = Some(value.into()),
                ("channelbinding", _) => tls.channel_binding = Some(value.into()),
                _ => {
                    return Err("The address has an option that is not known. The options are user, password, schema, sslmode, sslrootcert and channel_binding.".to_owned());
                }
            }
        }
        let password = password.or_else(|| environment("ASKTAB_DATABASE_PASSWORD"));
        let lacks = match (&schema, protocol) {
            _ if user.is_empty() => "The address names no user",
            (None, Protocol::Trino) => "The address names no schema",
            (Some(_), Protocol::MySql) => "MySQL and MariaDB have no schemas within a database",
            _ => {
                let security = tls.settle((protocol, port, password.is_some()), environment)?;
                return Ok(Self {
                    protocol,
                    host,
                    port,
                    user,
                    password,
                    database,
                    schema,
                    security,
                });
            }
        };
        Err(format!("{lacks}. {FORM}."))
    }

    pub(crate) fn bare_host(&self) -> &str {
        self.host.trim_matches(['[', ']'])
    }
}

impl Display for Address {
    fn fmt(&self, out: &mut Formatter) -> std::fmt::Result {
        write!(out, "{}:{}/{}", self.host, self.port, self.database)?;
        self.schema.iter().try_for_each(|schema| write!(out, "/{schema}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_and_shown_without_its_secrets() {
        let text = "postgresql://ann:p%40ss%2F@db.example/shop?sslmode=verify-full&schema=sales";
        let environment = |name: &str| name.ends_with("PASSWORD").then(|| "x".to_owned());
        let address = Address::parse(text, &environment).unwrap();
        assert_eq!((&*address.user, address.password.as_deref()), ("ann", Some("p@ss/")));
        assert_eq!(address.to_string(), "db.example:5432/shop/sales");
        let address =
            Address::parse("mysql://ann@[::1]/shop?ssl-mode=REQUIRED", &environment).unwrap();
        assert_eq!((address.bare_host(), address.password.as_deref()), ("::1", Some("x")));
    }

    #[test]
    fn a_mistyped_address_is_refused_and_not_repeated() {
        for text in [
            "mysql://ann:12/hunter2@db/shop",
            "mysql://ann:12#hunter2@db/shop",
            "mysql://ann:12?hunter2@db/shop",
            "mysql://ann:hunter2/shop",
            "mysql://ann:hunter2@db",
            "ann:hunter2@db/shop",
            "mysql://ann@db/shop?pasword=hunter2",
            "mysql://ann@db/shop?sslmode=hunter2",
            "trino://ann:hunter2@db/tpch/tiny",
        ] {
            let message = Address::parse(text, &|_| None).err().expect(text);
            assert!(!message.contains("hunter2"), "{message}");
        }
    }
}
