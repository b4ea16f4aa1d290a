//! Holds the tables, runs checked queries on them with DataFusion, and keeps the results.

mod cells;
mod coded;
mod counts;
mod derived;
mod extended;
mod failure;
mod functions;
mod learning;
mod links;
mod mends;
mod preparing;
mod profile;
mod quality;
mod rehearsal;
mod results;
mod session;
mod size;
mod steps;
mod tables;
mod texts;
mod unpivot;

use std::io::{Read, Seek};

use asktab_protocol::{
    Catalog, Citation, Extension, Failure, FailureKind, FileFormat, Part, Query, ReadOptions,
    Request, Response, ResultSet, Search, Sheet, Step,
};

pub use asktab_ingest::needs_readers;
use asktab_ingest::{MAX_TABLE_BYTES, Readers};
use asktab_sql::CheckedQuery;

use crate::extended::Source;
pub use crate::learning::Learner;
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
    study: Option<asktab_learner::Study>,
    pub extras: Option<Extras>,
    pub learner: Option<Learner>,
}

/// What reads workbooks, Parquet and Arrow files, writes exports and searches text. An engine links none of
/// that code by itself, so the page can download it at need.
#[derive(Clone, Copy)]
pub struct Extras {
    readers: Readers,
    write: fn(FileFormat, Vec<asktab_export::Sheet>) -> Result<Vec<u8>, Failure>,
    extend: Extend,
    load_document: fn(&mut Engine, &str, &mut dyn Read) -> Result<(), Failure>,
    search: fn(&mut Engine, &Search) -> Result<Vec<Citation>, Failure>,
}

type Extend = fn(
    &mut Engine,
    &Extension,
    Option<(&ReadOptions, &mut dyn Source)>,
) -> Result<Vec<u8>, Failure>;

impl Extras {
    pub fn linked() -> Self {
        Self {
            readers: Readers::linked(),
            write: asktab_export::write,
            extend: Engine::write_extended,
            load_document: Engine::load_document,
            search: Engine::search,
        }
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self {
            extras: Some(Extras::linked()),
            learner: Some(Learner::linked()),
            ..Self::without_extras()
        }
    }
}

impl Engine {
    pub fn without_extras() -> Self {
        let (tables, results, session, texts) = Default::default();
        Self { tables, results, session, texts, study: None, extras: None, learner: None }
    }

    fn extras(&self) -> Result<Extras, Failure> {
        self.extras.ok_or_else(|| unreadable(asktab_ingest::ReadError::NoCode))
    }

    /// Reads one file, with no choices made.
    pub fn load(&mut self, table: &str, file: impl Read + Seek) -> Result<Catalog, Failure> {
        self.load_parts(table, [(Part::default(), file)], &[])
    }

    /// Reads files into a table, in place of any table of that name, stacking them where there are
    /// several. A failure changes nothing.
    pub fn load_parts<F: Read + Seek>(
        &mut self,
        table: &str,
        parts: impl IntoIterator<Item = (Part, F)>,
        steps: &[Step],
    ) -> Result<Catalog, Failure> {
        let (mut read, readers) = (Vec::new(), self.extras.map(|extras| extras.readers));
        let mut room = self.room();
        for (Part { label, options }, mut file) in parts {
            if options.is_document {
                (self.extras()?.load_document)(self, table, &mut file)?;
                return Ok(self.catalog().clone());
            }
            let mut part = asktab_ingest::read_table_within(file, &options, room, readers)
                .map_err(unreadable)?;
            room =
                room.saturating_sub(part.batches.iter().map(size::bytes_of).sum::<usize>() as u64);
            part.reading.titles.push(label.clone());
            read.push((label, part));
        }
        let whole = match read.len() {
            1 => read.remove(0).1,
            _ => asktab_ingest::stack(&read).map_err(unreadable)?,
        };
        self.hold(table, whole, Vec::new(), steps)?;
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

    /// Writes a table with new columns as CSV, taking its own cells from its file if one is given.
    pub fn extend(
        &mut self,
        extension: &Extension,
        mut file: Option<(ReadOptions, impl Read + Seek)>,
    ) -> Result<Vec<u8>, Failure> {
        let file = file.as_mut().map(|(options, file)| (&*options, file as &mut dyn Source));
        (self.extras()?.extend)(self, extension, file)
    }

    /// The sheets that hold something. A file that is no workbook has none.
    pub fn sheets(&self, file: impl Read + Seek) -> Result<Vec<Sheet>, Failure> {
        asktab_ingest::sheets(file, self.extras.map(|it| it.readers)).map_err(unreadable)
    }

    /// Answers any request but those that take or give a file.
    pub fn handle(&mut self, request: &Request) -> Result<Response, Failure> {
        Ok(match request {
            Request::Load { .. }
            | Request::Sheets
            | Request::Export { .. }
            | Request::Extend { .. } => {
                return Err(Failure::new(FailureKind::File, "No file came with the request."));
            }
            Request::Derive { table, sql, units, steps } => {
                let (checked, rows) = self.compute(&Query::new(sql))?;
                if rows.bytes() as u64 > self.room() {
                    return Err(unreadable(asktab_ingest::ReadError::TableTooLarge));
                }
                let made = derived::table(checked.columns(), rows, units);
                self.hold(
                    table,
                    made.map_err(|error| failure::explain(error.into()))?,
                    Vec::new(),
                    steps,
                )?;
                Response::Catalog(self.catalog().clone())
            }
            Request::Prepare { table, step } => {
                self.prepare(table, step)?;
                Response::Catalog(self.catalog().clone())
            }
            Request::Remove { table } => {
                self.forget(table);
                self.tables.remove(table);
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
            Request::Learn(lesson) => {
                let learner =
                    self.learner.ok_or_else(|| unreadable(asktab_ingest::ReadError::NoCode))?;
                Response::Learned(learner.0(self, lesson)?)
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

fn unreadable(error: asktab_ingest::ReadError) -> Failure {
    Failure::new(FailureKind::File, error.to_string())
}
