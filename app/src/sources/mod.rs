//! The files that the person has added, and those still being read.

mod changes;
mod documents;
mod dropping;

use std::rc::Rc;

use asktab_analyst::{Database, Profile};
use asktab_protocol::{Catalog, Failure, Profiled};
use asktab_sample::Edition;
use asktab_workspace::{Change, FileId, NewerFile, TableRecipe, Tables};
use futures::future::{AbortHandle, abortable};
use futures::lock::Mutex;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::File;

use self::changes::Progress;
use crate::browser::{describe, fresh_id, text_blob, text_of};
use crate::card::Card;
use crate::engine::Engine;
use crate::later::later;
use crate::locale::{t, tm};

const MAX_PROFILE_BYTES: f64 = 1e6;

#[derive(Clone)]
pub struct Load {
    pub id: usize,
    pub label: String,
    /// `None` until the engine starts on the file.
    pub progress: Progress,
    pub cancel: AbortHandle,
}

#[derive(Clone, Copy)]
pub struct Sources {
    pub catalog: RwSignal<Catalog>,
    pub tables: RwSignal<Tables>,
    pub profile: RwSignal<Profile>,
    pub loads: RwSignal<Vec<Load>>,
    pub problems: RwSignal<Vec<String>>,
    /// The latest changes that can be undone, oldest first.
    pub changes: RwSignal<Vec<Change>>,
    /// The dropped files that wait to be added to a table or to replace its rows.
    pub undecided: RwSignal<Vec<NewerFile>>,
    /// The board's cards, which decide what becomes of a dropped file.
    pub pins: RwSignal<Vec<Card>>,
    /// Raised when a change to the tables has ended.
    pub changed: Trigger,
    engine: StoredValue<Rc<Engine>, LocalStorage>,
    /// Loads take turns, so that each sees the names that the ones before it took.
    turn: StoredValue<Rc<Mutex<()>>, LocalStorage>,
    started: StoredValue<usize>,
}

impl Sources {
    pub fn new() -> Self {
        let (catalog, tables, problems) =
            (RwSignal::default(), RwSignal::default(), RwSignal::<Vec<String>>::default());
        let engine = Engine::new(catalog, tables, move |problem| problems.write().push(problem));
        let sources = Self {
            catalog,
            tables,
            profile: RwSignal::default(),
            loads: RwSignal::default(),
            problems,
            changes: RwSignal::default(),
            undecided: RwSignal::default(),
            pins: RwSignal::default(),
            changed: Trigger::new(),
            engine: StoredValue::new_local(Rc::new(engine)),
            turn: StoredValue::new_local(Rc::default()),
            started: StoredValue::default(),
        };
        // The engine is needed first, so it has the connection to itself.
        spawn_local(async move {
            sources.engine().wake().await;
            crate::parser::wake().await;
        });
        sources
    }

    pub fn engine(self) -> Rc<Engine> {
        self.engine.get_value()
    }

    pub fn recipes(self) -> Vec<TableRecipe> {
        self.tables.read_untracked().recipes().to_vec()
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

    pub fn report(self, label: &str, outcome: Result<(), impl ToString>) {
        if let Err(problem) = outcome {
            self.problems.write().push(format!("{label}: {}", tm(problem)));
        }
    }

    /// Shows `work` with its progress and a way to cancel it, and its failure if it fails.
    pub fn start(
        self,
        label: String,
        work: impl AsyncFnOnce(Progress) -> Result<(), Failure> + 'static,
    ) {
        self.started.update_value(|started| *started += 1);
        let (id, progress, turn) =
            (self.started.get_value(), ArcRwSignal::new(None), self.turn.get_value());
        let reported = progress.clone();
        let (reading, cancel) = abortable(async move {
            let _turn = turn.lock().await;
            work(reported).await
        });
        self.loads.write().push(Load { id, label: label.clone(), progress, cancel });
        spawn_local(async move {
            self.report(&label, reading.await.unwrap_or(Ok(())));
            self.loads.write().retain(|load| load.id != id);
            self.changed.notify();
            self.wake();
            self.tidy_files().await;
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
