//! What an address and the environment ask of TLS, in the terms of libpq and of MySQL's client.

use std::path::PathBuf;

use crate::address::Protocol::{self, MySql, Postgres, Trino};

const HTTPS_PORT: u16 = 443;

/// Looks up an environment variable.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Which of a connection with TLS and one without are tried, and in what order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Encryption {
    Never,
    IfRefused,
    IfOffered,
    Always,
}

/// What the server's certificate must show.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Verification {
    None,
    /// That it comes from an authority in this file.
    Authority(PathBuf),
    /// That it names the host, and comes from an authority in this file, or else from a public one.
    Host(Option<PathBuf>),
}

pub(crate) use postgres::config::ChannelBinding;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Security {
    pub encryption: Encryption,
    pub verification: Verification,
    pub channel_binding: ChannelBinding,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

/// A URL's options, as they are written.
#[derive(Default)]
pub(crate) struct TlsOptions {
    pub mode: Option<String>,
    /// libpq's name for the file of authorities, and MySQL's.
    pub root_cert: Option<String>,
    pub ca: Option<String>,
    pub channel_binding: Option<String>,
}

/// Clients differ in how they spell the same word.
pub(crate) fn folded(word: &str) -> String {
    word.to_lowercase().replace(['-', '_'], "")
}

fn mode(word: &str) -> Result<Mode, &'static str> {
    Ok(match &*folded(word) {
        "disable" | "disabled" => Mode::Disable,
        "allow" => Mode::Allow,
        "prefer" | "preferred" => Mode::Prefer,
        "require" | "required" => Mode::Require,
        "verifyca" => Mode::VerifyCa,
        "verifyfull" | "verifyidentity" => Mode::VerifyFull,
        _ => {
            return Err(
                "sslmode, or PGSSLMODE, must be disable, allow, prefer, require, verify-ca or verify-full.",
            );
        }
    })
}

fn channel_binding(word: Option<&str>) -> Result<ChannelBinding, &'static str> {
    match word.map(folded).as_deref() {
        Some("disable") => Ok(ChannelBinding::Disable),
        Some("prefer") | None => Ok(ChannelBinding::Prefer),
        Some("require") => Ok(ChannelBinding::Require),
        _ => Err("channel_binding, or PGCHANNELBINDING, must be disable, prefer or require."),
    }
}

/// Where libpq looks when no file is named.
fn usual_authorities(variable: Environment) -> Option<PathBuf> {
    let (home, path) = match cfg!(windows) {
        true => ("APPDATA", "postgresql/root.crt"),
        false => ("HOME", ".postgresql/root.crt"),
    };
    Some(PathBuf::from(variable(home)?).join(path)).filter(|it| it.exists())
}

impl TlsOptions {
    /// The URL outranks the environment, which counts only for PostgreSQL.
    pub fn settle(
        self,
        (protocol, port, has_password): (Protocol, u16, bool),
        environment: Environment,
    ) -> Result<Security, &'static str> {
        let variable = |name: &str| environment(name).filter(|_| protocol == Postgres);
        let binding = self.channel_binding.or_else(|| variable("PGCHANNELBINDING"));
        let channel_binding = channel_binding(binding.as_deref())?;
        if channel_binding == ChannelBinding::Require && protocol != Postgres {
            return Err("Only PostgreSQL has channel binding. Use sslmode=verify-full instead.");
        }

        let (is_ca, in_url) = (self.root_cert.is_none(), self.root_cert.or(self.ca));
        let named = in_url.clone().or_else(|| variable("PGSSLROOTCERT"));
        let is_public = named.as_deref() == Some("system");
        let asked = self.mode.or_else(|| variable("PGSSLMODE"));
        let mode = match (asked.as_deref().map(mode).transpose()?, protocol) {
            (Some(Mode::VerifyFull) | None, _) if is_public => Mode::VerifyFull,
            _ if is_public => return Err("sslrootcert=system needs sslmode=verify-full."),
            (Some(Mode::Disable), _) => Mode::Disable,
            // Whoever writes authorities into a URL means them to be checked.
            (Some(Mode::Allow | Mode::Prefer | Mode::Require), _) if in_url.is_some() => {
                Mode::VerifyCa
            }
            (Some(mode), _) => mode,
            (None, _) if in_url.is_some() && is_ca => Mode::VerifyCa,
            (None, _) if in_url.is_some() => Mode::VerifyFull,
            (None, MySql | Postgres) => Mode::Prefer,
            // A port of Trino's speaks either HTTP or HTTPS, so there is nothing to negotiate.
            (None, Trino) if port == HTTPS_PORT => Mode::VerifyFull,
            (None, Trino) => Mode::Disable,
        };

