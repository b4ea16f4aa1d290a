//! Runs checked queries on MariaDB, MySQL, PostgreSQL and Trino.
//!
//! `schema` lists a server's tables, `sql` writes a plan in its dialect, and `server` runs that
//! through one of the `drivers`. A server is sent nothing that a person or a model wrote as SQL.

mod address;
mod drivers;
mod exchange;
mod rows;
mod schema;
mod security;
mod server;
mod sql;

use std::sync::Arc;
use std::time::Duration;

use asktab_engine::{Attachment, Engine};
use asktab_protocol::{Failure, Place};
use datafusion::datasource::empty::EmptyTable;

pub use crate::address::Address;
use crate::server::Server;

/// Adds a database's tables to an engine. No query on them may take longer than `time_limit`.
pub fn attach(engine: &mut Engine, address: Address, time_limit: Duration) -> Result<(), Failure> {
    let mut server = Server::connect(address, time_limit)?;
    let listing = schema::read(&server, engine.catalog())?;
    let place = Place::Server { name: server.label(), is_encrypted: server.product.is_encrypted };
    server.sources = listing.sources;
    let server = Arc::new(server);
    let attachments = listing.tables.into_iter().map(|(table, schema)| {
        Attachment::new(table, place.clone(), Arc::new(EmptyTable::new(schema)), server.clone())
    });
    engine.attach(attachments.collect(), listing.links);
    Ok(())
}
