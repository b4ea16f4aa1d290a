//! The loaded tables, with what is derived from them: the catalog and the value index.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use asktab_ingest::{ReadTable, value_type};
use asktab_protocol::{Catalog, Column, ColumnRef, Document, Link, Profiled, Table, ValuePart};
use asktab_text::{PartSearch, ValueIndex};
use datafusion::arrow::array::{ArrayRef, AsArray, RecordBatch};
use datafusion::arrow::datatypes::{Field, Schema, SchemaRef};

use crate::coded::{Translations, coded_dates, codes};
use crate::counts::MAX_DISTINCT;
use crate::dependencies::dependencies;
use crate::links::LinkFinder;
use crate::{cells, profile};

/// Rows in Arrow's form: a table's, or a result's. A coded column has one dictionary for all batches.
#[derive(Clone)]
pub(crate) struct Batches {
    pub schema: SchemaRef,
    pub batches: Vec<RecordBatch>,
}

impl Batches {
    pub fn row_count(&self) -> u64 {
        self.batches.iter().map(|batch| batch.num_rows() as u64).sum()
    }

    pub fn bytes(&self) -> usize {
        let columns = self.batches.first().map_or(&[][..], RecordBatch::columns).iter();
        let dictionaries = columns.filter_map(|column| column.as_any_dictionary_opt());
        dictionaries.map(|coded| coded.values().get_array_memory_size()).sum::<usize>()
            + self.batches.iter().map(crate::size::bytes_of).sum::<usize>()
    }

    /// The columns with the types of their values, whether or not those are held as codes.
    pub fn value_schema(&self) -> SchemaRef {
        let fields = self.schema.fields().iter();
        let plain =
            fields.map(|it| Field::new(it.name(), value_type(it.data_type()).clone(), true));
        Arc::new(Schema::new(plain.collect::<Vec<_>>()))
    }

    fn with_coded_dates(self) -> Self {
        let coded: Vec<_> =
            (0..self.schema.fields().len()).map(|at| coded_dates(&self.column(at))).collect();
        let fields = self.schema.fields().iter().zip(&coded).map(|(field, chunks)| match chunks {
            Some(chunks) => Arc::new(Field::new(field.name(), chunks[0].data_type().clone(), true)),
            None => field.clone(),
        });
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        let batches = self.batches.iter().enumerate().map(|(at, batch)| {
            let columns = batch.columns().iter().zip(&coded);
            let columns =
                columns.map(|(own, chunks)| chunks.as_ref().map_or(own, |it| &it[at]).clone());
            RecordBatch::try_new(schema.clone(), columns.collect())
                .expect("only types have changed")
        });
        Self { batches: batches.collect(), schema }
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
    /// By table and column, each found at the first filter on it.
    spans: RefCell<BTreeMap<(String, usize), Spans>>,
    pub translations: Translations,
}

/// For each batch, the least and greatest of a column's ordinals or codes.
type Spans = Arc<[Option<(i64, i64)>]>;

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

    pub fn spans(&self, name: &str, column: usize) -> Spans {
        let find = || {
            self.data[name]
                .column(column)
                .iter()
                .map(|it| asktab_operators::span(&codes(it)))
                .collect()
        };
        self.spans.borrow_mut().entry((name.to_owned(), column)).or_insert_with(find).clone()
    }

    pub fn fork(&self) -> Self {
        let (catalog, data) = (self.catalog.clone(), self.data.clone());
        Self { unindexed: data.keys().cloned().collect(), catalog, data, ..Self::default() }
    }

    pub fn insert(&mut self, name: &str, read: ReadTable) {
        let (table, data) = described(name, read);
        self.put(table, data);
    }

