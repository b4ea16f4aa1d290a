//! The worker as a [`Database`].
//!
//! A busy worker hears no message, and one that has trapped cannot be trusted. So a request owns the
//! worker while it runs: if it is dropped (Cancel) or the worker fails, the worker ends with it, and
//! the next request starts another and reads every table's file again. The companion is
//! driven the same way, through `public/companion.js`.

mod process;
mod session;

use std::cell::Cell;

use asktab_analyst::Database;
use asktab_protocol::{
    Catalog, Exported, Extension, Failure, FailureKind, FileFormat, Request, Response, ResultId,
    Sheet,
};
use asktab_workspace::{Edit, Edited, Loader, TableRecipe, Tables};
use futures::lock::Mutex;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use self::process::Process;
use self::session::Session;
use crate::browser::{describe, get_engine, is_served};
use crate::files::Files;
use crate::locale::{t, tf, tm};

fn missing_file() -> Failure {
    Failure::new(FailureKind::File, t("Its file is missing."))
}

pub struct Engine {
    catalog: RwSignal<Catalog>,
    tables: RwSignal<Tables>,
    /// Told why the companion's tables could not be had.
    on_problem: Box<dyn Fn(String)>,
    /// The share of the engine that has arrived, while it is being downloaded.
    pub download: RwSignal<Option<f64>>,
    idle: Mutex<Option<Process>>,
    pub files: Files,
    /// Each worker numbers its results from 1, so the page's ids carry the worker's number too.
    starts: Cell<u64>,
}

impl Engine {
    pub fn new(
        catalog: RwSignal<Catalog>,
        tables: RwSignal<Tables>,
        on_problem: impl Fn(String) + 'static,
    ) -> Self {
        let (download, idle, files, starts) = Default::default();
        Self { catalog, tables, on_problem: Box::new(on_problem), download, idle, files, starts }
    }

    /// Has a worker ready ahead of need. A failure is reported by the request that meets it next.
    pub async fn wake(&self) {
        let mut idle = self.idle.lock().await;
        let is_first = self.starts.get() == 0;
        let ready = self.ready(idle.take()).await;
        // The companion's tables are awaited with no request.
        if let (Err(failure), true) = (&ready, is_first && is_served()) {
            (self.on_problem)(tm(failure));
        }
        *idle = ready.ok();
    }

    pub async fn sheets(&self, file: Blob) -> Result<Vec<Sheet>, Failure> {
        match self.call(Request::Sheets, &[file], &|_| {}).await?.0 {
            Response::Sheets(sheets) => Ok(sheets),
            _ => Ok(Vec::new()),
        }
    }

    pub async fn export(
        &self,
        format: FileFormat,
        results: Vec<Exported>,
    ) -> Result<Blob, Failure> {
        let (_, file) = self.call(Request::Export { format, results }, &[], &|_| {}).await?;
        file.ok_or_else(missing_file)
    }

    /// The table with new columns, as CSV.
    pub async fn extend(&self, extension: Extension) -> Result<Blob, Failure> {
        let (options, file): (Option<_>, Option<_>) = match self
            .recipe(&extension.table)
            .as_ref()
            .filter(|it| it.steps.is_empty())
            .map(TableRecipe::parts)
        {
            Some([(part, id)]) => self.files.get(id).map(|it| (part.options.clone(), it)).unzip(),
            _ => (None, None),
        };
        let (_, file) =
            self.call(Request::Extend { extension, options }, file.as_slice(), &|_| {}).await?;
        file.ok_or_else(missing_file)
    }

    /// One that is cancelled ends the worker, and the next starts from the tables as they were.
    pub async fn edit(&self, edit: Edit, on_progress: &dyn Fn(f64)) -> Result<Edited, Failure> {
        let mut idle = self.idle.lock().await;
        let process = Ok(self.ready(idle.take()).await?);
        let mut session =
            Session { process, catalog: self.catalog(), files: &self.files, on_progress };
        let mut tables = self.tables.get_untracked();
        let outcome = tables.edit(edit, &mut session).await;
        if outcome.is_ok() || session.process.is_ok() {
            self.publish(tables, session.catalog);
        }
        *idle = session.process.ok();
        outcome
    }

    fn publish(&self, tables: Tables, mut catalog: Catalog) {
        tables.missing().for_each(|(table, _)| catalog.remove(&table.name));
        self.tables.set(tables);
        if *self.catalog.read_untracked() != catalog {
            self.catalog.set(catalog);
        }
    }

    pub fn recipe(&self, table: &str) -> Option<TableRecipe> {
        self.tables.read_untracked().named(table).cloned()
    }

    /// Gives the response, and the file that came with it, if any.
    async fn call(
        &self,
        mut request: Request,
        files: &[Blob],
        on_progress: &dyn Fn(f64),
    ) -> Result<(Response, Option<Blob>), Failure> {
        let mut idle = self.idle.lock().await;
        let mut process = self.ready(idle.take()).await?;
        let own_ids = self.starts.get() << 32;
        match &mut request {
            Request::Window { result: ResultId(id), .. } => *id ^= own_ids,
            Request::Export { results, .. } => {
                results.iter_mut().for_each(|it| it.rows.id.0 ^= own_ids)
            }
            _ => {}
        }
        let mut outcome = process.call(request, files, on_progress).await;
        match &mut outcome {
            Err(failure) if failure.kind == FailureKind::Crashed => return Err(failure.clone()),
            Ok(Response::Result(result)) => result.id.0 ^= own_ids,
            Ok(Response::Catalog(catalog)) => self.catalog.set(catalog.clone()),
            _ => {}
        }
        let file = process.exported.take();
        *idle = Some(process);
        outcome.map(|response| (response, file))
    }

    async fn ready(&self, mut idle: Option<Process>) -> Result<Process, Failure> {
        if let Some(process) = idle.take_if(|process| !process.has_failed()) {
            return Ok(process);
        }
        let process = self.start().await.map_err(|cause| {
            Failure::new(
                FailureKind::Crashed,
                tf("The engine could not start ({0}). Reload the page.", &[&cause]),
            )
        })?;
        self.starts.update(|starts| starts + 1);
        let mut session = Session {
            process: Ok(process),
            catalog: Catalog::default(),
            files: &self.files,
            on_progress: &|_| {},
        };
        if is_served() {
            session.send(Request::Catalog, &[]).await?;
        }
        let mut tables = self.tables.get_untracked();
        let is_whole = tables.restart(&mut session).await.is_ok();
        self.publish(tables, if is_whole { session.catalog } else { self.catalog() });
        session.process
    }

    async fn start(&self) -> Result<Process, String> {
        let download = self.download;
        let on_progress = Closure::<dyn Fn(f64)>::new(move |share| download.set(Some(share)));
        let start_worker = get_engine(on_progress.into_js_value()).await;
        download.set(None);
        start_worker.and_then(|start| Process::start(start.unchecked_ref())).map_err(describe)
    }
}

impl Database for Engine {
    fn catalog(&self) -> Catalog {
        self.catalog.get_untracked()
    }

    async fn request(&self, request: Request) -> Result<Response, Failure> {
        // A step must be in the recipe, or the next worker would lack it.
        if let Request::Prepare { table, step } = &request
            && let Some(recipe) = self.recipe(table)
        {
            self.edit(Edit::AddStep { table: recipe.id, step: step.clone() }, &|_| {}).await?;
            return Ok(Response::Catalog(self.catalog()));
        }
        Ok(self.call(request, &[], &|_| {}).await?.0)
    }
}
