//! The syntax tree. Names are as the person wrote them; the compiler finds what they refer to.

use asktab_protocol::Value;
use asktab_semantic::{Comparator, Grain, Operator, Period};
use chrono::NaiveDate;

use crate::{Function, GroupFunction};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    /// The table whose rows `select` reads. Without it, each figure reads the table of its columns.
    pub table: Option<String>,
    pub select: Select,
    pub steps: Vec<Step>,
}

/// Something done to the result so far.
#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    Then(Box<Select>),
    Combine(SetOperator, Box<Query>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SetOperator {
    Union,
    Intersect,
    Except,
}

/// It lists rows, unless it has `by` or an aggregate. Its result is the `by` columns, then the items.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Select {
    pub items: Vec<Output>,
    pub by: Vec<Output>,
    /// What each row must meet.
    pub filter: Option<Expr>,
    /// What each row of the result must meet.
    pub having: Option<Expr>,
    pub sort: Vec<SortKey>,
    pub cut: Option<Cut>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Output {
    pub expr: Expr,
    pub name: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SortKey {
    pub expr: Expr,
    pub descending: bool,
}

/// Keeps some of the result's rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Cut {
    pub end: End,
    pub count: u32,
    /// What `top` and `bottom` rank by, if not the last item.
    pub key: Option<Expr>,
    pub skip: u32,
    pub per: Vec<Expr>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Top,
    Bottom,
    First,
    Last,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Name {
    /// Tables, or key columns that lead to them.
    pub path: Vec<String>,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Expr {
    /// A column, or a profile's measure or set.
    Name(Name),
    /// The whole row of the table at the end of this path.
    Row(Vec<String>),
    Literal(Value),
    Period(When),
    Arithmetic(Operator, Box<[Expr; 2]>),
    /// Never `Unequal`: that is `Not` of `Equal`, so that it holds for a blank.
    Compare(Comparator, Box<[Expr; 2]>),
    /// A value and two ends, both included.
    Between(Box<[Expr; 3]>),
    In(Box<Expr>, Vec<Expr>),
    /// Among the values in the query's first column.
    InQuery(Box<Expr>, Box<Query>),
    IsBlank(Box<Expr>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// Whether a linked table has a row for this one.
    Has(String, Option<Box<Expr>>),
    /// The query's last column: its one value or, where it has `by`, that of this row's own group.
    Lookup(Box<Query>),
    Call(Box<Call>),
    /// A figure, against the same figure a span earlier.
    Earlier(Comparison, Box<Expr>, Span),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    pub function: Function,
    pub arguments: Vec<Expr>,
    pub per: Vec<Expr>,
    pub filter: Option<Expr>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    /// The earlier figure itself.
    Previous,
    /// The difference, as an amount.
    Change,
    /// The difference, as a percentage of the earlier figure.
    Growth,
}

/// A length of time, in a calendar grain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub count: u16,
    pub grain: Grain,
}

/// A period of the calendar.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum When {
    /// The year, quarter, month or day that starts on this date.
    Fixed(Grain, NaiveDate),
    This(Grain),
    Last(Grain),
    Next(Grain),
    /// It ends with today.
    Past(Span),
    /// It starts with today.
    Coming(Span),
}

impl When {
    pub fn period(self, today: NaiveDate) -> Option<Period> {
        match self {
            Self::Fixed(grain, date) => Period::bucket(grain, date, 0),
            Self::This(grain) => Period::bucket(grain, today, 0),
            Self::Last(grain) => Period::bucket(grain, today, -1),
            Self::Next(grain) => Period::bucket(grain, today, 1),
            Self::Past(span) => Period::trailing(span.grain, span.count.into(), today),
            Self::Coming(span) => Some(Period::new(today, span.after(today)?)),
        }
    }
}

impl Span {
    pub fn after(self, date: NaiveDate) -> Option<NaiveDate> {
        self.grain.shift(date, self.count.into())
    }
}

impl Name {
    pub fn plain(name: &str) -> Self {
        Self { path: Vec::new(), name: name.to_owned() }
    }

    pub fn of(table: &str, name: &str) -> Self {
        Self { path: vec![table.to_owned()], name: name.to_owned() }
    }
}

impl From<Expr> for Output {
    fn from(expr: Expr) -> Self {
        Self { expr, name: None }
    }
}

/// The expressions directly inside one, by shared or by exclusive reference.
macro_rules! parts {
    ($expr:ident, $iter:ident $(, $mutable:tt)?) => {
        match $expr {
            Expr::Name(_) | Expr::Row(_) | Expr::Literal(_) | Expr::Period(_) => Vec::new(),
            Expr::Has(..) | Expr::Lookup(_) => Vec::new(),
            Expr::Arithmetic(_, both) | Expr::Compare(_, both) => both.$iter().collect(),
            Expr::Between(all) => all.$iter().collect(),
            Expr::In(one, list) => [&$($mutable)? **one].into_iter().chain(list).collect(),
            Expr::InQuery(one, _) | Expr::IsBlank(one) | Expr::Not(one) | Expr::Earlier(_, one, _) => {
                vec![&$($mutable)? **one]
            }
            Expr::And(all) | Expr::Or(all) => all.$iter().collect(),
            Expr::Call(call) => {
                let Call { arguments, per, filter, .. } = &$($mutable)? **call;
                arguments.$iter().chain(per).chain(filter).collect()
            }
        }
    };
}

impl Expr {
    pub fn call(function: impl Into<Function>, arguments: Vec<Self>) -> Self {
        let function = function.into();
        Self::Call(Box::new(Call { function, arguments, per: Vec::new(), filter: None }))
    }

    pub fn arithmetic(left: Self, operator: Operator, right: Self) -> Self {
        Self::Arithmetic(operator, Box::new([left, right]))
    }

    pub fn compare(left: Self, comparator: Comparator, right: Self) -> Self {
        match comparator {
            Comparator::Unequal => Self::compare(left, Comparator::Equal, right).negated(),
            _ => Self::Compare(comparator, Box::new([left, right])),
        }
    }

    /// A whole number has one form, however it was written.
    pub fn number(number: f64) -> Self {
        let is_whole = number.fract() == 0.0 && number.abs() < i64::MAX as f64;
        Self::Literal(if is_whole { Value::Int(number as i64) } else { Value::Float(number) })
    }

    pub fn one_of(self, values: Vec<Self>) -> Self {
        match <[Self; 1]>::try_from(values) {
            Ok([only]) => Self::compare(self, Comparator::Equal, only),
            Err(values) => Self::In(Box::new(self), values),
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Not(condition) => *condition,
            condition => Self::Not(Box::new(condition)),
        }
    }

    /// `None` where there is no condition.
    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut flat = Vec::from_iter(conditions.into_iter().flat_map(Self::into_conjuncts));
        if flat.len() > 1 { Some(Self::And(flat)) } else { flat.pop() }
    }

    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut flat = Vec::from_iter(conditions.into_iter().flat_map(|it| match it {
            Self::Or(all) => all,
            other => vec![other],
        }));
        if flat.len() > 1 { Some(Self::Or(flat)) } else { flat.pop() }
    }

    pub fn into_conjuncts(self) -> Vec<Self> {
        match self {
            Self::And(all) => all.into_iter().flat_map(Self::into_conjuncts).collect(),
            other => vec![other],
        }
    }

    /// Not those of a subquery or of `has`, which read other rows.
    pub fn parts(&self) -> Vec<&Self> {
        parts!(self, iter)
    }

    pub fn parts_mut(&mut self) -> Vec<&mut Self> {
        parts!(self, iter_mut, mut)
    }

    /// This expression and all that it is made of, outermost first.
    pub fn walk(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.parts().into_iter().flat_map(Self::walk)).collect()
    }

    /// By which a later select may call an unnamed output: `Revenue` for `sum(Revenue)`.
    pub fn short_name(&self) -> Option<String> {
        match self {
            Self::Name(name) => Some(name.name.clone()),
            Self::Call(call) => match call.function {
                Function::Group(
                    GroupFunction::Count | GroupFunction::Rate | GroupFunction::Share,
                )
                | Function::Window(_) => Some(call.function.name().to_owned()),
                _ => call.arguments.first()?.short_name(),
            },
            _ => None,
        }
    }

    /// Whether it folds many rows into one value.
    pub fn aggregates(&self) -> bool {
        self.walk().into_iter().any(|part| match part {
            Self::Call(call) => matches!(call.function, Function::Group(_)),
            Self::Earlier(..) => true,
            _ => false,
        })
    }
}

impl Select {
    /// Those that are worked out for each row of the result.
    pub(crate) fn shown_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let cut = self.cut.iter_mut().flat_map(|it| it.key.iter_mut().chain(&mut it.per));
        let sort = self.sort.iter_mut().map(|it| &mut it.expr);
        self.items.iter_mut().map(|it| &mut it.expr).chain(&mut self.having).chain(sort).chain(cut)
    }

    /// What `top` and `bottom` rank by where they name nothing.
    pub fn usual_key(&self) -> Option<&Expr> {
        self.items.last().or(self.by.last()).map(|it| &it.expr)
    }
}
