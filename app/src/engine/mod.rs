//! The worker as a [`Database`].
//!
//! A busy worker hears no message, and one that has trapped cannot be trusted. So a request owns the
//! worker while it runs: if it is dropped (Cancel) or the worker fails, the worker ends with it, and
//! the next request starts another and reads every table's file again.

mod process;

use std::cell::{Cell, RefCell};

use asktab_analyst::Database;
use asktab_protocol::{Catalog, Failure, FailureKind, Request, Response, ResultId};
use futures::lock::Mutex;
use js_sys::{Uint8Array, WebAssembly};
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use self::process::Process;
use crate::outbound;

pub struct Engine {
    catalog: RwSignal<Catalog>,
    /// Told of a table whose file could not be read again.
    on_loss: Box<dyn Fn(String)>,
    module: RefCell<Option<JsValue>>,
    idle: Mutex<Option<Process>>,
    recipes: RefCell<Vec<(String, Blob)>>,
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

    pub async fn load(
        &self,
        table: &str,
        file: Blob,
        on_progress: &dyn Fn(f64),
    ) -> Result<(), Failure> {
        self.call(Request::Load { table: table.to_owned() }, Some(&file), on_progress)
            .await
            .map(drop)
    }

    async fn call(
        &self,
        mut request: Request,
        file: Option<&Blob>,
        on_progress: &dyn Fn(f64),
    ) -> Result<Response, Failure> {
        let mut idle = self.idle.lock().await;
        let mut process = self.ready(idle.take()).await?;
        let own_ids = self.starts.get() << 32;
        if let Request::Window { result: ResultId(id), .. } = &mut request {
            *id ^= own_ids;
        }
        let mut outcome = process.call(request.clone(), file, on_progress).await;
        match (&mut outcome, request) {
            (Err(failure), _) if failure.kind == FailureKind::Crashed => return outcome,
            (Ok(Response::Result(result)), _) => result.id.0 ^= own_ids,
            (
                Ok(Response::Catalog(catalog)),
                Request::Load { table } | Request::Remove { table },
            ) => {
                self.recipes.borrow_mut().retain(|(name, _)| *name != table);
                self.recipes.borrow_mut().extend(file.map(|file| (table, file.clone())));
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
        for (table, file) in recipes {
            let load = Request::Load { table: table.clone() };
            let Err(failure) = process.call(load, Some(&file), &|_| {}).await else { continue };
            self.recipes.borrow_mut().retain(|(name, _)| *name != table);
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
        self.call(request, None, &|_| {}).await
    }
}
