//! Holds the tables, runs checked queries on them with DataFusion, and keeps the results.

mod attached;
mod cells;
mod coded;
mod counts;
mod dependencies;
mod derived;
mod extended;
mod failure;
mod functions;
mod learning;
mod links;
mod lists;
mod mends;
mod preparing;
mod profile;
mod quality;
mod rehearsal;
mod repeats;
mod results;
mod session;
mod size;
mod steps;
mod tables;
mod texts;
mod unpivot;

use std::io::{Read, Seek};

use asktab_protocol::{
    Branch, Catalog, Citation, Elsewhere, Exported, Extension, Failure, FailureKind, FileFormat,
    Part, Profiled, Query, ReadOptions, Request, Response, ResultSet, Search, Sheet, Step,
};

pub use asktab_ingest::needs_readers;
use asktab_ingest::{MAX_TABLE_BYTES, Readers};
use asktab_sql::CheckedQuery;

use crate::attached::{Attached, CAN_ATTACH};
pub use crate::attached::{Attachment, Done, Job, Sink, Stop, Store, listed_column};
pub use crate::cells::MOMENT;
use crate::extended::Source;
pub use crate::failure::explain;
pub use crate::learning::Learner;
pub use crate::rehearsal::rehearse;
use crate::results::Results;
use crate::session::Session;
pub use crate::session::optimised;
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
    attached: Attached,
    /// Ends a query on an attached table.
    pub stop: Stop,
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
        let (tables, results, session, texts, attached, stop) = Default::default();
        let (study, extras, learner) = (None, None, None);
        Self { tables, results, session, texts, study, attached, stop, extras, learner }
    }

    fn extras(&self) -> Result<Extras, Failure> {
        self.extras.ok_or_else(|| unreadable(asktab_ingest::ReadError::NoCode))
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
        self.load_prepared(table, parts, &[], &[])
    }

    /// The same, with the steps of some of the parts and then those of the whole.
    fn load_prepared<F: Read + Seek>(
        &mut self,
        table: &str,
        parts: impl IntoIterator<Item = (Part, F)>,
        branches: &[Branch],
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
            part.reading.foreign_keys = options.foreign_keys;
            read.push((label, part));
        }
        let (whole, applied) = self.stacked(table, read, branches)?;
        self.hold(table, whole, applied, steps)?;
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
        let checked = self.check(query)?;
        let (rows, elsewhere) = self.rows_from_anywhere(&checked)?;
        if CAN_ATTACH {
            self.note_blanked(&checked);
        }
        Ok(ResultSet { elsewhere: elsewhere.map(Box::new), ..self.results.keep(&checked, rows)? })
    }

    fn compute(&mut self, query: &Query) -> Result<(CheckedQuery, Batches), Failure> {
        let checked = self.check(query)?;
        let (rows, _) = self.rows_from_anywhere(&checked)?;
        Ok((checked, rows))
    }

    fn check(&self, query: &Query) -> Result<CheckedQuery, Failure> {
        asktab_sql::check(&query.sql, &query.parameters, self.catalog())
            .map_err(|refusal| Failure::new(FailureKind::Refused, refusal.to_string()))
    }

    fn rows_from_anywhere(
        &mut self,
        query: &CheckedQuery,
    ) -> Result<(Batches, Option<Elsewhere>), Failure> {
        if CAN_ATTACH && let Some((rows, elsewhere)) = self.compute_outside(query)? {
            return Ok((rows, Some(elsewhere)));
        }
        Ok((self.session.run(query, &self.tables).map_err(failure::explain)?, None))
    }

    /// Writes named results as one file. A long one is computed again, and must come out as shown.
    /// Rows from elsewhere come in no fixed order, so there the kept ones are written.
    pub fn export(&mut self, format: FileFormat, results: &[Exported]) -> Result<Vec<u8>, Failure> {
        let mut sheets = Vec::new();
        for Exported { name, rows: shown, units, chart } in results {
            let windows: Box<dyn Iterator<Item = _>> = match shown.is_complete() {
                true => Box::new([Ok(shown.head.clone())].into_iter()),
                false => {
                    let rows = match self.results.rows_of(shown) {
                        Some(kept) if shown.elsewhere.is_some() => kept.clone(),
                        _ => self.compute(&Query::new(&shown.sql))?.1,
                    };
                    Box::new(results::windows_of(shown, rows)?)
                }
            };
            let ResultSet { columns, row_count, .. } = shown;
            sheets.push(asktab_export::Sheet {
                name,
                columns,
                units,
                chart: chart.as_ref(),
                row_count: *row_count,
                windows,
            });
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

    fn problems(&self, name: &str) -> Result<Vec<String>, Failure> {
        let held = self.catalog().table(name).zip(self.tables.get(name));
        let Some((table, data)) = held.filter(|it| it.0.profiled.is_known()) else {
            return Ok(Vec::new());
        };
        let mut found = quality::problems(table, data).map_err(failure::explain)?;
        if let Profiled::FirstRows(count) = table.profiled {
            found.insert(0, format!("Only the first {count} rows were checked."));
        }
        Ok(found)
    }

    /// Answers a request with the files that came with it. A file that it writes goes to `give_file`.
    pub fn answer(
        &mut self,
        request: Request,
        mut files: impl Iterator<Item = impl Read + Seek>,
        give_file: impl FnOnce(Vec<u8>),
    ) -> Result<Response, Failure> {
        give_file(match request {
            Request::Load { table, parts, branches, steps } => {
                return self
                    .load_prepared(&table, parts.into_iter().zip(files), &branches, &steps)
                    .map(Response::Catalog);
            }
            Request::Sheets if let Some(file) = files.next() => {
                return self.sheets(file).map(Response::Sheets);
            }
            Request::Export { format, results } => self.export(format, &results)?,
            Request::Extend { extension, options } => {
                self.extend(&extension, options.zip(files.next()))?
            }
            other => return self.handle(&other),
        });
        Ok(Response::Exported)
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
            Request::Catalog => Response::Catalog(self.catalog().clone()),
            Request::Profile { tables } => {
                if CAN_ATTACH {
                    self.profile(tables)?;
                }
                Response::Catalog(self.catalog().clone())
            }
            Request::Problems { table } => Response::Problems(self.problems(table)?),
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
            Request::FindParts { text, is_loose } => {
                Response::Parts(self.tables.parts(text, *is_loose))
            }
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

pub fn unreadable(error: asktab_ingest::ReadError) -> Failure {
    let kind = if error.is_for_size() { FailureKind::TooLarge } else { FailureKind::File };
    Failure::new(kind, error.to_string())
}
