//! The documents, and the search of them and of the tables' prose.

use std::collections::BTreeMap;
use std::io::Read;

use asktab_protocol::{
    Citation, Column, ColumnType, Document, DocumentText, Failure, FailureKind, Passage, Profiled,
    Query, Search, Table,
};
use asktab_search::{Index, Shelf, rank};
use asktab_sql::quote_name;
use datafusion::arrow::array::{Array, AsArray};

use crate::tables::Batches;
use crate::{Engine, cells, failure};

/// Of one table's text. Its index takes about as much again.
const MAX_SEARCHED_BYTES: usize = 256 << 20;

#[derive(Default)]
pub(crate) struct Texts {
    documents: BTreeMap<String, Vec<Passage>>,
    /// Each is made at the first search, so that loading never pays for it.
    indexes: BTreeMap<String, Index>,
}

impl Texts {
    pub fn fork(&self) -> Self {
        Self { documents: self.documents.clone(), ..Self::default() }
    }

    pub fn forget(&mut self, name: &str) {
        self.documents.remove(name);
        self.indexes.remove(name);
    }
}

impl Engine {
    pub(crate) fn load_document(&mut self, name: &str, file: &mut dyn Read) -> Result<(), Failure> {
        let damaged = |cause: &dyn std::fmt::Display| {
            Failure::new(FailureKind::File, format!("It is damaged: {cause}"))
        };
        let json = std::io::read_to_string(file).map_err(|it| damaged(&it))?;
        let DocumentText { passages, notes, .. } =
            serde_json::from_str(&json).map_err(|it| damaged(&it))?;
        let passage_count = passages.len() as u64;
        self.tables.list_document(Document { name: name.to_owned(), passage_count, notes });
        self.texts.forget(name);
        self.texts.documents.insert(name.to_owned(), passages);
        Ok(())
    }

    pub(crate) fn search(&mut self, search: &Search) -> Result<Vec<Citation>, Failure> {
        let mut masks = Vec::new();
        for scope in &search.scopes {
            if !self.texts.indexes.contains_key(&scope.source) {
                self.texts.indexes.insert(scope.source.clone(), self.index(&scope.source)?);
            }
            masks
                .push(scope.filter.as_ref().map(|it| self.passing(&scope.source, it)).transpose()?);
        }
        let shelves = search.scopes.iter().zip(masks).map(|(scope, allowed)| Shelf {
            index: &self.texts.indexes[&scope.source],
            scope,
            allowed,
        });
        let hits = rank(&Vec::from_iter(shelves), search.language, search.limit);
        let cited = hits.into_iter().map(|hit| {
            let source = search.scopes[hit.shelf].source.clone();
            let found = match self.texts.documents.get(&source) {
                Some(passages) => {
                    Citation { passage: passages[hit.passage].clone(), ..Citation::default() }
                }
                None => row(self.held(&source)?, hit.passage)?,
            };
            Ok(Citation { source, coverage: hit.coverage, ..found })
        });
        cited.collect()
    }

    pub(crate) fn held(&self, name: &str) -> Result<(&Table, &Batches), Failure> {
        let gone =
            || Failure::new(FailureKind::Refused, format!("There is no table named \"{name}\"."));
        self.catalog().table(name).zip(self.tables.get(name)).ok_or_else(gone)
    }

    /// A row is found by its labels too: a review of a kettle need not say "kettle".
    fn index(&self, name: &str) -> Result<Index, Failure> {
        let mut index = Index::default();
        if let Some(passages) = self.texts.documents.get(name) {
            passages
                .iter()
                .for_each(|it| index.add(it.heading.iter().chain([&it.text]).map(String::as_str)));
            return Ok(index);
        }
        let (table, data) = self.held(name)?;
        if table.profiled != Profiled::Whole {
            let message = format!(
                "{name} is too large to search where it lies. Keep a part of it as a table, and ask about that."
            );
            return Err(Failure::new(FailureKind::TooLarge, message));
        }
        let is_searched =
            |it: &Column| it.kind == ColumnType::Text && (it.stats.is_prose || !it.stats.unique);
        let mut bytes = 0;
        for batch in &data.batches {
            let columns =
                table.columns.iter().zip(batch.columns()).filter(|(it, _)| is_searched(it));
            let texts: Vec<_> = columns
                .map(|(_, cells)| cells::decoded(cells))
                .collect::<Result<_, _>>()
                .map_err(|it| failure::explain(it.into()))?;
            let texts: Vec<_> = texts.iter().map(|it| it.as_string::<i32>()).collect();
            bytes += texts.iter().flat_map(|it| it.iter().flatten()).map(str::len).sum::<usize>();
            if bytes > MAX_SEARCHED_BYTES {
                let message = format!(
                    "{name} holds over {} MB of text, which is too much to search. Keep a part of it as a table, and remove the rest.",
                    MAX_SEARCHED_BYTES >> 20
                );
                return Err(Failure::new(FailureKind::TooLarge, message));
            }
            for row in 0..batch.num_rows() {
                index.add(texts.iter().filter(|it| it.is_valid(row)).map(|it| it.value(row)));
            }
        }
        Ok(index)
    }

    /// With one partition, a query that only computes on each row keeps the rows' order.
    fn passing(&mut self, table: &str, filter: &str) -> Result<Vec<bool>, Failure> {
        let sql = format!("SELECT coalesce({filter}, FALSE) AS passes FROM {}", quote_name(table));
        let checked = self.check(&Query::new(sql))?;
        let tested = self.session.run(&checked, &self.tables).map_err(failure::explain)?;
        let mut passing = Vec::new();
        for chunk in tested.column(0) {
            let chunk = cells::decoded(chunk).map_err(|it| failure::explain(it.into()))?;
            passing.extend(chunk.as_boolean_opt().into_iter().flatten().map(|it| it == Some(true)));
        }
        let is_whole = passing.len() as u64 == self.held(table)?.0.row_count;
        is_whole.then_some(passing).ok_or_else(|| {
            Failure::new(FailureKind::Refused, "A search's filter must test each row.")
        })
    }
}

/// Of several prose cells, the first is the heading.
fn row((table, data): (&Table, &Batches), place: usize) -> Result<Citation, Failure> {
    let cells = crate::results::slice(data, place as u64, 1)?.concat();
    let filled = |keep: fn(&Column) -> bool| {
        let kept = table.columns.iter().zip(&cells).filter(move |(column, _)| keep(column));
        kept.filter_map(|(_, cell)| cell.as_str().map(str::to_owned))
    };
    let mut prose: Vec<String> = filled(|it| it.stats.is_prose).collect();
    let heading = (prose.len() > 1).then(|| prose.remove(0));
    Ok(Citation {
        row: Some(place as u64 + 1),
        date: filled(|it| it.kind.is_temporal()).next(),
        passage: Passage { page: None, heading, text: prose.join("\n") },
        ..Citation::default()
    })
}