    pub fn put(&mut self, table: Table, data: Batches) {
        let name = &table.name.clone();
        let place = self.catalog.tables.iter().position(|old| old.name == *name);
        self.remove(name);
        self.data.insert(name.clone(), data.with_coded_dates());
        let is_known = |it: &&Table| it.profiled.is_known() && table.profiled.is_known();
        for other in self.catalog.tables.iter().filter(is_known) {
            self.catalog.links.extend(self.links.between(other, &table, &self.data));
        }
        self.catalog.tables.insert(place.unwrap_or(self.catalog.tables.len()), table);
        self.unindexed.push(name.clone());
    }

    pub fn set_links(&mut self, links: Vec<Link>) {
        self.catalog.links = links;
    }

    /// Gives a column other values than those of its held rows.
    pub fn index_values(&mut self, column: ColumnRef, values: &[String]) {
        self.values();
        self.index.add_column(column, values.iter().map(String::as_str));
    }

    pub fn amend(&mut self, name: &str, change: impl FnOnce(&mut Table)) {
        self.catalog.tables.iter_mut().find(|it| it.name == name).map(change);
    }

    pub fn list_document(&mut self, document: Document) {
        self.remove(&document.name);
        self.catalog.documents.push(document);
    }

    pub fn remove(&mut self, name: &str) {
        self.data.remove(name);
        self.catalog.remove(name);
        self.spans.get_mut().retain(|at, _| at.0 != name);
        self.translations = Translations::default();
        self.links.forget(name);
        self.index.remove_table(name);
        self.unindexed.retain(|table| table != name);
    }

    pub fn values(&mut self) -> &ValueIndex {
        for name in self.unindexed.drain(..) {
            let data = &self.data[&name];
            for (index, field) in data.schema.fields().iter().enumerate() {
                if value_type(field.data_type()).is_string() {
                    let counts = profile::count_texts(&data.column(index));
                    let mut values: Vec<&str> = counts.texts().take(MAX_DISTINCT + 1).collect();
                    let at = ColumnRef::new(&name, field.name());
                    if let Some(list) =
                        self.catalog.column(&at).and_then(|it| it.stats.list.as_ref())
                    {
                        values
                            .extend(values.clone().iter().flat_map(|it| it.split(&list.separator)));
                    }
                    values.sort_unstable();
                    values.dedup();
                    self.index.add_column(at, values);
                }
            }
        }
        &self.index
    }

    pub fn parts(&self, text: &str, is_loose: bool) -> Vec<ValuePart> {
        let mut search = PartSearch::new(text, is_loose);
        for (name, data) in &self.data {
            let is_whole =
                self.catalog.table(name).is_some_and(|it| it.profiled == Profiled::Whole);
            for (index, field) in data.schema.fields().iter().enumerate() {
                if value_type(field.data_type()).is_string() {
                    let (column, chunks) = (ColumnRef::new(name, field.name()), data.column(index));
                    // The index may have values from rows that are not held.
                    let further = self.index.of_column(&column).take_while(|_| !is_whole);
                    search.search(&column, &mut profile::texts(&chunks).chain(further));
                }
            }
        }
        search.into_parts()
    }
}

pub(crate) fn described(name: &str, read: ReadTable) -> (Table, Batches) {
    let data = Batches { schema: read.schema, batches: read.batches };
    let described = data.schema.fields().iter().zip(read.columns).enumerate();
    let columns = described.map(|(index, (field, reading))| {
        let mut stats = profile::stats(field.data_type(), &data.column(index));
        stats.unreadable = reading.unreadable;
        let kind = cells::column_type(field.data_type());
        Column { name: field.name().clone(), kind, unit: reading.unit, stats, ..Column::default() }
    });
    let (columns, row_count) = (Vec::from_iter(columns), data.row_count());
    let first = data.batches.first();
    let table = Table {
        name: name.to_owned(),
        row_count,
        dependencies: first.map(|it| dependencies(&columns, row_count, it)).unwrap_or_default(),
        columns,
        notes: read.notes,
        reading: read.reading,
        ..Table::default()
    };
    (table, data)
}
