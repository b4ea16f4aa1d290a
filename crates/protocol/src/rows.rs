//! Query results. The rows stay with the engine and travel a window at a time.

use serde::{Deserialize, Serialize};

use crate::{ColumnType, Elsewhere};

/// One cell. Dates and times are ISO text; the column's type tells them from other text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
}

impl Value {
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

/// The cell with no locale's formatting; a blank is empty.
impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Null => Ok(()),
            Self::Bool(value) => value.fmt(out),
            Self::Int(value) => value.fmt(out),
            Self::Float(value) => value.fmt(out),
            Self::Text(value) => value.fmt(out),
        }
    }
}

pub type Row = Vec<Value>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnType,
}

/// Names a result within one run of one engine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ResultId(pub u64);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ResultSet {
    pub id: ResultId,
    /// The SQL that ran: the guard's rewriting of what it was given, with its parameters filled in.
    pub sql: String,
    pub columns: Vec<Field>,
    pub row_count: u64,
    /// The first [`ResultSet::HEAD_ROWS`] rows, or fewer where rows are very wide.
    pub head: Vec<Row>,
    pub elsewhere: Option<Box<Elsewhere>>,
}

impl ResultSet {
    pub const HEAD_ROWS: usize = 5_000;

    pub fn is_complete(&self) -> bool {
        self.head.len() as u64 == self.row_count
    }
}
