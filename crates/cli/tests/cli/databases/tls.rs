//! When a connection is encrypted, and which certificates it takes. `psql` is the reference for PostgreSQL.

use std::process::Command;

use serde_json::{Value, json};

use super::servers::{Kind, Server, program, wait_until};
use crate::support::{assert_has, assert_lacks, text};

const AUTHORITIES: [&str; 2] = [
    "openssl req -x509 -newkey rsa:2048 -nodes -keyout ca.key -out ca.crt -subj /CN=ours",
    "openssl req -x509 -newkey rsa:2048 -nodes -keyout other.key -out other.crt -subj /CN=other",
];
const FOR_ANOTHER_HOST: &str = "openssl req -x509 -CA ca.crt -CAkey ca.key -newkey rsa:2048 -nodes -keyout server.key -out server.crt -subj /CN=test -addext subjectAltName=DNS:db.example -addext basicConstraints=critical,CA:FALSE";
pub const ISSUED: [&str; 3] = [AUTHORITIES[0], AUTHORITIES[1], FOR_ANOTHER_HOST];
const UNTRUSTED: &str = "no TLS connection that can be trusted";

/// Whether the connection is encrypted, or else what its refusal says.
type Wanted = Result<bool, &'static str>;

struct Link<'a> {
    server: &'a Server,
    url: String,
}

impl<'a> Link<'a> {
    fn to(server: &'a Server) -> Self {
        let view = server.pick([
            "SELECT variable_value <> '' AS tls FROM information_schema.session_status WHERE variable_name = 'Ssl_cipher'",
            "SELECT ssl::int AS tls FROM pg_stat_ssl WHERE pid = pg_backend_pid()",
        ]);
        Self { server, url: server.create("shop", &format!("CREATE VIEW link AS {view};\n")) }
    }

    /// Runs in the server's folder, which is also its home. `settings` are a URL's options, and
    /// in capitals environment variables.
    fn run(&self, mut command: Command, settings: &str) -> String {
        let (variables, options): (Vec<_>, Vec<_>) =
            settings.split('&').partition(|it| it.starts_with("PG"));
        let folder = self.server.folder.path();
        command.env_clear().env("HOME", folder).current_dir(folder);
        command.envs(variables.iter().filter_map(|it| it.split_once('=')));
        let output = command.arg(format!("{}?{}", self.url, options.join("&"))).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    }

    fn asktab(&self, words: &[&str], settings: &str) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_asktab"));
        command.args(words).arg("--database");
        self.run(command, settings)
    }

    fn report(&self, settings: &str) -> Value {
        let words = ["--json", "sql", "-q", "SELECT tls FROM link"];
        serde_json::from_str(&self.asktab(&words, settings)).unwrap()
    }

    fn expect(&self, cases: &[(&str, Wanted)]) {
        for (settings, wanted) in cases {
            let report = self.report(settings);
            match wanted {
                Ok(tls) => assert_eq!(
                    (&report["rows"], &report["place"]["encrypted"]),
                    (&json!([[u8::from(*tls)]]), &json!(tls)),
                    "{settings}: {report}"
                ),
                Err(words) => assert!(text(&report).contains(words), "{settings}: {report}"),
            }
            if self.server.kind == Kind::Postgres {
                let mut psql = Command::new(program("psql"));
                psql.args(["-XAtw", "-c", "SELECT tls FROM link"]);
                let own = self.run(psql, settings).trim().parse().ok();
                assert_eq!(own, wanted.ok().map(u8::from), "psql with {settings}");
            }
        }
    }

    /// Replaces the rules of who may log in to PostgreSQL over the network.
    fn admit(&self, rule: &str) {
        let loaded = || self.server.run("", "SELECT pg_conf_load_time();");
        let (before, file) = (loaded(), self.server.folder.path().join("data/pg_hba.conf"));
        std::fs::write(file, format!("local all all trust\n{rule}\n")).unwrap();
        self.server.run("", "SELECT pg_reload_conf();");
        wait_until("the rules are loaded", || loaded() != before);
    }
}

