//! The steps of a search for columns that predict a yes or no. Each is short, so that the search can
//! show progress and stop between any two.

use serde::{Deserialize, Serialize};

/// The rows are dealt into this many parts, of which one at a time is hidden from a search.
pub const PARTS: u8 = 4;

/// Each query's first column numbers the rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Lesson {
    /// The query goes on with the outcome as 0 or 1, a value shared by rows that must stay in one
    /// part, and the table's own columns.
    Open {
        sql: String,
    },
    /// Starts a search. Gives the scores of the own columns.
    Begin {
        hidden: Option<u8>,
    },
    /// Learns what these of the own columns already say.
    Fit {
        columns: Vec<usize>,
    },
    /// Gives the scores of the query's columns.
    Screen {
        sql: String,
    },
    /// Keeps the query's columns to pick from.
    Hold {
        sql: String,
        entrants: Vec<Entrant>,
    },
    /// Takes the held column that adds most, if it adds more than chance would or is the first.
    Pick,
    /// Predicts the hidden rows without the picked columns, and with them.
    Test,
    /// Gives the factors among the fitted columns, which the picked ones follow if they count.
    Weigh {
        counts_picked: bool,
    },
    Close,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Learned {
    Nothing,
    Scores(Vec<Score>),
    Picked { id: usize, is_beyond_chance: bool },
    Trial(Trial),
    Factors(Vec<Factor>),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// Of its link with what is not yet explained, on the scale of chi-squared with one degree of freedom.
    pub strength: f64,
    /// The AUC of the column by itself.
    pub alone: f64,
    /// Whether being blank, or having one value, settles the outcome.
    pub settles: bool,
    pub varies: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Entrant {
    pub id: usize,
    /// The strength that the best of its kind would have by chance.
    pub handicap: f64,
    /// Under 1 for a column that should win only by a clear margin.
    pub weight: f64,
}

impl Entrant {
    pub fn merit(self, strength: f64) -> f64 {
        self.weight * strength - self.handicap
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    pub variance: f64,
}

/// AUCs on hidden rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub rows: u64,
    pub before: Estimate,
    pub after: Estimate,
    pub gain: Estimate,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Factor {
    pub place: usize,
    /// The AUC that is lost when the column is shuffled.
    pub loss: f64,
    pub lean: Lean,
}

/// Where the outcome is commonest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Lean {
    Higher,
    Lower,
    Blank,
    Label(String),
    Mixed,
}
