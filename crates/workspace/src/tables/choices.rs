//! A newer file is read as the one before it was, as far as its own cells allow.

use asktab_protocol::{Catalog, ColumnOrigin, ColumnType, Failure, ReadOptions, Table, TypeChoice};

use super::{Editor, Loader};
use crate::TableRecipe;

/// What a table's file shows of its kind: its columns, in any order and case, and whether more of
/// them are months, which may be others in another file.
#[derive(PartialEq)]
pub(super) struct Headers {
    pub names: Vec<String>,
    has_months: bool,
}

pub(super) fn headers(table: &Table, catalog: &Catalog) -> Headers {
    let months = catalog.tables.iter().find(|it| it.months_of.as_ref() == Some(&table.name));
    let mut added = Vec::from_iter(table.steps.iter().flat_map(|it| &it.columns_added));
    added.extend(&table.reading.file_column);
    let own = table.columns.iter().map(|it| &it.name).filter(|it| !added.contains(it));
    let mut names = Vec::from_iter(
        own.filter(|it| months.is_none_or(|long| long.column(it).is_some()))
            .map(|it| it.to_lowercase()),
    );
    names.sort();
    Headers { names, has_months: months.is_some() }
}

/// An earlier table, as a pattern for reading a file.
pub(super) struct Pattern {
    table: Table,
    pub headers: Headers,
    options: ReadOptions,
}

impl Pattern {
    pub fn has_choices(&self) -> bool {
        self.laid_out(&ReadOptions::default(), None) != ReadOptions::default()
            || self.table.reading.columns.iter().any(|it| it.chosen.is_some())
    }

    /// A file that is valid Unicode is in no other encoding.
    fn laid_out(&self, own: &ReadOptions, found_encoding: Option<&str>) -> ReadOptions {
        let is_unicode = found_encoding.is_some_and(|it| it.starts_with("UTF"));
        ReadOptions {
            encoding: own.encoding.clone().or(self
                .options
                .encoding
                .clone()
                .filter(|_| !is_unicode)),
            separator: own.separator.or(self.options.separator),
            header: own.header.or(self.options.header),
            keeps_blanks: own.keeps_blanks || self.options.keeps_blanks,
            ignores_formats: own.ignores_formats || self.options.ignores_formats,
            ..own.clone()
        }
    }

    /// Columns are matched by name, since a newer file may have them in another order.
    pub fn add_types(&self, read: &Table, options: &mut ReadOptions) {
        let earlier = || self.table.columns.iter().zip(&self.table.reading.columns);
        for (column, own) in read.columns.iter().zip(&read.reading.columns) {
            let same = earlier().find(|it| it.0.name.to_lowercase() == column.name.to_lowercase());
            if let Some((place, choice)) =
                own.place.zip(same.and_then(|it| inherited(it.1, own, column.kind)))
            {
                options.types.entry(place).or_insert(choice);
            }
        }
    }
}

fn inherited(earlier: &ColumnOrigin, own: &ColumnOrigin, kind: ColumnType) -> Option<TypeChoice> {
    match earlier.chosen {
        Some(TypeChoice::Text) => earlier.chosen,
        Some(TypeChoice::Serial1900 | TypeChoice::Serial1904) => earlier.chosen.filter(|_| {
            kind == ColumnType::Number || own.alternative == Some(TypeChoice::Serial1904)
        }),
        Some(way) => own.proven.is_none_or(|proven| proven == way).then_some(way),
        None => earlier.proven.filter(|way| own.alternative == Some(*way)),
    }
}

impl<L: Loader> Editor<'_, L> {
    pub(super) fn pattern(&self, recipe: &TableRecipe) -> Option<Pattern> {
        let (table, (last, _)) = (self.described(recipe)?, recipe.parts().last()?);
        Some(Pattern {
            headers: headers(&table, self.engine.catalog()),
            table,
            options: last.options.clone(),
        })
    }

    /// How a table reads with no steps, and with which headers.
    pub(super) async fn try_reading(
        &mut self,
        recipe: &TableRecipe,
    ) -> Result<(Table, Headers), Failure> {
        let table = self.load_trial(&TableRecipe { steps: Vec::new(), ..recipe.clone() }).await?;
        let headers = headers(&table, self.engine.catalog());
        self.unload(&table.name).await;
        Ok((table, headers))
    }

    /// Lays a table of one file out as the pattern is, if that gives the pattern's columns, and
    /// types it so. `read` is how it reads now. Says whether the layout was taken.
    pub(super) async fn follow(
        &mut self,
        pattern: &Pattern,
        recipe: &mut TableRecipe,
        mut read: Table,
    ) -> bool {
        let (mut trial, mut is_laid_out) = (recipe.clone(), false);
        let Some((part, _)) = trial.only_part() else { return false };
        part.options = pattern.laid_out(&part.options, read.reading.encoding.as_deref());
        if trial != *recipe
            && let Ok((table, headers)) = self.try_reading(&trial).await
            && headers == pattern.headers
        {
            (*recipe, read, is_laid_out) = (trial, table, true);
        }
        recipe
            .only_part()
            .into_iter()
            .for_each(|(part, _)| pattern.add_types(&read, &mut part.options));
        is_laid_out
    }

    /// The recipe of a loaded table, read as `earlier` is.
    pub(super) async fn read_like(
        &mut self,
        earlier: &TableRecipe,
        mut recipe: TableRecipe,
    ) -> TableRecipe {
        if let Some((pattern, read)) = self.pattern(earlier).zip(self.described(&recipe)) {
            self.follow(&pattern, &mut recipe, read).await;
        }
        recipe
    }
}
