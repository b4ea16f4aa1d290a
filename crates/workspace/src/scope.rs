//! The tables as a question met them: under the names that they had, and with none that came later.
//!
//! A pinned question is read afresh, so a new name or a new table could otherwise change its meaning.

use asktab_analyst::{Database, Profile};
use asktab_board::Filters;
use asktab_protocol::{Catalog, ColumnRef, Failure, Query, Request, Response};

use crate::bindings::{Renames, refusal};

pub struct Scoped<'a, D> {
    database: &'a D,
    /// No two have the same old name, or the same new one. `None` shows all tables as they are.
    names: Option<Renames>,
}

impl<'a, D: Database> Scoped<'a, D> {
    pub fn whole(database: &'a D) -> Self {
        Self { database, names: None }
    }

    /// Of two pairs that share a name, the earlier holds.
    pub(crate) fn new(database: &'a D, wanted: Renames) -> Self {
        // The companion's tables have no identity but their names.
        let served = database.catalog().tables.into_iter().filter(|it| it.place.is_some());
        let mut names = Renames::new();
        for (old, new) in wanted.into_iter().chain(served.map(|it| (it.name.clone(), it.name))) {
            if names.iter().all(|it| it.0 != old && it.1 != new) {
                names.push((old, new));
            }
        }
        Self { database, names: Some(names) }
    }

    /// The profile as it speaks of these tables.
    pub fn profile(&self, mut profile: Profile) -> Profile {
        let Some(names) = &self.names else { return profile };
        profile.retain(|table| table.is_none_or(|table| names.iter().any(|it| it.1 == table)));
        profile.renamed(&Vec::from_iter(names.iter().map(|(old, new)| (new.clone(), old.clone()))))
    }

    /// The filters with the tables' old names.
    pub fn filters_in(&self, mut filters: Filters) -> Filters {
        filters.table_names_mut().for_each(|it| _ = self.admit(it));
        filters
    }

    /// The other way round.
    pub fn filters_out(&self, mut filters: Filters) -> Filters {
        filters.table_names_mut().for_each(|it| self.update(it));
        filters
    }

    /// Gives a table its old name, and says whether it is in the scope.
    fn admit(&self, table: &mut String) -> bool {
        let pair = self.names.iter().flatten().find(|it| it.1 == *table);
        pair.inspect(|it| table.clone_from(&it.0)).is_some()
    }

    fn update(&self, table: &mut String) {
        self.names.iter().flatten().find(|it| it.0 == *table).inspect(|it| table.clone_from(&it.1));
    }

    fn narrowed(&self, mut catalog: Catalog) -> Catalog {
        catalog.tables.retain_mut(|it| {
            self.admit(&mut it.name) && it.months_of.as_mut().is_none_or(|it| self.admit(it))
        });
        catalog.documents.retain_mut(|it| self.admit(&mut it.name));
        catalog
            .links
            .retain_mut(|it| self.admit(&mut it.from.table) && self.admit(&mut it.to.table));
        catalog
    }
}

impl<D: Database> Database for Scoped<'_, D> {
    fn catalog(&self) -> Catalog {
        let catalog = self.database.catalog();
        if self.names.is_some() { self.narrowed(catalog) } else { catalog }
    }

    async fn request(&self, mut request: Request) -> Result<Response, Failure> {
        let Some(names) = &self.names else { return self.database.request(request).await };
        let mut written = None;
        match &mut request {
            Request::Run(query) => {
                let checked = asktab_sql::check(&query.sql, &query.parameters, &self.catalog());
                let sql = written.insert(checked.map_err(refusal)?.sql());
                *query = Query::new(asktab_sql::rename_tables(sql, names).map_err(refusal)?);
            }
            Request::Problems { table }
            | Request::NearestValues { column: ColumnRef { table, .. }, .. } => self.update(table),
            Request::Profile { tables } => tables.iter_mut().for_each(|it| self.update(it)),
            Request::Search(search) => {
                search.scopes.iter_mut().for_each(|it| self.update(&mut it.source))
            }
            // The others name no table, or change one, which no repeated answer does.
            _ => {}
        }
        let mut response = self.database.request(request).await?;
        match &mut response {
            Response::Result(result) => result.sql = written.unwrap_or_default(),
            Response::Catalog(catalog) => *catalog = self.narrowed(std::mem::take(catalog)),
            Response::Matches(matches) => matches.retain_mut(|it| self.admit(&mut it.column.table)),
            Response::Parts(parts) => parts.retain_mut(|it| self.admit(&mut it.found.column.table)),
            Response::Values(values) => values.retain_mut(|it| self.admit(&mut it.0.table)),
            Response::Citations(citations) => citations.retain_mut(|it| self.admit(&mut it.source)),
            _ => {}
        }
        Ok(response)
    }
}
