//! Rows that are in a table more than once. They are told by 64-bit hashes, since grouping by every
//! column is slow, and grows faster than the rows.

use std::hash::{BuildHasher, RandomState};

use datafusion::arrow::array::{AsArray, RecordBatch};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::DataType;
use datafusion::arrow::row::{RowConverter, SortField};
use datafusion::error::Result;

use crate::coded::codes;
use crate::tables::Batches;

/// Rows that more than one of a stack's files has.
pub(crate) struct Overlap {
    /// Less the first of each.
    pub rows: usize,
    /// Two that share a row.
    pub files: [String; 2],
}

pub(crate) fn repeated_rows(data: &Batches) -> Result<usize> {
    let mut hashes = row_hashes(data, None)?;
    hashes.sort_unstable();
    Ok(hashes.windows(2).filter(|pair| pair[0] == pair[1]).count())
}

/// `label` is the place of the column that names each row's file.
pub(crate) fn overlap(data: &Batches, label: usize) -> Result<Option<Overlap>> {
    let labels = data.column(label).into_iter().map(|it| cast(it, &DataType::Utf8));
    let labels = labels.collect::<Result<Vec<_>, _>>()?;
    let files = labels.iter().flat_map(|it| it.as_string::<i32>()).map(Option::unwrap_or_default);
    let mut rows = Vec::from_iter(row_hashes(data, Some(label))?.into_iter().zip(files));
    rows.sort_unstable();
    let shared = rows.chunk_by(|a, b| a.0 == b.0).filter_map(|alike| {
        let files = [alike[0].1, alike[alike.len() - 1].1];
        (files[0] != files[1]).then_some((alike.len() - 1, files))
    });
    let all = shared.reduce(|all, next| (all.0 + next.0, all.1.min(next.1)));
    Ok(all.map(|(rows, files)| Overlap { rows, files: files.map(str::to_owned) }))
}

fn row_hashes(data: &Batches, except: Option<usize>) -> Result<Vec<u64>> {
    let keys = |batch: &RecordBatch| {
        let columns = batch.columns().iter().enumerate().filter(|it| Some(it.0) != except);
        Vec::from_iter(columns.map(|it| codes(it.1)))
    };
    let first = data.batches.first().map(keys).unwrap_or_default();
    let fields = first.iter().map(|it| SortField::new(it.data_type().clone()));
    let (converter, hasher) = (RowConverter::new(fields.collect())?, RandomState::new());
    let mut hashes = Vec::new();
    for batch in &data.batches {
        hashes
            .extend(converter.convert_columns(&keys(batch))?.iter().map(|it| hasher.hash_one(it)));
    }
    Ok(hashes)
}
