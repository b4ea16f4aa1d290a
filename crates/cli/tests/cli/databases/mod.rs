//! Asktab on real servers. `cargo xtask test --databases` installs them and runs these.

mod answers;
mod coordinator;
mod odd_values;
mod safety;
mod schemas;
mod servers;
mod silence;
mod tls;
mod trino;

/// Makes a test on each of MariaDB and PostgreSQL from a function that takes a server.
macro_rules! on_both {
    ($($check:ident),*) => {$(
        mod $check {
            use crate::databases::servers::{Kind, Server};
            use crate::support::twins::with_stack;

            #[test]
            #[ignore = "needs MariaDB: cargo xtask test --databases"]
            fn mariadb() {
                with_stack(|| super::$check(&Server::start(Kind::MariaDb)));
            }

            #[test]
            #[ignore = "needs PostgreSQL: cargo xtask test --databases"]
            fn postgres() {
                with_stack(|| super::$check(&Server::start(Kind::Postgres)));
            }
        }
    )*};
}
use on_both;