#[test]
#[ignore = "needs PostgreSQL: cargo xtask test --databases"]
fn postgres_is_reached_as_psql_reaches_it() {
    let server = Server::certified_by(Kind::Postgres, &ISSUED);
    let link = Link::to(&server);
    link.expect(&[
        ("", Ok(true)),
        ("sslmode=disable", Ok(false)),
        ("sslmode=allow", Ok(false)),
        ("sslmode=prefer", Ok(true)),
        ("sslmode=require", Ok(true)),
        ("sslmode=require&sslrootcert=ca.crt", Ok(true)),
        ("sslmode=require&sslrootcert=other.crt", Err(UNTRUSTED)),
        ("sslmode=verify-ca", Err(UNTRUSTED)),
        ("sslmode=verify-ca&sslrootcert=ca.crt", Ok(true)),
        ("sslmode=verify-ca&sslrootcert=other.crt", Err(UNTRUSTED)),
        ("sslmode=verify-ca&sslrootcert=missing.crt", Err("missing.crt")),
        ("sslmode=verify-full&sslrootcert=ca.crt", Err("not valid for name")),
        ("PGSSLMODE=disable", Ok(false)),
        ("PGSSLMODE=disable&sslmode=require", Ok(true)),
        ("PGSSLMODE=verify-full", Err(UNTRUSTED)),
        ("PGSSLMODE=verify-ca&PGSSLROOTCERT=ca.crt", Ok(true)),
        ("PGSSLMODE=require&PGSSLROOTCERT=other.crt", Err(UNTRUSTED)),
        ("PGSSLMODE=require&PGSSLROOTCERT=missing.crt", Ok(true)),
        ("PGSSLROOTCERT=other.crt", Ok(false)),
        ("PGSSLROOTCERT=other.crt&sslmode=verify-ca&sslrootcert=ca.crt", Ok(true)),
        ("sslmode=require&channel_binding=require", Ok(true)),
        ("channel_binding=disable", Ok(true)),
        ("sslmode=disable&channel_binding=require", Err("channel binding")),
        ("sslmode=disable&PGCHANNELBINDING=require", Err("channel binding")),
    ]);
    assert_has(&link.asktab(&["inspect"], ""), "/shop. The connection is encrypted.");
    let in_clear = link.asktab(&["sql", "-q", "SELECT * FROM link"], "sslmode=disable");
    assert_has(&in_clear, "/shop. The connection is not encrypted.");

    link.admit("hostssl all all 127.0.0.1/32 password");
    link.expect(&[
        ("", Ok(true)),
        ("sslmode=allow", Ok(true)),
        ("sslmode=disable", Err("does not let this user in without TLS")),
        ("password=wrong", Err("refused the user name or the password")),
        ("channel_binding=require", Err("channel binding")),
    ]);
    link.admit("hostnossl all all 127.0.0.1/32 scram-sha-256");
    link.expect(&[("", Ok(false)), ("sslmode=require", Err("does not let this user in:"))]);

    link.admit("host all all 127.0.0.1/32 scram-sha-256");
    let home = server.folder.path();
    std::fs::create_dir(home.join(".postgresql")).unwrap();
    std::fs::copy(home.join("ca.crt"), home.join(".postgresql/root.crt")).unwrap();
    link.expect(&[("sslmode=verify-ca", Ok(true))]);
}

#[test]
#[ignore = "needs MariaDB: cargo xtask test --databases"]
fn mariadb_is_reached_as_mysqls_modes_say() {
    let server = Server::certified_by(Kind::MariaDb, &ISSUED);
    let link = Link::to(&server);
    link.expect(&[
        ("", Ok(true)),
        ("PGSSLMODE=disable", Ok(true)),
        ("ssl-mode=DISABLED", Ok(false)),
        ("ssl-mode=PREFERRED", Ok(true)),
        ("ssl-mode=REQUIRED", Ok(true)),
        ("ssl-ca=ca.crt", Ok(true)),
        ("ssl-ca=other.crt", Err(UNTRUSTED)),
        ("ssl-mode=VERIFY_CA", Err(UNTRUSTED)),
        ("ssl-mode=VERIFY_CA&ssl-ca=ca.crt", Ok(true)),
        ("ssl-mode=VERIFY_IDENTITY&ssl-ca=ca.crt", Err("not valid for name")),
    ]);
    server.run("", "ALTER USER reader REQUIRE SSL;");
    link.expect(&[
        ("", Ok(true)),
        ("sslmode=allow", Ok(true)),
        ("ssl-mode=DISABLED", Err("the account requires TLS")),
    ]);
    assert_lacks(text(&link.report("password=wrong")), "TLS");
}

#[test]
#[ignore = "needs MariaDB and PostgreSQL: cargo xtask test --databases"]
fn a_server_without_tls_is_reached_unless_it_is_required() {
    for kind in [Kind::MariaDb, Kind::Postgres] {
        Link::to(&Server::certified_by(kind, &[])).expect(&[
            ("", Ok(false)),
            ("sslmode=prefer", Ok(false)),
            ("sslmode=require", Err("offers no TLS")),
            ("password=wrong", Err("the user name or the password")),
        ]);
    }
}

#[test]
#[ignore = "needs MariaDB and PostgreSQL: cargo xtask test --databases"]
fn home_made_certificates_are_taken() {
    let trusted = ("sslmode=verify-full&sslrootcert=server.crt", Ok(true));
    Link::to(&Server::start(Kind::MariaDb)).expect(&[trusted]);

    // By default, OpenSSL marks a self-signed certificate as an authority's.
    let self_signed = "openssl req -x509 -newkey rsa:2048 -nodes -keyout server.key -out server.crt -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    Link::to(&Server::certified_by(Kind::Postgres, &[self_signed])).expect(&[trusted]);

    // With no extension, it writes version 1.
    let request =
        "openssl req -newkey rsa:2048 -nodes -keyout server.key -out server.csr -subj /CN=test";
    let issue = "openssl x509 -req -in server.csr -CA ca.crt -CAkey ca.key -out server.crt";
    let server = Server::certified_by(Kind::Postgres, &[AUTHORITIES[0], request, issue]);
    let link = Link::to(&server);
    for version in ["TLSv1.3", "TLSv1.2"] {
        server.run("", &format!("ALTER SYSTEM SET ssl_max_protocol_version = '{version}';"));
        link.admit("host all all 127.0.0.1/32 scram-sha-256");
        link.expect(&[("", Ok(true)), ("channel_binding=require", Ok(true))]);
    }
}
