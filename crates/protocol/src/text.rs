//! Documents, and the search of them and of columns that hold prose.

use serde::{Deserialize, Serialize};

use crate::Language;

/// A loaded document. It is no table, so no query and no description of the tables can hold its words.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    pub name: String,
    pub passage_count: u64,
    pub notes: Vec<String>,
}

/// A paragraph or so.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heading: Option<String>,
    pub text: String,
}

/// A document's words as the engine takes them. Saved work holds this as JSON, so it is released.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DocumentText {
    pub version: u32,
    pub passages: Vec<Passage>,
    pub notes: Vec<String>,
}

impl DocumentText {
    pub const VERSION: u32 = 1;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Search {
    pub language: Language,
    pub scopes: Vec<SearchScope>,
    pub limit: usize,
}

/// What is looked for in one document or table. With no terms, its rows are sampled evenly.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SearchScope {
    pub source: String,
    pub terms: Vec<SearchTerm>,
    /// A condition on the table's row, in SQL.
    pub filter: Option<String>,
    /// Multiplies its scores.
    pub boost: f32,
    /// Whether passages with none of the terms follow, picked evenly, unless a term is required.
    pub keeps_all: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SearchTerm {
    pub token: String,
    /// Other tokens that may stand for it.
    pub synonyms: Vec<String>,
    pub weight: f32,
    /// Whether a passage must hold it or a synonym, in that very form.
    pub is_required: bool,
}

/// A passage that a search found.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Citation {
    pub source: String,
    /// Counted from 1, where the source is a table.
    pub row: Option<u64>,
    /// The row's first date, in ISO form.
    pub date: Option<String>,
    #[serde(flatten)]
    pub passage: Passage,
    /// The share of the search's terms that it holds, the rarer counting for more.
    pub coverage: f32,
}