        let file = match named {
            _ if is_public => None,
            Some(path) => {
                Some(PathBuf::from(path)).filter(|it| mode >= Mode::VerifyCa || it.exists())
            }
            None => usual_authorities(&variable),
        };
        let verification = match (mode, file) {
            // A public authority signs for anyone, so its word is worthless without the name.
            (Mode::VerifyFull, file) | (Mode::VerifyCa, file @ None) => Verification::Host(file),
            (Mode::Disable, _) | (_, None) => Verification::None,
            (_, Some(file)) => Verification::Authority(file),
        };
        let sends_bare_password = protocol == Trino && has_password;
        let encryption = match mode {
            Mode::Disable if sends_bare_password => {
                return Err("Trino takes a password only over TLS. Add ?ssl=true.");
            }
            Mode::Disable => Encryption::Never,
            Mode::Allow if !sends_bare_password => Encryption::IfRefused,
            Mode::Prefer if !sends_bare_password => Encryption::IfOffered,
            _ => Encryption::Always,
        };
        Ok(Security { encryption, verification, channel_binding })
    }
}

#[cfg(test)]
mod tests {
    use super::Encryption::{Always, IfOffered, IfRefused, Never};
    use super::Verification::{Authority, Host};
    use super::*;
    use crate::Address;

    /// `variables` are written as a URL's options are.
    fn settled(url: &str, variables: &str) -> Result<(Encryption, Verification), String> {
        let variable = |name: &str| {
            variables.split('&').find_map(|it| Some(it.strip_prefix(name)?[1..].to_owned()))
        };
        Address::parse(url, &variable).map(|it| (it.security.encryption, it.security.verification))
    }

    #[test]
    fn the_url_outranks_the_environment_and_that_the_default() {
        let (any, ca) = (|| Verification::None, || PathBuf::from("ca"));
        for (url, variables, encryption, verification) in [
            ("postgres://a@h/d", "", IfOffered, any()),
            ("postgres://a@h/d", "PGSSLMODE=allow", IfRefused, any()),
            ("postgres://a@h/d?sslmode=disable", "PGSSLMODE=require", Never, any()),
            ("postgres://a@h/d?sslmode=require", "PGSSLMODE=nonsense", Always, any()),
            ("postgres://a@h/d?sslmode=require", "PGSSLROOTCERT=missing", Always, any()),
            ("postgres://a@h/d", "PGSSLMODE=verify-ca&PGSSLROOTCERT=ca", Always, Authority(ca())),
            ("postgres://a@h/d?sslrootcert=ca", "PGSSLROOTCERT=other", Always, Host(Some(ca()))),
            ("postgres://a@h/d?sslrootcert=ca&sslmode=prefer", "", Always, Authority(ca())),
            ("postgres://a@h/d?sslmode=verify-ca", "", Always, Host(None)),
            ("postgres://a@h/d", "PGSSLROOTCERT=system", Always, Host(None)),
            ("mysql://a@h/d", "PGSSLMODE=disable", IfOffered, any()),
            ("mysql://a@h/d?ssl-ca=ca", "", Always, Authority(ca())),
            ("mysql://a@h/d?ssl-ca=ca&ssl-mode=VERIFY_IDENTITY", "", Always, Host(Some(ca()))),
            ("trino://a@h/c/s", "", Never, any()),
            ("trino://a@h:443/c/s", "", Always, Host(None)),
            ("trino://a@h/c/s?ssl=true", "", Always, Host(None)),
            ("trino://a:p@h/c/s?sslmode=prefer", "", Always, any()),
        ] {
            assert_eq!(settled(url, variables), Ok((encryption, verification)), "{url}");
        }
    }

    #[test]
    fn what_cannot_be_obeyed_is_refused_by_name() {
        for (url, variables, name) in [
            ("postgres://a@h/d", "PGSSLMODE=on", "PGSSLMODE"),
            ("postgres://a@h/d?channel_binding=yes", "", "channel_binding"),
            ("postgres://a@h/d?sslrootcert=system&sslmode=verify-ca", "", "verify-full"),
            ("mysql://a@h/d?channel_binding=require", "", "channel binding"),
        ] {
            assert!(settled(url, variables).unwrap_err().contains(name), "{url}");
        }
    }
}
