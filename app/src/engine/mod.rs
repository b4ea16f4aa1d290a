//! The worker as a [`Database`].
//!
//! A busy worker hears no message, and one that has trapped cannot be trusted. So a request owns the
//! worker while it runs: if it is dropped (Cancel) or the worker fails, the worker ends with it, and
//! the next request starts another and reads every table's file again. The companion is
//! driven the same way, through `public/companion.js`.

mod process;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use asktab_analyst::Database;
use asktab_protocol::{
    Catalog, Extension, Failure, FailureKind, FileFormat, Request, Response, ResultId, ResultSet,
    Sheet,
};
use asktab_workspace::{FileId, Origin, TableRecipe};
use futures::lock::Mutex;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use self::process::Process;
use crate::browser::{describe, get_engine, is_served};
use crate::locale::{t, tf, tm};

/// Handles, not bytes.
pub type Files = HashMap<FileId, Blob>;

fn request_for(recipe: &TableRecipe, files: &Files) -> Result<(Request, Vec<Blob>), Failure> {
    let (table, steps) = (recipe.name.clone(), recipe.steps.clone());
    match recipe.origin.clone() {
        Origin::Query { sql, units, .. } => {
            Ok((Request::Derive { table, sql, units, steps }, Vec::new()))
        }
        Origin::Files { parts, .. } => {
            let blobs = parts.iter().map(|(_, id)| files.get(id).cloned()).collect::<Option<_>>();
            let blobs =
                blobs.ok_or_else(|| Failure::new(FailureKind::File, t("Its file is missing.")))?;
            Ok((
                Request::Load {
                    table,
                    parts: parts.into_iter().map(|(part, _)| part).collect(),
                    steps,
                },
                blobs,
            ))
        }
    }
}

pub struct Engine {
    catalog: RwSignal<Catalog>,
    /// Told why a table could not be made again.
    on_loss: Box<dyn Fn(String)>,
    /// The share of the engine that has arrived, while it is being downloaded.
    pub download: RwSignal<Option<f64>>,
    idle: Mutex<Option<Process>>,
    recipes: RefCell<Vec<TableRecipe>>,
    pub files: RefCell<Files>,
    /// The tables that went without the person removing them. Saved work keeps them.
    pub lost: RefCell<Vec<String>>,
    /// Each worker numbers its results from 1, so the page's ids carry the worker's number too.
    starts: Cell<u64>,
}

impl Engine {
    pub fn new(catalog: RwSignal<Catalog>, on_loss: impl Fn(String) + 'static) -> Self {
        let (download, idle, recipes, files, lost, starts) = Default::default();
        Self { catalog, on_loss: Box::new(on_loss), download, idle, recipes, files, lost, starts }
    }

