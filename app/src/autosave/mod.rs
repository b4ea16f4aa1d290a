//! Saves the work on this device, once the person has agreed.

mod store;

use asktab_workspace::Workspace;
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use self::store::{Fault, Store};
use crate::browser::{describe, error_field, storage};
use crate::files::{Files, Place};
use crate::later::later;
use crate::locale::{t, tf, tm};
use crate::work::Work;

#[derive(Clone, Copy, PartialEq)]
pub enum SaveState {
    /// Saved work, if there is any, is being read.
    Opening,
    Off,
    Saving,
    Saved,
    Failed,
}

#[derive(Clone, Copy)]
pub struct Autosave {
    pub state: RwSignal<SaveState>,
    /// What happened, where the person should know.
    pub remark: RwSignal<Option<String>>,
    /// Whether the browser has agreed never to clear the work by itself. `None` until it has answered.
    pub is_persistent: RwSignal<Option<bool>>,
    /// Whether the person has just agreed, and is to hear that answer.
    pub is_newly_kept: RwSignal<bool>,
    /// This tab's own work as it last saved it, and the whole list then. `None` before the first save.
    last: StoredValue<Option<(Workspace, Workspace)>>,
    is_behind: StoredValue<bool>,
    work: Work,
}

impl Autosave {
    pub fn new(work: Work) -> Self {
        let (remark, is_persistent, is_newly_kept, last, is_behind) = Default::default();
        let autosave = Self {
            state: RwSignal::new(SaveState::Opening),
            remark,
            is_persistent,
            is_newly_kept,
            last,
            is_behind,
            work,
        };
        spawn_local(autosave.open());
        let on_change = move |_: &(), _: Option<&()>, _| {
            if autosave.state.get_untracked() != SaveState::Opening
                && autosave.state.get_untracked() != SaveState::Off
            {
                autosave.save();
            }
        };
        let track = move || {
            // A file that no undo needs any more is removed by a save.
            work.sources.changes.track();
            work.snapshot();
        };
        Effect::watch(track, on_change, false);
        let on_erased = move || {
            if autosave.state.get_untracked() != SaveState::Off {
                autosave.fail(Fault::Erased);
            }
        };
        storage::on_erased(Closure::<dyn Fn()>::new(on_erased).into_js_value());
        window_event_listener(ev::beforeunload, move |event| {
            if matches!(autosave.state.get_untracked(), SaveState::Saving | SaveState::Failed) {
                event.prevent_default();
            }
        });
        autosave
    }

    pub async fn opened(self) {
        while self.state.get_untracked() == SaveState::Opening {
            gloo_timers::future::TimeoutFuture::new(10).await;
        }
    }

    async fn open(self) {
        let is_shared = storage::is_open_elsewhere().await.is_ok_and(|it| it.is_truthy());
        let found = async { Store::lock().await?.read_all().await };
        match found.await {
            Ok(Some((stored, files))) => {
                if is_shared {
                    self.remark.set(Some(t("Asktab is open in another tab too. Both save here, and nothing is lost. Reload to see the other tab's changes.").to_owned()));
                }
                adopt(self.work, stored.clone(), files).await;
                if self.state.get_untracked() != SaveState::Opening {
                    return;
                }
                let own = stored.clone().common(&untrack(|| self.work.snapshot()).workspace);
                self.last.set_value(Some((own, stored)));
                self.save();
                self.ask_to_persist().await;
            }
            Err(fault @ Fault::Unreadable(_)) => self.fail(fault),
            // A browser that allows no storage has nothing saved.
            Ok(None) | Err(_) => self.state.set(SaveState::Off),
        }
    }

    /// The person's agreement.
    pub fn keep(self) {
        self.is_newly_kept.set(true);
        self.save();
        spawn_local(self.ask_to_persist());
    }

    async fn ask_to_persist(self) {
        self.is_persistent.set(Some(storage::persist().await.is_ok_and(|it| it.is_truthy())));
    }

