//! The files that the person has added, and those still being read.

mod changes;
mod documents;
mod succession;

use std::rc::Rc;

use asktab_analyst::{Database, Profile};
use asktab_protocol::{Catalog, Extract, Failure, Profiled, parts_of, table_name};
use asktab_sample::Edition;
use asktab_workspace::{FileId, Origin, TableRecipe};
use futures::future::{AbortHandle, abortable};
use futures::lock::Mutex;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, File};

pub use self::succession::Replaced;
use crate::browser::{describe, fresh_id, text_blob, text_of};
use crate::engine::{Engine, Files};
use crate::later::later;
use crate::locale::{t, tf, tm};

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
    pub replaced: RwSignal<Vec<Replaced>, LocalStorage>,
    /// The SQL of the month-end jobs on the board.
    pub pinned_jobs: StoredValue<Vec<String>>,
    /// Raised when a change to the tables has ended.
    pub changed: Trigger,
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
            replaced: RwSignal::new_local(Vec::new()),
            pinned_jobs: StoredValue::default(),
            changed: Trigger::new(),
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

    /// Has the statistics of a table in a file or on a server found, unless they have been.
    pub fn look_into(self, table: String) {
        let is_due = self
            .catalog
            .read_untracked()
            .table(&table)
            .is_some_and(|it| it.profiled == Profiled::NotYet);
        if is_due && self.loads.read_untracked().iter().all(|it| it.label != table) {
            self.start(table.clone(), async move |_| self.engine().profile(&[table]).await);
        }
    }

    pub fn add_file(self, file: File) {
        if file.name().to_lowercase().ends_with(".toml") {
            spawn_local(read_profile(self, file));
        } else {
            self.add(file.name(), fresh_id(), file.into());
        }
    }

    pub fn add_sample(self, edition: Edition) {
        self.add(
            edition.file_name().to_owned(),
            sample_id(edition),
            text_blob(&asktab_sample::retail_csv(edition)),
        );
    }

    /// The sample that a table is, as long as the person has not changed how it is read.
    pub fn sample_of(self, table: &str) -> Option<Edition> {
        let recipe = self.engine().recipe(table)?;
        let ([(part, id)], []) = (recipe.parts(), &recipe.steps[..]) else { return None };
        Edition::ALL
            .into_iter()
            .find(|it| sample_id(*it) == *id && part.options == Default::default())
    }

    pub fn add_text(self, file_name: &str, text: &str) {
        self.problems.set(Vec::new());
        self.add(file_name.to_owned(), fresh_id(), text_blob(text));
    }

    /// Adds saved tables to those that are here. One whose name is taken gets another.
    pub fn restore(self, mut recipes: Vec<TableRecipe>, files: Files) {
        if recipes.is_empty() {
            return;
        }
        let names: Vec<&str> = recipes.iter().map(|recipe| recipe.name.as_str()).collect();
        self.start(names.join(", "), async move |on_progress| {
            recipes.retain(|recipe| !self.engine().recipes().contains(recipe));
            while !recipes.is_empty() {
                let TableRecipe { name: wanted, origin, steps } = recipes.remove(0);
                let name = self.free_name(&wanted, &[]);
                if name != wanted {
                    recipes.iter_mut().for_each(|later| later.follow_rename(&wanted, &name));
                    self.problems.write().push(renaming(&wanted, &name));
                }
                let loaded = self
                    .engine()
                    .load(TableRecipe { name, origin, steps }, &files, on_progress)
                    .await;
                self.report(&wanted, loaded);
            }
            Ok(())
        });
    }

    pub fn report(self, label: &str, outcome: Result<(), impl ToString>) {
        if let Err(problem) = outcome {
            self.problems.write().push(format!("{label}: {}", tm(problem)));
        }
    }

    /// `wanted`, or that with a number. The names in `freed` count as free.
    fn free_name(self, wanted: &str, freed: &[String]) -> String {
        let catalog = self.catalog.read_untracked();
        table_name(wanted, catalog.names().filter(|name| freed.iter().all(|it| it != name)))
    }

    /// One sheet, or one table of a document, that cannot be read does not stop the others.
    fn add(self, file_name: String, id: FileId, file: Blob) {
        self.start(file_name.clone(), async move |on_progress| {
            let (mut sheets, mut found) = (Vec::new(), Vec::new());
            if documents::is_document(&file_name, &file).await {
                for Extract { name, part, content } in
                    documents::extracts(&file_name, &file).await?
                {
                    found.push((name, part, fresh_id(), text_blob(&content)));
                }
            } else {
                sheets = self.engine().sheets(file.clone()).await?;
                let parts = parts_of(&file_name, &sheets).into_iter();
                found.extend(parts.map(|(name, part)| (name, part, id.clone(), file.clone())));
            }
            let earlier = Vec::from_iter(self.catalog.read_untracked().names().map(str::to_owned));
            while !found.is_empty() {
                let (wanted, part, id, file) = found.remove(0);
                let (name, files) =
                    (self.free_name(&wanted, &[]), Files::from([(id.clone(), file.clone())]));
                let origin = Origin::Files {
                    parts: vec![(part.clone(), id.clone())],
                    sheets: sheets.clone(),
                };
                let loaded = self
                    .engine()
                    .load(
                        TableRecipe { name: name.clone(), origin, steps: Vec::new() },
                        &files,
                        on_progress,
                    )
                    .await;
                if self
                    .catalog
                    .read_untracked()
                    .table(&name)
                    .is_some_and(|it| it.reading.has_more_blocks)
                {
                    found.insert(0, (wanted, part.next_block(), id, file));
                }
                self.report(&part.label, loaded);
                self.report(&part.label, self.take_over(&name, &earlier).await);
            }
            Ok(())
        });
    }

    /// Shows `work` with its progress and a way to cancel it, and its failure if it fails.
    pub fn start(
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
            self.report(&label, reading.await.unwrap_or(Ok(())));
            self.loads.write().retain(|load| load.id != id);
            self.changed.notify();
            self.wake();
        });
    }

    /// Waits for the files that are being read, which a question may be about.
    pub async fn settled(self) {
        while !self.loads.read_untracked().is_empty() {
            gloo_timers::future::TimeoutFuture::new(25).await;
        }
    }
}

later! {
    async fn read_profile(sources: Sources, file: File) -> () {
        let text = match file.size() > MAX_PROFILE_BYTES {
            true => Err(t("A profile may be 1 MB at most.").to_owned()),
            false => text_of(&file).await.map_err(describe),
        };
        let read = text.and_then(|text| Profile::from_toml(&text));
        sources.report(&file.name(), read.map(|profile| sources.profile.write().merge(profile)));
    }
}

/// Links name a sample by this id, so it never changes.
pub fn sample_id(edition: Edition) -> FileId {
    let id = match edition {
        Edition::English => "sample-retail-en",
        Edition::Russian => "sample-retail-ru",
    };
    id.to_owned().try_into().expect("these ids are plain")
}

fn renaming(wanted: &str, given: &str) -> String {
    tf(
        "A table named {0} is here already, and pinned answers read that one. The other is now {1}.",
        &[wanted, given],
    )
}
