//! All of a person's work, as a workspace to save or export, and back.

use std::collections::HashMap;
use std::sync::Arc;

use asktab_analyst::Answer;
use asktab_workspace::{
    ARCHIVE_LEAD_BYTES, Archive, Edit, Entry, FileId, Import, TableRecipe, Workspace, index_range,
    read_answer, write_answer,
};
use js_sys::Array;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, File, FileList};

use crate::board::Board;
use crate::browser::{describe, download, fresh_table_id, text_blob, text_of};
use crate::card::Card;
use crate::conversation::Conversation;
use crate::files::{Files, Place, check_readable};
use crate::later::later;
use crate::locale::{t, tf};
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
        self.data.get(id).or_else(|| Some(text_blob(&write_answer(self.answers.get(id)?))))
    }

    /// Names a file that can no longer be read, which the browser's own error would not.
    pub async fn check(&self, id: &FileId) -> Result<(), String> {
        let mut parts = self.workspace.tables.iter().flat_map(TableRecipe::parts);
        match (parts.find(|it| it.1 == *id), self.data.get(id)) {
            (Some((part, _)), Some(file)) if check_readable(&file).await.is_err() => Err(tf(
                "{0} has been changed or moved since it was read. Click Replace under its table to read it again.",
                &[&part.label],
            )),
            _ => Ok(()),
        }
    }
}

impl Work {
    pub fn new(models: Models) -> Self {
        let sources = Sources::new();
        let work = Self {
            sources,
            conversation: Conversation::new(sources, models),
            board: Board::new(sources),
        };
        spawn_local(follow_names(work));
        work
    }

    pub fn is_empty(self) -> bool {
        self.sources.catalog.read().names().next().is_none()
            && self.sources.tables.read().recipes().is_empty()
            && self.conversation.cards.read().is_empty()
            && self.board.pins.read().is_empty()
    }

    /// An effect that takes one runs again at every change to the work.
    pub fn snapshot(self) -> Snapshot {
        let mut answers = HashMap::new();
        let mut entries = |cards: RwSignal<Vec<Card>>| -> Vec<Entry> {
            let finished: Vec<_> = cards.read().iter().filter_map(Card::entry).collect();
            answers.extend(
                finished.iter().map(|(entry, answer)| (entry.answer.clone(), answer.clone())),
            );
            finished.into_iter().map(|(entry, _)| entry).collect()
        };
        let (conversation, board) = (entries(self.conversation.cards), entries(self.board.pins));
        let workspace = Workspace {
            tables: self.sources.tables.read().recipes().to_vec(),
            profile: self.sources.profile.get(),
            conversation,
            board,
        };
        Snapshot { workspace, data: self.sources.engine().files.clone(), answers }
    }

    /// Adds a workspace to what is here. A part that cannot be read is reported and left out.
    pub async fn adopt(self, workspace: Workspace, files: Files) {
        let (sources, names) =
            (self.sources, Vec::from_iter(workspace.tables.iter().map(|it| it.name.as_str())));
        let label = if names.is_empty() { t("Workspace").to_owned() } else { names.join(", ") };
        sources.start(label, async move |progress| {
            let import = Import::new(
                workspace,
                &sources.recipes(),
                &sources.catalog.read_untracked(),
                &sources.profile.read_untracked(),
                fresh_table_id,
            );
            sources.profile.update(|profile| import.add_words(profile));
            self.restore_cards(&import.workspace, &files).await;
            if import.workspace.tables.is_empty() {
                return Ok(());
            }
            sources.engine().files.extend(&files);
            sources.apply(Edit::Import(import.workspace.tables.clone()), &progress).await?;
            sources.profile.update(|profile| import.add_fitted_words(profile, &sources.catalog.read_untracked()));
            sources.problems.write().extend(import.renamed.iter().map(|(wanted, given)| {
                tf("A table named {0} is here already, so the imported one is {1}. Its answers and its profile go with it.", &[wanted, given])
            }));
            Ok(())
        });
        sources.settled().await;
    }

    async fn restore_cards(self, workspace: &Workspace, files: &Files) {
        for (entries, cards) in [
            (&workspace.conversation, self.conversation.cards),
            (&workspace.board, self.board.pins),
        ] {
            let mut restored = Vec::new();
            for entry in entries {
                let read = async {
                    let file = files.get(&entry.answer).ok_or(t("Its file is missing."))?;
                    read_answer(&text_of(&file).await.map_err(describe)?)
                        .map_err(|it| it.to_string())
                };
                let answer = read.await;
                self.sources.report(
                    &entry.title,
                    answer.map(|it| restored.push(Card::restored(entry.clone(), it))),
                );
            }
            cards.update(|cards| {
                restored.retain(|new| cards.iter().all(|card| card.id != new.id));
                cards.splice(..0, restored);
            });
        }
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
        let files = Files::default();
        for (id, place) in places {
            files.insert(id, slice(place)?, Place::Original);
        }
        self.adopt(workspace, files).await;
        Ok(())
    }

    pub async fn export(self) -> Result<(), String> {
        let snapshot = untrack(|| self.snapshot());
        let ids = snapshot.workspace.files().into_iter();
        let files: Vec<(FileId, Blob)> =
            ids.filter_map(|id| Some((id.clone(), snapshot.file(id)?))).collect();
        for (id, _) in &files {
            snapshot.check(id).await?;
        }
        let sizes = files.iter().map(|(id, file)| (id.clone(), file.size() as u64)).collect();
        let start = text_blob(&Archive { workspace: snapshot.workspace, files: sizes }.start());
        let parts: Array =
            [start].into_iter().chain(files.into_iter().map(|(_, file)| file)).collect();
        download(
            &format!("workspace{EXTENSION}"),
            &Blob::new_with_blob_sequence(&parts).map_err(describe)?,
        );
        Ok(())
    }
}

later! {
    async fn follow_names(work: Work) -> () {
        Effect::new(move || {
            let tables = work.sources.tables.read().recipes().to_vec();
            for card in work.conversation.cards.get().iter().chain(&work.board.pins.get()) {
                card.computed.track();
                card.follow(&tables);
            }
        });
    }
}

later! {
    async fn import(work: Work, file: File) -> () {
        work.sources.report(&file.name(), work.import(&file).await);
    }
}
