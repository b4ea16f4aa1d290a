//! Saves the work on this device, once the person has agreed.
//!
//! A save writes the files that are new, replaces the list that names them, and only then removes
//! the files that it no longer names. So wherever it stops, the last whole save still opens.

use asktab_workspace::{Unreadable, Workspace};
use js_sys::Function;
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::Blob;

use crate::browser::{describe, error_field, shelf, text_blob, text_of};
use crate::engine::Files;
use crate::later::later;
use crate::locale::{t, tf, tm};
use crate::work::Work;

/// That this file exists is the person's agreement.
const LIST: &str = "workspace.json";

#[derive(Clone, Copy, PartialEq)]
pub enum Keeping {
    /// Saved work, if there is any, is being read.
    Opening,
    Off,
    Saving,
    Saved,
    Failed,
}

enum Fault {
    Browser(JsValue),
    Unreadable(Unreadable),
    Erased,
}

impl From<JsValue> for Fault {
    fn from(error: JsValue) -> Self {
        Self::Browser(error)
    }
}

/// While it lives, no other tab reads or writes the saved work.
struct Turn(Function);

impl Turn {
    async fn take() -> Result<Self, JsValue> {
        Ok(Self(shelf::lock().await?.unchecked_into()))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.call0(&JsValue::NULL).ok();
    }
}

#[derive(Clone, Copy)]
pub struct Keeper {
    pub state: RwSignal<Keeping>,
    /// What happened, where the person should know.
    pub remark: RwSignal<Option<String>>,
    /// This tab's own work as it last saved it, and the whole list then. `None` before the first save.
    last: StoredValue<Option<(Workspace, Workspace)>>,
    is_behind: StoredValue<bool>,
    work: Work,
}

impl Keeper {
    pub fn new(work: Work) -> Self {
        let (remark, last, is_behind) = Default::default();
        let keeper = Self { state: RwSignal::new(Keeping::Opening), remark, last, is_behind, work };
        spawn_local(keeper.open());
        let on_change = move |_: &(), _: Option<&()>, _| {
            if keeper.state.get_untracked() != Keeping::Opening
                && keeper.state.get_untracked() != Keeping::Off
            {
                keeper.save();
            }
        };
        Effect::watch(move || drop(work.snapshot()), on_change, false);
        window_event_listener(ev::beforeunload, move |event| {
            if matches!(keeper.state.get_untracked(), Keeping::Saving | Keeping::Failed) {
                event.prevent_default();
            }
        });
        keeper
    }

    pub async fn opened(self) {
        while self.state.get_untracked() == Keeping::Opening {
            gloo_timers::future::TimeoutFuture::new(10).await;
        }
    }

    async fn open(self) {
        let is_shared = shelf::is_open_elsewhere().await.is_ok_and(|it| it.is_truthy());
        match read_all().await {
            Ok(Some((stored, files))) => {
                if is_shared {
                    self.remark.set(Some(t("Asktab is open in another tab too. Both save here, and nothing is lost. Reload to see the other tab's changes.").to_owned()));
                }
                adopt(self.work, stored.clone(), files).await;
                // What could not be opened was not removed by the person, so it stays saved.
                let own = stored.clone().common(&untrack(|| self.work.snapshot()).workspace);
                self.last.set_value(Some((own, stored)));
                self.save();
            }
            Err(fault @ Fault::Unreadable(_)) => self.fail(fault),
            // A browser that allows no storage has nothing saved.
            Ok(None) | Err(_) => self.state.set(Keeping::Off),
        }
    }

    /// The first call is the person's agreement.
    pub fn save(self) {
        self.is_behind.set_value(true);
        match self.state.get_untracked() {
            Keeping::Saving => return,
            Keeping::Off | Keeping::Failed => self.remark.set(None),
            Keeping::Opening | Keeping::Saved => {}
        }
        self.state.set(Keeping::Saving);
        spawn_local(async move {
            while self.is_behind.get_value() {
                self.is_behind.set_value(false);
                if let Err(fault) = write(self).await {
                    return self.fail(fault);
                }
            }
            self.state.set(Keeping::Saved);
        });
    }

