//! The files that the tables are read from.
//!
//! A browser's handle stops working once its file changes on disk, or another tab removes it from
//! storage. So the tab keeps a copy of each, unless it is large.

use std::cell::RefCell;
use std::collections::HashMap;

use asktab_workspace::FileId;
use js_sys::Array;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use crate::browser::text_of;

const MOST_COPIED_BYTES: f64 = 64e6;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// Where the person has it.
    Original,
    Storage,
    Tab,
}

#[derive(Clone)]
struct File {
    content: Blob,
    place: Place,
}

#[derive(Clone, Default)]
pub struct Files(RefCell<HashMap<FileId, File>>);

pub async fn check_readable(file: &Blob) -> Result<(), JsValue> {
    text_of(&file.slice_with_i32(-1)?).await.map(drop)
}

async fn copy(file: &Blob) -> Result<Blob, JsValue> {
    let bytes = JsFuture::from(file.array_buffer()).await?;
    let copy = Blob::new_with_buffer_source_sequence(&Array::of1(&bytes))?;
    // A browser that has no room for it says so only when it is read.
    check_readable(&copy).await.map(|()| copy)
}

impl Files {
    pub fn get(&self, id: &FileId) -> Option<Blob> {
        self.0.borrow().get(id).map(|it| it.content.clone())
    }

    pub fn insert(&self, id: FileId, content: Blob, place: Place) {
        self.0.borrow_mut().insert(id, File { content, place });
    }

    /// A file that is here already stays, since an id names one content for good.
    pub fn extend(&self, other: &Self) {
        for (id, file) in other.0.borrow().iter() {
            self.0.borrow_mut().entry(id.clone()).or_insert_with(|| file.clone());
        }
    }

    pub fn retain(&self, is_used: impl Fn(&FileId) -> bool) {
        self.0.borrow_mut().retain(|id, _| is_used(id));
    }

    pub fn in_place(&self, place: Place) -> Vec<FileId> {
        self.0.borrow().iter().filter(|it| it.1.place == place).map(|it| it.0.clone()).collect()
    }

    /// Has a file read from a safer place, unless the tab has its own copy.
    pub fn relocate(&self, id: &FileId, content: Blob, place: Place) {
        if let Some(file) = self.0.borrow_mut().get_mut(id).filter(|it| it.place != Place::Tab) {
            *file = File { content, place };
        }
    }

    pub async fn copy_small(&self) {
        for id in [Place::Original, Place::Storage].map(|it| self.in_place(it)).concat() {
            if let Some(file) = self.get(&id).filter(|it| it.size() <= MOST_COPIED_BYTES)
                && let Ok(content) = copy(&file).await
            {
                self.relocate(&id, content, Place::Tab);
            }
        }
    }
}