    pub fn save(self) {
        self.is_behind.set_value(true);
        match self.state.get_untracked() {
            SaveState::Saving => return,
            SaveState::Off | SaveState::Failed => self.remark.set(None),
            SaveState::Opening | SaveState::Saved => {}
        }
        self.state.set(SaveState::Saving);
        spawn_local(async move {
            while self.is_behind.get_value() {
                self.is_behind.set_value(false);
                if let Err(fault) = write(self).await {
                    return self.fail(fault);
                }
            }
            self.state.set(SaveState::Saved);
        });
    }

    async fn write(self) -> Result<(), Fault> {
        let store = Store::lock().await?;
        let (base, seen) = self.last.get_value().unzip();
        let found = store.read_list().await?;
        if (found.is_none() && base.is_some()) || self.state.get_untracked() == SaveState::Off {
            return Err(Fault::Erased);
        }
        if found.as_ref().is_some_and(|found| *found != seen.unwrap_or_default()) {
            self.remark.set(Some(
                t("Another tab has saved work here too. Both are kept. Reload to see all of it.")
                    .to_owned(),
            ));
        }
        let (own, engine) = (untrack(|| self.work.snapshot()), self.work.sources.engine());
        let mut merged = found.clone().unwrap_or_default();
        merged.apply(&base.unwrap_or_default(), &own.workspace);

        let held = found.as_ref().map(Workspace::files).unwrap_or_default();
        let written = async {
            let mut stored = Vec::new();
            for id in merged.files().difference(&held) {
                let Some(file) = own.file(id) else { continue };
                own.check(id).await.map_err(Fault::FileChanged)?;
                stored.push(((*id).clone(), store.put(id, &file).await?));
            }
            if found.as_ref() != Some(&merged) {
                store.write_list(&merged).await?;
            }
            Ok::<_, Fault>(stored)
        };
        let written = written.await;
        for (id, file) in written.iter().flatten() {
            engine.files.relocate(id, file.clone(), Place::Storage);
        }
        let (mut in_use, needed) =
            (engine.files.in_place(Place::Storage), self.work.sources.files_in_use());
        in_use.retain(|id| needed.contains(id));
        // What stays now goes at the next save.
        store
            .sweep(if written.is_ok() { Some(&merged) } else { found.as_ref() }, &in_use)
            .await
            .ok();
        written?;
        self.last.set_value(Some((own.workspace, merged)));
        Ok(())
    }

    fn fail(self, fault: Fault) {
        let (state, remark) = match fault {
            Fault::Erased => {
                self.last.set_value(None);
                (SaveState::Off, t("The saved work was erased, in another tab or by the browser. This tab's work is still here, and is no longer saved.").to_owned())
            }
            Fault::FileChanged(which) => (SaveState::Failed, tf("The latest changes are not saved. {0}", &[&which])),
            Fault::Unreadable(cause) => (SaveState::Off, tf("The saved work cannot be opened, and is left as it is. {0}", &[&tm(cause)])),
            Fault::Browser(error) if error_field(&error, "name").as_deref() == Some("QuotaExceededError") => {
                (SaveState::Failed, t("The disk is full, so the latest changes are not saved. They are still in this tab, and earlier work is intact. Free some space, or export the workspace.").to_owned())
            }
            Fault::Browser(error) => (SaveState::Failed, tf("The latest changes could not be saved ({0}). They are still in this tab, and you can export the workspace.", &[&describe(error)])),
        };
        self.state.set(state);
        self.remark.set(Some(remark));
    }

    /// Erases the saved work and the settings, and starts the page afresh.
    pub async fn erase(self) -> Result<(), JsValue> {
        // With no storage there is no lock either, and only the settings to erase.
        let _store = Store::lock().await;
        storage::erase().await?;
        self.state.set(SaveState::Off);
        window().history()?.replace_state_with_url(
            &JsValue::NULL,
            "",
            Some(&crate::inbox::page_address()),
        )?;
        window().location().reload()
    }
}

later! {
    async fn adopt(work: Work, stored: Workspace, files: Files) -> () {
        work.adopt(stored, files).await;
    }
}

later! {
    async fn write(autosave: Autosave) -> Result<(), Fault> {
        autosave.write().await
    }
}
