//! Changes to the tables that are loaded. One that fails leaves them as they were.

use asktab_analyst::Database;
use asktab_protocol::{Failure, FailureKind, Part, ReadOptions, Request, Step, parts_of};
use asktab_workspace::{Origin, TableRecipe};
use leptos::prelude::*;
use web_sys::Blob;

use super::Sources;
use crate::browser::fresh_id;
use crate::engine::Files;
use crate::locale::tf;

impl Sources {
    /// Reads a table again under `name`, with its options changed.
    pub fn change(self, table: &str, name: &str, edit: impl FnOnce(&mut ReadOptions)) {
        let Some(mut recipe) = self.engine().recipe(table) else { return };
        if let Origin::Files { parts, .. } = &mut recipe.origin
            && let [(part, _)] = &mut parts[..]
        {
            edit(&mut part.options);
        }
        self.replace(vec![table.to_owned()], TableRecipe { name: name.to_owned(), ..recipe });
    }

    pub fn change_steps(self, table: &str, edit: impl FnOnce(&mut Vec<Step>)) {
        let Some(mut recipe) = self.engine().recipe(table) else { return };
        edit(&mut recipe.steps);
        self.replace(vec![table.to_owned()], recipe);
    }

    fn steps_of(self, table: &str) -> Vec<Step> {
        self.engine().recipe(table).map(|it| it.steps).unwrap_or_default()
    }

    /// Names the stack after what its tables' names have in common.
    pub fn stack(self, tables: Vec<String>) {
        let recipes = tables.iter().filter_map(|table| self.engine().recipe(table));
        let parts = recipes.flat_map(|recipe| recipe.parts().to_vec()).collect();
        let mut common = tables.first().cloned().unwrap_or_default();
        while !tables.iter().all(|table| table.starts_with(&common)) {
            common.pop();
        }
        let common = common.trim_end_matches(|c: char| !c.is_alphabetic());
        let name = if common.chars().count() < 3 { "stacked" } else { common }.to_owned();
        let steps = tables.first().map(|it| self.steps_of(it)).unwrap_or_default();
        self.replace(
            tables,
            TableRecipe { name, origin: Origin::Files { parts, sheets: Vec::new() }, steps },
        );
    }

    /// Gives the table `old` the rows of `new`, which then goes.
    pub fn succeed(self, old: String, new: String) {
        let Some(recipe) = self.engine().recipe(&new) else { return };
        self.replace(
            vec![old.clone(), new],
            TableRecipe { steps: self.steps_of(&old), name: old, ..recipe },
        );
    }

    fn replace(self, old: Vec<String>, recipe: TableRecipe) {
        self.problems.set(Vec::new());
        self.start(old.join(", "), async move |on_progress| {
            let name = self.free_name(&recipe.name, &old);
            let gone: Vec<String> = old.into_iter().filter(|old| *old != name).collect();
            gone.iter().try_for_each(|table| self.check_unread(table))?;
            self.engine().load(TableRecipe { name, ..recipe }, &Files::new(), on_progress).await?;
            for table in gone {
                self.engine().request(Request::Remove { table }).await?;
            }
            Ok(())
        });
    }

    /// Reads next month's file into a table. The person's choices of how to read the last one hold
    /// where they give the same columns.
    pub fn refill(self, table: String, file_name: String, file: Blob) {
        self.problems.set(Vec::new());
        self.start(file_name.clone(), async move |on_progress| {
            let (engine, id) = (self.engine(), fresh_id());
            let headers = || -> Option<Vec<String>> {
                Some(engine.catalog().table(&table)?.columns.iter().map(|it| it.name.clone()).collect())
            };
            let (before, sheets) = (headers(), engine.sheets(file.clone()).await?);
            let chosen = engine.recipe(&table).and_then(|it| Some(it.parts().first()?.0.options.clone())).unwrap_or_default();
            let mut offered = parts_of(&file_name, &sheets);
            let same_sheet = offered.iter().position(|(_, part)| part.options.sheet == chosen.sheet);
            let Some(place) = same_sheet.or((offered.len() == 1).then_some(0)) else {
                let message = tf("It has several sheets, and none is the one that {0} was read from. Add it as a file.", &[&table]);
                return Err(Failure::new(FailureKind::File, message));
            };
            let (_, mut fresh) = offered.swap_remove(place);
            fresh.options.block = chosen.block;
            // Corrections go by line, and this file's lines are others.
            let options = ReadOptions { sheet: fresh.options.sheet.clone(), corrections: Vec::new(), ..chosen };
            let as_before = Part { options, ..fresh.clone() };
            let files = Files::from([(id.clone(), file)]);
            let load = async |part: &Part| {
                let origin = Origin::Files { parts: vec![(part.clone(), id.clone())], sheets: sheets.clone() };
                engine.load(TableRecipe { name: table.clone(), origin, steps: self.steps_of(&table) }, &files, on_progress).await
            };
            if as_before != fresh && load(&as_before).await.is_ok() && headers() == before {
                return Ok(());
            }
            load(&fresh).await
        });
    }

    /// Keeps a query's result as a table, which follows the tables that it is made from.
    pub fn derive(self, wanted: String, sql: String, units: Vec<Option<String>>) {
        self.problems.set(Vec::new());
        self.start(wanted.clone(), async move |on_progress| {
            let checked = asktab_sql::check(&sql, &[], &self.engine().catalog());
            let checked = checked
                .map_err(|refusal| Failure::new(FailureKind::Refused, refusal.to_string()))?;
            let reads = checked.needs().iter().map(|need| need.table.clone()).collect();
            let recipe = TableRecipe {
                name: self.free_name(&wanted, &[]),
                origin: Origin::Query { sql, units, reads },
                steps: Vec::new(),
            };
            self.engine().load(recipe, &Files::new(), on_progress).await
        });
    }

    pub fn remove(self, table: String) {
        self.start(table.clone(), async move |_| {
            self.check_unread(&table)?;
            self.engine().request(Request::Remove { table }).await.map(drop)
        });
    }

    fn check_unread(self, table: &str) -> Result<(), Failure> {
        let names = self.engine().with_months(table);
        let Some(reader) =
            self.engine().recipes().into_iter().find(|it| names.iter().any(|name| it.reads(name)))
        else {
            return Ok(());
        };
        let message =
            tf("The table {0} is made from {1}. Remove {0} first.", &[&reader.name, table]);
        Err(Failure::new(FailureKind::Refused, message))
    }
}
