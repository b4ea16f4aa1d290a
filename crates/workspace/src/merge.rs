//! Lets several tabs save into one workspace. Each writes only what it has changed itself.

use asktab_protocol::table_name;

use crate::Workspace;

impl Workspace {
    /// Takes in one tab's changes, from `base`, as it last saved, to `own`.
    pub fn apply(&mut self, base: &Self, own: &Self) {
        // Where two tabs gave one name to different tables, both tables stay.
        for mine in own.tables.iter().filter(|it| !base.tables.contains(it)) {
            let is_rival = |theirs: &crate::TableRecipe| {
                theirs.name.to_lowercase() == mine.name.to_lowercase()
                    && !own.tables.contains(theirs)
                    && !base.tables.contains(theirs)
            };
            if let Some(place) = self.tables.iter().position(is_rival) {
                let taken = self.tables.iter().chain(&own.tables).map(|it| it.name.as_str());
                self.tables[place].name = table_name(&mine.name, taken);
                self.rename_reads(&mine.name, place, own);
            }
        }
        apply(&mut self.tables, &base.tables, &own.tables, |it| &it.name);
        apply(&mut self.conversation, &base.conversation, &own.conversation, |it| it.id.as_str());
        apply(&mut self.board, &base.board, &own.board, |it| it.id.as_str());
        if self.profile == base.profile {
            self.profile = own.profile.clone();
        } else if own.profile != base.profile {
            self.profile.merge(own.profile.clone());
        }
    }

    /// The other tab's derived tables go on reading its own table, under that one's new name.
    fn rename_reads(&mut self, old: &str, place: usize, own: &Self) {
        let new = self.tables[place].name.clone();
        self.tables
            .iter_mut()
            .filter(|it| !own.tables.contains(it))
            .for_each(|it| it.follow_rename(old, &new));
    }

    /// Leaves out what `other` lacks.
    pub fn common(mut self, other: &Self) -> Self {
        self.tables.retain(|it| other.tables.contains(it));
        self.conversation.retain(|it| other.conversation.contains(it));
        self.board.retain(|it| other.board.iter().any(|own| own.id == it.id));
        self
    }
}

/// A removal counts only for an item that no other tab has changed since.
fn apply<T: Clone + PartialEq>(stored: &mut Vec<T>, base: &[T], own: &[T], key: fn(&T) -> &str) {
    stored.retain(|item| !base.contains(item) || own.iter().any(|it| key(it) == key(item)));
    for item in own.iter().filter(|item| !base.contains(item)) {
        match stored.iter_mut().find(|it| key(it) == key(item)) {
            Some(old) => *old = item.clone(),
            None => stored.push(item.clone()),
        }
    }
}
