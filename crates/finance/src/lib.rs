//! Month-end jobs: plan against actual, reconciling, ABC classes, like-for-like growth, cohorts, and
//! the steps that prepare a table.
//!
//! Each takes a request's query, and builds others from it in the query language. Nothing here reads
//! a question or writes SQL. docs/month-end.md gives each job's request.

mod abc;
mod cohorts;
mod gap;
mod job;
mod like_for_like;
mod options;
mod reconcile;
mod shared_columns;
mod steps;
mod tables;
mod variance;

use asktab_protocol::{Catalog, Failure, Language};
use asktab_query::Diagnostic;
use asktab_semantic::SemanticModel;
use asktab_wording::Wording;
use chrono::NaiveDate;

pub use gap::Gap;
pub use job::Job;
pub use options::{Lead, Total, Wanted, option};
pub use reconcile::{Ledger, MOST_DAYS, Reconciliation};
pub use shared_columns::{common_months, shared_labels};

/// The tables that the jobs work on, and the language of their answers.
#[derive(Debug, Clone, Copy)]
pub struct Finance<'a> {
    pub catalog: &'a Catalog,
    pub model: &'a SemanticModel,
    pub today: NaiveDate,
    pub language: Language,
}

/// Why a request ends with no rows.
#[derive(Debug, Clone, PartialEq)]
pub enum Halt {
    Failed(Failure),
    Unfit(Diagnostic),
    /// With the reason, in the person's language.
    Declined(String),
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<Diagnostic> for Halt {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Unfit(diagnostic)
    }
}

impl<'a> Finance<'a> {
    fn wording(&self) -> Wording<'a> {
        Wording::new(self.model, self.today, self.language)
    }

    fn tell(&self, english: &'static str, values: &[&str]) -> String {
        asktab_phrases::fill(asktab_phrases::prose(self.language, english), values)
    }

    fn number(&self, value: f64) -> String {
        // Cents on a large sum would only hide its size.
        asktab_text::format_number(
            if value.abs() >= 1e4 { value.round() } else { value },
            self.language,
        )
    }

    /// For a query that lacks what its task needs.
    fn misshapen(&self, example: &str) -> Halt {
        Halt::Declined(self.tell("This job is asked for as in: {0}", &[example]))
    }
}
