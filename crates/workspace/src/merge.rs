//! Lets several tabs save into one workspace. Each writes only what it has changed itself.

use crate::bindings::renames;
use crate::recipe::{find, free_name};
use crate::{Entry, TableId, TableRecipe, Workspace};

impl Workspace {
    /// Takes in one tab's changes, from `base`, as it last saved, to `own`.
    pub fn apply(&mut self, base: &Self, own: &Self) {
        let mut before = self.tables.clone();
        for mine in own.tables.iter().filter(|it| !base.tables.contains(it)) {
            let old = base.tables.iter().find(|it| it.id == mine.id);
            match self.tables.iter().position(|it| it.id == mine.id) {
                None => self.tables.push(mine.clone()),
                Some(place) if let Some(both) = combined(old, &self.tables[place], mine) => {
                    self.tables[place] = both
                }
                Some(place) => {
                    let fork = self.fork(place, own);
                    before
                        .iter_mut()
                        .filter(|it| it.id == mine.id)
                        .for_each(|it| it.id = fork.clone());
                    self.tables.push(mine.clone());
                }
            }
        }
        self.remove_tables(base, own);
        self.number_namesakes(own);
        apply(&mut self.conversation, &base.conversation, &own.conversation);
        apply(&mut self.board, &base.board, &own.board);
        let [base_words, own_words] =
            [base, own].map(|it| it.profile.renamed(&renames(&it.tables, &self.tables)));
        self.profile = self.profile.renamed(&renames(&before, &self.tables));
        self.profile.apply(&base_words, &own_words);
        // Its words stay with a table that has just come back, or been set apart.
        let mut words = own_words;
        words.retain(|name| {
            self.tables
                .iter()
                .any(|it| Some(it.name.as_str()) == name && find(&before, &it.id).is_none())
        });
        words.examples.clear();
        self.profile.merge(words);
    }

    /// Makes the other tab's version a table of its own, which that tab's work goes on reading.
    fn fork(&mut self, place: usize, own: &Self) -> TableId {
        let old = self.tables[place].id.clone();
        let mut ids = (2..).map(|nth| TableId(format!("{}+{nth}", old.0)));
        let new = ids.find(|id| find(&self.tables, id).is_none()).expect("there is no end of ids");
        self.tables[place].id = new.clone();
        let change = [(old, new.clone())];
        let theirs = self.tables.iter_mut().filter(|it| find(&own.tables, &it.id).is_none());
        theirs.filter_map(TableRecipe::bindings_mut).for_each(|it| it.rebind(&change));
        let is_own =
            |entry: &Entry| own.conversation.iter().chain(&own.board).any(|it| it.id == entry.id);
        self.entries_mut().filter(|it| !is_own(it)).for_each(|it| it.tables.rebind(&change));
        new
    }

    /// A table stays if another tab has changed it since, or has made a table from it.
    fn remove_tables(&mut self, base: &Self, own: &Self) {
        let is_removed = |table: &TableRecipe| {
            base.tables.contains(table) && own.tables.iter().all(|it| it.id != table.id)
        };
        let (removed, mut kept): (Vec<_>, Vec<_>) =
            self.tables.iter().cloned().partition(is_removed);
        while let Some(read) =
            kept.iter().flat_map(|it| it.sources(&removed)).find(|it| find(&kept, &it.id).is_none())
        {
            kept.push(read.clone());
        }
        self.tables.retain(|it| kept.contains(it));
    }

    /// Where two tabs gave one name to different tables, the other tab's gets a number.
    fn number_namesakes(&mut self, own: &Self) {
        let is_own = |table: &TableRecipe| {
            own.tables.iter().any(|it| (&it.id, &it.name) == (&table.id, &table.name))
        };
        for place in 0..self.tables.len() {
            let table = &self.tables[place];
            let others = self.tables.iter().filter(|it| it.id != table.id);
            if !is_own(table) && free_name(&table.name, others) != table.name {
                self.tables[place].name = free_name(&table.name, &self.tables);
            }
        }
    }

    /// The base for a tab that has opened `other` of it. What it lacks, the person did not remove.
    pub fn common(mut self, other: &Self) -> Self {
        self.profile = Default::default();
        self.tables.retain(|it| other.tables.contains(it));
        self.conversation.retain(|it| other.conversation.contains(it));
        self.board.retain(|it| other.board.iter().any(|own| own.id == it.id));
        self
    }
}

/// Both tabs' changes to a table, unless both changed its files or both its steps.
fn combined(
    base: Option<&TableRecipe>,
    theirs: &TableRecipe,
    mine: &TableRecipe,
) -> Option<TableRecipe> {
    fn either<T: Clone + PartialEq>(base: Option<&T>, theirs: &T, mine: &T) -> Option<T> {
        match base == Some(mine) {
            true => Some(theirs.clone()),
            false => (base == Some(theirs) || theirs == mine).then(|| mine.clone()),
        }
    }
    Some(TableRecipe {
        id: mine.id.clone(),
        absorbed: either(base.map(|it| &it.absorbed), &theirs.absorbed, &mine.absorbed)?,
        name: either(base.map(|it| &it.name), &theirs.name, &mine.name)
            .unwrap_or(mine.name.clone()),
        origin: either(base.map(|it| &it.origin), &theirs.origin, &mine.origin)?,
        steps: either(base.map(|it| &it.steps), &theirs.steps, &mine.steps)?,
    })
}

/// A removal counts only for a card that no other tab has changed since.
fn apply(stored: &mut Vec<Entry>, base: &[Entry], own: &[Entry]) {
    stored.retain(|item| !base.contains(item) || own.iter().any(|it| it.id == item.id));
    for item in own.iter().filter(|item| !base.contains(item)) {
        match stored.iter_mut().find(|it| it.id == item.id) {
            Some(old) => *old = item.clone(),
            None => stored.push(item.clone()),
        }
    }
}
