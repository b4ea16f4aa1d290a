//! The latest long results, kept so that the page can scroll through them a window at a time.

use std::collections::VecDeque;

use asktab_protocol::{Failure, FailureKind, Field, ResultId, ResultSet, Row};
use asktab_sql::CheckedQuery;

use crate::tables::Batches;
use crate::{cells, failure};

/// Older results are dropped past these bounds. The newest always stays.
const MAX_KEPT: usize = 16;
const MAX_KEPT_BYTES: usize = 256 << 20;
const MAX_HEAD_CELLS: usize = 60_000;

#[derive(Default)]
pub(crate) struct Results {
    kept: VecDeque<(ResultId, Batches, usize)>,
    issued: u64,
}

impl Results {
    pub fn keep(&mut self, query: &CheckedQuery, rows: Batches) -> Result<ResultSet, Failure> {
        self.issued += 1;
        let id = ResultId(self.issued);
        let named = query.columns().iter().zip(rows.schema.fields());
        let columns: Vec<Field> = named
            .map(|(name, field)| Field {
                name: name.clone(),
                kind: cells::column_type(field.data_type()),
            })
            .collect();
        let head_rows = ResultSet::HEAD_ROWS.min(MAX_HEAD_CELLS / columns.len().max(1));
        let head = slice(&rows, 0, head_rows as u64)?;
        let result = ResultSet {
            id,
            sql: query.sql(),
            columns,
            row_count: rows.row_count(),
            head,
            elsewhere: None,
        };
        if !result.is_complete() {
            let bytes = rows.bytes();
            self.kept.push_back((id, rows, bytes));
        }
        while self.kept.len() > MAX_KEPT
            || (self.kept.len() > 1
                && self.kept.iter().map(|(.., bytes)| bytes).sum::<usize>() > MAX_KEPT_BYTES)
        {
            self.kept.pop_front();
        }
        Ok(result)
    }

    pub fn rows_of(&self, shown: &ResultSet) -> Option<&Batches> {
        self.kept.iter().find(|(id, ..)| *id == shown.id).map(|(_, rows, _)| rows)
    }

    pub fn window(&self, id: ResultId, offset: u64, count: u64) -> Result<Vec<Row>, Failure> {
        match self.kept.iter().find(|(kept, ..)| *kept == id) {
            Some((_, rows, _)) => slice(rows, offset, count),
            None => Err(Failure::new(FailureKind::Expired, "This result is no longer held.")),
        }
    }
}

/// All of `rows` in windows, provided that they are the rows of which `shown` is the start.
pub(crate) fn windows_of(
    shown: &ResultSet,
    rows: Batches,
) -> Result<impl Iterator<Item = Result<Vec<Row>, Failure>> + use<>, Failure> {
    let is_same = rows.row_count() == shown.row_count
        && rows.schema.fields().len() == shown.columns.len()
        && slice(&rows, 0, shown.head.len() as u64)? == shown.head;
    if !is_same {
        return Err(Failure::changed());
    }
    let step = MAX_HEAD_CELLS.div_ceil(shown.columns.len());
    Ok((0..rows.row_count()).step_by(step).map(move |offset| slice(&rows, offset, step as u64)))
}

pub(crate) fn slice(rows: &Batches, mut offset: u64, count: u64) -> Result<Vec<Row>, Failure> {
    let mut window: Vec<Row> = Vec::new();
    for batch in &rows.batches {
        let skipped = offset.min(batch.num_rows() as u64);
        offset -= skipped;
        let taken = (batch.num_rows() as u64 - skipped).min(count - window.len() as u64) as usize;
        if taken == 0 {
            continue;
        }
        let start = window.len();
        window.resize_with(start + taken, || Vec::with_capacity(batch.num_columns()));
        for column in batch.slice(skipped as usize, taken).columns() {
            let values = cells::values(column).map_err(|error| failure::explain(error.into()))?;
            window[start..].iter_mut().zip(values).for_each(|(row, value)| row.push(value));
        }
    }
    Ok(window)
}
