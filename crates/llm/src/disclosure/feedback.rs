//! What a model is told about its own query.

use asktab_protocol::{ColumnRef, Failure, FailureKind, ResultSet, Value};
use asktab_sql::quote_name;
use serde_json::json;

use super::schema::{cell, is_listed};
use super::{Briefing, Prompt};
use crate::Level;

/// The most rows of a result that a model is shown.
pub(super) const RESULT_ROWS: usize = 12;

/// No variant holds free text but `Failed`, whose message is passed on only at `samples`.
#[derive(Debug, Clone, PartialEq)]
pub enum Feedback {
    /// The reply held no query.
    Unreadable,
    Failed(Failure),
    ReadsNoTable,
    Multiplied(ColumnRef),
    MergesYears(ColumnRef),
    UnaskedBreakdown,
    /// The query ran, and the model is to check it.
    Review(ResultSet),
}

pub fn fixed_cause(kind: FailureKind) -> &'static str {
    match kind {
        FailureKind::Ungrouped => "A column is neither in GROUP BY nor inside an aggregate.",
        FailureKind::Types => "An operator or function was given a type that it does not take.",
        FailureKind::Conversion => "A text could not be read as a number or a date. Use TRY_CAST.",
        FailureKind::Overflow => "A whole number grew too large. Cast it to DOUBLE.",
        FailureKind::TooLarge => "It needs too much memory. Check the join conditions.",
        _ => "The engine could not run it. Write it in a simpler way.",
    }
}

impl Briefing {
    /// Extends `so_far` with the model's `sql`, as it wrote it, and what became of it.
    pub fn respond(&self, so_far: Prompt, sql: &str, feedback: &Feedback) -> Prompt {
        let name = |at: &ColumnRef| format!("{}.{}", quote_name(&at.table), quote_name(&at.column));
        let response = match feedback {
            Feedback::Unreadable => {
                "That was not one complete JSON object with a query.".to_owned()
            }
            Feedback::Failed(failure) => format!("That query failed. {}", self.cause(sql, failure)),
            Feedback::ReadsNoTable => {
                "That query reads no table. Compute the answer from the tables.".into()
            }
            Feedback::Multiplied(column) => format!(
                "The join repeats the rows of {}, so they count several times. Aggregate before \
                 joining, or use IN. If the repeats are meant, send the same query.",
                name(column)
            ),
            Feedback::MergesYears(column) => format!(
                "That query merges the same month or quarter of different years of {}. Group by the \
                 year too. If merging was asked for, send the same query.",
                name(column)
            ),
            Feedback::UnaskedBreakdown => "The question asks for one figure, and that query gives \
                 one for each group. If groups were asked for, send the same query."
                .into(),
            Feedback::Review(result) => format!(
                "That query ran.{} Check its filters, grouping and order against the question. Send \
                 the same query if it is right, or a corrected one.",
                self.shown_rows(sql, result).unwrap_or_default()
            ),
        };
        let reply = json!({"action": "query", "sql": sql, "chart": "auto", "message": ""});
        let so_far = so_far.with_turn(reply.to_string(), &self.catalog);
        so_far.with_turn(response + " Reply with the JSON object.", &self.catalog)
    }

    /// Checks the query with each placeholder standing for itself, so that no value is in sight.
    fn check_unbound(&self, sql: &str) -> Result<asktab_sql::CheckedQuery, asktab_sql::Refusal> {
        let names = (1..=self.parameters.len()).map(|number| Value::Text(format!("${number}")));
        asktab_sql::check(sql, &names.collect::<Vec<_>>(), &self.catalog)
    }

    /// An engine's message can quote cells in forms that no filter would find.
    pub(super) fn cause(&self, sql: &str, failure: &Failure) -> String {
        if let Err(refusal) = self.check_unbound(sql) {
            return refusal.to_string();
        }
        match failure.kind {
            FailureKind::Types | FailureKind::Plan if self.level == Level::Samples => {
                failure.message.clone()
            }
            kind => fixed_cause(kind).to_owned(),
        }
    }

    pub(super) fn shown_rows(&self, sql: &str, result: &ResultSet) -> Option<String> {
        let may_show = match self.level {
            Level::Schema => false,
            Level::Summaries => {
                let mut texts = result.head.iter().flatten().filter_map(Value::as_str);
                result.row_count <= RESULT_ROWS as u64
                    && self.check_unbound(sql).ok()?.shape(&self.catalog).aggregates
                    && texts.all(|text| is_listed(&self.catalog, text))
            }
            Level::Samples => true,
        };
        let line = |row: &Vec<Value>| row.iter().take(12).map(cell).collect::<Vec<_>>().join(", ");
        let rows: Vec<String> = result.head.iter().take(RESULT_ROWS).map(line).collect();
        may_show.then(|| {
            format!(" It gave {} rows, starting:\n{}\n", result.row_count, rows.join("\n"))
        })
    }
}
