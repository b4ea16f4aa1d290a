//! A job that one query answers, and how its rows are told.

use std::collections::BTreeMap;

use asktab_protocol::{ChartKind, ResultSet, Value};
use asktab_query::{Expr, Query, Request, Select, Step};
use asktab_semantic::SemanticModel;
use asktab_wording::PartKind;

use crate::{Finance, Halt};

/// How many items of a class its sentence names.
const MOST_NAMED: usize = 5;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Job {
    pub query: Query,
    /// What its queries are compiled against, where that is not the tables' own model.
    pub model: Option<SemanticModel>,
    pub reading: String,
    pub notes: Vec<String>,
    pub chart: Option<ChartKind>,
    /// For a variance: the same by each column that could explain it.
    pub breakdowns: Vec<Query>,
    pub asks_why: bool,
    pub(crate) telling: Telling,
}

/// What the sentence says of the rows.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Telling {
    #[default]
    All,
    /// How many have each value of this column.
    Tally(usize),
    /// Only of those with this number in this column, if there are any.
    Only(usize, f64),
}

impl Finance<'_> {
    /// `result` holds the rows of `query`, which is the job's own or one of its breakdowns. The steps
    /// that led to them are left to the notes.
    pub fn sentence(&self, job: &Job, query: &Query, result: &ResultSet) -> Result<String, Halt> {
        let mut result = result.clone();
        match job.telling {
            _ if !result.is_complete() || result.row_count == 0 => {}
            Telling::Tally(place) => return Ok(self.tally(&result, place)),
            Telling::Only(place, number)
                if result.head.iter().any(|it| it[place].as_f64() == Some(number)) =>
            {
                result.head.retain(|it| it[place].as_f64() == Some(number));
                result.row_count = result.head.len() as u64;
            }
            Telling::All | Telling::Only(..) => {}
        }
        let told = match query.steps.last() {
            Some(Step::Then(last)) => {
                Query { select: Select { filter: None, ..(**last).clone() }, ..Query::default() }
            }
            _ => query.clone(),
        };
        let wording = self.wording();
        Ok(wording.sentence(&told, &wording.compile(query)?, &result))
    }

    fn tally(&self, result: &ResultSet, place: usize) -> String {
        let mut classes = BTreeMap::<String, Vec<String>>::new();
        for row in &result.head {
            classes.entry(row[place].to_string()).or_default().push(self.label(&row[0]));
        }
        self.joined(classes.into_iter().map(|(class, names)| {
            let more = if names.len() > MOST_NAMED { ", …" } else { "" };
            let named = names[..names.len().min(MOST_NAMED)].join(", ");
            format!("{class} ({}): {named}{more}.", names.len())
        }))
    }

    pub(crate) fn label(&self, cell: &Value) -> String {
        match cell {
            Value::Null => self.tell("(blank)", &[]),
            _ => cell.to_string().replace(char::is_control, " "),
        }
    }

    /// What the job is, and then the tests on its rows.
    pub(crate) fn reading(
        &self,
        parts: impl IntoIterator<Item = String>,
        table: &str,
        tests: &[Expr],
    ) -> String {
        let query = Select::of([Expr::count_rows()]).keep(tests.iter().cloned()).on_table(table);
        let read = self.wording().reading(&Request::from(query)).parts.into_iter();
        let tests = read.filter(|it| matches!(it.kind, PartKind::Filter | PartKind::Period));
        Vec::from_iter(parts.into_iter().chain(tests.map(|it| it.text))).join(", ")
    }
}
