//! All of a person's work, as a workspace to save or export, and back.

use std::collections::HashMap;
use std::sync::Arc;

use asktab_analyst::Answer;
use asktab_workspace::{
    ARCHIVE_LEAD_BYTES, Archive, Entry, FileId, Workspace, index_range, read_answer, write_answer,
};
use js_sys::Array;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, File, FileList};

use crate::board::Board;
use crate::browser::{describe, download, text_blob, text_of};
use crate::card::Card;
use crate::conversation::Conversation;
use crate::engine::Files;
use crate::later::later;
use crate::locale::t;
use crate::models::Models;
use crate::sources::Sources;

const EXTENSION: &str = ".asktab";

#[derive(Clone, Copy)]
pub struct Work {
    pub sources: Sources,
    pub conversation: Conversation,
    pub board: Board,
}

pub struct Snapshot {
    pub workspace: Workspace,
    data: Files,
    answers: HashMap<FileId, Arc<Answer>>,
}

impl Snapshot {
    pub fn file(&self, id: &FileId) -> Option<Blob> {
        self.data.get(id).cloned().or_else(|| Some(text_blob(&write_answer(self.answers.get(id)?))))
    }
}

impl Work {
    pub fn new(models: Models) -> Self {
        let sources = Sources::new();
        Self {
            sources,
            conversation: Conversation::new(sources, models),
            board: Board::new(sources),
        }
    }

    pub fn is_empty(self) -> bool {
        self.sources.catalog.read().names().next().is_none()
            && self.conversation.cards.read().is_empty()
            && self.board.pins.read().is_empty()
    }

    /// An effect that takes one runs again at every change to the work.
    pub fn snapshot(self) -> Snapshot {
        self.sources.changed.track();
        let mut answers = HashMap::new();
        let mut entries = |cards: RwSignal<Vec<Card>>| -> Vec<Entry> {
            let finished: Vec<_> = cards.read().iter().filter_map(Card::entry).collect();
            answers.extend(
                finished.iter().map(|(entry, answer)| (entry.answer.clone(), answer.clone())),
            );
            finished.into_iter().map(|(entry, _)| entry).collect()
        };
        let (conversation, board) = (entries(self.conversation.cards), entries(self.board.pins));
        let engine = self.sources.engine();
        let workspace = Workspace {
            tables: engine.recipes(),
            profile: self.sources.profile.get(),
            conversation,
            board,
        };
        Snapshot { workspace, data: engine.files.borrow().clone(), answers }
    }

    /// Adds a workspace to what is here. A part that cannot be read is reported and left out.
    pub async fn adopt(self, workspace: Workspace, files: Files) {
        self.sources.restore(workspace.tables, files.clone());
        self.sources.profile.write().merge(workspace.profile);
        for (entries, cards) in
            [(workspace.conversation, self.conversation.cards), (workspace.board, self.board.pins)]
        {
            let mut restored = Vec::new();
            for entry in entries {
                let read = async {
                    let file = files.get(&entry.answer).ok_or(t("Its file is missing."))?;
                    read_answer(&text_of(file).await.map_err(describe)?)
                        .map_err(|it| it.to_string())
                };
                let answer = read.await;
                self.sources.report(
                    &entry.title.clone(),
                    answer.map(|it| restored.push(Card::restored(entry, it))),
                );
            }
            cards.update(|cards| {
                restored.retain(|new| cards.iter().all(|card| card.id != new.id));
                cards.splice(..0, restored);
            });
        }
        self.board.refresh();
        self.sources.settled().await;
    }

    pub fn add_files(self, files: &FileList) {
        self.sources.problems.set(Vec::new());
        for file in (0..files.length()).filter_map(|index| files.get(index)) {
            if file.name().to_lowercase().ends_with(EXTENSION) {
                spawn_local(import(self, file));
            } else {
                self.sources.add_file(file);
            }
        }
    }

    async fn import(self, file: &File) -> Result<(), String> {
        let slice = |range: std::ops::Range<u64>| {
            file.slice_with_f64_and_f64(range.start as f64, range.end as f64).map_err(describe)
        };
        let (size, lead) =
            (file.size() as u64, text_of(&slice(0..ARCHIVE_LEAD_BYTES)?).await.map_err(describe)?);
        let place = index_range(&lead, size).map_err(|it| it.to_string())?;
        let index = text_of(&slice(place.clone())?).await.map_err(describe)?;
        let (workspace, places) =
            Archive::read(&index, place.end..size).map_err(|it| it.to_string())?;
        let files = places.into_iter().map(|(id, place)| Ok((id, slice(place)?)));
        self.adopt(workspace, files.collect::<Result<_, String>>()?).await;
        Ok(())
    }

    pub async fn export(self) -> Result<(), JsValue> {
        let snapshot = untrack(|| self.snapshot());
        let ids = snapshot.workspace.files().into_iter();
        let files: Vec<(FileId, Blob)> =
            ids.filter_map(|id| Some((id.clone(), snapshot.file(id)?))).collect();
        // A file that changed on disk fails here with a reason, and in the download with none.
        for (_, file) in &files {
            text_of(&file.slice_with_i32_and_i32(0, 1)?).await?;
        }
        let sizes = files.iter().map(|(id, file)| (id.clone(), file.size() as u64)).collect();
        let start = text_blob(&Archive { workspace: snapshot.workspace, files: sizes }.start());
        let parts: Array =
            [start].into_iter().chain(files.into_iter().map(|(_, file)| file)).collect();
        download(&format!("workspace{EXTENSION}"), &Blob::new_with_blob_sequence(&parts)?);
        Ok(())
    }
}

later! {
    async fn import(work: Work, file: File) -> () {
        work.sources.report(&file.name(), work.import(&file).await);
    }
}