    async fn write(self) -> Result<(), Fault> {
        let _turn = Turn::take().await?;
        let (mut base, seen) = self.last.get_value().unzip();
        let found = read_list().await?;
        if found.is_none() && base.is_some() {
            return Err(Fault::Erased);
        }
        if found.as_ref().is_some_and(|found| *found != seen.unwrap_or_default()) {
            self.remark.set(Some(
                t("Another tab has saved work here too. Both are kept. Reload to see all of it.")
                    .to_owned(),
            ));
        }
        let (own, engine) = (untrack(|| self.work.snapshot()), self.work.sources.engine());
        let base = base.get_or_insert_default();
        let lost = engine.lost.borrow().clone();
        base.tables.retain(|table| !lost.contains(&table.name));
        let mut merged = found.clone().unwrap_or_default();
        merged.apply(base, &own.workspace);

        let held = found.as_ref().map(Workspace::files).unwrap_or_default();
        let mut copies = Files::new();
        let written = async {
            for id in merged.files().difference(&held) {
                let Some(file) = own.file(id) else { continue };
                shelf::write(id.as_str(), &file).await?;
                copies.insert((*id).clone(), shelf::read(id.as_str()).await?.unchecked_into());
            }
            match found.as_ref() == Some(&merged) {
                true => Ok(()),
                false => shelf::write(LIST, &text_blob(&merged.to_json())).await,
            }
        };
        let written = written.await;
        let kept = if written.is_ok() { merged.files() } else { held };
        let names = kept.iter().map(|id| id.as_str()).chain([LIST]).map(str::to_owned);
        // What stays now goes at the next save.
        shelf::remove_all_but(names.collect()).await.ok();
        written?;
        // The copy holds still when the original is edited or moved.
        for (id, file) in engine.files.borrow_mut().iter_mut() {
            copies.get(id).inspect(|copy| file.clone_from(copy));
        }
        engine.lost.borrow_mut().drain(..lost.len());
        self.last.set_value(Some((own.workspace, merged)));
        Ok(())
    }

    fn fail(self, fault: Fault) {
        let (state, remark) = match fault {
            Fault::Erased => {
                self.last.set_value(None);
                (Keeping::Off, t("The saved work was erased, in another tab or by the browser. This tab's work is still here, and is no longer saved.").to_owned())
            }
            Fault::Unreadable(cause) => (Keeping::Off, tf("The saved work cannot be opened, and is left as it is. {0}", &[&tm(cause)])),
            Fault::Browser(error) if error_field(&error, "name").as_deref() == Some("QuotaExceededError") => {
                (Keeping::Failed, t("The disk is full, so the latest changes are not saved. They are still in this tab, and earlier work is intact. Free some space, or export the workspace.").to_owned())
            }
            Fault::Browser(error) => (Keeping::Failed, tf("The latest changes could not be saved ({0}). They are still in this tab, and you can export the workspace.", &[&describe(error)])),
        };
        self.state.set(state);
        self.remark.set(Some(remark));
    }

    /// Erases the saved work and the settings, and starts the page afresh.
    pub async fn erase(self) -> Result<(), JsValue> {
        // With no storage there is no lock either, and only the settings to erase.
        let _turn = Turn::take().await;
        shelf::erase().await?;
        self.state.set(Keeping::Off);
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
    async fn write(keeper: Keeper) -> Result<(), Fault> {
        keeper.write().await
    }
}

async fn read_file(name: &str) -> Result<Option<Blob>, JsValue> {
    Ok(shelf::read(name).await?.dyn_into().ok())
}

/// A list is empty where its first writing never ended.
async fn read_list() -> Result<Option<Workspace>, Fault> {
    let Some(list) = read_file(LIST).await?.filter(|list| list.size() > 0.0) else {
        return Ok(None);
    };
    Workspace::from_json(&text_of(&list).await?).map(Some).map_err(Fault::Unreadable)
}

async fn read_all() -> Result<Option<(Workspace, Files)>, Fault> {
    let _turn = Turn::take().await?;
    let Some(workspace) = read_list().await? else {
        // A first save that was cut short leaves data that nothing names.
        shelf::remove_all_but(Vec::new()).await?;
        return Ok(None);
    };
    let mut files = Files::new();
    for id in workspace.files() {
        files.extend(read_file(id.as_str()).await?.map(|file| (id.clone(), file)));
    }
    Ok(Some((workspace, files)))
}
