//! Holds the tables, runs checked queries on them with DataFusion, and keeps the results.

mod cells;
mod failure;
mod functions;
mod links;
mod mends;
mod profile;
mod results;
mod session;
mod size;
mod tables;

use std::io::{Read, Seek};

use asktab_protocol::{Catalog, Failure, FailureKind, Query, Request, Response, ResultSet};

use crate::results::Results;
use crate::session::Session;
use crate::tables::Tables;

/// Planning recurses, so the engine needs a thread with this much stack.
pub const STACK_BYTES: usize = 256 << 20;

#[derive(Default)]
pub struct Engine {
    tables: Tables,
    results: Results,
    session: Session,
}

impl Engine {
    /// Reads a file into a table, in place of any table of that name. A failure changes nothing.
    pub fn load(&mut self, table: &str, file: impl Read + Seek) -> Result<Catalog, Failure> {
        let read = asktab_ingest::read_table(file)
            .map_err(|error| Failure::new(FailureKind::File, error.to_string()))?;
        self.tables.insert(table, read);
        Ok(self.catalog().clone())
    }

    pub fn catalog(&self) -> &Catalog {
        self.tables.catalog()
    }

    pub fn run(&mut self, query: &Query) -> Result<ResultSet, Failure> {
        let checked = asktab_sql::check(&query.sql, &query.parameters, self.catalog())
            .map_err(|refusal| Failure::new(FailureKind::Refused, refusal.to_string()))?;
        let rows = self.session.run(&checked, &self.tables).map_err(failure::explain)?;
        self.results.keep(&checked, rows)
    }

    /// Answers any request but [`Request::Load`], which needs [`Engine::load`] and its file.
    pub fn handle(&mut self, request: &Request) -> Result<Response, Failure> {
        Ok(match request {
            Request::Load { .. } => {
                return Err(Failure::new(FailureKind::File, "No file came with the request."));
            }
            Request::Remove { table } => {
                self.tables.remove(table);
                Response::Catalog(self.catalog().clone())
            }
            Request::Run(query) => Response::Result(self.run(query)?),
            Request::Window { result, offset, count } => {
                Response::Rows(self.results.window(*result, *offset, *count)?)
            }
            Request::MatchValues { text } => Response::Matches(self.tables.values().find(text)),
            Request::CompleteValue { prefix } => {
                Response::Values(self.tables.values().complete(prefix))
            }
            Request::NearestValues { column, text } => {
                let nearest = self.tables.values().nearest(column, text).into_iter();
                Response::Values(nearest.map(|value| (column.clone(), value)).collect())
            }
        })
    }
}
