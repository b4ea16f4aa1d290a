//! The saved work on this device.
//!
//! A save writes the files that are new, replaces the list that names them, and only then removes
//! the files that it no longer names. So wherever it stops, the last whole save still opens.

use asktab_workspace::{FileId, Unreadable, Workspace};
use js_sys::Function;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use crate::browser::{storage, text_blob, text_of};
use crate::files::{Files, Place};
use crate::later::later;

/// That this file exists is the person's agreement.
const LIST: &str = "workspace.json";
/// No file can be replaced at a stroke, so a list is written here first. It counts once it is whole.
const NEXT_LIST: &str = "workspace.next.json";

pub enum Fault {
    Browser(JsValue),
    Unreadable(Unreadable),
    /// Says which file can no longer be read.
    FileChanged(String),
    Erased,
}

impl From<JsValue> for Fault {
    fn from(error: JsValue) -> Self {
        Self::Browser(error)
    }
}

/// While it lives, no other tab reads or writes the saved work.
pub struct Store(Function);

impl Drop for Store {
    fn drop(&mut self) {
        self.0.call0(&JsValue::NULL).ok();
    }
}

async fn read_file(name: &str) -> Result<Option<Blob>, JsValue> {
    Ok(storage::read(name).await?.dyn_into().ok())
}

async fn read_text(name: &str) -> Result<String, JsValue> {
    match read_file(name).await? {
        Some(file) => text_of(&file).await,
        None => Ok(String::new()),
    }
}

async fn whole_next_list() -> Result<Option<String>, JsValue> {
    Ok(Some(read_text(NEXT_LIST).await?).filter(|json| js_sys::JSON::parse(json).is_ok()))
}

async fn settle_list() -> Result<(), JsValue> {
    if let Some(json) = whole_next_list().await? {
        storage::write(LIST, &text_blob(&json)).await?;
    }
    storage::remove(NEXT_LIST).await
}

fn names<'a>(files: impl IntoIterator<Item = &'a FileId>) -> Vec<String> {
    files.into_iter().map(|id| id.as_str().to_owned()).collect()
}

impl Store {
    pub async fn lock() -> Result<Self, JsValue> {
        Ok(Self(storage::lock().await?.unchecked_into()))
    }

    pub async fn read_list(&self) -> Result<Option<Workspace>, Fault> {
        let json = match whole_next_list().await? {
            Some(json) => json,
            None => read_text(LIST).await?,
        };
        if json.is_empty() {
            return Ok(None);
        }
        read_workspace(json).await.map(Some).map_err(Fault::Unreadable)
    }

    pub async fn write_list(&self, workspace: &Workspace) -> Result<(), JsValue> {
        settle_list().await?;
        storage::write(NEXT_LIST, &text_blob(&workspace.to_json())).await?;
        // The save is made. If this fails, the next one does it first.
        settle_list().await.ok();
        Ok(())
    }

    pub async fn read_all(&self) -> Result<Option<(Workspace, Files)>, Fault> {
        let Some(workspace) = self.read_list().await? else {
            // A first save that was cut short leaves data that nothing names.
            storage::remove_all_but(Vec::new()).await?;
            return Ok(None);
        };
        let files = Files::default();
        for id in workspace.files() {
            if let Some(file) = read_file(id.as_str()).await? {
                files.insert(id.clone(), file, Place::Storage);
            }
        }
        files.copy_small().await;
        storage::use_files(names(&files.in_place(Place::Storage))).await?;
        Ok(Some((workspace, files)))
    }

    /// Gives the stored file. One that is there whole is not written again, since a tab may be reading it.
    pub async fn put(&self, id: &FileId, content: &Blob) -> Result<Blob, JsValue> {
        if let Some(whole) = read_file(id.as_str()).await?.filter(|it| it.size() == content.size())
        {
            return Ok(whole);
        }
        storage::write(id.as_str(), content).await?;
        Ok(storage::read(id.as_str()).await?.unchecked_into())
    }

    /// Removes the files that no list names and no tab reads. This tab reads `in_use`.
    pub async fn sweep(
        &self,
        listed: Option<&Workspace>,
        in_use: &[FileId],
    ) -> Result<(), JsValue> {
        storage::use_files(names(in_use)).await?;
        let mut kept = names(listed.map(Workspace::files).unwrap_or_default());
        kept.extend([LIST, NEXT_LIST].map(str::to_owned));
        storage::remove_all_but(kept).await
    }
}

later! {
    /// An older list's queries are parsed, which the first screen has no code for.
    async fn read_workspace(json: String) -> Result<Workspace, Unreadable> {
        Workspace::from_json(&json)
    }
}
