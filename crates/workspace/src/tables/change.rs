//! What an edit did: enough to carry the profile along, and to undo it.

use asktab_analyst::Profile;
use asktab_protocol::{Catalog, Failure, table_name};

use crate::bindings::{refusal, renames};
use crate::{FileId, TableRecipe};

/// Each holds the name of its table.
#[derive(Debug, Clone, PartialEq)]
pub enum ChangeKind {
    Removed(String),
    /// With the label of the new rows. Undoing one that `was_dropped` keeps both tables.
    Replaced {
        table: String,
        by: String,
        was_dropped: bool,
    },
    Appended {
        table: String,
        by: String,
    },
    Stacked(String),
    Reread(String),
    Undid(Box<Change>),
    /// An addition or a step, which is taken back where it is listed.
    Other,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub kind: ChangeKind,
    before: Vec<TableRecipe>,
    after: Vec<TableRecipe>,
    /// The profile before and after it.
    profiles: [Profile; 2],
}

impl Change {
    pub(super) fn new(kind: ChangeKind, before: Vec<TableRecipe>, after: Vec<TableRecipe>) -> Self {
        Self { kind, before, after, profiles: Default::default() }
    }

    /// Has the profile's words and joins follow their tables.
    pub fn carry(&mut self, profile: &mut Profile) {
        let before = profile.clone();
        *profile = before.renamed(&renames(&self.before, &self.after));
        if let ChangeKind::Undid(undone) = &self.kind {
            // Words that were pooled go back to their own tables, and later ones stay.
            let [earlier, pooled] =
                [(&undone.profiles[0], &undone.before), (&undone.profiles[1], &undone.after)]
                    .map(|(words, tables)| words.renamed(&renames(tables, &self.after)));
            let later = std::mem::replace(profile, earlier);
            profile.apply(&pooled, &later);
        }
        self.profiles = [before, profile.clone()];
    }

    /// The tables as they were, of those that it changed or removed.
    pub(super) fn retired(&self) -> impl Iterator<Item = &TableRecipe> {
        self.before.iter().filter(|it| !self.after.contains(it))
    }

    fn results(&self) -> impl Iterator<Item = &TableRecipe> {
        self.after.iter().filter(|it| !self.before.contains(it))
    }

    /// The files that undoing it takes.
    pub fn files(&self) -> impl Iterator<Item = &FileId> {
        self.retired().flat_map(TableRecipe::files)
    }

    /// Whether there is something to undo, and the tables that it touched are as it left them.
    pub fn can_undo(&self, tables: &[TableRecipe]) -> bool {
        let others = || tables.iter().filter(|table| self.results().all(|it| it != *table));
        !matches!(self.kind, ChangeKind::Other | ChangeKind::Undid(_))
            && self.retired().next().is_some()
            && self.results().all(|it| tables.contains(it))
            && self.retired().all(|old| others().all(|it| it.id != old.id))
    }

    pub(super) fn undone(
        &self,
        tables: &[TableRecipe],
        catalog: &Catalog,
    ) -> Result<Vec<TableRecipe>, Failure> {
        if !self.can_undo(tables) {
            return Err(refusal("The tables have changed since, so this cannot be undone."));
        }
        let mut earlier = tables.to_vec();
        earlier.retain(|table| self.results().all(|it| it != table));
        for old in self.retired() {
            let served =
                catalog.tables.iter().filter(|it| it.place.is_some()).map(|it| it.name.as_str());
            let name =
                table_name(&old.name, earlier.iter().map(|it| it.name.as_str()).chain(served));
            let place = self.before.iter().position(|it| it == old).unwrap_or_default();
            earlier.insert(place.min(earlier.len()), TableRecipe { name, ..old.clone() });
        }
        Ok(earlier)
    }
}
