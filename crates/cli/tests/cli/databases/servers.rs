//! Real servers, each started on loopback for one test. Their settings are ones that differ from the
//! engine's: collations that ignore case, and in [`Server::with_other_escapes`] other rules for backslashes.

use std::fs::File;
use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use asktab_analyst::Database;
use asktab_protocol::{ColumnType, Value};
use tempfile::TempDir;

use super::trino;
use crate::support::desk::Desk;

pub const PASSWORD: &str = "s3cret/?#@pass";
const ENCODED_PASSWORD: &str = "s3cret%2F%3F%23%40pass";
pub const SELF_SIGNED: &str = "openssl req -x509 -newkey rsa:2048 -nodes -keyout server.key -out server.crt -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
/// Neither server runs as root.
const NOBODY: u32 = 65_534;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    MariaDb,
    Postgres,
    Trino,
}

pub struct Server {
    pub kind: Kind,
    pub port: u16,
    pub folder: TempDir,
    processes: Vec<Child>,
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let has_held =
        (0..3_000).any(|_| holds() || (std::thread::sleep(Duration::from_millis(100)), false).1);
    assert!(has_held, "waited in vain until {what}");
}

/// Debian keeps these off the PATH.
pub fn program(name: &str) -> PathBuf {
    let versions = Path::new("/usr/lib/postgresql").read_dir().into_iter().flatten();
    let folders = versions.map(|it| it.unwrap().path().join("bin")).chain(["/usr/sbin".into()]);
    folders.map(|it| it.join(name)).find(|it| it.exists()).unwrap_or_else(|| name.into())
}

impl Server {
    /// It has the user `reader`, and a certificate for 127.0.0.1 in `server.crt`.
    pub fn start(kind: Kind) -> Self {
        Self::certified_by(kind, &[SELF_SIGNED])
    }

