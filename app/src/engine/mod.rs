//! The worker as a [`Database`].
//!
//! A busy worker hears no message, and one that has trapped cannot be trusted. So a request owns the
//! worker while it runs: if it is dropped (Cancel) or the worker fails, the worker ends with it, and
//! the next request starts another and reads every table's file again.

mod process;

use std::cell::{Cell, RefCell};

use asktab_analyst::Database;
use asktab_protocol::{Catalog, Failure, FailureKind, Part, Request, Response, ResultId, Sheet};
use futures::lock::Mutex;
use js_sys::{Uint8Array, WebAssembly};
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use self::process::Process;
use crate::outbound;

/// All that it takes to make a table again.
#[derive(Clone)]
pub struct Recipe {
    pub table: String,
    pub parts: Vec<(Part, Blob)>,
    /// The sheets that its file offers.
    pub sheets: Vec<Sheet>,
}

impl Recipe {
    fn request(&self) -> (Request, Vec<Blob>) {
        let (parts, files) = self.parts.iter().cloned().unzip();
        (Request::Load { table: self.table.clone(), parts }, files)
    }
}

pub struct Engine {
    catalog: RwSignal<Catalog>,
    /// Told of a table whose file could not be read again.
    on_loss: Box<dyn Fn(String)>,
    module: RefCell<Option<JsValue>>,
    idle: Mutex<Option<Process>>,
    recipes: RefCell<Vec<Recipe>>,
    /// Each worker numbers its results from 1, so the page's ids carry the worker's number too.
    starts: Cell<u64>,
}

impl Engine {
    pub fn new(catalog: RwSignal<Catalog>, on_loss: impl Fn(String) + 'static) -> Self {
        Self {
            catalog,
            on_loss: Box::new(on_loss),
            module: RefCell::default(),
            idle: Mutex::default(),
            recipes: RefCell::default(),
            starts: Cell::default(),
        }
    }

    /// Has a worker ready ahead of need. A failure is reported by the request that meets it next.
    pub async fn wake(&self) {
        let mut idle = self.idle.lock().await;
        *idle = self.ready(idle.take()).await.ok();
    }

    pub async fn sheets(&self, file: Blob) -> Result<Vec<Sheet>, Failure> {
        match self.call(Request::Sheets, &[file], &|_| {}).await? {
            Response::Sheets(sheets) => Ok(sheets),
            _ => Ok(Vec::new()),
        }
    }

    pub async fn load(&self, recipe: Recipe, on_progress: &dyn Fn(f64)) -> Result<(), Failure> {
        let (request, files) = recipe.request();
        self.call(request, &files, on_progress).await?;
        let mut recipes = self.recipes.borrow_mut();
        match recipes.iter_mut().find(|old| old.table == recipe.table) {
            Some(old) => *old = recipe,
            None => recipes.push(recipe),
        }
        Ok(())
    }

    pub fn recipe(&self, table: &str) -> Option<Recipe> {
        self.recipes.borrow().iter().find(|recipe| recipe.table == table).cloned()
    }

    async fn call(
        &self,
        mut request: Request,
        files: &[Blob],
        on_progress: &dyn Fn(f64),
    ) -> Result<Response, Failure> {
        let mut idle = self.idle.lock().await;
        let mut process = self.ready(idle.take()).await?;
        let own_ids = self.starts.get() << 32;
        if let Request::Window { result: ResultId(id), .. } = &mut request {
            *id ^= own_ids;
        }
        let mut outcome = process.call(request.clone(), files, on_progress).await;
        match (&mut outcome, request) {
            (Err(failure), _) if failure.kind == FailureKind::Crashed => return outcome,
            (Ok(Response::Result(result)), _) => result.id.0 ^= own_ids,
            (Ok(Response::Catalog(catalog)), request) => {
                if let Request::Remove { table } = request {
                    self.recipes.borrow_mut().retain(|recipe| recipe.table != table);
                }
                self.catalog.set(catalog.clone());
            }
            _ => {}
        }
        *idle = Some(process);
        outcome
    }

    async fn ready(&self, mut idle: Option<Process>) -> Result<Process, Failure> {
        if let Some(process) = idle.take_if(|process| !process.has_failed()) {
            return Ok(process);
        }
        let mut process = self.start().await.map_err(|cause| {
            let message = format!("The engine could not start ({cause}). Reload the page.");
            Failure::new(FailureKind::Crashed, message)
        })?;
        self.starts.update(|starts| starts + 1);
        let recipes = self.recipes.borrow().clone();
        for recipe in recipes {
            let ((load, files), table) = (recipe.request(), recipe.table);
            let Err(failure) = process.call(load, &files, &|_| {}).await else { continue };
            self.recipes.borrow_mut().retain(|recipe| recipe.table != table);
            self.catalog.update(|catalog| catalog.remove(&table));
            (self.on_loss)(format!(
                "{table} could not be read again, so add its file once more. {failure}"
            ));
            if failure.kind == FailureKind::Crashed {
                return Err(failure);
            }
        }
        Ok(process)
    }

    async fn start(&self) -> Result<Process, String> {
        let compiled = self.module.borrow().clone();
        let module = match compiled {
            Some(module) => module,
            None => {
                let bytes = outbound::site_file("asktab-worker_bg.wasm").await?;
                let bytes = bytes.ok_or("the site lacks its file")?;
                let compiling = JsFuture::from(WebAssembly::compile(&Uint8Array::from(&bytes[..])));
                compiling.await.map_err(outbound::describe)?
            }
        };
        let process = Process::start(&module).map_err(outbound::describe);
        self.module.replace(Some(module));
        process
    }
}

impl Database for Engine {
    fn catalog(&self) -> Catalog {
        self.catalog.get_untracked()
    }

    async fn request(&self, request: Request) -> Result<Response, Failure> {
        self.call(request, &[], &|_| {}).await
    }
}
