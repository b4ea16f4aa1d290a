//! The person's changes to the tables, and the undoing of them.

use asktab_protocol::Failure;
use asktab_workspace::{Change, Edit, Edited, FileId, TableId, TableRecipe};
use leptos::prelude::*;
use web_sys::Blob;

use super::Sources;
use crate::browser::fresh_id;
use crate::files::Place;

/// Each keeps its files alive.
const MOST_UNDONE: usize = 8;

/// The share of a file that has been read.
pub type Progress = ArcRwSignal<Option<f64>>;

impl Sources {
    pub fn id_of(self, table: &str) -> Option<TableId> {
        self.engine().recipe(table).map(|it| it.id)
    }

    /// `label` names it while it runs, and if it fails.
    pub fn edit(self, label: &str, edit: Edit) {
        self.problems.set(Vec::new());
        self.start(label.to_owned(), async move |progress| {
            self.apply(edit, &progress).await.map(drop)
        });
    }

    /// Edits the table of this name, if it is the page's own.
    pub fn edit_table(self, name: &str, edit: impl FnOnce(TableId) -> Edit) {
        if let Some(id) = self.id_of(name) {
            self.edit(name, edit(id));
        }
    }

    /// Reads next month's file into a table, and into those of the earlier file's other sheets.
    pub fn refill(self, table: &str, file_name: String, content: Blob) {
        let Some(own) = self.engine().recipe(table) else { return };
        self.problems.set(Vec::new());
        self.start(file_name.clone(), async move |progress| {
            let (sheets, file) = (self.engine().sheets(content.clone()).await?, fresh_id());
            self.engine().files.insert(file.clone(), content, Place::Original);
            let is_beside = |it: &TableRecipe| match (it.parts(), own.parts()) {
                ([(part, its)], [(_, earlier)]) if it.id != own.id && its == earlier => {
                    sheets.iter().any(|it| Some(&it.name) == part.options.sheet.as_ref())
                }
                _ => false,
            };
            for table in [own.id.clone()]
                .into_iter()
                .chain(self.recipes().into_iter().filter(is_beside).map(|it| it.id))
            {
                let (file_name, file, sheets) = (file_name.clone(), file.clone(), sheets.clone());
                self.apply(Edit::Refill { table, file_name, file, sheets }, &progress).await?;
            }
            Ok(())
        });
    }

    pub fn undo(self, label: &str, change: Change) {
        self.problems.set(Vec::new());
        self.start(label.to_owned(), async move |progress| {
            // A second click finds it gone.
            if self.changes.read_untracked().contains(&change) {
                self.apply(Edit::Undo(Box::new(change.clone())), &progress).await?;
                self.changes.write().retain(|it| *it != change);
            }
            Ok(())
        });
    }

    /// Gives up the chance to undo it.
    pub fn dismiss(self, change: &Change) {
        self.changes.write().retain(|it| it != change);
        wasm_bindgen_futures::spawn_local(self.tidy_files());
    }

    /// For work that has the turn. Gives whether a dropped sheet has another table.
    pub async fn apply(self, edit: Edit, progress: &Progress) -> Result<bool, Failure> {
        let Edited { mut change, undecided, has_more_blocks } =
            self.engine().edit(edit, &|done| progress.set(Some(done))).await?;
        let mut profile = self.profile.get_untracked();
        change.carry(&mut profile);
        if *self.profile.read_untracked() != profile {
            self.profile.set(profile);
        }
        self.undecided.write().extend(undecided);
        if change.can_undo(&self.recipes()) {
            let mut changes = self.changes.write();
            changes.push(change);
            let spare = changes.len().saturating_sub(MOST_UNDONE);
            changes.drain(..spare);
        }
        Ok(has_more_blocks)
    }

    /// The files of the tables, and of those that an undo would bring back.
    pub fn files_in_use(self) -> Vec<FileId> {
        let (tables, changes) = (self.tables.read_untracked(), self.changes.read_untracked());
        let own = tables.recipes().iter().flat_map(TableRecipe::files);
        own.chain(changes.iter().flat_map(Change::files)).cloned().collect()
    }

    /// Waits for its turn, since a file comes before the recipe that names it.
    pub(super) async fn tidy_files(self) {
        let (engine, turn) = (self.engine(), self.turn.get_value());
        let turn = turn.lock().await;
        let used = self.files_in_use();
        engine.files.retain(|id| used.contains(id));
        drop(turn);
        engine.files.copy_small().await;
    }
}
