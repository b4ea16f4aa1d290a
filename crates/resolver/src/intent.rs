//! What a question asks, in no language.

use asktab_protocol::{ColumnRef, Link, Value};
pub use asktab_semantic::{Aggregate, Comparator, Grain, Operator, Period};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Intent {
    /// The table whose rows are listed or aggregated. Others are only looked up from it.
    pub table: String,
    pub shape: Shape,
    pub dimensions: Vec<Dimension>,
    pub measures: Vec<Measure>,
    /// What every row must meet.
    pub filters: Vec<Condition>,
    /// What every group must meet.
    pub thresholds: Vec<(Measure, Bound)>,
    pub order: Option<Order>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Shape {
    /// One row for each combination of the dimensions.
    #[default]
    Groups,
    /// The number of such groups.
    GroupCount,
    /// The dimensions and measures of each row.
    Rows,
    /// Every column of each row, then the measures that are not columns.
    WholeRows,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Dimension {
    pub column: ColumnRef,
    pub grain: Option<Grain>,
    /// For a column of numbers: the width of the bands that it is cut into.
    pub band: Option<f64>,
}

/// A number that each row has.
#[derive(Debug, Clone, PartialEq)]
pub enum Quantity {
    Column(ColumnRef),
    Constant(f64),
    /// `concept` is a key of the packs, or the name that a profile gave.
    Derived {
        concept: Option<String>,
        operator: Operator,
        parts: Box<[Quantity; 2]>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Measure {
    /// Not aggregated: for listing rows.
    Cell(Quantity),
    Rows,
    Distinct(Dimension),
    Of(Aggregate, Quantity),
    Correlation(Quantity, Quantity),
    Ratio {
        concept: Option<String>,
        parts: Box<[Measure; 2]>,
        percent: bool,
    },
    /// Arithmetic on two figures, with the name that a profile gave it.
    Combined {
        name: Option<String>,
        operator: Operator,
        parts: Box<[Measure; 2]>,
    },
    /// The figure of only the rows which meet a condition.
    Where(Box<Measure>, Condition),
    /// The mean of a total over the values of a dimension: "average daily revenue".
    AveragePer(Box<Measure>, Dimension),
    /// Each group's percentage of the total, or of the total within another dimension.
    Share {
        of: Box<Measure>,
        within: Option<Dimension>,
    },
    /// The percentage that comes from the rows which meet a condition.
    ShareWhere(Box<Measure>, Condition),
    Running(Box<Measure>),
    /// The percentage change on the period before, or on the same period a year before.
    Change {
        of: Box<Measure>,
        on_year: bool,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Condition {
    OneOf(ColumnRef, Vec<Value>),
    Compare(Quantity, Bound),
    Text(ColumnRef, TextTest, String),
    Blank(ColumnRef),
    /// The column holds dates, or years as numbers.
    During(ColumnRef, Period),
    /// Monday is 1.
    Weekdays(ColumnRef, Vec<u32>),
    /// From one minute of the day up to another, perhaps over midnight.
    Hours(ColumnRef, u32, u32),
    /// The column's value is among those that another query lists.
    Among(ColumnRef, Box<Intent>),
    /// No row of the link's other table points at this row.
    Unlinked(Link),
    /// One of the profile's sets of rows, by its table and its name.
    InSet(ColumnRef),
    Not(Box<Condition>),
    Any(Vec<Condition>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Bound {
    Number(Comparator, f64),
    /// Both ends included.
    Between(f64, f64),
    /// The mean of the same figure over all rows, or over all groups.
    Average(Comparator),
    Quantity(Comparator, Quantity),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextTest {
    Contains,
    StartsWith,
    EndsWith,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Order {
    pub key: SortKey,
    pub descending: bool,
    /// A limit of one keeps ties, and so does any limit within groups.
    pub limit: Option<u32>,
    pub within: Vec<Dimension>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum SortKey {
    Measure(Measure),
    Dimension(Dimension),
}

impl Intent {
    /// Every column that the query reads, with repeats.
    pub(crate) fn columns(&self) -> Vec<&ColumnRef> {
        let mut columns: Vec<_> = self.dimensions.iter().map(|it| &it.column).collect();
        columns.extend(self.all_measures().flat_map(Measure::columns));
        columns.extend(self.filters.iter().flat_map(Condition::columns));
        if let Some(Order { key: SortKey::Dimension(key), .. }) = &self.order {
            columns.push(&key.column);
        }
        columns
    }

    /// The measures that are shown, tested or sorted by.
    pub(crate) fn all_measures(&self) -> impl Iterator<Item = &Measure> {
        let tested = self.thresholds.iter().map(|(measure, _)| measure);
        self.measures.iter().chain(tested).chain(self.order.as_ref().and_then(Order::measure))
    }

    /// The dimension that runs through the calendar.
    pub(crate) fn timeline(&self) -> Option<&Dimension> {
        self.dimensions.iter().find(|it| it.grain.is_some_and(Grain::is_calendar))
    }

    pub(crate) fn lists_rows(&self) -> bool {
        matches!(self.shape, Shape::Rows | Shape::WholeRows)
    }
}

impl Order {
    pub(crate) fn measure(&self) -> Option<&Measure> {
        match &self.key {
            SortKey::Measure(measure) => Some(measure),
            SortKey::Dimension(_) => None,
        }
    }
}

impl Dimension {
    pub(crate) fn plain(column: &ColumnRef) -> Self {
        Self { column: column.clone(), grain: None, band: None }
    }
}

impl Quantity {
    pub(crate) fn columns(&self) -> Vec<&ColumnRef> {
        match self {
            Self::Column(column) => vec![column],
            Self::Constant(_) => Vec::new(),
            Self::Derived { parts, .. } => parts.iter().flat_map(Self::columns).collect(),
        }
    }
}

impl Measure {
    /// This measure and all that it is made of.
    pub(crate) fn parts(&self) -> Vec<&Self> {
        let mut parts = vec![self];
        match self {
            Self::Ratio { parts: both, .. } | Self::Combined { parts: both, .. } => {
                parts.extend(both.iter().flat_map(Self::parts))
            }
            Self::AveragePer(of, _)
            | Self::Share { of, .. }
            | Self::ShareWhere(of, _)
            | Self::Where(of, _)
            | Self::Running(of)
            | Self::Change { of, .. } => parts.extend(of.parts()),
            _ => {}
        }
        parts
    }

    pub(crate) fn quantities(&self) -> Vec<&Quantity> {
        let parts = self.parts().into_iter();
        parts
            .flat_map(|part| match part {
                Self::Cell(quantity) | Self::Of(_, quantity) => vec![quantity],
                Self::Correlation(left, right) => vec![left, right],
                _ => Vec::new(),
            })
            .collect()
    }

    pub(crate) fn columns(&self) -> Vec<&ColumnRef> {
        let mut columns: Vec<_> =
            self.quantities().into_iter().flat_map(Quantity::columns).collect();
        for part in self.parts() {
            match part {
                Self::Distinct(it) | Self::AveragePer(_, it) => columns.push(&it.column),
                Self::ShareWhere(_, condition) | Self::Where(_, condition) => {
                    columns.extend(condition.columns())
                }
                _ => {}
            }
        }
        columns
    }

    /// Whether the groups' figures add up to the figure of the whole.
    pub(crate) fn is_additive(&self) -> bool {
        matches!(self, Self::Rows | Self::Of(Aggregate::Sum, _))
    }

    /// Whether a part of the rows has a part of the figure.
    pub(crate) fn is_total(&self) -> bool {
        self.is_additive() || matches!(self, Self::Distinct(_))
    }
}

impl Condition {
    pub(crate) fn columns(&self) -> Vec<&ColumnRef> {
        match self {
            Self::OneOf(column, _)
            | Self::Text(column, ..)
            | Self::Blank(column)
            | Self::During(column, _)
            | Self::Hours(column, ..)
            | Self::Among(column, _)
            | Self::Weekdays(column, _) => vec![column],
            Self::Compare(left, Bound::Quantity(_, right)) => {
                [left.columns(), right.columns()].concat()
            }
            Self::Compare(quantity, _) => quantity.columns(),
            Self::InSet(_) => Vec::new(),
            Self::Unlinked(link) => vec![&link.to],
            Self::Not(condition) => condition.columns(),
            Self::Any(conditions) => conditions.iter().flat_map(Self::columns).collect(),
        }
    }

    /// The periods that the condition keeps; none if it is not only about periods.
    pub(crate) fn periods(&self) -> Vec<Period> {
        match self {
            Self::During(_, period) => vec![*period],
            Self::Any(all) if all.iter().all(|it| !it.periods().is_empty()) => {
                all.iter().flat_map(Self::periods).collect()
            }
            _ => Vec::new(),
        }
    }

    pub(crate) fn negated(self) -> Self {
        match self {
            Self::Not(condition) => *condition,
            condition => Self::Not(Box::new(condition)),
        }
    }
}
