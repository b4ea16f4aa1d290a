//! A database's URL. No message here repeats any of it, since any part might be a mistyped password.

use std::fmt::{Display, Formatter};
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use url::Url;

const FORM: &str = "Write it as mysql://USER:PASSWORD@HOST:PORT/DATABASE, the same with postgresql://, or trino://USER@HOST:PORT/CATALOG/SCHEMA";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Protocol {
    MySql,
    Postgres,
    Trino,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Tls {
    Off,
    /// Any certificate is taken.
    Encrypted,
    /// The certificate must name the host, and come from a public authority or from one in this file.
    Verified(Option<PathBuf>),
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
    pub(crate) tls: Tls,
}

impl Address {
    /// `password` counts where the URL holds none.
    pub fn parse(text: &str, password: Option<String>) -> Result<Self, String> {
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
        let mut address = Self {
            protocol,
            host: url.host_str().filter(|it| !it.is_empty()).ok_or_else(unclear)?.to_owned(),
            port: url.port().unwrap_or(usual_port),
            user: decoded(url.username()),
            password: url.password().map(decoded).or(password),
            database: path.next().ok_or(format!("The address names no database. {FORM}."))?,
            schema: path.next(),
            tls: Tls::Off,
        };
        address.take_options(&url)?;
        let lacks = match (&address.schema, protocol) {
            _ if address.user.is_empty() => "The address names no user",
            (None, Protocol::Trino) => "The address names no schema",
            (Some(_), Protocol::MySql) => "MySQL and MariaDB have no schemas within a database",
            _ if protocol == Protocol::Trino
                && address.password.is_some()
                && address.tls == Tls::Off =>
            {
                return Err("Trino takes a password only over TLS. Add ?ssl=true.".to_owned());
            }
            _ => return Ok(address),
        };
        Err(format!("{lacks}. {FORM}."))
    }

    fn take_options(&mut self, url: &Url) -> Result<(), String> {
        let mut authority = None;
        for (key, value) in url.query_pairs() {
            let plain = |text: &str| text.to_lowercase().replace(['-', '_'], "");
            match (&*plain(&key), &*plain(&value)) {
                ("user", _) => self.user = value.into(),
                ("password", _) => self.password = Some(value.into()),
                ("schema", _) => self.schema = Some(value.into()),
                ("sslrootcert" | "sslca", _) => authority = Some(PathBuf::from(&*value)),
                ("sslmode", "disable" | "disabled") | ("ssl", "false") => self.tls = Tls::Off,
                ("sslmode", "prefer" | "preferred" | "require" | "required") => {
                    self.tls = Tls::Encrypted
                }
                ("sslmode", "verifyca" | "verifyfull" | "verifyidentity") | ("ssl", "true") => {
                    self.tls = Tls::Verified(None);
                }
                _ => {
                    return Err("The address has an option that is not known. The options are user, password, schema, sslrootcert, and sslmode with disable, require or verify-full.".to_owned());
                }
            }
        }
        if authority.is_some() {
            self.tls = Tls::Verified(authority);
        }
        Ok(())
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
        let address = Address::parse(text, Some("other".to_owned())).unwrap();
        assert_eq!((&*address.user, address.password.as_deref()), ("ann", Some("p@ss/")));
        assert_eq!(address.tls, Tls::Verified(None));
        assert_eq!(address.to_string(), "db.example:5432/shop/sales");
        let address =
            Address::parse("mysql://ann@[::1]/shop?ssl-mode=REQUIRED", Some("x".into())).unwrap();
        assert_eq!((address.bare_host(), address.password.as_deref()), ("::1", Some("x")));
        assert_eq!(address.tls, Tls::Encrypted);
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
            "trino://ann:hunter2@db/tpch/tiny",
        ] {
            let message = Address::parse(text, None).err().expect(text);
            assert!(!message.contains("hunter2"), "{message}");
        }
    }
}
