//! An analysis as links and saved work hold it.

use asktab_protocol::Value;
use asktab_query::{Query, Renaming};
use asktab_semantic::{Grain, Period};
use serde::{Deserialize, Serialize};

/// All that it takes to run an analysis again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    pub subject: Subject,
    pub aim: Aim,
}

/// A figure over time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    /// The definition's SQL, which shows the tables and columns that it needs.
    pub rows: String,
    pub name: String,
    pub unit: Option<String>,
    #[serde(flatten)]
    pub(crate) definition: Definition,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[allow(clippy::large_enum_variant, reason = "the small one is only read from old work")]
pub(crate) enum Definition {
    /// One figure from a named table. Its first key is the date, and any others are the only columns
    /// that it is broken down by. Its filter keeps all periods.
    Query {
        #[serde(with = "text_form")]
        query: Query,
    },
    Listed(Listed),
}

/// Earlier releases stored only SQL. It lists each row's `#date`, whether it `#counts`, its `#figure`,
/// `#per`, `#revenue` and `#units`, and its dimensions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Listed {
    pub top: Fold,
    pub bottom: Option<Fold>,
    pub percent: bool,
    pub has_cost: bool,
    pub has_units: bool,
    pub dimensions: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fold {
    Sum,
    Distinct,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aim {
    Explain(Comparison),
    /// By the first column that the subject names, if any.
    Compare(Comparison),
    /// Volume, mix, price and cost within a segment, with prices taken by the column of `goods`.
    Effects {
        base: Period,
        period: Period,
        goods: Option<String>,
        segment: Segment,
    },
    Anomalies {
        period: Option<Period>,
        grain: Option<Grain>,
    },
    Forecast {
        grain: Option<Grain>,
        reach: Option<Reach>,
    },
}

/// Columns with their values.
pub type Segment = Vec<(String, Value)>;

/// What is left out is chosen from the data.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub period: Option<Period>,
    pub base: Option<Period>,
    /// With no period: that it is the last whole one of this length.
    pub grain: Option<Grain>,
    pub on_year: bool,
    /// Whether the question takes it to have risen, or else to have fallen.
    pub premise: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Next(u32, Grain),
    Through(Period),
}

mod text_form {
    use asktab_query::{Diagnostic, Query};
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(query: &Query, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(query)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Query, D::Error> {
        String::deserialize(input)?.parse().map_err(|it: Diagnostic| D::Error::custom(it.part))
    }
}

impl Subject {
    /// Whether a fresh reading of its question is of the same figure. SQL alone can only be told by its name.
    pub(crate) fn is_read_as(&self, fresh: &Self) -> bool {
        match self.definition {
            Definition::Query { .. } => self.definition == fresh.definition,
            Definition::Listed(_) => self.name == fresh.name,
        }
    }
}

impl Analysis {
    /// Has it follow tables and columns to other names. Its SQL is left to the caller.
    pub fn rename(&mut self, renaming: Renaming) {
        let Definition::Query { query } = &mut self.subject.definition else { return };
        if let Aim::Effects { goods, segment, .. } = &mut self.aim {
            let table = query.table.as_deref().unwrap_or_default();
            for column in goods.iter_mut().chain(segment.iter_mut().map(|it| &mut it.0)) {
                renaming(table, Some(column)).inspect(|new| column.clone_from(new));
            }
        }
        query.rename(renaming);
    }
}
