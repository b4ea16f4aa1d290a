//! The files that the person has added, and those still being read.

use std::rc::Rc;

use asktab_analyst::{Database, Profile};
use asktab_protocol::{Catalog, Request, table_name};
use asktab_sample::Edition;
use futures::future::{AbortHandle, abortable};
use js_sys::Array;
use leptos::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, File, FileList};

use crate::engine::Engine;

const MAX_PROFILE_BYTES: f64 = 1e6;

#[derive(Clone)]
pub struct Load {
    pub table: String,
    /// `None` until the engine starts on the file.
    pub progress: ArcRwSignal<Option<f64>>,
    pub cancel: AbortHandle,
}

#[derive(Clone, Copy)]
pub struct Sources {
    pub catalog: RwSignal<Catalog>,
    pub profile: RwSignal<Profile>,
    pub loads: RwSignal<Vec<Load>>,
    pub problems: RwSignal<Vec<String>>,
    engine: StoredValue<Rc<Engine>, LocalStorage>,
}

impl Sources {
    pub fn new() -> Self {
        let (catalog, problems) = (RwSignal::default(), RwSignal::<Vec<String>>::default());
        let engine = Engine::new(catalog, move |problem| problems.write().push(problem));
        let sources = Self {
            catalog,
            profile: RwSignal::default(),
            loads: RwSignal::default(),
            problems,
            engine: StoredValue::new_local(Rc::new(engine)),
        };
        sources.wake();
        sources
    }

    pub fn engine(self) -> Rc<Engine> {
        self.engine.get_value()
    }

    pub fn wake(self) {
        spawn_local(async move { self.engine().wake().await });
    }

    /// The catalog with the profile's words.
    pub fn described(self) -> Catalog {
        self.profile.read().describe(self.catalog.get())
    }

    pub fn add_files(self, files: &FileList) {
        self.problems.set(Vec::new());
        for file in (0..files.length()).filter_map(|index| files.get(index)) {
            if file.name().to_lowercase().ends_with(".toml") {
                spawn_local(self.read_profile(file));
            } else {
                self.add(file.name(), file.into());
            }
        }
    }

    pub fn add_sample(self, edition: Edition) {
        self.problems.set(Vec::new());
        let csv = Array::of1(&asktab_sample::retail_csv(edition).into());
        if let Ok(blob) = Blob::new_with_str_sequence(&csv) {
            self.add(edition.file_name().to_owned(), blob);
        }
    }

    fn add(self, file_name: String, file: Blob) {
        let table = {
            let (catalog, loads) = (self.catalog.read_untracked(), self.loads.read_untracked());
            let loaded = catalog.tables.iter().map(|table| table.name.as_str());
            table_name(&file_name, loaded.chain(loads.iter().map(|load| load.table.as_str())))
        };
        let progress = ArcRwSignal::new(None);
        let (reading, cancel) = abortable({
            let (table, progress) = (table.clone(), progress.clone());
            async move { self.engine().load(&table, file, &|done| progress.set(Some(done))).await }
        });
        self.loads.write().push(Load { table: table.clone(), progress, cancel });
        spawn_local(async move {
            if let Ok(Err(failure)) = reading.await {
                self.problems.write().push(format!("{file_name}: {failure}"));
            }
            self.loads.write().retain(|load| load.table != table);
            self.wake();
        });
    }

    async fn read_profile(self, file: File) {
        let text = match file.size() > MAX_PROFILE_BYTES {
            true => Err("A profile may be 1 MB at most.".to_owned()),
            false => JsFuture::from(file.text()).await.map_err(crate::outbound::describe),
        };
        match text.and_then(|text| Profile::from_toml(&text.as_string().unwrap_or_default())) {
            Ok(profile) => self.profile.update(|old| old.merge(profile)),
            Err(problem) => self.problems.write().push(format!("{}: {problem}", file.name())),
        }
    }

    pub fn remove(self, table: String) {
        spawn_local(async move {
            if let Err(failure) = self.engine().request(Request::Remove { table }).await {
                self.problems.write().push(failure.message);
            }
        });
    }

    /// Waits for the files that are being read, which a question may be about.
    pub async fn settled(self) {
        while !self.loads.read_untracked().is_empty() {
            gloo_timers::future::TimeoutFuture::new(25).await;
        }
    }
}
