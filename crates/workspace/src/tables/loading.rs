//! Brings an engine in line with a list of recipes, by making only what has changed.

use std::hash::{DefaultHasher, Hash, Hasher};

use asktab_protocol::{Catalog, Failure, FailureKind, Request, Response, Table};

use super::{Editor, Tables};
use crate::bindings::refusal;
use crate::{FileId, TableId, TableRecipe};

/// An engine that an edit has to itself, with the files that the recipes name.
#[expect(async_fn_in_trait, reason = "the futures need not be Send")]
pub trait Loader {
    /// As the latest response gave it.
    fn catalog(&self) -> &Catalog;

    /// Once one request has crashed the engine, all later ones fail so too.
    async fn send(&mut self, request: Request, files: &[FileId]) -> Result<Response, Failure>;
}

#[derive(Debug, Clone)]
pub(super) struct Made {
    pub name: String,
    request: Result<Request, Failure>,
    files: Vec<FileId>,
    /// Changes with the request, with the files, and with any table that it is made from.
    stamp: u64,
    pub failure: Option<Failure>,
}

impl Made {
    fn planned(recipe: &TableRecipe, recipes: &[TableRecipe], made: &[Self]) -> Self {
        let (request, files) = (recipe.request(recipes), Vec::from_iter(recipe.files().cloned()));
        let mut hasher = DefaultHasher::new();
        (serde_json::json!(request).to_string(), &files).hash(&mut hasher);
        for source in recipe.sources(recipes) {
            made.iter()
                .find(|it| it.name == source.name)
                .map(|it| (it.stamp, it.failure.is_some()))
                .hash(&mut hasher);
        }
        Self { name: recipe.name.clone(), request, files, stamp: hasher.finish(), failure: None }
    }

    async fn send(&self, engine: &mut impl Loader) -> Result<(), Failure> {
        engine.send(self.request.clone()?, &self.files).await.map(drop)
    }
}

impl Tables {
    /// Makes the tables in a new engine. One that crashes it is left out of the next attempt.
    pub async fn restart(&mut self, engine: &mut impl Loader) -> Result<(), Failure> {
        for made in self.made.iter_mut().filter(|it| it.failure.is_none()) {
            made.failure = made.send(engine).await.err();
            if let Some(crash) = made.failure.clone().filter(|it| it.kind == FailureKind::Crashed) {
                return Err(crash);
            }
        }
        Ok(())
    }
}

impl<L: Loader> Editor<'_, L> {
    /// Fails if one of the `required` tables cannot be made. Any other is then missing.
    pub(super) async fn commit(
        &mut self,
        next: Vec<TableRecipe>,
        required: &[TableId],
    ) -> Result<(), Failure> {
        let (mut pending, mut has_crashed) = (Vec::from_iter(&next), false);
        while !pending.is_empty() {
            let is_ready =
                |it: &&TableRecipe| it.sources(&next).iter().all(|it| !pending.contains(it));
            let recipe = pending.remove(pending.iter().position(is_ready).unwrap_or(0));
            let (mut made, is_required) =
                (Made::planned(recipe, &next, &self.tables.made), required.contains(&recipe.id));
            match self.tables.made.iter().find(|it| it.stamp == made.stamp) {
                Some(same) if same.failure.is_none() || !is_required => made = same.clone(),
                _ => match made.send(self.engine).await {
                    Ok(()) => {}
                    Err(failure) if is_required => return Err(failure),
                    // The crash was another table's, so the next engine gets to try this one.
                    Err(_) if has_crashed => {}
                    Err(failure) => {
                        has_crashed = failure.kind == FailureKind::Crashed;
                        made.failure = Some(failure);
                        self.unload(&made.name).await;
                    }
                },
            }
            self.tables.made.retain(|it| it.name != made.name);
            self.tables.made.push(made);
        }
        let gone =
            self.tables.made.extract_if(.., |made| next.iter().all(|it| it.name != made.name));
        for made in Vec::from_iter(gone) {
            self.unload(&made.name).await;
        }
        self.tables.recipes = next;
        Ok(())
    }

    /// This fails only in an engine that has crashed, and so holds nothing.
    pub(super) async fn unload(&mut self, table: &str) {
        self.engine.send(Request::Remove { table: table.to_owned() }, &[]).await.ok();
    }

    /// Makes a table to look at, under a name of its own. The caller unloads it.
    pub(super) async fn load_trial(&mut self, recipe: &TableRecipe) -> Result<Table, Failure> {
        let trial = TableRecipe { name: self.free_name("trial", &[]), ..recipe.clone() };
        Made::planned(&trial, &[], &[]).send(self.engine).await?;
        match self.described(&trial) {
            Some(table) => Ok(table),
            None => {
                self.unload(&trial.name).await;
                Err(refusal("It holds no table."))
            }
        }
    }

    /// `None` for a document, and for a table that is missing.
    pub(super) fn described(&self, recipe: &TableRecipe) -> Option<Table> {
        self.engine.catalog().table(&recipe.name).cloned()
    }
}