    /// Has a worker ready ahead of need. A failure is reported by the request that meets it next.
    pub async fn wake(&self) {
        let mut idle = self.idle.lock().await;
        let is_first = self.starts.get() == 0;
        let ready = self.ready(idle.take()).await;
        // The companion's tables are awaited with no request.
        if let (Err(failure), true) = (&ready, is_first && is_served()) {
            (self.on_loss)(tm(failure));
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
        results: Vec<(String, ResultSet)>,
    ) -> Result<Blob, Failure> {
        let (_, file) = self.call(Request::Export { format, results }, &[], &|_| {}).await?;
        file.ok_or_else(|| Failure::new(FailureKind::File, t("Its file is missing.")))
    }

    /// The table with new columns, as CSV.
    pub async fn extend(&self, extension: Extension) -> Result<Blob, Failure> {
        let (options, file): (Option<_>, Option<_>) = match self
            .recipe(&extension.table)
            .as_ref()
            .filter(|it| it.steps.is_empty())
            .map(TableRecipe::parts)
        {
            Some([(part, id)]) => {
                self.files.borrow().get(id).map(|it| (part.options.clone(), it.clone())).unzip()
            }
            _ => (None, None),
        };
        let (_, file) =
            self.call(Request::Extend { extension, options }, file.as_slice(), &|_| {}).await?;
        file.ok_or_else(|| Failure::new(FailureKind::File, t("Its file is missing.")))
    }

    /// Makes a table from `new` files or those it has, and then again every table made from it.
    pub async fn load(
        &self,
        recipe: TableRecipe,
        new: &Files,
        on_progress: &dyn Fn(f64),
    ) -> Result<(), Failure> {
        let mut files = self.files.borrow().clone();
        files.extend(new.clone());
        let (request, blobs) = request_for(&recipe, &files)?;
        let mut changed = self.with_months(&recipe.name);
        self.call(request, &blobs, on_progress).await?;
        changed.extend(self.with_months(&recipe.name));
        self.files.borrow_mut().extend(new.clone());
        self.edit_recipes(|recipes| match recipes.iter_mut().find(|old| old.name == recipe.name) {
            Some(old) => *old = recipe,
            None => recipes.push(recipe),
        });
        for derived in self.recipes() {
            if changed.iter().any(|table| derived.reads(table)) {
                if let Err(failure) = self.call(request_for(&derived, new)?.0, &[], &|_| {}).await {
                    self.lose(&derived.name, &failure);
                    self.call(Request::Remove { table: derived.name.clone() }, &[], &|_| {})
                        .await?;
                }
                changed.push(derived.name);
            }
        }
        Ok(())
    }

    /// The table's name, and that of its table of months if it has one.
    pub fn with_months(&self, table: &str) -> Vec<String> {
        let catalog = self.catalog.read_untracked();
        let months = catalog.tables.iter().filter(|it| it.months_of.as_deref() == Some(table));
        months.map(|it| it.name.clone()).chain([table.to_owned()]).collect()
    }

    pub fn recipes(&self) -> Vec<TableRecipe> {
        self.recipes.borrow().clone()
    }

    pub fn recipe(&self, table: &str) -> Option<TableRecipe> {
        self.recipes().into_iter().find(|recipe| recipe.name == table)
    }

    fn edit_recipes(&self, edit: impl FnOnce(&mut Vec<TableRecipe>)) {
        let mut recipes = self.recipes.borrow_mut();
        edit(&mut recipes);
        let is_used =
            |id: &FileId| recipes.iter().flat_map(TableRecipe::parts).any(|(_, own)| own == id);
        self.files.borrow_mut().retain(|id, _| is_used(id));
    }

    fn lose(&self, table: &str, failure: &Failure) {
        self.edit_recipes(|recipes| recipes.retain(|recipe| recipe.name != table));
        self.lost.borrow_mut().push(table.to_owned());
        self.catalog.update(|catalog| catalog.remove(table));
        (self.on_loss)(tf(
            "{0} could not be read again, so add it once more. {1}",
            &[table, &tm(failure)],
        ));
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
        let mut removed = None;
        match &mut request {
            Request::Window { result: ResultId(id), .. } => *id ^= own_ids,
            Request::Export { results, .. } => {
                results.iter_mut().for_each(|it| it.1.id.0 ^= own_ids)
            }
            Request::Remove { table } => removed = Some(table.clone()),
            _ => {}
        }
        let mut outcome = process.call(request, files, on_progress).await;
        match &mut outcome {
            Err(failure) if failure.kind == FailureKind::Crashed => return Err(failure.clone()),
            Ok(Response::Result(result)) => result.id.0 ^= own_ids,
            Ok(Response::Catalog(catalog)) => {
                self.edit_recipes(|recipes| {
                    recipes.retain(|it| Some(&it.name) != removed.as_ref())
                });
                self.catalog.set(catalog.clone());
            }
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
        let mut process = self.start().await.map_err(|cause| {
            Failure::new(
                FailureKind::Crashed,
                tf("The engine could not start ({0}). Reload the page.", &[&cause]),
            )
        })?;
        self.starts.update(|starts| starts + 1);
        let mut latest = match is_served() {
            true => Some(process.call(Request::Catalog, &[], &|_| {}).await?),
            false => None,
        };
        for recipe in self.recipes() {
            let (load, files) = request_for(&recipe, &self.files.borrow())?;
            match process.call(load, &files, &|_| {}).await {
                Ok(response) => latest = Some(response),
                Err(failure) => {
                    self.lose(&recipe.name, &failure);
                    if failure.kind == FailureKind::Crashed {
                        return Err(failure);
                    }
                }
            }
        }
        // A load may have been cancelled before the tables made from it had followed.
        if let Some(Response::Catalog(catalog)) = latest
            && *self.catalog.read_untracked() != catalog
        {
            self.catalog.set(catalog);
        }
        Ok(process)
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
            && let Some(mut recipe) = self.recipe(table)
        {
            recipe.steps.push(step.clone());
            return self
                .load(recipe, &Files::new(), &|_| {})
                .await
                .map(|()| Response::Catalog(self.catalog()));
        }
        Ok(self.call(request, &[], &|_| {}).await?.0)
    }
}
