//! The loaded tables, with what is derived from them: the catalog and the value index.

use std::collections::BTreeMap;

use asktab_ingest::ReadTable;
use asktab_protocol::{Catalog, Column, ColumnRef, Table};
use asktab_text::ValueIndex;
use datafusion::arrow::array::{ArrayRef, RecordBatch};
use datafusion::arrow::datatypes::SchemaRef;

use crate::links::LinkFinder;
use crate::{cells, profile};

/// Rows in Arrow's form: a table's, or a result's.
pub(crate) struct Batches {
    pub schema: SchemaRef,
    pub batches: Vec<RecordBatch>,
}

impl Batches {
    pub fn row_count(&self) -> u64 {
        self.batches.iter().map(|batch| batch.num_rows() as u64).sum()
    }

    pub fn bytes(&self) -> usize {
        self.batches.iter().map(crate::size::bytes_of).sum()
    }

    pub fn column(&self, index: usize) -> Vec<&ArrayRef> {
        self.batches.iter().map(|batch| batch.column(index)).collect()
    }
}

#[derive(Default)]
pub(crate) struct Tables {
    catalog: Catalog,
    data: BTreeMap<String, Batches>,
    links: LinkFinder,
    index: ValueIndex,
    /// Values are indexed at the first question, so that loading and plain SQL never pay for it.
    unindexed: Vec<String>,
}

impl Tables {
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    pub fn get(&self, name: &str) -> Option<&Batches> {
        self.data.get(name)
    }

    pub fn bytes(&self) -> usize {
        self.data.values().map(Batches::bytes).sum()
    }

    pub fn insert(&mut self, name: &str, read: ReadTable) {
        let data = Batches { schema: read.schema, batches: read.batches };
        let described = data.schema.fields().iter().zip(read.columns).enumerate();
        let columns = described.map(|(index, (field, reading))| {
            let mut stats = profile::stats(field.data_type(), &data.column(index));
            stats.unreadable = reading.unreadable;
            let kind = cells::column_type(field.data_type());
            Column {
                name: field.name().clone(),
                kind,
                unit: reading.unit,
                stats,
                ..Column::default()
            }
        });
        let table = Table {
            name: name.to_owned(),
            row_count: data.row_count(),
            columns: columns.collect(),
            notes: read.notes,
            reading: read.reading,
            ..Table::default()
        };
        let place = self.catalog.tables.iter().position(|old| old.name == name);
        self.remove(name);
        self.data.insert(name.to_owned(), data);
        for other in &self.catalog.tables {
            self.catalog.links.extend(self.links.between(other, &table, &self.data));
        }
        self.catalog.tables.insert(place.unwrap_or(self.catalog.tables.len()), table);
        self.unindexed.push(name.to_owned());
    }

    pub fn remove(&mut self, name: &str) {
        self.data.remove(name);
        self.catalog.remove(name);
        self.links.forget(name);
        self.index.remove_table(name);
        self.unindexed.retain(|table| table != name);
    }

    pub fn values(&mut self) -> &ValueIndex {
        for name in self.unindexed.drain(..) {
            let data = &self.data[&name];
            for (index, field) in data.schema.fields().iter().enumerate() {
                if field.data_type().is_string() {
                    let counts = profile::count_texts(&data.column(index));
                    let mut values: Vec<&str> = counts.values.into_keys().collect();
                    values.sort_unstable();
                    self.index.add_column(ColumnRef::new(&name, field.name()), values);
                }
            }
        }
        &self.index
    }
}
