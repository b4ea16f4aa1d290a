//! What is known about the loaded tables. It holds cells (ranges, common values, notes), so it
//! never leaves the tab as it is.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Applied, Document, Field, Place, Profiled, Reading, Value};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    pub tables: Vec<Table>,
    pub links: Vec<Link>,
    pub documents: Vec<Document>,
}

impl Catalog {
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    pub fn column(&self, at: &ColumnRef) -> Option<&Column> {
        self.table(&at.table)?.column(&at.column)
    }

    /// Tables and documents share one set of names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let documents = self.documents.iter().map(|document| document.name.as_str());
        self.tables.iter().map(|table| table.name.as_str()).chain(documents)
    }

    /// Forgets a document, or a table and the links to and from it.
    pub fn remove(&mut self, name: &str) {
        self.documents.retain(|document| document.name != name);
        self.tables.retain(|table| table.name != name);
        self.links.retain(|link| link.from.table != name && link.to.table != name);
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub name: String,
    pub row_count: u64,
    pub columns: Vec<Column>,
    /// What the reader decided about the file, in sentences.
    pub notes: Vec<String>,
    pub reading: Reading,
    pub steps: Vec<Applied>,
    /// The sheet whose months this table has as rows, by the query `sql`. It comes and goes with that sheet.
    pub months_of: Option<String>,
    pub sql: Option<String>,
    /// The person's own words for the table, from a profile.
    pub description: Option<String>,
    pub rules: Vec<String>,
    pub measures: Vec<NamedMeasure>,
    /// The month in which its fiscal year starts, from 1.
    pub fiscal_start: Option<u32>,
    #[serde(default)]
    pub meaning: Meaning,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dependencies: Vec<Dependency>,
    /// `None` for a table that was added to the engine.
    pub place: Option<Place>,
    pub profiled: Profiled,
}

/// Among a table's first rows, those that share a key agree in these columns, and differ in others.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Dependency {
    pub key: String,
    /// Each with the probability that so many rows would agree by chance.
    pub columns: Vec<(String, f64)>,
}

/// What a profile says of a table's rows, in place of what would be inferred.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Meaning {
    /// The column that places a row in time.
    pub date: Option<String>,
    /// Columns, with the values whose rows a total leaves out.
    pub leave_out: Option<BTreeMap<String, Vec<Value>>>,
    /// Stocks and balances, each with the columns that say whose it is.
    pub levels: BTreeMap<String, Vec<String>>,
    /// Columns of a coarser grain, each with the column that names what it belongs to.
    pub once_per: BTreeMap<String, String>,
    /// Columns that are neither a stock, nor of a coarser grain, nor a list, whatever they look like.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub plain: Vec<String>,
    /// Named sets of rows, each a condition in the query language.
    pub sets: BTreeMap<String, String>,
}

impl Meaning {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Every column that it names outside its sets.
    pub fn columns(&self) -> impl Iterator<Item = &String> {
        let levels = self.levels.iter().flat_map(|(level, of)| [level].into_iter().chain(of));
        let once_per = self.once_per.iter().flat_map(|(column, key)| [column, key]);
        let left_out = self.leave_out.iter().flat_map(BTreeMap::keys);
        self.date.iter().chain(left_out).chain(levels).chain(once_per).chain(&self.plain)
    }
}

/// A figure that a profile defines.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NamedMeasure {
    pub name: String,
    /// Arithmetic on the table's columns or on their aggregates, in SQL.
    pub formula: String,
    pub unit: Option<String>,
    pub synonyms: Vec<String>,
}

/// What a profile says is done with a column where a question names no aggregate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rollup {
    Sum,
    /// And it is never added up.
    Average,
    /// It is a label, though it may look like a number.
    None,
}

impl Table {
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub fn is_outside(&self) -> bool {
        self.place.as_ref().is_some_and(Place::is_outside)
    }

    pub fn has_prose(&self) -> bool {
        self.columns.iter().any(|column| column.stats.is_prose)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnType,
    /// A currency sign, `%`, `kWh` and the like.
    pub unit: Option<String>,
    /// The person's own words for the column, from a profile.
    pub description: Option<String>,
    pub synonyms: Vec<String>,
    pub rollup: Option<Rollup>,
    /// What the semantic model says of it, for a prompt. They hold no cell.
    #[serde(skip)]
    pub facts: Vec<String>,
    /// The cells of rows that totals leave out. A prompt gets placeholders for them.
    #[serde(skip)]
    pub voids: Vec<String>,
    pub stats: ColumnStats,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColumnType {
    #[default]
    Text,
    Number,
    Date,
    Datetime,
    Boolean,
}

impl ColumnType {
    pub fn is_temporal(self) -> bool {
        matches!(self, Self::Date | Self::Datetime)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Number => "number",
            Self::Date => "date",
            Self::Datetime => "datetime",
            Self::Boolean => "boolean",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ColumnStats {
    pub blanks: u64,
    /// How many of the blanks were cells that did not fit the column's type.
    pub unreadable: u64,
    /// The number of different values, or `None` where there are too many to count.
    pub distinct: Option<u64>,
    /// Whether no value is known to repeat.
    pub unique: bool,
    /// Whether this is a column of whole numbers.
    pub whole: bool,
    /// Whether its cells are sentences, such as headlines or reviews.
    pub is_prose: bool,
    /// Where all of its texts name months: each, with its year if it has one, and its number.
    pub months: Vec<(String, Option<i32>, u32)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub list: Option<List>,
    pub min: Value,
    pub max: Value,
    pub distribution: Distribution,
}

/// How a column's cells hold several values each, as `Excel; Python` does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct List {
    pub separator: String,
    /// The most values in one cell.
    pub longest: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Distribution {
    /// Row counts in equal bins from the minimum to the maximum.
    Bins(Vec<u64>),
    /// The commonest values (twelve at most) with their row counts, commonest first.
    Top(Vec<(String, u64)>),
}

impl Default for Distribution {
    fn default() -> Self {
        Self::Bins(Vec::new())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ColumnRef {
    pub table: String,
    pub column: String,
}

impl ColumnRef {
    pub fn new(table: impl Into<String>, column: impl Into<String>) -> Self {
        Self { table: table.into(), column: column.into() }
    }
}

/// A join key: the values of `from` are found in `to`, where each stands once.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub from: ColumnRef,
    pub to: ColumnRef,
}

/// A table that a query reads, with the columns of it that the query uses.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Need {
    pub table: String,
    pub columns: Vec<Field>,
}

/// The name that the table of a sheet's months wants.
pub fn months_name(sheet: &str) -> String {
    format!("{sheet} by month")
}

/// Gives a table its wanted name, with a number where that is taken.
pub fn table_name<'a>(wanted: &str, taken: impl Iterator<Item = &'a str>) -> String {
    let stem = wanted.trim();
    let stem = if stem.is_empty() { "table" } else { stem };
    let taken: Vec<String> = taken.map(str::to_lowercase).collect();
    let mut names = std::iter::once(stem.to_owned()).chain((2..).map(|n| format!("{stem}_{n}")));
    names.find(|name| !taken.contains(&name.to_lowercase())).unwrap_or_default()
}
