//! The files that the person has added, and those still being read.

use std::rc::Rc;

use asktab_analyst::{Database, Profile};
use asktab_protocol::{Catalog, Failure, ReadOptions, Request, parts_of, table_name};
use asktab_sample::Edition;
use futures::future::{AbortHandle, abortable};
use futures::lock::Mutex;
use js_sys::Array;
use leptos::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, File, FileList};

use crate::engine::{Engine, Recipe};

const MAX_PROFILE_BYTES: f64 = 1e6;

#[derive(Clone)]
pub struct Load {
    pub id: usize,
    pub label: String,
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
    /// Loads take turns, so that each sees the names that the ones before it took.
    turn: StoredValue<Rc<Mutex<()>>, LocalStorage>,
    started: StoredValue<usize>,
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
            turn: StoredValue::new_local(Rc::default()),
            started: StoredValue::default(),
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
        self.add_text(edition.file_name(), &asktab_sample::retail_csv(edition));
    }

    pub fn add_text(self, file_name: &str, text: &str) {
        self.problems.set(Vec::new());
        if let Ok(blob) = Blob::new_with_str_sequence(&Array::of1(&text.into())) {
            self.add(file_name.to_owned(), blob);
        }
    }

    /// `wanted`, or that with a number. The names in `freed` count as free.
    fn free_name(self, wanted: &str, freed: &[String]) -> String {
        let catalog = self.catalog.read_untracked();
        let taken = catalog.tables.iter().map(|table| &table.name).filter(|it| !freed.contains(it));
        table_name(wanted, taken.map(String::as_str))
    }

    /// One sheet that cannot be read does not stop the others.
    fn add(self, file_name: String, file: Blob) {
        self.start(file_name.clone(), async move |on_progress| {
            let sheets = self.engine().sheets(file.clone()).await?;
            for (wanted, part) in parts_of(&file_name, &sheets) {
                let (table, label) = (self.free_name(&wanted, &[]), part.label.clone());
                let recipe =
                    Recipe { table, parts: vec![(part, file.clone())], sheets: sheets.clone() };
                if let Err(failure) = self.engine().load(recipe, on_progress).await {
                    self.problems.write().push(format!("{label}: {failure}"));
                }
            }
            Ok(())
        });
    }

    /// Reads a table again under `name`, with its options changed. If that fails, it stays as it was.
    pub fn change(self, table: &str, name: &str, edit: impl FnOnce(&mut ReadOptions)) {
        let Some(mut recipe) = self.engine().recipe(table) else { return };
        if let [(part, _)] = &mut recipe.parts[..] {
            edit(&mut part.options);
        }
        self.replace(vec![table.to_owned()], Recipe { table: name.to_owned(), ..recipe });
    }

    /// Names the stack after what its tables' names have in common.
    pub fn stack(self, tables: Vec<String>) {
        let recipes = tables.iter().filter_map(|table| self.engine().recipe(table));
        let parts = recipes.flat_map(|recipe| recipe.parts).collect();
        let mut common = tables.first().cloned().unwrap_or_default();
        while !tables.iter().all(|table| table.starts_with(&common)) {
            common.pop();
        }
        let common = common.trim_end_matches(|c: char| !c.is_alphabetic());
        let table = if common.chars().count() < 3 { "stacked" } else { common }.to_owned();
        self.replace(tables, Recipe { table, parts, sheets: Vec::new() });
    }

    fn replace(self, old: Vec<String>, recipe: Recipe) {
        self.problems.set(Vec::new());
        self.start(old.join(", "), async move |on_progress| {
            let table = self.free_name(&recipe.table, &old);
            self.engine().load(Recipe { table: table.clone(), ..recipe }, on_progress).await?;
            for table in old.into_iter().filter(|old| *old != table) {
                self.engine().request(Request::Remove { table }).await?;
            }
            Ok(())
        });
    }

    /// Shows `work` with its progress and a way to cancel it, and its failure if it fails.
    fn start(
        self,
        label: String,
        work: impl AsyncFnOnce(&dyn Fn(f64)) -> Result<(), Failure> + 'static,
    ) {
        self.started.update_value(|started| *started += 1);
        let (id, progress, turn) =
            (self.started.get_value(), ArcRwSignal::new(None), self.turn.get_value());
        let reported = progress.clone();
        let (reading, cancel) = abortable(async move {
            let _turn = turn.lock().await;
            work(&|done| reported.set(Some(done))).await
        });
        self.loads.write().push(Load { id, label: label.clone(), progress, cancel });
        spawn_local(async move {
            if let Ok(Err(failure)) = reading.await {
                self.problems.write().push(format!("{label}: {failure}"));
            }
            self.loads.write().retain(|load| load.id != id);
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
