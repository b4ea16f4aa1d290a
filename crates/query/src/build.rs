//! Shorthands for code that builds queries.

use std::ops;

use asktab_protocol::Value;
use asktab_semantic::{Aggregate, Comparator, Grain, Operator, Period};
use chrono::NaiveDate;

use crate::{
    Call, Cut, End, Expr, Function, GroupFunction, Name, Output, Query, RowFunction, Select,
    SetOperator, SortKey, Step, When,
};

impl Expr {
    pub fn column(name: &str) -> Self {
        Self::Name(Name::plain(name))
    }

    pub fn literal(value: impl Into<Value>) -> Self {
        Self::Literal(value.into())
    }

    pub fn count_rows() -> Self {
        Self::call(GroupFunction::Count, Vec::new())
    }

    /// As the one argument of the function.
    pub fn apply(self, function: impl Into<Function>) -> Self {
        Self::call(function, vec![self])
    }

    pub fn apply_per(self, function: impl Into<Function>, per: Vec<Self>) -> Self {
        let function = function.into();
        Self::Call(Box::new(Call { function, arguments: vec![self], per, filter: None }))
    }

    pub fn sum(self) -> Self {
        self.apply(Aggregate::Sum)
    }

    pub fn percentile(self, rank: u8) -> Self {
        Self::call(GroupFunction::Percentile, vec![self, Self::number(rank.into())])
    }

    /// The number of rows that have a value.
    pub fn count_filled(self) -> Self {
        Self::count_rows().among(self.filled())
    }

    pub fn bucket(self, grain: Grain) -> Self {
        self.apply(RowFunction::Bucket(grain))
    }

    pub fn band(self, width: f64) -> Self {
        Self::call(RowFunction::Band, vec![self, Self::number(width)])
    }

    pub fn or_else(self, other: Self) -> Self {
        Self::call(RowFunction::Fill, vec![self, other])
    }

    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        Self::call(RowFunction::If, vec![self, then, otherwise])
    }

    /// The figure of only the rows that pass the test.
    pub fn among(self, test: Self) -> Self {
        let mut call = match self {
            Self::Call(call)
                if matches!(
                    call.function,
                    Function::Group(
                        GroupFunction::Count | GroupFunction::Of(_) | GroupFunction::Value
                    )
                ) =>
            {
                call
            }
            figure => return figure.apply(GroupFunction::Value).among(test),
        };
        call.filter = Self::all(call.filter.take().into_iter().chain([test]));
        Self::Call(call)
    }

    pub fn blank(self) -> Self {
        Self::IsBlank(Box::new(self))
    }

    pub fn filled(self) -> Self {
        self.blank().negated()
    }

    /// Unlike `=`, it holds for a blank that is asked for.
    pub fn holds(self, value: &Value) -> Self {
        match value {
            Value::Null => self.blank(),
            _ => Self::compare(self, Comparator::Equal, Self::Literal(value.clone())),
        }
    }

    /// The test that a date, or a year's number, is within the period.
    pub fn in_period(self, period: Period) -> Self {
        let coarsest = [Grain::Year, Grain::Quarter, Grain::Month];
        let grain = coarsest.into_iter().find(|it| period.is_aligned(*it)).unwrap_or(Grain::Day);
        let bucket = |day: NaiveDate| Some(Self::Period(When::Fixed(grain, grain.floor(day)?)));
        match (period.start.and_then(bucket), period.last_day().and_then(bucket)) {
            (Some(first), Some(last)) if first == last => self.one_of(vec![first]),
            (Some(first), Some(last)) => Self::Between(Box::new([self, first, last])),
            (Some(first), None) => Self::compare(self, Comparator::AtLeast, first),
            (None, Some(last)) => Self::compare(self, Comparator::AtMost, last),
            (None, None) => self.filled(),
        }
    }

    pub fn named(self, name: impl Into<String>) -> Output {
        Output { expr: self, name: Some(name.into()) }
    }
}

macro_rules! arithmetic {
    ($($trait:ident $method:ident $operator:ident;)+) => {$(
        impl ops::$trait for Expr {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self::arithmetic(self, Operator::$operator, other)
            }
        }
    )+};
}

arithmetic! { Add add Plus; Sub sub Minus; Mul mul Times; Div div Divide; }

impl Select {
    pub fn of<T: Into<Output>>(items: impl IntoIterator<Item = T>) -> Self {
        Self { items: items.into_iter().map(T::into).collect(), ..Self::default() }
    }

    pub fn group_by<T: Into<Output>>(mut self, keys: impl IntoIterator<Item = T>) -> Self {
        self.by.extend(keys.into_iter().map(T::into));
        self
    }

    pub fn keep(mut self, tests: impl IntoIterator<Item = Expr>) -> Self {
        self.filter = Expr::all(self.filter.take().into_iter().chain(tests));
        self
    }

    pub fn sort_up(mut self, expr: Expr) -> Self {
        self.sort.push(SortKey { expr, descending: false });
        self
    }

    pub fn sort_down(mut self, expr: Expr) -> Self {
        self.sort.push(SortKey { expr, descending: true });
        self
    }

    pub fn first(self, count: u32) -> Self {
        let cut = Cut { end: End::First, count, key: None, skip: 0, per: Vec::new() };
        Self { cut: Some(cut), ..self }
    }

    pub fn on_table(self, table: &str) -> Query {
        Query { table: Some(table.to_owned()), select: self, steps: Vec::new() }
    }
}

impl Query {
    pub fn pipe(mut self, next: Select) -> Self {
        self.steps.push(Step::Then(Box::new(next)));
        self
    }

    pub fn union(mut self, other: Self) -> Self {
        self.steps.push(Step::Combine(SetOperator::Union, Box::new(other)));
        self
    }
}
