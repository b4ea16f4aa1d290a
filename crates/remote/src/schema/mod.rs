//! A server's tables, with their keys and comments, from two queries that read no row of them.

mod types;

use std::collections::HashMap;

use asktab_engine::{Stop, listed_column};
use asktab_protocol::{
    Catalog, Column, ColumnRef, Failure, FailureKind, Link, Reading, Table, table_name,
};
use datafusion::arrow::datatypes::{Field, Schema, SchemaRef};

use crate::address::Protocol;
use crate::drivers::Cells;
use crate::server::Server;
use crate::sql::{Source, SourceColumn};

#[derive(Default)]
pub(crate) struct Listing {
    pub tables: Vec<(Table, SchemaRef)>,
    pub sources: HashMap<String, Source>,
    pub links: Vec<Link>,
    /// Where each column is in `tables`, by its schema, table and name on the server.
    places: HashMap<[String; 3], (usize, usize)>,
}

/// A row of the query for columns.
struct Entry {
    schema: String,
    table: String,
    wanted_name: String,
    table_comment: String,
    rows: String,
    name: String,
    kind: String,
    comment: String,
    is_readable: bool,
    collation: String,
}

fn texts<const N: usize>(cells: Cells) -> [String; N] {
    let mut cells = cells.into_iter();
    std::array::from_fn(|_| cells.next().flatten().unwrap_or_default())
}

impl From<Cells> for Entry {
    fn from(cells: Cells) -> Self {
        let [
            schema,
            table,
            wanted_name,
            table_comment,
            rows,
            name,
            kind,
            comment,
            readable,
            collation,
        ] = texts(cells);
        let is_readable = readable == "true";
        Self {
            schema,
            table,
            wanted_name,
            table_comment,
            rows,
            name,
            kind,
            comment,
            is_readable,
            collation,
        }
    }
}

pub(crate) fn read(server: &Server, beside: &Catalog) -> Result<Listing, Failure> {
    let (columns, keys) = match server.product.protocol {
        Protocol::Postgres => {
            (include_str!("postgres-columns.sql"), Some(include_str!("postgres-keys.sql")))
        }
        Protocol::MySql => {
            (include_str!("mysql-columns.sql"), Some(include_str!("mysql-keys.sql")))
        }
        Protocol::Trino => (include_str!("trino-columns.sql"), None),
    };
    let (product, address) = (&server.product, &server.address);
    let scope = [address.schema.as_deref().unwrap_or_default(), &address.database];
    let all = |sql: &str| server.all(sql, &Stop::default());
    let entries = all(&product.fill(columns, &scope.map(|it| product.text(it))))?;
    let entries = Vec::from_iter(entries.into_iter().map(Entry::from));
    let mut listing = Listing::default();
    for own in entries.chunk_by(|a, b| (&a.schema, &a.table) == (&b.schema, &b.table)) {
        listing.add(own, server, beside);
    }
    if listing.tables.is_empty() {
        let text = format!("{} has no table that this user may read.", server.label());
        return Err(Failure::new(FailureKind::Unreachable, text));
    }
    listing.add_keys(keys.map(all).transpose()?.unwrap_or_default());
    Ok(listing)
}

impl Listing {
    fn add(&mut self, entries: &[Entry], server: &Server, beside: &Catalog) {
        let (first, product) = (&entries[0], &server.product);
        let comment = |text: &str| Some(text.trim().to_owned()).filter(|it| !it.is_empty());
        let taken = beside.names().chain(self.tables.iter().map(|it| it.0.name.as_str()));
        let mut table = Table {
            name: table_name(&first.wanted_name, taken),
            row_count: first.rows.parse().unwrap_or(0),
            description: comment(&first.table_comment),
            reading: Reading { format: product.name.to_owned(), ..Reading::default() },
            ..Table::default()
        };
        let (mut fields, mut columns) = (Vec::new(), Vec::new());
        // A table that is closed altogether stays listed, so that the server can say so.
        let is_open = entries.iter().any(|it| it.is_readable);
        for Entry { name, kind, collation, is_readable, comment: about, .. } in entries {
            let Some((own, reading)) = types::reading(product.protocol, kind, collation) else {
                table.notes.push(format!(
                    "“{name}” is left out, since its type {kind} cannot be read here."
                ));
                continue;
            };
            if is_open && !is_readable {
                table.notes.push(format!(
                    "“{name}” is left out, since the user lacks the privilege to read it."
                ));
                continue;
            }
            let key = [&first.schema, &first.table, name].map(String::clone);
            self.places.insert(key, (self.tables.len(), fields.len()));
            let taken = table.columns.iter().map(|it| it.name.as_str());
            let validity = types::validity(product.protocol, kind);
            let field = Field::new(table_name(name, taken), own, true);
            table.columns.push(Column { description: comment(about), ..listed_column(&field) });
            columns.push(SourceColumn {
                name: product.name(name),
                reading,
                validity,
                collation: collation.clone(),
            });
            fields.push(field);
        }
        if fields.is_empty() {
            return;
        }
        let catalog = (product.protocol == Protocol::Trino).then_some(&server.address.database);
        let path = catalog.into_iter().chain([&first.schema, &first.table]);
        let path = Vec::from_iter(path.map(|it| product.name(it))).join(".");
        self.sources.insert(table.name.clone(), Source { path, columns });
        self.tables.push((table, Schema::new(fields).into()));
    }

    /// A row names a unique column, or else a column and the one that it points at.
    fn add_keys(&mut self, rows: Vec<Cells>) {
        let mut pointing = Vec::new();
        for [a, b, c, x, y, z] in rows.into_iter().map(texts) {
            let is_unique = z.is_empty();
            let Some(&(table, column)) = self.places.get(&[a, b, c]) else { continue };
            self.tables[table].0.columns[column].stats.unique |= is_unique;
            pointing.extend(self.places.get(&[x, y, z]).map(|to| [(table, column), *to]));
        }
        for ends in pointing {
            let [from, to] = ends.map(|(table, column)| {
                let table = &self.tables[table].0;
                (ColumnRef::new(&table.name, &table.columns[column].name), &table.columns[column])
            });
            let link = Link { from: from.0, to: to.0 };
            // MySQL lets a foreign key point at any index.
            if to.1.stats.unique && link.from.table != link.to.table && !self.links.contains(&link)
            {
                self.links.push(link);
            }
        }
    }
}
