//! Finds the keys that join two tables, from their values and their names.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use asktab_protocol::{Column, ColumnRef, ColumnType, Link, Table};
use asktab_text::{split_at_capitals, words};
use datafusion::arrow::array::AsArray;
use datafusion::arrow::datatypes::Int64Type;
use datafusion::common::{HashMap, HashSet};

use crate::cells;
use crate::tables::Batches;

/// How many of a column's different values are looked up in a key.
const SAMPLE: usize = 1_000;
/// Words that name a key without saying whose.
const GENERIC: &str = "id code key no number name код ид номер имя название коды номир номири аты \
    kode nomor nama 编 号 代 码 名 称";

/// Keeps the hashed values of the columns that it has compared.
#[derive(Default)]
pub(crate) struct LinkFinder {
    hasher: RandomState,
    keys: HashMap<ColumnRef, (usize, HashSet<u64>)>,
    samples: HashMap<ColumnRef, (usize, HashSet<u64>)>,
}

impl LinkFinder {
    pub fn forget(&mut self, table: &str) {
        self.keys.retain(|column, _| column.table != table);
        self.samples.retain(|column, _| column.table != table);
    }

    pub fn between(&mut self, a: &Table, b: &Table, data: &BTreeMap<String, Batches>) -> Vec<Link> {
        let mut links = self.pointing(a, b, data);
        links.extend(self.pointing(b, a, data));
        links
    }

    fn pointing(
        &mut self,
        from: &Table,
        to: &Table,
        data: &BTreeMap<String, Batches>,
    ) -> Vec<Link> {
        let is_key = |column: &&Column| can_join(column) && column.stats.unique;
        let mut links = Vec::new();
        for key in to.columns.iter().filter(is_key).filter(|key| key.stats.blanks == 0) {
            for column in from.columns.iter().filter(|c| can_join(c) && c.kind == key.kind) {
                let named = names_agree(&column.name, &key.name, &to.name);
                // Small whole numbers are found in any list of ids, so they prove nothing alone.
                let telling = column.kind == ColumnType::Text
                    && column.stats.distinct.is_none_or(|distinct| distinct >= 3);
                let points_here = |(own, other): &(String, ColumnRef)| {
                    *own == column.name && other.table == to.name && other.column == key.name
                };
                let least = match from.reading.foreign_keys.iter().any(points_here) {
                    true => f64::MIN_POSITIVE,
                    false if named => 0.7,
                    false if telling => 0.95,
                    false => continue,
                };
                let link = Link {
                    from: ColumnRef::new(&from.name, &column.name),
                    to: ColumnRef::new(&to.name, &key.name),
                };
                if self.share_found(&link, data) >= least {
                    links.push(link);
                }
            }
        }
        links
    }

    /// The share of `link.from`'s values that `link.to` holds, or 0 where `link.to` repeats one.
    fn share_found(&mut self, link: &Link, data: &BTreeMap<String, Batches>) -> f64 {
        let hasher = &self.hasher;
        let read = |at: &ColumnRef, most| hashes(hasher, &data[&at.table], &at.column, most);
        let (_, sample) =
            self.samples.entry(link.from.clone()).or_insert_with(|| read(&link.from, SAMPLE));
        let (rows, key) =
            self.keys.entry(link.to.clone()).or_insert_with(|| read(&link.to, usize::MAX));
        if *rows != key.len() {
            return 0.0;
        }
        sample.iter().filter(|hash| key.contains(*hash)).count() as f64 / sample.len().max(1) as f64
    }
}

fn can_join(column: &Column) -> bool {
    column.kind == ColumnType::Text || column.stats.whole
}

/// Gives the number of cells read and the hashes of up to `most` different ones.
fn hashes(
    hasher: &RandomState,
    table: &Batches,
    column: &str,
    most: usize,
) -> (usize, HashSet<u64>) {
    let (mut rows, mut seen) = (0, HashSet::new());
    for chunk in table.batches.iter().filter_map(|batch| batch.column_by_name(column)) {
        let Ok(chunk) = cells::decoded(chunk) else { continue };
        let texts = chunk.as_string_opt::<i32>().into_iter().flatten().flatten();
        let numbers = chunk.as_primitive_opt::<Int64Type>().into_iter().flatten().flatten();
        for hash in texts.map(|text| hasher.hash_one(text)).chain(numbers.map(|n| n as u64)) {
            rows += 1;
            if seen.insert(hash) && seen.len() >= most {
                return (rows, seen);
            }
        }
    }
    (rows, seen)
}

/// `customer_id` points at `customers.id` and at `clients.customer_id`, and `home_team_id` at `teams.id`, but `id` not at `id`.
fn names_agree(column: &str, key: &str, key_table: &str) -> bool {
    let telling = |name: &str| -> Vec<String> {
        let parts = words(&split_at_capitals(name)).into_iter();
        parts
            .filter(|word| !GENERIC.split(' ').any(|it| it == word.folded))
            .map(|word| word.stem)
            .collect()
    };
    let (column_words, key_words, table_words) =
        (telling(column), telling(key), telling(key_table));
    let key_is_the_tables_own = key_words.is_empty() || key_words == table_words;
    let is_id = words(&split_at_capitals(column)).len() > column_words.len();
    let names_table = column_words == table_words
        || (is_id && !table_words.is_empty() && column_words.ends_with(&table_words));
    !column_words.is_empty()
        && (column_words == key_words || (key_is_the_tables_own && names_table))
}
