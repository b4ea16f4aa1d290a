//! Fits a workspace beside the work that is open, so that neither changes the other.

use asktab_analyst::Profile;
use asktab_protocol::{Catalog, table_name};

use crate::bindings::renames;
use crate::recipe::find;
use crate::{TableId, TableRecipe, Workspace};

pub struct Import {
    /// Its tables are those that are not here yet, under names and ids that are free.
    pub workspace: Workspace,
    /// The names that were taken, each with the one given.
    pub renamed: Vec<(String, String)>,
    /// Whether its words for any table are to hold for its own tables alone.
    is_confined: bool,
}

impl Import {
    pub fn new(
        mut workspace: Workspace,
        here: &[TableRecipe],
        catalog: &Catalog,
        profile: &Profile,
        mut fresh_id: impl FnMut() -> TableId,
    ) -> Self {
        let (mut theirs, mut rebound) = (std::mem::take(&mut workspace.tables), Vec::new());
        let (mut added, mut renamed) = (Vec::<TableRecipe>::new(), Vec::new());
        for mut table in theirs.clone() {
            let mut as_here = table.clone();
            as_here.bindings_mut().into_iter().for_each(|it| it.rebind(&rebound));
            let same =
                here.iter().filter(|it| it.origin == as_here.origin && it.steps == table.steps);
            if let Some(own) = same.max_by_key(|it| it.id == table.id) {
                rebound.extend(table.ids().map(|id| (id.clone(), own.id.clone())));
                continue;
            }
            // An older copy of a table that is here is another table.
            for id in [&mut table.id]
                .into_iter()
                .chain(&mut table.absorbed)
                .filter(|id| find(here, id).is_some())
            {
                rebound.push((std::mem::replace(id, fresh_id()), id.clone()));
            }
            let taken =
                || catalog.names().chain(here.iter().chain(&added).map(|it| it.name.as_str()));
            if table_name(&table.name, taken()) != table.name {
                let free = table_name(
                    &table.name,
                    taken().chain(theirs.iter().map(|it| it.name.as_str())),
                );
                renamed.push((std::mem::replace(&mut table.name, free.clone()), free));
            }
            added.push(table);
        }
        added.iter_mut().filter_map(TableRecipe::bindings_mut).for_each(|it| it.rebind(&rebound));
        workspace.entries_mut().for_each(|it| it.tables.rebind(&rebound));
        for table in &mut theirs {
            rebound.iter().find(|it| it.0 == table.id).inspect(|it| table.id.clone_from(&it.1));
        }
        // Words that waited there for a table are not about the table of that name here.
        workspace.profile.retain(|name| {
            name.is_none_or(|name| {
                theirs.iter().any(|it| it.name == name) || here.iter().all(|it| it.name != name)
            })
        });
        workspace.profile = workspace.profile.renamed(&renames(&theirs, &[here, &added].concat()));
        workspace.tables = added;
        Self { workspace, renamed, is_confined: !here.is_empty() || profile.speaks_of_any_table() }
    }

    /// Adds its words. Those for a table that is here already stay as they are.
    pub fn add_words(&self, profile: &mut Profile) {
        let mut theirs = self.workspace.profile.clone();
        theirs.retain(|name| name.is_some() || !self.is_confined);
        let mut own = std::mem::replace(profile, theirs.clone());
        theirs.retain(|name| self.workspace.tables.iter().any(|it| Some(it.name.as_str()) == name));
        own.merge(theirs);
        profile.merge(own);
    }

    /// Words for any table are fitted to a table's columns, so these wait until its tables are read.
    pub fn add_fitted_words(&self, profile: &mut Profile, catalog: &Catalog) {
        let tables = self.workspace.tables.iter().filter(|_| self.is_confined);
        for table in tables.filter_map(|it| catalog.table(&it.name)) {
            if let Some(words) = self.workspace.profile.words_for(table) {
                profile.teach(table.name.clone(), words);
            }
        }
    }
}
