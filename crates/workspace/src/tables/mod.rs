//! The tables of a workspace, and every change that a person can make to them.

mod change;
mod choices;
mod loading;
mod replacement;
mod stacking;

use asktab_protocol::{Failure, FailureKind, ReadOptions, Sheet, Step, table_name};

pub use self::change::{Change, ChangeKind};
pub use self::loading::Loader;
use self::loading::Made;
pub use self::replacement::{Dropped, NewerFile};
use crate::bindings::refusal;
use crate::recipe::find;
use crate::{Bindings, FileId, Origin, TableId, TableRecipe};

#[derive(Debug, Clone, Default)]
pub struct Tables {
    recipes: Vec<TableRecipe>,
    /// What the engine was asked for each, in an order in which that can be asked again.
    made: Vec<Made>,
}

#[derive(Debug, Clone)]
pub enum Edit {
    Drop(Dropped),
    /// Adds the rows of `newer` to `table`, whose steps they take.
    Append(NewerFile),
    /// Gives `table` the rows of `newer` in place of its own.
    Succeed(NewerFile),
    /// Reads another file into a table.
    Refill {
        table: TableId,
        file_name: String,
        file: FileId,
        sheets: Vec<Sheet>,
    },
    /// Makes one table of several, each with the rows that its own steps leave.
    Stack(Vec<TableId>),
    /// `options` count where the table is read from one file.
    Reread {
        table: TableId,
        name: String,
        options: ReadOptions,
    },
    AddStep {
        table: TableId,
        step: Step,
    },
    RemoveStep {
        table: TableId,
        place: usize,
    },
    /// Keeps a query's result as a table, which follows the tables that it is made from.
    Derive {
        id: TableId,
        name: String,
        sql: String,
        units: Vec<Option<String>>,
    },
    Remove(TableId),
    Undo(Box<Change>),
    /// Adds the tables of an [`crate::Import`].
    Import(Vec<TableRecipe>),
}

#[derive(Debug, Clone)]
pub struct Edited {
    pub change: Change,
    /// A dropped file that the person is to place: in addition to a table's rows, or instead of them.
    pub undecided: Option<NewerFile>,
    /// Whether a dropped sheet has another table after the one that was read.
    pub has_more_blocks: bool,
}

impl Tables {
    pub fn recipes(&self) -> &[TableRecipe] {
        &self.recipes
    }

    pub fn named(&self, name: &str) -> Option<&TableRecipe> {
        self.recipes.iter().find(|it| it.name == name)
    }

    /// The tables that could not be made, each with the reason. They come back once they can be.
    pub fn missing(&self) -> impl Iterator<Item = (&TableRecipe, &Failure)> {
        self.made.iter().filter_map(|made| Some((self.named(&made.name)?, made.failure.as_ref()?)))
    }

    /// An edit that fails leaves the tables as they were. After a crash, [`Self::restart`] is due.
    pub async fn edit(&mut self, edit: Edit, engine: &mut impl Loader) -> Result<Edited, Failure> {
        let before = self.clone();
        let mut editor = Editor {
            tables: self,
            engine,
            undoes_to: before.recipes.clone(),
            undecided: None,
            has_more_blocks: false,
        };
        match editor.make(edit).await {
            Ok(kind) => {
                let Editor { tables, undoes_to, undecided, has_more_blocks, .. } = editor;
                Ok(Edited {
                    change: Change::new(kind, undoes_to, tables.recipes.clone()),
                    undecided,
                    has_more_blocks,
                })
            }
            Err(failure) if failure.kind == FailureKind::Crashed => {
                *self = before;
                Err(failure)
            }
            Err(failure) => editor.commit(before.recipes, &[]).await.and(Err(failure)),
        }
    }
}

/// One edit under way.
struct Editor<'a, L> {
    tables: &'a mut Tables,
    engine: &'a mut L,
    undoes_to: Vec<TableRecipe>,
    undecided: Option<NewerFile>,
    has_more_blocks: bool,
}

