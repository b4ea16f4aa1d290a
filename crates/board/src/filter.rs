//! The filters of a board or a grid.

use asktab_protocol::{ColumnRef, ColumnType, Value};
use asktab_query::{Expr, RowFunction, When};
use asktab_semantic::{Comparator, Grain};
use chrono::NaiveDate;

#[derive(Debug, Clone, PartialEq)]
pub enum Filter {
    /// By each table's own main date.
    Period(When),
    Column(ColumnRef, Test),
    /// One of the table's columns holds these letters.
    Search {
        table: String,
        text: String,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Test {
    OneOf(Vec<Value>),
    /// Both ends are included, and one may be open.
    Range([Option<Expr>; 2]),
}

/// A row must pass them all.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filters(Vec<Filter>);

impl Test {
    /// The ends are numbers or ISO dates, as a form's fields give them. `None` where neither is.
    pub fn range(kind: ColumnType, ends: [&str; 2]) -> Option<Self> {
        let ends = ends.map(|text| match kind.is_temporal() {
            true => text.parse().ok().map(|day| Expr::Period(When::Fixed(Grain::Day, day))),
            false => text.parse().ok().filter(|it: &f64| it.is_finite()).map(Expr::number),
        });
        ends.iter().any(Option::is_some).then_some(Self::Range(ends))
    }

    pub(crate) fn of(&self, column: Expr) -> Option<Expr> {
        match self {
            Self::OneOf(values) => {
                let filled = values.iter().filter(|it| **it != Value::Null);
                let filled = Vec::from_iter(filled.cloned().map(Expr::Literal));
                let blank = (filled.len() < values.len()).then(|| column.clone().blank());
                Expr::any(
                    (!filled.is_empty()).then(|| column.one_of(filled)).into_iter().chain(blank),
                )
            }
            Self::Range(ends) => {
                let ends = ends.iter().cloned().zip([Comparator::AtLeast, Comparator::AtMost]);
                Expr::all(
                    ends.filter_map(|(end, way)| Some(Expr::compare(column.clone(), way, end?))),
                )
            }
        }
    }
}

pub(crate) fn search(columns: impl Iterator<Item = Expr>, text: &str) -> Option<Expr> {
    Expr::any(columns.map(|it| Expr::call(RowFunction::Contains, vec![it, Expr::literal(text)])))
}

impl Filter {
    fn is_rival(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Column(own, _), Self::Column(other, _)) => own == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl Filters {
    pub fn iter(&self) -> impl Iterator<Item = &Filter> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// In place of the earlier period, search, or test of that column.
    pub fn set(&mut self, filter: Filter) {
        self.0.retain(|it| !it.is_rival(&filter));
        self.0.push(filter);
    }

    /// Both sets, without a period that holds a later one.
    pub fn and(mut self, more: &Self, today: NaiveDate) -> Self {
        if let Some(inner) = more.period().and_then(|it| it.period(today)) {
            let holds =
                |when: &When| when.period(today).is_some_and(|it| it.intersection(inner) == inner);
            self.retain(|it| !matches!(it, Filter::Period(when) if holds(when)));
        }
        self.0.extend(more.iter().cloned());
        self
    }

    pub fn table_names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.0.iter_mut().filter_map(|it| match it {
            Filter::Period(_) => None,
            Filter::Column(ColumnRef { table, .. }, _) | Filter::Search { table, .. } => {
                Some(table)
            }
        })
    }

    pub fn retain(&mut self, is_kept: impl FnMut(&Filter) -> bool) {
        self.0.retain(is_kept);
    }

    pub fn clear_column(&mut self, column: &ColumnRef) {
        self.retain(|it| !matches!(it, Filter::Column(own, _) if own == column));
    }

    pub fn period(&self) -> Option<When> {
        self.0
            .iter()
            .rev()
            .find_map(|it| if let Filter::Period(when) = it { Some(*when) } else { None })
    }

    pub fn test(&self, column: &ColumnRef) -> Option<&Test> {
        self.iter().find_map(|it| match it {
            Filter::Column(own, test) if own == column => Some(test),
            _ => None,
        })
    }

    pub fn has_value(&self, column: &ColumnRef, value: &Value) -> bool {
        matches!(self.test(column), Some(Test::OneOf(values)) if values.contains(value))
    }

    /// Adds the value to those that pass, or takes it away. With none left, all pass.
    pub fn toggle(&mut self, column: &ColumnRef, value: &Value) {
        let mut values = match self.test(column) {
            Some(Test::OneOf(values)) => values.clone(),
            _ => Vec::new(),
        };
        if values.extract_if(.., |it| it == value).count() == 0 {
            values.push(value.clone());
        }
        self.clear_column(column);
        self.0.extend(
            (!values.is_empty()).then(|| Filter::Column(column.clone(), Test::OneOf(values))),
        );
    }
}

impl FromIterator<Filter> for Filters {
    fn from_iter<T: IntoIterator<Item = Filter>>(all: T) -> Self {
        Self(all.into_iter().collect())
    }
}
