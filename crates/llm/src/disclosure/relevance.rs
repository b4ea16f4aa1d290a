//! Picks, locally, the tables, columns and examples that matter most to a question.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use asktab_protocol::{Catalog, Column, ColumnRef, Table};

use super::{Exchange, schema};
use crate::Level;

/// A word found in this many names counts half.
const COMMON_USES: usize = 20;

/// A table, with those of its columns that the model is shown.
pub(super) struct Pick<'a> {
    pub table: &'a Table,
    pub columns: Vec<&'a Column>,
}

/// What the person wrote about a table and some of its columns, which may quote its cells.
pub(crate) fn own_words<'a>(
    table: &'a Table,
    columns: impl IntoIterator<Item = &'a Column>,
) -> Vec<&'a str> {
    let columns = columns.into_iter().flat_map(|c| c.description.iter().chain(&c.synonyms));
    table.description.iter().chain(&table.rules).chain(columns).map(String::as_str).collect()
}

fn stems(text: &str) -> HashSet<String> {
    asktab_text::words(&text.replace('_', " ")).into_iter().map(|word| word.stem).collect()
}

/// Up to `count` examples that share words with the question, closest first.
pub(super) fn closest<'a>(
    question: &str,
    examples: &'a [Exchange],
    count: usize,
) -> Vec<&'a Exchange> {
    let asked = stems(question);
    let likeness = |example: &Exchange| {
        let own = stems(&example.question);
        1_000 * own.intersection(&asked).count() / own.union(&asked).count().max(1)
    };
    let mut alike: Vec<&Exchange> = examples.iter().filter(|it| likeness(it) > 0).collect();
    alike.sort_by_cached_key(|example| Reverse(likeness(example)));
    alike.truncate(count);
    alike
}

/// Fills `room` tokens with the most relevant columns. All go in where all fit.
pub(super) fn pick<'a>(
    catalog: &'a Catalog,
    topic: &str,
    bound: Vec<&ColumnRef>,
    level: Level,
    mut room: usize,
) -> Vec<Pick<'a>> {
    let asked = stems(topic);
    let mut uses: HashMap<String, usize> = HashMap::new();
    for stem in schema::names_of(catalog).flat_map(|name| stems(name)) {
        *uses.entry(stem).or_default() += 1;
    }
    // A word that hundreds of names share tells little of which one is meant.
    let weight = |stem: &String| 100 / (1 + uses.get(stem).unwrap_or(&0) / COMMON_USES);
    // A name that is said whole beats one that only shares a word with the question.
    let fit = |text: &str| {
        let own = stems(text);
        let shared: Vec<usize> = own.intersection(&asked).map(weight).collect();
        shared.iter().sum::<usize>() * shared.len() / own.len().max(1)
    };
    let column_fit = |table: &Table, column: &Column| {
        let is_bound = bound.iter().any(|at| at.table == table.name && at.column == column.name);
        let texts = [&column.name].into_iter().chain(&column.synonyms).chain(&column.description);
        texts.map(|text| fit(text)).max().unwrap_or(0) + 200 * usize::from(is_bound)
    };
    let fits: Vec<Vec<usize>> = (catalog.tables.iter())
        .map(|table| table.columns.iter().map(|column| column_fit(table, column)).collect())
        .collect();
    let own_fit = |index: usize| {
        let mut best = fits[index].clone();
        best.sort_unstable_by_key(|fit| Reverse(*fit));
        2 * fit(&catalog.tables[index].name) + best.iter().take(3).sum::<usize>()
    };
    let own_fits: Vec<usize> = (0..fits.len()).map(own_fit).collect();
    let place = |name: &str| catalog.tables.iter().position(|table| table.name == name);
    // A table that joins a relevant one may be the way to another.
    let mut table_fits = own_fits.clone();
    let mut keys = HashSet::new();
    for link in &catalog.links {
        let (Some(from), Some(to)) = (place(&link.from.table), place(&link.to.table)) else {
            continue;
        };
        table_fits[from] = table_fits[from].max(own_fits[to] / 2);
        table_fits[to] = table_fits[to].max(own_fits[from] / 2);
        keys.extend([(from, &link.from.column), (to, &link.to.column)]);
    }

    let mut ranked = Vec::new();
    for (t, table) in catalog.tables.iter().enumerate() {
        for (c, column) in table.columns.iter().enumerate() {
            let is_structure = keys.contains(&(t, &column.name)) || column.kind.is_temporal();
            // The first columns of a wide table usually say what a row is.
            let standing = if is_structure { 150 } else { 100usize.saturating_sub(2 * c) };
            ranked.push((Reverse((table_fits[t] + 1) * (10 + standing + 3 * fits[t][c])), t, c));
        }
    }
    ranked.sort_unstable();
    let mut chosen = vec![Vec::new(); fits.len()];
    for (_, t, c) in ranked {
        let table = &catalog.tables[t];
        let heading = if chosen[t].is_empty() { schema::table_cost(table, catalog) } else { 0 };
        let cost = heading + schema::column_cost(table, &table.columns[c], level);
        if let Some(left) = room.checked_sub(cost) {
            room = left;
            chosen[t].push(c);
        }
    }
    let picks = catalog.tables.iter().zip(chosen).filter(|(_, chosen)| !chosen.is_empty());
    picks
        .map(|(table, mut chosen)| {
            chosen.sort_unstable();
            Pick { table, columns: chosen.into_iter().map(|c| &table.columns[c]).collect() }
        })
        .collect()
}
