//! A newer file for a table. It takes the old one's place unasked only where no row is lost by that.

use asktab_protocol::{
    Failure, Part, Query, ReadOptions, Request, Response, Sheet, Step, parts_of,
};
use asktab_sql::quote_name;

use super::{ChangeKind, Editor, Loader};
use crate::bindings::refusal;
use crate::{BoundAnswer, FileId, Origin, TableId, TableRecipe};

/// One table of a file that was dropped on the page.
#[derive(Debug, Clone)]
pub struct Dropped {
    pub id: TableId,
    /// The name that it wants.
    pub name: String,
    pub origin: Origin,
    /// The tables that were here before the file. Its own other tables are no earlier copies of it.
    pub earlier: Vec<TableId>,
    pub pins: Vec<BoundAnswer>,
}

/// A table, and another that holds newer rows of the same kind.
#[derive(Debug, Clone, PartialEq)]
pub struct NewerFile {
    pub table: TableId,
    pub newer: TableId,
}

pub(super) fn label(recipe: &TableRecipe) -> String {
    Vec::from_iter(recipe.parts().iter().map(|it| it.0.label.as_str())).join(", ")
}

/// The steps of `newer` that it would not take from `table` anyway.
pub(super) fn own_steps(newer: &TableRecipe, table: &TableRecipe) -> Vec<Step> {
    let inherited = [table.branch_steps(), table.steps.clone()].concat();
    newer.steps.iter().filter(|it| !inherited.contains(it)).cloned().collect()
}

fn with_rows_of(table: &TableRecipe, newer: &TableRecipe) -> TableRecipe {
    let steps = [own_steps(newer, table), table.branch_steps(), table.steps.clone()].concat();
    TableRecipe { origin: newer.origin.clone(), steps, ..table.clone() }
}

fn replaced(recipe: &TableRecipe, was_dropped: bool) -> ChangeKind {
    ChangeKind::Replaced { table: recipe.name.clone(), by: label(recipe), was_dropped }
}

