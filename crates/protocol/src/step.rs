//! The changes that a table's recipe makes after its file is read. Saved work holds them.

use serde::{Deserialize, Serialize};

/// A step names columns and never rows, so it can be replayed on a newer file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Adds a column, or replaces the one of that name.
    Formula {
        name: String,
        formula: String,
    },
    /// Merges whatever values differ only in case, marks or alphabet, or name one place.
    Spellings {
        column: String,
    },
    Merge {
        column: String,
        values: Vec<String>,
        into: String,
    },
    /// The first rule whose words a cell contains gives the row's category. Where the column `name`
    /// exists, a row that fits no rule keeps what it has there, unless there is an `otherwise`.
    Rules {
        column: String,
        name: String,
        rules: Vec<(String, String)>,
        otherwise: Option<String>,
    },
    /// Parts beyond the `names` are numbered.
    Split {
        column: String,
        separator: String,
        #[serde(default)]
        names: Vec<String>,
    },
    /// Keeps the first of the rows that agree in these columns, or in all if none is named.
    Deduplicate {
        columns: Vec<String>,
    },
}

/// Steps that only some of a stack's parts take, before they are stacked with the rest. Of two
/// branches, the later either holds the earlier's parts or shares none with it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    pub parts: std::ops::Range<usize>,
    pub steps: Vec<Step>,
}

/// What a step came to on the present file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Applied {
    pub step: Step,
    pub sql: String,
    pub rows_removed: u64,
    pub columns_added: Vec<String>,
    /// The labels of the stacked parts that it is for. Empty where it is for all rows.
    pub only_in: Vec<String>,
    /// Each spelling that was changed, with what it became.
    pub merged: Vec<(String, String)>,
}
