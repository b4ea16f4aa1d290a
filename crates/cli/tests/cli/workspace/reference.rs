//! What the manual says of tables, on plain lists of rows and with no names.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Row {
    pub month: u32,
    pub day: u32,
    pub amount: u64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Step {
    Deduplicate,
    Double,
}

#[derive(Debug, Clone, PartialEq)]
enum Source {
    /// With a number that no other file has.
    File(u32, Vec<Row>),
    Stack(Vec<Rows>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Rows {
    source: Source,
    steps: Vec<Step>,
}

impl Rows {
    pub fn file(number: u32, rows: Vec<Row>) -> Self {
        Self { source: Source::File(number, rows), steps: Vec::new() }
    }

    /// As the files have them.
    pub fn written(&self) -> Vec<Row> {
        match &self.source {
            Source::File(_, rows) => rows.clone(),
            Source::Stack(parts) => parts.iter().flat_map(Self::written).collect(),
        }
    }

    pub fn all(&self) -> Vec<Row> {
        let read = match &self.source {
            Source::File(_, rows) => rows.clone(),
            Source::Stack(parts) => parts.iter().flat_map(Self::all).collect(),
        };
        self.steps.iter().fold(read, |rows, step| {
            let rows_after = rows.iter().enumerate().filter_map(|(at, row)| match step {
                Step::Deduplicate => (!rows[..at].contains(row)).then_some(*row),
                Step::Double => Some(Row { amount: 2 * row.amount, ..*row }),
            });
            rows_after.collect()
        })
    }

    /// The most steps that any one of its files takes.
    fn longest_way(&self) -> Vec<Step> {
        let inner = match &self.source {
            Source::File(..) => None,
            Source::Stack(parts) => parts.iter().map(Self::longest_way).max_by_key(Vec::len),
        };
        [inner.unwrap_or_default(), self.steps.clone()].concat()
    }

    pub fn has_steps(&self) -> bool {
        !self.longest_way().is_empty()
    }

    pub fn add_step(&mut self, step: Step) {
        if self.steps.last() != Some(&step) {
            self.steps.push(step);
        }
    }

    pub fn replaced_by(&self, mut newer: Self) -> Self {
        let taken = self.longest_way();
        newer.steps.retain(|it| !taken.contains(it));
        newer.steps.extend(taken);
        newer
    }

    pub fn followed_by(&self, newer: Self) -> Self {
        let (mut newer, unprepared) =
            (self.replaced_by(newer), Self { steps: Vec::new(), ..self.clone() });
        newer.steps.truncate(newer.steps.len() - self.steps.len());
        Self { source: Source::Stack(vec![unprepared, newer]), steps: self.steps.clone() }
    }

    pub fn stacked_on(mut self, mut other: Self) -> Self {
        let mut steps = Vec::new();
        while !self.steps.is_empty() && self.steps.last() == other.steps.last() {
            steps.splice(..0, self.steps.pop().and(other.steps.pop()));
        }
        Self { source: Source::Stack(vec![self, other]), steps }
    }

    pub fn covers(&self, old: &Self) -> bool {
        let (new, old) = (self.all(), old.all());
        let count = |rows: &[Row], row: &Row| rows.iter().filter(|it| *it == row).count();
        old.iter().all(|row| count(&new, row) >= count(&old, row))
    }

    /// Each month with its total and its number of rows.
    pub fn by_month(&self) -> Value {
        let mut months = BTreeMap::<u32, (u64, u64)>::new();
        for row in self.all() {
            let (total, count) = months.entry(row.month).or_default();
            (*total, *count) = (*total + row.amount, *count + 1);
        }
        months.into_iter().map(|(month, (total, count))| json!([month, total, count])).collect()
    }
}

#[derive(Debug, Clone)]
pub struct Table {
    /// Its own comes first, and then those of the tables whose place it took.
    pub keys: Vec<u32>,
    pub rows: Rows,
    pub words: BTreeSet<String>,
}

impl Table {
    pub fn absorb(&mut self, other: Self, rows: impl FnOnce(&Rows, Rows) -> Rows) {
        self.rows = rows(&self.rows, other.rows);
        self.keys.extend(other.keys);
        self.words.extend(other.words);
    }
}

pub fn find(tables: &[Table], key: u32) -> Option<&Table> {
    tables
        .iter()
        .find(|it| it.keys[0] == key)
        .or_else(|| tables.iter().find(|it| it.keys.contains(&key)))
}
