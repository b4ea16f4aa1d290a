//! What a question asks for: a query, and what is to be done with it.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use asktab_protocol::ChartKind;

use crate::{Diagnostic, Query};

/// Its text form is the query's, after the task's name and a colon: `forecast: sum(Revenue)`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Request {
    pub task: Task,
    pub query: Query,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Task {
    /// The query's rows, with whichever chart suits them.
    #[default]
    Answer,
    /// For a scatter, a histogram or a box plot, the query lists the rows to draw.
    Chart(ChartKind),
    /// What is behind the figure's change, which the question may take to go one way.
    Explain(Option<Direction>),
    Anomalies,
    Forecast,
    /// What predicts the query's one column.
    Predictors,
    /// Passages from the query's rows.
    Search,
    /// The first figure is the actual, and the second the plan.
    Variance,
    /// The items are the rows of two tables.
    Reconcile,
    Abc,
    /// `by` names what must have traded in both periods.
    LikeForLike,
    /// The figure counts the entities whose retention is wanted.
    Cohorts,
    AddColumn,
    /// By the query's columns.
    Deduplicate,
    MergeSpellings,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
}

impl Task {
    /// Every task but [`Task::Answer`], which has no name.
    pub const NAMED: [(&str, Self); 27] = [
        ("bar", Self::Chart(ChartKind::Bar)),
        ("line", Self::Chart(ChartKind::Line)),
        ("area", Self::Chart(ChartKind::Area)),
        ("pie", Self::Chart(ChartKind::Pie)),
        ("scatter", Self::Chart(ChartKind::Scatter)),
        ("histogram", Self::Chart(ChartKind::Histogram)),
        ("box", Self::Chart(ChartKind::Box)),
        ("heatmap", Self::Chart(ChartKind::Heatmap)),
        ("pivot", Self::Chart(ChartKind::Pivot)),
        ("waterfall", Self::Chart(ChartKind::Waterfall)),
        ("combo", Self::Chart(ChartKind::Combo)),
        ("map", Self::Chart(ChartKind::Map)),
        ("why", Self::Explain(None)),
        ("why_up", Self::Explain(Some(Direction::Up))),
        ("why_down", Self::Explain(Some(Direction::Down))),
        ("anomalies", Self::Anomalies),
        ("forecast", Self::Forecast),
        ("predictors", Self::Predictors),
        ("search", Self::Search),
        ("variance", Self::Variance),
        ("reconcile", Self::Reconcile),
        ("abc", Self::Abc),
        ("like_for_like", Self::LikeForLike),
        ("cohorts", Self::Cohorts),
        ("add_column", Self::AddColumn),
        ("deduplicate", Self::Deduplicate),
        ("merge_spellings", Self::MergeSpellings),
    ];

    pub fn name(self) -> Option<&'static str> {
        Self::NAMED.iter().find(|it| it.1 == self).map(|it| it.0)
    }
}

impl From<Query> for Request {
    fn from(query: Query) -> Self {
        Self { task: Task::Answer, query }
    }
}

impl FromStr for Request {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let named = text.split_once(':').and_then(|(name, rest)| {
            Some((Task::NAMED.iter().find(|it| it.0 == name.trim())?.1, rest))
        });
        let (task, query) = named.unwrap_or((Task::Answer, text));
        Ok(Self { task, query: query.parse()? })
    }
}

impl Display for Request {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self.task.name() {
            Some(name) => write!(out, "{name}: {}", self.query),
            None => self.query.fmt(out),
        }
    }
}
