//! Next month's file takes the place of this month's, where a table has steps or a pinned job reads it.

use asktab_analyst::Database;
use asktab_protocol::{Catalog, Failure, Request, Table};
use asktab_workspace::TableRecipe;
use leptos::prelude::*;

use super::Sources;
use crate::engine::Files;

/// A table that gave way, with all that it takes to have it back.
#[derive(Clone)]
pub struct Replaced {
    pub recipe: TableRecipe,
    pub files: Files,
    pub by: String,
}

/// The columns that its file gives. Months across may be others in another month.
fn headers(table: &Table, catalog: &Catalog) -> Vec<String> {
    let months = catalog.tables.iter().find(|it| it.months_of.as_ref() == Some(&table.name));
    let own = table
        .columns
        .iter()
        .zip(&table.reading.columns)
        .filter(|it| it.1.place.is_some())
        .map(|it| &it.0.name);
    let mut headers = Vec::from_iter(
        own.filter(|it| months.is_none_or(|long| long.column(it).is_some()))
            .map(|it| it.to_lowercase()),
    );
    headers.sort();
    headers.extend(months.map(|_| String::new()));
    headers
}

impl Sources {
    fn is_followed(self, table: &Table, catalog: &Catalog) -> bool {
        let names = catalog
            .tables
            .iter()
            .filter(|it| it.name == table.name || it.months_of.as_ref() == Some(&table.name));
        let mut names = names.map(|it| format!("FROM {}", asktab_sql::quote_name(&it.name)));
        !table.steps.is_empty()
            || names.any(|name| self.pinned_jobs.read_value().iter().any(|sql| sql.contains(&name)))
    }

    /// Does nothing unless just one of the `earlier` tables is followed and has the columns of `new`.
    pub(super) async fn take_over(self, new: &str, earlier: &[String]) -> Result<(), Failure> {
        let (engine, catalog) = (self.engine(), self.catalog.get_untracked());
        let (Some(table), Some(fresh)) = (catalog.table(new), engine.recipe(new)) else {
            return Ok(());
        };
        let alike = Vec::from_iter(catalog.tables.iter().filter(|it| {
            earlier.contains(&it.name)
                && it.months_of.is_none()
                && headers(it, &catalog) == headers(table, &catalog)
        }));
        let Some(old) = alike
            .first()
            .filter(|it| alike.len() == 1 && self.is_followed(it, &catalog))
            .and_then(|it| engine.recipe(&it.name))
        else {
            return Ok(());
        };
        let ([_], [(part, _)]) = (old.parts(), fresh.parts()) else { return Ok(()) };
        let replaced = Replaced {
            by: part.label.clone(),
            files: engine.files.borrow().clone(),
            recipe: old.clone(),
        };
        engine.load(TableRecipe { origin: fresh.origin, ..old }, &Files::new(), &|_| {}).await?;
        engine.request(Request::Remove { table: new.to_owned() }).await?;
        self.replaced.write().push(replaced);
        Ok(())
    }

    /// The old file gets its table back, and the new one a table of its own.
    pub fn keep_both(self, Replaced { recipe, files, by }: Replaced) {
        self.replaced.write().retain(|it| it.recipe != recipe);
        self.start(by.clone(), async move |on_progress| {
            if let Some(newer) = self.engine().recipe(&recipe.name) {
                let name = self.free_name(by.rsplit_once('.').map_or(&*by, |it| it.0), &[]);
                self.engine()
                    .load(TableRecipe { name, ..newer }, &Files::new(), on_progress)
                    .await?;
            }
            self.engine().load(recipe, &files, on_progress).await
        });
    }
}