    /// The commands write `server.crt` and `server.key`. With none, it offers no TLS.
    pub fn certified_by(kind: Kind, commands: &[&str]) -> Self {
        let mut server = Self {
            kind,
            port: free_port(),
            folder: TempDir::new().unwrap(),
            processes: Vec::new(),
        };
        let (home, port) = (server.folder.path().display().to_string(), server.port);
        if kind == Kind::Trino {
            server.processes = trino::start(server.folder.path(), port);
            wait_until("three nodes are active", || {
                trino::rows(port, "SELECT 1 FROM system.runtime.nodes WHERE state = 'active'")
                    .is_ok_and(|it| it.len() == 3)
            });
            return server;
        }
        let is_root = server.folder.path().metadata().unwrap().uid() == 0;
        if is_root {
            std::os::unix::fs::chown(&home, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let command = |line: &str| {
            let mut words = line.split(' ').map(|it| it.replace('~', &home));
            let mut command = Command::new(program(&words.next().unwrap()));
            let log =
                File::options().create(true).append(true).open(format!("{home}/log")).unwrap();
            command.args(words).current_dir(&home).stdout(log.try_clone().unwrap()).stderr(log);
            if is_root {
                command.uid(NOBODY).gid(NOBODY);
            }
            command
        };
        let (prepare, run) = match kind {
            Kind::MariaDb => (
                "mariadb-install-db --no-defaults --datadir=~/data --auth-root-authentication-method=normal --skip-test-db --innodb-log-file-size=8M",
                format!(
                    "mariadbd --no-defaults --datadir=~/data --socket=~/socket --tmpdir=~ --bind-address=127.0.0.1 --port={port} --character-set-server=utf8mb4 --innodb-log-file-size=8M --innodb-flush-log-at-trx-commit=0"
                ),
            ),
            _ => (
                "initdb -D ~/data -U postgres --no-sync --auth-local=trust --auth-host=scram-sha-256 -E UTF8 --locale=C --locale-provider=icu --icu-locale=en",
                format!("postgres -D ~/data -F -k ~ -h 127.0.0.1 -p {port}"),
            ),
        };
        let tls = server.pick([
            " --ssl-cert=~/server.crt --ssl-key=~/server.key",
            " --ssl=on --ssl-cert-file=~/server.crt --ssl-key-file=~/server.key",
        ]);
        let run = if commands.is_empty() { run } else { run + tls };
        for line in commands.iter().chain([&prepare]) {
            assert!(
                command(line).status().unwrap().success(),
                "{:?}",
                std::fs::read_to_string(format!("{home}/log"))
            );
        }
        server.processes.push(command(&run).spawn().unwrap());
        wait_until("the server answers", || server.try_run("", "SELECT 1;").is_ok());
        server.run(
            "",
            &format!(
                "CREATE USER reader {} '{PASSWORD}';",
                server.pick(["IDENTIFIED BY", "PASSWORD"])
            ),
        );
        server
    }

    pub fn with_other_escapes(self) -> Self {
        match self.kind {
            Kind::MariaDb => self.run("", "SET GLOBAL sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI';"),
            _ => self.run("", "ALTER ROLE reader SET standard_conforming_strings = off;"),
        };
        self
    }

    /// MariaDB's, or else the other.
    pub fn pick<'a>(&self, texts: [&'a str; 2]) -> &'a str {
        texts[usize::from(self.kind != Kind::MariaDb)]
    }

    /// As the administrator, with names in double quotes and no escapes. Gives what it printed.
    #[track_caller]
    pub fn run(&self, database: &str, statements: &str) -> String {
        self.try_run(database, statements)
            .unwrap_or_else(|error| panic!("{:?}: {error}", self.kind))
    }

    fn try_run(&self, database: &str, statements: &str) -> Result<String, String> {
        let (home, port) = (self.folder.path().display(), self.port);
        let (words, lead) = match self.kind {
            Kind::Trino => {
                let rows = statements
                    .split(";\n")
                    .filter(|it| !it.is_empty())
                    .map(|it| trino::rows_in(port, database, it));
                return Ok(rows
                    .collect::<Result<Vec<_>, _>>()?
                    .concat()
                    .concat()
                    .iter()
                    .map(ToString::to_string)
                    .collect());
            }
            Kind::MariaDb => (
                format!(
                    "mariadb --no-defaults -S {home}/socket -u root -N --default-character-set=utf8mb4 {database}"
                ),
                "SET sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES';\n",
            ),
            Kind::Postgres => (
                format!(
                    "psql -X -h {home} -p {port} -U postgres -qAt -v ON_ERROR_STOP=1 {database}"
                ),
                "",
            ),
        };
        let mut words = words.split_whitespace();
        let mut client = Command::new(program(words.next().unwrap()));
        let client = client
            .args(words)
            .env("PGCLIENTENCODING", "UTF8")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut client = client.stderr(Stdio::piped()).spawn().unwrap();
        write!(client.stdin.take().unwrap(), "{lead}{statements}").ok();
        let output = client.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }

    /// Makes a database that `reader` may do anything in, and gives its address.
    #[track_caller]
    pub fn create(&self, database: &str, statements: &str) -> String {
        let (create, grant) = match self.kind {
            Kind::MariaDb => (
                format!("CREATE DATABASE {database};"),
                format!("GRANT ALL ON {database}.* TO reader;"),
            ),
            Kind::Postgres => (
                format!("CREATE DATABASE {database};"),
                "GRANT ALL ON ALL TABLES IN SCHEMA public TO reader;".to_owned(),
            ),
            Kind::Trino => (format!("CREATE SCHEMA memory.{database}"), String::new()),
        };
        self.run("", &create);
        self.run(database, &format!("{statements}{grant}"));
        self.url(database)
    }

    pub fn url(&self, database: &str) -> String {
        match self.kind {
            Kind::Trino => format!("trino://reader@127.0.0.1:{}/memory/{database}", self.port),
            _ => format!(
                "{}://reader:{ENCODED_PASSWORD}@127.0.0.1:{}/{database}",
                self.pick(["mysql", "postgresql"]),
                self.port
            ),
        }
    }

    /// Copies held tables into a new database, in the types that a person would give them.
    pub fn copy(&self, database: &str, held: &mut Desk) -> String {
        let (quote, mut statements) = (asktab_sql::quote_name, String::new());
        for table in held.files.catalog().tables {
            let name = quote(&table.name);
            let rows = held.outcome(|it| it.run_sql(&format!("SELECT * FROM {name}"))).rows;
            let types = Vec::from_iter(table.columns.iter().enumerate().map(|(at, it)| {
                let is_money = |row: &Vec<Value>| {
                    row[at].to_string().split_once('.').is_none_or(|it| it.1.len() <= 2)
                };
                match it.kind {
                    ColumnType::Number if it.stats.whole => "bigint",
                    ColumnType::Number if rows.iter().all(is_money) => "decimal(18, 2)",
                    ColumnType::Number => self.pick(["double", "double precision"]),
                    ColumnType::Text => "varchar(500)",
                    ColumnType::Date => "date",
                    ColumnType::Datetime => self.pick(["datetime(6)", "timestamp(6)"]),
                    ColumnType::Boolean => self.pick(["bit(1)", "boolean"]),
                }
            }));
            let columns = Vec::from_iter(
                table
                    .columns
                    .iter()
                    .zip(&types)
                    .map(|(it, kind)| format!("{} {kind}", quote(&it.name))),
            );
            statements += &format!("CREATE TABLE {name} ({});\n", columns.join(", "));
            let cell = |(value, kind): (&Value, &&str)| match (value, *kind) {
                (Value::Null, _) => "NULL".to_owned(),
                (Value::Text(text), "varchar(500)") => format!("'{}'", text.replace('\'', "''")),
                (Value::Text(text), "date") => format!("DATE '{text}'"),
                (Value::Text(text), _) => format!("TIMESTAMP '{}'", text.replace('T', " ")),
                (value, _) => value.to_string(),
            };
            let rows = Vec::from_iter(
                rows.iter().map(|row| Vec::from_iter(row.iter().zip(&types).map(cell)).join(", ")),
            );
            statements.extend(
                (!rows.is_empty())
                    .then(|| format!("INSERT INTO {name} VALUES ({});\n", rows.join("), ("))),
            );
        }
        self.create(database, &statements)
    }

    /// What tells each query of `reader`'s that is running and has this text.
    pub fn running(&self, text: &str) -> String {
        self.run("", &match self.kind {
            Kind::MariaDb => format!("SELECT id FROM information_schema.processlist WHERE user = 'reader' AND info LIKE '%{text}%';"),
            Kind::Postgres => format!("SELECT pid FROM pg_stat_activity WHERE usename = 'reader' AND state = 'active' AND query LIKE '%{text}%';"),
            Kind::Trino => format!("SELECT query_id FROM system.runtime.queries WHERE \"user\" = 'reader' AND state = 'RUNNING' AND query LIKE '%{text}%'"),
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        for process in &mut self.processes {
            // PostgreSQL takes its own processes with it only when it is asked to.
            let signal = if self.kind == Kind::Postgres { "QUIT" } else { "KILL" };
            signal_to(process, signal);
            process.wait().ok();
        }
    }
}

pub fn signal_to(process: &Child, signal: &str) {
    Command::new("sh").args(["-c", &format!("kill -{signal} {}", process.id())]).status().unwrap();
}
