//! What an assistant that calls Asktab's tools is told: no more than a model at the same level.

use asktab_protocol::{Failure, ResultSet};

use super::prompt::SQL_RULES;
use super::{Briefing, EARLIER, PLACEHOLDERS, TABLES, TODAY, headed};

impl Briefing {
    fn only(&self, titles: &[&str]) -> String {
        headed(self.sections.iter().filter(|it| titles.contains(&it.0)))
    }

    pub fn tables(&self) -> String {
        format!("{}\n\n# SQL\n{SQL_RULES}", self.only(&[TABLES, PLACEHOLDERS, TODAY]))
    }

    /// The conversation that the briefing was made with.
    pub fn conversation(&self) -> String {
        self.only(&[EARLIER, PLACEHOLDERS])
    }

    /// Columns have no names here, since those of a question's answer may be cells. An exact
    /// number of rows would be a figure.
    pub fn outcome(&self, result: &ResultSet) -> String {
        let kinds = Vec::from_iter(result.columns.iter().map(|it| it.kind.name()));
        let rows = self.shown_rows(&result.sql, result).unwrap_or_else(|| {
            let count = ["no rows", "one row", "several rows"][result.row_count.min(2) as usize];
            format!(" It gave {count}, which only the person sees.")
        });
        format!("The query ran. Its columns are: {}.{}", kinds.join(", "), rows.trim_end())
    }

    /// `sql` is the assistant's own.
    pub fn failure(&self, sql: &str, failure: &Failure) -> String {
        format!("That query failed. {}", self.cause(sql, failure))
    }
}