impl<L: Loader> Editor<'_, L> {
    async fn make(&mut self, edit: Edit) -> Result<ChangeKind, Failure> {
        match edit {
            Edit::Drop(dropped) => self.receive(dropped).await,
            Edit::Append(newer) => self.append(&newer).await,
            Edit::Succeed(newer) => self.succeed(&newer).await,
            Edit::Refill { table, file_name, file, sheets } => {
                self.refill(&table, &file_name, file, sheets).await
            }
            Edit::Stack(tables) => self.stack(&tables).await,
            Edit::Reread { table, name, options } => {
                let mut recipe = self.recipe(&table)?;
                recipe.name = self.free_name(&name, &[&recipe]);
                recipe.only_part().into_iter().for_each(|(part, _)| part.options = options.clone());
                let kind = ChangeKind::Reread(recipe.name.clone());
                self.put(recipe, &[]).await.map(|()| kind)
            }
            Edit::AddStep { table, step } => {
                let mut recipe = self.recipe(&table)?;
                // The same step twice in a row is one click too many.
                if recipe.steps.last() != Some(&step) {
                    recipe.steps.push(step);
                }
                self.put(recipe, &[]).await.map(|()| ChangeKind::Other)
            }
            Edit::RemoveStep { table, place } => {
                let mut recipe = self.recipe(&table)?;
                recipe.remove_step(place);
                self.put(recipe, &[]).await.map(|()| ChangeKind::Other)
            }
            Edit::Derive { id, name, sql, units } => {
                let sql =
                    asktab_sql::check(&sql, &[], self.engine.catalog()).map_err(refusal)?.sql();
                let tables = Bindings::of(&self.tables.recipes).read_by(&sql);
                let recipe = TableRecipe::new(
                    id,
                    self.free_name(&name, &[]),
                    Origin::Query { sql, units, tables },
                );
                self.put(recipe, &[]).await.map(|()| ChangeKind::Other)
            }
            Edit::Remove(table) => {
                let (gone, mut rest) = (self.recipe(&table)?, self.tables.recipes.clone());
                rest.retain(|it| *it != gone);
                self.check_readers(&rest)?;
                self.commit(rest, &[]).await.map(|()| ChangeKind::Removed(gone.name))
            }
            Edit::Undo(change) => {
                let earlier = change.undone(&self.tables.recipes, self.engine.catalog())?;
                self.check_readers(&earlier)?;
                let restored = Vec::from_iter(change.retired().map(|it| it.id.clone()));
                self.commit(earlier, &restored).await.map(|()| ChangeKind::Undid(change))
            }
            Edit::Import(tables) => self
                .commit([self.tables.recipes.clone(), tables].concat(), &[])
                .await
                .map(|()| ChangeKind::Other),
        }
    }

    fn recipe(&self, id: &TableId) -> Result<TableRecipe, Failure> {
        find(&self.tables.recipes, id)
            .cloned()
            .ok_or_else(|| refusal("That table has been removed."))
    }

    /// `wanted`, or that with a number. The names of `freed` count as free.
    fn free_name(&self, wanted: &str, freed: &[&TableRecipe]) -> String {
        let own = self.tables.recipes.iter().map(|it| it.name.as_str());
        let taken = own.chain(self.engine.catalog().names());
        table_name(wanted, taken.filter(|name| freed.iter().all(|it| it.name != *name)))
    }

    /// Makes a table, in place of the one of its id and of those that it `absorbs`.
    async fn put(
        &mut self,
        mut recipe: TableRecipe,
        absorbs: &[TableRecipe],
    ) -> Result<(), Failure> {
        absorbs.iter().for_each(|it| recipe.absorb(it));
        let (id, mut next) = (recipe.id.clone(), self.tables.recipes.clone());
        next.retain(|it| absorbs.iter().all(|gone| gone.id != it.id));
        match next.iter_mut().find(|it| it.id == id) {
            Some(old) => *old = recipe,
            None => next.push(recipe),
        }
        self.check_readers(&next)?;
        self.commit(next, &[id]).await
    }

    /// Refuses to take from a table any of those that it is made from.
    fn check_readers(&self, next: &[TableRecipe]) -> Result<(), Failure> {
        for reader in next {
            let mut seen = Vec::new();
            for source in reader.sources(&self.tables.recipes) {
                let heir = find(next, &source.id).map(|it| &it.id);
                if heir.is_none() || seen.contains(&heir) {
                    let (reader, source) = (&reader.name, &source.name);
                    return Err(refusal(format!(
                        "The table {reader} is made from {source}. Remove {reader} first."
                    )));
                }
                seen.push(heir);
            }
        }
        Ok(())
    }
}