impl<L: Loader> Editor<'_, L> {
    pub(super) async fn receive(&mut self, dropped: Dropped) -> Result<ChangeKind, Failure> {
        let Dropped { id, name, origin, earlier, pins } = dropped;
        let mut new = TableRecipe::new(id, self.free_name(&name, &[]), origin);
        let waiting = self
            .tables
            .missing()
            .map(|it| it.0)
            .find(|it| it.name == name && !it.parts().is_empty());
        if let Some(waiting) = waiting.cloned() {
            return self.read_into(waiting, new.origin).await;
        }
        // A pin whose table was removed waits for a file of that name.
        for id in pins.iter().filter_map(|it| it.lacking(&new.name, &self.tables.recipes)) {
            if !new.absorbed.contains(id) {
                new.absorbed.push(id.clone());
            }
        }
        self.put(new.clone(), &[]).await?;
        self.has_more_blocks = self.described(&new).is_some_and(|it| it.reading.has_more_blocks);

        let alike = self.read_like_earlier(&mut new, &earlier).await;
        self.put(new.clone(), &[]).await?;
        let is_followed = |table: &&TableRecipe| {
            let mut jobs = pins.iter().filter(|it| it.answer.is_job);
            !table.steps.is_empty()
                || !table.origin.branches().is_empty()
                || jobs.any(|it| it.reads(&table.id, &self.tables.recipes))
        };
        let [old] = Vec::from_iter(alike.iter().filter(is_followed))[..] else {
            return Ok(ChangeKind::Other);
        };
        let successor = with_rows_of(old, &new);
        if alike.len() > 1 || !self.covers(&successor, &new, old).await {
            self.undecided = Some(NewerFile { table: old.id.clone(), newer: new.id });
            return Ok(ChangeKind::Other);
        }
        self.undoes_to = self.tables.recipes.clone();
        self.put(successor.clone(), &[new]).await.map(|()| replaced(&successor, true))
    }

    /// Gives the earlier tables that have its columns, and reads it as the latest of them is read.
    async fn read_like_earlier(
        &mut self,
        new: &mut TableRecipe,
        earlier: &[TableId],
    ) -> Vec<TableRecipe> {
        let (Some(own), Some(read)) = (self.pattern(new), self.described(new)) else {
            return Vec::new();
        };
        let earlier = self.tables.recipes.iter().filter(|it| earlier.contains(&it.id));
        let patterns = earlier.filter_map(|it| Some((it.clone(), self.pattern(it)?)));
        let (alike, others): (Vec<_>, Vec<_>) =
            patterns.partition(|it| it.1.headers == own.headers);
        if let Some((_, pattern)) = alike.iter().max_by_key(|it| it.1.has_choices()) {
            self.follow(pattern, new, read).await;
            return alike.into_iter().map(|it| it.0).collect();
        }
        // Its columns may come out only with the header line or the separator that was chosen before.
        for (table, pattern) in others {
            let mut trial = new.clone();
            if self.follow(&pattern, &mut trial, read.clone()).await {
                *new = trial;
                return vec![table];
            }
        }
        Vec::new()
    }

    /// Whether `successor`, which is `new` with steps, has every row of `old`, and as many times.
    async fn covers(
        &mut self,
        successor: &TableRecipe,
        new: &TableRecipe,
        old: &TableRecipe,
    ) -> bool {
        let (Some(before), Some(unprepared)) = (self.described(old), self.described(new)) else {
            return false;
        };
        if unprepared.row_count < before.row_count {
            return false;
        }
        let Ok(after) = self.load_trial(successor).await else { return false };
        let own = before
            .columns
            .iter()
            .filter(|it| Some(&it.name) != before.reading.file_column.as_ref());
        let columns = Vec::from_iter(own.map(|it| quote_name(&it.name))).join(", ");
        let [earlier, later] = [&before, &after].map(|it| quote_name(&it.name));
        let lost = format!(
            r##"SELECT 1 FROM (SELECT {columns}, 1 AS "#side" FROM {earlier} UNION ALL SELECT {columns}, -1 FROM {later}) GROUP BY {columns} HAVING sum("#side") > 0 LIMIT 1"##
        );
        let found = self.engine.send(Request::Run(Query::new(lost)), &[]).await;
        self.unload(&after.name).await;
        matches!(found, Ok(Response::Result(rows)) if rows.row_count == 0)
    }

    pub(super) async fn succeed(&mut self, tables: &NewerFile) -> Result<ChangeKind, Failure> {
        let (table, newer) = self.pair(tables).await?;
        let successor = with_rows_of(&table, &newer);
        self.put(successor.clone(), &[newer]).await.map(|()| replaced(&successor, false))
    }

    /// The newer is read as the table is.
    pub(super) async fn pair(
        &mut self,
        NewerFile { table, newer }: &NewerFile,
    ) -> Result<(TableRecipe, TableRecipe), Failure> {
        let (table, newer) = (self.recipe(table)?, self.recipe(newer)?);
        if table.id == newer.id {
            return Err(refusal("They are one table already."));
        }
        let newer = self.read_like(&table, newer).await;
        Ok((table, newer))
    }

    pub(super) async fn refill(
        &mut self,
        table: &TableId,
        file_name: &str,
        file: FileId,
        sheets: Vec<Sheet>,
    ) -> Result<ChangeKind, Failure> {
        let old = self.recipe(table)?;
        let origin = Origin::file(same_part(&old, file_name, &sheets)?, file, sheets);
        self.read_into(old, origin).await
    }

    async fn read_into(&mut self, old: TableRecipe, origin: Origin) -> Result<ChangeKind, Failure> {
        let mut new =
            with_rows_of(&old, &TableRecipe::new(old.id.clone(), old.name.clone(), origin));
        let pattern = self.pattern(&old);
        // A missing table's columns are not known by name, so its choices go by their places.
        if let (None, Some((last, _)), Some((part, _))) =
            (&pattern, old.parts().last(), new.only_part())
        {
            let ReadOptions { sheet, block, is_document, foreign_keys, .. } = part.options.clone();
            part.options = ReadOptions {
                sheet,
                block,
                is_document,
                foreign_keys,
                corrections: Vec::new(),
                ..last.options.clone()
            };
        }
        // The steps may fit only once the choices hold, so those are found on a trial.
        if let Some(pattern) = pattern.as_ref().filter(|it| it.has_choices()) {
            let (read, _) = self.try_reading(&new).await?;
            self.follow(pattern, &mut new, read).await;
        }
        self.put(new.clone(), &[]).await?;
        if let (Some(pattern), Some(read), Some((part, _))) =
            (pattern, self.described(&new), new.only_part())
        {
            pattern.add_types(&read, &mut part.options);
        }
        self.put(new.clone(), &[]).await.map(|()| replaced(&new, false))
    }
}

/// The sheet and the table on it that `old` was read from, in another file.
fn same_part(old: &TableRecipe, file_name: &str, sheets: &[Sheet]) -> Result<Part, Failure> {
    let chosen = old.parts().first().map(|it| it.0.options.clone()).unwrap_or_default();
    let offered = parts_of(file_name, sheets);
    let same = offered.iter().find(|it| it.1.options.sheet == chosen.sheet || offered.len() == 1);
    let (_, mut part) = same.cloned().ok_or_else(|| {
        let table = &old.name;
        refusal(format!("It has several sheets, and none is the one that {table} was read from. Add it as a file."))
    })?;
    part.options.block = chosen.block;
    Ok(part)
}
