//! Holds the tables, runs checked queries on them with DataFusion, and keeps the results.

mod cells;
mod coded;
mod counts;
mod derived;
mod failure;
mod functions;
mod links;
mod mends;
mod profile;
mod quality;
mod rehearsal;
mod results;
mod session;
mod size;
mod tables;
mod texts;

use std::io::{Read, Seek};

use asktab_protocol::{
    Catalog, Citation, Failure, FailureKind, FileFormat, Part, Query, Request, Response, ResultSet,
    Search, Sheet,
};

pub use asktab_ingest::is_columnar;
use asktab_ingest::{ColumnarReader, MAX_TABLE_BYTES};
use asktab_sql::CheckedQuery;

pub use crate::rehearsal::rehearse;
use crate::results::Results;
use crate::session::Session;
use crate::tables::{Batches, Tables};
use crate::texts::Texts;

/// Planning recurses, so the engine needs a thread with this much stack.
pub const STACK_BYTES: usize = 256 << 20;

pub struct Engine {
    tables: Tables,
    results: Results,
    session: Session,
    texts: Texts,
    pub extras: Option<Extras>,
}

/// What reads Parquet and Arrow files, writes exports and searches text. An engine links none of
/// that code by itself, so the page can download it at need.
#[derive(Clone, Copy)]
pub struct Extras {
    columnar: ColumnarReader,
    write: fn(FileFormat, Vec<asktab_export::Sheet>) -> Result<Vec<u8>, Failure>,
    load_document: fn(&mut Engine, &str, &mut dyn Read) -> Result<(), Failure>,
    search: fn(&mut Engine, &Search) -> Result<Vec<Citation>, Failure>,
}

impl Extras {
    pub fn linked() -> Self {
        Self {
            columnar: ColumnarReader::linked(),
            write: asktab_export::write,
            load_document: Engine::load_document,
            search: Engine::search,
        }
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self { extras: Some(Extras::linked()), ..Self::without_extras() }
    }
}

impl Engine {
    pub fn without_extras() -> Self {
        let (tables, results, session, texts) = Default::default();
        Self { tables, results, session, texts, extras: None }
    }

    fn extras(&self) -> Result<Extras, Failure> {
        self.extras.ok_or_else(|| unreadable(asktab_ingest::ReadError::NoCode))
    }

    fn insert(&mut self, name: &str, table: asktab_ingest::ReadTable) {
        self.texts.forget(name);
        self.tables.insert(name, table);
    }

    /// Reads one file, with no choices made.
    pub fn load(&mut self, table: &str, file: impl Read + Seek) -> Result<Catalog, Failure> {
        self.load_parts(table, [(Part::default(), file)])
    }

    /// Reads files into a table, in place of any table of that name, stacking them where there are
    /// several. A failure changes nothing.
    pub fn load_parts<F: Read + Seek>(
        &mut self,
        table: &str,
        parts: impl IntoIterator<Item = (Part, F)>,
    ) -> Result<Catalog, Failure> {
        let (mut read, columnar) = (Vec::new(), self.extras.map(|extras| extras.columnar));
        let mut room = self.room();
        for (Part { label, options }, mut file) in parts {
            if options.is_document {
                (self.extras()?.load_document)(self, table, &mut file)?;
                return Ok(self.catalog().clone());
            }
            let part = asktab_ingest::read_table_within(file, &options, room, columnar)
                .map_err(unreadable)?;
            room =
                room.saturating_sub(part.batches.iter().map(size::bytes_of).sum::<usize>() as u64);
            read.push((label, part));
        }
        let whole = match read.len() {
            1 => read.remove(0).1,
            _ => asktab_ingest::stack(&read).map_err(unreadable)?,
        };
        self.insert(table, whole);
        Ok(self.catalog().clone())
    }

    /// The memory that is left for tables.
    fn room(&self) -> u64 {
        MAX_TABLE_BYTES.saturating_sub(self.tables.bytes() as u64)
    }

    pub fn catalog(&self) -> &Catalog {
        self.tables.catalog()
    }

    pub fn run(&mut self, query: &Query) -> Result<ResultSet, Failure> {
        let (checked, rows) = self.compute(query)?;
        self.results.keep(&checked, rows)
    }

    fn compute(&mut self, query: &Query) -> Result<(CheckedQuery, Batches), Failure> {
        let checked = asktab_sql::check(&query.sql, &query.parameters, self.catalog())
            .map_err(|refusal| Failure::new(FailureKind::Refused, refusal.to_string()))?;
        let rows = self.session.run(&checked, &self.tables).map_err(failure::explain)?;
        Ok((checked, rows))
    }

    /// Writes named results as one file. A long one is computed again, and must come out as shown.
    pub fn export(
        &mut self,
        format: FileFormat,
        results: &[(String, ResultSet)],
    ) -> Result<Vec<u8>, Failure> {
        let mut sheets = Vec::new();
        for (name, shown) in results {
            let windows: Box<dyn Iterator<Item = _>> = match shown.is_complete() {
                true => Box::new([Ok(shown.head.clone())].into_iter()),
                false => {
                    Box::new(results::windows_of(shown, self.compute(&Query::new(&shown.sql))?.1)?)
                }
            };
            let ResultSet { columns, row_count, .. } = shown;
            sheets.push(asktab_export::Sheet { name, columns, row_count: *row_count, windows });
        }
        (self.extras()?.write)(format, sheets)
    }

    /// Answers any request but those that take or give a file.
    pub fn handle(&mut self, request: &Request) -> Result<Response, Failure> {
        Ok(match request {
            Request::Load { .. } | Request::Sheets | Request::Export { .. } => {
                return Err(Failure::new(FailureKind::File, "No file came with the request."));
            }
            Request::Derive { table, sql, units } => {
                let (checked, rows) = self.compute(&Query::new(sql))?;
                if rows.bytes() as u64 > self.room() {
                    return Err(unreadable(asktab_ingest::ReadError::TableTooLarge));
                }
                let made = derived::table(checked.columns(), rows, units);
                self.insert(table, made.map_err(|error| failure::explain(error.into()))?);
                Response::Catalog(self.catalog().clone())
            }
            Request::Remove { table } => {
                self.tables.remove(table);
                self.texts.forget(table);
                Response::Catalog(self.catalog().clone())
            }
            Request::Problems { table } => {
                let held = self.catalog().table(table).zip(self.tables.get(table));
                let found = held.map(|(table, data)| quality::problems(table, data)).transpose();
                Response::Problems(found.map_err(failure::explain)?.unwrap_or_default())
            }
            Request::Run(query) => Response::Result(self.run(query)?),
            Request::Window { result, offset, count } => {
                Response::Rows(self.results.window(*result, *offset, *count)?)
            }
            Request::Search(search) => Response::Citations((self.extras()?.search)(self, search)?),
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

/// The sheets that hold something. A file that is no workbook has none.
pub fn sheets(file: impl Read + Seek) -> Result<Vec<Sheet>, Failure> {
    asktab_ingest::sheets(file).map_err(unreadable)
}

fn unreadable(error: asktab_ingest::ReadError) -> Failure {
    Failure::new(FailureKind::File, error.to_string())
}
